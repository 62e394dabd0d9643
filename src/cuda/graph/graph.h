/*
 * A graph: nodes, each with its work and the nodes that it comes after. As in CUDA, only one thread
 * at a time may use it. The program's graphs and nodes have handles; our own copies have none.
 */
#pragma once

#include "base/array.h"
#include "cuda/graph/work.h"

struct wg_edge {
    struct wg_node *from;
    struct wg_edge_data data;
};

typedef WG_ARRAY(struct wg_edge) wg_edge_array;
typedef WG_ARRAY(struct wg_node *) wg_node_array;

struct wg_node {
    void *handle;
    const void *original; /* the handle of the node that it is a copy of */
    struct wg_graph *graph;
    size_t index;
    wg_edge_array before;
    wg_node_array after;
    bool is_disabled;
    bool is_set_aside; /* a capture was told not to depend on it, and need not join it */
    struct wg_work work;
};

struct wg_graph {
    void *handle;
    struct wg_node *owner; /* if it is a child, or a conditional's body */
    wg_node_array nodes;   /* oldest first */
    WG_ARRAY(struct wg_condition) conditions;
    WG_ARRAY(struct wg_object_share) objects;
    const void *executable; /* the last that was made of it */
};

struct wg_graph *wg_graph_create(bool has_handles);
struct wg_graph *wg_graph_clone(const struct wg_graph *graph, bool has_handles);
void wg_graph_destroy(struct wg_graph *graph);

/* Takes over what the work owns. */
struct wg_node *wg_graph_add(struct wg_graph *graph, const struct wg_work *work);
void wg_node_replace_work(struct wg_node *node, const struct wg_work *work);
void wg_node_destroy(struct wg_node *node);

/* NULL if there is none. */
struct wg_edge *wg_edge_find(const wg_edge_array *edges, const struct wg_node *from);
void wg_node_connect(struct wg_node *node, struct wg_edge edge);
void wg_node_disconnect(struct wg_node *node, struct wg_edge *edge);

/* Each after all that it depends on, in an array that the caller frees. NULL for a cycle. */
struct wg_node **wg_graph_sort(const struct wg_graph *graph);

/* The first node, here or in a graph inside, whose type has its bit in `types`; or NULL. */
struct wg_node *wg_graph_find_type(const struct wg_graph *graph, unsigned types);

/* The copy, here or in a graph inside, of the node; or NULL. */
struct wg_node *wg_graph_find_copy(const struct wg_graph *graph, const struct wg_node *original);

/* The one with this handle, here or in a graph around; or NULL. */
struct wg_condition *wg_graph_find_condition(const struct wg_graph *graph, uint64_t handle);

enum {
    WG_MEMORY_NODES = 1 << WG_NODE_ALLOCATE | 1 << WG_NODE_FREE,
    WG_UNIQUE_NODES = WG_MEMORY_NODES | 1 << WG_NODE_CONDITIONAL, /* which cannot be cloned */
};

/* These start a call, and find what its handle stands for. */
int wg_graph_begin(const void *handle, struct wg_graph **out);
int wg_node_begin(const void *handle, struct wg_node **out);
int wg_node_begin_typed(const void *handle, enum wg_node_type type, struct wg_node **out);

/* These serve a call. */
int wg_node_check_type(const struct wg_node *node, enum wg_node_type type);
int wg_graph_check_cloneable(const struct wg_graph *graph);
int wg_graph_find_node(const struct wg_graph *graph, const void *handle, struct wg_node **out);

/* Lets the graph free the allocation. Either the one that allocates it may, or others. */
int wg_graph_claim_free(const struct wg_graph *graph, const struct wg_allocation *allocation);

/* Appends the edges that a list of dependencies means. `data` may be NULL. */
int wg_graph_read_edges(const struct wg_graph *graph, void *const *nodes,
                        const struct wg_edge_data *data, size_t count, wg_edge_array *out);
int wg_edge_check(struct wg_edge edge, enum wg_node_type to);
