/* The little of cuda_runtime_api.h that it takes to run PTX from C. */
#pragma once

#include <stddef.h>

struct dim3 {
    unsigned x, y, z;
};
enum {
    cudaMemcpyDeviceToHost = 2
};
int cudaLibraryLoadFromFile(void **library, const char *path, int *jit_options, void **jit_values,
                            unsigned jit_count, int *options, void **values, unsigned count);
int cudaLibraryGetKernel(void **kernel, void *library, const char *name);
int cudaLibraryUnload(void *library);
int cudaLaunchKernel(const void *kernel, struct dim3 grid, struct dim3 block, void **arguments,
                     size_t shared, void *stream);
int cudaMalloc(void **pointer, size_t size);
int cudaMemcpy(void *to, const void *from, size_t size, int kind);
int cudaFree(void *pointer);
const char *cudaGetErrorString(int error);
