// Which of Thrust's kernels call the user's code?
#include <thrust/device_ptr.h>
#include <thrust/for_each.h>
#include <thrust/transform.h>

struct triple_plus_one {
    __device__ int operator()(int x) const
    {
        return 3 * x + 1; // functor
    }
};

void work(thrust::device_ptr<int> values, long count)
{
    thrust::transform(values, values + count, values, triple_plus_one{});
    thrust::for_each(values, values + count, [] __device__(int &x) { x++; }); // lambda
}
