// The kernels of calls.cu, and how it prints.
#pragma once

#include <atomic>
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

#include <cuda_runtime.h>
#include <sys/wait.h>
#include <unistd.h>

extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();

// Also shows whether the result became the thread's last error, and clears that.
static void say(const char *call, cudaError_t result)
{
    cudaError_t last = cudaGetLastError();
    printf("%s: %s", call, cudaGetErrorName(result));
    if (last != result)
        printf(", last %s", cudaGetErrorName(last));
    printf("\n");
}

#define SAY(...) say(#__VA_ARGS__, (__VA_ARGS__))
#define LAUNCH(...) ((__VA_ARGS__), say(#__VA_ARGS__, cudaPeekAtLastError()))
#define SHOW(...) printf("  %s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

// Borrows a lambda for the length of a call. Each std::function would add much to the compile time.
template <class> struct Lambda;
template <class Result, class... Arguments> struct Lambda<Result(Arguments...)> {
    const void *closure;
    Result (*call)(const void *, Arguments...);
    template <class F> static Result call_as(const void *closure, Arguments... arguments)
    {
        return (*(const F *)closure)(arguments...);
    }
    template <class F> Lambda(const F &lambda) : closure(&lambda), call(call_as<F>)
    {
    }
    Result operator()(Arguments... arguments) const
    {
        return call(closure, arguments...);
    }
};

constexpr auto H2H = cudaMemcpyHostToHost, H2D = cudaMemcpyHostToDevice;
constexpr auto D2H = cudaMemcpyDeviceToHost, D2D = cudaMemcpyDeviceToDevice;
constexpr auto ANY = cudaMemcpyDefault;

#if CUDART_VERSION >= 13000
constexpr cudaMemLocation GPU = {cudaMemLocationTypeDevice, 0};
#else
constexpr int GPU = 0;
#endif

__device__ int table[4] = {1, 2, 3, 4};
__constant__ int factor = 5;
__managed__ int tally = 3;

struct Odd {
    char c;
    double d;
};

__global__ void nothing()
{
}
__global__ void store(int *to, int value)
{
    *to = value;
}
__global__ void scale()
{
    table[threadIdx.x] *= factor;
}
__global__ void mixed(char a, Odd b, short c, int *to)
{
    *to = a + b.c + int(b.d) + c;
}
__global__ void __launch_bounds__(128) bounded()
{
}
__global__ void count()
{
    atomicAdd(&tally, 1);
}
__global__ void take(void **to)
{
    *to = malloc(8);
}
__device__ __noinline__ void give_back(void *block)
{
    free(block);
}
__global__ void give(void *block)
{
    give_back(block);
}
__global__ void trap()
{
    __trap();
}
__global__ void fail(int unless)
{
    assert(unless);
}
__global__ void mumble(bool is_heard)
{
    if (is_heard)
        printf("hm\n");
}

__global__ void staged(int *to)
{
    __shared__ volatile int stage[1000];
    stage[threadIdx.x] = 1;
    __syncthreads();
    *to = stage[0];
}

// It wants more registers than it may have, so it gets exactly that many.
template <int REGISTERS> __global__ void __maxnreg__(REGISTERS) reverse(volatile float *data)
{
    float held[180];
#pragma unroll
    for (int i = 0; i < 180; i++)
        held[i] = data[i];
#pragma unroll
    for (int i = 0; i < 180; i++)
        data[i] = held[179 - i];
}

__global__ void await(volatile int *flag, int *to)
{
    while (!*flag) {
    }
    *to = *flag;
}

static const char PTX[] = R"(
.version 8.0
.target sm_75
.address_size 64
.visible .global .align 4 .u32 counter = 40;
.visible .entry add(.param .u32 amount)
{
    .reg .u32 %r<2>;
    ld.param.u32 %r0, [amount];
    atom.global.add.u32 %r1, [counter], %r0;
    ret;
}
)";

template <class T = char> static T *allocate(size_t size)
{
    T *pointer = nullptr;
    cudaMalloc(&pointer, size);
    cudaMemset(pointer, 0, size);
    return pointer;
}

template <class T> static T fetch(const T *pointer)
{
    T value = 0;
    cudaMemcpy(&value, pointer, sizeof value, D2H);
    return value;
}

static int *pinned(size_t count = 1)
{
    int *pointer;
    cudaMallocHost(&pointer, count * sizeof(int));
    return (int *)memset(pointer, 0, count * sizeof(int));
}

static cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking)
{
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, flags);
    return stream;
}

static cudaEvent_t new_event(unsigned flags = 0)
{
    cudaEvent_t event;
    cudaEventCreateWithFlags(&event, flags);
    return event;
}

static cudaError_t prefetch(void *managed, cudaStream_t stream)
{
#if CUDART_VERSION >= 13000
    return cudaMemPrefetchAsync(managed, 4, GPU, 0, stream);
#else
    return cudaMemPrefetchAsync(managed, 4, GPU, stream);
#endif
}
