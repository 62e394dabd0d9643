// Kernels whose sectors and bank conflicts Nsight Compute can count too: see record.sh.
// Each is launched once.
#include "../../../bench/kernels.h"

#include <initializer_list>

constexpr int SIDE = 128, TILE = 32, ROWS = 8;

extern "C" __global__ void transpose_naive(const float *in, float *out)
{
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    for (int row = 0; row < TILE; row += ROWS)
        out[x * SIDE + y + row] = in[(y + row) * SIDE + x];
}

template <int WIDTH> __device__ void transpose_through_tile(const float *in, float *out)
{
    __shared__ float tile[TILE][WIDTH];
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    for (int row = 0; row < TILE; row += ROWS)
        tile[threadIdx.y + row][threadIdx.x] = in[(y + row) * SIDE + x];
    __syncthreads();
    x = blockIdx.y * TILE + threadIdx.x, y = blockIdx.x * TILE + threadIdx.y;
    for (int row = 0; row < TILE; row += ROWS)
        out[(y + row) * SIDE + x] = tile[threadIdx.x][threadIdx.y + row];
}

extern "C" __global__ void transpose_tiled(const float *in, float *out)
{
    transpose_through_tile<TILE>(in, out);
}

extern "C" __global__ void transpose_padded(const float *in, float *out)
{
    transpose_through_tile<TILE + 1>(in, out);
}

// One warp reads shared memory once. `share` neighbours read the same element, `stride` apart.
template <class T> __device__ void read_shared(const float *in, float *out, int stride, int share)
{
    __shared__ T cells[256];
    for (int i = threadIdx.x; i < 256; i += 32)
        cells[i] = reinterpret_cast<const T *>(in)[i];
    __syncthreads();
    reinterpret_cast<T *>(out)[threadIdx.x] = cells[threadIdx.x / share * stride];
}

#define READER(name, T)                                                                 \
    extern "C" __global__ void name(const float *in, float *out, int stride, int share) \
    {                                                                                   \
        read_shared<T>(in, out, stride, share);                                         \
    }
READER(bytes_dense, char)
READER(words_stride_2, float)
READER(words_broadcast, float)
READER(doubles_dense, double)
READER(doubles_stride_2, double)
READER(doubles_in_pairs, double)
READER(quads_dense, float4)
READER(quads_stride_2, float4)
READER(quads_broadcast, float4)

// Each lane writes and reads a run of words, which ptxas merges as far as they are aligned.
#define RUNS(name, LENGTH, STRIDE, FIRST)                             \
    extern "C" __global__ void name(const float *in, float *out)      \
    {                                                                 \
        __shared__ float cells[32 * STRIDE + FIRST];                  \
        float sum = in[threadIdx.x];                                  \
        for (int i = 0; i < LENGTH; i++)                              \
            cells[threadIdx.x * STRIDE + FIRST + i] = sum * (i + 2);  \
        __syncthreads();                                              \
        for (int i = 0; i < LENGTH; i++)                              \
            sum += cells[(threadIdx.x ^ 1) * STRIDE + FIRST + i];     \
        out[threadIdx.x] = sum;                                       \
    }
RUNS(runs_of_2, 2, 2, 0)
RUNS(runs_of_4, 4, 4, 0)
RUNS(runs_of_8, 8, 8, 0)
RUNS(runs_apart, 4, 8, 0)
RUNS(runs_unaligned, 4, 4, 1)
RUNS(runs_of_6, 6, 6, 0)
RUNS(runs_of_3, 3, 4, 0)

extern "C" __global__ void byte_stencil(const unsigned char *in, unsigned char *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = (in[i] + in[i + 1] + in[i + 2]) / 3;
}

int main()
{
    float *a, *b, *out;
    for (float **matrix : {&a, &b, &out}) {
        cudaMalloc(matrix, SIDE * SIDE * sizeof(float));
        cudaMemset(*matrix, 0, SIDE * SIDE * sizeof(float));
    }
    dim3 tiles(SIDE / TILE, SIDE / TILE), threads(TILE, ROWS);
    transpose_naive<<<tiles, threads>>>(a, out);
    transpose_tiled<<<tiles, threads>>>(a, out);
    transpose_padded<<<tiles, threads>>>(a, out);
    matmul<<<SIDE * SIDE / 256, 256>>>(a, b, out, SIDE);
    tiled<<<SIDE * SIDE / 256, 256>>>(a, b, out, SIDE);
    bytes_dense<<<1, 32>>>(a, out, 1, 1);
    words_stride_2<<<1, 32>>>(a, out, 2, 1);
    words_broadcast<<<1, 32>>>(a, out, 1, 32);
    doubles_dense<<<1, 32>>>(a, out, 1, 1);
    doubles_stride_2<<<1, 32>>>(a, out, 2, 1);
    doubles_in_pairs<<<1, 32>>>(a, out, 1, 2);
    quads_dense<<<1, 32>>>(a, out, 1, 1);
    quads_stride_2<<<1, 32>>>(a, out, 2, 1);
    quads_broadcast<<<1, 32>>>(a, out, 1, 32);
    for (auto runs : {runs_of_2, runs_of_4, runs_of_8, runs_apart, runs_unaligned, runs_of_6, runs_of_3})
        runs<<<1, 32>>>(a, out);
    byte_stencil<<<SIDE, 256>>>((unsigned char *)a, (unsigned char *)out);
    return cudaDeviceSynchronize() != cudaSuccess;
}
