// Prints the microseconds that a launch takes: queued, waited for, and with an allocation of its own.
#include <chrono>
#include <cstdio>

__global__ void touch(int *word)
{
    *word = 1;
}

template <typename Step> static void time_steps(int count, Step step)
{
    step();
    cudaDeviceSynchronize();
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < count; i++)
        step();
    cudaDeviceSynchronize();
    std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
    printf("%8.1f", taken.count() / count);
}

int main()
{
    int *word;
    cudaMalloc(&word, sizeof *word);
    time_steps(20000, [&] { touch<<<1, 1>>>(word); });
    time_steps(20000, [&] {
        touch<<<1, 1>>>(word);
        cudaDeviceSynchronize();
    });
    time_steps(1000, [] {
        int *own;
        cudaMalloc(&own, sizeof *own);
        touch<<<1, 1>>>(own);
        cudaFree(own);
    });
    cudaFree(word);
}
