// The subjects of calls.cu that are about errors and the device.
#pragma once

#include "calls_common.h"

static void error_texts()
{
    for (int code = -1; code <= 10000; code++)
        if (code < 0 || strcmp(cudaGetErrorName(cudaError_t(code)), "unrecognized error code"))
            printf("%d %s: %s\n", code, cudaGetErrorName(cudaError_t(code)),
                   cudaGetErrorString(cudaError_t(code)));
}

static void last_error()
{
    cudaSetDevice(7);
    SHOW(cudaPeekAtLastError());
    SHOW(cudaDeviceSynchronize());
    std::thread([] { SHOW(cudaPeekAtLastError()); }).join();
    cudaMalloc((void **)nullptr, 1);
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
}

// Left out: what tells one H100 from another, such as its place on the bus.
static void properties()
{
    cudaDeviceProp p;
    SAY(cudaGetDeviceProperties(nullptr, 0));
    SAY(cudaGetDeviceProperties(&p, 1));
    SAY(cudaGetDeviceProperties(&p, 0));
    puts(p.name);
    SHOW(p.totalGlobalMem >> 30);
    p.pciBusID = p.pciDeviceID = p.pciDomainID = 0;
#if CUDART_VERSION >= 13000
    p.gpuPciSubsystemID = p.hostNumaId = 0;
#endif
    const int *end = p.reserved;
    for (const int *word = (const int *)&p.sharedMemPerBlock; word < end; word++)
        printf("%d%c", *word, (end - word) % 10 == 1 ? '\n' : ' ');
    for (int attribute = 0, value; attribute < 150; attribute++) {
        if (cudaDeviceGetAttribute(&value, cudaDeviceAttr(attribute), 0))
            printf("%d:none", attribute);
        else if (attribute != 33 && attribute != 34 && attribute != 50 && attribute != 134 &&
                 attribute != 140)
            printf("%d:%d", attribute, value);
        putchar(attribute % 10 == 9 ? '\n' : ' ');
    }
}

static void devices()
{
    int n = -1, m = -1;
    unsigned flags;
    char bus[16];
    cudaDeviceProp wanted = {};
    SAY(cudaRuntimeGetVersion(&n)), SHOW(n);
    SAY(cudaDriverGetVersion(&n)), SHOW(n >= CUDART_VERSION);
    SAY(cudaGetDeviceCount(nullptr));
    SAY(cudaGetDeviceCount(&n)), SHOW(n);
    SAY(cudaGetDevice(&n)), SHOW(n);
    SAY(cudaChooseDevice(&n, &wanted)), SHOW(n);
    SAY(cudaSetDevice(1));
    SAY(cudaSetDevice(-1));
    SAY(cudaSetDevice(0));
    SAY(cudaInitDevice(0, 0, 0));
    SAY(cudaInitDevice(1, 0, 0));
    SAY(cudaGetDeviceFlags(&flags)), SHOW(flags);
    SAY(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    SAY(cudaGetDeviceFlags(&flags)), SHOW(flags);
    SAY(cudaSetDeviceFlags(3));
    SAY(cudaSetDeviceFlags(0x1000));
    SAY(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 1));
    SAY(cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0));
    SAY(cudaDeviceGetPCIBusId(bus, sizeof bus, 0)), SHOW(strlen(bus));
    SAY(cudaDeviceGetPCIBusId(bus, 4, 0));
    SAY(cudaDeviceGetStreamPriorityRange(&n, &m)), SHOW(n), SHOW(m);
    SAY(cudaDeviceGetStreamPriorityRange(nullptr, nullptr));
    SAY(cudaDeviceCanAccessPeer(&n, 0, 0)), SHOW(n);
    SAY(cudaDeviceCanAccessPeer(&n, 0, 1));
    SAY(cudaDeviceEnablePeerAccess(0, 0));
    SAY(cudaDeviceEnablePeerAccess(1, 0));
    SAY(cudaDeviceDisablePeerAccess(0));
    SAY(cudaDeviceDisablePeerAccess(1));
    cudaFuncCache cache;
    SAY(cudaDeviceGetCacheConfig(&cache)), SHOW(cache);
    SAY(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
    SAY(cudaDeviceGetCacheConfig(&cache)), SHOW(cache);
    SAY(cudaDeviceSetCacheConfig(cudaFuncCache(9)));
    cudaSharedMemConfig banks;
    SAY(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte));
    SAY(cudaDeviceGetSharedMemConfig(&banks)), SHOW(banks);
    SAY(cudaProfilerStart());
    SAY(cudaProfilerStop());
}

static void limits()
{
    size_t value = 0;
    for (int limit = 0; limit < 7; limit++)
        SAY(cudaDeviceGetLimit(&value, cudaLimit(limit))), SHOW(value);
    for (int limit : {0, 1, 2, 3, 4, 5}) {
        size_t wanted = limit == 1 || limit == 2 ? 32 << 20
                        : limit == 3             ? 4
                        : limit == 5             ? 32
                                                 : 4096;
        SAY(cudaDeviceSetLimit(cudaLimit(limit), wanted));
        SAY(cudaDeviceGetLimit(&value, cudaLimit(limit))), SHOW(value);
    }
    SAY(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20));
    SAY(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 256));
    for (size_t wanted : {0, 1000, 5000000}) {
        SAY(cudaDeviceSetLimit(cudaLimitMallocHeapSize, wanted));
        SAY(cudaDeviceGetLimit(&value, cudaLimitMallocHeapSize)), SHOW(value);
    }
    SAY(cudaDeviceReset());
    SAY(cudaDeviceGetLimit(&value, cudaLimitMallocHeapSize)), SHOW(value);
}
