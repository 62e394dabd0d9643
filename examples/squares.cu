// The kernel of the example. squares.ptx was made from it, in this folder, with:
//
//     nvcc -ptx -lineinfo -arch=compute_75 squares.cu && sed -i "s|$PWD/||" squares.ptx
#include <cstdio>

extern "C" __global__ void squares(int *results, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i > count) // The bug: this should be >=.
        return;
    results[i] = i * i;
    if (i % 32 == 0)
        printf("block %d, thread %d: %d squared is %d\n", blockIdx.x, threadIdx.x, i, i * i);
}
