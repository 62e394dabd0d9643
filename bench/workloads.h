/* The host side that the CUDA and the OpenCL build share: sizes, inputs and the result line. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    BLOCK_SIZE = 256,
    ROUNDS = 4, /* the first is not timed */
};

struct workload {
    const char *name;
    int n;
    int is_square; /* n is the side of an n x n problem */
};

#ifdef FOR_GPU
static const struct workload workloads[] = {
    {"saxpy", 1 << 28, 0},    {"stencil", 16384, 1},  {"matmul", 4096, 1},
    {"tiled", 4096, 1},       {"reduce", 1 << 28, 0}, {"histogram", 1 << 26, 0},
    {"mandelbrot", 16384, 1}, {"nbody", 1 << 17, 0},
};
#else
static const struct workload workloads[] = {
    {"saxpy", 1 << 24, 0},  {"stencil", 4096, 1},      {"matmul", 512, 1},      {"tiled", 512, 1},
    {"reduce", 1 << 23, 0}, {"histogram", 1 << 23, 0}, {"mandelbrot", 1024, 1}, {"nbody", 8192, 0},
};
#endif

/* Runs workloads[index] on two inputs and a zeroed output, and returns its least seconds. */
static double run(size_t index, float *buffers[3], size_t count);

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static float next_input(unsigned *seed)
{
    *seed = *seed * 1664525u + 1013904223u;
    return (float)(*seed >> 8) / (1 << 24);
}

static void measure(size_t index)
{
    const struct workload *workload = &workloads[index];
    size_t count = (size_t)workload->n * (workload->is_square ? (size_t)workload->n : 1);
    float *memory = (float *)calloc(3 * count, sizeof(float));
    float *buffers[3] = {memory, memory + count, memory + 2 * count};
    unsigned seed = 1;
    for (size_t i = 0; i < count; i++) {
        buffers[0][i] = next_input(&seed);
        buffers[1][i] = next_input(&seed);
    }

    double seconds = run(index, buffers, count), checksum = 0;
    int holds_counts = strcmp(workload->name, "histogram") == 0;
    for (size_t i = 0; i < count; i++) {
        int whole;
        memcpy(&whole, &buffers[2][i], sizeof whole);
        checksum += (holds_counts ? (double)whole : buffers[2][i]) * (double)(1 + i % 7);
    }
    printf("%s\t%.6f\t%.6e\n", workload->name, seconds, checksum);
    free(memory);
}

/* The arguments name the kernels to run; with none, all do. */
int main(int argc, char **argv)
{
    for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++) {
        int is_wanted = argc == 1;
        for (int word = 1; word < argc; word++)
            is_wanted |= strcmp(argv[word], workloads[i].name) == 0;
        if (is_wanted)
            measure(i);
    }
    return 0;
}
