/* Both APIs: instantiating and launching graphs. */
#include "cuda/graph/executable.h"

#include "cuda/call.h"
#include "cuda/context.h"
#include "cuda/graph/calls.h"
#include "cuda/graph/capture.h"
#include "cuda/handle.h"
#include "cuda/pool.h"
#include "cuda/stream.h"

#include <stdlib.h>

enum flag {
    AUTO_FREE = 1,
    UPLOAD = 2,
    DEVICE_LAUNCH = 4,
    NODE_PRIORITY = 8,
};

enum outcome {
    INSTANTIATED,
    FAILED,
    BAD_STRUCTURE,
    BAD_NODE,
    UNUSED_CONDITION = 5,
};

enum {
    SWITCHABLE = 1 << WG_NODE_KERNEL | 1 << WG_NODE_COPY | 1 << WG_NODE_MEMSET,
    ON_DEVICE = SWITCHABLE | 1 << WG_NODE_CHILD | 1 << WG_NODE_CONDITIONAL,
    IN_CONDITIONAL =
        SWITCHABLE | 1 << WG_NODE_CHILD | 1 << WG_NODE_EMPTY | 1 << WG_NODE_CONDITIONAL,
};

struct executable {
    struct wg_graph *graph;
    uint64_t flags;
    _Atomic uint64_t ticket; /* of its last launch, which the next comes after */
};

static int begin(const void *handle, struct executable **out)
{
    WG_CUDA_TRY(wg_call_begin(NULL));
    return wg_handle_unwrap(WG_HANDLE_EXECUTABLE, handle, out);
}

static int check_structure(const struct wg_graph *graph, struct wg_instantiation *request)
{
    struct wg_node **sorted = wg_graph_sort(graph);
    request->result = BAD_STRUCTURE;
    if (!sorted)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the graph has a cycle");
    free(sorted);
    request->result = UNUSED_CONDITION;
    for (size_t i = 0; i < graph->conditions.count; i++)
        if (!graph->conditions.items[i].is_used)
            return wg_call_fail(WG_CUDA_INVALID_VALUE, "a conditional handle has no node");
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct wg_work *work = &graph->nodes.items[i]->work;
        for (size_t k = 0; k < work->body_count; k++) {
            WG_CUDA_TRY(check_structure(work->bodies[k], request));
            const struct wg_node *bad = work->type == WG_NODE_CONDITIONAL
                                            ? wg_graph_find_type(work->bodies[k], ~IN_CONDITIONAL)
                                            : NULL;
            if (!bad)
                continue;
            request->result = BAD_NODE;
            request->bad_node = bad->handle;
            return wg_call_fail(WG_CUDA_INVALID_VALUE,
                                "a conditional cannot hold a node of type %s",
                                wg_node_type_name(bad->work.type));
        }
    }
    return WG_CUDA_SUCCESS;
}

static int check_for_device(const struct wg_graph *graph, struct wg_instantiation *request)
{
    if (!graph->nodes.count)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "a graph for kernels to launch cannot be empty");
    const struct wg_node *bad = wg_graph_find_type(graph, ~ON_DEVICE);
    if (!bad)
        return WG_CUDA_SUCCESS;
    request->result = BAD_NODE;
    request->bad_node = bad->handle;
    return wg_call_fail(WG_CUDA_INVALID_VALUE,
                        "a graph for kernels to launch cannot hold a node of type %s",
                        wg_node_type_name(bad->work.type));
}

static int check_instantiable(const struct wg_graph *graph, uint64_t flags)
{
    if (flags & ~(uint64_t)(AUTO_FREE | UPLOAD | DEVICE_LAUNCH | NODE_PRIORITY) ||
        (flags & AUTO_FREE && flags & DEVICE_LAUNCH))
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "it does not take these flags");
    if (graph->owner)
        return wg_call_fail(WG_CUDA_NOT_SUPPORTED, "the graph belongs to a node");
    if (wg_handle_peek(WG_HANDLE_EXECUTABLE, graph->executable) &&
        wg_graph_find_type(graph, WG_UNIQUE_NODES))
        return wg_call_fail(WG_CUDA_NOT_SUPPORTED,
                            "a graph with memory or conditionals has one executable at a time");
    return wg_capture_check_unsafe();
}

int wg_cuda_instantiate_with_request(void **handle, void *source, struct wg_instantiation *request)
{
    struct wg_graph *graph;
    WG_CUDA_TRY(wg_graph_begin(source, &graph));
    WG_CUDA_TRY(wg_call_require_result(handle));
    WG_CUDA_TRY(wg_call_require(request, "the pointer to the parameters"));
    request->result = FAILED;
    request->bad_node = NULL;
    WG_CUDA_TRY(check_instantiable(graph, request->flags));
    if (request->flags & DEVICE_LAUNCH)
        WG_CUDA_TRY(check_for_device(graph, request));
    WG_CUDA_TRY(check_structure(graph, request));
    request->result = INSTANTIATED;
    struct executable *executable = wg_alloc(1, sizeof *executable);
    executable->graph = wg_graph_clone(graph, false);
    executable->flags = request->flags;
    graph->executable = *handle = wg_handle_wrap(WG_HANDLE_EXECUTABLE, executable);
    return WG_CUDA_SUCCESS;
}

int wg_cuda_instantiate(void **handle, void *graph, uint64_t flags)
{
    wg_call_name(NULL);
    WG_CUDA_TRY(wg_call_check_flags(flags & UPLOAD, 0));
    return wg_cuda_instantiate_with_request(handle, graph,
                                            &(struct wg_instantiation){.flags = flags});
}

int wg_cu_instantiate_with_log(void **handle, void *graph, void **bad_node, char *log, size_t size)
{
    struct wg_instantiation request = {0};
    int code = wg_cuda_instantiate_with_request(handle, graph, &request);
    if (bad_node)
        *bad_node = request.bad_node;
    if (log && size)
        *log = '\0';
    return code;
}

/* A launch may need the graph's user objects and the names of its memory. */
static enum wg_step discard(void *graph, uint64_t ticket)
{
    (void)ticket;
    wg_graph_destroy(graph);
    return WG_STEP_DONE;
}

static void discard_after_launches(const struct executable *executable, struct wg_graph *graph)
{
    wg_queue_submit((struct wg_order){.ticket = executable->ticket},
                    &(struct wg_operation){WG_OPERATION_OWN, .own = {discard, graph}});
}

int wg_cuda_executable_destroy(void *handle)
{
    struct executable *executable;
    WG_CUDA_TRY(begin(handle, &executable));
    WG_CUDA_TRY(wg_capture_check_unsafe());
    WG_CUDA_TRY(wg_handle_destroy(WG_HANDLE_EXECUTABLE, handle));
    discard_after_launches(executable, executable->graph);
    free(executable);
    return WG_CUDA_SUCCESS;
}

int wg_cuda_executable_get_flags(void *handle, uint64_t *flags)
{
    struct executable *executable;
    WG_CUDA_TRY(begin(handle, &executable));
    WG_CUDA_TRY(wg_call_require_result(flags));
    *flags = executable->flags & (AUTO_FREE | DEVICE_LAUNCH);
    return WG_CUDA_SUCCESS;
}

int wg_cuda_executable_update(void *handle, void *source, struct wg_update_result *result)
{
    struct executable *executable;
    struct wg_graph *graph;
    WG_CUDA_TRY(begin(handle, &executable));
    WG_CUDA_TRY(wg_graph_begin(source, &graph));
    WG_CUDA_TRY(wg_call_require_result(result));
    struct wg_graph *old = wg_queue_is_done((struct wg_order){.ticket = executable->ticket})
                               ? NULL
                               : wg_graph_clone(executable->graph, false);
    int code = wg_graph_update(executable->graph, graph, executable->flags & NODE_PRIORITY, result);
    if (old)
        discard_after_launches(executable, old);
    return code;
}

int wg_cu_executable_update_11(void *handle, void *graph, void **bad_node, int *outcome)
{
    struct wg_update_result result = {0};
    int code = wg_cuda_executable_update(handle, graph, &result);
    if (bad_node)
        *bad_node = result.node;
    if (outcome)
        *outcome = result.result;
    return code;
}

int wg_executable_begin_with_node(const void *executable, const void *node, struct wg_node **out)
{
    struct executable *found;
    WG_CUDA_TRY(begin(executable, &found));
    WG_CUDA_TRY(wg_node_begin(node, out));
    *out = wg_graph_find_copy(found->graph, *out);
    if (!*out)
        return wg_call_fail(WG_CUDA_INVALID_VALUE,
                            "the executable graph was not made with the node");
    return WG_CUDA_SUCCESS;
}

static int begin_with_switch(const void *executable, const void *node, struct wg_node **out)
{
    WG_CUDA_TRY(wg_executable_begin_with_node(executable, node, out));
    if (!(SWITCHABLE >> (*out)->work.type & 1))
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "a node of type %s is always enabled",
                            wg_node_type_name((*out)->work.type));
    return WG_CUDA_SUCCESS;
}

int wg_cuda_node_set_enabled(void *executable, void *handle, unsigned is_enabled)
{
    struct wg_node *node;
    WG_CUDA_TRY(begin_with_switch(executable, handle, &node));
    node->is_disabled = !is_enabled;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_node_get_enabled(void *executable, void *handle, int *is_enabled)
{
    struct wg_node *node;
    WG_CUDA_TRY(begin_with_switch(executable, handle, &node));
    return wg_call_give(is_enabled, !node->is_disabled);
}

int wg_cuda_graph_upload(void *handle, void *stream)
{
    struct executable *executable;
    struct wg_order order;
    WG_CUDA_TRY(begin(handle, &executable));
    return wg_order_of_stream(stream, &order);
}

/* Visits the nodes of one type of memory, here and in children, until one fails. */
static int visit(const struct wg_graph *graph, enum wg_node_type type,
                 int (*visitor)(const struct wg_allocation *))
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct wg_work *work = &graph->nodes.items[i]->work;
        if (work->type == type)
            WG_CUDA_TRY(visitor(work->memory.held));
        else if (work->type == WG_NODE_CHILD)
            WG_CUDA_TRY(visit(work->bodies[0], type, visitor));
    }
    return WG_CUDA_SUCCESS;
}

/* While work is queued, that may yet free or allocate the memory. */
static int check_freed(const struct wg_allocation *allocation)
{
    if (allocation->storage && wg_queue_is_done(WG_AFTER_ALL))
        return wg_call_fail_with(allocation, WG_CUDA_INVALID_VALUE,
                                 "since the graph's last launch, nothing has freed");
    return WG_CUDA_SUCCESS;
}

static int check_live(const struct wg_allocation *allocation)
{
    if (!allocation->storage && wg_queue_is_done(WG_AFTER_ALL))
        return wg_call_fail_with(allocation, WG_CUDA_INVALID_VALUE,
                                 "no launch has allocated what the graph frees:");
    return WG_CUDA_SUCCESS;
}

/* The calls that follow the launch may name the memory before its node has run. */
static int revive(const struct wg_allocation *allocation)
{
    if (!wg_memory_revive(wg_context()->memory, allocation))
        return wg_call_answer(WG_CUDA_OUT_OF_MEMORY);
    wg_mem_pool_settle(wg_mem_pool_of_graphs(), UINT64_MAX);
    return WG_CUDA_SUCCESS;
}

int wg_cuda_graph_launch(void *handle, void *stream)
{
    struct executable *executable;
    struct wg_order order;
    WG_CUDA_TRY(begin(handle, &executable));
    WG_CUDA_TRY(wg_order_of_stream(stream, &order));
    if (!(executable->flags & AUTO_FREE))
        WG_CUDA_TRY(visit(executable->graph, WG_NODE_ALLOCATE, check_freed));
    WG_CUDA_TRY(visit(executable->graph, WG_NODE_ALLOCATE, revive));
    WG_CUDA_TRY(visit(executable->graph, WG_NODE_FREE, check_live));
    order.ticket = executable->ticket;
    executable->ticket = wg_graph_submit(executable->graph, order);
    return wg_stream_end_launch(executable->ticket);
}
