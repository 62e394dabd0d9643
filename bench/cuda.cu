// The benchmark's kernels through the CUDA runtime.
#include "kernels.h"
#include "workloads.h"

static void must(cudaError_t status)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

static double run(size_t index, float *buffers[3], size_t count)
{
    void (*const kernels[])(const float *, const float *, float *, int) = {
        saxpy, stencil, matmul, tiled, reduce, histogram, mandelbrot, nbody};
    size_t size = count * sizeof(float);
    float *device[3];
    for (int i = 0; i < 3; i++) {
        must(cudaMalloc(&device[i], size));
        must(cudaMemcpy(device[i], buffers[i], size, cudaMemcpyHostToDevice));
    }
    double best = 1e30;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        kernels[index]<<<count / BLOCK_SIZE, BLOCK_SIZE>>>(device[0], device[1], device[2],
                                                           workloads[index].n);
        must(cudaGetLastError());
        must(cudaDeviceSynchronize());
        double seconds = now() - start;
        best = round > 0 && seconds < best ? seconds : best;
    }
    must(cudaMemcpy(buffers[2], device[2], size, cudaMemcpyDeviceToHost));
    for (int i = 0; i < 3; i++)
        must(cudaFree(device[i]));
    return best;
}
