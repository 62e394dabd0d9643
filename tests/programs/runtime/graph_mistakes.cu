// Mistakes that only show when a graph runs, or while it is captured.
#include "graphs_common.h"

static void launch(Graph graph)
{
    Exec exec = instantiate(graph);
    for (int i = 0; i < 3; i++)
        cudaGraphLaunch(exec, 0);
    cudaDeviceSynchronize();
}

__global__ void go_on_until(cudaGraphConditionalHandle handle, volatile int *flag)
{
    cudaGraphSetConditional(handle, !*flag);
}

static int flag;

static void launch_loop()
{
    cudaHostRegister(&flag, 4, 0);
    Graph graph;
    cudaGraphNode_t node;
    cudaGraphCreate(&graph, 0);
    cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
    cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1, cudaGraphCondAssignDefault);
    loop.conditional.type = cudaGraphCondTypeWhile;
    loop.conditional.size = 1;
    cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop);
    int *pointer = &flag;
    void *arguments[] = {&loop.conditional.handle, &pointer};
    cudaKernelNodeParams kernel = {(void *)go_on_until, 1, 1, 0, arguments};
    cudaGraphAddKernelNode(&node, loop.conditional.phGraph_out[0], nullptr, 0, &kernel);
    cudaGraphLaunch(instantiate(graph), 0);
}

// No mistake: the host ends the loop once the launch has returned.
static void loop_for_host()
{
    launch_loop();
    puts(cudaGetErrorName(cudaStreamQuery(0)));
    flag = 1;
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
}

int main(int, char **argv)
{
    int *memory;
    if (!strcmp(argv[1], "loop-for-host"))
        loop_for_host();
    if (!strcmp(argv[1], "endless-loop"))
        launch_loop();
    if (!strcmp(argv[1], "early-free"))
        launch(captured([&](cudaStream_t s) {
            cudaMallocAsync(&memory, 4, s); // allocation
            cudaFreeAsync(memory, s); // free
            store<<<1, 1, 0, s>>>(memory, 1); // launch
        }));
    if (!strcmp(argv[1], "stale-copy")) {
        int *source = allocate<int>(4), host;
        Graph graph = captured([&](cudaStream_t s) {
            cudaMemcpyAsync(&host, source, 4, D2H, s); // copy
        });
        cudaFree(source);
        launch(graph);
    }
    if (!strcmp(argv[1], "malloc-in-capture"))
        captured([&](cudaStream_t s) {
            cudaMalloc(&memory, 4); // forbidden
            nothing<<<1, 1, 0, s>>>();
        });
}
