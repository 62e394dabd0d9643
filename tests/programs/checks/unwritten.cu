// Uses of values that were never written, each with the write that mends it, and then code that
// only moves such values. The read that fetched the value is marked with the subject's name.
#include <cuda_fp16.h>

#include "subjects.h"

#define MEND(buffer) \
  if (mended) (buffer)[T] = 0; \
  __syncthreads()

KERNEL(branch, 1, 32) {
  MEND(fresh);
  int value = fresh[T]; // branch
  if (value > 3) atomicAdd(zeros, 1);
}

KERNEL(address, 1, 32) {
  MEND(fresh);
  int index = fresh[T]; // address
  out[T] = zeros[index & 63];
}

KERNEL(printed, 1, 1) {
  MEND(fresh);
  int value = *fresh; // printed
  printf("%d\n", value);
}

KERNEL(atomic_operand, 1, 32) {
  MEND(fresh);
  int value = fresh[T]; // atomic_operand
  atomicAdd(zeros, value);
}

KERNEL(atomic_target, 1, 32) {
  MEND(fresh);
  atomicAdd(&fresh[T % 4], 1); // atomic_target
}

KERNEL(accumulated, 1, 32) {
  MEND(fresh);
  fresh[T] += T; // accumulated
}

KERNEL(shuffled, 1, 32) {
  if (mended || T != 5) fresh[T] = T;
  __syncthreads();
  int value = fresh[T]; // shuffled
  for (int step = 16; step; step /= 2) value += __shfl_down_sync(~0u, value, step);
  if (T == 0) *out = value;
}

KERNEL(reduced, 1, 32) {
  if (mended || T != 5) fresh[T] = T;
  __syncthreads();
  int value = fresh[T]; // reduced
  value = __reduce_add_sync(~0u, value);
  if (T == 0) *out = value;
}

KERNEL(chosen, 1, 32) {
  MEND(fresh);
  int sum = T, is_wanted = fresh[T]; // chosen
  if (is_wanted) for (int i = 0; i < *zeros; i++) sum += zeros[i];
  out[T] = sum;
}

KERNEL(beside_padding, 1, 32) {
  MEND(fresh);
  if (T < 20) fresh[64 + T] = T;
  int sum = *(volatile int *)&fresh[64 + T];
  sum += *(volatile int *)&fresh[T]; // beside_padding
  if (T < 20) out[T] = sum;
}

KERNEL(shared, 2, 32) {
  __shared__ float tile[32];
  if (mended || B == 0 || T < 30) tile[T] = T;
  __syncthreads();
  float value = tile[31 - T]; // shared
  out[32 * B + T] = value * 2;
}

KERNEL(local, 1, 32) {
  int bins[16];
  for (int i = *zeros + !mended; i < 16; i++) bins[i] = i;
  int value = bins[(T + *zeros) % 16]; // local
  out[T] = value + 1;
}

__device__ __noinline__ int twice(int value) { return 2 * value; }
__device__ __noinline__ int fetch(volatile int *place) { return *place; } // through_calls

KERNEL(through_calls, 1, 32) {
  MEND(fresh);
  out[T] = twice(fetch(fresh + T));
}

KERNEL(heap, 1, 1) {
  volatile int *block = (int *)malloc(64);
  if (mended) block[3] = 0;
  int value = block[3]; // heap
  *out = value + 1;
  free((void *)block);
}

__global__ void add_one(const int *in, int *out) {
  out[T] = in[T] + 1; // short_copy, copied_on_device, copied_by_kernel, stream_ordered
}
__global__ void move(const int *in, int *out) { out[T] = in[T]; }

HOST(short_copy) {
  int host[32] = {};
  cudaMemcpy(fresh, host, mended ? sizeof host : 32, cudaMemcpyHostToDevice);
  add_one<<<1, 32>>>(fresh, out);
}

HOST(copied_on_device) {
  cudaMemset(fresh, 0, mended ? 128 : 64);
  cudaMemcpy(zeros, fresh, 128, cudaMemcpyDeviceToDevice);
  add_one<<<1, 32>>>(zeros, out);
}

HOST(copied_by_kernel) {
  cudaMemset(fresh, 0, mended ? 128 : 64);
  move<<<1, 32>>>(fresh, zeros);
  add_one<<<1, 32>>>(zeros, out);
}

HOST(stream_ordered) {
  int *piece;
  cudaMallocAsync(&piece, 128, 0);
  cudaMemsetAsync(piece, 0, 128);
  cudaFreeAsync(piece, 0);
  cudaMallocAsync(&piece, 128, 0);
  if (mended) cudaMemsetAsync(piece, 0, 128);
  add_one<<<1, 32>>>(piece, out);
  cudaFreeAsync(piece, 0);
}

// No uses from here on.

struct alignas(16) padded {
  char tag;
  double weight;
};

KERNEL(padding, 1, 32) {
  padded *items = (padded *)fresh, *copies = (padded *)out;
  items[T].tag = 1;
  items[T].weight = T;
  __syncthreads();
  copies[T] = items[31 - T];
  __syncthreads();
  zeros[T] = copies[T ^ 1].tag + copies[T ^ 1].weight;
}

KERNEL(bit_fields, 1, 32) {
  struct flags {
    unsigned low : 3, high : 29;
  } *items = (flags *)fresh;
  items[T].low = T;
  __syncthreads();
  out[T] = items[31 - T].low + 1;
}

KERNEL(loaded_past_the_range, 1, 32) {
  if (T < 20) fresh[T] = T;
  __syncthreads();
  int value = *(volatile int *)&fresh[T];
  int sum = T < 20 ? value : 0;
  for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
  out[T] = sum;
}

KERNEL(staged_past_the_range, 1, 32) {
  __shared__ int tile[32];
  if (T < 20) fresh[T] = T;
  tile[T] = *(volatile int *)&fresh[T];
  __syncthreads();
  if (T < 20) out[T] = tile[19 - T] + 1;
}

// As in CUB's scans of integers.
KERNEL(taken_back_out, 1, 32) {
  if (T < 20) fresh[T] = T;
  int own = *(volatile int *)&fresh[T], sum = own;
  for (int step = 1; step < 32; step *= 2) {
    int before = __shfl_up_sync(~0u, sum, step);
    if (T >= step) sum += before;
  }
  if (T <= 20) out[T] = sum - own;
}

KERNEL(mathematics_on_padding, 1, 32) {
  __shared__ float results[32];
  if (T < 20) fresh[T] = T;
  float x = *(volatile float *)&fresh[T];
  results[T] = exp(double(x)) + sinf(x) + powf(x, 1.5f) + tanhf(x) + (x > 0 ? x : 0.1f * x);
  results[T] += __half2float(__hdiv(__float2half(x), __float2half(3.0f)));
  __syncthreads();
  if (T < 20) out[T] = results[19 - T];
}

KERNEL(odd_tail, 1, 1) {
  *fresh = 1;
  __syncthreads();
  half2 pair = __float22half2_rn(*(float2 *)fresh);
  *(half *)out = pair.x;
}

KERNEL(exchanged, 1, 32) { atomicExch(&fresh[T], T); }

__device__ int variable[32];
__managed__ int managed[32];

KERNEL(variables, 1, 32) { out[T] = variable[T] + managed[T]; }

HOST(written_by_host) {
  int *unified, *pinned;
  cudaMallocManaged(&unified, 128);
  cudaMallocHost(&pinned, 128);
  for (int *buffer : {unified, pinned}) {
    memset(buffer, 0, 128);
    add_one<<<1, 32>>>(buffer, out);
  }
  cudaFree(unified);
  cudaFreeHost(pinned);
}

HOST(pitched) {
  int host[4][8] = {};
  cudaMemcpy2D(fresh, 64, host, 32, 32, 4, cudaMemcpyHostToDevice);
  cudaMemset2D(fresh + 8, 64, 0, 32, 4);
  add_one<<<1, 64>>>(fresh, out);
}
