// runtime SUBJECT [over]: uses the runtime API in one way. With "over", the kernel overruns its
// array. A line that ends in a subject's name is where that one goes wrong.
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

enum { COUNT = 1024, BYTES = COUNT * sizeof(int) };

__device__ int bias;
__managed__ int total;
static int reach;

__global__ void fill(int *to, int reach) {
  to[threadIdx.x + reach] = threadIdx.x + bias; // over
}

__global__ void add_up(const int *from) {
  cooperative_groups::this_grid().sync();
  atomicAdd(&total, from[threadIdx.x]);
}

// It has all the registers that a full block leaves it, so the checks must not take more.
__global__ void crowded(int *values) {
  int kept[56];
  for (int k = 0; k < 56; k++) kept[k] = ((volatile int *)values)[(threadIdx.x + 17 * k) % COUNT];
  __syncthreads();
  int sum = 0;
  for (int k = 0; k < 56; k++) sum = sum * kept[k] + kept[55 - k];
  values[threadIdx.x] = sum;
}

// It ends only when the host, which meanwhile allocates and launches, tells it to.
__global__ void patient(volatile int *flag) {
  while (!*flag) continue;
}

static int *array() {
  int *values;
  cudaMalloc(&values, BYTES); // allocated
  cudaMemset(values, 0, BYTES);
  return values;
}

static void launch(int *values, cudaStream_t stream = 0) {
  fill<<<1, COUNT, 0, stream>>>(values, reach); // launched
}

static cudaStream_t new_stream() {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

static void in_graph(int *values, bool is_captured) {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStream_t stream = new_stream();
  if (is_captured) {
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    launch(values, stream);
    cudaStreamEndCapture(stream, &graph);
  } else {
    cudaGraphNode_t node;
    void *arguments[] = {&values, &reach};
    cudaKernelNodeParams kernel = {(void *)fill, 1, COUNT, 0, arguments};
    cudaGraphCreate(&graph, 0);
    cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel);
  }
  cudaGraphInstantiate(&executable, graph, 0);
  cudaDeviceSynchronize();
  cudaGraphLaunch(executable, stream);
}

static void in_threads() {
  std::vector<std::thread> workers;
  for (int i = 0; i < 16; i++)
    workers.emplace_back([] {
      cudaStream_t stream = new_stream();
      for (int round = 0; round < 50; round++) {
        int *own;
        if (round % 2) cudaMallocAsync(&own, BYTES, stream); // allocated
        else cudaMalloc(&own, BYTES); // allocated
        launch(own, stream);
        if (round % 2) cudaFreeAsync(own, stream);
        else cudaFree(own);
      }
    });
  for (auto &worker : workers) worker.join();
}

static void beside_a_running_kernel(int *values) {
  int *flag, *other;
  launch(values); // loading a kernel would wait for the device
  cudaMallocHost(&flag, sizeof *flag);
  *flag = 0;
  patient<<<1, 1, 0, new_stream()>>>(flag);
  cudaStream_t stream = new_stream();
  cudaMallocAsync(&other, BYTES, stream);
  launch(other, stream);
  cudaStreamSynchronize(stream);
  *(volatile int *)flag = 1;
  cudaFree(other);
  cudaFreeHost(flag);
}

// What is held back after its free must be given up when memory runs out.
static void with_all_memory() {
  size_t available, all;
  void *memory;
  cudaMalloc(&memory, 512 << 20);
  cudaFree(memory);
  cudaMemGetInfo(&available, &all);
  printf("%s\n", cudaGetErrorName(cudaMalloc(&memory, available - (256 << 20))));
  cudaFree(memory);
}

int main(int count, char **words) {
  std::string subject = words[1];
  reach = count > 2;
  if (subject == "child" && system((words[0] + std::string(reach ? " plain over" : " plain")).c_str())) return 1;
  if (subject == "reset") launch(array()), cudaDeviceReset();
  int five = 5, *values = array(), host[COUNT + 1];
  if (subject == "loaded_in_capture") in_graph(values, true), cudaDeviceSynchronize();
  cudaMemcpyToSymbol(bias, &five, sizeof five);
  if (subject == "captured" || subject == "built") in_graph(values, subject == "captured");
  else if (subject == "threads") in_threads();
  else if (subject == "beside") beside_a_running_kernel(values);
  else if (subject == "crowded") launch(values), crowded<<<1, COUNT>>>(values);
  else if (subject == "full") with_all_memory();
  else if (subject == "long_copy") cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost); // long_copy
  else if (subject == "wide") fill<<<1, dim3(33, 32)>>>(values, 0); // wide
  else if (subject == "inner_free") cudaFree(values + 1); // inner_free
  else if (subject != "child" && subject != "loaded_in_capture") launch(values);

  cudaDeviceSynchronize();
  void *arguments[] = {&values};
  cudaLaunchCooperativeKernel((void *)add_up, 4, COUNT, arguments);
  cudaDeviceSynchronize();
  printf("%d %s\n", total, cudaGetErrorName(cudaGetLastError()));
  cudaFree(values);
}
