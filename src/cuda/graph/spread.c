/*
 * Launching a graph. Each node becomes an operation of the queue, as a child of one that stands for
 * the whole. Only the bodies of conditionals are spread later, when their turn has come.
 */
#include "cuda/context.h"
#include "cuda/graph/executable.h"
#include "cuda/graph/values.h"
#include "cuda/stream.h"

#include <stdlib.h>

typedef WG_ARRAY(struct wg_condition) condition_array;

static const struct wg_operation NOTHING = {.kind = WG_OPERATION_WAIT};

/* `within` is the conditional whose body is being spread, or NULL in the host's own call. */
static void spread(const struct wg_graph *graph, uint64_t parent, const struct wg_work *within);

static struct wg_operation own(enum wg_step (*run)(void *, uint64_t), void *data)
{
    return (struct wg_operation){WG_OPERATION_OWN, .own = {run, data}};
}

static enum wg_step allocate(void *allocation, uint64_t ticket)
{
    (void)ticket;
    struct wg_context *context = wg_context();
    if (!wg_memory_revive(context->memory, allocation))
        context->fault = WG_CUDA_OUT_OF_MEMORY;
    return WG_STEP_DONE;
}

static enum wg_step decide(void *data, uint64_t ticket)
{
    struct wg_work *work = data;
    uint32_t value = *(const uint32_t *)work->conditional.condition.word->storage;
    size_t body = work->conditional.type == WG_CONDITIONAL_SWITCH ? value : !value;
    if (body < work->body_count && !wg_context()->fault) {
        spread(work->bodies[body], ticket, work);
        if (work->conditional.type == WG_CONDITIONAL_WHILE)
            return WG_STEP_AGAIN;
    }
    wg_work_clear(work);
    free(work);
    return WG_STEP_DONE;
}

static struct wg_operation operation_of(const struct wg_work *work, const struct wg_work *within)
{
    switch (work->type) {
    case WG_NODE_KERNEL: {
        struct wg_operation operation = wg_launch_repeat(&work->operation);
        if (within)
            operation.launch.record.host_order = within->conditional.host_order;
        return operation;
    }
    case WG_NODE_COPY:
    case WG_NODE_MEMSET:
    case WG_NODE_HOST:
    case WG_NODE_FREE:
        return work->operation;
    case WG_NODE_ALLOCATE:
        return own(allocate, (void *)work->memory.held);
    case WG_NODE_VALUES:
        return wg_values_operation(&work->values);
    case WG_NODE_CONDITIONAL: {
        struct wg_work *copy = wg_alloc(1, sizeof *copy);
        *copy = wg_work_copy(work, false);
        copy->conditional.host_order =
            within ? within->conditional.host_order : wg_context()->launch_count;
        return own(decide, copy);
    }
    default:
        return NOTHING;
    }
}

/* `after` has room for one more. */
static uint64_t spawn(const struct wg_node *node, uint64_t parent, const struct wg_work *within,
                      uint64_t *after)
{
    const struct wg_work *work = &node->work;
    size_t count = node->before.count;
    bool has_event = work->type == WG_NODE_RECORD || work->type == WG_NODE_WAIT;
    union wg_resource *resource = has_event ? wg_handle_peek(WG_HANDLE_EVENT, work->event) : NULL;
    if (resource && work->type == WG_NODE_RECORD) {
        struct wg_operation record = wg_event_renew(work->event, &resource->event);
        uint64_t ticket = wg_queue_spawn(parent, &record, after, count);
        resource->event.ticket = ticket;
        return ticket;
    }
    if (resource)
        after[count++] = resource->event.ticket;
    struct wg_operation operation = node->is_disabled ? NOTHING : operation_of(work, within);
    uint64_t ticket = wg_queue_spawn(parent, &operation, after, count);
    if (work->type == WG_NODE_CHILD)
        spread(work->bodies[0], ticket, within);
    return ticket;
}

static void spread(const struct wg_graph *graph, uint64_t parent, const struct wg_work *within)
{
    size_t count = graph->nodes.count;
    struct wg_node **sorted = wg_graph_sort(graph);
    uint64_t *tickets = wg_alloc(2 * count + 1, sizeof *tickets), *after = tickets + count;
    for (size_t i = 0; i < count; i++) {
        const struct wg_node *node = sorted[i];
        for (size_t k = 0; k < node->before.count; k++)
            after[k] = tickets[node->before.items[k].from->index];
        tickets[node->index] = spawn(node, parent, within, after);
    }
    free(tickets);
    free(sorted);
}

static void find_resets(const struct wg_graph *graph, condition_array *resets)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct wg_work *work = &graph->nodes.items[i]->work;
        if (work->type == WG_NODE_CONDITIONAL && work->conditional.condition.is_reset)
            WG_PUSH(resets, work->conditional.condition);
        for (size_t k = 0; k < work->body_count; k++)
            find_resets(work->bodies[k], resets);
    }
}

static enum wg_step reset_conditions(void *data, uint64_t ticket)
{
    (void)ticket;
    condition_array *resets = data;
    for (size_t i = 0; i < resets->count; i++)
        *(uint32_t *)resets->items[i].word->storage = resets->items[i].initial;
    free(resets->items);
    free(resets);
    return WG_STEP_DONE;
}

uint64_t wg_graph_submit(const struct wg_graph *graph, struct wg_order order)
{
    condition_array *resets = wg_alloc(1, sizeof *resets);
    wg_context()->has_concurrency = true;
    find_resets(graph, resets);
    struct wg_operation start = own(reset_conditions, resets);
    uint64_t ticket = wg_queue_hold(order, &start);
    spread(graph, ticket, NULL);
    wg_queue_release(ticket);
    return ticket;
}
