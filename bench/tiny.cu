// The least that a CUDA program does, for timing a run from start to finish.
#include <cstdio>

__global__ void greet(int *answer)
{
    *answer = 42;
    printf("hello from the device\n");
}

int main()
{
    int *answer;
    cudaMalloc(&answer, sizeof *answer);
    greet<<<1, 1>>>(answer);
    cudaDeviceSynchronize();
    cudaFree(answer);
}
