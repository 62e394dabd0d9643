// Prints the seconds that texture reads take, and how many there were.
#include <chrono>
#include <cstdio>

constexpr int SIDE = 512, THREADS = 256, TAPS = 17;

template <bool is_3d> __global__ void convolve(cudaTextureObject_t texture, float *out)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    float x = i % SIDE + 0.5f, y = i / SIDE + 0.5f, sum = 0;
    for (int tap = -TAPS / 2; tap <= TAPS / 2; tap++)
        sum += is_3d ? tex3D<float>(texture, x + tap, y, 0.5f) : tex2D<float>(texture, x + tap, y);
    out[i] = sum;
}

template <bool is_3d> static void measure(const char *name, const float *texels, float *out)
{
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMalloc3DArray(&resource.res.array.array, &format, make_cudaExtent(SIDE, SIDE, is_3d));
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr((void *)texels, SIDE * sizeof *texels, SIDE, SIDE);
    copy.dstArray = resource.res.array.array;
    copy.extent = make_cudaExtent(SIDE, SIDE, 1);
    copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
    cudaTextureDesc sampling = {{cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp},
                                cudaFilterModeLinear};
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);

    auto start = std::chrono::steady_clock::now();
    convolve<is_3d><<<SIDE * SIDE / THREADS, THREADS>>>(texture, out);
    cudaDeviceSynchronize();
    std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    printf("%s\t%.6f\t%d\n", name, taken.count(), SIDE * SIDE * TAPS);
    cudaDestroyTextureObject(texture);
    cudaFreeArray(resource.res.array.array);
}

int main()
{
    static float texels[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        texels[i] = i % 251;
    float *out;
    cudaMalloc(&out, sizeof texels);
    measure<false>("2-D", texels, out);
    measure<true>("3-D", texels, out);
    cudaFree(out);
}
