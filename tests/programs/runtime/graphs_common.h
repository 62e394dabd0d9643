// The kernels of graphs.cu, and what hides the differences between CUDA 12 and 13.
#pragma once

#include "calls_common.h"

#include <algorithm>
#include <cuda.h>
#if CUDART_VERSION < 13000
#define cudaGraphAddDependencies cudaGraphAddDependencies_v2
#define cudaGraphAddNode cudaGraphAddNode_v2
#define cudaGraphGetEdges cudaGraphGetEdges_v2
#define cudaGraphNodeGetDependencies cudaGraphNodeGetDependencies_v2
#define cudaGraphNodeGetDependentNodes cudaGraphNodeGetDependentNodes_v2
#define cudaGraphRemoveDependencies cudaGraphRemoveDependencies_v2
#undef cudaStreamGetCaptureInfo
#define cudaStreamGetCaptureInfo cudaStreamGetCaptureInfo_v3
#define cudaStreamUpdateCaptureDependencies cudaStreamUpdateCaptureDependencies_v2
#define FAILED_INDEX &failed_index,
static size_t failed_index;
#else
#define FAILED_INDEX
#endif

#define CU(...) printf("%s: %d\n", #__VA_ARGS__, int(__VA_ARGS__))

using Graph = cudaGraph_t;
using Node = cudaGraphNode_t;
using Exec = cudaGraphExec_t;
using Nodes = std::vector<Node>;

constexpr auto GLOBAL = cudaStreamCaptureModeGlobal, LOCAL = cudaStreamCaptureModeThreadLocal;
constexpr auto RELAXED = cudaStreamCaptureModeRelaxed;

// The digits of *to tell what ran, and in which order.
__global__ void append(int *to, int digit)
{
    *to = *to * 10 + digit;
}
__global__ void set_condition(cudaGraphConditionalHandle handle, const int *value)
{
    cudaGraphSetConditional(handle, *value);
}
__global__ void count_down(cudaGraphConditionalHandle handle, int *left)
{
    cudaGraphSetConditional(handle, --*left);
}

static void append_nine(void *to)
{
    *(int *)to = *(int *)to * 10 + 9;
}

static Graph new_graph()
{
    Graph graph;
    cudaGraphCreate(&graph, 0);
    return graph;
}

struct Call : cudaKernelNodeParams {
    void *first;
    long second;
    void *pointers[2] = {&first, &second};
    template <class F, class A, class B>
    Call(F *kernel, A a, B b) : cudaKernelNodeParams{(void *)kernel, 1, 1, 0, pointers}
    {
        first = (void *)a, second = (long)b;
    }
};

static Node add(Graph graph, const Call &call, Nodes after = {})
{
    Node node = nullptr;
    cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &call);
    return node;
}

static Node add_empty(Graph graph, Nodes after = {})
{
    Node node = nullptr;
    cudaGraphAddEmptyNode(&node, graph, after.data(), after.size());
    return node;
}

static Nodes nodes_of(Graph graph)
{
    size_t count = 0;
    cudaGraphGetNodes(graph, nullptr, &count);
    Nodes nodes(count);
    if (count)
        cudaGraphGetNodes(graph, nodes.data(), &count);
    return nodes;
}

static int index_in(Graph graph, Node node)
{
    Nodes nodes = nodes_of(graph);
    return node ? int(std::find(nodes.begin(), nodes.end(), node) - nodes.begin()) : -1;
}

// Each node's type, and after it the nodes that it depends on.
static void describe(Graph graph)
{
    printf("  graph:");
    for (Node node : graph ? nodes_of(graph) : Nodes()) {
        cudaGraphNodeType type;
        Node before[8];
        cudaGraphEdgeData data[8];
        size_t count = 8;
        cudaGraphNodeGetType(node, &type);
        cudaGraphNodeGetDependencies(node, before, data, &count);
        printf(" %d(", type);
        for (size_t i = 0; i < count; i++) {
            printf("%s%d", i ? " " : "", index_in(graph, before[i]));
            if (data[i].from_port || data[i].type)
                printf(":%d:%d", data[i].from_port, data[i].type);
        }
        printf(")");
    }
    printf("\n");
}

static Exec instantiate(Graph graph, unsigned long long flags = 0)
{
    Exec exec = nullptr;
    if (cudaError_t error = cudaGraphInstantiate(&exec, graph, flags))
        say("instantiate", error);
    return exec;
}

static void play(Exec exec, int *digits)
{
    *digits = 0;
    if (cudaError_t error = exec ? cudaGraphLaunch(exec, 0) : cudaSuccess)
        say("launch", error);
    cudaDeviceSynchronize();
    printf("  ran %d\n", *digits);
}

static Graph captured(Lambda<void(cudaStream_t)> work)
{
    Graph graph = nullptr;
    cudaStream_t stream = new_stream();
    cudaStreamBeginCapture(stream, GLOBAL);
    work(stream);
    if (cudaError_t error = cudaStreamEndCapture(stream, &graph))
        say("end", error);
    return graph;
}
