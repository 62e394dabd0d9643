// The subjects of calls.cu that are about what waits for what.
#pragma once

#include "calls_common.h"

// A kernel that runs until it is let go.
struct Obstacle {
    volatile int *flag = pinned(2);
    Obstacle()
    {
        cudaFuncAttributes attributes; // loading a kernel later would wait for this one
        cudaFuncGetAttributes(&attributes, store);
    }
    void put_in(cudaStream_t stream)
    {
        *flag = 0;
        await<<<1, 1, 0, stream>>>(flag, (int *)flag + 1);
    }
    void let_go()
    {
        *flag = 1;
    }
};

// The obstacle goes by itself in the end: soon if the call is thought to wait, else very late.
static bool waits_for(cudaStream_t stream, bool is_expected, Lambda<void()> prepare,
                      Lambda<cudaError_t()> call)
{
    static Obstacle obstacle;
    std::atomic<bool> has_returned{false};
    prepare();
    cudaDeviceSynchronize();
    obstacle.put_in(stream);
    std::thread timer([&] {
        for (int ms = 0; ms < (is_expected ? 10 : 10000) && !has_returned; ms++)
            usleep(1000);
        obstacle.let_go();
    });
    cudaError_t error = call();
    bool has_waited = *obstacle.flag;
    has_returned = true;
    timer.join();
    cudaDeviceSynchronize();
    if (error)
        say("  failed", error);
    return has_waited;
}

enum Awaited {
    NOTHING,
    STREAM,
    DEVICE
};

static void show_awaited(const char *before, const char *text, Awaited expected,
                         Lambda<void()> prepare, Lambda<cudaError_t()> call)
{
    static cudaStream_t apart = new_stream();
    bool for_stream = waits_for(0, expected >= STREAM, prepare, call);
    bool for_device = for_stream && waits_for(apart, expected == DEVICE, prepare, call);
    printf("%s%s%s waits for %s\n", before, *before ? ", " : "", text,
           for_device   ? "the device"
           : for_stream ? "its stream"
                        : "nothing");
}

#define AWAITS_AFTER(expected, preparation, ...) \
    show_awaited(                                \
        #preparation, #__VA_ARGS__, expected, [&] { preparation; }, [&] { return __VA_ARGS__; })
#define AWAITS(expected, ...) AWAITS_AFTER(expected, , __VA_ARGS__)

static void waiting_copies()
{
    char own[16] = {}, *host = (char *)pinned(4), *device = allocate(16), *managed;
    cudaMallocManaged(&managed, 16);
    cudaMemcpyToSymbol(table, own, 4);
    AWAITS(NOTHING, cudaMemcpy(device, own, 0, H2D));
    AWAITS(STREAM, cudaMemcpy(device, own, 4, H2D));
    AWAITS(STREAM, cudaMemcpy(device, host, 4, H2D));
    AWAITS(NOTHING, cudaMemcpy(device, device + 8, 4, D2D));
    AWAITS(STREAM, cudaMemcpy(device, managed, 4, D2D));
    AWAITS(STREAM, cudaMemcpy(managed, device, 4, ANY));
    AWAITS(STREAM, cudaMemcpy(managed, managed + 8, 4, ANY));
    AWAITS(STREAM, cudaMemcpy(own, own + 8, 4, H2H));
    AWAITS(STREAM, cudaMemcpy(host, device, 4, D2D));
    AWAITS(NOTHING, cudaMemcpyPeer(device, 0, device + 8, 0, 4));
    AWAITS(STREAM, cudaMemcpyToSymbol(table, own, 4));
    AWAITS(NOTHING, cudaMemset(device, 0, 4));
    AWAITS(STREAM, cudaMemset(host, 0, 4));
    AWAITS(STREAM, cudaMemset(managed, 0, 4));
    AWAITS(NOTHING, cudaMemsetAsync(host, 0, 4));
    AWAITS(NOTHING, cudaMemcpyAsync(device, own, 4, H2D));
    AWAITS(STREAM, cudaMemcpyAsync(own, device, 4, D2H));
    AWAITS(STREAM, cudaMemcpyAsync(own, own + 8, 4, H2H));
    AWAITS(STREAM, cudaMemcpyAsync(own, host, 4, H2H));
    AWAITS(STREAM, cudaMemcpyAsync(host, own, 4, H2H));
    AWAITS(STREAM, cudaMemcpyAsync(host, host + 8, 4, H2H));
    AWAITS(STREAM, cudaMemcpyAsync(host, host + 8, 4, ANY));
    AWAITS(STREAM, cudaMemcpyAsync(host, host + 8, 4, D2D));
    AWAITS(STREAM, cudaMemcpyAsync(host, host + 8, 4, H2D));
    AWAITS(NOTHING, cudaMemcpyAsync(managed, own, 4, ANY));
    AWAITS(NOTHING, cudaMemcpyAsync(managed, host, 4, ANY));
    AWAITS(STREAM, cudaMemcpyAsync(host, managed, 4, H2H));
    AWAITS(NOTHING, cudaMemcpyAsync(host, managed, 4, D2H));
    AWAITS(NOTHING, cudaMemcpyAsync(host, managed, 4, ANY));
    AWAITS(NOTHING, cudaMemcpyAsync(host, device, 4, ANY));
    AWAITS(STREAM, cudaMemcpyAsync(managed, managed + 8, 4, H2H));
    AWAITS(STREAM, cudaMemcpy2DAsync(host, 4, host + 8, 4, 2, 2, H2H));
    AWAITS(STREAM, cudaMemcpyAsync(own, managed, 4, ANY));
    cudaSetDeviceFlags(cudaDeviceSyncMemops);
    AWAITS(STREAM, cudaMemcpy(device, device + 8, 4, D2D));
    AWAITS(STREAM, cudaMemset(device, 0, 4));
    AWAITS(NOTHING, cudaMemsetAsync(device, 0, 4));
}

static void waiting_calls()
{
    alignas(4096) static char own[4096];
    void *p;
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    cudaStream_t stream;
    cudaLibrary_t library;
    size_t size = 1024;
    AWAITS(NOTHING, cudaMalloc(&p, 4));
    AWAITS(NOTHING, cudaMallocHost(&p, 4));
    AWAITS(NOTHING, cudaFree(nullptr));
    AWAITS_AFTER(DEVICE, cudaMalloc(&p, 4), cudaFree(p));
    AWAITS_AFTER(DEVICE, cudaMallocManaged(&p, 4), cudaFree(p));
    AWAITS_AFTER(NOTHING, cudaMallocAsync(&p, 4, 0), cudaFree(p));
    AWAITS_AFTER(NOTHING, cudaMalloc(&p, 4), cudaFreeAsync(p, 0));
    AWAITS_AFTER(DEVICE, cudaMallocHost(&p, 4), cudaFreeHost(p));
    AWAITS_AFTER(DEVICE, cudaHostRegister(own, 4096, 0), cudaHostUnregister(own));
    AWAITS_AFTER(DEVICE, cudaMallocArray(&array, &format, 4), cudaFreeArray(array));
    AWAITS_AFTER(NOTHING, cudaStreamCreate(&stream), cudaStreamDestroy(stream));
    AWAITS_AFTER(NOTHING, (stream = new_stream(0), nothing<<<1, 1, 0, stream>>>()),
                 cudaStreamSynchronize(stream));
    AWAITS(NOTHING, cudaStreamSynchronize(cudaStreamPerThread));
    auto load = [&] { cudaLibraryLoadData(&library, PTX, 0, 0, 0, 0, 0, 0); };
    auto use = [&] {
        cudaKernel_t kernel;
        void *arguments[] = {&size};
        cudaLibraryGetKernel(&kernel, library, "add");
        cudaLaunchKernel((void *)kernel, 1, 1, arguments);
    };
    AWAITS_AFTER(NOTHING, load(), cudaLibraryUnload(library));
    AWAITS_AFTER(DEVICE, (load(), use()), cudaLibraryUnload(library));
    auto allocate_in_graph = [&] {
        cudaGraph_t graph;
        cudaGraphExec_t exec;
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        cudaMallocAsync(&p, 4, stream);
        cudaStreamEndCapture(stream, &graph);
        cudaGraphInstantiate(&exec, graph), cudaGraphLaunch(exec, stream);
    };
    AWAITS_AFTER(NOTHING, allocate_in_graph(), cudaFree(p));
    AWAITS(DEVICE, cudaDeviceSetLimit(cudaLimitStackSize, size += 1024));
    AWAITS(NOTHING, cudaDeviceSetLimit(cudaLimitStackSize, size));
    AWAITS(NOTHING, cudaDeviceSetLimit(cudaLimitMallocHeapSize, size++ << 12));
    AWAITS(NOTHING, cudaDeviceSetLimit(cudaLimitPrintfFifoSize, size++ << 12));
    AWAITS(NOTHING, cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 32));
    AWAITS(NOTHING, cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
    AWAITS(NOTHING, cudaProfilerStop());
}

// Does a call in the legacy stream hold one stream back until another's work is done?
static void legacy_barriers()
{
    Obstacle obstacle;
    cudaStream_t first = new_stream(0), second = new_stream(0);
    cudaEvent_t event = new_event(), unused = new_event();
    int *cell = allocate<int>(4), *managed;
    void *p;
    cudaMallocManaged(&managed, 4);
    auto check = [&](const char *text, Lambda<cudaError_t()> call) {
        obstacle.put_in(first);
        say(text, call());
        store<<<1, 1, 0, second>>>(cell, 1);
        cudaEventRecord(event, second);
        usleep(5000);
        SHOW(cudaEventQuery(event));
        obstacle.let_go();
        cudaDeviceSynchronize();
    };
#define BARRIER(...) check(#__VA_ARGS__, [&] { return __VA_ARGS__; })
    BARRIER(cudaSuccess);
    BARRIER(cudaEventRecord(event));
    BARRIER(cudaStreamWaitEvent(0, unused));
    BARRIER(cudaMemsetAsync(cell, 0, 0));
    BARRIER(cudaStreamAttachMemAsync(0, managed, 0, cudaMemAttachGlobal));
    BARRIER(cudaMallocAsync(&p, 4, 0));
    BARRIER(cudaFreeAsync(p, 0));
    BARRIER(cudaStreamQuery(0) == cudaErrorNotReady ? cudaSuccess : cudaErrorUnknown);
    obstacle.put_in(0);
    SAY(cudaStreamQuery(first));
    SAY(cudaStreamQuery(cudaStreamPerThread));
    obstacle.let_go();
    cudaDeviceSynchronize();
    BARRIER(prefetch(managed, 0));
}

static void blocking_launches()
{
    setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
    int *cell = pinned();
    cudaStream_t stream = new_stream();
    auto pause = [](void *) { usleep(10000); };
    cudaLaunchHostFunc(stream, pause, nullptr);
    store<<<1, 1, 0, stream>>>(cell, 1);
    SHOW(*cell);
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaLaunchHostFunc(stream, pause, nullptr);
    store<<<1, 1, 0, stream>>>(cell, 2);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&exec, graph), cudaGraphLaunch(exec, stream);
    SHOW(*cell);
    LAUNCH(trap<<<1, 1>>>());
}

static void in_host_functions()
{
    static int *device = allocate<int>(4), *host = pinned();
    static cudaStream_t stream = new_stream();
    static cudaEvent_t event = new_event();
    cudaEventRecord(event), cudaDeviceSynchronize();
    auto calls = [](void *) {
        int n;
        size_t size;
        cudaPointerAttributes pointer;
        cudaStreamCaptureStatus status;
        cudaEvent_t other;
        cudaDeviceProp properties;
        float time;
        SAY(cudaGetDevice(&n));
        SAY(cudaGetDeviceCount(&n));
        SAY(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 0));
        SAY(cudaSetDevice(0));
        SAY(cudaPointerGetAttributes(&pointer, device));
        SAY(cudaMemGetInfo(&size, &size));
        SAY(cudaStreamIsCapturing(stream, &status));
        SAY(cudaStreamQuery(stream));
        SAY(cudaEventQuery(event));
        SAY(cudaEventSynchronize(event));
        SAY(cudaEventElapsedTime(&time, event, event));
        SAY(cudaEventRecord(event, stream));
        SAY(cudaGetDeviceProperties(&properties, 0));
        SAY(cudaGetDeviceFlags((unsigned *)&n));
        SAY(cudaStreamGetFlags(stream, (unsigned *)&n));
        SAY(cudaHostGetFlags((unsigned *)&n, host));
        SAY(cudaEventCreate(&other));
        SAY(cudaEventDestroy(event));
        SAY(cudaMemsetAsync(device, 0, 4, stream));
        SAY(cudaFreeHost(host));
        SAY(cudaFree(nullptr));
    };
    cudaLaunchHostFunc(0, calls, nullptr);
    cudaDeviceSynchronize();
}
