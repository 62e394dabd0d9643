// Mistakes in a kernel's calls of CUDA, whose outcome on a GPU is undefined. With an argument,
// the host gives up what a child uses: "after" it has launched the parent, or "before".
#include <warpglass/pool.h>

#include <atomic>
#include <cstring>

__device__ int cells[4];

__global__ void nothing() {}

__global__ void use(cudaStream_t stream)
{
    nothing<<<1, 1, 0, stream>>>(); // foreign stream
}

__global__ void parent(int *from_host)
{
    __shared__ int room[4];
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    use<<<1, 1>>>(stream);
    cudaMemsetAsync(cells + 1, 0, 16);                          // long
    cudaMemcpyAsync(cells, room, 16, cudaMemcpyDeviceToDevice); // shared
    cudaGetDevice(from_host + 1);                               // result
    cudaFree(from_host);                                        // free
}

__global__ void fetch(cudaTextureObject_t texture, int *piece)
{
    int texel = tex1Dfetch<int>(texture, 0); // texture
    *piece = texel;                          // piece
}

__global__ void hand_on(cudaTextureObject_t texture, int *piece)
{
    fetch<<<1, 1>>>(texture, piece);
}

static void give_up(bool is_before)
{
    static std::atomic<bool> is_open;
    int *texels, *pool;
    cudaMalloc(&texels, 4);
    cudaMemset(texels, 0, 4);
    cudaMalloc(&pool, 64);
    warpglass_pool_create(pool, 64);
    warpglass_piece_allocate(pool, 4);
    cudaTextureObject_t texture;
    cudaTextureDesc how = {};
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {texels, cudaCreateChannelDesc<int>(), 4};
    cudaCreateTextureObject(&texture, &resource, &how, nullptr);

    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaLaunchHostFunc(stream, [](void *) { while (!is_open) {} }, nullptr);
    if (!is_before)
        hand_on<<<1, 1, 0, stream>>>(texture, pool);
    cudaDestroyTextureObject(texture);
    warpglass_piece_free(pool);
    if (is_before)
        hand_on<<<1, 1, 0, stream>>>(texture, pool);
    is_open = true;
    cudaDeviceSynchronize();
    cudaFree(texels);
    cudaFree(pool);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        give_up(!strcmp(argv[1], "before"));
        return 0;
    }
    int *memory;
    cudaMalloc(&memory, sizeof *memory);
    parent<<<1, 1>>>(memory);
    cudaFree(memory);
}
