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
    return cudaDeviceSynchronize() != cudaSuccess;
}
