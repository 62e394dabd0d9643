/* Floating-point arithmetic that is correctly rounded. */
#include "cpu/ops/floats.h"
#include "cpu/ops/lanewise.h"
#include "cpu/ops/rule.h"

#include <fenv.h>

/* For operations whose subnormal results cannot round up to a normal number. */
WG_INLINE bool never(float value)
{
    (void)value;
    return false;
}

/*
 * A NaN gives way to a number. Then the choice is made both ways round, which differ only for
 * zeros of two signs; `merge` joins their bits, so that -0 is the lesser.
 */
#define EXTREME(name, type, beats, merge)                                      \
    WG_INLINE type name##_##type(type a, type b)                               \
    {                                                                          \
        type x = isunordered(a, a) ? b : a, y = isunordered(b, b) ? x : b;     \
        return wg_##type##_of(wg_bits_of_##type(x beats y ? x : y)             \
                                  merge wg_bits_of_##type(y beats x ? y : x)); \
    }

EXTREME(least, float, <, |)
EXTREME(least, double, <, |)
EXTREME(greatest, float, >, &)
EXTREME(greatest, double, >, &)

const struct wg_op *WG_PER_ISA(wg_canonicalise)(struct wg_lanes *lanes, const struct wg_op *op)
{
    const float *written = wg_register(lanes, op->out[0]);
    WG_COMPUTE(float, , wg_canonical(written[lane]))
    wg_commit(lanes, op->out[0], result, sizeof *result);
    return op + 1;
}

/* Handlers for f32, f32 with .ftz, and f64, whose NaNs have payloads. */
#define ARITHMETIC(name, sources, for_float, for_double, ftz_is_unsure)                            \
    WG_CANONICAL(name##_f32, WG_##sources(float), for_float)                   \
    WG_MOSTLY(name##_ftz, float, int32_t, WG_FLUSHED_##sources, wg_canonical(wg_flush(for_float)), \
              ftz_is_unsure)                                                                       \
    WG_MOSTLY(name##_f64, double, int64_t, WG_##sources(double), for_double, wg_is_nan)

ARITHMETIC(add, AB, a + b, a + b, never)
ARITHMETIC(sub, AB, a - b, a - b, never)
ARITHMETIC(mul, AB, (a * b), (a * b), wg_is_least_normal)
ARITHMETIC(fma, ABC, fmaf(a, b, c), fma(a, b, c), wg_is_least_normal)
ARITHMETIC(div, AB, a / b, a / b, wg_is_least_normal)
ARITHMETIC(rcp, A, 1 / a, 1 / a, never)
ARITHMETIC(sqrt, A, sqrtf(a), sqrt(a), never)
ARITHMETIC(abs, A, fabsf(a), fabs(a), never)
ARITHMETIC(neg, A, -a, -a, never)
ARITHMETIC(min, AB, least_float(a, b), least_double(a, b), never)
ARITHMETIC(max, AB, greatest_float(a, b), greatest_double(a, b), never)

WG_BINARY(copysign_f32, float, copysignf(b, a))
WG_BINARY(copysign_f64, double, copysign(b, a))

enum {
    DIRECTED = WG_ROUNDED | WG_DIRECTED,
    SIGNLESS = WG_XORSIGN | WG_ABS,
    MASKED = WG_RELU | WG_OOB,
    HALVES = F16S | BF16S,
};

/* clang-format off */
#define VECTORS(opcode, name, needs, allows, scalar)                                  \
    RULE(opcode, F32, needs,            allows,                  name##_f32, NULL),   \
    RULE(opcode, F64, needs,            allows,                  name##_f64, scalar), \
    RULE(opcode, F32, (needs) | WG_FTZ, (allows) & ~WG_DIRECTED, name##_ftz, scalar)

static const struct wg_rule rules[] = {
    /*      opcode name  needs       allows */
    VECTORS(ADD,   add,  0,          DIRECTED,    wg_float_add),
    VECTORS(SUB,   sub,  0,          DIRECTED,    wg_float_sub),
    VECTORS(MUL,   mul,  0,          DIRECTED,    wg_float_mul),
    VECTORS(MAD,   fma,  0,          DIRECTED,    wg_float_fma),
    VECTORS(FMA,   fma,  WG_ROUNDED, WG_DIRECTED, wg_float_fma),
    VECTORS(DIV,   div,  WG_ROUNDED, WG_DIRECTED, wg_float_div),
    VECTORS(RCP,   rcp,  WG_ROUNDED, WG_DIRECTED, wg_float_rcp),
    VECTORS(SQRT,  sqrt, WG_ROUNDED, WG_DIRECTED, wg_float_sqrt),
    VECTORS(ABS,   abs,  0,          0,           wg_float_abs),
    VECTORS(NEG,   neg,  0,          0,           wg_float_neg),
    VECTORS(MIN,   min,  0,          0,           wg_float_min),
    VECTORS(MAX,   max,  0,          0,           wg_float_max),

    /*   opcode    types       needs       allows */
    RULE(COPYSIGN, F32,        0,          0,                             .vector = copysign_f32),
    RULE(COPYSIGN, F64,        0,          0,                             .vector = copysign_f64),
    /* On an H100, .ftz does nothing to an f64. */
    RULE(RCP,      F64,        WG_ROUNDED, WG_DIRECTED | WG_FTZ,          rcp_f64, wg_float_rcp),
    RULE(RCP,      F32,        WG_ROUNDED, WG_DIRECTED | WG_FTZ,          .scalar = wg_float_rcp),
    RULE(DIV,      F32,        WG_ROUNDED, WG_DIRECTED | WG_FTZ,          .scalar = wg_float_div),
    RULE(SQRT,     F32,        WG_ROUNDED, WG_DIRECTED | WG_FTZ,          .scalar = wg_float_sqrt),
    RULE(MAD,      F32,        0,          DIRECTED | WG_FTZ | WG_SAT,    .scalar = wg_float_fma),
    RULE(ADD,      F32,        0,          DIRECTED | WG_FTZ | WG_SAT,    .scalar = wg_float_add),
    RULE(ADD,      F16S,       0,          WG_ROUNDED | WG_FTZ | WG_SAT,  .scalar = wg_float_add),
    RULE(SUB,      F32,        0,          DIRECTED | WG_FTZ | WG_SAT,    .scalar = wg_float_sub),
    RULE(SUB,      F16S,       0,          WG_ROUNDED | WG_FTZ | WG_SAT,  .scalar = wg_float_sub),
    RULE(MUL,      F32,        0,          DIRECTED | WG_FTZ | WG_SAT,    .scalar = wg_float_mul),
    RULE(MUL,      F16S,       0,          WG_ROUNDED | WG_FTZ | WG_SAT,  .scalar = wg_float_mul),
    RULE(FMA,      F32,        WG_ROUNDED, WG_DIRECTED | WG_FTZ | WG_SAT, .scalar = wg_float_fma),
    RULE(FMA,      F16S,       WG_ROUNDED, WG_FTZ | WG_SAT,               .scalar = wg_float_fma),
    RULE(FMA,      F16S,       WG_ROUNDED, WG_FTZ | WG_RELU,              .scalar = wg_float_fma),
    RULE(FMA,      F16S,       WG_ROUNDED, WG_OOB | WG_SAT,               .scalar = wg_float_fma),
    RULE(ABS,      F16S,       0,          WG_FTZ,                        .scalar = wg_float_abs),
    RULE(NEG,      F16S,       0,          WG_FTZ,                        .scalar = wg_float_neg),
    RULE(MIN,      F32 | F16S, 0,          WG_FTZ | WG_NAN,               .scalar = wg_float_min),
    RULE(MIN,      F32 | F16S, SIGNLESS,   WG_FTZ | WG_NAN,               .scalar = wg_float_min),
    RULE(MAX,      F32 | F16S, 0,          WG_FTZ | WG_NAN,               .scalar = wg_float_max),
    RULE(MAX,      F32 | F16S, SIGNLESS,   WG_FTZ | WG_NAN,               .scalar = wg_float_max),

    /*   opcode types   needs       allows */
    RULE(FMA,   HALVES, WG_ROUNDED, MASKED,                .scalar = wg_float_fma),
    RULE(FMA,   BF16,   WG_ROUNDED, WG_DIRECTED | MASKED,  .scalar = wg_float_fma_misread),
    RULE(FMA,   BF16X2, WG_ROUNDED, WG_DIRECTED | MASKED,  .scalar = wg_float_fma_undirected),
    RULE(ABS,   BF16S,  0,          0,                     .scalar = wg_float_abs),
    RULE(NEG,   BF16S,  0,          0,                     .scalar = wg_float_neg),
    RULE(MIN,   BF16S,  0,          WG_NAN,                .scalar = wg_float_min),
    RULE(MIN,   BF16S,  SIGNLESS,   WG_NAN,                .scalar = wg_float_min),
    RULE(MAX,   BF16S,  0,          WG_NAN,                .scalar = wg_float_max),
    RULE(MAX,   BF16S,  SIGNLESS,   WG_NAN,                .scalar = wg_float_max),

    /* From sm_100 on: pairs of f32, and mixed precision. */
    RULE( ADD, F32X2,             0,          DIRECTED | WG_FTZ,    .scalar = wg_float_add),
    RULE( SUB, F32X2,             0,          DIRECTED | WG_FTZ,    .scalar = wg_float_sub),
    RULE( MUL, F32X2,             0,          DIRECTED | WG_FTZ,    .scalar = wg_float_mul),
    RULE( FMA, F32X2,             WG_ROUNDED, WG_DIRECTED | WG_FTZ, .scalar = wg_float_fma),
    RULE2(ADD, F32,   F16 | BF16, 0,          DIRECTED | WG_SAT,    .scalar = wg_float_add),
    RULE2(SUB, F32,   F16 | BF16, 0,          DIRECTED | WG_SAT,    .scalar = wg_float_sub),
    RULE2(FMA, F32,   F16 | BF16, WG_ROUNDED, WG_DIRECTED | WG_SAT, .scalar = wg_float_fma),
};

static const struct wg_rule rules_for_three[] = {
    RULE(MIN, F32, 0, WG_FTZ | WG_NAN | WG_ABS, .scalar = wg_float_min3),
    RULE(MAX, F32, 0, WG_FTZ | WG_NAN | WG_ABS, .scalar = wg_float_max3),
};
/* clang-format on */

/* The compiler cannot move arithmetic out of a handler that it calls through a pointer. */
WG_HANDLER(round_as_directed)
{
    static const int directions[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    const struct wg_rule *rule = op->detail;
    fesetround(directions[(op->mode & WG_DIRECTED) / WG_TO_ZERO]);
    const struct wg_op *next = wg_run_alone(rule->vector, lanes, op);
    fesetround(FE_TONEAREST);
    return next;
}

WG_SELECTOR(float)
{
    if (WG_SELECT(plain_half)(form, op))
        return true;
    if (!WG_FOLLOW(rules, form, op))
        return WG_SELECT(approximate)(form, op);
    const struct wg_rule *rule = op->detail;
    if (rule->vector && op->mode & WG_DIRECTED)
        op->run = round_as_directed;
    return true;
}

WG_SELECTOR(extreme)
{
    if (op->in[2] != WG_NO_SLOT)
        return WG_FOLLOW(rules_for_three, form, op);
    return WG_SELECT(number)(form, op);
}
