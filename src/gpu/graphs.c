/* The hooks of graphs. Their kernels have checks already, so only launching one needs our work. */
#include "device/trace.h"
#include "events/channel.h"
#include "gpu/hooks.h"
#include "gpu/kernels.h"
#include "gpu/launches.h"
#include "gpu/process.h"
#include "gpu/timing.h"

#include <stdlib.h>

enum node_type {
    KERNEL_NODE = 0,
    CHILD_NODE = 4,
    ALLOCATION_NODE = 10,
};

struct node {
    struct wg_gpu_kernel *kernel;
    uint32_t grid[3], block[3];
};

typedef WG_ARRAY(struct node) node_list;

static struct wg_map nodes_by_executable;

static void add_kernel(void *handle, node_list *out)
{
    struct wg_cu_kernel_node given = {0};
    if (wg_cu.node_kernel(handle, &given))
        return;
    const void *kernel = given.common.kernel ? given.common.kernel : given.library_kernel;
    struct node node = {.kernel = wg_kernel_with_handle((void *)kernel)};
    memcpy(node.grid, &given.common.grid, sizeof node.grid);
    memcpy(node.block, &given.common.block, sizeof node.block);
    WG_PUSH(out, node);
}

static void add_nodes(void *graph, node_list *out)
{
    size_t count = 0;
    if (wg_cu.graph_nodes(graph, NULL, &count) || !count)
        return;
    void **handles = wg_alloc(count, sizeof *handles);
    wg_cu.graph_nodes(graph, handles, &count);
    for (size_t i = 0; i < count; i++) {
        int type = -1;
        void *child;
        wg_cu.node_type(handles[i], &type);
        if (type == KERNEL_NODE)
            add_kernel(handles[i], out);
        else if (type == CHILD_NODE && !wg_cu.node_child(handles[i], &child))
            add_nodes(child, out);
        else if (type == ALLOCATION_NODE && wg_process.checks & WG_CHECK_MEMORY)
            wg_process_skip("memory that a graph allocates", "its bounds are not known");
    }
    free(handles);
}

/* With no graph, it is forgotten. */
static void describe_executable(void *executable, void *graph)
{
    wg_lock();
    void **slot = wg_map_slot(&nodes_by_executable, &executable, sizeof executable);
    node_list *nodes = *slot = *slot ? *slot : wg_alloc(1, sizeof(node_list));
    free(nodes->items);
    *nodes = (node_list){0};
    if (graph)
        add_nodes(graph, nodes);
    wg_unlock();
}

int wg_hook_instantiate(struct wg_driver_call *call)
{
    int code = wg_forward(call);
    if (!code)
        describe_executable(*(void **)wg_pointer(call, 0), wg_pointer(call, 1));
    return code;
}

int wg_hook_update_graph(struct wg_driver_call *call)
{
    int code = wg_forward(call);
    if (!code)
        describe_executable(wg_pointer(call, 0), wg_pointer(call, 1));
    return code;
}

int wg_hook_destroy_graph(struct wg_driver_call *call)
{
    if (wg_process.observers)
        describe_executable(wg_pointer(call, 0), NULL);
    return wg_forward(call);
}

/* A finding names the call that captured the kernel, or else the one that launched the graph. */
static void note_nodes(const node_list *nodes, const struct wg_trace *trace, uint64_t number)
{
    for (const struct node *node = nodes->items; node < nodes->items + nodes->count; node++) {
        wg_kernel_note_launch(node->kernel);
        if (!node->kernel->ptx)
            continue;
        struct wg_sighting *sighting =
            wg_kernel_sighting(node->kernel, NULL, node->grid, node->block);
        if (!sighting)
            sighting = wg_kernel_sighting(node->kernel, trace, node->grid, node->block);
        sighting->number = number;
    }
}

int wg_hook_launch_graph(struct wg_driver_call *call)
{
    if (!wg_process.observers)
        return wg_forward(call);
    void *executable = wg_pointer(call, 0), *stream = wg_call_stream(call, wg_pointer(call, 1));
    const struct wg_trace *trace = wg_process.checks ? wg_trace_host() : NULL;
    struct wg_stopwatch *stopwatch = NULL;
    bool has_pushed;
    struct wg_gpu_context *context = wg_launch_begin(stream, &has_pushed);
    const node_list *nodes = wg_map_get(&nodes_by_executable, &executable, sizeof executable);
    uint32_t count = nodes ? (uint32_t)nodes->count : 0;
    /* A node may have been given another kernel since, or be in the body of a conditional one. */
    if (context && nodes && !wg_driver_is_capturing(stream)) {
        uint64_t number = wg_launch_prepare(context, stream, wg_process.checks);
        if (count)
            note_nodes(nodes, trace, number);
        if (wg_process.times_launches)
            stopwatch = wg_timing_start(
                context, stream, (struct wg_launch_time){.kernel = "", .kernel_count = count});
    }
    wg_launch_end(has_pushed);

    int code = wg_forward(call);
    wg_timing_stop(stopwatch, !code);
    if (!code)
        wg_channel_count_launches(count);
    return code;
}
