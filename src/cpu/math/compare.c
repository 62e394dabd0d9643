/* Comparisons and tests. */
#include "cpu/math/real.h"
#include "cpu/math/scalar.h"

#include <math.h>

/* One of WG_LT, WG_EQ, WG_GT and WG_UNORDERED, for values of the source type. */
static uint32_t order(const struct wg_scalar *x, uint64_t a, uint64_t b)
{
    if (wg_ptx_type_class(x->source_type) != WG_PTX_FLOAT) {
        if (a == b)
            return WG_EQ;
        return wg_exact(a, x->source_is_signed) < wg_exact(b, x->source_is_signed) ? WG_LT : WG_GT;
    }
    double left = wg_real_decode(a, x->source_type, x->modifiers);
    double right = wg_real_decode(b, x->source_type, x->modifiers);
    if (left == right)
        return WG_EQ;
    if (isunordered(left, right))
        return WG_UNORDERED;
    return left < right ? WG_LT : WG_GT;
}

static bool is_packed(const struct wg_scalar *x)
{
    return wg_element_type(x->source_type) != x->source_type;
}

/* The second bit is the first's complement, or for packed sources the upper halves' outcome. */
uint64_t wg_compare_setp(const struct wg_scalar *x)
{
    bool first = order(x, x->a, x->b) & x->modifiers;
    bool second = is_packed(x) ? order(x, x->a >> 16, x->b >> 16) & x->modifiers : !first;
    unsigned both = (unsigned)first | (unsigned)second << 1, c = x->c ? 3 : 0;
    switch (x->modifiers & WG_COMBINE) {
    case WG_AND:
        return both & c;
    case WG_OR:
        return both | c;
    case WG_XOR:
        return both ^ c;
    default:
        return both;
    }
}

uint64_t wg_compare_set(const struct wg_scalar *x)
{
    uint64_t holds = wg_compare_setp(x);
    uint64_t yes =
        wg_ptx_type_class(x->type) == WG_PTX_FLOAT ? wg_real_encode(1, x->type, 0) : UINT64_MAX;
    if (!is_packed(x))
        return holds & 1 ? yes : 0;
    return (holds & 1 ? yes & UINT16_MAX : 0) | (holds & 2 ? yes << 16 : 0);
}

uint64_t wg_compare_slct(const struct wg_scalar *x)
{
    return order(x, x->c, 0) & WG_GE ? x->a : x->b;
}

/* Zero counts as normal. */
uint64_t wg_compare_testp(const struct wg_scalar *x)
{
    double value = wg_real_decode(x->a, x->type, 0);
    uint32_t class = wg_real_is_subnormal(x->a, x->type) ? WG_SUBNORMAL : WG_NORMAL;
    if (!isfinite(value))
        class = isnan(value) ? WG_NOT_A_NUMBER : WG_INFINITE;
    return (x->modifiers & class) != 0;
}
