// Each argument names something to do. Tests find lines by the comments that end them.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

constexpr int CELLS = 2048, MOST_PICKS = 1 << 16, WORDS = 1 << 20;

// Each warp reads the elements that its lanes pick. A lane with a negative pick sits out.
template <class T> __global__ void pick(const int *picks, int count, const T *cells, T *out)
{
    __shared__ T copy[CELLS];
    for (int i = threadIdx.x; i < CELLS; i += 32)
        copy[i] = cells[i];
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += 32) {
        int at = picks[i];
        if (at >= 0) {
            out[2 * i] = cells[at]; // global pick
            out[2 * i + 1] = copy[at]; // shared pick
        }
        __syncwarp();
    }
}

__device__ __noinline__ void unused(int *out)
{
    out[1] = 7; // never called
}

__global__ void branches(int *out, int limit)
{
    if (threadIdx.x % 4 == 0) {
        for (int i = 0; i < limit; i++)
            asm volatile("st.global.u32 [%0], 1;" ::"l"(out + threadIdx.x / 4)); // a quarter
    }
    if (limit < 0) {
        printf("<script>alert(1)</script>&amp;\n"); // never printed
        unused(out);
    }
}

__global__ void sum(float *total)
{
    atomicAdd(total, 1.0f); // one address
    atomicAdd(total + 1 + threadIdx.x, 1.0f); // many addresses
}

__global__ void lookup(int *out, int rounds)
{
    int table[16];
    for (int i = 0; i < 16; i++)
        table[i] = (i * rounds + threadIdx.x) % 16;
    int at = 0;
    for (int i = 0; i < rounds; i++)
        at = table[at]; // local read
    out[threadIdx.x] = at;
}

__global__ void anywhere(int *out, int split)
{
    __shared__ int near[1024];
    int *from = threadIdx.x < split ? near + 32 * threadIdx.x : out + threadIdx.x, value;
    asm volatile("ld.u32 %0, [%1];" : "=r"(value) : "l"(from)); // generic read
    out[threadIdx.x % 8 * (WORDS / 8)] = value; // far apart
}

__global__ void tiles(int *out)
{
    __shared__ int4 rows[256];
    unsigned row = __cvta_generic_to_shared(rows + 8 * threadIdx.x);
    unsigned size = threadIdx.x < 8 ? 16 : 0;
    int *from = out + 4 * threadIdx.x, a, b;
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                 ::"r"(row), "l"(from), "r"(size)); // copy
    asm volatile("cp.async.wait_all;");
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];"
                 : "=r"(a), "=r"(b) : "r"(row)); // ldmatrix
    out[threadIdx.x] = a + b;
}

__global__ void touch(int *out)
{
    out[threadIdx.x] = 1; // touch
}

__global__ void endless(volatile int *out)
{
    for (;;)
        out[0] = out[0] + 1; // endless
}

template <class T> static void launch_pick(const int *picks, int count, char *memory)
{
    pick<<<1, 32>>>(picks, count, (const T *)memory, (T *)memory + CELLS);
}

static void read_picks()
{
    int *picks, count = 0;
    char *memory;
    cudaMallocManaged(&picks, MOST_PICKS * sizeof *picks);
    cudaMalloc(&memory, (CELLS + 2 * MOST_PICKS) * sizeof(int4));
    while (count < MOST_PICKS && scanf("%d", &picks[count]) == 1)
        count++;
    launch_pick<char>(picks, count, memory);
    launch_pick<short>(picks, count, memory);
    launch_pick<int>(picks, count, memory);
    launch_pick<double>(picks, count, memory);
    launch_pick<int4>(picks, count, memory);
}

int main(int, char **argv)
{
    int *out;
    cudaMalloc(&out, WORDS * sizeof *out);
    for (char **word = argv + 1; *word; word++) {
        auto is = [&](const char *name) { return strcmp(*word, name) == 0; };
        if (is("picks"))
            read_picks();
        if (is("branches"))
            branches<<<4, 64>>>(out, 1000);
        if (is("sum"))
            sum<<<64, 64>>>((float *)out);
        if (is("lookup"))
            lookup<<<1, 32>>>(out, 100);
        if (is("anywhere"))
            anywhere<<<1, 32>>>(out, 16);
        if (is("tiles"))
            tiles<<<1, 32>>>(out);
        if (is("touch"))
            touch<<<1, 4>>>(out);
        for (int i = 0; is("flood") && i < 20000; i++)
            touch<<<1, 4>>>(out);
        if (is("overflow"))
            touch<<<1, 4>>>(out + WORDS - 2);
        if (is("endless"))
            endless<<<1, 1>>>(out);
        cudaDeviceSynchronize();
        if (is("fork") && fork() == 0)
            exit(0);
        if (is("vanish"))
            _exit(3);
    }
}
