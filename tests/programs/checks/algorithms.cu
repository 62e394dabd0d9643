// Thrust's and CUB's algorithms, which lean on everything that looks like a race and is none.
#include <algorithm>
#include <cstdio>
#include <cub/cub.cuh>
#include <numeric>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/merge.h>
#include <thrust/remove.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

using host = thrust::host_vector<int>;
using device = thrust::device_vector<int>;

// Memory that nobody has written, as CUB's users give it.
struct scratch {
  int *data;
  scratch(size_t bytes) { cudaMalloc(&data, bytes); }
  ~scratch() { cudaFree(data); }
  host first(size_t count) {
    host values(count);
    cudaMemcpy(values.data(), data, count * sizeof(int), cudaMemcpyDeviceToHost);
    return values;
  }
};

#define CUB(call, ...) \
  do { \
    size_t bytes = 0; \
    cub::call(nullptr, bytes, __VA_ARGS__); \
    cub::call(scratch(bytes).data, bytes, __VA_ARGS__); \
  } while (0)

struct is_odd {
  __host__ __device__ bool operator()(int value) const { return value & 1; }
};
struct is_before {
  __host__ __device__ bool operator()(int a, int b) const { return a < b; }
};

static void report(const char *name, bool is_right) { printf("%s %s\n", name, is_right ? "right" : "wrong"); }

int main(int, char **argv) {
  int n = atoi(argv[1]);
  host values(n), sums(n), odd(n), merged(2 * n), bins(1000);
  for (int i = 0; i < n; i++) bins[values[i] = i * 2654435761u % 1000]++;
  host sorted = values;
  std::sort(sorted.begin(), sorted.end());
  std::partial_sum(values.begin(), values.end(), sums.begin());
  odd.erase(std::copy_if(values.begin(), values.end(), odd.begin(), is_odd()), odd.end());
  std::merge(sorted.begin(), sorted.end(), sorted.begin(), sorted.end(), merged.begin());

  device input = values, ordered = values, result(n), both(2 * n);
  thrust::sort(ordered.begin(), ordered.end());
  report("thrust::sort", ordered == sorted);
  result = input;
  thrust::sort(result.begin(), result.end(), is_before());
  report("thrust::sort with a comparison", result == sorted);
  thrust::inclusive_scan(input.begin(), input.end(), result.begin());
  report("thrust::inclusive_scan", result == sums);
  report("thrust::reduce", thrust::reduce(input.begin(), input.end()) == sums.back());
  result.erase(thrust::copy_if(input.begin(), input.end(), result.begin(), is_odd()), result.end());
  report("thrust::copy_if", result == odd);
  thrust::merge(ordered.begin(), ordered.end(), ordered.begin(), ordered.end(), both.begin());
  report("thrust::merge", both == merged);
  both.erase(thrust::set_intersection(ordered.begin(), ordered.end(), ordered.begin(), ordered.end(), both.begin()), both.end());
  report("thrust::set_intersection", both == sorted);

  // In place, and also where every element stays where it is.
  host even = values, distinct = sums;
  even.erase(std::remove_if(even.begin(), even.end(), is_odd()), even.end());
  result = input;
  result.erase(thrust::remove_if(result.begin(), result.end(), is_odd()), result.end());
  report("thrust::remove_if", result == even);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  result = sums;
  for (int pass = 0; pass < 2; pass++) result.erase(thrust::unique(result.begin(), result.end()), result.end());
  report("thrust::unique", result == distinct);

  int *in = input.data().get(), *keys = ordered.data().get();
  size_t size = 2 * n * sizeof(int);
  scratch a(size), b(size), c(size), d(size), e(size), f(size), count(sizeof(int));
  CUB(DeviceRadixSort::SortKeys, in, a.data, n);
  report("DeviceRadixSort", a.first(n) == sorted);
  CUB(DeviceScan::InclusiveSum, in, b.data, n);
  report("DeviceScan", b.first(n) == sums);
  CUB(DeviceReduce::Sum, in, c.data, n);
  report("DeviceReduce", c.first(1)[0] == sums.back());
  CUB(DeviceSelect::If, in, d.data, count.data, n, is_odd());
  report("DeviceSelect", d.first(count.first(1)[0]) == odd);
  CUB(DeviceMerge::MergeKeys, keys, n, keys, n, e.data);
  report("DeviceMerge", e.first(2 * n) == merged);
  CUB(DeviceHistogram::HistogramEven, in, f.data, 1001, 0, 1000, n);
  report("DeviceHistogram", f.first(1000) == bins);
  host thirds(n), starts;
  for (int i = 0; i < n; i++) thirds[i] = i / 3;
  for (int i = 0; i + 1 < n; i += 3) starts.push_back(i);
  input = thirds;
  CUB(DeviceRunLengthEncode::NonTrivialRuns, in, a.data, b.data, count.data, n);
  report("DeviceRunLengthEncode", a.first(count.first(1)[0]) == starts);
}
