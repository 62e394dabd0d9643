// The findings that the manual shows, with their source lines as they stand there.
#include <cstdlib>
#include <cstring>

template <class Function> __global__ void for_each(int count, Function function) {
  if (int i = threadIdx.x; i < count) function(i);
}

__global__ void consume() {
  __shared__ volatile int ready;
  if (threadIdx.x == 0) ready = 0;
  if (threadIdx.x == 0) while (!ready) continue;
  __syncthreads();
  if (threadIdx.x == 1) ready = 1;
}

__global__ void checkerboard(char *image, int width) { image[threadIdx.y * width] = 1; }

__global__ void paint(cudaSurfaceObject_t surface, int row) {
    surf2Dwrite(1.f, surface, threadIdx.x * 4, row);
}

__global__ void fill(int *cells, int shift) {
    cells[threadIdx.x + shift] = 1;
}

#define CASE(name) if (strcmp(words[1], name) == 0)

int main(int, char **words) {
  int *squares, *scratch, *cells, n = 128, width = 33, height = 32;
  char *image = nullptr;
  CASE("overrun") {
    cudaMalloc(&squares, 200 * sizeof(int));
    for_each<<<1, 256>>>(200, [=] __device__(int i) {
    squares[i + 900] = i * i;
    });
  }
  CASE("hang") consume<<<1, 64>>>();
  CASE("launch")
  checkerboard<<<1, dim3(width, height)>>>(image, width);
  CASE("leak") for (int step = 0; step < 2; step++)
    cudaMalloc(&scratch, n * sizeof(float));
  CASE("surface") {
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaMallocArray(&resource.res.array.array, &format, 8, 4, cudaArraySurfaceLoadStore);
    cudaSurfaceObject_t surface;
    cudaCreateSurfaceObject(&surface, &resource);
    paint<<<1, 10>>>(surface, 0);
  }
  CASE("rank") {
    cudaMalloc(&cells, 32 * sizeof(int));
    fill<<<1, 32>>>(cells, atoi(words[2]) % 2);
    cudaFree(cells);
  }
  cudaDeviceSynchronize();
}
