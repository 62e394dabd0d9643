#include "cpu/math/half.h"

#include "cpu/math/scalar.h"

static uint32_t apply(wg_scalar_function *function, enum wg_ptx_type type, uint32_t a, uint32_t b)
{
    struct wg_scalar x = wg_scalar_start(type, type, 0);
    x.a = a;
    x.b = b;
    return (uint32_t)wg_scalar_apply(function, &x);
}

uint32_t wg_half_add(enum wg_ptx_type type, uint32_t a, uint32_t b)
{
    return apply(wg_float_add, type, a, b);
}

uint32_t wg_half_min(enum wg_ptx_type type, uint32_t a, uint32_t b)
{
    return apply(wg_float_min, type, a, b);
}

uint32_t wg_half_max(enum wg_ptx_type type, uint32_t a, uint32_t b)
{
    return apply(wg_float_max, type, a, b);
}
