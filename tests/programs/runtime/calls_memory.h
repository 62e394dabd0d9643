// The subjects of calls.cu that are about memory.
#pragma once

#include "calls_common.h"

static void allocations()
{
    char *p = (char *)1, *host, *managed, own[64];
    size_t pitch, before, after, total;
    SAY(cudaMalloc(&p, 0)), SHOW(p);
    SAY(cudaMalloc((void **)nullptr, 1));
    p = (char *)1, SAY(cudaMalloc(&p, size_t(1) << 50)), SHOW(p);
    SAY(cudaMalloc(&p, ~size_t(0)));
    SAY(cudaMemGetInfo(&before, &total)), SHOW(total >> 30);
    SAY(cudaMalloc(&p, 64 << 20)), SHOW(uintptr_t(p) % 512);
    SAY(cudaMemGetInfo(&after, &total)), SHOW(before - after);
    SAY(cudaMemGetInfo(nullptr, nullptr));
    SAY(cudaFree(p + 1));
    SAY(cudaFreeHost(p));
    SAY(cudaFree(p));
    SAY(cudaFree(p));
    SAY(cudaFree(nullptr));
    SAY(cudaFree(own));
    SAY(cudaFreeHost(nullptr));
    SAY(cudaFreeHost(own));
    for (size_t width : {0, 1, 512, 513})
        SAY(cudaMallocPitch(&p, &pitch, width, 3)), SHOW(pitch), SHOW(!p), cudaFree(p);
    SAY(cudaMallocPitch(&p, &pitch, 8, 0)), SHOW(pitch), SHOW(!p);
    SAY(cudaMallocPitch(&p, &pitch, size_t(1) << 30, size_t(1) << 40));
    cudaPitchedPtr box;
    SAY(cudaMalloc3D(&box, {100, 3, 2})), SHOW(box.pitch), SHOW(box.xsize), SHOW(box.ysize);
    SAY(cudaFree(box.ptr));
    host = (char *)1, SAY(cudaMallocHost(&host, 0)), SHOW(host);
    SAY(cudaHostAlloc(&host, 8, 64));
    SAY(cudaMallocHost(&host, 100)), SHOW(uintptr_t(host) % 256);
    SAY(cudaFree(host));
    SAY(cudaFreeHost(host + 1));
    SAY(cudaFreeHost(host));
    managed = (char *)1, SAY(cudaMallocManaged(&managed, 0)), SHOW(managed);
    SAY(cudaMallocManaged(&managed, 8, 0));
    SAY(cudaMallocManaged(&managed, 100)), SHOW(uintptr_t(managed) % 256);
    SAY(cudaFreeHost(managed));
    SAY(cudaFreeAsync(managed, 0));
    SAY(cudaFree(managed));
    SAY(cudaGetSymbolAddress((void **)&p, table));
    SAY(cudaFree(p));
    SAY(cudaMallocAsync(&p, 0, 0)), SHOW(p);
    SAY(cudaMallocAsync(&p, 100, 0));
    SAY(cudaFreeAsync(p, 0));
    SAY(cudaFreeAsync(p, 0));
    SAY(cudaFreeAsync(nullptr, 0));
    SAY(cudaFreeAsync(own, 0));
    SAY(cudaMallocAsync(&p, 100, 0));
    SAY(cudaFree(p));
    SAY(cudaFreeAsync(allocate(8), 0));
}

static void describe(const char *what, const void *pointer)
{
    cudaPointerAttributes a = {};
    cudaError_t result = cudaPointerGetAttributes(&a, pointer);
    auto word = [&](void *p) { return !p ? "null" : p == pointer ? "same" : "other"; };
    printf("%s: %s, type %d on %d, device pointer %s, host pointer %s\n", what,
           cudaGetErrorName(result), a.type, a.device, word(a.devicePointer), word(a.hostPointer));
}

static void pointers()
{
    char *device = allocate(100), *own = (char *)aligned_alloc(4096, 8192), *host, *managed, *p;
    unsigned flags = 0;
    cudaHostAlloc(&host, 100, cudaHostAllocPortable);
    cudaMallocManaged(&managed, 100);
    cudaGetSymbolAddress((void **)&p, table);
    describe("null", nullptr);
    describe("own", own);
    describe("device", device + 5);
    describe("pinned", host + 5);
    describe("managed", managed + 5);
    describe("variable", p);
    SAY(cudaHostGetFlags(&flags, host)), SHOW(flags);
    SAY(cudaHostGetFlags(&flags, own));
    SAY(cudaHostGetFlags(&flags, device));
    SAY(cudaHostGetDevicePointer(&p, host + 5, 0)), SHOW(p - host);
    SAY(cudaHostGetDevicePointer(&p, host, 1));
    SAY(cudaHostGetDevicePointer(&p, own, 0));
    SAY(cudaHostGetDevicePointer(&p, device, 0));
    SAY(cudaHostGetDevicePointer(&p, managed, 0));
    SAY(cudaHostUnregister(own));
    SAY(cudaHostUnregister(host));
    SAY(cudaHostRegister(nullptr, 8, 0));
    SAY(cudaHostRegister(own, 0, 0));
    SAY(cudaHostRegister(own, 8, 64));
    SAY(cudaHostRegister(host, 8, 0));
    SAY(cudaHostRegister(device, 8, 0));
    SAY(cudaHostRegister(own, 4096, 0));
    SAY(cudaHostRegister(own + 8, 8, 0));
    SAY(cudaHostGetFlags(&flags, own)), SHOW(flags);
    describe("registered", own + 5);
    SAY(cudaHostGetDevicePointer(&p, own, 0));
    store<<<1, 1>>>((int *)p, 7);
    SAY(cudaDeviceSynchronize()), SHOW(*(int *)own);
    SAY(cudaFreeHost(own));
    SAY(cudaHostUnregister(own + 8));
    SAY(cudaHostUnregister(own));
#if CUDART_VERSION >= 13000
    cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0}, other = {cudaMemLocationTypeDevice, 1};
    cudaMemLocation cpu = {cudaMemLocationTypeHost, 0};
#else
    int gpu = 0, other = 1, cpu = cudaCpuDeviceId;
#endif
    SAY(cudaMemPrefetchAsync(managed, 100, gpu, 0));
    SAY(cudaMemPrefetchAsync(managed, 100, cpu, 0));
    SAY(cudaMemPrefetchAsync(managed, 100, other, 0));
    SAY(cudaMemPrefetchAsync(managed, 0, gpu, 0));
    SAY(cudaMemPrefetchAsync(managed, 1 << 24, gpu, 0));
    SAY(cudaMemPrefetchAsync(device, 100, gpu, 0));
    SAY(cudaMemPrefetchAsync(own, 100, gpu, 0));
    SAY(cudaMemAdvise(managed, 100, cudaMemAdviseSetReadMostly, other));
    SAY(cudaMemAdvise(managed, 100, cudaMemAdviseSetPreferredLocation, cpu));
    SAY(cudaMemAdvise(managed, 100, cudaMemAdviseSetAccessedBy, other));
    SAY(cudaMemAdvise(managed, 100, cudaMemoryAdvise(9), gpu));
    SAY(cudaMemAdvise(device, 100, cudaMemAdviseSetReadMostly, gpu));
    SAY(cudaStreamAttachMemAsync(0, managed, 0, cudaMemAttachHost));
    SAY(cudaStreamAttachMemAsync(0, managed, 0, cudaMemAttachSingle));
    SAY(cudaStreamAttachMemAsync(0, managed, 8, cudaMemAttachGlobal));
    SAY(cudaStreamAttachMemAsync(0, device, 0, cudaMemAttachGlobal));
    cudaFree(device);
    describe("freed", device);
    free(own);
}

static void directions()
{
    char own[16] = {}, *pinned, *managed;
    cudaMallocHost(&pinned, 16);
    cudaMallocManaged(&managed, 16);
    const char *names[] = {"own", "pinned", "managed", "device"};
    char *places[] = {own, pinned, managed, allocate(16)};
    for (int from = 0; from < 4; from++) {
        for (int to = 0; to < 4; to++) {
            printf("%s to %s:", names[from], names[to]);
            for (auto kind : {H2H, H2D, D2H, D2D, ANY})
                printf(" %d", cudaMemcpy(places[to] + 8, places[from], 8, kind));
            printf("\n");
        }
        printf("memset of %s: %d\n", names[from], cudaMemset(places[from], 0, 8));
    }
}

static void copies()
{
    char *a = allocate(400), *b = allocate(400), own[800] = "abcdefghijklmnopqrstuvwxyz", *pinned;
    cudaMallocHost(&pinned, 400);
    SAY(cudaMemcpy(a, own, 400, H2D));
    SAY(cudaMemcpy(b, a + 2, 398, D2D)), SHOW(fetch(b));
    SAY(cudaMemcpyPeer(b, 0, a + 3, 0, 4)), SHOW(fetch(b));
    SAY(cudaMemcpyPeer(b, 1, a, 0, 4));
    SAY(cudaMemcpy(a, own, 401, H2D));
    SAY(cudaMemcpy(own, a + 1, 400, D2H));
    SAY(cudaMemcpyAsync(own, a, 800, D2H));
    SAY(cudaMemcpy(pinned, own, 800, H2H));
    SAY(cudaMemcpy(allocate(800), pinned, 800, H2D));
    SAY(cudaMemcpy(a, own, 4, cudaMemcpyKind(9)));
    SAY(cudaMemcpy(nullptr, nullptr, 0, H2D));
    SAY(cudaMemcpy(nullptr, own, 4, H2D));
    SAY(cudaMemcpy(a, nullptr, 4, H2D));
    SAY(cudaMemcpy(nullptr, a, 4, D2H));
    SAY(cudaMemset(a, 0x141, 400)), SHOW(fetch(a + 399));
    SAY(cudaMemset(a, 0, 401));
    SAY(cudaMemset(nullptr, 0, 0));
    SAY(cudaMemset(nullptr, 0, 4));
    cudaFree(b);
    SAY(cudaMemcpy(b, own, 4, H2D));
    SAY(cudaMemcpy(own, b, 4, D2H));
    SAY(cudaMemset(b, 0, 4));

    int values[4] = {9, 8, 7, 6};
    size_t size;
    void *address;
    SAY(cudaGetSymbolSize(&size, table)), SHOW(size);
    SAY(cudaGetSymbolSize(&size, values));
    SAY(cudaGetSymbolAddress(&address, values));
    SAY(cudaMemcpyToSymbol(table, values, 8, 4));
    SAY(cudaMemcpyToSymbolAsync(factor, values + 3, 4));
    scale<<<1, 4>>>();
    SAY(cudaMemcpyFromSymbol(values, table, 16)), SHOW(values[0]), SHOW(values[2]);
    SAY(cudaMemcpyFromSymbol(a, table, 4, 12, D2D)), SHOW(fetch((int *)a));
    SAY(cudaMemcpyToSymbol(table, values, 16, 4));
    SAY(cudaMemcpyToSymbol(table, values, 4, size_t(1) << 40));
    SAY(cudaMemcpyToSymbol(table, values, 4, 0, D2H));
    SAY(cudaMemcpyFromSymbol(values, table, 4, 0, H2D));
    SAY(cudaMemcpyToSymbol(values, values, 4));
    SAY(cudaMemcpyToSymbol(values, values, 0));
    SAY(cudaMemcpyToSymbol("table", values, 4));
}

static void managed_variables()
{
    int value, *address;
    SHOW(tally);
    count<<<1, 4>>>();
    SAY(cudaMemcpyFromSymbol(&value, tally, 4)), SHOW(value);
    SAY(cudaGetSymbolAddress((void **)&address, tally)), SHOW(address == &tally);
    describe("tally", &tally);
}

static void heap()
{
    char own[8], **cell = allocate<char *>(8);
    take<<<1, 1>>>((void **)cell);
    char *block = fetch(cell);
    describe("block", block);
    SAY(cudaMemcpy(own, block, 4, D2H));
    SAY(cudaFree(block));
}

static void dump(const char *device)
{
    char text[65] = {};
    cudaMemcpy(text, device, 64, D2H);
    puts(text);
}

static void boxes()
{
    char *a = allocate(64), own[128] = "abcdefghijklmnopqrstuvwxyz0123456789";
    cudaMemset(a, '.', 64);
    SAY(cudaMemcpy2D(a, 8, own, 4, 3, 2, H2D)), dump(a);
    SAY(cudaMemcpy2D(a, 30, own, 4, 4, 3, H2D)), dump(a);
    SAY(cudaMemcpy2D(a, 31, own, 4, 4, 3, H2D));
    SAY(cudaMemcpy2D(a, 2, own, 4, 3, 2, H2D));
    SAY(cudaMemcpy2D(a, 8, own, 2, 3, 2, H2D));
    SAY(cudaMemcpy2D(a, 2, own, 2, 3, 1, H2D));
    SAY(cudaMemcpy2D(a, 2, own, 2, 3, 0, H2D));
    SAY(cudaMemcpy2D(a, 0, own, 0, 3, 1, H2D));
    SAY(cudaMemset2D(a, 16, '-', 2, 4)), dump(a);
    SAY(cudaMemset2D(a, 16, '-', 2, 5));
    SAY(cudaMemset2D(a, 2, '-', 3, 2));
    SAY(cudaMemset2D(a, 2, '-', 3, 1));
    cudaPitchedPtr box = {a, 8, 8, 4};
    SAY(cudaMemset3D(box, '+', {3, 2, 2})), dump(a);
    SAY(cudaMemset3D(box, '+', {3, 2, 3}));
    SAY(cudaMemset3D(box, '+', {9, 2, 1}));
    SAY(cudaMemset3D(box, '+', {3, 5, 1}));
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = {own, 4, 4, 3}, copy.srcPos = {1, 1, 0};
    copy.dstPtr = box, copy.dstPos = {4, 2, 0};
    copy.extent = {3, 2, 2}, copy.kind = H2D;
    SAY(cudaMemcpy3D(&copy)), dump(a);
    copy.dstPos = {4, 2, 1}, SAY(cudaMemcpy3D(&copy));
    copy.dstPos = {6, 0, 0}, SAY(cudaMemcpy3D(&copy));
    copy.dstPos = {}, copy.extent = {3, 4, 2}, SAY(cudaMemcpy3D(&copy));
    copy.srcPos = {}, copy.extent = {5, 2, 2}, SAY(cudaMemcpy3D(&copy));
    copy.extent = {3, 2, 0}, SAY(cudaMemcpy3DAsync(&copy));
    SAY(cudaMemcpy3D(nullptr));
}
