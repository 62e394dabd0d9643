/* Integer arithmetic. */
#include "cpu/math/scalar.h"

static uint64_t fit(const struct wg_scalar *x, __int128 value)
{
    return x->modifiers & WG_SAT ? wg_saturate(value, x->bits, x->is_signed) : (uint64_t)value;
}

static bool a_is_less(const struct wg_scalar *x)
{
    return wg_exact(x->a, x->is_signed) < wg_exact(x->b, x->is_signed);
}

uint64_t wg_integer_add(const struct wg_scalar *x)
{
    return fit(x, wg_exact(x->a, x->is_signed) + wg_exact(x->b, x->is_signed));
}

uint64_t wg_integer_sub(const struct wg_scalar *x)
{
    return fit(x, wg_exact(x->a, x->is_signed) - wg_exact(x->b, x->is_signed));
}

uint64_t wg_integer_mul(const struct wg_scalar *x)
{
    unsigned __int128 product = (unsigned __int128)wg_exact(x->a, x->is_signed) *
                                (unsigned __int128)wg_exact(x->b, x->is_signed);
    return (uint64_t)(x->modifiers & WG_HI ? product >> x->bits : product);
}

static uint64_t add_c(const struct wg_scalar *x, uint64_t product)
{
    return fit(x, wg_exact(product, x->is_signed) + wg_exact(x->c, x->is_signed));
}

uint64_t wg_integer_mad(const struct wg_scalar *x)
{
    return add_c(x, wg_integer_mul(x));
}

uint64_t wg_integer_mul24(const struct wg_scalar *x)
{
    uint64_t product = wg_extend(x->a, 24, x->is_signed) * wg_extend(x->b, 24, x->is_signed);
    return wg_extend(x->modifiers & WG_HI ? product >> 16 : product, 32, x->is_signed);
}

uint64_t wg_integer_mad24(const struct wg_scalar *x)
{
    return add_c(x, wg_integer_mul24(x));
}

uint64_t wg_integer_sad(const struct wg_scalar *x)
{
    return x->c + (a_is_less(x) ? x->b - x->a : x->a - x->b);
}

/* PTX leaves division by zero to the machine. An H100 sets every bit, of a remainder too. */
uint64_t wg_integer_div(const struct wg_scalar *x)
{
    if (!x->b)
        return UINT64_MAX;
    if (!x->is_signed)
        return x->a / x->b;
    return (int64_t)x->b == -1 ? -x->a : (uint64_t)((int64_t)x->a / (int64_t)x->b);
}

uint64_t wg_integer_rem(const struct wg_scalar *x)
{
    return x->b ? x->a - wg_integer_div(x) * x->b : UINT64_MAX;
}

uint64_t wg_integer_abs(const struct wg_scalar *x)
{
    return (int64_t)x->a < 0 ? -x->a : x->a;
}

static uint64_t rectify(const struct wg_scalar *x, uint64_t value)
{
    return x->modifiers & WG_RELU && (int64_t)value < 0 ? 0 : value;
}

uint64_t wg_integer_min(const struct wg_scalar *x)
{
    return rectify(x, a_is_less(x) ? x->a : x->b);
}

uint64_t wg_integer_max(const struct wg_scalar *x)
{
    return rectify(x, a_is_less(x) ? x->b : x->a);
}

/* Adds to c the products of a's parts, of `bits` each, with as many of the bytes. */
static uint64_t dot(const struct wg_scalar *x, unsigned bits, uint64_t bytes)
{
    uint64_t sum = x->c;
    for (unsigned i = 0; i < 32 / bits; i++)
        sum += wg_extend(x->a >> i * bits, bits, x->is_signed) *
               wg_extend(bytes >> i * 8, 8, x->source_is_signed);
    return sum;
}

uint64_t wg_integer_dp4a(const struct wg_scalar *x)
{
    return dot(x, 8, x->b);
}

uint64_t wg_integer_dp2a(const struct wg_scalar *x)
{
    return dot(x, 16, x->modifiers & WG_HI ? x->b >> 16 : x->b);
}
