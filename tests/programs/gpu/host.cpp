// host MODULE SCENARIO KERNEL THREADS N: runs a kernel of kernels.cu through the driver API, and
// prints its status and a checksum of both arrays. A line that ends in a scenario's name is where
// that one goes wrong. N may be "neighbour": the distance from the first array to the second; or
// "address": that of the first.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

enum { COUNT = 256, BYTES = COUNT * sizeof(int) };

static CUcontext context;
static CUmodule module;
static CUfunction kernel;
static unsigned threads;
static CUdeviceptr a, b;
static long n;

static CUresult launch(CUdeviceptr first, CUstream stream = nullptr, unsigned shared = 256) {
  void *arguments[] = {&first, &b, &n};
  unsigned block = threads > 1024 ? threads : std::min(threads, 64u);
  return cuLaunchKernel(kernel, threads / block, 1, 1, block, 1, 1, shared, stream, arguments, nullptr); // launched
}

static void allocate(CUdeviceptr *array) {
  int values[COUNT];
  for (int i = 0; i < COUNT; i++) values[i] = i;
  cuMemAlloc(array, BYTES); // allocated
  cuMemcpyHtoD(*array, values, BYTES);
}

static void load(const char *path, const char *name, bool as_library) {
  
  CUlibrary library;
  if (as_library) {
    cuLibraryLoadFromFile(&library, path, nullptr, nullptr, 0, nullptr, nullptr, 0);
    cuLibraryGetKernel((CUkernel *)&kernel, library, name);
  } else {
    cuModuleLoad(&module, path);
    cuModuleGetFunction(&kernel, module, name);
  }
}

static void in_graph() {
  CUstream stream;
  CUgraph graph;
  CUgraphExec executable;
  cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
  launch(b);
  cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
  launch(a, stream); // graph
  cuDevicePrimaryCtxRetain(&context, 0); // as a library might
  cuDevicePrimaryCtxRelease(0);
  cuStreamEndCapture(stream, &graph);
  cuGraphInstantiate(&executable, graph, 0);
  for (int i = 0; i < 3; i++) cuGraphLaunch(executable, stream);
}

static void in_threads() {
  std::vector<std::thread> workers;
  for (int i = 0; i < 4; i++)
    workers.emplace_back([] {
      CUstream stream;
      cuCtxSetCurrent(context);
      cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
      for (int round = 0; round < 5; round++) {
        CUdeviceptr own;
        allocate(&own);
        launch(own, stream);
        cuStreamSynchronize(stream);
        cuMemFree(own);
      }
    });
  for (auto &worker : workers) worker.join();
}

static void by_address() {
  void *found;
  cuGetProcAddress("cuLaunchKernel", &found, CUDA_VERSION, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, nullptr);
  void *arguments[] = {&a, &b, &n};
  ((decltype(&cuLaunchKernel))found)(kernel, 1, 1, 1, threads, 1, 1, 0, nullptr, arguments, nullptr);
}

static void with_memory(const std::string &scenario) {
  CUdeviceptr other, later;
  int values[2 * COUNT];
  if (scenario == "stale" || scenario == "stale_copy" || scenario == "freed_again") {
    allocate(&other);
    cuMemFree(other); // freed
    allocate(&later);
    if (scenario == "stale") launch(other);
    if (scenario == "stale_copy") printf("%d\n", cuMemcpyDtoH(values, other, 4)); // stale_copy
    if (scenario == "freed_again") printf("%d\n", cuMemFree(other)); // freed_again
    cuMemFree(later);
  } else if (scenario == "stale_in_stream" || scenario == "pooled") {
    for (int round = 0; round < 3; round++) {
      cuMemAllocAsync(&other, BYTES << (round % 2), nullptr);
      if (scenario == "pooled") launch(other);
      cuMemFreeAsync(other, nullptr);
    }
    if (scenario != "pooled") launch(other);
  } else if (scenario == "long_copy") {
    printf("%d\n", cuMemcpyDtoH(values, a, BYTES + 1)); // long_copy
  } else if (scenario == "lost") {
    cuMemAlloc(&other, 100); // lost
  } else if (scenario == "pinned" || scenario == "managed") {
    if (scenario == "pinned") cuMemAllocHost((void **)&other, BYTES);
    else cuMemAllocManaged(&other, BYTES, CU_MEM_ATTACH_GLOBAL);
    launch(other);
    cuCtxSynchronize();
    scenario == "pinned" ? cuMemFreeHost((void *)other) : cuMemFree(other);
  } else if (scenario == "registered") {
    void *own = aligned_alloc(4096, 4096);
    cuMemHostRegister(own, BYTES, CU_MEMHOSTREGISTER_DEVICEMAP);
    cuMemHostGetDevicePointer(&other, own, 0);
    launch(other);
    cuCtxSynchronize();
    cuMemHostUnregister(own);
  } else {
    launch(scenario == "host"     ? (CUdeviceptr)calloc(COUNT, sizeof(int))
           : scenario == "stack"  ? (CUdeviceptr)(values[0] = 0, values)
           : scenario == "null"   ? 0
           : scenario == "end"    ? a + BYTES
           : scenario == "biased" ? a - n * sizeof(int)
                                  : a);
  }
}

int main(int count, char **words) {
  if (count != 6) return 2;
  std::string scenario = words[2];
  if (scenario == "children" && fork() != 0) wait(nullptr);
  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxSetCurrent(context);
  load(words[1], words[3], scenario == "library");
  allocate(&a);
  allocate(&b);
  threads = atoi(words[4]);
  std::string number = words[5];
  n = number == "neighbour" ? (long)(b - a) / 4 : number == "address" ? a : atol(words[5]);

  if (scenario == "graph") in_graph();
  else if (scenario == "threads") in_threads();
  else if (scenario == "address") by_address();
  else if (scenario == "greedy") printf("%d\n", launch(a, nullptr, 64 << 10));
  else if (scenario == "twice") launch(b), cuCtxSynchronize(), launch(a);
  else if (scenario == "tidied") launch(a), cuModuleGetFunction(&kernel, module, "tidy"), launch(a);
  else with_memory(scenario);
  if (scenario == "hasty") return 0;

  unsigned sum = 0, values[2 * COUNT] = {};
  int status = cuCtxSynchronize();
  cuMemcpyDtoH(values, a, BYTES);
  cuMemcpyDtoH(values + COUNT, b, BYTES);
  for (unsigned value : values) sum = 31 * sum + value;
  printf("%d %u\n", status, sum);
  cuMemFree(a);
  if (scenario == "reset") cuMemAllocAsync(&a, BYTES, nullptr), cuMemFreeAsync(a, nullptr);
  if (scenario == "reset") return cuDevicePrimaryCtxReset(0);
  cuMemFree(b);
}
