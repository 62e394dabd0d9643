/*
 * The plain forms of f16 and bf16, by way of f32; the rules of float.c and convert.c cover the
 * rest. A float has more than twice their precision, so a sum or product may be rounded twice.
 */
#include "cpu/ops/floats.h"
#include "cpu/ops/lanewise.h"
#include "cpu/ops/rule.h"

enum {
    HALF_NAN = 0x7fff,
    HALF_SIGN = 0x8000,
    F16_INFINITY = 0x7c00,
    F16_LEAST_NORMAL = 0x400,
    F16_REBIAS = (127 - 15) << 23,
};

/* The readers take the low 16 bits. */
WG_INLINE float from_f16(uint32_t bits)
{
    int32_t magnitude = (int32_t)(bits % HALF_SIGN);
    uint32_t normal = (magnitude << 13) + (magnitude < F16_INFINITY ? 1 : 2) * F16_REBIAS;
    uint32_t subnormal = wg_bits_of_float((float)magnitude * 0x1p-24f);
    return wg_float_of((magnitude < F16_LEAST_NORMAL ? subnormal : normal) | (bits & HALF_SIGN)
                                                                                 << 16);
}

WG_INLINE float from_bf16(uint32_t bits)
{
    return wg_float_of(bits << 16);
}

WG_INLINE uint32_t round_off(uint32_t bits, unsigned count)
{
    return (bits + (1u << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

WG_INLINE uint32_t to_f16(float value)
{
    float size = fabsf(value);
    uint32_t normal = WG_MIN(round_off(wg_bits_of_float(size) - F16_REBIAS, 13), F16_INFINITY);
    /* The last bit of 0.5f is worth as much as that of a subnormal f16. */
    uint32_t subnormal = wg_bits_of_float(size + 0.5f) - wg_bits_of_float(0.5f);
    uint32_t sign = wg_bits_of_float(value) >> 16 & HALF_SIGN;
    uint32_t bits = sign | (size < 0x1p-14f ? subnormal : normal);
    return isnan(value) ? HALF_NAN : bits;
}

WG_INLINE uint32_t to_bf16(float value)
{
    return isnan(value) ? HALF_NAN : round_off(wg_bits_of_float(value), 16);
}

/* a b + c, with an odd last bit if inexact, so that rounding it again is like rounding once. */
WG_INLINE float fused(float a, float b, float c)
{
    double product = (double)a * b, total = product + c;
    float rounded = (float)total;
    double error = (total - rounded) + wg_error_of_sum(product, c);
    /* Only the sign of the error matters, which scaling keeps from underflow. */
    float outward = (float)(error * 0x1p300) * copysignf(1, rounded);
    uint32_t bits = wg_bits_of_float(rounded);
    uint32_t odd = (bits - (outward < 0)) | (outward != 0);
    return wg_float_of(fabsf(rounded) < INFINITY ? odd : bits);
}

#define SUM(from, shift) (from(a >> (shift)) + from(b >> (shift)))
#define DIFFERENCE(from, shift) (from(a >> (shift)) - from(b >> (shift)))
#define PRODUCT(from, shift) (from(a >> (shift)) * from(b >> (shift)))
#define FUSED(from, shift) fused(from(a >> (shift)), from(b >> (shift)), from(c >> (shift)))

/* Above a lone value may lie anything, so the handlers for pairs serve those too. */
#define PAIR(format, operation) \
    (to_##format(operation(from_##format, 0)) | to_##format(operation(from_##format, 16)) << 16)

#define HANDLERS(format)                                             \
    WG_BINARY(add_##format, uint32_t, PAIR(format, SUM))             \
    WG_BINARY(sub_##format, uint32_t, PAIR(format, DIFFERENCE))      \
    WG_BINARY(mul_##format, uint32_t, PAIR(format, PRODUCT))         \
    WG_TERNARY(fma_##format, uint32_t, PAIR(format, FUSED))          \
    WG_LANEWISE(format##_f32, uint32_t, WG_A(float), to_##format(a)) \
    WG_LANEWISE(format##x2_f32, uint32_t, WG_AB(float), to_##format(a) << 16 | to_##format(b))

HANDLERS(f16)
HANDLERS(bf16)
WG_LANEWISE(f32_f16, float, WG_A(uint32_t), wg_canonical(from_f16(a)))
WG_LANEWISE(f32_bf16, float, WG_A(uint32_t), from_bf16(a))

/* clang-format off */
static const struct wg_rule rules[] = {
    /*    opcode types   sources needs       allows */
    RULE( ADD,   F16S,           0,          WG_ROUNDED,               .vector = add_f16),
    RULE( SUB,   F16S,           0,          WG_ROUNDED,               .vector = sub_f16),
    RULE( MUL,   F16S,           0,          WG_ROUNDED,               .vector = mul_f16),
    RULE( FMA,   F16S,           WG_ROUNDED, 0,                        .vector = fma_f16),
    RULE( ADD,   BF16S,          0,          WG_ROUNDED,               .vector = add_bf16),
    RULE( SUB,   BF16S,          0,          WG_ROUNDED,               .vector = sub_bf16),
    RULE( MUL,   BF16S,          0,          WG_ROUNDED,               .vector = mul_bf16),
    RULE( FMA,   BF16S,          WG_ROUNDED, 0,                        .vector = fma_bf16),
    RULE2(CVT,   F16,    F32,    WG_ROUNDED, 0,                        .vector = f16_f32),
    RULE2(CVT,   F16X2,  F32,    WG_ROUNDED, 0,                        .vector = f16x2_f32),
    RULE2(CVT,   BF16,   F32,    WG_ROUNDED, 0,                        .vector = bf16_f32),
    RULE2(CVT,   BF16X2, F32,    WG_ROUNDED, 0,                        .vector = bf16x2_f32),
    RULE2(CVT,   F32,    F16,    0,          0,                        .vector = f32_f16),
    RULE2(CVT,   F32,    BF16,   0,          WG_ROUNDED | WG_DIRECTED, .vector = f32_bf16),
};
/* clang-format on */

WG_SELECTOR(plain_half)
{
    return WG_FOLLOW(rules, form, op);
}
