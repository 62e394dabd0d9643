// What the documents say of rare arguments and states of graphs, captures and pools.
#pragma once

#include "graphs_memory.h"

extern "C" cudaError_t cudaMemcpy_ptds(void *, const void *, size_t, cudaMemcpyKind);
extern "C" cudaError_t cudaMemset_ptds(void *, int, size_t);

// For each call: its result and the capture's status after it, in a global and a relaxed capture.
static void unsafe_calls()
{
    alignas(4096) static char own[4096];
    cudaStream_t s, idle = new_stream();
    int *d = allocate<int>(512), *h = pinned(4), *managed, number;
    cudaMallocManaged(&managed, 64);
    Graph g, source = captured([&](cudaStream_t s) { nothing<<<1, 1, 0, s>>>(); });
    Exec exec = instantiate(source), spare;
    cudaGraphExecUpdateResultInfo info;
    cudaLaunchAttributeValue value = {};
    cudaMemPool_t pool;
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    cudaLibrary_t library;
    CUmodule module;
    CUcontext context;
    cuCtxGetCurrent(&context);
    cudaMemcpy3DPeerParms peer = {};
    peer.srcPtr = {d, 4, 4, 1}, peer.dstPtr = {d + 4, 4, 4, 1}, peer.extent = {4, 1, 1};
    void *p;
    size_t size = 0;
    auto check = [&](const char *text, Lambda<void()> prepare, Lambda<int()> call) {
        printf("%s:", text);
        for (auto mode : {GLOBAL, RELAXED}) {
            s = new_stream(mode == GLOBAL);
            prepare();
            cudaStreamBeginCapture(s, mode);
            int result = call();
            printf("  %d %d", result, status_of(s));
            cudaStreamEndCapture(s, &g), cudaGetLastError();
        }
        printf("\n");
    };
#define UNSAFE(preparation, ...) \
    check(                       \
        #__VA_ARGS__, [&] { preparation; }, [&] { return int(__VA_ARGS__); })
    UNSAFE(, cudaMalloc(&p, 0));
    UNSAFE(, cudaMallocAsync(&p, 0, idle));
    UNSAFE(, cudaFreeAsync(nullptr, idle));
    UNSAFE(, cudaFreeHost(nullptr));
    UNSAFE(cudaMallocHost(&p, 4), cudaFreeHost(p));
    UNSAFE(cudaMallocAsync(&p, 4, idle), cudaFree(p));
    UNSAFE(cudaHostRegister(own, 4096, 0), cudaHostUnregister(own));
    UNSAFE(, cudaMallocArray(&array, &format, 4));
    UNSAFE(cudaMallocArray(&array, &format, 4), cudaFreeArray(array));
    UNSAFE(, cudaMemPoolCreate(&pool, &ON_DEVICE));
    UNSAFE(cudaMemPoolCreate(&pool, &ON_DEVICE), cudaMemPoolDestroy(pool));
    UNSAFE(cudaDeviceGetDefaultMemPool(&pool, 0),
           cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &size));
    UNSAFE(, cudaDeviceGraphMemTrim(0));
    UNSAFE(, prefetch(managed, idle));
    UNSAFE(, cudaMemAdvise(managed, 64, cudaMemAdviseSetReadMostly, GPU));
    UNSAFE(, cudaStreamAttachMemAsync(idle, managed));
    UNSAFE(, cudaMemcpyPeerAsync(d, 0, d + 4, 0, 4, s));
    UNSAFE(, cudaMemcpyAsync(h, h + 1, 4, H2H, s));
    UNSAFE(, cudaMemcpy(d, h, 0, H2D));
    UNSAFE(, cudaMemsetAsync(d, 0, 0, 0));
    UNSAFE(, cudaMallocHost(&p, 0));
    UNSAFE(, cudaMallocManaged(&p, 0));
    UNSAFE(, cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &size));
    UNSAFE(, cudaDeviceSetMemPool(0, pool));
    UNSAFE(, cudaMemRangeGetAttribute(&number, 4, cudaMemRangeAttributeReadMostly, managed, 64));
    UNSAFE(, cudaMemcpy3DPeerAsync(&peer, s));
    UNSAFE(, cuMemcpyPeerAsync(CUdeviceptr(d), context, CUdeviceptr(d + 4), context, 4, s));
    UNSAFE(, cudaGraphDestroy(new_graph()));
    UNSAFE(, cudaFuncSetCacheConfig(nothing, cudaFuncCachePreferNone));
    UNSAFE(, cudaProfilerStop());
    UNSAFE(, cudaStreamGetFlags(0, (unsigned *)&number));
    UNSAFE(, cudaStreamGetId(0, (unsigned long long *)&size));
    UNSAFE(, cudaStreamGetDevice(0, &number));
    UNSAFE(, cudaStreamGetPriority(0, &number));
    UNSAFE(, cudaStreamSetAttribute(s, cudaLaunchAttributePriority, &value));
    UNSAFE(, cudaStreamGetAttribute(s, cudaLaunchAttributePriority, &value));
    UNSAFE(, cudaStreamCopyAttributes(s, idle));
    UNSAFE(, cudaStreamDestroy(new_stream()));
    UNSAFE(, cudaLaunchHostFunc(s, nullptr, nullptr));
    UNSAFE(, cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 1000));
    UNSAFE(, cudaDeviceGetLimit(&size, cudaLimitStackSize));
    UNSAFE(, cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 32));
    UNSAFE(, cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
    UNSAFE(, cudaCtxResetPersistingL2Cache());
    UNSAFE(, cudaProfilerStart());
    UNSAFE(, cudaGraphExecUpdate(exec, source, &info));
    UNSAFE(, cudaGraphUpload(exec, idle));
    UNSAFE(spare = instantiate(source), cudaGraphExecDestroy(spare));
    UNSAFE(, cudaLibraryLoadData(&library, PTX, 0, 0, 0, 0, 0, 0));
    UNSAFE(cudaLibraryLoadData(&library, PTX, 0, 0, 0, 0, 0, 0), cudaLibraryUnload(library));
    UNSAFE(, cuModuleLoadData(&module, PTX));
    UNSAFE(cuModuleLoadData(&module, PTX), cuModuleUnload(module));

    auto in_own_stream = [&](Lambda<cudaError_t()> call) {
        cudaStreamBeginCapture(cudaStreamPerThread, RELAXED);
        SAY(call());
        SAY(cudaStreamEndCapture(cudaStreamPerThread, &g));
        describe(g);
    };
    in_own_stream([&] { return cudaMemcpy_ptds(d, h, 4, H2D); });
    in_own_stream([&] { return cudaMemcpy_ptds(d, d + 4, 4, D2D); });
    in_own_stream([&] { return cudaMemset_ptds(d, 0, 4); });
}

static void joins()
{
    cudaStream_t side = new_stream();
    cudaEvent_t e = new_event();
    auto fork = [&](cudaStream_t s) {
        nothing<<<1, 1, 0, s>>>();
        cudaEventRecord(e, s), cudaStreamWaitEvent(side, e);
    };
    auto forget = [](cudaStream_t s) {
        cudaStreamUpdateCaptureDependencies(s, nullptr, nullptr, 0, 1);
    };
    describe(captured([&](cudaStream_t s) { fork(s), forget(s); }));
    describe(
        captured([&](cudaStream_t s) { fork(s), nothing<<<1, 1, 0, side>>>(), forget(side); }));
    describe(captured([&](cudaStream_t s) {
        fork(s), nothing<<<1, 1, 0, side>>>();
        cudaEventRecord(e, side), cudaStreamWaitEvent(s, e), forget(s);
    }));
    describe(captured([&](cudaStream_t s) {
        cudaStreamCaptureStatus status;
        const Node *last;
        size_t count;
        Graph g;
        fork(s), nothing<<<1, 1, 0, side>>>();
        cudaStreamGetCaptureInfo(side, &status, nullptr, &g, &last, nullptr, &count);
        add_empty(g, {*last});
    }));
    describe(captured([&](cudaStream_t s) {
        fork(s), nothing<<<1, 1, 0, side>>>();
        cudaStreamDestroy(side);
    }));
}

static void updates()
{
    static int own[64];
    int *d = allocate<int>(1 << 20), *h = pinned(64), *managed, *pooled;
    cudaMallocManaged(&managed, 256);
    cudaMallocAsync(&pooled, 256, 0), cudaDeviceSynchronize();
    auto update = [&](const char *what, Graph from, Graph to, unsigned flags = 0) {
        cudaGraphExecUpdateResultInfo info = {};
        printf("%s: %d", what, cudaGraphExecUpdate(instantiate(from, flags), to, &info));
        printf(", %d at %d from %d\n", info.result, index_in(to, info.errorNode),
               index_in(to, info.errorFromNode));
        cudaGetLastError();
    };
#define UPDATE(...) update(#__VA_ARGS__, __VA_ARGS__)
    auto launch = [](int id, int value) {
        return captured([=](cudaStream_t s) {
            cudaLaunchAttribute attribute = {cudaLaunchAttributeID(id)};
            attribute.val.clusterDim = {unsigned(value), 1, 1};
            cudaLaunchConfig_t config = {4, 1, 0, s, &attribute, 1};
            nothing<<<1, 1, 0, s>>>();
            cudaLaunchKernelEx(&config, nothing);
        });
    };
    const int COOPERATIVE = 2, CLUSTER = 4, OVERLAPS = 6, PRIORITY = 8;
    UPDATE(launch(COOPERATIVE, 0), launch(COOPERATIVE, 1));
    UPDATE(launch(COOPERATIVE, 1), launch(COOPERATIVE, 0));
    UPDATE(launch(CLUSTER, 2), launch(CLUSTER, 4));
    UPDATE(launch(0, 0), launch(CLUSTER, 2));
    UPDATE(launch(OVERLAPS, 0), launch(OVERLAPS, 1));
    UPDATE(launch(PRIORITY, 0), launch(PRIORITY, -1));
    UPDATE(launch(PRIORITY, 0), launch(PRIORITY, -1), cudaGraphInstantiateFlagUseNodePriority);
    auto copy = [](void *to, void *from, size_t width = 4, size_t height = 1) {
        return captured(
            [=](cudaStream_t s) { cudaMemcpy2DAsync(to, 16, from, 16, width, height, ANY, s); });
    };
    auto fill = [](void *to, size_t size = 4) {
        return captured([=](cudaStream_t s) { cudaMemsetAsync(to, 0, size, s); });
    };
    void *places[] = {own, h, managed, d + 64, pooled};
    for (void *old : places) {
        printf("own, pinned, managed, device, pooled:");
        for (void *now : places) {
            cudaGraphExecUpdateResultInfo info;
            printf("  %d", cudaGraphExecUpdate(instantiate(copy(d, old)), copy(d, now), &info));
            printf(" %d", cudaGraphExecUpdate(instantiate(copy(old, d)), copy(now, d), &info));
            if (old != own && now != own)
                printf(" %d", cudaGraphExecUpdate(instantiate(fill(old)), fill(now), &info));
        }
        printf("\n");
        cudaGetLastError();
    }
    auto line = [](void *to, void *from, cudaMemcpyKind kind) {
        return captured([=](cudaStream_t s) { cudaMemcpyAsync(to, from, 4, kind, s); });
    };
    UPDATE(line(d, own, H2D), line(d, h, H2D));
    UPDATE(line(d, h, H2D), line(d, h, ANY));
    UPDATE(line(d, h, ANY), line(d, h, H2D));
    UPDATE(line(d, d + 1, D2D), line(d, d + 1, ANY));
    UPDATE(line(d, h, H2D), line(d, d + 1, H2D));
    UPDATE(line(d, h, H2D), line(d, h, D2D));
    UPDATE(line(d, h, H2D), line(h, d, D2H));
    UPDATE(line(d, pooled, D2D), line(d, d + 1, D2D));
    UPDATE(line(pooled, h, H2D), line(d, h, H2D));
    UPDATE(copy(d, h, 4, 2), copy(d, h, 4, 2));
    UPDATE(copy(d, h, 4, 2), copy(d + 1, h, 4, 2));
    UPDATE(copy(d, h, 4, 2), copy(d, h, 8, 2));
    auto shape = [](std::vector<std::vector<int>> befores) {
        Graph g = new_graph();
        for (auto &before : befores) {
            Nodes after;
            for (int index : before)
                after.push_back(nodes_of(g)[index]);
            add_empty(g, after);
        }
        return g;
    };
    UPDATE(shape({{}, {}, {0}, {0, 1}}), shape({{}, {}, {1}, {0, 1}}));
    UPDATE(shape({{}, {0}, {1}}), shape({{}, {0}, {0}}));
    UPDATE(shape({{}, {0}, {0}}), shape({{}, {0}, {1}}));
    Graph rows = copy(d, h, 4, 2);
    cudaMemcpy3DParms same;
    cudaGraphMemcpyNodeGetParams(nodes_of(rows)[0], &same);
    SAY(cudaGraphExecMemcpyNodeSetParams(instantiate(rows), nodes_of(rows)[0], &same));
}

static void odd_graphs()
{
    int *digits = pinned();
    Graph g = new_graph(), inner;
    Node n, a = add_empty(g), b = add_empty(g), c = add_empty(g);
    Node from[] = {a, b, a}, to[] = {b, c, b};
    SAY(cudaGraphAddDependencies(g, from, to, nullptr, 3)), describe(g);
    cudaGraphAddDependencies(g, from, to, nullptr, 1), cudaGetLastError();
    SAY(cudaGraphRemoveDependencies(g, from, to, nullptr, 3)), describe(g);
    cudaGraphEdgeData data[4];
    size_t count = 4;
    SAY(cudaGraphGetEdges(g, nullptr, nullptr, data, &count));
    SAY(cudaGraphNodeGetDependencies(b, nullptr, data, &(count = 4)));

    auto for_device = [](Graph graph) {
        Exec exec;
        cudaGraphInstantiateParams request = {cudaGraphInstantiateFlagDeviceLaunch};
        SAY(cudaGraphInstantiateWithParams(&exec, graph, &request));
        printf("  %d at %d\n", request.result_out, index_in(graph, request.errNode_out));
    };
    for_device(new_graph());
    for_device(g);
    g = new_graph();
    add(g, {append, digits, 1}), for_device(g);
    cudaHostNodeParams call = {append_nine, digits};
    cudaGraphAddHostNode(&n, g, nullptr, 0, &call), for_device(g);

    cudaMemAllocNodeParams memory = {ON_DEVICE, nullptr, 0, 4};
    cudaGraphAddChildGraphNode(&n, g, nullptr, 0, new_graph());
    cudaGraphChildGraphNodeGetGraph(n, &inner);
    SAY(cudaGraphAddMemAllocNode(&n, inner, nullptr, 0, &memory));
    cudaGraphConditionalHandle handle;
    Graph *bodies;
    SAY(cudaGraphConditionalHandleCreate(&handle, inner));
    add_condition(inner, {}, handle, 0, 1, &bodies);
    cudaGraphConditionalHandleCreate(&handle, g = new_graph());
    add_condition(g, {}, handle, 0, 1, &bodies);
    SAY(cudaGraphAddMemAllocNode(&n, bodies[0], nullptr, 0, &memory));

    SAY(cudaGraphAddMemAllocNode(&a, g = new_graph(), nullptr, 0, &memory));
    SAY(cudaGraphAddMemFreeNode(&n, new_graph(), nullptr, 0, memory.dptr));
    SAY(cudaGraphAddMemFreeNode(&n, g, &a, 1, memory.dptr));

    // A handle is free again once its node has gone.
    cudaGraphConditionalHandleCreate(&handle, g = new_graph());
    SAY(cudaGraphDestroyNode(add_condition(g, {}, handle, 0, 1, &bodies)));
    add_condition(g, {}, handle, 0, 1, &bodies);
    instantiate(g);

    cudaEvent_t e = new_event();
    cudaGraphAddEventRecordNode(&n, g = new_graph(), nullptr, 0, e);
    Exec exec = instantiate(g);
    SAY(cudaEventDestroy(e));
    SAY(cudaGraphLaunch(exec, 0));
}

static void odd_pools()
{
    cudaStream_t s = new_stream();
    cudaMemPool_t pool;
    cudaMemPoolProps p = ON_DEVICE;
    cudaMemAccessFlags flags;
    void *a;
    for (size_t most : {MB, 33 * MB}) {
        p.maxSize = most, cudaMemPoolCreate(&pool, &p);
        printf("at most %zu:", most / MB);
        for (size_t size : {2, 3, 32, 33, 34, 35, 64, 65}) {
            cudaError_t error = cudaMallocFromPoolAsync(&a, size * MB, pool, s);
            printf(" %d", error);
            if (!error)
                cudaFreeAsync(a, s);
            cudaStreamSynchronize(s), cudaGetLastError();
        }
        puts("");
    }
    for (int place : {1, 2, 3}) {
        p = ON_DEVICE, p.location.type = cudaMemLocationType(place);
        SAY(cudaMemPoolCreate(&pool, &p));
        for (int by : {1, 2, 3}) {
            cudaMemAccessDesc access = {{cudaMemLocationType(by)}, cudaMemAccessFlagsProtReadWrite};
            flags = cudaMemAccessFlags(9);
            printf("  at %d by %d: get %d", place, by,
                   cudaMemPoolGetAccess(&flags, pool, &access.location));
            printf(" %d, set %d", flags, cudaMemPoolSetAccess(pool, &access, 1));
            access.flags = cudaMemAccessFlags(2);
            printf(" %d\n", cudaMemPoolSetAccess(pool, &access, 1));
            cudaGetLastError();
        }
    }
    p.location.type = cudaMemLocationTypeHost, p.handleTypes = cudaMemHandleTypePosixFileDescriptor;
    SAY(cudaMemPoolCreate(&pool, &p));
    p = ON_DEVICE, p.handleTypes = cudaMemHandleTypeWin32;
    SAY(cudaMemPoolCreate(&pool, &p));
    SAY(cudaMallocAsync(&a, size_t(1) << 50, s));
}

// A source that is read during the call may change once that has returned.
static void early_sources()
{
    cudaStream_t s = new_stream();
    int *flag = pinned(2), *h = pinned(), *d = allocate<int>(4);
    void *to = d, *from = h;
    size_t size = 4, start = 0;
    cudaMemcpyAttributes how = {cudaMemcpySrcAccessOrderDuringApiCall};
    await<<<1, 1, 0, s>>>(flag, flag + 1);
    std::thread timer([=] { usleep(20000), *flag = 1; });
    *h = 1;
    SAY(cudaMemcpyBatchAsync(&to, &from, &size, 1, &how, &start, 1, FAILED_INDEX s));
    *h = 2;
    timer.join(), cudaStreamSynchronize(s);
    SHOW(fetch(d));
}
