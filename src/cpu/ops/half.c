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

/* Reads the halves that lie `shift` bits up in their lanes. */
static void widen(const uint32_t *halves, bool is_bf16, unsigned shift, float *restrict values)
{
    if (is_bf16)
        WG_ALL_LANES(lane)
            values[lane] = from_bf16(halves[lane] >> shift);
    else
        WG_ALL_LANES(lane)
            values[lane] = wg_canonical(from_f16(halves[lane] >> shift));
}

/* Moves what `halves` holds up, and puts the values below it. */
static void append(const float *values, bool is_bf16, uint32_t *restrict halves)
{
    if (is_bf16)
        WG_ALL_LANES(lane)
            halves[lane] = halves[lane] << 16 | to_bf16(values[lane]);
    else
        WG_ALL_LANES(lane)
            halves[lane] = halves[lane] << 16 | to_f16(values[lane]);
}

/* Leaves the result in a. */
static void compute(enum wg_ptx_opcode opcode, float *restrict a, const float *b, const float *c)
{
    if (opcode == WG_PTX_OP_ADD)
        WG_ALL_LANES(lane)
            a[lane] += b[lane];
    else if (opcode == WG_PTX_OP_SUB)
        WG_ALL_LANES(lane)
            a[lane] -= b[lane];
    else if (opcode == WG_PTX_OP_MUL)
        WG_ALL_LANES(lane)
            a[lane] *= b[lane];
    else
        WG_ALL_LANES(lane)
            a[lane] = fused(a[lane], b[lane], c[lane]);
}

WG_HANDLER(arithmetic)
{
    const struct wg_rule *rule = op->detail;
    enum wg_ptx_type type = wg_type_of(op);
    bool is_bf16 = BF16S >> type & 1, is_pair = (F16X2 | BF16X2) >> type & 1;
    uint32_t result[WG_LANES] = {0};
    for (int shift = is_pair ? 16 : 0; shift >= 0; shift -= 16) {
        float a[WG_LANES], b[WG_LANES], c[WG_LANES] = {0};
        widen(WG_SOURCE(uint32_t, 0), is_bf16, shift, a);
        widen(WG_SOURCE(uint32_t, 1), is_bf16, shift, b);
        if (rule->opcode == WG_PTX_OP_FMA)
            widen(WG_SOURCE(uint32_t, 2), is_bf16, shift, c);
        compute(rule->opcode, a, b, c);
        append(a, is_bf16, result);
    }
    wg_commit(lanes, op->out[0], result, sizeof *result);
    return op + 1;
}

WG_HANDLER(from_f32)
{
    bool is_bf16 = BF16S >> wg_type_of(op) & 1;
    uint32_t result[WG_LANES] = {0};
    for (int i = 0; op->in[i] != WG_NO_SLOT; i++)
        append(WG_SOURCE(float, i), is_bf16, result);
    wg_commit(lanes, op->out[0], result, sizeof *result);
    return op + 1;
}

WG_HANDLER(to_f32)
{
    float result[WG_LANES];
    widen(WG_SOURCE(uint32_t, 0), wg_source_type_of(op) == WG_PTX_BF16, 0, result);
    wg_commit(lanes, op->out[0], result, sizeof *result);
    return op + 1;
}

/* clang-format off */
static const struct wg_rule rules[] = {
    /*    opcode types         sources needs       allows */
    RULE( ADD,   F16S | BF16S,         0,          WG_ROUNDED,               .vector = arithmetic),
    RULE( SUB,   F16S | BF16S,         0,          WG_ROUNDED,               .vector = arithmetic),
    RULE( MUL,   F16S | BF16S,         0,          WG_ROUNDED,               .vector = arithmetic),
    RULE( FMA,   F16S | BF16S,         WG_ROUNDED, 0,                        .vector = arithmetic),
    RULE2(CVT,   F16S | BF16S, F32,    WG_ROUNDED, 0,                        .vector = from_f32),
    RULE2(CVT,   F32,          F16,    0,          0,                        .vector = to_f32),
    RULE2(CVT,   F32,          BF16,   0,          WG_ROUNDED | WG_DIRECTED, .vector = to_f32),
};
/* clang-format on */

WG_SELECTOR(plain_half)
{
    return WG_FOLLOW(rules, form, op);
}
