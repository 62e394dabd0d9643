/*
 * The functions that PTX only bounds the error of. Ours keep within those bounds, and
 * use no library and no estimating instruction, so every machine gives the same bits.
 */
#include "cpu/ops/floats.h"
#include "cpu/ops/lanewise.h"
#include "cpu/ops/rule.h"

/* Adding this to a number below 2^51 leaves it rounded to a whole one, in the sum's low bits. */
#define ROUNDER 0x1.8p52

/* e^x - 1 by its series, for x within ln(2) / 2 of zero. */
WG_INLINE double small_expm1(double x)
{
    double tail = 1. / 120 + x * (1. / 720 + x * (1. / 5040 + x * (1. / 40320)));
    return x * (1 + x * (1. / 2 + x * (1. / 6 + x * (1. / 24 + x * tail))));
}

/* 2^x - offset. With an offset of 1, a small result keeps its precision. */
WG_INLINE double exp2_minus(double x, double offset)
{
    x = x < -200 ? -200 : x;
    x = x > 200 ? 200 : x;
    double rounded = x + ROUNDER, scale = wg_double_of((wg_bits_of_double(rounded) + 1023) << 52);
    return scale * small_expm1((x - (rounded - ROUNDER)) * M_LN2) + (scale - offset);
}

WG_INLINE float power_of_two(float a)
{
    return (float)exp2_minus(a, 0);
}

WG_INLINE float hyperbolic_tangent(float a)
{
    double grown = exp2_minus(2 * M_LOG2E * fabsf(a), 1);
    return copysignf((float)(grown / (grown + 2)), a);
}

/* With a = 2^e m and m near 1, ln m = 2 atanh((m - 1) / (m + 1)). */
WG_INLINE float logarithm(float a)
{
    uint64_t bits = wg_bits_of_double(a);
    uint64_t field = (bits + (wg_bits_of_double(1) - wg_bits_of_double(M_SQRT1_2))) >> 52;
    double e = wg_double_of(wg_bits_of_double(ROUNDER) + field - 1023) - ROUNDER;
    double m = wg_double_of(bits - ((field - 1023) << 52));
    double t = (m - 1) / (m + 1), s = t * t;
    double series = t * (1 + s * (1. / 3 + s * (1. / 5 + s * (1. / 7 + s * (1. / 9)))));
    float value = (float)(e + 2 * M_LOG2E * series);
    value = a < INFINITY ? value : a;
    value = a < 0 ? NAN : value;
    return a == 0 ? -INFINITY : value;
}

/* sin(2 pi turns), for up to a quarter turn either way. */
WG_INLINE double small_sine(double turns)
{
    double x = 2 * M_PI * turns, s = x * x;
    double tail = 1. / 362880 - s * (1. / 39916800 - s * (1. / 6227020800));
    return x * (1 - s * (1. / 6 - s * (1. / 120 - s * (1. / 5040 - s * tail))));
}

/* Within half a turn of zero. */
WG_INLINE double turns_of(float radians)
{
    double turns = radians * (1 / (2 * M_PI));
    return turns - rint(turns);
}

WG_INLINE float sine(float a)
{
    double turns = turns_of(a), mirrored = copysign(0.5, turns) - turns;
    float value = (float)small_sine(fabs(turns) > 0.25 ? mirrored : turns);
    return a == 0 ? a : value;
}

WG_INLINE float cosine(float a)
{
    return (float)small_sine(0.25 - fabs(turns_of(a)));
}

/* div.approx multiplies by a reciprocal, which for the largest divisors is flushed to zero. */
WG_INLINE float quick_quotient(float a, float b)
{
    return a / (fabsf(b) > 0x1p126f ? b * INFINITY : b);
}

#define APPROXIMATE(name, sources, expression)                                    \
    WG_LANEWISE(name##_f32, float, WG_##sources(float), wg_canonical(expression)) \
    WG_LANEWISE(name##_ftz, float, WG_FLUSHED_##sources, wg_canonical(wg_flush(expression)))

APPROXIMATE(ex2, A, power_of_two(a))
APPROXIMATE(lg2, A, logarithm(a))
APPROXIMATE(rcp, A, 1 / a)
APPROXIMATE(sqrt, A, sqrtf(a))
APPROXIMATE(rsqrt, A, 1 / sqrtf(a))
APPROXIMATE(div, AB, quick_quotient(a, b))
APPROXIMATE(full_div, AB, a / b)
/* These flush subnormals with or without .ftz. */
WG_LANEWISE(sin_f32, float, WG_FLUSHED_A, wg_canonical(sine(a)))
WG_LANEWISE(cos_f32, float, WG_FLUSHED_A, wg_canonical(cosine(a)))
WG_UNARY(tanh_f32, float, wg_canonical(hyperbolic_tangent(a)))

/* The .ftz forms of f64 read and write only the upper 32 bits. */
WG_INLINE double upper_half(double value)
{
    uint64_t bits = wg_bits_of_double(value) >> 32 << 32;
    return fabs(value) < DBL_MIN ? copysign(0, value) : wg_double_of(bits);
}

WG_INLINE double coarse(double value)
{
    return upper_half(isnan(value) ? wg_double_of(INT64_MAX) : value);
}

WG_INLINE double reciprocal_root(double a)
{
    double quiet = wg_double_of(wg_bits_of_double(a) | UINT64_C(1) << 51);
    double value = a < 0 ? -NAN : 1 / sqrt(a);
    return isnan(a) ? quiet : value;
}

WG_UNARY(rcp_ftz_f64, double, coarse(1 / upper_half(a)))
WG_UNARY(rsqrt_ftz_f64, double, coarse(1 / sqrt(upper_half(a))))
WG_UNARY(rsqrt_f64, double, reciprocal_root(a))

static uint64_t ex2_half(const struct wg_scalar *x)
{
    double a = wg_real_decode(x->a, x->type, x->modifiers);
    return wg_real_encode(power_of_two((float)a), x->type, x->modifiers);
}

static uint64_t tanh_half(const struct wg_scalar *x)
{
    return wg_real_encode(hyperbolic_tangent((float)wg_real_decode(x->a, x->type, 0)), x->type, 0);
}

/* clang-format off */
static const struct wg_rule rules[] = {
    /*   opcode types         needs               allows */
    RULE(EX2,   F32,          WG_APPROX,          0,      .vector = ex2_f32),
    RULE(EX2,   F32,          WG_APPROX | WG_FTZ, 0,      .vector = ex2_ftz),
    RULE(EX2,   F16S,         WG_APPROX,          0,      .scalar = ex2_half),
    RULE(EX2,   BF16S,        WG_APPROX | WG_FTZ, 0,      .scalar = ex2_half),
    RULE(LG2,   F32,          WG_APPROX,          0,      .vector = lg2_f32),
    RULE(LG2,   F32,          WG_APPROX | WG_FTZ, 0,      .vector = lg2_ftz),
    RULE(SIN,   F32,          WG_APPROX,          WG_FTZ, .vector = sin_f32),
    RULE(COS,   F32,          WG_APPROX,          WG_FTZ, .vector = cos_f32),
    RULE(TANH,  F32,          WG_APPROX,          0,      .vector = tanh_f32),
    RULE(TANH,  F16S | BF16S, WG_APPROX,          0,      .scalar = tanh_half),
    RULE(RCP,   F32,          WG_APPROX,          0,      .vector = rcp_f32),
    RULE(RCP,   F32,          WG_APPROX | WG_FTZ, 0,      .vector = rcp_ftz),
    RULE(RCP,   F64,          WG_APPROX | WG_FTZ, 0,      .vector = rcp_ftz_f64),
    RULE(SQRT,  F32,          WG_APPROX,          0,      .vector = sqrt_f32),
    RULE(SQRT,  F32,          WG_APPROX | WG_FTZ, 0,      .vector = sqrt_ftz),
    RULE(RSQRT, F32,          WG_APPROX,          0,      .vector = rsqrt_f32),
    RULE(RSQRT, F32,          WG_APPROX | WG_FTZ, 0,      .vector = rsqrt_ftz),
    RULE(RSQRT, F64,          WG_APPROX,          0,      .vector = rsqrt_f64),
    RULE(RSQRT, F64,          WG_APPROX | WG_FTZ, 0,      .vector = rsqrt_ftz_f64),
    RULE(DIV,   F32,          WG_APPROX,          0,      .vector = div_f32),
    RULE(DIV,   F32,          WG_APPROX | WG_FTZ, 0,      .vector = div_ftz),
    RULE(DIV,   F32,          WG_FULL,            0,      .vector = full_div_f32),
    RULE(DIV,   F32,          WG_FULL | WG_FTZ,   0,      .vector = full_div_ftz),
};
/* clang-format on */

WG_SELECTOR(approximate)
{
    return WG_FOLLOW(rules, form, op);
}
