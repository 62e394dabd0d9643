// The listings beside this file are NVIDIA's (CUDA 12.9 for sm_52, else 13.0):
//     nvcc -cubin -arch=sm_NN kernels.cu && cuobjdump -sass kernels.cubin > sm_NN.txt
#include <cuda_fp16.h>
#include <mma.h>

extern "C" __global__ void clamp_sum(const float *in, int n, double *out)
{
    float total = 0;
#pragma unroll 1
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        total += fminf(-in[i], 3e9f) * 0.1f;
    out[threadIdx.x] = isinf(total) ? 0 : total + 1.5;
}

#if __CUDA_ARCH__ >= 700
extern "C" __global__ void multiply(const half *a, const half *b, float *c)
{
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, col_major> right;
    fragment<accumulator, 16, 16, 16, float> product;
    fill_fragment(product, 0);
    load_matrix_sync(left, a, 16);
    load_matrix_sync(right, b, 16);
    mma_sync(product, left, right, product);
    store_matrix_sync(c, product, 16, mem_row_major);
}
#endif
