// Mistakes with textures and surfaces; the argument chooses one. It prints how the kernel ended.
// mistakes.txt holds what an H200 printed: see ../runtime/record.sh.
#include <cstdio>
#include <cstring>
#include <initializer_list>

__managed__ float result;

__global__ void sample(cudaTextureObject_t texture)
{
    result = tex2D<float>(texture, 0.5f, 0.5f); // sample
}

__global__ void fetch(cudaTextureObject_t texture, int index)
{
    result = tex1Dfetch<float>(texture, index); // fetch
}

__global__ void paint(cudaSurfaceObject_t surface, int step, int row)
{
    surf2Dwrite(1.f, surface, threadIdx.x * step, row); // paint
}

__global__ void paint_line(cudaSurfaceObject_t surface)
{
    surf1Dwrite(1.f, surface, 0); // paint_line
}

__global__ void paint_layer(cudaSurfaceObject_t surface, int layer)
{
    surf2DLayeredwrite(1.f, surface, 0, 0, layer); // paint_layer
}

__global__ void read_line(cudaSurfaceObject_t surface)
{
    result = surf1Dread<float>(surface, 0); // read_line
}

__global__ void slant(cudaTextureObject_t texture)
{
    result = tex2DGrad<float>(texture, 0.5f, 0.5f, {1, 0}, {0, 0.1f});
}

__global__ void compare_line(cudaTextureObject_t texture)
{
    asm("tex.grad.1d.v4.f32.f32 {%0, _, _, _}, [%1, {%2}], {%2}, {%2}, %2;"
        : "=f"(result)
        : "l"(texture), "f"(0.5f));
}

static cudaArray_t array;
static cudaTextureObject_t texture;
static cudaSurfaceObject_t surface;

static void set_up()
{
    static const float texels[32] = {7};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMallocArray(&array, &format, 8, 4, cudaArraySurfaceLoadStore); // allocated
    cudaMemcpy2DToArray(array, 0, 0, texels, 32, 32, 4, cudaMemcpyHostToDevice);
    cudaResourceDesc resource = {cudaResourceTypeArray, {array}};
    cudaTextureDesc how = {};
    cudaCreateTextureObject(&texture, &resource, &how, nullptr); // created
    cudaCreateSurfaceObject(&surface, &resource);
}

static void overstate()
{
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    cudaTextureDesc how = {};
    resource.res.linear = {nullptr, cudaCreateChannelDesc<float>(), 512};
    cudaMalloc(&resource.res.linear.devPtr, 64);
    cudaCreateTextureObject(&texture, &resource, &how, nullptr);
    fetch<<<1, 1>>>(texture, 20);
    cudaFree(resource.res.linear.devPtr);
}

static void destroy_early()
{
    cudaDestroyTextureObject(texture); // destroyed
    sample<<<1, 1>>>(texture);
}

static void free_early()
{
    cudaFreeArray(array); // freed
    array = nullptr;
    sample<<<1, 1>>>(texture);
}

static void pass_the_depth()
{
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaFreeArray(array);
    cudaMalloc3DArray(&array, &format, {8, 4, 3}, cudaArraySurfaceLoadStore);
    cudaResourceDesc resource = {cudaResourceTypeArray, {array}};
    cudaCreateSurfaceObject(&surface, &resource);
    for (int layer : {2, 3})
        paint_layer<<<1, 1>>>(surface, layer);
}

static void anisotropic()
{
    cudaResourceDesc resource = {cudaResourceTypeArray, {array}};
    cudaTextureDesc how = {};
    how.maxAnisotropy = 8;
    cudaCreateTextureObject(&texture, &resource, &how, nullptr);
    slant<<<1, 1>>>(texture);
}

static void allocate(cudaChannelFormatDesc format, unsigned flags)
{
    cudaFreeArray(array);
    cudaMallocArray(&array, &format, 256, 256, flags);
}

static void reset()
{
    size_t before, after, total;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMemGetInfo(&before, &total);
    cudaMallocArray(&array, &format, 4096, 4096); // swept
    cudaDeviceReset();
    cudaMemGetInfo(&after, &total);
    printf("came back: %d\n", after >= before);
    array = nullptr;
}

static const struct {
    const char *name;
    void (*run)();
} SUBJECTS[] = {
    {"none", [] { sample<<<1, 1>>>(texture), paint<<<1, 8>>>(surface, 4, 3); }},
    {"null", [] { sample<<<1, 1>>>(0); }},
    {"unknown", [] { sample<<<1, 1>>>(12345); }},
    {"null-surface", [] { paint<<<1, 1>>>(0, 4, 0); }},
    {"destroyed", destroy_early},
    {"freed", free_early},
    {"column", [] { paint<<<1, 10>>>(surface, 4, 0); }},
    {"row", [] { paint<<<1, 8>>>(surface, 4, -1); }},
    {"layer", [] { paint_layer<<<1, 1>>>(surface, -1); }},
    {"far-layer", [] { paint_layer<<<1, 1>>>(surface, 1 << 16); }},
    {"deep-layer", pass_the_depth},
    {"misaligned", [] { paint<<<1, 4>>>(surface, 1, 0); }},
    {"shape", [] { fetch<<<1, 1>>>(texture, 0); }},
    {"surface-shape", [] { paint_line<<<1, 1>>>(surface); }},
    {"surface-shape-read", [] { read_line<<<1, 1>>>(surface); }},
    {"surface-as-texture", [] { sample<<<1, 1>>>(surface); }},
    {"texture-as-surface", [] { paint<<<1, 1>>>(texture, 4, 0); }},
    {"overstated", overstate},
    {"leak", [] { array = nullptr; }},
    {"reset", reset},
    {"anisotropic", anisotropic},
    {"compared", [] { compare_line<<<1, 1>>>(texture); }},
    {"compressed",
     [] {
         allocate({8, 8, 8, 8, cudaChannelFormatKindUnsignedBlockCompressed1}, 0);
     }},
    {"sparse", [] { allocate(cudaCreateChannelDesc<float>(), cudaArraySparse); }},
};

int main(int argc, char **argv)
{
    for (auto &subject : SUBJECTS)
        if (argc < 2) {
            puts(subject.name);
        } else if (!strcmp(argv[1], subject.name)) {
            set_up();
            subject.run();
            puts(cudaGetErrorName(cudaDeviceSynchronize()));
            cudaFreeArray(array);
        }
}
