// Kernels that wait. The first argument names the case; with a second, what they wait for comes.
#include <cooperative_groups.h>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <cuda/barrier>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#define T threadIdx.x
#define KERNEL(name) __global__ void name(volatile int *flag, bool comes)

KERNEL(barriers) {
  if (T < 32) asm volatile("bar.sync 1, 64;"); // barriers
  else if (T < 64 && comes) asm volatile("bar.sync 1, 64;");
  else if (T < 64) asm volatile("bar.sync 2, 64;"); // barriers other
}

KERNEL(shared_flag) {
  __shared__ volatile int ready;
  if (T == 0) ready = 0;
  __syncthreads();
  if (T == 40 && comes) ready = 1;
  if (T == 0) while (!ready) continue; // shared_flag
  __syncthreads(); // shared_flag other
}

KERNEL(polling_together) {
  __shared__ int seen;
  if (T == 0 && comes) *flag = 1;
  do {
    __syncthreads();
    if (T == 0) seen = *flag;
    __syncthreads();
  } while (!seen);
}

KERNEL(mbarrier) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (T == 0) init(&barrier, blockDim.x + !comes);
  __syncthreads();
  barrier.arrive_and_wait(); // mbarrier
}

KERNEL(grid_barrier) {
  if (blockIdx.x == 1 && !comes) return;
  cooperative_groups::this_grid().sync(); // grid_barrier
}

KERNEL(global_flag) {
  if (blockIdx.x == gridDim.x - 1 && comes) *flag = 1;
  while (!*flag) __nanosleep(100); // global_flag
}

KERNEL(last_block) {
  if (T) return;
  if (blockIdx.x == gridDim.x - 1) *flag = 1;
  while (!*flag) continue; // too_many_blocks
}

KERNEL(lock) {
  if (T) return;
  while (atomicCAS((int *)flag, 0, 1)) continue; // lock
  if (comes) atomicExch((int *)flag, 0);
}

KERNEL(endless) {
  int step = comes;
  for (int i = 0; i != 1 << 22; i += step) asm volatile("" : "+r"(i)); // endless
}

KERNEL(counter_limit) {
  __shared__ volatile int ready;
  ready = 0;
  for (int i = 0; i < 300000 && !ready; i++) continue;
  for (int i = 0; i < 300000 && !*flag; i++) continue;
}

// Its registers repeat, since all of the count is in memory.
KERNEL(counter_in_memory) {
  while (!*flag) if (atomicInc((unsigned *)flag + 1, ~0u) == 300000) break;
}

KERNEL(clock_limit) {
  for (long long start = clock64(); !*flag && clock64() - start < 1000000000;) __nanosleep(100);
  for (long long start = clock64(); clock64() - start < 1ll << 36;) continue;
}

KERNEL(timed_wait) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  init(&barrier, 2);
  barrier.try_wait_for(barrier.arrive(), cuda::std::chrono::milliseconds(5));
}

KERNEL(waiter) { while (!*flag) continue; } // same_stream
KERNEL(setter) { *flag = 1; }

KERNEL(runs_on) {
  if (T == 0) printf("running\n");
  if (T < 32) for (unsigned long long i = 1; i; i++) flag[1 + T] = i; // runs_on
  __syncthreads(); // runs_on other
}

__global__ void the_block_after_thirty_runs_on(volatile int *flag) {
  if (blockIdx.x == 30) for (unsigned long long i = 1; i; i++) flag[1] = i;
}

// Prints the order in which blocks, warps and the sides of a branch ran.
__global__ void order(int *log) {
  int *next = log + 3;
  if (T == 0) log[4 + atomicAdd(next, 1)] = blockIdx.x;
  if (blockIdx.x) return;
  if (T % 32 == 1) log[12 + atomicAdd(log, 1)] = T / 32 + 1;
  if (T == 2) for (int i = 0; i < 3; i++) atomicCAS(log + 1, 0, 1);
  else if (T == 3) atomicCAS(log + 1, 0, 2);
}

static volatile int *pinned;
static void set(int) { *pinned = 1; }
static void *set_later(void *) { return usleep(200000), set(0), nullptr; }
static void set_in_stream(void *) { set_later(nullptr); }
static void say_so(int) { write(1, "handled\n", 8); }

int main(int argc, char **argv) {
  auto is = [&](const char *name) { return !strcmp(argv[1], name); };
  bool comes = argc > 2;
  int *flag;
  cudaStream_t one, other;
  setvbuf(stdout, nullptr, _IOLBF, 0);
  cudaMalloc(&flag, 64 * sizeof *flag);
  cudaMemset(flag, 0, 64 * sizeof *flag);
  cudaMallocHost((int **)&pinned, sizeof *pinned);
  *pinned = 0;
  cudaStreamCreate(&one), cudaStreamCreate(&other);

#define RUN(name, blocks, threads) if (is(#name)) name<<<blocks, threads>>>(flag, comes);
  RUN(barriers, 1, 96) RUN(shared_flag, 1, 64) RUN(polling_together, 1, 64) RUN(mbarrier, 1, 64)
  RUN(global_flag, 3, 64) RUN(lock, 2, 32) RUN(endless, 1, 1) RUN(counter_limit, 1, 1)
  RUN(counter_in_memory, 1, 1) RUN(clock_limit, 1, 1) RUN(timed_wait, 1, 1) RUN(runs_on, 1, 64)
  void *arguments[] = {&flag, &comes};
  if (is("grid_barrier")) cudaLaunchCooperativeKernel((void *)grid_barrier, 3, 64, arguments);
  if (is("too_many_blocks")) last_block<<<comes ? 200 : 400, 1024>>>(flag, comes);
  if (is("same_stream")) waiter<<<1, 1, 0, one>>>(flag, 0), setter<<<1, 1, 0, comes ? other : one>>>(flag, 0);
  if (is("late_kernel")) waiter<<<1, 1, 0, one>>>(flag, 0), usleep(200000), setter<<<1, 1, 0, other>>>(flag, 0);
  if (is("pinned")) {
    waiter<<<1, 1>>>(pinned, 0);
    if (comes) set_later(nullptr);
  }
  pthread_t thread;
  if (is("thread")) pthread_create(&thread, nullptr, set_later, nullptr), waiter<<<1, 1>>>(pinned, 0);
  if (is("host_function")) waiter<<<1, 1, 0, one>>>(pinned, 0), cudaLaunchHostFunc(other, set_in_stream, nullptr);
  if (is("signal")) signal(SIGALRM, set), ualarm(200000, 0), waiter<<<1, 1>>>(pinned, 0);
  if (is("process")) {
    int *page = (int *)mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (!fork()) usleep(200000), *page = 1, _exit(0);
    cudaHostRegister(page, 4096, cudaHostRegisterMapped);
    waiter<<<1, 1>>>(page, 0);
    cudaDeviceSynchronize(), cudaHostUnregister(page);
  }
  if (is("parked")) {
    waiter<<<1, 1>>>(flag, 0), puts("running");
    for (;;) pause();
  }
  if (is("idle")) {
    setter<<<1, 1>>>(flag, 0), cudaDeviceSynchronize(), puts("running");
    for (;;) pause();
  }
  if (is("handler")) signal(SIGINT, say_so), runs_on<<<1, 64>>>(flag, 0);
  if (is("late_block")) setter<<<1, 1>>>(flag, 0), the_block_after_thirty_runs_on<<<1000, 1>>>(flag);
  if (is("order")) {
    int log[16];
    order<<<8, 128>>>(flag);
    cudaMemcpy(log, flag, sizeof log, cudaMemcpyDeviceToHost);
    printf("%d%d%d%d %d ", log[12], log[13], log[14], log[15], log[1]);
    for (int i = 4; i < 12; i++) printf("%d", log[i]);
    printf(" ");
  }
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
  cudaFree(flag), cudaFreeHost((int *)pinned);
}
