// Thrust and CUB beside the standard library, which gives the expected values.
#include <algorithm>
#include <cstdio>
#include <cub/device/device_histogram.cuh>
#include <numeric>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/functional.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <vector>

template <typename T> void compare(const char *name, const thrust::device_vector<T> &got, const std::vector<T> &expected) {
  std::vector<T> copy(got.size());
  thrust::copy(got.begin(), got.end(), copy.begin());
  printf("%s %s\n", name, copy == expected ? "right" : "WRONG");
}

struct ByLowByte {
  __host__ __device__ bool operator()(int a, int b) const { return (a & 255) < (b & 255); }
};

int main() {
  std::vector<int> host(100003), expected(host.size());
  unsigned seed = 1;
  for (int &value : host) value = (seed = seed * 1664525 + 1013904223) >> 18;
  const thrust::device_vector<int> input(host.begin(), host.end());
  thrust::device_vector<int> result(host.size());

  thrust::transform(input.begin(), input.end(), input.begin(), result.begin(), cuda::std::plus<int>());
  std::transform(host.begin(), host.end(), host.begin(), expected.begin(), std::plus<int>());
  compare("transform", result, expected);

  bool same = thrust::reduce(input.begin(), input.end()) == std::accumulate(host.begin(), host.end(), 0);
  printf("reduce %s\n", same ? "right" : "WRONG");

  thrust::inclusive_scan(input.begin(), input.end(), result.begin());
  std::partial_sum(host.begin(), host.end(), expected.begin());
  compare("scan", result, expected);

  result = input, expected = host;
  thrust::sort(result.begin(), result.end());
  std::sort(expected.begin(), expected.end());
  compare("radix sort", result, expected);

  result = input, expected = host;
  thrust::stable_sort(result.begin(), result.end(), ByLowByte());
  std::stable_sort(expected.begin(), expected.end(), ByLowByte());
  compare("merge sort", result, expected);

  auto is_odd = [] __host__ __device__(int value) { return value % 2 == 1; };
  result.erase(thrust::copy_if(input.begin(), input.end(), result.begin(), is_odd), result.end());
  expected.erase(std::copy_if(host.begin(), host.end(), expected.begin(), is_odd), expected.end());
  compare("select", result, expected);

  thrust::device_vector<char> scratch;
  result.resize(64), expected.assign(64, 0);
  for (size_t size = 0, pass = 0; pass < 2; pass++, scratch.resize(size))
    cub::DeviceHistogram::HistogramEven(pass ? scratch.data().get() : nullptr, size, input.data().get(),
                                        result.data().get(), 65, 0, 1 << 14, int(host.size()));
  for (int value : host) expected[value >> 8]++;
  compare("histogram", result, expected);
}
