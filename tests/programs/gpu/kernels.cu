// Kernels for host.cpp, which gives each two arrays of 256 ints and a number. A line that ends in
// a kernel's name is where that kernel goes wrong.
#include <cassert>
#include <cstdio>
#include <mma.h>

#define KERNEL(name) extern "C" __global__ void name(int *a, int *b, long n)
#define T ((int)(blockIdx.x * blockDim.x + threadIdx.x))

__constant__ int taps[5] = {1, 2, 3, 2, 1};
__device__ int counts[64];

KERNEL(shifted) { a[T + n] = b[T]; } // shifted

KERNEL(stencil) {
  int left = a[T - 1]; // stencil
  b[T] = left + a[T] + a[T + 1];
}

KERNEL(two_faults) {
  a[T + n] = 1; // two_faults
  b[T - n] = 2; // two_faults
}

KERNEL(summed) {
  int sum = 0;
  for (int k = 0; k < (int)n; k++) sum += a[4 * k + T % 4]; // summed
  b[T] = sum;
}

KERNEL(backwards) {
  int sum = 0;
  for (int k = 255; k >= (int)n; k--) sum += a[k]; // backwards
  b[T] = sum;
}

// The first index and the last are in bounds, and those between are not.
KERNEL(wrapping) {
  int sum = 0;
#pragma unroll 1
  for (unsigned k = 0; k < 10; k += 2) sum += a[k * (unsigned)n]; // wrapping
  b[T] = sum;
}

KERNEL(tiled) {
  __shared__ int tile[64];
  int sum = 0;
#pragma unroll 1
  for (int base = 0; base < (int)n; base += 64) {
    tile[T] = a[base + T]; // tiled
    __syncthreads();
    sum += tile[63 - T];
    __syncthreads();
  }
  b[T] = sum;
}

KERNEL(gather) { b[T] = a[a[T] + n]; } // gather

KERNEL(chosen) {
  int *to = T % 2 ? a : b;
  to[T + n] = 1; // chosen
}

KERNEL(chased) {
  int **slot = (int **)b;
  *(int *volatile *)slot = a;
  (*(int *volatile *)slot)[n] = 7; // chased
  *(int *volatile *)slot = nullptr;
}

// What a skipped read gives is no pointer, and using it is no second fault.
KERNEL(follow_on) { b[T] = *((int **)a)[n]; } // follow_on

KERNEL(crooked) { *(long *)((char *)a + n) = 1; } // crooked

KERNEL(counted) { atomicAdd(&a[n], 1); } // counted

KERNEL(halo) {
  __shared__ int tile[64], weights[64];
  weights[T] = T;
  tile[T] = 0;
  __syncthreads();
  tile[T + n] = a[T]; // halo
  __syncthreads();
  b[T] = tile[63 - T] + weights[63 - T];
}

KERNEL(dynamic) {
  extern __shared__ int stage[];
  stage[T + n] = a[T]; // dynamic
  __syncthreads();
  b[T] = stage[32];
}

__device__ __noinline__ void put(int *to, long at) { to[at] = 3; } // handed_shared, handed_global

KERNEL(handed_shared) {
  __shared__ int first[64], second[64];
  first[T] = second[T] = 0;
  __syncthreads();
  put(first, T + n);
  __syncthreads();
  b[T] = first[63 - T] + second[63 - T];
}

KERNEL(handed_global) { put(a + 1, T + n); }

KERNEL(own_array) {
  int first[8], second[8];
  for (int k = 0; k < 8; k++) first[k] = k, second[k] = -k;
  first[n] = 9; // own_array
  b[T] = first[a[T] % 8] + second[b[T] % 8];
}

KERNEL(filtered) { b[T] = taps[n]; } // filtered

KERNEL(tallied) { counts[T + n] = 1; } // tallied

KERNEL(copied) {
  __shared__ __align__(16) int stage[256];
  unsigned to = __cvta_generic_to_shared(stage + 4 * T), size = T < n ? 16 : 0;
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(a + 8 * T), "r"(size)); // copied
  asm volatile("cp.async.wait_all;" ::: "memory");
  b[T] = stage[4 * T];
}

KERNEL(matrix) {
  using namespace nvcuda::wmma;
  fragment<accumulator, 16, 16, 16, int> sum;
  fill_fragment(sum, 5);
  store_matrix_sync(a, sum, n, mem_row_major); // matrix
}

KERNEL(in_heap) {
  char *text = (char *)malloc(20);
  ((volatile char *)text)[n] = 1; // in_heap
  free(text);
}

KERNEL(after_free) {
  volatile int *old = (int *)malloc(16);
  free((void *)old);
  int *fresh = (int *)malloc(16);
  *old = 1; // after_free
  *(int *volatile *)b = fresh;
  free(fresh);
  *(int *volatile *)b = nullptr;
}

KERNEL(freed_twice) {
  int *volatile block = (int *)malloc(16);
  free(block);
  free(block); // freed_twice
}

KERNEL(leaky) {
  *(void *volatile *)b = malloc(24); // leaky
  *(void *volatile *)b = nullptr;
}

KERNEL(tidy) { free(*(void **)a); }

KERNEL(untidy) { *(void **)a = malloc(24); }

KERNEL(asserted) { assert(T < n); } // asserted

KERNEL(printed) { printf("mean %d\n", a[1] / 2.0f); } // printed

KERNEL(endless) {
  while (a[n] != 1) n++; // endless
  b[0] = n;
}

// These are right.

KERNEL(from_the_end) { b[T] = a[-1 - T]; }

KERNEL(well_printed) {
  if (T == 0) printf("%d, %.1f and %s\n", (int)sizeof n, a[1] / 2.0f, "two");
}

KERNEL(from_one) { b[T] = a[n + T]; }

// The compiler may reach one array from the other, by their distance.
KERNEL(by_distance) {
  long distance = (char *)b - (char *)a;
  asm volatile("" : "+l"(distance));
  *(int *)((char *)(a + T) + distance) = T;
}

// As code does that reaches a peer's copy of an array: `n` is the first array's address.
KERNEL(rebased) {
  *(int *volatile *)(a + 128) = b;
  char *peer = *(char *volatile *)(a + 128);
  *(int *)(peer + ((char *)(a + T) - (char *)n)) = T;
  __syncthreads();
  *(int *volatile *)(a + 128) = nullptr;
}

KERNEL(staged) {
  __shared__ int even[64], odd[64];
  unsigned first = __cvta_generic_to_shared(even), second = __cvta_generic_to_shared(odd);
  asm volatile("st.shared.u32 [%0], %1;" ::"r"(first + (unsigned)n * (second - first) + 4 * T), "r"(T) : "memory");
  __syncthreads();
  b[T] = odd[63 - T];
}

// Two warps meet at one barrier from two loops, which hardware allows.
KERNEL(roles) {
  __shared__ int slots[2][32];
  int sum = 0;
  if (T < 32) {
#pragma unroll 1
    for (int k = 0; k < (int)n; k++) {
      slots[k % 2][T] = a[32 * k + T];
      asm volatile("bar.sync 0;" ::: "memory");
    }
  } else {
#pragma unroll 1
    for (int k = 0; k < (int)n; k++) {
      asm volatile("bar.sync 0;" ::: "memory");
      sum = 3 * sum + slots[k % 2][T % 32];
    }
  }
  b[T] = sum;
}

__device__ __noinline__ int fibonacci(const int *seeds, int k) {
  return k < 2 ? seeds[k] : fibonacci(seeds, k - 1) + fibonacci(seeds, k - 2);
}
__device__ int twice(int *at) { return 2 * *at; }
__device__ int negated(int *at) { return -*at; }
__device__ int (*operations[2])(int *) = {twice, negated};

KERNEL(called) {
  int value = operations[T % 2](a + T) + fibonacci(a + T, T % 5);
  switch (a[T] % 8) {
  case 0: value += taps[1]; break;
  case 1: value *= 3; break;
  case 2: value = __shfl_sync(__activemask(), value, T % 32); break;
  case 3: value -= a[2]; break;
  case 5: value ^= 9; break;
  }
  b[T] = value;
}

KERNEL(bulk) {
  __shared__ __align__(16) int stage[4];
  stage[T] = T;
  __syncthreads();
  unsigned from = __cvta_generic_to_shared(stage);
  asm volatile("fence.proxy.async; cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 16;"
               "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::"l"(b), "r"(from) : "memory");
}
