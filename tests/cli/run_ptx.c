/*
 * run_ptx FILE BLOCKS THREADS: launches the kernel `test` of a PTX file on a buffer of zeros, and
 * prints the status and the first word of each thread. With it, tests of the engine need no nvcc.
 */
#include "cuda_lite.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 4)
        return EXIT_FAILURE;
    struct dim3 grid = {(unsigned)strtoul(argv[2], NULL, 10), 1, 1};
    struct dim3 block = {(unsigned)strtoul(argv[3], NULL, 10), 1, 1};
    size_t count = (size_t)grid.x * block.x;
    unsigned *words = calloc(count, sizeof *words);
    void *library, *kernel, *buffer = NULL;

    int error = cudaLibraryLoadFromFile(&library, argv[1], NULL, NULL, 0, NULL, NULL, 0);
    error = error ? error : cudaLibraryGetKernel(&kernel, library, "test");
    error = error ? error : cudaMalloc(&buffer, count * sizeof *words);
    error = error ? error : cudaLaunchKernel(kernel, grid, block, (void *[]){&buffer}, 0, NULL);
    error =
        error ? error : cudaMemcpy(words, buffer, count * sizeof *words, cudaMemcpyDeviceToHost);
    printf("%d", error);
    for (size_t i = 0; !error && i < count; i++)
        printf(" %u", words[i]);
    printf("\n");
    cudaFree(buffer);
    free(words);
    return EXIT_SUCCESS;
}
