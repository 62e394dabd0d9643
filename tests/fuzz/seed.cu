// A little of everything that a cubin or its PTX can describe. make_seeds.py compiles it.
enum Mode { OFF, ON };
struct Base { short id; };
struct S : Base { unsigned low : 3; Mode mode; S *next; union { float grid[2][2]; bool is; }; };

__constant__ int scale[2] = {1, 2};
__device__ __noinline__ int twice(const int &x) { return 2 * x; }
__device__ int (*step)(const int &) = twice;
static __device__ __forceinline__ int first(S *s) { return s->low + s->id; }

extern "C" __global__ void __launch_bounds__(64) k(S *s, int n)
{
    __shared__ int tile[4];
    int own[3] = {n, 1, 2};
    for (int i = 0; i < n; i++)
        tile[i] = own[s->mode] + first(s);
    __syncthreads();
    s->id = step(tile[n]) * scale[n];
}
