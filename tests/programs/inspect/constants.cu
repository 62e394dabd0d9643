// What kernels read from the constant banks. They are never run.
struct pair {
    int first, second;
};

__constant__ int weights[4];
__device__ int total;

extern "C" __global__ void dimensions(volatile unsigned *out)
{
    out[0] = blockDim.x;
    out[1] = blockDim.y;
    out[2] = blockDim.z;
    out[3] = gridDim.x;
    out[4] = gridDim.y;
    out[5] = gridDim.z;
}

__global__ void mixed(pair both, char letter, float *out)
{
    *out = (both.second + letter + weights[2] + total) / out[1]; // divide
}
