/* Runs the kernel of squares.cu from its PTX, so that building it takes no CUDA toolkit. */
#include "cuda_lite.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    COUNT = 100,
    BLOCK = 64,
};

static void check(int error)
{
    if (error) {
        fprintf(stderr, "squares: %s\n", cudaGetErrorString(error));
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: squares squares.ptx\n", stderr);
        return EXIT_FAILURE;
    }
    void *library, *kernel, *device_results;
    check(cudaLibraryLoadFromFile(&library, argv[1], NULL, NULL, 0, NULL, NULL, 0));
    check(cudaLibraryGetKernel(&kernel, library, "squares"));

    int results[COUNT], count = COUNT;
    check(cudaMalloc(&device_results, sizeof results));
    struct dim3 grid = {(COUNT + BLOCK - 1) / BLOCK, 1, 1}, block = {BLOCK, 1, 1};
    check(cudaLaunchKernel(kernel, grid, block, (void *[]){&device_results, &count}, 0, NULL));
    check(cudaMemcpy(results, device_results, sizeof results, cudaMemcpyDeviceToHost));
    printf("the last square is %d\n", results[COUNT - 1]);

    check(cudaFree(device_results));
    check(cudaLibraryUnload(library));
    return EXIT_SUCCESS;
}
