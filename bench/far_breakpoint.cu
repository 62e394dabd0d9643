// The benchmark's kernels, and after them an empty one for a debugger to stop in.
#define main run_workloads
#include "cuda.cu"
#undef main

__global__ void last() {}

int main(int argc, char **argv)
{
    run_workloads(argc, argv);
    last<<<1, 1>>>();
    must(cudaDeviceSynchronize());
}
