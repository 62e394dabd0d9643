#include "unit.cuh"

static __global__ void init(int *p)
{
    *p = 111;
}

void first(int *p)
{
    init<<<1, 1>>>(p);
    common<int><<<1, 1>>>(p);
}
