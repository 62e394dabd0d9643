// A dozen Thrust algorithms: a program with megabytes of PTX and dozens of long kernels.
//   algorithms        runs a small kernel, prints CLOCK_MONOTONIC's seconds, and ends
//   algorithms COUNT  runs them all on COUNT numbers, and prints the sort's time as cuda.cu does
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <thrust/binary_search.h>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

struct scramble {
    __device__ int operator()(int i) const { return i * 2654435761u >> 8; }
};

struct is_odd {
    __device__ bool operator()(int value) const { return value & 1; }
};

struct by_low_byte {
    __device__ bool operator()(int a, int b) const { return (a & 255) < (b & 255); }
};

static double now()
{
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

static void run_the_others(thrust::device_vector<int> &keys)
{
    thrust::device_vector<int> values(keys.size()), out(2 * keys.size());
    thrust::sequence(values.begin(), values.end());
    thrust::merge(keys.begin(), keys.end(), values.begin(), values.end(), out.begin());
    thrust::lower_bound(keys.begin(), keys.end(), values.begin(), values.end(), out.begin());
    thrust::reduce_by_key(keys.begin(), keys.end(), values.begin(), out.begin(),
                          out.begin() + keys.size());
    thrust::unique_copy(keys.begin(), keys.end(), out.begin());
    thrust::copy_if(keys.begin(), keys.end(), out.begin(), is_odd());
    thrust::stable_partition(keys.begin(), keys.end(), is_odd());
    thrust::stable_sort(keys.begin(), keys.end(), by_low_byte());
    thrust::sort_by_key(keys.begin(), keys.end(), values.begin());
    thrust::inclusive_scan(values.begin(), values.end(), out.begin());
    thrust::max_element(keys.begin(), keys.end());
    thrust::reduce(keys.begin(), keys.end());
}

int main(int argc, char **argv)
{
    thrust::device_vector<int> keys(argc > 1 ? atol(argv[1]) : 32);
    if (argc == 1) {
        cudaDeviceSynchronize();
        printf("%.6f\n", now());
        return 0;
    }
    thrust::tabulate(keys.begin(), keys.end(), scramble());
    double start = now();
    thrust::sort(keys.begin(), keys.end());
    double sorted = now();
    int median = keys[keys.size() / 2];
    run_the_others(keys);
    printf("sort\t%.6f\t%d\n", sorted - start, median);
    printf("the others\t%.6f\t%d\n", now() - sorted, int(keys.front()));
}
