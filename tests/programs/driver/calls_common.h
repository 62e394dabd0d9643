// The code that calls.cu loads, and how it prints.
#pragma once

#include <cuda.h>
#include <cudaProfiler.h>
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>
#include <initializer_list>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <thread>
#include <unistd.h>

// Prints a call's code and, if it succeeded, the values that follow it.
#define SHOW(call, ...)                                            \
    do {                                                           \
        int code_ = (call);                                        \
        printf("%.*s %d", (int)strcspn(#call, "("), #call, code_); \
        if (!code_)                                                \
            print(__VA_ARGS__);                                    \
        puts("");                                                  \
    } while (0)

template <class... Values> static void print(Values... values)
{
    (printf(" %lld", (long long)values), ...);
}

static const size_t MIB = 1 << 20, PAGE = 2 * MIB;

static const char PTX[] = R"(
.version 7.0
.target sm_70
.address_size 64
.global .u32 counter = 7;
.const .u32 table[2] = {1, 2};
.global .attribute(.managed) .u32 both = 5;
.func helper() { ret; }
.entry fill(.param .u64 to, .param .u32 value) {
    .reg .u64 p; .reg .u32 v, i;
    ld.param.u64 p, [to]; ld.param.u32 v, [value];
    mov.u32 i, %tid.x; mad.wide.u32 p, i, 4, p; add.u32 v, v, i;
    st.global.u32 [p], v; ret;
}
.entry fetch(.param .u64 from) .maxntid 96 {
    .reg .u64 p; .reg .u32 v;
    .shared .u32 room[25];
    ld.param.u64 p, [from]; ld.global.u32 v, [p];
    st.volatile.shared.u32 [room], v; st.global.u32 [counter], v; ret;
}
)";

static CUcontext start()
{
    CUcontext context;
    cuInit(0);
    cuCtxCreate(&context, nullptr, 0, 0);
    return context;
}

static CUmodule module;

static CUfunction load(const char *name)
{
    CUfunction function = nullptr;
    cuModuleLoadData(&module, PTX);
    cuModuleGetFunction(&function, module, name);
    return function;
}

static CUresult fill(CUfunction kernel, CUdeviceptr to, int value, int count = 1)
{
    void *arguments[] = {&to, &value};
    return cuLaunchKernel(kernel, 1, 1, 1, count, 1, 1, 0, 0, arguments, nullptr);
}

static unsigned peek(CUdeviceptr address)
{
    unsigned value = 0xbad;
    cuMemcpyDtoH(&value, address, 4);
    return value;
}

static CUcontext current()
{
    CUcontext context = nullptr;
    cuCtxGetCurrent(&context);
    return context;
}

__device__ int variable = 3;

__global__ void store(int *to, int value)
{
    *to = value + variable;
}
