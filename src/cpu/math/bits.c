/* Bits, fields and bytes. */
#include "cpu/math/scalar.h"

static unsigned length_of(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

uint64_t wg_bits_cnot(const struct wg_scalar *x)
{
    return x->a == 0;
}

uint64_t wg_bits_popc(const struct wg_scalar *x)
{
    return (uint64_t)__builtin_popcountll(x->a);
}

uint64_t wg_bits_clz(const struct wg_scalar *x)
{
    return x->bits - length_of(x->a);
}

uint64_t wg_bits_bfind(const struct wg_scalar *x)
{
    unsigned length = length_of(x->is_signed && (int64_t)x->a < 0 ? ~x->a : x->a);
    if (!length)
        return UINT32_MAX;
    return x->modifiers & WG_SHIFTAMT ? x->bits - length : length - 1;
}

uint64_t wg_bits_brev(const struct wg_scalar *x)
{
    uint64_t reversed = 0;
    for (unsigned i = 0; i < x->bits; i++)
        reversed = reversed << 1 | (x->a >> i & 1);
    return reversed;
}

uint64_t wg_bits_bfe(const struct wg_scalar *x)
{
    unsigned position = WG_MIN(x->b, 64), length = WG_MIN(x->c, 64);
    if (!length)
        return 0;
    return wg_extend((uint64_t)(wg_exact(x->a, x->is_signed) >> position), length, x->is_signed);
}

uint64_t wg_bits_bfi(const struct wg_scalar *x)
{
    if (x->c >= 64)
        return x->b;
    uint64_t field = wg_low_bits(WG_MIN(x->d, 64)) << x->c;
    return (x->b & ~field) | (x->a << x->c & field);
}

uint64_t wg_bits_szext(const struct wg_scalar *x)
{
    unsigned bits = wg_clamp_or_wrap(x, x->b);
    return bits ? wg_extend(x->a, bits, x->is_signed) : 0;
}

/* The position of the c-th set bit of a, counting up from bit b, or down if c is negative. */
uint64_t wg_bits_fns(const struct wg_scalar *x)
{
    int64_t offset = (int32_t)x->c, step = offset < 0 ? -1 : 1;
    if (offset == INT32_MIN)
        return 0; /* as an H100 has it */
    if (offset == 0)
        return x->b < 32 && x->a >> x->b & 1 ? x->b : UINT32_MAX;
    for (uint64_t position = x->b; position < 32; position += (uint64_t)step) {
        offset -= x->a >> position & 1 ? step : 0;
        if (offset == 0)
            return position;
    }
    return UINT32_MAX;
}

/* The modes of prmt are fixed selections, of which c picks one. */
uint64_t wg_bits_prmt(const struct wg_scalar *x)
{
    static const uint16_t selections[][4] = {
        [WG_F4E] = {0x3210, 0x4321, 0x5432, 0x6543}, [WG_B4E] = {0x5670, 0x6701, 0x7012, 0x0123},
        [WG_RC8] = {0x0000, 0x1111, 0x2222, 0x3333}, [WG_ECL] = {0x3210, 0x3211, 0x3222, 0x3333},
        [WG_ECR] = {0x0000, 0x1110, 0x2210, 0x3210}, [WG_RC16] = {0x1010, 0x3232, 0x1010, 0x3232},
    };
    unsigned selection = selections[x->modifiers & WG_VARIANT][x->c % 4];
    uint64_t bytes = x->b << 32 | x->a, result = 0;
    for (unsigned i = 0; i < 4; i++)
        result |= (bytes >> (selection >> 4 * i & 7) * 8 & UINT8_MAX) << 8 * i;
    return result;
}
