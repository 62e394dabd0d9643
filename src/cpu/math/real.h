/*
 * The floating-point formats. A double holds any value of any of them, so they meet there. For
 * the packed types, these functions deal with one element.
 */
#pragma once

#include "cpu/math/modifiers.h"

static inline double wg_double_of(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t wg_bits_of_double(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float wg_float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t wg_bits_of_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Exactly what rounding a + b to the nearest has left out, if that is finite. */
static inline double wg_error_of_sum(double a, double b)
{
    double total = a + b, from_b = total - a;
    return (a - (total - from_b)) + (b - from_b);
}

/* Exact, with a NaN's sign and payload, unless WG_FTZ makes zero of a subnormal. */
double wg_real_decode(uint64_t bits, enum wg_ptx_type type, uint32_t modifiers);

/* Rounds, flushes and clamps as the modifiers say. A NaN becomes the type's canonical one. */
uint64_t wg_real_encode(double value, enum wg_ptx_type type, uint32_t modifiers);

/* Likewise for a whole number, which a double may not hold. */
uint64_t wg_real_encode_integer(bool negative, uint64_t magnitude, enum wg_ptx_type type,
                                uint32_t modifiers);

/* A quiet NaN with the sign of `nan`, and with as much of its payload as fits. */
uint64_t wg_real_encode_nan(double nan, enum wg_ptx_type type);

bool wg_real_is_subnormal(uint64_t bits, enum wg_ptx_type type);
