// The program that the manual's examples use. It is correct, but it could be faster.
#include <cstdio>

#ifndef TILE
#define TILE 256
#endif

__device__ int triple(int x) { return 3 * x + 1; }

__global__ void step(int *p) {
  *p = triple(*p);
}

__global__ void reverse(int *values) {
  __shared__ int tile[TILE];
  tile[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = tile[TILE - 1 - threadIdx.x];
}

struct Matrix {
  int side;
  float *cells;
};

// Neighbouring threads take neighbouring rows, so their reads lie far apart.
__global__ void multiply(Matrix left, Matrix right, Matrix product) {
  int row = threadIdx.x, column = threadIdx.y;
  float dot = 0;
  for (int k = 0; k < left.side; k++)
    dot += left.cells[row * left.side + k] * right.cells[k * right.side + column];
  product.cells[row * product.side + column] = dot;
}

// 0.3 is a double, and so is the multiplication.
__global__ void blur(const float *in, float *out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > 0 && i < count - 1)
    out[i] = (in[i - 1] + in[i] + in[i + 1]) * 0.3;
}

// Nothing uses the sum, so the compiler removes the loop.
__global__ void warm(const float *data, int count, int *done) {
  float sum = 0;
  for (int i = 0; i < count; i++)
    sum += data[i] * data[i];
  *done = 1;
}

int main() {
  const int side = 32, count = side * side;
  float cells[count];
  for (int i = 0; i < count; i++)
    cells[i] = i % 7;
  Matrix matrices[3];
  for (Matrix &matrix : matrices) {
    matrix.side = side;
    cudaMalloc(&matrix.cells, sizeof cells);
    cudaMemcpy(matrix.cells, cells, sizeof cells, cudaMemcpyHostToDevice);
  }
  multiply<<<1, dim3(side, side)>>>(matrices[0], matrices[1], matrices[2]);
  blur<<<count / 256, 256>>>(matrices[2].cells, matrices[0].cells, count);
  cudaMemcpy(cells, matrices[0].cells, sizeof cells, cudaMemcpyDeviceToHost);
  printf("the second cell is %.1f\n", cells[1]);
  for (Matrix &matrix : matrices)
    cudaFree(matrix.cells);
}
