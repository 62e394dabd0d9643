/* Integer arithmetic. Where only low bits matter, the 32-bit handlers serve 16 bits too. */
#include "cpu/ops/lanewise.h"
#include "cpu/ops/rule.h"

/* Vector instructions convert only signed integers. */
WG_INLINE double double_of(uint32_t value)
{
    return (int32_t)(value ^ 0x80000000) + 0x1p31;
}

/* A double's quotient of 32-bit numbers never rounds up to the next whole one. */
WG_INLINE uint32_t divide_unsigned(uint32_t a, uint32_t b)
{
    uint32_t quotient = (uint32_t)(int32_t)(double_of(a) / double_of(WG_MAX(b, 2)));
    return (b == 1 ? a : quotient) | -(uint32_t)(b == 0);
}

WG_INLINE uint32_t divide_signed(int32_t a, int32_t b)
{
    uint32_t quotient = (uint32_t)(int32_t)((double)a / (double)((uint32_t)b + 1 > 1 ? b : 1));
    return (b == -1 ? -quotient : quotient) | -(uint32_t)(b == 0);
}

/* As in cpu/math/integer.c, division by zero sets every bit. */
WG_INLINE uint32_t remainder_of(uint32_t a, uint32_t b, uint32_t quotient)
{
    return (a - quotient * b) | -(uint32_t)(b == 0);
}

WG_INLINE uint32_t product_u16(uint32_t a, uint32_t b)
{
    return (a & UINT16_MAX) * (b & UINT16_MAX);
}

WG_INLINE uint32_t product_s16(uint32_t a, uint32_t b)
{
    return (uint32_t)((int16_t)a * (int16_t)b);
}

WG_INLINE uint64_t product_u32(uint32_t a, uint32_t b)
{
    return (uint64_t)a * b;
}

WG_INLINE uint64_t product_s32(int32_t a, int32_t b)
{
    return (uint64_t)((int64_t)a * b);
}

WG_INLINE uint32_t low24(uint32_t a, bool is_signed)
{
    return is_signed ? (uint32_t)((int32_t)(a << 8) >> 8) : a << 8 >> 8;
}

WG_BINARY(add32, uint32_t, a + b)
WG_BINARY(add64, uint64_t, a + b)
WG_BINARY(sub32, uint32_t, a - b)
WG_BINARY(sub64, uint64_t, a - b)
WG_UNARY(neg32, uint32_t, -a)
WG_UNARY(neg64, uint64_t, -a)
WG_UNARY(abs32, uint32_t, (int32_t)a < 0 ? -a : a)

WG_BINARY(mul32, uint32_t, (a * b))
WG_BINARY(mul64, uint64_t, (a * b))
WG_BINARY(mul_hi_u32, uint32_t, product_u32(a, b) >> 32)
WG_LANEWISE(mul_hi_s32, uint32_t, WG_AB(int32_t), product_s32(a, b) >> 32)
WG_BINARY(mul_hi_u64, uint64_t, ((unsigned __int128)a * b) >> 64)
WG_BINARY(mul_wide_u16, uint32_t, product_u16(a, b))
WG_BINARY(mul_wide_s16, uint32_t, product_s16(a, b))
WG_LANEWISE(mul_wide_u32, uint64_t, WG_AB(uint32_t), product_u32(a, b))
WG_LANEWISE(mul_wide_s32, uint64_t, WG_AB(int32_t), product_s32(a, b))

WG_BINARY(mul_u24, uint32_t, low24(a, false) * low24(b, false))
WG_BINARY(mul_s24, uint32_t, low24(a, true) * low24(b, true))

WG_TERNARY(mad32, uint32_t, (a * b) + c)
WG_TERNARY(mad64, uint64_t, (a * b) + c)
WG_TERNARY(mad_wide_u16, uint32_t, product_u16(a, b) + c)
WG_TERNARY(mad_wide_s16, uint32_t, product_s16(a, b) + c)
WG_LANEWISE(mad_wide_u32, uint64_t, WG_AB(uint32_t) WG_C(uint64_t), product_u32(a, b) + c)
WG_LANEWISE(mad_wide_s32, uint64_t, WG_AB(int32_t) WG_C(uint64_t), product_s32(a, b) + c)

WG_BINARY(div_u32, uint32_t, divide_unsigned(a, b))
WG_BINARY(rem_u32, uint32_t, remainder_of(a, b, divide_unsigned(a, b)))
WG_LANEWISE(div_s32, uint32_t, WG_AB(int32_t), divide_signed(a, b))
WG_LANEWISE(rem_s32, uint32_t, WG_AB(int32_t), remainder_of(a, b, divide_signed(a, b)))

WG_BINARY(min_u16, uint32_t, WG_MIN(a &UINT16_MAX, b &UINT16_MAX))
WG_BINARY(min_s16, int32_t, WG_MIN((int16_t)a, (int16_t)b))
WG_BINARY(min_u32, uint32_t, WG_MIN(a, b))
WG_BINARY(min_s32, int32_t, WG_MIN(a, b))
WG_BINARY(min_u64, uint64_t, WG_MIN(a, b))
WG_BINARY(min_s64, int64_t, WG_MIN(a, b))
WG_BINARY(max_u16, uint32_t, WG_MAX(a &UINT16_MAX, b &UINT16_MAX))
WG_BINARY(max_s16, int32_t, WG_MAX((int16_t)a, (int16_t)b))
WG_BINARY(max_u32, uint32_t, WG_MAX(a, b))
WG_BINARY(max_s32, int32_t, WG_MAX(a, b))
WG_BINARY(max_u64, uint64_t, WG_MAX(a, b))
WG_BINARY(max_s64, int64_t, WG_MAX(a, b))

enum {
    NARROW = U16 | S16 | U32 | S32,
    WORDS = U32 | S32,
    LONGS = U64 | S64,
    PAIRS = U16X2 | S16X2,
};

/* clang-format off */
static const struct wg_rule rules[] = {
    /*    opcode types        sources needs           allows */
    RULE( ADD,   NARROW,              0,              0, .vector = add32),
    RULE( ADD,   LONGS,               0,              0, .vector = add64),
    RULE( ADD,   PAIRS,               0,              0, .scalar = wg_integer_add),
    RULE( ADD,   S32,                 WG_SAT,         0, .scalar = wg_integer_add),
    RULE( SUB,   NARROW,              0,              0, .vector = sub32),
    RULE( SUB,   LONGS,               0,              0, .vector = sub64),
    RULE( SUB,   S32,                 WG_SAT,         0, .scalar = wg_integer_sub),
    RULE( NEG,   S16 | S32,           0,              0, .vector = neg32),
    RULE( NEG,   S64,                 0,              0, .vector = neg64),
    RULE( ABS,   S32,                 0,              0, .vector = abs32),
    RULE( ABS,   SIGNED,              0,              0, .scalar = wg_integer_abs),
    RULE( SAD,   INTEGERS,            0,              0, .scalar = wg_integer_sad),

    RULE( MUL,   NARROW,              WG_LO,          0, .vector = mul32),
    RULE( MUL,   LONGS,               WG_LO,          0, .vector = mul64),
    RULE( MUL,   U32,                 WG_HI,          0, .vector = mul_hi_u32),
    RULE( MUL,   S32,                 WG_HI,          0, .vector = mul_hi_s32),
    RULE( MUL,   U64,                 WG_HI,          0, .vector = mul_hi_u64),
    RULE( MUL,   INTEGERS,            WG_HI,          0, .scalar = wg_integer_mul),
    RULE( MUL,   U16,                 WG_WIDE,        0, .vector = mul_wide_u16),
    RULE( MUL,   S16,                 WG_WIDE,        0, .vector = mul_wide_s16),
    RULE( MUL,   U32,                 WG_WIDE,        0, .vector = mul_wide_u32),
    RULE( MUL,   S32,                 WG_WIDE,        0, .vector = mul_wide_s32),
    RULE( MAD,   NARROW,              WG_LO,          0, .vector = mad32),
    RULE( MAD,   LONGS,               WG_LO,          0, .vector = mad64),
    RULE( MAD,   INTEGERS,            WG_HI,          0, .scalar = wg_integer_mad),
    RULE( MAD,   S32,                 WG_HI | WG_SAT, 0, .scalar = wg_integer_mad),
    RULE( MAD,   U16,                 WG_WIDE,        0, .vector = mad_wide_u16),
    RULE( MAD,   S16,                 WG_WIDE,        0, .vector = mad_wide_s16),
    RULE( MAD,   U32,                 WG_WIDE,        0, .vector = mad_wide_u32),
    RULE( MAD,   S32,                 WG_WIDE,        0, .vector = mad_wide_s32),
    RULE( MUL24, U32,                 WG_LO,          0, .vector = mul_u24),
    RULE( MUL24, S32,                 WG_LO,          0, .vector = mul_s24),
    RULE( MUL24, WORDS,               WG_HI,          0, .scalar = wg_integer_mul24),
    RULE( MAD24, WORDS,               WG_LO,          0, .scalar = wg_integer_mad24),
    RULE( MAD24, WORDS,               WG_HI,          0, .scalar = wg_integer_mad24),
    RULE( MAD24, S32,                 WG_HI | WG_SAT, 0, .scalar = wg_integer_mad24),
    RULE2(DP4A,  WORDS,       WORDS,  0,              0, .scalar = wg_integer_dp4a),
    RULE2(DP2A,  WORDS,       WORDS,  WG_LO,          0, .scalar = wg_integer_dp2a),
    RULE2(DP2A,  WORDS,       WORDS,  WG_HI,          0, .scalar = wg_integer_dp2a),

    RULE( DIV,   U32,                 0,              0, .vector = div_u32),
    RULE( DIV,   S32,                 0,              0, .vector = div_s32),
    RULE( DIV,   INTEGERS,            0,              0, .scalar = wg_integer_div),
    RULE( REM,   U32,                 0,              0, .vector = rem_u32),
    RULE( REM,   S32,                 0,              0, .vector = rem_s32),
    RULE( REM,   INTEGERS,            0,              0, .scalar = wg_integer_rem),

    RULE( MIN,   U16,                 0,              0, .vector = min_u16),
    RULE( MIN,   S16,                 0,              0, .vector = min_s16),
    RULE( MIN,   U32,                 0,              0, .vector = min_u32),
    RULE( MIN,   S32,                 0,              0, .vector = min_s32),
    RULE( MIN,   U64,                 0,              0, .vector = min_u64),
    RULE( MIN,   S64,                 0,              0, .vector = min_s64),
    RULE( MIN,   PAIRS,               0,              0, .scalar = wg_integer_min),
    RULE( MIN,   S32 | S16X2,         WG_RELU,        0, .scalar = wg_integer_min),
    RULE( MAX,   U16,                 0,              0, .vector = max_u16),
    RULE( MAX,   S16,                 0,              0, .vector = max_s16),
    RULE( MAX,   U32,                 0,              0, .vector = max_u32),
    RULE( MAX,   S32,                 0,              0, .vector = max_s32),
    RULE( MAX,   U64,                 0,              0, .vector = max_u64),
    RULE( MAX,   S64,                 0,              0, .vector = max_s64),
    RULE( MAX,   PAIRS,               0,              0, .scalar = wg_integer_max),
    RULE( MAX,   S32 | S16X2,         WG_RELU,        0, .scalar = wg_integer_max),
};
/* clang-format on */

WG_SELECTOR(integer)
{
    return WG_FOLLOW(rules, form, op) || WG_SELECT(carry)(form, op);
}

WG_SELECTOR(number)
{
    if (wg_ptx_type_class(form->type) == WG_PTX_FLOAT)
        return WG_SELECT(float)(form, op);
    return WG_SELECT(integer)(form, op);
}
