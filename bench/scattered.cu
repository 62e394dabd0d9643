// What a profile finds hardest: loops of accesses that have no pattern, and a flood of launches.
// Prints each one's seconds and a checksum, as cuda.cu does.
#include <chrono>
#include <cstdio>

constexpr int THREADS = 256, WORDS = 1024, STEPS = 150000;

__global__ void chase_shared(int *out)
{
    __shared__ int next[WORDS];
    for (int i = threadIdx.x; i < WORDS; i += THREADS)
        next[i] = i * i * 2654435761u >> 22;
    __syncthreads();
    int at = threadIdx.x;
    for (int i = 0; i < STEPS; i++)
        at = next[(at + i + threadIdx.x) % WORDS];
    out[threadIdx.x] = at;
}

__global__ void gather_global(int *out, const int *__restrict__ table)
{
    int sum = 0;
    for (int i = 0; i < STEPS; i++)
        sum += table[(threadIdx.x + i) * (i * 2654435761u) >> 22];
    out[threadIdx.x] = sum;
}

__global__ void touch(int *out)
{
    *out = 1;
}

template <typename Work> static void measure(const char *name, const int *out, Work work)
{
    auto start = std::chrono::steady_clock::now();
    work();
    cudaDeviceSynchronize();
    std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    printf("%s\t%.6f\t%d\n", name, taken.count(), *out);
}

int main()
{
    int *out, *table;
    cudaMallocManaged(&out, THREADS * sizeof *out);
    cudaMalloc(&table, WORDS * sizeof *table);
    cudaMemset(table, 0, WORDS * sizeof *table);
    measure("chase", out, [&] { chase_shared<<<1, THREADS>>>(out); });
    measure("gather", out, [&] { gather_global<<<1, THREADS>>>(out, table); });
    measure("launches", out, [&] {
        for (int i = 0; i < 20000; i++)
            touch<<<1, 1>>>(out);
    });
    cudaFree(out);
    cudaFree(table);
}
