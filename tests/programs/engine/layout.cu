// Where shared variables lie, which decides whether a cast to a wider type is aligned.
// layout.txt is this program's output on a GPU: built plainly, then with -G, then with -rdc=true.
#include <cstdio>

#define SHOW(variable) \
  printf("%s@%d ", #variable, (int)(__cvta_generic_to_shared((const void *)&variable) % 1024))

__shared__ short of_module[5];

__device__ __noinline__ void callee() {
  __shared__ char of_function[3];
  SHOW(of_function);
}

__global__ void mixed() {
  __shared__ char bytes[7];
  __shared__ float floats[3];
  __shared__ double wide;
  __shared__ int count;
  extern __shared__ int dynamic[];
  callee();
  SHOW(dynamic), SHOW(of_module), SHOW(count), SHOW(wide), SHOW(floats), SHOW(bytes);
}

int main() {
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, mixed);
  mixed<<<1, 1, 4>>>();
  cudaDeviceSynchronize();
  printf("in %zu bytes\n", attributes.sharedSizeBytes);
}
