// Races, each with the synchronisation that mends it, and then code that only looks racy.
// The two accesses of a race are marked with the subject's name.
#include <cooperative_groups.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda_pipeline.h>
#include <mma.h>

#include "subjects.h"

namespace cg = cooperative_groups;

KERNEL(read_after_write, 1, 64) {
  __shared__ int tile[64];
  tile[T] = T; // read_after_write
  if (mended) __syncthreads();
  out[T] = tile[63 - T]; // read_after_write
}

KERNEL(write_after_read, 1, 64) {
  __shared__ int tile[64];
  tile[T] = T;
  __syncthreads();
  out[T] = tile[63 - T]; // write_after_read
  if (mended) __syncthreads();
  tile[T] = -T; // write_after_read
  __syncthreads();
  out[T] += tile[T ^ 1];
}

KERNEL(within_warp, 1, 32) {
  __shared__ int tile[32];
  tile[T] = T; // within_warp
  if (mended) __syncwarp();
  out[T] = tile[T ^ 1]; // within_warp
}

KERNEL(half_warp, 1, 32) {
  __shared__ int tile[32];
  tile[T] = T; // half_warp
  __syncwarp(mended ? ~0u : T < 16 ? 0xffff : 0xffff0000);
  out[T] = tile[T ^ 16]; // half_warp
}

KERNEL(bytes, 1, 64) {
  __shared__ char tile[64];
  tile[T] = T; // bytes
  if (mended) __syncthreads();
  out[T] = tile[(T + 1) % 64]; // bytes
}

KERNEL(wide_read, 1, 64) {
  __shared__ __align__(16) int tile[64];
  tile[T] = T; // wide_read
  if (mended) __syncthreads();
  if (T == 0) *(int4 *)out = ((int4 *)tile)[15]; // wide_read
}

KERNEL(counter, 4, 32) {
  if (mended) atomicAdd(zeros, 1);
  else *zeros += 1; // counter
}

KERNEL(between_blocks, 2, 32) {
  zeros[32 * B + T] = T + 1; // between_blocks
  __syncthreads();
  out[32 * B + T] = zeros[32 * (mended ? B : 1 - B) + 31 - T]; // between_blocks
}

__global__ void shift(int *data) {
  data += B;
  *data += data[1] + 1; // in_place
}

HOST(in_place) {
  int *large, count = 1 << 18;
  cudaMalloc(&large, count * sizeof *large);
  cudaMemset(large, 0, count * sizeof *large);
  shift<<<mended ? 1 : 2, 1>>>(large + count / 2);
  cudaFree(large);
}

KERNEL(atomic_and_plain, 1, 64) {
  __shared__ int sum;
  if (T == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, T); // atomic_and_plain
  if (mended) __syncthreads();
  if (T == 0) *out = sum; // atomic_and_plain
}

KERNEL(histogram, 1, 64) {
  __shared__ int bins[64];
  bins[T] = 0;
  __syncthreads();
  atomicAdd(&bins[63 - T], 1); // histogram
  if (mended) __syncthreads();
  atomicAdd(&zeros[T], bins[T]); // histogram
}

KERNEL(block_scope, 2, 1) {
  if (mended) atomicAdd(zeros, 1);
  else atomicAdd_block(zeros, 1); // block_scope
}

KERNEL(no_fence, 2, 1) {
  if (B == 0) {
    zeros[64] = 42; // no_fence
    if (mended) __threadfence();
    atomicExch(zeros, 1);
  } else {
    while (!atomicAdd(zeros, 0)) continue;
    __threadfence();
    *out = zeros[64]; // no_fence
  }
}

KERNEL(narrow_fence, 2, 1) {
  if (B == 0) {
    zeros[64] = 42; // narrow_fence
    if (mended) __threadfence();
    else __threadfence_block();
    atomicExch(zeros, 1);
  } else {
    while (!atomicAdd(zeros, 0)) continue;
    __threadfence();
    *out = zeros[64]; // narrow_fence
  }
}

KERNEL(relaxed_flag, 2, 1) {
  cuda::atomic_ref<int, cuda::thread_scope_device> flag(*zeros);
  if (B == 0) {
    zeros[64] = 42; // relaxed_flag
    if (mended) flag.store(1, cuda::memory_order_release);
    else flag.store(1, cuda::memory_order_relaxed);
  } else {
    while (!flag.load(cuda::memory_order_acquire)) continue;
    *out = zeros[64]; // relaxed_flag
  }
}

KERNEL(named_barrier, 1, 128) {
  __shared__ int tile[128];
  tile[T] = T; // named_barrier
  asm volatile("bar.sync %0, 64;" ::"r"(1 + T / 64) : "memory");
  out[T] = tile[T ^ (mended ? 32 : 64)]; // named_barrier
}

KERNEL(split_barrier, 1, 64) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ int tile[64];
  if (T == 0) init(&barrier, 64);
  __syncthreads();
  if (mended) tile[T] = T;
  auto token = barrier.arrive();
  if (!mended) tile[T] = T; // split_barrier
  barrier.wait(std::move(token));
  out[T] = tile[63 - T]; // split_barrier
}

KERNEL(copy_in_flight, 1, 32) {
  __shared__ int tile[32];
  __pipeline_memcpy_async(&tile[T], &zeros[T], sizeof(int)); // copy_in_flight
  __pipeline_commit();
  if (mended) __pipeline_wait_prior(0);
  __syncthreads();
  out[T] = tile[T]; // copy_in_flight
}

KERNEL(later_copy_group, 1, 32) {
  __shared__ int tile[2][32];
  __pipeline_memcpy_async(&tile[0][T], &zeros[T], sizeof(int));
  __pipeline_commit();
  __pipeline_memcpy_async(&tile[1][T], &zeros[T], sizeof(int)); // later_copy_group
  __pipeline_commit();
  __pipeline_wait_prior(1);
  out[T] = tile[!mended][T]; // later_copy_group
  __pipeline_wait_prior(0);
}

__global__ void __cluster_dims__(2) exchange(int *out, bool mended) {
  __shared__ int tile[32];
  auto cluster = cg::this_cluster();
  cluster.sync();
  tile[T] = T; // cluster
  if (mended) cluster.sync();
  out[32 * B + T] = cluster.map_shared_rank(tile, 1 - B)[T]; // cluster
  cluster.sync();
}

HOST(cluster) { exchange<<<2, 32>>>(out, mended); }

__global__ void rotate(int *data, int *out, bool mended) {
  data[32 * B + T] = T + 1; // grid
  if (mended) cg::this_grid().sync();
  out[32 * B + T] = data[(32 * B + 32 + T) % 128]; // grid
}

HOST(grid) {
  void *arguments[] = {&zeros, &out, &mended};
  cudaLaunchCooperativeKernel((void *)rotate, 4, 32, arguments);
}

__global__ void produce(int *data) { data[T] = T + 1; } // streams, late_event, graph, copy, early_free
__global__ void consume(int *data, int *out) { out[T] = data[T]; } // streams, late_event, graph, early_flag

struct two_streams {
  cudaStream_t first, second;
  cudaEvent_t event;
  two_streams() {
    for (auto stream : {&first, &second}) cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking);
    cudaEventCreate(&event);
  }
  void order() {
    cudaEventRecord(event, first);
    cudaStreamWaitEvent(second, event);
  }
};

HOST(streams) {
  two_streams s;
  produce<<<1, 32, 0, s.first>>>(zeros);
  if (mended) cudaStreamSynchronize(s.first);
  consume<<<1, 32, 0, s.second>>>(zeros, out);
}

HOST(late_event) {
  two_streams s;
  if (!mended) s.order();
  produce<<<1, 32, 0, s.first>>>(zeros);
  if (mended) s.order();
  consume<<<1, 32, 0, s.second>>>(zeros, out);
}

HOST(graph) {
  two_streams s;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(s.first, cudaStreamCaptureModeGlobal);
  s.order();
  produce<<<1, 32, 0, s.first>>>(zeros);
  if (mended) s.order();
  consume<<<1, 32, 0, s.second>>>(zeros, out);
  std::swap(s.first, s.second);
  s.order();
  cudaStreamEndCapture(s.second, &graph);
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, s.first);
}

HOST(copy) {
  two_streams s;
  produce<<<1, 32, 0, s.first>>>(zeros);
  if (mended) s.order();
  cudaMemcpyAsync(out, zeros, 128, cudaMemcpyDeviceToDevice, s.second); // copy
}

__global__ void produce_and_tell(int *data, int *flag, bool fences) {
  data[T] = T + 1; // early_flag
  if (fences) __threadfence_system();
  __syncthreads();
  if (T == 0) *flag = 1;
}

HOST(early_flag) {
  two_streams s;
  int *flag;
  cudaMallocHost(&flag, sizeof *flag);
  *flag = 0;
  produce_and_tell<<<1, 32, 0, s.first>>>(zeros, flag, mended);
  while (!*(volatile int *)flag) continue;
  consume<<<1, 32, 0, s.second>>>(zeros, out);
  cudaFreeHost(flag);
}

HOST(early_free) {
  two_streams s;
  int *piece;
  cudaMallocAsync(&piece, 128, s.first);
  produce<<<1, 32, 0, s.first>>>(piece);
  if (mended) s.order();
  cudaFreeAsync(piece, s.second); // early_free
}

// No races from here on.

KERNEL(equal_values, 4, 64) {
  if (zeros[T] == 0) *out = 1;
}

KERNEL(neighbouring_bytes, 4, 64) {
  __shared__ short tile[64];
  tile[T] = T;
  ((char *)out)[4 * T + B] = tile[T];
}

KERNEL(lock, 4, 64) {
  if (T % 32) return;
  while (atomicCAS(zeros, 0, 1)) continue;
  __threadfence();
  zeros[64] += 1;
  __threadfence();
  atomicExch(zeros, 0);
}

KERNEL(plain_unlock, 4, 1) {
  while (atomicCAS(zeros, 0, 1)) continue;
  __threadfence();
  zeros[64] += 1;
  __threadfence();
  *zeros = 0;
}

KERNEL(get_or_insert, 4, 64) {
  int *slot = zeros + T % 7, id = 64 * B + T + 1, seen = *slot;
  if (!seen) seen = atomicCAS(slot, 0, id);
  out[id] = seen ? seen : id;
}

KERNEL(equal_volatile_values, 1, 64) {
  __shared__ volatile int pair[2];
  pair[0] = pair[1] = 0;
}

KERNEL(matrix_load, 1, 32) {
  __shared__ __align__(32) float tile[256];
  nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> fragment;
  for (int i = T; i < 256; i += 32) tile[i] = i;
  load_matrix_sync(fragment, tile, 16, nvcuda::wmma::mem_row_major);
  store_matrix_sync((float *)out, fragment, 16, nvcuda::wmma::mem_row_major);
}

KERNEL(compare_and_swap, 4, 64) {
  for (int old = *zeros, seen; (seen = atomicCAS(zeros, old, old * 3 + 1)) != old;) old = seen;
}

KERNEL(look_before_atomic, 4, 64) {
  if (*zeros < int(T)) atomicMax(zeros, T);
}

KERNEL(last_block_sums, 8, 32) {
  __shared__ bool is_last;
  if (T == 0) {
    out[1 + B] = B;
    __threadfence();
    is_last = atomicAdd(zeros, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last && T < gridDim.x) atomicAdd(zeros + 64, out[1 + T]);
  if (is_last && T == 1) *zeros = 0;
}

KERNEL(look_back, 8, 32) {
  volatile int *ready = zeros;
  __shared__ int before;
  if (T == 0) {
    while (B && !ready[B - 1]) continue;
    __threadfence();
    before = B ? out[B - 1] : 0;
    out[B] = before + B;
    __threadfence();
    ready[B] = 1;
  }
  __syncthreads();
  out[64 + 32 * B + T] = before;
}

// The compiler makes the load unconditional.
KERNEL(unused_value, 1, 64) {
  __shared__ int tile[64];
  tile[T] = T;
  int value = -1;
  if (T == 7) value = tile[7];
  out[T] = value;
}

KERNEL(producer_and_consumer, 1, 64) {
  __shared__ int tile[32];
  for (int round = 0; round < 3; round++) {
    if (T < 32) {
      tile[T] = round;
      asm volatile("bar.arrive 1, 64; bar.sync 2, 64;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      out[T] = tile[63 - T];
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
}

KERNEL(tiles, 1, 64) {
  __shared__ int tile[64];
  auto eight = cg::tiled_partition<8>(cg::this_thread_block());
  tile[T] = T;
  eight.sync();
  out[T] = tile[T ^ 7];
}

KERNEL(returned_early, 1, 64) {
  __shared__ int tile[64];
  tile[T] = T;
  if (T >= 40) return;
  __syncthreads();
  out[T] = tile[39 - T];
}

KERNEL(group_copy, 1, 64) {
  __shared__ __align__(16) int tile[256];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (T == 0) init(&barrier, 64);
  __syncthreads();
  for (int round = 0; round < 2; round++) {
    cuda::memcpy_async(cg::this_thread_block(), tile, zeros, sizeof tile, barrier);
    barrier.arrive_and_wait();
    out[T] = tile[255 - T];
    cuda::memcpy_async(cg::this_thread_block(), tile + 64, zeros, cuda::aligned_size_t<16>(256), barrier);
    barrier.arrive_and_wait();
    out[T] += tile[127 - T];
    barrier.arrive_and_wait();
  }
}

// So many visits, with no barrier to end their relevance, that the check reaches its cap.
KERNEL(many_visits, 1, 32) {
  for (int i = 0; i < 3000000; i++) {
    ((volatile int *)out)[T] = i;
    __syncwarp();
  }
}

HOST(default_stream) {
  cudaStream_t blocking;
  cudaStreamCreate(&blocking);
  produce<<<1, 32, 0, blocking>>>(zeros);
  consume<<<1, 32>>>(zeros, out);
  produce<<<1, 32, 0, blocking>>>(out);
}

HOST(polled_event) {
  two_streams s;
  produce<<<1, 32, 0, s.first>>>(zeros);
  cudaEventRecord(s.event, s.first);
  while (cudaEventQuery(s.event) == cudaErrorNotReady) continue;
  consume<<<1, 32, 0, s.second>>>(zeros, out);
}

// The host learns from a flag that the first stream has produced, whatever sets the flag.
template <class Setter> void consume_after_flag(Setter set) {
  two_streams s;
  int *flag;
  cudaMallocHost(&flag, sizeof *flag);
  *flag = 0;
  produce<<<1, 32, 0, s.first>>>(zeros);
  set(flag, s.first);
  while (!*(volatile int *)flag) continue;
  consume<<<1, 32, 0, s.second>>>(zeros, out);
  cudaFreeHost(flag);
}

HOST(flag_from_kernel) {
  consume_after_flag([](int *flag, cudaStream_t stream) { produce<<<1, 1, 0, stream>>>(flag); });
}

HOST(flag_from_copy) {
  consume_after_flag([](int *flag, cudaStream_t stream) {
    cudaMemcpyAsync(flag, zeros, sizeof *flag, cudaMemcpyDeviceToHost, stream);
  });
}

HOST(flag_from_memset) {
  consume_after_flag([](int *flag, cudaStream_t stream) { cudaMemsetAsync(flag, 1, 1, stream); });
}

HOST(reused_memory) {
  two_streams s;
  for (auto stream : {s.first, s.second, s.first}) {
    int *piece;
    cudaMallocAsync(&piece, 128, stream);
    produce<<<1, 32, 0, stream>>>(piece);
    cudaFreeAsync(piece, stream);
  }
}
