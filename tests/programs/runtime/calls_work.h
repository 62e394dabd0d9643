// The subjects of calls.cu that are about kernels, streams and events.
#pragma once

#include "calls_common.h"

static void launches()
{
    int *out = allocate<int>(4);
    LAUNCH(nothing<<<1, dim3(33, 32)>>>());
    LAUNCH(nothing<<<1, dim3(1, 1, 65)>>>());
    LAUNCH(nothing<<<1, 0>>>());
    LAUNCH(nothing<<<0, 1>>>());
    LAUNCH(nothing<<<dim3(1, 65536), 1>>>());
    LAUNCH(nothing<<<1u << 31, 1>>>());
    LAUNCH(bounded<<<1, 129>>>());
    LAUNCH(bounded<<<1, dim3(8, 16)>>>());
    LAUNCH(nothing<<<1, 1, 49152>>>());
    LAUNCH(nothing<<<1, 1, 49153>>>());
    LAUNCH(staged<<<1, 1, 45152>>>(out));
    LAUNCH(staged<<<1, 1, 45153>>>(out));
    SAY(cudaFuncSetAttribute(staged, cudaFuncAttributeMaxDynamicSharedMemorySize, 228449));
    SAY(cudaFuncSetAttribute(staged, cudaFuncAttributeMaxDynamicSharedMemorySize, 228448));
    LAUNCH(staged<<<1, 1, 228448>>>(out));
    SAY(cudaFuncSetAttribute(staged, cudaFuncAttributeMaxDynamicSharedMemorySize, 100));
    LAUNCH(staged<<<1, 1, 101>>>(out));
    LAUNCH(mixed<<<1, 1>>>(1, {2, 30}, 400, out)), SHOW(fetch(out));

    int value = 3;
    void *arguments[] = {&out, &value};
    SAY(cudaLaunchKernel((void *)store, 1, 1, arguments)), SHOW(fetch(out));
    SAY(cudaLaunchKernel((void *)store, 1, 1, nullptr));
    SAY(cudaLaunchKernel((void *)launches, 1, 1, arguments));
    SAY(cudaLaunchKernel((void *)nullptr, 1, 1, arguments));
    cudaKernel_t handle;
    SAY(cudaGetKernel(&handle, (void *)launches));
    SAY(cudaGetKernel(&handle, store));
    value = 4, SAY(cudaLaunchKernel((void *)handle, 1, 1, arguments)), SHOW(fetch(out));
    LAUNCH(nothing<<<1, 1025>>>());
    LAUNCH(nothing<<<1, 1, 300000>>>());
    SAY(cudaLaunchCooperativeKernel((void *)nothing, 264, 1024, nullptr));
    SAY(cudaLaunchCooperativeKernel((void *)nothing, 265, 1024, nullptr));
    cudaLaunchAttribute attribute = {cudaLaunchAttributeProgrammaticStreamSerialization};
    attribute.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config = {1, 1, 0, 0, &attribute, 1};
    SAY(cudaLaunchKernelEx(&config, store, out, 5)), SHOW(fetch(out));
    attribute.id = cudaLaunchAttributeCooperative, config.gridDim = 5000;
    SAY(cudaLaunchKernelEx(&config, nothing));
    config.blockDim = 2000, config.numAttrs = 0;
    SAY(cudaLaunchKernelEx(&config, nothing));
}

static void functions()
{
    cudaFuncAttributes a;
    for (const void *kernel : {(void *)staged, (void *)bounded}) {
        SAY(cudaFuncGetAttributes(&a, kernel));
        SHOW(a.sharedSizeBytes), SHOW(a.constSizeBytes), SHOW(a.localSizeBytes);
        SHOW(a.maxThreadsPerBlock), SHOW(a.ptxVersion), SHOW(a.binaryVersion), SHOW(a.cacheModeCA);
        SHOW(a.maxDynamicSharedSizeBytes), SHOW(a.preferredShmemCarveout);
    }
    SAY(cudaFuncGetAttributes(&a, (void *)functions));
    SAY(cudaFuncGetAttributes(nullptr, nothing));
    SAY(cudaFuncSetAttribute(nothing, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
    SAY(cudaFuncSetAttribute(nothing, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
    SAY(cudaFuncGetAttributes(&a, nothing)), SHOW(a.preferredShmemCarveout);
    SAY(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, -1));
    SAY(cudaFuncSetAttribute(nothing, cudaFuncAttribute(1), 1));
    SAY(cudaFuncSetCacheConfig(nothing, cudaFuncCachePreferShared));
    const char *name = "";
    size_t offset, size;
    SAY(cudaFuncGetName(&name, mixed)), puts(name);
    for (int index = 0; index < 5; index++)
        SAY(cudaFuncGetParamInfo((void *)mixed, index, &offset, &size)), SHOW(offset), SHOW(size);

    int blocks, threads;
    for (const void *kernel : {(void *)store, (void *)staged, (void *)bounded})
        for (int shared : {0, 6272, 6273, 20000, 49152, 100000}) {
            for (int block : {0, 1, 65, 128, 200, 768, 1024, 1025}) {
                blocks = -1;
                cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, block, shared);
                printf("%d/%d ", blocks, cudaGetLastError());
            }
            printf("with %d bytes\n", shared);
        }
    SAY(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, store)), SHOW(blocks), SHOW(threads);
}

static void resources()
{
    cudaFuncAttributes a;
    float *data = allocate<float>(720);
    int blocks;
    for (auto kernel : {reverse<40>, reverse<72>, reverse<168>}) {
        SAY(cudaFuncGetAttributes(&a, kernel)), SHOW(a.numRegs), SHOW(a.maxThreadsPerBlock);
        for (int block : {32, 96, 160, 256, 512, 640, 1024}) {
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, block, 0);
            printf("%d%c", blocks, block < 1024 ? ' ' : '\n');
        }
        LAUNCH(kernel<<<1, 1024>>>(data));
    }
    for (int percent : {0, 10, 25, 50, 75, 100}) {
        cudaFuncSetAttribute(nothing, cudaFuncAttributePreferredSharedMemoryCarveout, percent);
        for (int shared : {0, 8192, 40000}) {
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, nothing, 32, shared);
            printf("%d ", blocks);
        }
        printf("with a carveout of %d\n", percent);
    }
}

static void streams()
{
    cudaStream_t stream;
    unsigned flags;
    int n;
    SAY(cudaStreamCreate(nullptr));
    SAY(cudaStreamCreateWithFlags(&stream, 2));
    SAY(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
    for (cudaStream_t each : {stream, cudaStream_t(0), cudaStreamLegacy, cudaStreamPerThread}) {
        SAY(cudaStreamGetFlags(each, &flags)), SHOW(flags);
        SAY(cudaStreamGetPriority(each, &n)), SHOW(n);
        SAY(cudaStreamQuery(each));
    }
    unsigned long long first, second;
    SAY(cudaStreamGetId(stream, &first));
    SAY(cudaStreamGetId(0, &second)), SHOW(first != second);
    SAY(cudaStreamGetDevice(stream, &n)), SHOW(n);
    cudaStreamCaptureStatus status;
    SAY(cudaStreamIsCapturing(stream, &status)), SHOW(status);
    SAY(cudaStreamGetCaptureInfo(stream, &status)), SHOW(status);
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    SAY(cudaThreadExchangeStreamCaptureMode(&mode)), SHOW(mode);
    SAY(cudaThreadExchangeStreamCaptureMode(&mode)), SHOW(mode);
    n = 1;
    // The call is printed as it is written.
    // clang-format off
    SAY(cudaLaunchHostFunc(stream, [](void *p) { *(int *)p += 1; }, &n));
    // clang-format on
    auto callback = [](cudaStream_t, cudaError_t error, void *p) { *(int *)p *= 10 + error; };
    SAY(cudaStreamAddCallback(stream, callback, &n, 0));
    SAY(cudaStreamAddCallback(stream, callback, &n, 1));
    SAY(cudaStreamAddCallback(stream, nullptr, &n, 0));
    SAY(cudaLaunchHostFunc(stream, nullptr, &n));
    SAY(cudaStreamSynchronize(stream)), SHOW(n);
    cudaLaunchHostFunc(
        stream, [](void *p) { *(int *)p = cudaDeviceSynchronize(); }, &n);
    SAY(cudaStreamSynchronize(stream)), SHOW(n);
    SAY(cudaStreamDestroy(stream));
    SAY(cudaStreamDestroy(0));
    SAY(cudaStreamDestroy(cudaStreamPerThread));
}

static void events()
{
    cudaEvent_t start, end, untimed;
    float time = -1;
    SAY(cudaEventCreate((cudaEvent_t *)nullptr));
    SAY(cudaEventCreateWithFlags(&start, 64));
    SAY(cudaEventCreateWithFlags(&start, cudaEventInterprocess));
    SAY(cudaEventCreate(&start));
    SAY(cudaEventCreateWithFlags(&end, cudaEventBlockingSync));
    SAY(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    SAY(cudaEventQuery(start));
    SAY(cudaEventSynchronize(start));
    SAY(cudaStreamWaitEvent(0, start));
    SAY(cudaStreamWaitEvent(0, start, 8));
    SAY(cudaEventElapsedTime(&time, start, end));
    SAY(cudaEventRecord(start));
    nothing<<<1, 1>>>();
    SAY(cudaEventRecordWithFlags(end, 0, 8));
    SAY(cudaEventRecordWithFlags(end, 0, cudaEventRecordExternal));
    SAY(cudaStreamWaitEvent(0, start, cudaEventWaitExternal));
    SAY(cudaEventRecordWithFlags(end, 0, 0));
    SAY(cudaEventRecord(untimed));
    SAY(cudaEventSynchronize(untimed));
    SAY(cudaEventElapsedTime(&time, start, end)), SHOW(time > 0);
    SAY(cudaEventElapsedTime(&time, end, start)), SHOW(time < 0);
    SAY(cudaEventElapsedTime(&time, start, untimed));
    SAY(cudaEventElapsedTime(nullptr, start, end));
    SAY(cudaEventRecord(nullptr));
    SAY(cudaEventQuery(nullptr));
    SAY(cudaEventDestroy(nullptr));
    SAY(cudaEventDestroy(start));
}

// Hardware loads a kernel at its first launch, and waits for running kernels to do so.
static void load_kernels()
{
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, store);
    cudaFuncGetAttributes(&attributes, await);
}

static void waiting()
{
    int *host, *device = allocate<int>(12);
    cudaStream_t first, second, apart;
    cudaEvent_t start, done;
    float time;
    load_kernels();
    cudaMallocHost(&host, 16), memset(host, 0, 16);
    cudaStreamCreate(&first), cudaStreamCreate(&second);
    cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
    cudaEventCreate(&start), cudaEventCreate(&done);

    puts("a kernel waits for the host");
    cudaEventRecord(start, first);
    await<<<1, 1, 0, first>>>(host, device);
    cudaMemcpyAsync(host + 1, device, 4, D2H, first);
    cudaEventRecord(done, first);
    SAY(cudaStreamQuery(first));
    SAY(cudaStreamQuery(second));
    SAY(cudaStreamQuery(0));
    SAY(cudaEventQuery(done));
    SAY(cudaEventElapsedTime(&time, start, done));
    cudaStreamWaitEvent(second, done);
    cudaMemcpyAsync(host + 2, device, 4, D2H, second);
    cudaMemcpyAsync(host + 3, device, 4, D2H, 0);
    SAY(cudaStreamQuery(second));
    SAY(cudaStreamSynchronize(apart));
    SAY(cudaEventDestroy(done));
    SAY(cudaStreamDestroy(first));
    *(volatile int *)host = 11;
    SAY(cudaStreamSynchronize(0)), SHOW(host[1]), SHOW(host[2]), SHOW(host[3]);

    puts("a kernel waits for another stream");
    await<<<1, 1>>>(device + 1, device);
    store<<<1, 1, 0, apart>>>(device + 1, 12);
    SHOW(fetch(device));

    puts("a kernel waits for a copy, and pageable memory is read at the call");
    int value = 13;
    await<<<1, 1, 0, second>>>(device + 2, device);
    cudaMemcpyAsync(device + 1, &value, 4, H2D, second);
    value = 14;
    cudaMemcpyAsync(device + 2, &value, 4, H2D, apart);
    SHOW(fetch(device)), SHOW(fetch(device + 1));

    puts("a kernel goes on while the host makes no call");
    host[0] = host[1] = 0;
    await<<<1, 1>>>(host, host + 1);
    *(volatile int *)host = 15;
    while (!((volatile int *)host)[1])
        std::this_thread::yield();
    SHOW(host[1]);
}

static void threads()
{
    std::vector<std::thread> pool;
    int sums[8] = {};
    for (int t = 0; t < 8; t++)
        pool.emplace_back([t, &sums] {
            cudaStream_t stream = t % 2 ? cudaStreamPerThread : 0;
            for (int round = 0; round < 50; round++) {
                int *cell = allocate<int>(4), value = 0;
                store<<<1, 1, 0, stream>>>(cell, t * round);
                cudaMemcpyAsync(&value, cell, 4, D2H, stream);
                cudaStreamSynchronize(stream);
                sums[t] += value + cudaFree(cell);
            }
        });
    for (int t = 0; t < 8; t++)
        pool[t].join(), SHOW(sums[t]);
}

static void host_functions()
{
    static std::atomic<int> step;
    int *cell = allocate<int>(4);
    load_kernels();
    // It would wait for ever if it ran inside the call.
    cudaLaunchHostFunc(
        0,
        [](void *) {
            while (step != 1)
                std::this_thread::yield();
        },
        nullptr);
    store<<<1, 1>>>(cell, 5);
    SAY(cudaStreamQuery(0));
    step = 1;
    SHOW(fetch(cell));
}

static void forked()
{
    char *p = allocate(8);
    if (fork() == 0) {
        SAY(cudaMalloc(&p, 8));
        SAY(cudaDeviceSynchronize());
        _exit(0);
    }
    wait(nullptr);
    SAY(cudaFree(p));
}

static void libraries()
{
    cudaLibrary_t library;
    cudaKernel_t kernel;
    int *counter, amount = 1;
    size_t size;
    void *arguments[] = {&amount};
    SAY(cudaLibraryLoadData(&library, nullptr, nullptr, nullptr, 0, nullptr, nullptr, 0));
    SAY(cudaLibraryLoadFromFile(&library, "no such file", nullptr, nullptr, 0, nullptr, nullptr,
                                0));
    SAY(cudaLibraryLoadData(&library, PTX, nullptr, nullptr, 0, nullptr, nullptr, 0));
    SAY(cudaLibraryGetKernel(&kernel, library, "subtract"));
    SAY(cudaLibraryGetKernel(&kernel, library, "add"));
    SAY(cudaLibraryGetGlobal((void **)&counter, &size, library, "other"));
    SAY(cudaLibraryGetManaged((void **)&counter, &size, library, "counter"));
    SAY(cudaLibraryGetGlobal(nullptr, nullptr, library, "counter"));
    SAY(cudaLibraryGetGlobal((void **)&counter, &size, library, "counter")), SHOW(size);
    SAY(cudaLaunchKernel((void *)kernel, 1, 2, arguments)), SHOW(fetch(counter));
    SAY(cudaLaunchKernel((void *)kernel, 1, 2000, arguments));
    SAY(cudaLibraryUnload(library));
}

static void reset()
{
    int values[4];
    char *old = allocate(8);
    scale<<<1, 4>>>();
    tally = 9;
    cudaSetDevice(7);
    SAY(cudaDeviceReset());
    SAY(cudaFree(old));
    SAY(cudaMemcpyFromSymbol(values, table, 16)), SHOW(values[3]);
    SHOW(cudaFree(nullptr) + tally);
    scale<<<1, 4>>>();
    SAY(cudaMemcpyFromSymbol(values, table, 16)), SHOW(values[3]);
}

static void after_a_fault(void (*launch)(char *))
{
    char *device = allocate(8), *p;
    int n;
    size_t size;
    cudaStream_t stream;
    cudaEvent_t event;
    cudaDeviceProp properties;
    cudaFuncAttributes attributes;
    cudaPointerAttributes pointer;
    cudaStreamCreate(&stream), cudaEventCreate(&event);
    LAUNCH(launch(device));
    SAY(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SAY(cudaDeviceSynchronize());
    SAY(cudaMalloc(&p, 8));
    SAY(cudaMallocHost(&p, 8));
    SAY(cudaMemcpy(&n, device, 4, D2H));
    SAY(cudaMemset(device, 0, 4));
    LAUNCH(nothing<<<1, 1>>>());
    SAY(cudaStreamQuery(stream));
    SAY(cudaEventRecord(event));
    SAY(cudaEventDestroy(event));
    SAY(cudaStreamDestroy(stream));
    SAY(cudaFree(device));
    SAY(cudaGetDevice(&n));
    SAY(cudaSetDevice(0));
    SAY(cudaGetDeviceProperties(&properties, 0));
    SAY(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 0));
    SAY(cudaDeviceGetLimit(&size, cudaLimitStackSize));
    SAY(cudaMemGetInfo(&size, &size));
    SAY(cudaFuncGetAttributes(&attributes, nothing));
    SAY(cudaPointerGetAttributes(&pointer, device));
    SAY(cudaDeviceReset());
}

static void first_error(void (*launch)(char *))
{
    int n;
    char *device = allocate(8);
    LAUNCH(launch(device));
    SAY(cudaMemcpy(&n, device, 4, D2H));
}
