/*
 * The functions that PTX only bounds the error of. Ours keep within those bounds, and
 * use no library and no estimating instruction, so every machine gives the same bits.
 */
#include "cpu/ops/floats.h"
#include "cpu/ops/lanewise.h"
#include "cpu/ops/rule.h"

/* Adding this to a number below 2^22 leaves it rounded to a whole one, in the sum's low bits. */
#define ROUNDER 0x1.8p23f

WG_INLINE int32_t nearest(float x)
{
    return (int32_t)(wg_bits_of_float(x + ROUNDER) - wg_bits_of_float(ROUNDER));
}

/* For n from -126 to 127. */
WG_INLINE float two_to_the(int32_t n)
{
    return wg_float_of((uint32_t)(n + 127) << 23);
}

/* 2^(x - nearest(x)) - 1, by the series of e^y. */
WG_INLINE float growth(float x)
{
    float y = (x - (float)nearest(x)) * (float)M_LN2;
    float tail = 1.f / 120 + y * (1.f / 720 + y * (1.f / 5040));
    return y + y * y * (1.f / 2 + y * (1.f / 6 + y * (1.f / 24 + y * tail)));
}

/* Scaled in two steps, to reach subnormals and infinity. */
WG_INLINE float power_of_two(float a)
{
    float above = a < -200 ? -200 : a, x = above > 200 ? 200 : above;
    int32_t n = nearest(x), half = n >> 1;
    return (1 + growth(x)) * two_to_the(half) * two_to_the(n - half);
}

/* With g = e^2|a| - 1, that is g / (g + 2). */
WG_INLINE float hyperbolic_tangent(float a)
{
    float size = fabsf(a), x = (size > 20 ? 20 : size) * (float)(2 * M_LOG2E);
    float scale = two_to_the(nearest(x)), g = scale * growth(x) + (scale - 1);
    return size < 0x1p-12f ? a : copysignf(g / (g + 2), a);
}

/* With a = 2^e m and m near 1, ln m = 2 atanh((m - 1) / (m + 1)). */
WG_INLINE float logarithm(float a)
{
    bool is_tiny = a < FLT_MIN;
    uint32_t bits = wg_bits_of_float(a * (is_tiny ? 0x1p24f : 1));
    int32_t e = (int32_t)(bits - wg_bits_of_float((float)M_SQRT1_2)) >> 23;
    float m = wg_float_of(bits - ((uint32_t)e << 23)), t = (m - 1) / (m + 1), s = t * t;
    float series = t + t * s * (1.f / 3 + s * (1.f / 5 + s * (1.f / 7 + s * (1.f / 9))));
    float value = (float)(e - (is_tiny ? 24 : 0)) + (float)(2 * M_LOG2E) * series;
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
    WG_CANONICAL(name##_f32, WG_##sources(float), expression) \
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
