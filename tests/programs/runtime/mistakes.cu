// What the api and leak checks must report, and what they must not. The first argument chooses.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>

#include <cuda.h>
#include <dlfcn.h>
#include <unistd.h>

__device__ int table[4];

__global__ void nothing()
{
}
__global__ void trap()
{
    __trap();
}
__global__ void greet()
{
    printf("hello\n");
}
__global__ void set(int *to)
{
    *to = 1;
}

__global__ void await(volatile int *flag)
{
    while (!*flag) {
    }
}

__global__ void await_ten_seconds(volatile int *flag)
{
    for (int i = 0; i < 10000 && !*flag; i++)
        __nanosleep(1000000);
    printf("%d\n", *flag);
}

__global__ void take(void **to)
{
    to[threadIdx.x] = malloc(24); // heap
}

static void say(cudaError_t error)
{
    puts(cudaGetErrorName(error));
}

// For longer than the patience with work that gets nowhere.
static void dawdle(void *)
{
    usleep(300000);
}

static void launches()
{
    for (int width = 33; width < 36; width++)
        nothing<<<1, dim3(width, 32)>>>(); // threads
    nothing<<<0, 1>>>();                   // empty
    nothing<<<1, 1, 65536>>>();            // shared
    say(cudaGetLastError());
}

static void copies()
{
    char host[800] = {}, *device;
    cudaMalloc(&device, 400);                                                // allocated
    cudaMemcpy(host, device, 800, cudaMemcpyDeviceToHost);                   // long
    cudaMemset(device + 396, 0, 8);                                          // offset
    cudaMemcpy(host, device, 4, cudaMemcpyHostToDevice);                     // direction
    cudaMemcpyToSymbol(table, host, 20);                                     // variable
    cudaMemcpy2D(device, size_t(1) << 63, host, 4, 4, 3, cudaMemcpyDefault); // wraps
    cudaMemcpy(device, (void *)4096, 4, cudaMemcpyHostToDevice);             // unmapped
    char *mapped;
    cudaHostGetDevicePointer(&mapped, host, 0); // pageable
    cudaFree(device);
    cudaMemcpy(device, host, 4, cudaMemcpyHostToDevice); // freed
    cudaFree(device);                                    // twice
}

// Another stream frees the memory while the copy and the memset wait their turn.
static void overtaken()
{
    int *flag, *memory;
    cudaStream_t slow, fast;
    cudaStreamCreate(&slow);
    cudaStreamCreate(&fast);
    cudaMalloc(&memory, 4);
    cudaMallocHost(&flag, 8);
    *flag = 0;
    await<<<1, 1, 0, slow>>>(flag);
    cudaMemsetAsync(memory, 0, 4, slow);                           // late memset
    cudaMemcpyAsync(flag + 1, memory, 4, cudaMemcpyDefault, slow); // late copy
    cudaFreeAsync(memory, fast);
    *flag = 1;
    cudaFreeHost(flag);
}

// Together they are more than the device has.
static void queued_frees()
{
    static int flag;
    size_t before, after, total;
    cudaHostRegister(&flag, 4, 0);
    await<<<1, 1>>>(&flag);
    cudaMemGetInfo(&before, &total);
    for (size_t sum = 0; sum < 2 * total; sum += 1 << 30) {
        int *memory;
        cudaMallocAsync(&memory, 1 << 30, 0);
        set<<<1, 1>>>(memory);
        cudaFreeAsync(memory, 0);
    }
    flag = 1;
    cudaDeviceSynchronize();
    cudaMemGetInfo(&after, &total);
    say(before == after ? cudaGetLastError() : cudaErrorUnknown);
}

static void handles()
{
    cudaStream_t stream, next;
    cudaEvent_t event;
    cudaStreamCreate(&stream);
    cudaStreamDestroy(stream);
    cudaStreamCreate(&next);
    cudaEventCreate(&event);
    nothing<<<1, 1, 0, stream>>>();             // destroyed
    cudaStreamQuery(cudaStream_t(&event));      // made up
    cudaStreamSynchronize(cudaStream_t(event)); // other kind
    cudaDeviceReset();
    cudaEventRecord(event); // after reset
}

static void questions()
{
    int *flag, value;
    unsigned flags;
    void *huge;
    cudaMallocHost(&flag, 4);
    *flag = 0;
    await<<<1, 1>>>(flag);
    say(cudaStreamQuery(0));
    *flag = 1;
    say(cudaMalloc(&huge, size_t(1) << 50));
    say(cudaDeviceGetAttribute(&value, cudaDeviceAttr(999), 0));
    say(cudaHostGetFlags(&flags, &value));
    cudaHostRegister(&value, 4, 0);
    say(cudaHostRegister(&value, 4, 0));
    cudaFreeHost(flag);
}

static void leaks()
{
    void *last, **cells;
    for (volatile int i = 0; i < 3; i++)
        cudaMalloc(&last, 100 + i); // loop
    cudaFree(last);
    cudaMallocHost(&last, 1);      // pinned
    cudaMallocManaged(&cells, 64); // managed
    take<<<1, 8>>>(cells);
    cudaMemcpyToSymbol(table, &last, 4);
}

// Constructed before the device comes up, and destroyed after main.
static struct Owner {
    void *memory;
    ~Owner()
    {
        if (memory)
            say(cudaFree(memory));
    }
} owner;

static void plugin(const char *path)
{
    const void *kernel;
    for (int round = 0; round < 2; round++) {
        void *library = dlopen(path, RTLD_NOW);
        auto count = (int (*)())dlsym(library, "plugin_count");
        kernel = ((const void *(*)())dlsym(library, "plugin_kernel"))();
        count();
        printf("%d\n", count());
        dlclose(library);
    }
    cudaLaunchKernel(kernel, 1, 1, nullptr); // closed
}

// Built with --default-stream per-thread, neither thread's stream 0 waits for the other's.
static void own_streams()
{
    int *flag;
    cudaMalloc(&flag, 4);
    cudaMemset(flag, 0, 4);
    cudaStreamSynchronize(0);
    await<<<1, 1>>>(flag);
    std::thread([=] { set<<<1, 1>>>(flag), say(cudaStreamSynchronize(0)); }).join();
    say(cudaFree(flag));
}

#define DRIVER(name) ((decltype(&name))dlsym(dlopen("libcuda.so.1", RTLD_NOW), #name))

static void context_wait()
{
    static int flag;
    cudaStream_t first, second;
    cudaEvent_t event;
    CUcontext context;
    void *managed;
    cudaHostRegister(&flag, 4, 0);
    cudaMallocManaged(&managed, 4);
    cudaStreamCreate(&first);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaEventCreate(&event);
    await<<<1, 1, 0, first>>>(&flag);
    cudaEventRecord(event, first);
    DRIVER(cuCtxGetCurrent)(&context);
    DRIVER(cuCtxWaitEvent)(context, event);
    DRIVER(cuStreamAttachMemAsync)(second, CUdeviceptr(managed), 0, CU_MEM_ATTACH_SINGLE);
    greet<<<1, 1, 0, second>>>();
    say(cudaStreamQuery(second));
    flag = 1;
    cudaFree(managed);
}

static void available_shared()
{
    cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 220000);
    cudaFuncSetAttribute(nothing, cudaFuncAttributePreferredSharedMemoryCarveout, 50);
    cudaDeviceReset();
    for (int blocks : {1, 2, 5, 16}) {
        size_t size;
        cudaOccupancyAvailableDynamicSMemPerBlock(&size, nothing, blocks, 128);
        printf("%zu\n", size);
    }
}

static void updatable()
{
    cudaLaunchAttribute attribute = {cudaLaunchAttributeDeviceUpdatableKernelNode};
    attribute.val.deviceUpdatableKernelNode.deviceUpdatable = 1;
    cudaLaunchConfig_t config = {2, 1, 0, 0, &attribute, 1};
    say(cudaLaunchKernelEx(&config, nothing));
}

static void load(const char *path)
{
    cudaLibrary_t library;
    cudaKernel_t kernel;
    say(cudaLibraryLoadFromFile(&library, path, nullptr, nullptr, 0, nullptr, nullptr, 0));
    say(cudaLibraryGetKernel(&kernel, library, "k"));
}

int main(int argc, char **argv)
{
    std::string subject = argv[1];
    static int flag;
    void *memory;
    if (subject == "launches")
        launches();
    if (subject == "copies")
        copies();
    if (subject == "overtaken")
        overtaken();
    if (subject == "queued-frees")
        queued_frees();
    if (subject == "handles")
        handles();
    if (subject == "questions")
        questions();
    if (subject == "leaks")
        leaks();
    if (subject == "plugin")
        plugin(argv[2]);
    if (subject == "own-streams")
        own_streams();
    if (subject == "context-wait")
        context_wait();
    if (subject == "available-shared")
        available_shared();
    if (subject == "visible") {
        say(cudaGetDeviceCount(&flag));
        printf("%d\n", DRIVER(cuInit)(0));
        greet<<<1, 1>>>();
        cudaGetLastError();
        say(cudaGetLastError());
    }
    if (subject == "updatable")
        updatable();
    if (subject == "load")
        load(argv[2]);
    if (subject == "destructor")
        cudaMalloc(&owner.memory, 8);
    if (subject == "reset")
        cudaMalloc(&memory, 8), cudaDeviceReset(); // swept
    if (subject == "gives-up")
        return cudaMalloc(&memory, 8), cudaSetDevice(1) ? 3 : 0;
    if (subject == "bad-free")
        cudaMalloc(&memory, 8), cudaFree(&memory);
    if (subject == "wrong-result")
        return cudaMalloc(&memory, 2), set<<<1, 1>>>((int *)memory), 1;
    if (subject == "fault") {
        cudaMalloc(&memory, 8);
        trap<<<1, 1>>>();
        cudaDeviceSynchronize();
        say(cudaFree(memory));
    }
    if (subject == "device") {
        cudaDeviceProp p;
        cudaGetDeviceProperties(&p, 0);
        printf("%d.%d %zu\n", p.major, p.minor, p.sharedMemPerBlockOptin);
        greet<<<1, 1>>>();
        nothing<<<1, 1>>>();
        say(cudaGetLastError());
    }
    if (subject == "reset-while-waiting") {
        static int *pinned;
        cudaMallocHost(&pinned, 4);
        *pinned = 0;
        await<<<1, 1>>>(pinned);
        greet<<<1, 1>>>();
        if (argc > 2)
            std::thread([] { dawdle(nullptr), *pinned = 1; }).detach();
        say(cudaDeviceReset());
        say(cudaDeviceSynchronize());
    }
    if (subject == "slow-host-function") {
        cudaLaunchHostFunc(0, dawdle, nullptr);
        greet<<<1, 1>>>();
    }
    if (subject == "exit-in-host-function") {
        cudaLaunchHostFunc(0, [](void *) { exit(0); }, nullptr);
        pause();
    }
    if (subject == "counted-sleeps") {
        cudaHostRegister(&flag, 4, 0);
        await_ten_seconds<<<1, 1>>>(&flag);
        dawdle(nullptr);
        flag = 1;
        cudaDeviceSynchronize();
    }
    for (int i = 0; subject == "many-streams" && i < 100000; i++) {
        cudaStream_t stream;
        cudaStreamCreate(&stream);
        cudaMallocAsync(&memory, 4, stream);
        cudaFreeAsync(memory, stream);
        cudaStreamDestroy(stream);
    }
    if (subject == "oversubscribed") {
        size_t available, total;
        cudaMemGetInfo(&available, &total);
        say(cudaMallocManaged(&memory, total + 4));
        set<<<1, 1>>>((int *)memory + total / 4);
        say(cudaFree(memory));
    }
    if (subject == "backlog") {
        cudaHostRegister(&flag, 4, 0);
        await<<<1, 1>>>(&flag);
        for (int i = 0; i < 3000; i++)
            nothing<<<1, 1>>>();
        flag = 1;
        say(cudaDeviceSynchronize());
    }
    if (subject == "exit") {
        cudaHostRegister(&flag, 4, 0);
        await<<<1, 1>>>(&flag);
        greet<<<1, 1>>>();
        flag = argc > 2;
    }
}
