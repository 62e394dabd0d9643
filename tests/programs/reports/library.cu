// Faults below Thrust: one in the user's functor, and one in a kernel that is all Thrust's.
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

struct mark {
    int *marks;
    __device__ void operator()(int index) const
    {
        marks[index] = 1; // functor
    }
};

int main()
{
    int *marks;
    cudaMalloc(&marks, 10 * sizeof(int));
    thrust::counting_iterator<int> zero(0);
    thrust::for_each(thrust::device, zero, zero + 11, mark{marks}); // for each
    thrust::fill(thrust::device, marks, marks + 12, 7);             // fill
    cudaFree(marks);
}
