// What the documents say of rare arguments, and of one context's things in another.
#pragma once

#include "calls_common.h"

// A program may give a variable that is no larger than this.
static void attribute_sizes()
{
    start();
    CUdeviceptr p;
    cuMemAllocManaged(&p, 64, 1);
    for (int attribute = 1; attribute <= 21; attribute++) {
        if (attribute == CU_POINTER_ATTRIBUTE_P2P_TOKENS)
            continue;
        printf("%d:", attribute);
        for (bool is_listed : {false, true}) {
            unsigned char bytes[16];
            void *value = memset(bytes, 0xa5, sizeof bytes);
            auto id = CUpointer_attribute(attribute);
            int code = is_listed ? cuPointerGetAttributes(1, &id, &value, p)
                                 : cuPointerGetAttribute(value, id, p);
            int size = sizeof bytes;
            while (size && bytes[size - 1] == 0xa5)
                size--;
            printf(" %d, %d bytes;", code, size);
        }
        puts("");
    }
}

static void across_contexts()
{
    int *of_primary, n;
    unsigned flags;
    float time;
    cudaMalloc(&of_primary, 4);
    CUcontext primary = current(), a = start();
    CUevent first, second;
    CUstream stream;
    CUdeviceptr pooled;
    cuEventCreate(&first, 0), cuStreamCreate(&stream, 0);
    cuMemAllocAsync(&pooled, 4, stream), cuMemsetD32Async(pooled, 6, 1, stream);
    cuEventRecord(first, stream), cuStreamSynchronize(stream);
    SHOW(cudaGetDeviceFlags(&flags), flags);
    SHOW(cudaSetDeviceFlags(cudaDeviceScheduleYield), current() == a);
    SHOW(cuCtxGetFlags(&flags), flags);
    SHOW(cuDevicePrimaryCtxGetState(0, &flags, &n), flags, n);
    CUcontext b = start();
    cuEventCreate(&second, 0);
    SHOW(cuEventRecord(first, 0));
    SHOW(cuEventRecord(second, stream));
    SHOW(cuEventRecord(first, stream));
    SHOW(cuEventRecord(second, 0));
    SHOW(cuEventSynchronize(first) + cuEventSynchronize(second));
    SHOW(cuEventElapsedTime(&time, first, second));
    SHOW(cuStreamWaitEvent(stream, second, 0));
    SHOW(cuCtxRecordEvent(a, second));
    SHOW(cuCtxWaitEvent(a, second));
    SHOW(cuStreamCopyAttributes(stream, 0));
    SHOW(cuCtxDestroy(a), peek(pooled));
    SHOW(cuMemFree(pooled));
    SHOW(cudaDeviceReset(), current() == b);
    SHOW(cuDevicePrimaryCtxGetState(0, &flags, &n), n);
    SHOW(cuCtxSetCurrent(primary));
    SHOW(cudaFree(of_primary));
}

static void odd_arguments()
{
    setenv("CUDA_MODULE_LOADING", "EAGER", 1);
    start();
    CUmoduleLoadingMode mode;
    SHOW(cuModuleGetLoadingMode(&mode), mode);
    char log[200] = "old";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log};
    SHOW(cuModuleLoadDataEx(&module, ".version 7.0\n.target sm_70\n.entry {", 2, options, values));
    SHOW(0, strlen(log) > 3, values[1] != nullptr);
    CUlibrary library;
    CUkernel k;
    CUfunction f;
    int n;
    const auto SHARED = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    cuLibraryLoadData(&library, PTX, 0, 0, 0, 0, 0, 0);
    cuLibraryGetKernel(&k, library, "fill"), cuKernelGetFunction(&f, k);
    SHOW(cuFuncSetAttribute(f, SHARED, 70000));
    SHOW(cuKernelSetAttribute(SHARED, 60000, k, 0));
    SHOW(cuFuncGetAttribute(&n, SHARED, f), n);

    CUdeviceptr p, managed;
    char own[64] = {};
    cuMemAlloc(&p, 256), cuMemAllocManaged(&managed, 8, 1);
    CUDA_MEMCPY3D box = {};
    box.srcMemoryType = CU_MEMORYTYPE_HOST, box.srcHost = own;
    box.dstMemoryType = CU_MEMORYTYPE_DEVICE, box.dstDevice = p;
    box.WidthInBytes = 4, box.Height = box.Depth = 1;
    box.srcLOD = 1;
    SHOW(cuMemcpy3D(&box));
    box.srcLOD = 0, box.dstPitch = 2;
    SHOW(cuMemcpy3D(&box));
    box.dstPitch = 8, box.dstXInBytes = 6;
    SHOW(cuMemcpy3D(&box));
    box.dstXInBytes = 0, box.dstHeight = 1, box.Height = 2;
    SHOW(cuMemcpy3D(&box));
    CUDA_MEMCPY2D row = {};
    row.srcMemoryType = CU_MEMORYTYPE_HOST, row.srcHost = own;
    row.dstMemoryType = CU_MEMORYTYPE_DEVICE, row.dstDevice = p;
    row.WidthInBytes = 4, row.Height = 1, row.dstPitch = 2;
    SHOW(cuMemcpy2D(&row));
    row.dstPitch = 0, row.dstXInBytes = 8;
    SHOW(cuMemcpy2D(&row));
    SHOW(cuStreamWriteValue32(0, managed, 1, 0));
    SHOW(cuStreamWaitValue32(0, managed, 0, 0));
    SHOW(cuCtxSynchronize());
    unsigned abilities;
    CUatomicOperation operation = CUatomicOperation(99);
    SHOW(cuDeviceGetHostAtomicCapabilities(&abilities, &operation, 0, 0));
    SHOW(cuDeviceGetHostAtomicCapabilities(&abilities, &operation, 1, 0));
    void *host;
    cuMemAllocHost(&host, 8);
    SHOW(cuMemFree((CUdeviceptr)host));
    SHOW(cuMemFreeHost((void *)managed));
}

static void twice_visible()
{
    setenv("CUDA_VISIBLE_DEVICES", "0,0", 1);
    int n;
    SHOW(cuInit(0));
    SHOW(cuDeviceGetCount(&n));
}

static void fault_in_primary()
{
    CUcontext context;
    cudaFree(nullptr);
    fill(load("fill"), 0, 1);
    SHOW(cudaDeviceReset());
    SHOW(cudaFree(nullptr));
    SHOW(cuDevicePrimaryCtxRetain(&context, 0));
    SHOW(cuCtxCreate(&context, nullptr, 0, 0));
}
