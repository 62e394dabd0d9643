// Prints the microseconds that a launch of an empty kernel takes, for a few shapes of grid.
#include <algorithm>
#include <chrono>
#include <cstdio>

__global__ void empty() {}

static void measure(int blocks, int threads)
{
    constexpr int ROUNDS = 9, LAUNCHES = 2000;
    double rounds[ROUNDS];
    for (double &microseconds : rounds) {
        auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < LAUNCHES; i++)
            empty<<<blocks, threads>>>();
        cudaDeviceSynchronize();
        std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
        microseconds = taken.count() / LAUNCHES;
    }
    std::sort(rounds, rounds + ROUNDS);
    printf("<<<%d, %d>>>\t%.3f\n", blocks, threads, rounds[ROUNDS / 2]);
}

int main()
{
    measure(1, 1);
    measure(1, 256);
    measure(16, 256);
}
