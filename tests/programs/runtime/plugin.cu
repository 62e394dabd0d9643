// A library that mistakes.cu opens and closes.
__device__ int calls = 100;

__global__ void count()
{
    calls++;
}

extern "C" int plugin_count()
{
    int value = 0;
    count<<<1, 1>>>();
    cudaMemcpyFromSymbol(&value, calls, sizeof value);
    return value;
}

extern "C" const void *plugin_kernel()
{
    return (const void *)count;
}
