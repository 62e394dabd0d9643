#include "cuda/graph/graph.h"

#include "cuda/call.h"
#include "cuda/graph/objects.h"
#include "cuda/handle.h"

#include <stdlib.h>

/* In an allocation's flags. */
enum {
    FREED_BY_OWN_GRAPH = 1,
    FREED_BY_OTHER_GRAPH = 2,
};

struct wg_graph *wg_graph_create(bool has_handles)
{
    struct wg_graph *graph = wg_alloc(1, sizeof *graph);
    if (has_handles)
        graph->handle = wg_handle_wrap(WG_HANDLE_GRAPH, graph);
    return graph;
}

static void adopt_bodies(struct wg_node *node)
{
    for (size_t i = 0; i < node->work.body_count; i++)
        node->work.bodies[i]->owner = node;
}

struct wg_node *wg_graph_add(struct wg_graph *graph, const struct wg_work *work)
{
    struct wg_node *node = wg_alloc(1, sizeof *node);
    *node = (struct wg_node){.graph = graph, .index = graph->nodes.count, .work = *work};
    if (graph->handle)
        node->handle = wg_handle_wrap(WG_HANDLE_NODE, node);
    adopt_bodies(node);
    WG_PUSH(&graph->nodes, node);
    return node;
}

void wg_node_replace_work(struct wg_node *node, const struct wg_work *work)
{
    wg_work_clear(&node->work);
    node->work = *work;
    adopt_bodies(node);
}

struct wg_graph *wg_graph_clone(const struct wg_graph *graph, bool has_handles)
{
    struct wg_graph *clone = wg_graph_create(has_handles);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct wg_node *node = graph->nodes.items[i];
        struct wg_work work = wg_work_copy(&node->work, has_handles);
        struct wg_node *copy = wg_graph_add(clone, &work);
        copy->original = node->handle;
        copy->is_disabled = node->is_disabled;
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const wg_edge_array *edges = &graph->nodes.items[i]->before;
        for (size_t k = 0; k < edges->count; k++) {
            struct wg_edge edge = edges->items[k];
            edge.from = clone->nodes.items[edge.from->index];
            wg_node_connect(clone->nodes.items[i], edge);
        }
    }
    wg_objects_share(graph, clone);
    return clone;
}

static void release_node(struct wg_node *node)
{
    if (node->handle)
        wg_handle_destroy(WG_HANDLE_NODE, node->handle);
    wg_work_clear(&node->work);
    free(node->before.items);
    free(node->after.items);
    free(node);
}

void wg_graph_destroy(struct wg_graph *graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++)
        release_node(graph->nodes.items[i]);
    if (graph->handle)
        wg_handle_destroy(WG_HANDLE_GRAPH, graph->handle);
    wg_objects_let_go(graph);
    free(graph->nodes.items);
    free(graph->conditions.items);
    free(graph);
}

struct wg_edge *wg_edge_find(const wg_edge_array *edges, const struct wg_node *from)
{
    for (size_t i = 0; i < edges->count; i++)
        if (edges->items[i].from == from)
            return &edges->items[i];
    return NULL;
}

void wg_node_connect(struct wg_node *node, struct wg_edge edge)
{
    WG_PUSH(&node->before, edge);
    WG_PUSH(&edge.from->after, node);
}

static void remove_from(wg_node_array *nodes, const struct wg_node *node)
{
    size_t kept = 0;
    for (size_t i = 0; i < nodes->count; i++)
        if (nodes->items[i] != node)
            nodes->items[kept++] = nodes->items[i];
    nodes->count = kept;
}

void wg_node_disconnect(struct wg_node *node, struct wg_edge *edge)
{
    remove_from(&edge->from->after, node);
    const struct wg_edge *last = node->before.items + --node->before.count;
    memmove(edge, edge + 1, (size_t)(last - edge) * sizeof *edge);
}

void wg_node_destroy(struct wg_node *node)
{
    while (node->before.count)
        wg_node_disconnect(node, node->before.items);
    while (node->after.count) {
        struct wg_node *follower = node->after.items[0];
        wg_node_disconnect(follower, wg_edge_find(&follower->before, node));
    }
    wg_node_array *nodes = &node->graph->nodes;
    remove_from(nodes, node);
    for (size_t i = node->index; i < nodes->count; i++)
        nodes->items[i]->index = i;
    release_node(node);
}

struct wg_node **wg_graph_sort(const struct wg_graph *graph)
{
    size_t count = graph->nodes.count, ready = 0;
    struct wg_node **sorted = wg_alloc(count + 1, sizeof(struct wg_node *));
    size_t *met = wg_alloc(count + 1, sizeof *met);
    for (size_t i = 0; i < count; i++)
        if (!graph->nodes.items[i]->before.count)
            sorted[ready++] = graph->nodes.items[i];
    for (size_t i = 0; i < ready; i++) {
        const wg_node_array *after = &sorted[i]->after;
        for (size_t k = 0; k < after->count; k++)
            if (++met[after->items[k]->index] == after->items[k]->before.count)
                sorted[ready++] = after->items[k];
    }
    free(met);
    if (ready == count)
        return sorted;
    free(sorted);
    return NULL;
}

struct wg_node *wg_graph_find_type(const struct wg_graph *graph, unsigned types)
{
    struct wg_node *found = NULL;
    for (size_t i = 0; !found && i < graph->nodes.count; i++) {
        struct wg_node *node = graph->nodes.items[i];
        if (types >> node->work.type & 1)
            return node;
        for (size_t k = 0; !found && k < node->work.body_count; k++)
            found = wg_graph_find_type(node->work.bodies[k], types);
    }
    return found;
}

struct wg_node *wg_graph_find_copy(const struct wg_graph *graph, const struct wg_node *original)
{
    struct wg_node *const *nodes = graph->nodes.items, *found = NULL;
    if (original->index < graph->nodes.count &&
        nodes[original->index]->original == original->handle)
        return nodes[original->index];
    for (size_t i = 0; !found && i < graph->nodes.count; i++) {
        if (nodes[i]->original == original->handle)
            return nodes[i];
        for (size_t k = 0; !found && k < nodes[i]->work.body_count; k++)
            found = wg_graph_find_copy(nodes[i]->work.bodies[k], original);
    }
    return found;
}

struct wg_condition *wg_graph_find_condition(const struct wg_graph *graph, uint64_t handle)
{
    for (; graph; graph = graph->owner ? graph->owner->graph : NULL)
        for (size_t i = 0; i < graph->conditions.count; i++)
            if (graph->conditions.items[i].word->address == handle)
                return &graph->conditions.items[i];
    return NULL;
}

int wg_graph_begin(const void *handle, struct wg_graph **out)
{
    WG_CUDA_TRY(wg_call_begin(NULL));
    return wg_handle_unwrap(WG_HANDLE_GRAPH, handle, out);
}

int wg_node_begin(const void *handle, struct wg_node **out)
{
    WG_CUDA_TRY(wg_call_begin(NULL));
    return wg_handle_unwrap(WG_HANDLE_NODE, handle, out);
}

int wg_node_check_type(const struct wg_node *node, enum wg_node_type type)
{
    if (node->work.type != type)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the node's type is %s, not %s",
                            wg_node_type_name(node->work.type), wg_node_type_name(type));
    return WG_CUDA_SUCCESS;
}

int wg_node_begin_typed(const void *handle, enum wg_node_type type, struct wg_node **out)
{
    WG_CUDA_TRY(wg_node_begin(handle, out));
    return wg_node_check_type(*out, type);
}

int wg_graph_check_cloneable(const struct wg_graph *graph)
{
    const struct wg_node *node = wg_graph_find_type(graph, WG_UNIQUE_NODES);
    if (node)
        return wg_call_fail(WG_CUDA_NOT_SUPPORTED,
                            "a graph with a node of type %s cannot be copied",
                            wg_node_type_name(node->work.type));
    return WG_CUDA_SUCCESS;
}

int wg_graph_claim_free(const struct wg_graph *graph, const struct wg_allocation *allocation)
{
    if (allocation->flags & FREED_BY_OWN_GRAPH)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the graph that allocates the memory frees it");
    unsigned claim = FREED_BY_OTHER_GRAPH;
    for (size_t i = graph->nodes.count; i-- > 0;) {
        const struct wg_work *work = &graph->nodes.items[i]->work;
        if (!(WG_MEMORY_NODES >> work->type & 1) || work->memory.held != allocation)
            continue;
        if (work->type == WG_NODE_FREE)
            return wg_call_fail(WG_CUDA_INVALID_VALUE, "the graph frees that memory already");
        if (allocation->flags & FREED_BY_OTHER_GRAPH)
            return wg_call_fail(WG_CUDA_INVALID_VALUE, "another graph frees that memory");
        claim = FREED_BY_OWN_GRAPH;
        break;
    }
    ((struct wg_allocation *)allocation)->flags |= claim;
    return WG_CUDA_SUCCESS;
}

int wg_graph_find_node(const struct wg_graph *graph, const void *handle, struct wg_node **out)
{
    WG_CUDA_TRY(wg_handle_unwrap(WG_HANDLE_NODE, handle, out));
    if ((*out)->graph != graph)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "a node is in another graph");
    return WG_CUDA_SUCCESS;
}

int wg_graph_read_edges(const struct wg_graph *graph, void *const *nodes,
                        const struct wg_edge_data *data, size_t count, wg_edge_array *out)
{
    for (size_t i = 0; i < count; i++) {
        struct wg_edge edge = {.data = data ? data[i] : (struct wg_edge_data){0}};
        WG_CUDA_TRY(wg_call_require(nodes, "the list of dependencies"));
        WG_CUDA_TRY(wg_graph_find_node(graph, nodes[i], &edge.from));
        if (wg_edge_find(out, edge.from))
            return wg_call_fail(WG_CUDA_INVALID_VALUE, "dependency %zu is there twice", i);
        WG_PUSH(out, edge);
    }
    return WG_CUDA_SUCCESS;
}

int wg_edge_check(struct wg_edge edge, enum wg_node_type to)
{
    const struct wg_edge_data *data = &edge.data;
    struct wg_edge_data known = {.from_port = data->from_port, .type = data->type};
    bool is_from_kernel = edge.from->work.type == WG_NODE_KERNEL;
    bool is_valid =
        data->type == WG_EDGE_PROGRAMMATIC
            ? is_from_kernel && to == WG_NODE_KERNEL && data->from_port &&
                  data->from_port <= WG_PORT_LAUNCH_COMPLETION
            : !data->type && (!data->from_port ||
                              (is_from_kernel && data->from_port == WG_PORT_LAUNCH_COMPLETION));
    if (!is_valid || memcmp(data, &known, sizeof known) != 0)
        return wg_call_fail(WG_CUDA_INVALID_VALUE,
                            "there is no edge of type %u from port %u to port %u of these nodes",
                            data->type, data->from_port, data->to_port);
    return WG_CUDA_SUCCESS;
}
