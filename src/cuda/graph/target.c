#include "cuda/graph/target.h"

#include "cuda/call.h"
#include "cuda/graph/executable.h"

#include <stdlib.h>

int wg_target_begin(struct wg_target *target, enum wg_node_type type)
{
    if (target->kind == WG_TARGET_NEW) {
        WG_CUDA_TRY(wg_graph_begin(target->graph, &target->holder));
        return wg_call_require_result(target->result);
    }
    if (target->kind == WG_TARGET_EXECUTABLE)
        WG_CUDA_TRY(wg_executable_begin_with_node(target->executable, target->node, &target->old));
    else
        WG_CUDA_TRY(wg_node_begin(target->node, &target->old));
    target->holder = target->old->graph;
    return wg_node_check_type(target->old, type);
}

static int add(const struct wg_target *target, struct wg_work *work, wg_edge_array *edges)
{
    WG_CUDA_TRY(
        wg_graph_read_edges(target->holder, target->after, target->data, target->count, edges));
    for (size_t i = 0; i < edges->count; i++)
        WG_CUDA_TRY(wg_edge_check(edges->items[i], work->type));
    if (work->type == WG_NODE_FREE)
        WG_CUDA_TRY(wg_graph_claim_free(target->holder, work->memory.held));
    struct wg_node *node = wg_graph_add(target->holder, work);
    for (size_t i = 0; i < edges->count; i++)
        wg_node_connect(node, edges->items[i]);
    *target->result = node->handle;
    return WG_CUDA_SUCCESS;
}

static int replace(const struct wg_target *target, struct wg_work *work)
{
    if (target->kind == WG_TARGET_EXECUTABLE) {
        if (work->type == WG_NODE_CHILD) {
            WG_CUDA_TRY(wg_graph_update(target->old->work.bodies[0], work->bodies[0], false,
                                        &(struct wg_update_result){0}));
            wg_work_clear(work);
            return WG_CUDA_SUCCESS;
        }
        if (!wg_work_can_become(&target->old->work, work))
            return wg_call_fail(WG_CUDA_INVALID_VALUE,
                                "in an executable graph, a node cannot change its shape or its "
                                "kind of memory, nor can a copy of several rows change");
    }
    wg_node_replace_work(target->old, work);
    return WG_CUDA_SUCCESS;
}

int wg_target_put(const struct wg_target *target, struct wg_work *work)
{
    wg_edge_array edges = {0};
    int code = target->old ? replace(target, work) : add(target, work, &edges);
    free(edges.items);
    if (code)
        wg_work_clear(work);
    return code;
}
