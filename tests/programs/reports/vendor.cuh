// Passes for a system header, whose function is inlined even with -G.
#line 1 "/usr/include/vendor.h"
__device__ __forceinline__ void vendor_store(int *to)
{
    *to = 1;
}
