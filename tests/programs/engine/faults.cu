// One mistake with memory for each argument, and near misses that are no mistakes.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define T threadIdx.x
#define KERNEL(name) __global__ void name(int *data, int zero)

__constant__ int table[5] = {1, 2, 3, 4, 5};
__device__ int counters[8];
__device__ int (*handler)(int);

KERNEL(past_end) { data[blockIdx.x * 64 + T + 30] = 1; } // past_end
KERNEL(before_start) { data[T] = data[zero - 2]; }       // before_start
KERNEL(far_away) { data[(1u << 29) + T] = 1; }           // far_away
KERNEL(straddling) { asm volatile("st.v4.u32 [%0], {0, 0, 0, 0};" :: "l"(data + 96)); } // straddling
KERNEL(atomic) { atomicAdd(data + 98 + T / 63, 1); }     // atomic
KERNEL(update) { data[98 + T] += 1; }                    // update
KERNEL(askew) {
  __shared__ volatile char first;
  __shared__ char bytes[256];
  first = 1;
  asm volatile("st.u32 [%0], 0;" ::"l"(bytes + 4 * T));
}
KERNEL(misaligned) { *(long long *)(data + 1 + zero) = T; } // misaligned
KERNEL(null) { data[T] = ((int *)(size_t)zero)[3]; }     // null
KERNEL(constant) { data[T] = table[T % 6]; }             // constant
KERNEL(variable) { counters[T % 9] = 1; }                // variable
KERNEL(bad_call) { data[T] = handler(T); }               // bad_call

KERNEL(unrolled) {
#pragma unroll
  for (int i = 0; i < 8; i++) data[100 + 64 * i + T] = i; // unrolled
}

KERNEL(shared) {
  __shared__ int left[64], right[64];
  right[T] = 1;
  left[T + 1] = 2; // shared
  __syncthreads();
  data[T] = left[63 - T] + right[T / 2];
}

KERNEL(dynamic_shared) {
  extern __shared__ int pool[];
  pool[T] = T; // dynamic_shared
  __syncthreads();
  data[T] = pool[T % 4];
}

__noinline__ __device__ int element(const int *array, int i) { return array[i]; } // element

KERNEL(local) {
  int own[4] = {1, 2, 3, zero};
  data[T] = element(own, T % 4 + 100 * (T == 9)); // local
}

KERNEL(heap) {
  char *text = (char *)malloc(5);
  text[5 + zero] = 0; // heap
  free(text);
}

KERNEL(heap_after_free) {
  int *node = (int *)malloc(16);
  free(node);
  data[T] = ((volatile int *)node)[2]; // heap_after_free
}

KERNEL(heap_freed_twice) {
  void *volatile node = malloc(16);
  free(node);
  free(node); // heap_freed_twice
}

KERNEL(heap_wrong_free) { free(data); } // heap_wrong_free

// The pointer that it reads is made up, so following it is no second finding.
KERNEL(chased) {
  int *next = ((int **)data)[60 + zero]; // chased
  data[T] = *next;
}

KERNEL(indexed) {
  int index = data[100 + T]; // indexed
  data[T] = data[index - 1];
}

KERNEL(copied) { memcpy(data + 90, data, 64 + zero); } // copied

// This would look for its end mark for ever.
KERNEL(unterminated) {
  int i = 0;
  while (data[i] != 77) i++; // unterminated
  data[0] = i;
}

KERNEL(two_bugs) {
  data[T] = data[200]; // first bug
  counters[8 + zero] = 2; // second bug
  *(volatile int *)(size_t)zero = 3; // third bug
}

__noinline__ __device__ int bottomless(int n) { return n == -1 ? 0 : bottomless(n + 2) * 3 + n; } // bottomless
KERNEL(recursion) { data[T] = bottomless(zero); }

KERNEL(deadlock) {
  if (T < 16) __syncwarp(); // deadlock
  else __syncthreads();
}

// Compilers widen three loads into one of four elements.
KERNEL(widened) {
  __shared__ __align__(16) int three[3];
  if (T < 3) three[T] = T;
  __syncthreads();
  int a, b, c;
  asm volatile("{ .reg .b32 unused; ld.shared.v4.u32 {%0, %1, %2, unused}, [%3]; }"
               : "=r"(a), "=r"(b), "=r"(c) : "r"((unsigned)__cvta_generic_to_shared(three)));
  data[T] = a + b + c;
}

KERNEL(last_element) { data[97 - T % 98] = element(data + 98, -1 - (int)T); }

#define CASE(name) \
  if (!strcmp(argv[1], #name)) name<<<blocks, 64, 16>>>(data, 0)

int main(int argc, char **argv) {
  int *data, *neighbour, first = 0, blocks = argc > 2 ? atoi(argv[2]) : 1;
  cudaMalloc(&data, 98 * sizeof *data); // allocation
  cudaMalloc(&neighbour, 1 << 20);
  cudaMemset(data, 0, 98 * sizeof *data);
  cudaMemset(neighbour, 0, 1 << 20);
  CASE(past_end); CASE(before_start); CASE(far_away); CASE(straddling); CASE(atomic); CASE(update);
  CASE(askew);
  CASE(misaligned); CASE(null); CASE(constant); CASE(variable); CASE(bad_call); CASE(unrolled);
  CASE(shared); CASE(dynamic_shared); CASE(local); CASE(heap); CASE(heap_after_free);
  CASE(heap_freed_twice); CASE(heap_wrong_free); CASE(chased); CASE(indexed); CASE(copied);
  CASE(unterminated); CASE(two_bugs);
  CASE(recursion); CASE(deadlock); CASE(widened); CASE(last_element);
  cudaError_t status = cudaMemcpy(&first, neighbour, sizeof first, cudaMemcpyDeviceToHost);
  printf("%s %d\n", cudaGetErrorName(status), first);
  cudaFree(data);
  cudaFree(neighbour);
}
