// The subjects of calls.cu that try what the documents say of rare arguments and states.
#pragma once

#include "calls_memory.h"

#include <sys/mman.h>

static void visible_devices()
{
    for (const char *list : {"0,0", "0,1,0", "0,-1,0", "0, 0", "0,00", "0x,0", "0,", ",0", " 0",
                             "+0", "-0", "0x", "GPU-", "1"}) {
        if (fork() == 0) {
            int n = -1;
            setenv("CUDA_VISIBLE_DEVICES", list, 1);
            cudaError_t error = cudaGetDeviceCount(&n);
            printf("\"%s\": %d, count %d", list, error, n);
            if (error)
                printf("; %d", cudaFree(nullptr)), printf(" %d", cudaGetLastError()),
                    printf(" %d", cudaGetLastError());
            puts("");
            _exit(0);
        }
        wait(nullptr);
    }
}

static void late_limits()
{
    size_t value;
    void **cell = allocate<void *>(8);
    auto set = [&](cudaLimit limit, size_t wanted) {
        printf("limit %d of %zu: %d", limit, wanted, cudaDeviceSetLimit(limit, wanted));
        cudaDeviceGetLimit(&value, limit);
        printf(", now %zu\n", value);
        cudaGetLastError();
    };
    for (size_t wanted : {0, 1, 1000})
        set(cudaLimitStackSize, wanted);
    for (size_t wanted : {0, 1, 33, 100})
        set(cudaLimitMaxL2FetchGranularity, wanted);
    for (size_t wanted : {0, 1, 33, 3000})
        set(cudaLimitDevRuntimePendingLaunchCount, wanted);
    for (size_t wanted : {0, 1000, 1000001, 5000001})
        set(cudaLimitPrintfFifoSize, wanted);
    SAY(cudaDeviceSetLimit(cudaLimit(20), 1));
    SAY(cudaDeviceGetLimit(&value, cudaLimit(20)));
    auto both = [&](size_t size) {
        set(cudaLimitMallocHeapSize, size), set(cudaLimitPrintfFifoSize, size);
    };
    LAUNCH(nothing<<<1, 1>>>()), both(16 << 20);
    LAUNCH(take<<<1, 1>>>(cell)), both(16 << 20), both(32 << 20), both(8 << 20);
    LAUNCH(mumble<<<1, 1>>>(false)), both(8 << 20), both(64 << 20);
    SAY(cudaDeviceReset()), both(16 << 20);
    LAUNCH(mumble<<<1, 1>>>(false)), both(32 << 20);
    SAY(cudaDeviceReset());
    LAUNCH(fail<<<1, 1>>>(1)), both(32 << 20);
    LAUNCH(give<<<1, 1>>>(nullptr)), both(16 << 20);
}

static void registrations()
{
    char *own =
        (char *)mmap(nullptr, 5 * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *device = allocate(16384), *fixed = own + 4 * 4096;
    unsigned flags = 0;
    SAY(cudaHostRegister(own + 4096, 100, 0));
    SAY(cudaHostRegister(own + 4196, 100, cudaHostRegisterPortable));
    SAY(cudaHostGetFlags(&flags, own + 4196)), SHOW(flags);
    SAY(cudaHostRegister(own, 8192, 0));
    SAY(cudaMemcpy(device, own + 4096, 200, H2D));
    SAY(cudaMemcpy(device, own + 4196, 101, H2D));
    SAY(cudaMemcpy(own + 4196, device, 8000, D2H));
    SAY(cudaMemcpy(own, own + 4196, 101, H2H));
    SAY(cudaMemcpy(device, own, 8192, H2D));
    SAY(cudaMemcpy(device, own + 4400, 8, H2D));
    describe("beside", own + 4400);
    SAY(cudaHostUnregister(nullptr));
    SAY(cudaHostUnregister(device));
    SAY(cudaFree(own + 4096));
    mprotect(fixed, 4096, PROT_READ);
    SAY(cudaHostRegister(fixed, 4096, 0));
    SAY(cudaHostRegister(fixed, 4096, cudaHostRegisterReadOnly));
    SAY(cudaHostGetFlags(&flags, fixed)), SHOW(flags);
    SAY(cudaMemcpy(device, fixed, 4, H2D));
    SAY(cudaHostRegister(own + 12288, 4096, cudaHostRegisterReadOnly));
    SAY(cudaMemcpy(own + 12288, own, 4, H2H));
    SAY(cudaMemset(own + 12288, 0, 4));
    SAY(cudaMemcpy(own + 12288, device, 4, D2H));
}

static void store_to_read_only()
{
    alignas(4096) static int own[1024];
    cudaHostRegister(own, sizeof own, cudaHostRegisterReadOnly);
    store<<<1, 1>>>(own, 1);
    SAY(cudaDeviceSynchronize()), SHOW(*own);
}

static void odd_copies()
{
    char *a = allocate(4096), own[256] = {}, *managed;
    const size_t huge = size_t(1) << 31;
    size_t before, after, total;
    cudaMallocManaged(&managed, 64 << 20), cudaMemGetInfo(&before, &total);
    cudaFree(managed), cudaMemGetInfo(&after, &total);
    SHOW(after - before >= 64 << 20);
    SAY(cudaMemcpy(a, own, 0, cudaMemcpyKind(9)));
    SAY(cudaMemcpy(a, a, 4, D2D));
    SAY(cudaMemcpy(a, a + 2, 4, D2D));
    SAY(cudaMemcpyToSymbol(table, own, 4, 0, H2H));
    SAY(cudaMemcpyToSymbol(table, own, 4, 0, cudaMemcpyKind(9)));
    SAY(cudaMemcpyToSymbol(table, own, 4, 0, ANY));
    SAY(cudaMemcpyToSymbol(table, own, 4, 0, D2D));
    SAY(cudaMemcpyToSymbol(table, a, 4, 0, H2D));
    SAY(cudaMemcpyToSymbol(table, own, 0, 100));
    SAY(cudaMemcpyPeer(nullptr, 1, nullptr, 0, 0));
    SAY(cudaMemcpyPeer(a, 0, own, 0, 4));
    SAY(cudaMemcpy2D(a, huge, own, 4, 4, 1, H2D));
    SAY(cudaMemcpy2D(a, 0, own, 4, 4, 2, H2D));
    SAY(cudaMemcpy2D(a, 4, own, 0, 4, 2, H2D));
    SAY(cudaMemcpy2D(a, 0, own, 0, 0, 2, H2D));
    SAY(cudaMemcpy2D(nullptr, 4, nullptr, 4, 0, 2, cudaMemcpyKind(9)));
    SAY(cudaMemset2D(a, huge, 0, 4, 1));
    SAY(cudaMemset2D(a, 0, 0, 4, 2));
    SAY(cudaMemset2D(a, 7, 0, 3, 2));
    for (cudaExtent extent :
         {cudaExtent{4, 1, 1}, {4, 2, 1}, {4, 1, 2}, {0, 2, 2}, {9, 0, 2}, {9, 2, 0}, {9, 1, 1}})
        for (size_t rows : {0, 1}) {
            cudaMemcpy3DParms copy = {};
            copy.srcPtr = {own, 16, 16, 4}, copy.dstPtr = {a, 8, 8, rows};
            copy.extent = extent, copy.kind = H2D;
            printf("%zu x %zu x %zu in slices of %zu: memset %d", extent.width, extent.height,
                   extent.depth, rows, cudaMemset3D(copy.dstPtr, 0, extent));
            printf(", copy %d", cudaMemcpy3D(&copy));
            for (cudaPos at : {cudaPos{6, 0, 0}, {0, 1, 0}, {0, 0, 1}})
                copy.dstPos = at, printf(" %d", cudaMemcpy3D(&copy));
            puts("");
            cudaGetLastError();
        }
    cudaMemcpy3DParms empty = {};
    SAY(cudaMemcpy3D(&empty));
    cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    cudaMemcpy3DParms row = {};
    cudaMalloc3DArray(&row.dstArray, &format, {4, 2, 0});
    row.extent = {4, 1, 1}, row.kind = H2D;
    SAY(row.srcPtr = {own, 0, 0, 0}, cudaMemcpy3D(&row));
    SAY(row.srcPtr = {own, 4, 4, 1}, cudaMemcpy3D(&row));
    SAY(row.srcPtr = {own, 16, 4, 1}, row.extent.height = 2, cudaMemcpy3D(&row));
    row.dstArray = nullptr, row.dstPtr = {a, 0, 0, 0}, row.extent.height = 1;
    SAY(cudaMemcpy3D(&row));
    SAY(row.dstPos.x = 8, cudaMemcpy3D(&row));
    char *far = nullptr;
    cudaMalloc(&far, huge + 4096);
    SAY(cudaMemcpy2D(far, huge, own, 4, 4, 2, H2D));
    SAY(cudaMemcpy2D(far, huge, a, 4, 4, 2, D2D));
    SAY(cudaMemset2D(far, huge, 0, 4, 2));
    cudaFree(far);
}

static void odd_launches()
{
    auto with = [](int id, dim3 value, dim3 grid = 2, bool is_cooperative = false) {
        cudaLaunchAttribute all[2] = {{cudaLaunchAttributeID(id)},
                                      {cudaLaunchAttributeCooperative}};
        all[0].val.clusterDim = {value.x, value.y, value.z};
        all[1].val.cooperative = 1;
        cudaLaunchConfig_t config = {grid, 1, 0, 0, all, 1u + is_cooperative};
        return cudaLaunchKernelEx(&config, nothing);
    };
    for (int id : {0, 2, 3, 5, 6, 8, 9, 10, 14, 15, 16}) {
        printf("attribute %d:", id);
        for (int value : {0, 1, 2, 3, 9, 101, -1, -2})
            printf(" %d", with(id, dim3(value, 0, 0)));
        puts("");
        cudaGetLastError();
    }
    SAY(with(cudaLaunchAttributeClusterDimension, dim3(0, 0, 0)));
    SAY(with(cudaLaunchAttributeClusterDimension, 2, 2, true));
    SAY(with(cudaLaunchAttributePreferredClusterDimension, dim3(0, 0, 0)));
    SAY(with(cudaLaunchAttributePreferredClusterDimension, 2));
    LAUNCH(nothing<<<1, 1, size_t(1) << 32>>>());
    LAUNCH(nothing<<<1, 1, -1>>>());
    LAUNCH(nothing<<<1, dim3(65536, 65536)>>>());
    SAY(cudaLaunchCooperativeKernel((void *)nothing, 0, 1, nullptr));
    SAY(cudaLaunchCooperativeKernel((void *)nothing, 1, 1, nullptr, 100000));
    int blocks;
    auto occupancy = [&] {
        printf("  blocks:");
        for (int shared : {0, 8192, 40000})
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, nothing, 32, shared),
                printf(" %d", blocks);
        puts("");
    };
    for (int config : {1, 2, 3})
        SAY(cudaDeviceSetCacheConfig(cudaFuncCache(config))), occupancy();
    for (int config : {1, 2, 3, 0, 2})
        SAY(cudaFuncSetCacheConfig(nothing, cudaFuncCache(config))), occupancy();
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, nothing), SHOW(attributes.preferredShmemCarveout);
    SAY(cudaFuncSetAttribute(nothing, cudaFuncAttributePreferredSharedMemoryCarveout, 100)),
        occupancy();
    SAY(cudaFuncSetCacheConfig(nothing, cudaFuncCachePreferL1)), occupancy();
    SAY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(nullptr, nothing, 32, 0));
    SAY(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, nothing, 32, 0, 2));
    cudaFuncSetCacheConfig(bounded, cudaFuncCachePreferL1);
    SAY(cudaLaunchCooperativeKernel((void *)bounded, 132 * 9, 1, nullptr));
    cudaFuncSetAttribute(bounded, cudaFuncAttributePreferredSharedMemoryCarveout, 0);
    SAY(cudaLaunchCooperativeKernel((void *)bounded, 132 * 9, 1, nullptr));
    cudaLaunchAttribute window = {cudaLaunchAttributeAccessPolicyWindow};
    cudaLaunchConfig_t config = {1, 1, 0, 0, &window, 1};
    SAY(cudaLaunchKernelEx(&config, nothing));
    window.val.accessPolicyWindow = {allocate(8), 8, 2.0f};
    SAY(cudaLaunchKernelEx(&config, nothing));
}

static void after_a_reset()
{
    int *kept, value = 0;
    uint64_t threshold = 77;
    cudaMemPool_t pool, again;
    cudaDeviceGetDefaultMemPool(&pool, 0);
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold);
    cudaMallocAsync(&kept, 4, 0);
    store<<<1, 1>>>(kept, 5);
    SAY(cudaDeviceReset());
    SAY(cudaMemcpy(&value, kept, 4, D2H)), SHOW(value);
    describe("kept", kept);
    SAY(cudaDeviceGetDefaultMemPool(&again, 0)), SHOW(again == pool);
    SAY(cudaMemPoolGetAttribute(again, cudaMemPoolAttrReleaseThreshold, &(threshold = 0))),
        SHOW(threshold);
    SAY(cudaFree(kept));
    trap<<<1, 1>>>();
    SAY(cudaDeviceSynchronize());
    SAY(cudaFree(nullptr));
    SAY(cudaDeviceReset());
    SAY(cudaMalloc(&kept, 4));
    LAUNCH(nothing<<<1, 1>>>());
    SAY(cudaDeviceSynchronize());
    SAY(cudaGetDevice(&value));
    SAY(cudaSetDevice(0));
    SAY(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 0));
    SAY(cudaFree(nullptr));
    SAY(cudaDeviceReset());
    SAY(cudaFree(nullptr));
}
