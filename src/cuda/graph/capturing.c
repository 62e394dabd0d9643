/* Both APIs: beginning and ending a capture, and asking about one. */
#include "cuda/call.h"
#include "cuda/graph/calls.h"
#include "cuda/graph/capture_state.h"
#include "cuda/stream.h"

#include <stdlib.h>

enum status {
    NOT_CAPTURING,
    ACTIVE,
    SPOILED,
};

enum {
    REPLACES = 1,
};

static int begin_with_stream(const void *stream, struct wg_order *out)
{
    WG_CUDA_TRY(wg_call_begin(NULL));
    return wg_stream_find(stream, out);
}

static int check_mode(int mode)
{
    return wg_call_check_choice(mode, WG_CAPTURE_MODE_COUNT, "cudaStreamCaptureMode");
}

/* With no graph, it makes one. */
static int start(struct wg_order order, struct wg_graph *graph, const wg_edge_array *after,
                 int mode)
{
    struct wg_capture *capture;
    WG_CUDA_TRY(check_mode(mode));
    if (order.stream == WG_STREAM_LEGACY)
        return wg_call_fail(WG_CUDA_CAPTURE_UNSUPPORTED, "the legacy stream cannot be captured");
    if (wg_capture_find(order.stream, &capture))
        return wg_call_fail(WG_CUDA_ILLEGAL_STATE, "the stream is being captured already");
    for (size_t i = 0; i < wg_captures.all.count; i++)
        if (wg_captures.all.items[i]->graph == graph)
            return wg_call_fail(WG_CUDA_ILLEGAL_STATE, "another capture is building the graph");
    capture = wg_alloc(1, sizeof *capture);
    *capture = (struct wg_capture){.id = ++wg_captures.last_id,
                                   .graph = graph ? graph : wg_graph_create(true),
                                   .first_node = graph ? graph->nodes.count : 0,
                                   .owns_graph = !graph,
                                   .mode = (enum wg_capture_mode)mode,
                                   .thread = pthread_self()};
    WG_PUSH(&capture->streams,
            (struct wg_frontier){.id = order.stream, .is_blocking = order.is_blocking});
    wg_edges_merge(&capture->streams.items->last, after);
    WG_PUSH(&wg_captures.all, capture);
    wg_captures.count++;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_capture_begin(void *stream, int mode)
{
    struct wg_order order;
    WG_CUDA_TRY(begin_with_stream(stream, &order));
    return WG_CAPTURES_LOCKED(start(order, NULL, &(wg_edge_array){0}, mode));
}

int wg_cuda_capture_begin_in(void *stream, void *handle, void *const *after,
                             const struct wg_edge_data *data, size_t count, int mode)
{
    struct wg_order order;
    struct wg_graph *graph;
    wg_edge_array edges = {0};
    WG_CUDA_TRY(begin_with_stream(stream, &order));
    WG_CUDA_TRY(wg_graph_begin(handle, &graph));
    int code = wg_graph_read_edges(graph, after, data, count, &edges);
    if (!code)
        code = WG_CAPTURES_LOCKED(start(order, graph, &edges, mode));
    free(edges.items);
    return code;
}

/* Whether the stream that began the capture comes after the work of all the others. */
static bool is_joined(const struct wg_capture *capture)
{
    const wg_edge_array *ends = &capture->streams.items->last;
    for (size_t i = 1; i < capture->streams.count; i++) {
        const wg_edge_array *last = &capture->streams.items[i].last;
        for (size_t k = 0; k < last->count; k++) {
            const struct wg_node *node = last->items[k].from;
            if (node->index >= capture->first_node && !node->after.count && !node->is_set_aside &&
                !wg_edge_find(ends, node))
                return false;
        }
    }
    return true;
}

static int judge(const struct wg_capture *capture)
{
    if (capture->mode != WG_CAPTURE_RELAXED && !pthread_equal(capture->thread, pthread_self()))
        return wg_call_fail(WG_CUDA_CAPTURE_WRONG_THREAD, "another thread began the capture");
    if (capture->is_spoiled)
        return wg_call_answer(WG_CUDA_CAPTURE_INVALIDATED);
    if (!is_joined(capture))
        return wg_call_fail(WG_CUDA_CAPTURE_UNJOINED,
                            "the stream does not wait for all those that joined its capture");
    return WG_CUDA_SUCCESS;
}

static int find_active(struct wg_order order, struct wg_frontier **frontier,
                       struct wg_capture **capture)
{
    *frontier = wg_capture_find(order.stream, capture);
    return *frontier ? WG_CUDA_SUCCESS
                     : wg_call_fail(WG_CUDA_ILLEGAL_STATE, "the stream is not being captured");
}

static int end(struct wg_order order, void **graph)
{
    struct wg_frontier *frontier;
    struct wg_capture *capture;
    if (graph)
        *graph = NULL;
    WG_CUDA_TRY(find_active(order, &frontier, &capture));
    if (frontier != capture->streams.items) {
        capture->is_spoiled = true;
        return wg_call_fail(WG_CUDA_CAPTURE_UNMATCHED, "another stream began the capture");
    }
    int code = judge(capture);
    if (!code && graph) {
        *graph = capture->graph->handle;
        capture->owns_graph = false;
    }
    wg_capture_destroy(capture);
    return code;
}

int wg_cuda_capture_end(void *stream, void **graph)
{
    struct wg_order order;
    WG_CUDA_TRY(begin_with_stream(stream, &order));
    return WG_CAPTURES_LOCKED(end(order, graph));
}

struct questions {
    int *status;
    uint64_t *id;
    void **graph;
    void ***nodes;
    struct wg_edge_data **data;
    size_t *count;
};

/* The lists last until the next call about the stream. */
static int show_last(struct wg_frontier *frontier, struct questions asked)
{
    size_t count = frontier->last.count;
    frontier->shown_nodes = wg_realloc(frontier->shown_nodes, count + 1, sizeof(void *));
    frontier->shown_data = wg_realloc(frontier->shown_data, count + 1, sizeof(struct wg_edge_data));
    for (size_t i = 0; i < count; i++) {
        struct wg_edge edge = frontier->last.items[i];
        if (!asked.data && (edge.data.from_port || edge.data.type))
            return wg_call_fail(WG_CUDA_LOSSY_QUERY,
                                "an edge has data, and there is no list for that");
        frontier->shown_nodes[i] = edge.from->handle;
        frontier->shown_data[i] = edge.data;
    }
    *asked.nodes = frontier->shown_nodes;
    if (asked.data)
        *asked.data = frontier->shown_data;
    return WG_CUDA_SUCCESS;
}

static int answer(struct wg_order order, struct questions asked)
{
    for (size_t i = 0; order.stream == WG_STREAM_LEGACY && i < wg_captures.all.count; i++)
        if (wg_capture_blocks_legacy(wg_captures.all.items[i]))
            return wg_call_answer(WG_CUDA_CAPTURE_IMPLICIT);
    struct wg_capture *capture;
    struct wg_frontier *frontier = wg_capture_find(order.stream, &capture);
    int status = !frontier ? NOT_CAPTURING : capture->is_spoiled ? SPOILED : ACTIVE;
    WG_CUDA_TRY(wg_call_give(asked.status, status));
    if (status != ACTIVE)
        return WG_CUDA_SUCCESS;
    if (asked.id)
        *asked.id = (uint64_t)capture->graph->handle; /* on hardware too, it goes with the graph */
    if (asked.graph)
        *asked.graph = capture->graph->handle;
    if (asked.count)
        *asked.count = frontier->last.count;
    return asked.nodes ? show_last(frontier, asked) : WG_CUDA_SUCCESS;
}

int wg_cuda_capture_ask(void *stream, int *status, uint64_t *id, void **graph, void ***nodes,
                        struct wg_edge_data **data, size_t *count)
{
    struct wg_order order;
    WG_CUDA_TRY(begin_with_stream(stream, &order));
    return WG_CAPTURES_LOCKED(
        answer(order, (struct questions){status, id, graph, nodes, data, count}));
}

int wg_cuda_capture_ask_plainly(void *stream, int *status, uint64_t *id, void **graph,
                                void ***nodes, size_t *count)
{
    return wg_cuda_capture_ask(stream, status, id, graph, nodes, NULL, count);
}

int wg_cuda_capture_get_id(void *stream, int *status, uint64_t *id)
{
    return wg_cuda_capture_ask(stream, status, id, NULL, NULL, NULL, NULL);
}

int wg_cuda_capture_get_status(void *stream, int *status)
{
    return wg_cuda_capture_get_id(stream, status, NULL);
}

static int steer(struct wg_order order, void *const *after, const struct wg_edge_data *data,
                 size_t count, bool replaces)
{
    struct wg_frontier *frontier;
    struct wg_capture *capture;
    wg_edge_array edges = {0};
    WG_CUDA_TRY(find_active(order, &frontier, &capture));
    int code = wg_graph_read_edges(capture->graph, after, data, count, &edges);
    while (!code && replaces && frontier->last.count)
        frontier->last.items[--frontier->last.count].from->is_set_aside = true;
    for (size_t i = 0; !code && i < edges.count; i++)
        edges.items[i].from->is_set_aside = false;
    if (!code)
        wg_edges_merge(&frontier->last, &edges);
    free(edges.items);
    return code;
}

int wg_cuda_capture_steer(void *stream, void *const *after, const struct wg_edge_data *data,
                          size_t count, unsigned flags)
{
    struct wg_order order;
    WG_CUDA_TRY(begin_with_stream(stream, &order));
    WG_CUDA_TRY(wg_call_check_flags(flags, REPLACES));
    return WG_CAPTURES_LOCKED(steer(order, after, data, count, flags));
}

int wg_cuda_capture_steer_plainly(void *stream, void *const *after, size_t count, unsigned flags)
{
    return wg_cuda_capture_steer(stream, after, NULL, count, flags);
}

int wg_cuda_capture_exchange_mode(int *mode)
{
    wg_call_name(NULL);
    WG_CUDA_TRY(wg_call_require(mode, "the pointer to the mode"));
    WG_CUDA_TRY(check_mode(*mode));
    int previous = (int)wg_thread_capture_mode;
    wg_thread_capture_mode = (enum wg_capture_mode)(*mode);
    *mode = previous;
    return WG_CUDA_SUCCESS;
}
