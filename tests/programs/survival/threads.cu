// Keeps the engine's threads busy for ThreadSanitizer. No kernel races on its own memory.
#include <cassert>
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

enum { BLOCKS = 48, THREADS = 64, CELLS = BLOCKS * THREADS, ROUNDS = 3 };

__constant__ int step = 3;

__global__ void fill(int *cells)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, own[8];
    for (int k = 0; k < 200; k++)
        own[k % 8] = k * step;
    cells[i] = own[i % 8] > 0;
}

__global__ void sum(const int *cells, int *total, float *real)
{
    __shared__ int parts[THREADS];
    parts[threadIdx.x] = cells[blockIdx.x * blockDim.x + threadIdx.x];
    for (int half = THREADS / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            parts[threadIdx.x] += parts[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        atomicAdd(total, parts[0]);
    atomicAdd(real, 1.f);
}

// All blocks read the same words, so their threads meet in the race check's stamps.
__global__ void gather(const int *cells, int *out)
{
    int total = 0;
    for (int row = 0; row < 16; row++)
        total += cells[row * THREADS + threadIdx.x] + cells[row] + cells[threadIdx.x * 7 + row];
    volatile char *own = (char *)out + threadIdx.x * BLOCKS + blockIdx.x;
    *own = total;
    *own += 1;
}

__global__ void print_and_allocate()
{
    int *own = (int *)malloc(sizeof *own);
    for (int k = 0; k < 20; k++)
        *own = __shfl_xor_sync(~0u, k, 1);
    if (threadIdx.x == 0)
        printf("block %d has %d\n", blockIdx.x, *own);
    free(own);
}

// Each block waits for the one before it.
__global__ void relay(int *turn, int *baton)
{
    if (threadIdx.x)
        return;
    while (atomicCAS(turn, -1, 0) != blockIdx.x)
        continue;
    __threadfence();
    *baton += 1;
    __threadfence();
    atomicAdd(turn, 1);
}

// With atomics, since ThreadSanitizer does not follow the fences of the grid's barrier.
__global__ void rotate(int *cells)
{
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    int next = atomicCAS(&cells[(grid.thread_rank() + THREADS) % grid.size()], -1, 0);
    grid.sync();
    atomicExch(&cells[grid.thread_rank()], next);
}

__global__ void await(int *flag)
{
    while (!atomicCAS(flag, -1, 0))
        continue;
}

__global__ void release(int *flag)
{
    atomicExch(flag, 1);
}

// Every block reports to the checkers at once.
__global__ void blunder(int *cells, const int *unwritten)
{
    __shared__ int contested;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int k = 0; k < 20; k++)
        ((volatile int *)cells)[CELLS + i + k] = k;
    contested = i;
    __syncthreads();
    if (unwritten[i] == contested)
        printf("\n");
}

__global__ void fail(int *cells)
{
    for (int k = 0; k < 20; k++)
        ((volatile int *)cells)[blockIdx.x * blockDim.x + threadIdx.x] = k;
    assert(blockIdx.x < BLOCKS / 2 || threadIdx.x);
}

static int *zeros(size_t count, cudaStream_t stream)
{
    int *cells;
    cudaMallocAsync(&cells, count * sizeof *cells, stream);
    cudaMemsetAsync(cells, 0, count * sizeof *cells, stream);
    return cells;
}

static void expect(const int *cell, int wanted, cudaStream_t stream)
{
    int got = -1;
    cudaMemcpyAsync(&got, cell, sizeof got, cudaMemcpyDeviceToHost, stream);
    if (cudaStreamSynchronize(stream) != cudaSuccess || got != wanted) {
        printf("%d, not %d\n", got, wanted);
        exit(1);
    }
}

static void sum_by_graph(int *cells, int *total, cudaStream_t stream)
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
    sum<<<BLOCKS, THREADS, 0, stream>>>(cells, total, (float *)total + 1);
    cudaLaunchHostFunc(stream, [](void *) {}, nullptr);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph);
    cudaGraphLaunch(executable, stream);
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
}

static void work(bool blunders)
{
    cudaStream_t stream, other;
    cudaEvent_t event;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    cudaEventCreate(&event);
    for (int round = 0; round < ROUNDS; round++) {
        int *cells, *bytes, *unwritten, *words = zeros(5, stream);
        cudaMalloc(&cells, CELLS * sizeof *cells);
        cudaMalloc(&bytes, CELLS);
        cudaMalloc(&unwritten, CELLS * sizeof *cells);
        cudaEventRecord(event, stream);
        cudaStreamWaitEvent(other, event);
        await<<<4, 32, 0, stream>>>(words + 4);
        fill<<<BLOCKS, THREADS, 0, stream>>>(cells);
        release<<<1, 1, 0, other>>>(words + 4);
        cudaLaunchCooperativeKernel(rotate, BLOCKS, THREADS, std::vector<void *>{&cells}.data(), 0,
                                    stream);
        sum<<<BLOCKS, THREADS, 0, stream>>>(cells, words, (float *)words + 1);
        gather<<<BLOCKS, THREADS, 0, stream>>>(cells, bytes);
        sum_by_graph(cells, words, stream);
        relay<<<BLOCKS, THREADS, 0, stream>>>(words + 2, words + 3);
        print_and_allocate<<<BLOCKS, 32, 0, other>>>();
        if (blunders)
            blunder<<<BLOCKS, THREADS, 0, other>>>(cells, unwritten);
        expect(words, 2 * CELLS, stream);
        expect(words + 3, BLOCKS, stream);
        cudaStreamSynchronize(other);
        cudaFreeAsync(words, stream);
        cudaFree(cells);
        cudaFree(bytes);
        cudaFree(unwritten);
    }
    cudaEventDestroy(event);
    cudaStreamDestroy(stream);
    cudaStreamDestroy(other);
}

int main(int, char **argv)
{
    bool blunders = strcmp(argv[2], "blunders") == 0;
    std::vector<std::thread> threads;
    for (int i = 0; i < atoi(argv[1]); i++)
        threads.emplace_back(work, blunders);
    for (std::thread &thread : threads)
        thread.join();
    if (blunders)
        fail<<<BLOCKS, THREADS>>>(zeros(CELLS, nullptr));
    printf("done: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
