/* The benchmark's kernels through OpenCL. It runs in this folder, where it finds kernels.h. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "workloads.h"

static void must(cl_int status)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "OpenCL: error %d\n", status);
        exit(EXIT_FAILURE);
    }
}

static const char *read_kernels(void)
{
    static char text[1 << 14];
    FILE *file = fopen("kernels.h", "r");
    if (!file || !fread(text, 1, sizeof text - 1, file)) {
        perror("kernels.h");
        exit(EXIT_FAILURE);
    }
    fclose(file);
    return text;
}

static double run(size_t index, float *buffers[3], size_t count)
{
    const char *source = read_kernels();
    cl_platform_id platform;
    cl_device_id cpu;
    must(clGetPlatformIDs(1, &platform, NULL));
    must(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &cpu, NULL));
    cl_context context = clCreateContext(NULL, 1, &cpu, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, cpu, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    must(clBuildProgram(program, 1, &cpu, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, workloads[index].name, NULL);

    size_t size = count * sizeof(float), block_size = BLOCK_SIZE;
    cl_mem device[3];
    for (cl_uint i = 0; i < 3; i++) {
        device[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, buffers[i], NULL);
        must(clSetKernelArg(kernel, i, sizeof(cl_mem), &device[i]));
    }
    must(clSetKernelArg(kernel, 3, sizeof(int), &workloads[index].n));
    double best = 1e30;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        must(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, &block_size, 0, NULL, NULL));
        must(clFinish(queue));
        double seconds = now() - start;
        best = round > 0 && seconds < best ? seconds : best;
    }
    must(clEnqueueReadBuffer(queue, device[2], CL_TRUE, 0, size, buffers[2], 0, NULL, NULL));

    for (int i = 0; i < 3; i++)
        clReleaseMemObject(device[i]);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return best;
}
