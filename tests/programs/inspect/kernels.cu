// Kernels of every kind that `list` and `show` must tell apart. They are never run.
#include <cstdio>

__device__ __forceinline__ int inner(int x, int *p)
{
    p[x] = 4; // inner store
    return 3 * x + 1;
}

__device__ __forceinline__ int outer(int x, int *p)
{
    return inner(x, p) ^ p[5]; // outer call
}

__device__ __noinline__ int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); // recursion
}

__global__ void tile(int *p) // tile
{
    __shared__ int staged[100];
    staged[threadIdx.x] = outer(threadIdx.x, p); // tile call
    __syncthreads();
    p[threadIdx.x] = staged[p[1]]; // tile store
}

__global__ void tile2(int *p) // tile2
{
    printf("%d\n", fibonacci(*p));
}

__global__ void histogram(int *p)
{
    int counts[64] = {};
    for (int i = 0; i < p[0]; i++)
        counts[p[i] & 63]++;
    *p = counts[p[1]];
}

__global__ void scale(float *p, int n)
{
    p[n] *= 2;
}

__global__ void scale(double *p, int n)
{
    p[n] *= 2;
}

extern "C" __global__ void plain_c(int *p)
{
    asm volatile("add.cc.u32 %0, %0, 1;\n\taddc.u32 %1, %1, 0;" : "+r"(p[0]), "+r"(p[1])); // asm
}

namespace left {
__global__ void step(int *p)
{
    --*p;
}
} // namespace left

namespace right {
__global__ void step(int *p)
{
    ++*p;
}
} // namespace right

namespace {
__global__ void hidden(int *p)
{
    extern __shared__ int dynamic[];
    *p = dynamic[3];
}
} // namespace

template <typename T, int N, bool Exact> __global__ void fill(T *p)
{
    p[N] = Exact;
}

template <typename F> __global__ void apply(F f, int *p)
{
    *p = f(*p);
}

void prepare(int *p)
{
    apply<<<1, 1>>>([] __device__(int x) { return x * 5; }, p);
}

int main()
{
    int *p = nullptr;
    hidden<<<1, 1>>>(p);
    fill<int, 4, true><<<1, 1>>>(p);
    apply<<<1, 1>>>([] __device__(int x) { return x + 1; }, p);
    apply<<<1, 1>>>([=] __host__ __device__(int x) { return x + p[2]; }, p);
}
