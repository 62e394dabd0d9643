// Pools, memory that graphs own, and the rarer calls on streams.
#pragma once

#include "graphs_capture.h"

constexpr size_t MB = 1 << 20;
static const cudaMemPoolProps ON_DEVICE = {
    cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}};

static void show_pool(cudaMemPool_t pool)
{
    printf("  pool:");
    for (int id = 1; id <= 8; id++) {
        uint64_t value = 0;
        cudaMemPoolGetAttribute(pool, cudaMemPoolAttr(id), &value);
        printf(" %llu", (unsigned long long)value);
    }
    printf("\n");
}

static void pools()
{
    cudaStream_t s = new_stream();
    cudaMemPool_t standard, pool, got;
    void *a, *b;
    uint64_t value = 0;
    SAY(cudaDeviceGetDefaultMemPool(&standard, 1));
    SAY(cudaDeviceGetDefaultMemPool(&standard, 0));
    show_pool(standard);
    SAY(cudaMallocAsync(&a, 1000, s));
    SAY(cudaMallocAsync(&b, 40 * MB, s));
    show_pool(standard);
    SAY(cudaFreeAsync(b, s));
    show_pool(standard);
    cudaStreamSynchronize(s), show_pool(standard);
    SAY(cudaFreeAsync(a, s));
    cudaDeviceSynchronize(), show_pool(standard);
    SAY(cudaMemPoolSetAttribute(standard, cudaMemPoolAttrUsedMemHigh, &value));
    SAY(cudaMemPoolSetAttribute(standard, cudaMemPoolAttrReservedMemHigh, &value));
    SAY(cudaMemPoolSetAttribute(standard, cudaMemPoolAttrUsedMemCurrent, &value));
    SAY(cudaMemPoolSetAttribute(standard, cudaMemPoolReuseAllowOpportunistic, &value));
    SAY(cudaMemPoolSetAttribute(standard, cudaMemPoolAttrUsedMemHigh, &(value = 1)));
    SAY(cudaMemPoolGetAttribute(standard, cudaMemPoolAttr(99), &value));
    SAY(cudaMemPoolGetAttribute(standard, cudaMemPoolAttrUsedMemHigh, nullptr));
    SAY(cudaMemPoolSetAttribute(standard, cudaMemPoolAttrReleaseThreshold, &(value = 70 * MB)));
    cudaMallocAsync(&a, 100 * MB, s), cudaFreeAsync(a, s), cudaStreamSynchronize(s);
    show_pool(standard);
    SAY(cudaMemPoolTrimTo(standard, 1));
    show_pool(standard);
    SAY(cudaMemPoolTrimTo(standard, 0));
    show_pool(standard);
    SAY(cudaMemPoolDestroy(standard));
    SAY(cudaMemPoolDestroy(nullptr));

    auto create = [&](Lambda<void(cudaMemPoolProps &)> change) {
        cudaMemPoolProps p = ON_DEVICE;
        change(p);
        return cudaMemPoolCreate(&pool, &p);
    };
    SAY(create([](auto &p) { p.allocType = cudaMemAllocationTypeInvalid; }));
    SAY(create([](auto &p) { p.location.id = 1; }));
    SAY(create([](auto &p) { p.location.type = cudaMemLocationTypeInvalid; }));
    SAY(create([](auto &p) { p.reserved[9] = 1; }));
    SAY(create([](auto &p) { p.handleTypes = cudaMemHandleTypePosixFileDescriptor; }));
    SAY(create([](auto &p) { p.maxSize = 64 * MB; }));
    SAY(cudaMallocFromPoolAsync(&a, 0, pool, s));
    SHOW(a);
    SAY(cudaMallocFromPoolAsync(&a, 8, nullptr, s));
    SAY(cudaDeviceSetMemPool(0, pool));
    SAY(cudaMallocAsync(&a, 8, s));
    show_pool(pool);
    SAY(cudaMallocFromPoolAsync(&b, 65 * MB, pool, s));
    cudaMemAccessDesc access = {ON_DEVICE.location, cudaMemAccessFlagsProtReadWrite};
    cudaMemAccessFlags flags;
    SAY(cudaMemPoolSetAccess(pool, &access, 1));
    SHOW(cudaMemPoolGetAccess(&flags, pool, &access.location), flags);
    access.flags = cudaMemAccessFlagsProtNone;
    SAY(cudaMemPoolSetAccess(pool, &access, 1));
    access.flags = cudaMemAccessFlagsProtRead;
    SAY(cudaMemPoolSetAccess(pool, &access, 1));
    access = {{cudaMemLocationTypeDevice, 1}, cudaMemAccessFlagsProtReadWrite};
    SAY(cudaMemPoolSetAccess(pool, &access, 1));
    SAY(cudaMemPoolGetAccess(&flags, pool, &access.location));
    SAY(cudaMemPoolDestroy(pool));
    SHOW(cudaDeviceGetMemPool(&got, 0), got == standard);
    SAY(cudaMemsetAsync(a, 1, 8, s));
    SAY(cudaFreeAsync(a, s));

    SAY(create([](auto &p) { p.location.type = cudaMemLocationTypeHostNuma; }));
    SHOW(cudaMemPoolGetAccess(&flags, pool, &(access.location = ON_DEVICE.location)), flags);
    SAY(cudaMemPoolSetAccess(pool, &access, 1));
    SAY(cudaDeviceSetMemPool(0, pool));
    SAY(cudaMallocFromPoolAsync(&a, 8, pool, s));
    store<<<1, 1, 0, s>>>((int *)a, 4), cudaStreamSynchronize(s);
    SHOW(*(int *)a);
    SAY(cudaFreeAsync(a, s));
#if CUDART_VERSION >= 13000
    for (int place : {0, 1, 2, 3})
        for (int type : {1, 2}) {
            cudaMemLocation location = {cudaMemLocationType(place)};
            printf("  %d %d: ", place, type);
            SAY(cudaMemGetMemPool(&got, &location, cudaMemAllocationType(type)));
        }
#endif
}

static void show_graph_memory()
{
    printf("  memory:");
    for (int id = 0; id < 4; id++) {
        uint64_t value = 0;
        cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttributeType(id), &value);
        printf(" %llu", (unsigned long long)value / MB);
    }
    printf("\n");
}

static void graph_memory()
{
    int *digits = pinned(), *plain = allocate<int>(4);
    Graph g = new_graph(), clone, freeing = new_graph();
    Node alloc, n;
    cudaMemAllocNodeParams p = {ON_DEVICE}, got;
    SAY(cudaGraphAddMemAllocNode(&n, new_graph(), nullptr, 0, &p));
    p.bytesize = MB, p.poolProps.handleTypes = cudaMemHandleTypePosixFileDescriptor;
    SAY(cudaGraphAddMemAllocNode(&n, new_graph(), nullptr, 0, &p));
    p.poolProps = ON_DEVICE;
    SAY(cudaGraphAddMemAllocNode(&alloc, g, nullptr, 0, &p));
    SAY(cudaGraphMemAllocNodeGetParams(alloc, &got));
    SHOW(got.dptr == p.dptr && got.bytesize == MB);
    int *d = (int *)p.dptr;
    Node use = add(g, {store, d, 42}, {alloc});
    SAY(cudaGraphAddMemFreeNode(&n, g, &use, 1, plain));
    SAY(cudaGraphAddMemFreeNode(&n, g, &use, 1, d + 1));
    SAY(cudaGraphClone(&clone, g));
    SAY(cudaGraphAddChildGraphNode(&n, new_graph(), nullptr, 0, g));
    SAY(cudaGraphDestroyNode(add_empty(g)));
    SAY(cudaGraphRemoveDependencies(g, &alloc, &use, nullptr, 1));
    Exec exec = instantiate(g), second;
    SAY(cudaGraphInstantiate(&second, g));
    show_graph_memory();
    SAY(cudaGraphLaunch(exec, 0));
    SHOW(fetch(d));
    show_graph_memory();
    SAY(cudaGraphLaunch(exec, 0));
    SAY(cudaFreeAsync(d, 0));
    SAY(cudaGraphLaunch(exec, 0));
    SAY(cudaFree(d));
    SAY(cudaFree(d));
    show_graph_memory();
    SAY(cudaDeviceGraphMemTrim(0));
    uint64_t value = 0;
    SAY(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &value));
    SAY(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrReservedMemHigh, &value));
    SAY(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &value));
    SAY(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttributeType(4), &value));
    SAY(cudaDeviceGraphMemTrim(1));

    SAY(cudaGraphAddMemcpyNode1D(&n, freeing, nullptr, 0, digits, d, 4, D2H));
    SAY(cudaGraphAddMemFreeNode(&use, freeing, &n, 1, d));
    void *freed;
    SHOW(cudaGraphMemFreeNodeGetParams(use, &freed), freed == d);
    SAY(cudaGraphAddMemFreeNode(&n, freeing, &use, 1, d));
    Exec freer = instantiate(freeing);
    for (int i = 0; i < 2; i++)
        play(exec, digits), play(freer, digits);
    SAY(cudaGraphLaunch(freer, 0));
    cudaGraphExecDestroy(exec);
    exec = instantiate(g, cudaGraphInstantiateFlagAutoFreeOnLaunch);
    play(exec, digits), play(exec, digits);
    cudaGraphExecDestroy(exec), cudaGraphDestroy(g);
    SHOW(fetch(d));
    SAY(cudaFree(d));

    auto scratch = [&](int number, size_t size) {
        return captured([&](cudaStream_t s) {
            cudaMallocAsync(&d, size, s);
            store<<<1, 1, 0, s>>>(d, number);
            cudaMemcpyAsync(digits, d, 4, D2H, s);
            cudaFreeAsync(d, s);
        });
    };
    describe(g = scratch(7, 64));
    exec = instantiate(g);
    play(exec, digits), play(exec, digits);
    show_graph_memory();
    SAY(cudaGraphAddMemFreeNode(&n, new_graph(), nullptr, 0, d));
    SAY(cudaFree(d));
    cudaGraphExecUpdateResultInfo info;
    SAY(cudaGraphExecUpdate(exec, scratch(8, 64), &info));
    play(exec, digits);
    SAY(cudaGraphExecUpdate(exec, scratch(9, 40 * MB), &info));
    play(exec, digits);
    cudaGraphAddMemAllocNode(&alloc, g = new_graph(), nullptr, 0, &p);
    SAY(cudaGraphAddMemFreeNode(&n, g, nullptr, 0, p.dptr));
}

static void stream_attributes()
{
    cudaStream_t s = new_stream(), t = new_stream();
    for (int id = 0; id < 18; id++) {
        cudaLaunchAttributeValue value = {}, zero = {};
        int read = cudaStreamGetAttribute(s, cudaLaunchAttributeID(id), &value);
        printf("  attribute %d: %d, %d; %d\n", id, read, value.priority,
               cudaStreamSetAttribute(new_stream(), cudaLaunchAttributeID(id), &zero));
        cudaGetLastError();
    }
    cudaLaunchAttributeValue value = {};
    auto window = [&](cudaStream_t in, size_t size, float ratio, int hit, int miss) {
        value.accessPolicyWindow = {allocate(MB), size, ratio, cudaAccessProperty(hit),
                                    cudaAccessProperty(miss)};
        return cudaStreamSetAttribute(in, cudaLaunchAttributeAccessPolicyWindow, &value);
    };
    SAY(window(s, MB, 1.5f, 2, 1));
    SAY(window(s, MB, 0.5f, 3, 1));
    SAY(window(s, MB, 0.5f, 2, 2));
    SAY(window(s, 4096 * MB, 0.5f, 2, 1));
    SAY(window(0, MB, 0.5f, 2, 1));
    SAY(window(s, MB, 0.5f, 2, 1));
    value.priority = -100;
    SAY(cudaStreamSetAttribute(s, cudaLaunchAttributePriority, &value));
    value.priority = 9;
    SAY(cudaStreamSetAttribute(s, cudaLaunchAttributeSynchronizationPolicy, &value));
    SAY(cudaStreamSetAttribute(s, cudaLaunchAttributeMemSyncDomain, &value));
    SAY(cudaStreamCopyAttributes(t, s));
    int priority;
    SHOW(cudaStreamGetPriority(s, &priority), priority);
    SHOW(cudaStreamGetPriority(t, &priority), priority);
    for (cudaStream_t in : {t, cudaStream_t(0)}) {
        cudaStreamGetAttribute(in, cudaLaunchAttributeAccessPolicyWindow, &value);
        SHOW(value.accessPolicyWindow.num_bytes);
    }
    Graph g;
    cudaStreamBeginCapture(s, GLOBAL), nothing<<<1, 1, 0, s>>>(), cudaStreamEndCapture(s, &g);
    cudaGraphKernelNodeGetAttribute(nodes_of(g)[0], cudaLaunchAttributePriority, &value);
    SHOW(value.priority);
}

static void batches()
{
    cudaStream_t s = new_stream();
    int *d = allocate<int>(64), *h = pinned(16), pageable[] = {1, 2, 3, 4, 5, 6};
    void *to[] = {d, d + 4}, *from[] = {pageable, pageable + 2};
    size_t sizes[] = {8, 16}, starts[] = {0, 1};
    cudaMemcpyAttributes how[2] = {{cudaMemcpySrcAccessOrderStream},
                                   {cudaMemcpySrcAccessOrderDuringApiCall}};
    auto copy = [&](size_t count, size_t kinds, cudaStream_t in) {
        return cudaMemcpyBatchAsync(to, from, sizes, count, how, starts, kinds, FAILED_INDEX in);
    };
    SAY(copy(2, 2, 0));
    SAY(copy(0, 0, s));
    SAY(copy(2, 0, s));
    SAY(copy(1, 2, s));
    SAY(sizes[1] = 400, copy(2, 1, s));
    cudaStreamSynchronize(s);
    SHOW(fetch(d));
    SAY(sizes[1] = 0, copy(2, 1, s));
    SAY(sizes[1] = 16, copy(2, 2, s));
    describe(captured([&](cudaStream_t in) { SAY(copy(2, 1, in)); }));
    SAY(starts[0] = 1, copy(2, 1, s));
    SAY(starts[0] = 0, how[0] = {}, copy(2, 1, s));
    cudaMemcpy3DBatchOp box = {};
    box.src.type = box.dst.type = cudaMemcpyOperandTypePointer;
    box.src.op.ptr = {d, 16, 0}, box.dst.op.ptr = {h};
    box.extent = {8, 2, 1};
    SAY(cudaMemcpy3DBatchAsync(1, &box, FAILED_INDEX 0, s));
    box.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
    SAY(cudaMemcpy3DBatchAsync(1, &box, FAILED_INDEX 1, s));
    SAY(cudaMemcpy3DBatchAsync(1, &box, FAILED_INDEX 0, s));
    box.src.op.ptr.rowLength = 4;
    SAY(cudaMemcpy3DBatchAsync(1, &box, FAILED_INDEX 0, s));
    cudaStreamSynchronize(s);
    SHOW(h[0] * 1000 + h[1] * 100 + h[2] * 10 + h[3]);
    cudaMemcpy3DPeerParms peer = {};
    peer.srcPtr = {d, 16, 16, 2}, peer.dstPtr = {d + 8, 16, 16, 2}, peer.extent = {8, 2, 1};
    SAY(cudaMemcpy3DPeer(&peer));
    SHOW(fetch(d + 13));
    SAY(peer.dstDevice = 1, cudaMemcpy3DPeerAsync(&peer, s));
}

static void driver_calls()
{
    cudaStream_t s = new_stream(), t = new_stream();
    int *digits = pinned(), *flag = pinned(4), pageable;
    CUdeviceptr d = (CUdeviceptr)allocate(64), f = (CUdeviceptr)flag;
    append<<<1, 1, 0, s>>>(digits, 0);
    CU(cuStreamWriteValue32(s, d + 2, 1, 0));
    CU(cuStreamWriteValue32(s, (CUdeviceptr)&pageable, 1, 0));
    CU(cuStreamWriteValue32(s, d, 1, 8));
    CU(cuStreamWaitValue32(s, d, 0, 4));
    CU(cuStreamWaitValue32(s, d, 0, CU_STREAM_WAIT_VALUE_FLUSH));
    CU(cuStreamWaitValue32(s, d, -5, CU_STREAM_WAIT_VALUE_GEQ));
    CU(cuStreamWaitValue64(s, d + 8, 1ull << 40, CU_STREAM_WAIT_VALUE_EQ));
    append<<<1, 1, 0, s>>>(digits, 2);
    CU(cuStreamWaitValue32(t, f, 6, CU_STREAM_WAIT_VALUE_AND));
    append<<<1, 1, 0, t>>>(digits, 1);
    CU(cuStreamWriteValue64(t, d + 8, 1ull << 40, 0));
    CU(cuStreamQuery(s));
    *flag = 2;
    CU(cuStreamSynchronize(s));
    SHOW(*digits);
    CUstreamBatchMemOpParams steps[2] = {};
    CU(cuStreamBatchMemOp(s, 2, steps, 0));
    steps[0].waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_32, f, {0}, CU_STREAM_WAIT_VALUE_NOR};
    steps[1].writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, (CUdeviceptr)digits, {3}};
    CU(cuStreamBatchMemOp(s, 0, steps, 0));
    CU(cuStreamBatchMemOp(s, 2, steps, 1));
    CUgraph g;
    CU(cuStreamBeginCapture(s, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CU(cuStreamBatchMemOp(s, 2, steps, 0));
    CU(cuStreamEndCapture(s, &g));
    CUgraphNode batch = nodes_of(g)[0], kernel, fill, copy;
    CUgraphNodeType type;
    SHOW(cuGraphNodeGetType(batch, &type), type);
    CUDA_BATCH_MEM_OP_NODE_PARAMS values;
    SHOW(cuGraphBatchMemOpNodeGetParams(batch, &values), values.count);

    CUcontext context;
    cuCtxGetCurrent(&context);
    struct {
        int *to, digit;
    } packed = {digits, 4};
    size_t size = 12;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    CUDA_KERNEL_NODE_PARAMS call = {nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, extra}, got;
    CU(cuGraphAddKernelNode(&kernel, g, &batch, 1, &call));
    cudaGetFuncBySymbol(&call.func, (void *)append);
    CU(cuGraphAddKernelNode(&kernel, g, &batch, 1, &call));
    SHOW(cuGraphKernelNodeGetParams(kernel, &got), got.func == call.func);
    CUDA_MEMSET_NODE_PARAMS rows = {d, 0, 77, 4, 2, 1};
    CU(cuGraphAddMemsetNode(&fill, g, nullptr, 0, &rows, context));
    CUDA_MEMCPY3D box = {};
    box.srcMemoryType = CU_MEMORYTYPE_DEVICE, box.srcDevice = d, box.srcXInBytes = 4;
    box.dstMemoryType = CU_MEMORYTYPE_HOST, box.dstHost = flag + 1;
    box.WidthInBytes = 4, box.Height = box.Depth = 1;
    CU(cuGraphAddMemcpyNode(&copy, g, &fill, 1, &box, context));
    CU(cuGraphMemcpyNodeGetParams(copy, &(box = {})));
    SHOW(box.srcMemoryType * 100 + box.dstMemoryType * 10 + box.WidthInBytes);
    CUgraphExec exec;
    CU(cuGraphInstantiate(&exec, g, 0));
    play(exec, digits);
    SHOW(flag[1]);
    steps[1].writeValue.value = 5;
    CU(cuGraphExecBatchMemOpNodeSetParams(exec, batch, &(values = {context, 2, steps})));
    play(exec, digits);
    CUevent e = new_event();
    CU(cuCtxRecordEvent(context, e));
    CU(cuEventSynchronize(e));
}
