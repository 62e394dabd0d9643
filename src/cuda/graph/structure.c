/* Both APIs: graphs and their edges, whatever the nodes do. */
#include "cuda/call.h"
#include "cuda/graph/calls.h"
#include "cuda/graph/capture.h"
#include "cuda/graph/graph.h"

#include <errno.h>
#include <stdio.h>

int wg_cuda_graph_create(void **handle, unsigned flags)
{
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_call_require_result(handle));
    WG_CUDA_TRY(wg_call_check_flags(flags, 0));
    *handle = wg_graph_create(true)->handle;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_graph_clone(void **clone, void *handle)
{
    struct wg_graph *graph;
    WG_CUDA_TRY(wg_graph_begin(handle, &graph));
    WG_CUDA_TRY(wg_call_require_result(clone));
    WG_CUDA_TRY(wg_graph_check_cloneable(graph));
    *clone = wg_graph_clone(graph, true)->handle;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_graph_destroy(void *handle)
{
    struct wg_graph *graph;
    WG_CUDA_TRY(wg_graph_begin(handle, &graph));
    if (graph->owner)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the graph belongs to a node");
    WG_CUDA_TRY(wg_capture_check_graph(graph));
    wg_graph_destroy(graph);
    return WG_CUDA_SUCCESS;
}

static int check_shrinkable(const struct wg_graph *graph)
{
    if (wg_graph_find_type(graph, WG_MEMORY_NODES))
        return wg_call_fail(WG_CUDA_NOT_SUPPORTED, "a graph that allocates or frees cannot shrink");
    return WG_CUDA_SUCCESS;
}

int wg_cuda_node_destroy(void *handle)
{
    struct wg_node *node;
    WG_CUDA_TRY(wg_node_begin(handle, &node));
    WG_CUDA_TRY(check_shrinkable(node->graph));
    struct wg_condition *condition =
        node->work.type == WG_NODE_CONDITIONAL
            ? wg_graph_find_condition(node->graph, node->work.conditional.condition.word->address)
            : NULL;
    if (condition)
        condition->is_used = false;
    wg_capture_forget(node);
    wg_node_destroy(node);
    return WG_CUDA_SUCCESS;
}

int wg_cuda_node_find_in_clone(void **copy, void *handle, void *clone)
{
    struct wg_node *node;
    struct wg_graph *graph;
    WG_CUDA_TRY(wg_node_begin(handle, &node));
    WG_CUDA_TRY(wg_graph_begin(clone, &graph));
    WG_CUDA_TRY(wg_call_require_result(copy));
    node = wg_graph_find_copy(graph, node);
    if (!node)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the graph has no copy of the node");
    *copy = node->handle;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_node_get_type(void *handle, int *type)
{
    struct wg_node *node;
    WG_CUDA_TRY(wg_node_begin(handle, &node));
    return wg_call_give(type, (int)node->work.type);
}

/* The caller's arrays, any of which may be NULL. With no `nodes`, it only wants the count. */
struct listing {
    void **nodes, **others;
    struct wg_edge_data *data;
    size_t *room;
    size_t count;
    bool loses_data;
};

static struct listing listing_of(void **nodes, void **others, struct wg_edge_data *data,
                                 size_t *room)
{
    struct listing listing = {.nodes = nodes, .others = others, .data = data};
    listing.room = room;
    return listing;
}

static int start_listing(const struct listing *listing)
{
    WG_CUDA_TRY(wg_call_require(listing->room, "the pointer to the count"));
    if (listing->data && !listing->nodes)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "there is a list for data, but none for nodes");
    if (listing->nodes && !*listing->room)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the list has room for nothing");
    return WG_CUDA_SUCCESS;
}

static void list(struct listing *listing, const struct wg_node *node, const struct wg_node *other,
                 struct wg_edge_data data)
{
    size_t i = listing->count++;
    if (!listing->nodes || i >= *listing->room)
        return;
    listing->nodes[i] = node ? node->handle : NULL;
    if (listing->others)
        listing->others[i] = other ? other->handle : NULL;
    if (listing->data)
        listing->data[i] = data;
    else if (data.from_port || data.type)
        listing->loses_data = true;
}

static int end_listing(struct listing *listing)
{
    size_t count = listing->count;
    while (listing->nodes && listing->count < *listing->room)
        list(listing, NULL, NULL, (struct wg_edge_data){0});
    if (listing->loses_data)
        return wg_call_fail(WG_CUDA_LOSSY_QUERY, "an edge has data, and there is no list for that");
    *listing->room = listing->nodes ? WG_MIN(count, *listing->room) : count;
    return WG_CUDA_SUCCESS;
}

static int list_nodes(const void *handle, struct listing listing, bool only_roots)
{
    struct wg_graph *graph;
    WG_CUDA_TRY(wg_graph_begin(handle, &graph));
    WG_CUDA_TRY(start_listing(&listing));
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (!only_roots || !graph->nodes.items[i]->before.count)
            list(&listing, graph->nodes.items[i], NULL, (struct wg_edge_data){0});
    return end_listing(&listing);
}

int wg_cuda_graph_get_nodes(void *graph, void **nodes, size_t *count)
{
    return list_nodes(graph, listing_of(nodes, NULL, NULL, count), false);
}

int wg_cuda_graph_get_roots(void *graph, void **nodes, size_t *count)
{
    return list_nodes(graph, listing_of(nodes, NULL, NULL, count), true);
}

static void list_followers(struct listing *listing, const struct wg_node *node, bool as_edges)
{
    for (size_t i = 0; i < node->after.count; i++) {
        const struct wg_node *follower = node->after.items[i];
        list(listing, as_edges ? node : follower, follower,
             wg_edge_find(&follower->before, node)->data);
    }
}

int wg_cuda_graph_get_edges(void *handle, void **from, void **to, struct wg_edge_data *data,
                            size_t *count)
{
    struct wg_graph *graph;
    struct listing listing = listing_of(from, to, data, count);
    WG_CUDA_TRY(wg_graph_begin(handle, &graph));
    WG_CUDA_TRY(start_listing(&listing));
    if (!from != !to)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "only one of the two lists is NULL");
    for (size_t i = 0; i < graph->nodes.count; i++)
        list_followers(&listing, graph->nodes.items[i], true);
    return end_listing(&listing);
}

int wg_cuda_node_get_followers(void *handle, void **nodes, struct wg_edge_data *data, size_t *count)
{
    struct wg_node *node;
    struct listing listing = listing_of(nodes, NULL, data, count);
    WG_CUDA_TRY(wg_node_begin(handle, &node));
    WG_CUDA_TRY(start_listing(&listing));
    list_followers(&listing, node, false);
    return end_listing(&listing);
}

int wg_cuda_node_get_dependencies(void *handle, void **nodes, struct wg_edge_data *data,
                                  size_t *count)
{
    struct wg_node *node;
    struct listing listing = listing_of(nodes, NULL, data, count);
    WG_CUDA_TRY(wg_node_begin(handle, &node));
    WG_CUDA_TRY(start_listing(&listing));
    for (size_t i = 0; i < node->before.count; i++)
        list(&listing, node->before.items[i].from, NULL, node->before.items[i].data);
    return end_listing(&listing);
}

static int find_ends(const struct wg_graph *graph, void *const *from, void *const *to, size_t i,
                     struct wg_node *ends[2])
{
    if (!from || !to)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "a list of nodes is NULL");
    WG_CUDA_TRY(wg_graph_find_node(graph, from[i], &ends[0]));
    return wg_graph_find_node(graph, to[i], &ends[1]);
}

int wg_cuda_graph_add_edges(void *handle, void *const *from, void *const *to,
                            const struct wg_edge_data *data, size_t count)
{
    struct wg_graph *graph;
    WG_CUDA_TRY(wg_graph_begin(handle, &graph));
    for (size_t i = 0; i < count; i++) {
        struct wg_node *ends[2];
        WG_CUDA_TRY(find_ends(graph, from, to, i, ends));
        struct wg_edge edge = {ends[0], data ? data[i] : (struct wg_edge_data){0}};
        if (ends[0] == ends[1])
            return wg_call_fail(WG_CUDA_INVALID_VALUE, "edge %zu leads from a node to itself", i);
        if (wg_edge_find(&ends[1]->before, ends[0]))
            return wg_call_fail(WG_CUDA_INVALID_VALUE, "edge %zu is there already", i);
        WG_CUDA_TRY(wg_edge_check(edge, ends[1]->work.type));
        wg_node_connect(ends[1], edge);
    }
    return WG_CUDA_SUCCESS;
}

int wg_cuda_graph_remove_edges(void *handle, void *const *from, void *const *to,
                               const struct wg_edge_data *data, size_t count)
{
    (void)data; /* two nodes have one edge at most */
    struct wg_graph *graph;
    WG_CUDA_TRY(wg_graph_begin(handle, &graph));
    WG_CUDA_TRY(check_shrinkable(graph));
    for (size_t i = 0; i < count; i++) {
        struct wg_node *ends[2];
        WG_CUDA_TRY(find_ends(graph, from, to, i, ends));
        struct wg_edge *edge = wg_edge_find(&ends[1]->before, ends[0]);
        if (!edge)
            return wg_call_fail(WG_CUDA_INVALID_VALUE, "edge %zu is not there", i);
        wg_node_disconnect(ends[1], edge);
    }
    return WG_CUDA_SUCCESS;
}

/* The forms from before edges had data. */

int wg_cuda_graph_get_plain_edges(void *graph, void **from, void **to, size_t *count)
{
    return wg_cuda_graph_get_edges(graph, from, to, NULL, count);
}

int wg_cuda_node_get_plain_followers(void *node, void **nodes, size_t *count)
{
    return wg_cuda_node_get_followers(node, nodes, NULL, count);
}

int wg_cuda_node_get_plain_dependencies(void *node, void **nodes, size_t *count)
{
    return wg_cuda_node_get_dependencies(node, nodes, NULL, count);
}

int wg_cuda_graph_add_plain_edges(void *graph, void *const *from, void *const *to, size_t count)
{
    return wg_cuda_graph_add_edges(graph, from, to, NULL, count);
}

int wg_cuda_graph_remove_plain_edges(void *graph, void *const *from, void *const *to, size_t count)
{
    return wg_cuda_graph_remove_edges(graph, from, to, NULL, count);
}

/* PTX names need no quoting. */
static void draw(FILE *file, const struct wg_graph *graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct wg_node *node = graph->nodes.items[i];
        const struct wg_work *work = &node->work;
        fprintf(file, "\"%p\" [label=\"%zu: %s\"];\n", node->handle, i,
                work->type == WG_NODE_KERNEL ? work->operation.launch.record.kernel->name
                                             : wg_node_type_name(work->type));
        for (size_t k = 0; k < node->before.count; k++)
            fprintf(file, "\"%p\" -> \"%p\";\n", node->before.items[k].from->handle, node->handle);
        for (size_t k = 0; k < work->body_count; k++) {
            fprintf(file, "subgraph \"cluster_%p\" {\nlabel=\"in %zu\";\n", work->bodies[k]->handle,
                    i);
            draw(file, work->bodies[k]);
            fputs("}\n", file);
        }
    }
}

int wg_cuda_graph_draw(void *handle, const char *path)
{
    struct wg_graph *graph;
    WG_CUDA_TRY(wg_graph_begin(handle, &graph));
    WG_CUDA_TRY(wg_call_require(path, "the path"));
    FILE *file = fopen(path, "w");
    if (file) {
        fputs("digraph dot {\n", file);
        draw(file, graph);
        fputs("}\n", file);
    }
    if (!file || fclose(file))
        return wg_call_fail(WG_CUDA_OPERATING_SYSTEM, "cannot write %s: %s", path, strerror(errno));
    return WG_CUDA_SUCCESS;
}
