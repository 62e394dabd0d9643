// CUDA code that the tests link into executables and libraries in many ways.
#include <cstdio>
#include <cstring>

__global__ void square(int *values)
{
    values[threadIdx.x] = threadIdx.x * threadIdx.x;
}

// It calls the runtime from a constructor and a destructor.
static struct Buffer {
    int *values = nullptr;
#ifndef LAZY
    Buffer() { allocate(); }
#endif
    void allocate()
    {
        if (!values)
            cudaMalloc(&values, 4 * sizeof(int));
    }
    ~Buffer()
    {
        if (values)
            cudaFree(values);
    }
} buffer;

extern "C" int cudaCheck(int value);
extern "C" int cudaAssert(int value);

extern "C" int work(const char *what)
{
    if (!strcmp(what, "nothing"))
        return 0;
    if (!strcmp(what, "unsupported")) {
        puts("before");
        cudaGraphicsUnregisterResource(nullptr); // unsupported
        puts("after");
    }
    buffer.allocate();
    square<<<1, 4>>>(buffer.values);
    int values[4] = {}, version = 0;
    cudaMemcpy(values, buffer.values, sizeof values, cudaMemcpyDeviceToHost);
    cudaRuntimeGetVersion(&version);
    printf("CUDA %d: %d %d\n", version / 1000, values[3], cudaAssert(cudaCheck(0)));
    return cudaGetLastError();
}
