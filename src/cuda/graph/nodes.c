/* Both APIs: adding nodes of each type, and changing what they do. */
#include "cuda/call.h"
#include "cuda/context.h"
#include "cuda/copies.h"
#include "cuda/driver/copies.h"
#include "cuda/driver/launch.h"
#include "cuda/graph/calls.h"
#include "cuda/graph/target.h"
#include "cuda/graph/values.h"
#include "cuda/handle.h"
#include "cuda/transfer.h"

enum {
    RESET_AT_LAUNCH = 1,
};

static int begin(struct wg_target *target, enum wg_node_type type, const void *parameters)
{
    WG_CUDA_TRY(wg_target_begin(target, type));
    return wg_call_require(parameters, "the pointer to the parameters");
}

static int put_operation(const struct wg_target *target, const struct wg_operation *operation)
{
    struct wg_work work = wg_work_of_operation(operation);
    return wg_target_put(target, &work);
}

static int put_kernel(struct wg_target *target, const struct wg_kernel_node *kernel)
{
    static const struct wg_hints none = WG_DEFAULT_HINTS;
    struct wg_work work;
    WG_CUDA_TRY(begin(target, WG_NODE_KERNEL, kernel));
    struct wg_launch_request request = {
        .config = {.grid = kernel->grid, .block = kernel->block, .shared = kernel->shared}};
    WG_CUDA_TRY(wg_cu_take_arguments(kernel->arguments, kernel->extra, &request));
    WG_CUDA_TRY(wg_work_of_kernel(kernel->kernel, request,
                                  target->old ? &target->old->work.kernel.hints : &none, &work));
    return wg_target_put(target, &work);
}

static int put_cu_kernel(struct wg_target *target, const struct wg_cu_kernel_node *kernel)
{
    WG_CUDA_TRY(begin(target, WG_NODE_KERNEL, kernel));
    struct wg_kernel_node common = kernel->common;
    if (!common.kernel)
        common.kernel = kernel->library_kernel;
    return put_kernel(target, &common);
}

static int put_transfer(const struct wg_target *target, struct wg_transfer transfer, int kind)
{
    struct wg_operation operation;
    WG_CUDA_TRY(wg_transfer_prepare_copy(transfer, kind, &operation));
    return put_operation(target, &operation);
}

static int put_copy(struct wg_target *target, const struct wg_copy_3d *copy)
{
    struct wg_transfer transfer;
    struct wg_operation operation;
    WG_CUDA_TRY(wg_target_begin(target, WG_NODE_COPY));
    WG_CUDA_TRY(wg_copy_3d_describe(copy, &transfer));
    WG_CUDA_TRY(wg_transfer_prepare_copy(transfer, copy->kind, &operation));
    struct wg_work work = wg_work_of_operation(&operation);
    work.copy.given = *copy;
    return wg_target_put(target, &work);
}

static int put_cu_copy(struct wg_target *target, const struct wg_cu_copy_3d *copy)
{
    struct wg_transfer transfer;
    int kind;
    WG_CUDA_TRY(wg_target_begin(target, WG_NODE_COPY));
    WG_CUDA_TRY(wg_cu_describe_copy(copy, &transfer, &kind));
    return put_transfer(target, transfer, kind);
}

static int put_line(struct wg_target *target, uint64_t to, uint64_t from, size_t size, int kind)
{
    WG_CUDA_TRY(wg_target_begin(target, WG_NODE_COPY));
    return put_transfer(target, wg_transfer_line(to, from, size), kind);
}

static int put_symbol_copy(struct wg_target *target, struct wg_symbol_copy copy, int direction)
{
    struct wg_transfer transfer;
    WG_CUDA_TRY(wg_target_begin(target, WG_NODE_COPY));
    WG_CUDA_TRY(wg_symbol_copy_describe(copy, direction, &transfer));
    return put_transfer(target, transfer, copy.kind);
}

static int put_to_symbol(struct wg_target *target, const void *symbol, uint64_t from, size_t size,
                         size_t offset, int kind)
{
    return put_symbol_copy(target, (struct wg_symbol_copy){symbol, from, size, offset, kind},
                           WG_HOST_TO_DEVICE);
}

static int put_from_symbol(struct wg_target *target, uint64_t to, const void *symbol, size_t size,
                           size_t offset, int kind)
{
    return put_symbol_copy(target, (struct wg_symbol_copy){symbol, to, size, offset, kind},
                           WG_DEVICE_TO_HOST);
}

static int put_memset(struct wg_target *target, const struct wg_memset_node *fill)
{
    struct wg_operation operation;
    WG_CUDA_TRY(begin(target, WG_NODE_MEMSET, fill));
    unsigned size = fill->element_size;
    if (size != 1 && size != 2 && size != 4)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "elements are of 1, 2 or 4 bytes, not %u", size);
    struct wg_transfer transfer = {.to = {.address = fill->address, .row_pitch = fill->pitch},
                                   .width = WG_MIN(fill->width, SIZE_MAX / 4) * size,
                                   .height = fill->height,
                                   .depth = 1,
                                   .value = (int)fill->value,
                                   .element_size = size};
    if (fill->height > 1 && transfer.width > fill->pitch)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "rows of %zu bytes do not fit a pitch of %zu",
                            (size_t)transfer.width, fill->pitch);
    WG_CUDA_TRY(wg_transfer_prepare_memset(transfer, &operation));
    return put_operation(target, &operation);
}

static int put_host(struct wg_target *target, const struct wg_host_node *call)
{
    WG_CUDA_TRY(begin(target, WG_NODE_HOST, call));
    if (!call->function)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the function is NULL");
    struct wg_operation operation = {WG_OPERATION_HOST,
                                     .host = {.function = call->function, .data = call->data}};
    return put_operation(target, &operation);
}

static int put_graph(struct wg_target *target, const void *handle, bool is_moved)
{
    struct wg_graph *child;
    WG_CUDA_TRY(wg_target_begin(target, WG_NODE_CHILD));
    WG_CUDA_TRY(wg_graph_begin(handle, &child));
    if (!is_moved)
        WG_CUDA_TRY(wg_graph_check_cloneable(child));
    const struct wg_graph *outermost = target->holder;
    while (outermost->owner)
        outermost = outermost->owner->graph;
    if (is_moved && (child->owner || child == outermost || target->old))
        return wg_call_fail(WG_CUDA_NOT_SUPPORTED, "the graph cannot move there");
    struct wg_graph **bodies = wg_alloc(1, sizeof(struct wg_graph *));
    *bodies = is_moved ? child : wg_graph_clone(child, true);
    struct wg_work work = wg_work_of_graphs(WG_NODE_CHILD, bodies, 1);
    return wg_target_put(target, &work);
}

static int put_child(struct wg_target *target, void *child)
{
    return put_graph(target, child, false);
}

static int put_event(struct wg_target *target, enum wg_node_type type, const void *event)
{
    WG_CUDA_TRY(wg_target_begin(target, type));
    if (!wg_handle_peek(WG_HANDLE_EVENT, event))
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the event was destroyed, or never created");
    return wg_target_put(target, &(struct wg_work){.type = type, .event = event});
}

static int put_record(struct wg_target *target, void *event)
{
    return put_event(target, WG_NODE_RECORD, event);
}

static int put_wait(struct wg_target *target, void *event)
{
    return put_event(target, WG_NODE_WAIT, event);
}

static int put_values(struct wg_target *target, const struct wg_values_node *values)
{
    struct wg_work work;
    WG_CUDA_TRY(begin(target, WG_NODE_VALUES, values));
    WG_CUDA_TRY(wg_work_of_values(values, &work));
    return wg_target_put(target, &work);
}

static int put_empty(struct wg_target *target)
{
    WG_CUDA_TRY(wg_target_begin(target, WG_NODE_EMPTY));
    return wg_target_put(target, &(struct wg_work){.type = WG_NODE_EMPTY});
}

static int begin_unique(struct wg_target *target, enum wg_node_type type, const void *parameters)
{
    WG_CUDA_TRY(begin(target, type, parameters));
    if (target->old)
        return wg_call_fail(WG_CUDA_NOT_SUPPORTED, "a node of type %s cannot change",
                            wg_node_type_name(type));
    const struct wg_node *owner = target->holder->owner;
    if (WG_MEMORY_NODES >> type & 1 && owner && owner->work.type == WG_NODE_CHILD)
        return wg_call_fail(WG_CUDA_NOT_SUPPORTED, "a child graph takes no node of type %s",
                            wg_node_type_name(type));
    return WG_CUDA_SUCCESS;
}

static int put_allocation(struct wg_target *target, struct wg_allocation_node *allocation)
{
    struct wg_work work;
    WG_CUDA_TRY(begin_unique(target, WG_NODE_ALLOCATE, allocation));
    if (allocation->properties.handle_types)
        return wg_call_fail(WG_CUDA_NOT_SUPPORTED, "a graph's memory cannot be shared");
    WG_CUDA_TRY(wg_work_of_allocation(&allocation->properties, allocation->size, &work));
    allocation->address = work.memory.held->address;
    return wg_target_put(target, &work);
}

static int put_free(struct wg_target *target, uint64_t address)
{
    struct wg_work work;
    WG_CUDA_TRY(begin_unique(target, WG_NODE_FREE, (const void *)address));
    WG_CUDA_TRY(wg_work_of_free(address, &work));
    return wg_target_put(target, &work);
}

static int put_conditional(struct wg_target *target, struct wg_conditional_node *node)
{
    static const unsigned most_bodies[] = {
        [WG_CONDITIONAL_IF] = 2, [WG_CONDITIONAL_WHILE] = 1, [WG_CONDITIONAL_SWITCH] = 1 << 20};
    WG_CUDA_TRY(begin_unique(target, WG_NODE_CONDITIONAL, node));
    WG_CUDA_TRY(wg_call_check_choice(node->type, WG_COUNT(most_bodies), "type of conditional"));
    size_t count = node->body_count;
    if (!count || count > most_bodies[node->type])
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "that conditional cannot have %zu bodies",
                            count);
    struct wg_condition *condition = wg_graph_find_condition(target->holder, node->handle);
    if (!condition || condition->is_used)
        return wg_call_fail(WG_CUDA_INVALID_VALUE,
                            "the conditional handle is another node's, or another graph's");

    struct wg_work work =
        wg_work_of_graphs(WG_NODE_CONDITIONAL, wg_alloc(count, sizeof(struct wg_graph *)), count);
    work.conditional.condition = *condition;
    work.conditional.type = (enum wg_conditional_type)node->type;
    work.conditional.handles = wg_alloc(count, sizeof(void *));
    for (size_t i = 0; i < count; i++) {
        work.bodies[i] = wg_graph_create(true);
        work.conditional.handles[i] = work.bodies[i]->handle;
    }
    WG_CUDA_TRY(wg_target_put(target, &work));
    condition->is_used = true;
    node->bodies = work.conditional.handles;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_condition_create(uint64_t *handle, void *graph, unsigned initial, unsigned flags)
{
    struct wg_graph *holder;
    WG_CUDA_TRY(wg_graph_begin(graph, &holder));
    WG_CUDA_TRY(wg_call_require_result(handle));
    WG_CUDA_TRY(wg_call_check_flags(flags, RESET_AT_LAUNCH));
    struct wg_allocation request = {
        .kind = WG_MEMORY_VARIABLE, .size = sizeof(uint32_t), .variable = "conditional handle"};
    const struct wg_allocation *word = wg_memory_allocate(wg_context()->memory, &request);
    if (!word)
        return wg_call_answer(WG_CUDA_OUT_OF_MEMORY);
    WG_PUSH(&holder->conditions, (struct wg_condition){word, initial, .is_reset = flags});
    *handle = word->address;
    return WG_CUDA_SUCCESS;
}

int wg_cu_condition_create(uint64_t *handle, void *graph, void *context, unsigned initial,
                           unsigned flags)
{
    (void)context;
    return wg_cuda_condition_create(handle, graph, initial, flags);
}

static int put_any(struct wg_target *target, struct wg_any_node *any)
{
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_call_require(any, "the pointer to the parameters"));
    WG_CUDA_TRY(wg_call_check_choice(any->type, WG_NODE_TYPE_COUNT, "type of node"));
    if (any->reserved[0] || any->reserved[1] || any->reserved[2] || any->last_reserved)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the reserved parameters are not zero");
    switch (any->type) {
    case WG_NODE_KERNEL:
        return wg_call_is_driver() ? put_cu_kernel(target, &any->kernel)
                                   : put_kernel(target, &any->kernel.common);
    case WG_NODE_COPY:
        return wg_call_is_driver() ? put_cu_copy(target, &any->copy.of_driver)
                                   : put_copy(target, &any->copy.of_runtime);
    case WG_NODE_MEMSET:
        return put_memset(target, &any->memset);
    case WG_NODE_HOST:
        return put_host(target, &any->host);
    case WG_NODE_CHILD:
        return put_graph(target, any->child.graph, any->child.is_moved);
    case WG_NODE_EMPTY:
        return put_empty(target);
    case WG_NODE_WAIT:
    case WG_NODE_RECORD:
        return put_event(target, (enum wg_node_type)any->type, any->event);
    case WG_NODE_ALLOCATE:
        return put_allocation(target, &any->allocation);
    case WG_NODE_FREE:
        return put_free(target, any->freed);
    case WG_NODE_VALUES:
        return put_values(target, &any->values);
    case WG_NODE_CONDITIONAL:
        return put_conditional(target, &any->conditional);
    default:
        wg_call_refuse("nodes for external semaphores are not supported");
    }
}

#define NEW_NODE(edge_data) \
    (&(struct wg_target){result, graph, after, edge_data, count, .kind = WG_TARGET_NEW})

#define WG_NODE_CALLS(name, parameters, arguments)                                             \
    int wg_cuda_add_##name(WG_NEW_NODE, WG_UNWRAP parameters)                                  \
    {                                                                                          \
        return put_##name(NEW_NODE(NULL), WG_UNWRAP arguments);                                \
    }                                                                                          \
    int wg_cuda_set_##name(void *node, WG_UNWRAP parameters)                                   \
    {                                                                                          \
        return put_##name(&(struct wg_target){.node = node, .kind = WG_TARGET_NODE},           \
                          WG_UNWRAP arguments);                                                \
    }                                                                                          \
    int wg_cuda_update_##name(void *executable, void *node, WG_UNWRAP parameters)              \
    {                                                                                          \
        return put_##name(&(struct wg_target){.node = node, executable, WG_TARGET_EXECUTABLE}, \
                          WG_UNWRAP arguments);                                                \
    }
#include "cuda/graph/nodes.def"

int wg_cuda_add_any_with_data(void **result, void *graph, void *const *after,
                              const struct wg_edge_data *data, size_t count,
                              struct wg_any_node *any)
{
    return put_any(NEW_NODE(data), any);
}

int wg_cuda_add_empty(WG_NEW_NODE)
{
    return put_empty(NEW_NODE(NULL));
}

int wg_cuda_add_allocation(WG_NEW_NODE, struct wg_allocation_node *allocation)
{
    return put_allocation(NEW_NODE(NULL), allocation);
}

int wg_cuda_add_free(WG_NEW_NODE, uint64_t address)
{
    return put_free(NEW_NODE(NULL), address);
}
