// A pool that tells of its pieces: through NVTX if the second argument is "nvtx", else through
// warpglass/pool.h. The third argument is 1 for the fault, and 0 for its clean twin.
#include <warpglass/pool.h>

#include <atomic>
#include <cstdlib>
#include <nvtx3/nvToolsExtMem.h>
#include <string>

static bool uses_nvtx;
static nvtxDomainHandle_t domain;

struct pool {
    char *start;
    nvtxMemHeapHandle_t heap;
};

static pool make_pool(char *start, size_t size, unsigned usage = NVTX_MEM_HEAP_USAGE_TYPE_SUB_ALLOCATOR)
{
    if (!uses_nvtx) {
        warpglass_pool_create(start, size);
        return {start};
    }
    nvtxMemVirtualRangeDesc_t range = {size, start};
    nvtxMemHeapDesc_t heap = {NVTX_EXT_COMPATID_MEM, sizeof heap, 0, usage, NVTX_MEM_TYPE_VIRTUAL_ADDRESS, sizeof range, &range};
    return {start, nvtxMemHeapRegister(domain, &heap)};
}

static int *take(pool from, size_t offset, size_t size, nvtxMemRegionHandle_t *handle = nullptr)
{
    nvtxMemVirtualRangeDesc_t range = {size, from.start + offset};
    nvtxMemRegionsRegisterBatch_t batch = {NVTX_EXT_COMPATID_MEM, sizeof batch, NVTX_MEM_TYPE_VIRTUAL_ADDRESS, from.heap, 1, sizeof range, &range, handle};
    if (uses_nvtx)
        nvtxMemRegionsRegister(domain, &batch);
    else
        warpglass_piece_allocate(range.ptr, size);
    return (int *)range.ptr;
}

static void resize(int *piece, size_t size)
{
    nvtxMemVirtualRangeDesc_t range = {size, piece};
    nvtxMemRegionsResizeBatch_t batch = {NVTX_EXT_COMPATID_MEM, sizeof batch, NVTX_MEM_TYPE_VIRTUAL_ADDRESS, 1, sizeof range, &range};
    if (uses_nvtx)
        nvtxMemRegionsResize(domain, &batch);
    else
        warpglass_piece_resize(piece, size);
}

static void give(int *piece, nvtxMemRegionHandle_t handle = nullptr)
{
    nvtxMemRegionRef_t reference = {piece};
    if (handle)
        reference.handle = handle;
    unsigned type = handle ? NVTX_MEM_REGION_REF_TYPE_HANDLE : NVTX_MEM_REGION_REF_TYPE_POINTER;
    nvtxMemRegionsUnregisterBatch_t batch = {NVTX_EXT_COMPATID_MEM, sizeof batch, type, 1, sizeof reference, &reference};
    if (uses_nvtx)
        nvtxMemRegionsUnregister(domain, &batch);
    else
        warpglass_piece_free(piece);
}

static void reset(pool which)
{
    if (uses_nvtx)
        nvtxMemHeapReset(domain, which.heap);
    else
        warpglass_pool_reset(which.start);
}

static void destroy(pool which)
{
    if (uses_nvtx)
        nvtxMemHeapUnregister(domain, which.heap);
    else
        warpglass_pool_destroy(which.start);
}

__global__ void fill(int *data, int stride)
{
    data[threadIdx.x * stride] = 7; // fill
}

__global__ void agree(cudaGraphConditionalHandle handle)
{
    cudaGraphSetConditional(handle, 1);
}

static cudaGraphExec_t fill_on_condition(int *data)
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaGraphNode_t first, second, inner;
    cudaGraphNodeParams choice = {cudaGraphNodeTypeConditional};
    cudaGraphCreate(&graph, 0);
    cudaGraphConditionalHandleCreate(&choice.conditional.handle, graph);
    choice.conditional.type = cudaGraphCondTypeIf;
    choice.conditional.size = 1;
    int stride = 1;
    void *to_agree[] = {&choice.conditional.handle}, *to_fill[] = {&data, &stride};
    cudaKernelNodeParams agreeing = {(void *)agree, 1, 1, 0, to_agree}, filling = {(void *)fill, 1, 1, 0, to_fill};
    cudaGraphAddKernelNode(&first, graph, nullptr, 0, &agreeing);
    cudaGraphAddNode(&second, graph, &first, nullptr, 1, &choice);
    cudaGraphAddKernelNode(&inner, choice.conditional.phGraph_out[0], nullptr, 0, &filling);
    cudaGraphInstantiate(&executable, graph);
    return executable;
}

int main(int, char **arguments)
{
    std::string name = arguments[1];
    uses_nvtx = std::string(arguments[2]) == "nvtx";
    int fault = atoi(arguments[3]);

    char *memory;
    cudaMalloc(&memory, 8192); // memory
    domain = nvtxDomainCreateA("pools");
    unsigned usage = name == "layout" ? NVTX_MEM_HEAP_USAGE_TYPE_LAYOUT : NVTX_MEM_HEAP_USAGE_TYPE_SUB_ALLOCATOR;
    pool all = make_pool(memory, 4096, usage); // pool
    if (name == "empty") {
        fill<<<1, 1>>>((int *)(memory + (fault ? 8 : 4096)), 1);
        return cudaFree(memory);
    }
    nvtxMemRegionHandle_t handle = nullptr;
    int *first = take(all, 0, 100, &handle); // first
    int *second = take(all, 256, 100); // second

    if (name == "past_end" || name == "layout")
        fill<<<1, 25 + fault>>>(first, 1);
    if (name == "before_start")
        fill<<<1, 25>>>(second - fault, 1);
    if (name == "between") // The first and the last thread are each inside a piece.
        fill<<<1, 2 + fault>>>(first, fault ? 32 : 64);
    if (name == "freed" || name == "freed_by_handle") {
        give(first, name == "freed" ? nullptr : handle); // freed
        fill<<<1, 1>>>(fault ? first : second, 1);
    }
    if (name == "reused") {
        give(first);
        int *again = take(all, 0, 40); // again
        fill<<<1, 10 + fault>>>(again, 1);
    }
    if (name == "no_size") { // A bump allocator gives the same address again.
        int *nothing = take(all, 512, 0);
        int *some = take(all, 512, 8); // some
        give(nothing);
        fill<<<1, 2 + fault>>>(some, 1);
    }
    if (name == "shrunk" || name == "grown") {
        int count = name == "shrunk" ? 10 : 30;
        resize(first, 4 * count);
        fill<<<1, count + fault>>>(first, 1);
    }
    if (name == "reset") {
        reset(all); // reset
        fill<<<1, 1>>>(fault ? second : take(all, 256, 4), 1);
    }
    if (name == "destroyed") {
        if (!fault)
            destroy(all);
        fill<<<1, 26>>>(first, 1);
    }
    if (name == "nested") {
        pool inner = make_pool((char *)take(all, 1024, 1024), 1024);
        int *piece = take(inner, 0, 20); // inner
        fill<<<1, 5 + fault>>>(piece, 1);
    }
    if (name == "queued") { // A pool in stream order gives a piece back before its kernel has run.
        static std::atomic<bool> is_open;
        cudaStream_t stream;
        cudaStreamCreate(&stream);
        cudaLaunchHostFunc(stream, [](void *) { while (!is_open) {} }, nullptr);
        fill<<<1, 25, 0, stream>>>(first, 1);
        give(first); // given early
        if (fault)
            fill<<<1, 1, 0, stream>>>(first, 1);
        is_open = true;
    }
    if (name == "conditional") { // Its body is launched only when the graph has come that far.
        static std::atomic<bool> is_open;
        cudaStream_t stream;
        cudaStreamCreate(&stream);
        cudaGraphExec_t graph = fill_on_condition(first);
        cudaLaunchHostFunc(stream, [](void *) { while (!is_open) {} }, nullptr);
        cudaGraphLaunch(graph, stream);
        give(first); // given before the body
        if (fault)
            cudaGraphLaunch(graph, stream);
        is_open = true;
    }
    if (name == "memory_freed") { // Nothing of a pool outlives its memory.
        cudaFree(memory);
        cudaMalloc(&memory, 8192);
        fill<<<1, 64>>>((int *)memory, 1);
    }
    cudaDeviceSynchronize();
    cudaFree(memory);
}
