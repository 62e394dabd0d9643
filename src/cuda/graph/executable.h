/* An executable graph is our own copy of a graph, which a launch spreads into the queue. */
#pragma once

#include "cuda/graph/graph.h"
#include "cuda/queue.h"

/* executable.c. Starts a call, and finds the executable's copy of a node. */
int wg_executable_begin_with_node(const void *executable, const void *node, struct wg_node **out);

/* update.c. Serves a call: gives the nodes of `graph` the work of their partners in `source`. */
int wg_graph_update(struct wg_graph *graph, const struct wg_graph *source, bool keeps_priorities,
                    struct wg_update_result *result);

/* Whether a node of an executable graph may change so. */
bool wg_work_can_become(const struct wg_work *old, const struct wg_work *new);

/* spread.c. Gives the ticket of the whole. The graph may change or go at once. */
uint64_t wg_graph_submit(const struct wg_graph *graph, struct wg_order order);
