/* The video instructions that CUDA's intrinsics and CUB use: unsigned, on whole registers. */
#include "cpu/math/scalar.h"

uint64_t wg_video_add(const struct wg_scalar *x)
{
    return x->a + x->b + x->c;
}

uint64_t wg_video_shl(const struct wg_scalar *x)
{
    return (x->a << wg_clamp_or_wrap(x, x->b)) + x->c;
}

uint64_t wg_video_shr(const struct wg_scalar *x)
{
    return (x->a >> wg_clamp_or_wrap(x, x->b)) + x->c;
}

static uint64_t differences(const struct wg_scalar *x, unsigned bits)
{
    uint64_t packed = 0, sum = x->c;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        uint64_t a = x->a >> shift & wg_low_bits(bits), b = x->b >> shift & wg_low_bits(bits);
        uint64_t difference = a < b ? b - a : a - b;
        packed |= difference << shift;
        sum += difference;
    }
    return x->modifiers & WG_ACCUMULATE ? sum : packed;
}

uint64_t wg_video_absdiff2(const struct wg_scalar *x)
{
    return differences(x, 16);
}

uint64_t wg_video_absdiff4(const struct wg_scalar *x)
{
    return differences(x, 8);
}
