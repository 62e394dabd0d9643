/* What a GPU does to an f32 that a processor does not. */
#pragma once

#include "cpu/math/real.h"
#include "cpu/ops/masks.h"

#include <float.h>
#include <math.h>

/* Every NaN that f32 arithmetic gives is this one. */
WG_INLINE float wg_canonical(float value)
{
    return isnan(value) ? wg_float_of(INT32_MAX) : value;
}

/* For .ftz: a subnormal becomes a zero of its sign. */
WG_INLINE float wg_flush(float value)
{
    uint32_t bits = wg_bits_of_float(value);
    return wg_float_of(bits & 0x7f800000 ? bits : bits & 0x80000000);
}

/* A result that has rounded up to the least normal number may yet be one that .ftz flushes. */
WG_INLINE bool wg_is_least_normal(float value)
{
    return fabsf(value) == FLT_MIN;
}

/* Unlike isnan(), whose result is an int, this leaves the mask as wide as the double. */
WG_INLINE bool wg_is_nan(double value)
{
    return value != value;
}

/* Sources for the macros of cpu/ops/lanewise.h. */
#define WG_FLUSHED_A float a = wg_flush(WG_SOURCE(float, 0)[lane]);
#define WG_FLUSHED_AB WG_FLUSHED_A float b = wg_flush(WG_SOURCE(float, 1)[lane]);
#define WG_FLUSHED_ABC WG_FLUSHED_AB float c = wg_flush(WG_SOURCE(float, 2)[lane]);

/* Mends the NaNs that the op has just written. */
wg_handler WG_PER_ISA(wg_canonicalise);

/* A handler of f32 results. They are written without waiting to know that none is a NaN. */
#define WG_CANONICAL(name, sources, expression) \
    WG_HANDLER(name) \
    { \
        WG_COMPUTE(float, sources, expression) \
        wg_commit(lanes, op->out[0], result, sizeof *result); \
        if (WG_RARELY(wg_has_nan(result))) \
            return WG_PER_ISA(wg_canonicalise)(lanes, op); \
        return wg_go_on(lanes, op + 1); \
    }

/*
 * A handler for all but rare results: if `is_rare` holds for one, the rule's scalar function does
 * the whole op instead. `mask` is the integer type that is as wide as `type`.
 */
#define WG_MOSTLY(name, type, mask, sources, expression, is_rare) \
    WG_HANDLER(name)                                              \
    {                                                             \
        WG_COMPUTE(type, sources, expression)                     \
        mask rare = 0;                                            \
        WG_ALL_LANES(lane)                                        \
            rare |= is_rare(result[lane]) ? (mask)-1 : (mask)0;   \
        if (!WG_LIKELY(rare == 0))                                \
            return WG_PER_ISA(wg_run_scalar)(lanes, op);          \
        wg_commit(lanes, op->out[0], result, sizeof *result);     \
        return wg_go_on(lanes, op + 1);                                            \
    }
