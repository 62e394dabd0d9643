/* cvt. An 8- or 16-bit integer result is extended to 32 bits by its own signedness. */
#include "cpu/ops/floats.h"
#include "cpu/ops/lanewise.h"
#include "cpu/ops/rule.h"

#define CONVERT(name, to, from, expression) WG_LANEWISE(name, to, WG_A(from), expression)

/* Each of these takes a whole number, or a fraction to cut off. */
WG_INLINE int32_t float_to_s32(float a)
{
    float inside = a > -0x1p31f ? a : -0x1p31f;
    int32_t value = (int32_t)(inside < 0x1p31f ? inside : 0);
    return (value | (a >= 0x1p31f ? INT32_MAX : 0)) & (isnan(a) ? 0 : -1);
}

WG_INLINE uint32_t float_to_u32(float a)
{
    return (uint32_t)(a > 0 && a < 0x1p32f ? a : 0) | (a >= 0x1p32f ? UINT32_MAX : 0);
}

WG_INLINE int32_t double_to_s32(double a)
{
    double above = a > INT32_MIN ? a : INT32_MIN; /* which is what a NaN gives, too */
    return (int32_t)(above < INT32_MAX ? above : INT32_MAX);
}

WG_INLINE uint32_t double_to_u32(double a)
{
    double above = a > 0 ? a : 0, inside = above < UINT32_MAX ? above : UINT32_MAX;
    return (uint32_t)(isnan(a) ? 0x1p31 : inside);
}

WG_INLINE int64_t double_to_s64(double a)
{
    return a >= 0x1p63 ? INT64_MAX : (int64_t)(a > -0x1p63 ? a : -0x1p63);
}

WG_INLINE float saturate(float a)
{
    float above = a > 0 ? a : 0;
    return above < 1 ? above : 1;
}

WG_HANDLER(copy32)
{
    wg_commit(lanes, op->out[0], WG_SOURCE(uint32_t, 0), sizeof(uint32_t));
    return wg_go_on(lanes, op + 1);
}

WG_HANDLER(copy64)
{
    wg_commit(lanes, op->out[0], WG_SOURCE(uint64_t, 0), sizeof(uint64_t));
    return wg_go_on(lanes, op + 1);
}

CONVERT(low32, uint32_t, uint64_t, (uint32_t)a)
CONVERT(low_u16, uint32_t, uint64_t, (uint16_t)a)
CONVERT(extend_u8, uint32_t, uint32_t, (uint8_t)a)
CONVERT(extend_s8, int32_t, uint32_t, (int32_t)(a << 24) >> 24)
CONVERT(extend_u16, uint32_t, uint32_t, (uint16_t)a)
CONVERT(extend_s16, int32_t, uint32_t, (int32_t)(a << 16) >> 16)
CONVERT(widen_u8, uint64_t, uint32_t, a &UINT8_MAX)
CONVERT(widen_u16, uint64_t, uint32_t, a &UINT16_MAX)
CONVERT(widen_s16, int64_t, uint32_t, (int32_t)(a << 16) >> 16)
CONVERT(widen_u32, uint64_t, uint32_t, a)
CONVERT(widen_s32, int64_t, int32_t, a)

CONVERT(f32_u16, float, int32_t, (float)(a &UINT16_MAX))
CONVERT(f32_s16, float, uint32_t, (float)((int32_t)(a << 16) >> 16))
CONVERT(f32_u32, float, uint32_t, (float)a)
CONVERT(f32_s32, float, int32_t, (float)a)
CONVERT(f32_u64, float, uint64_t, (float)a)
CONVERT(f32_s64, float, int64_t, (float)a)
CONVERT(f64_u32, double, uint32_t, a)
CONVERT(f64_s32, double, int32_t, a)
CONVERT(f64_u64, double, uint64_t, (double)a)
CONVERT(f64_s64, double, int64_t, (double)a)

CONVERT(rzi_s32_f32, int32_t, float, float_to_s32(a))
CONVERT(rni_s32_f32, int32_t, float, float_to_s32(rintf(a)))
CONVERT(rmi_s32_f32, int32_t, float, float_to_s32(floorf(a)))
CONVERT(rzi_u32_f32, uint32_t, float, float_to_u32(a))
CONVERT(rzi_s32_f64, int32_t, double, double_to_s32(a))
CONVERT(rni_s32_f64, int32_t, double, double_to_s32(rint(a)))
CONVERT(rzi_u32_f64, uint32_t, double, double_to_u32(a))
CONVERT(rzi_s64_f64, int64_t, double, double_to_s64(a))
CONVERT(rzi_s64_f32, int64_t, float, double_to_s64(a))

CONVERT(sat_f32, float, float, saturate(a))
CONVERT(sat_ftz, float, float, saturate(wg_flush(a)))
CONVERT(rni_f32, float, float, wg_canonical(rintf(a)))
CONVERT(rzi_f32, float, float, wg_canonical(truncf(a)))
CONVERT(rmi_f32, float, float, wg_canonical(floorf(a)))
CONVERT(rpi_f32, float, float, wg_canonical(ceilf(a)))
WG_MOSTLY(rni_f64, double, int64_t, WG_A(double), rint(a), wg_is_nan)
WG_MOSTLY(rzi_f64, double, int64_t, WG_A(double), trunc(a), wg_is_nan)
WG_MOSTLY(rmi_f64, double, int64_t, WG_A(double), floor(a), wg_is_nan)
CONVERT(f64_f32, double, float, a)
CONVERT(f64_ftz, double, float, wg_canonical(wg_flush(a)))
CONVERT(f32_f64, float, double, (float)a)
WG_MOSTLY(ftz_f64, float, int32_t, WG_A(double), wg_flush((float)a), wg_is_least_normal)

enum {
    I8 = U8 | S8,
    I16 = U16 | S16,
    I32 = U32 | S32,
    I64 = U64 | S64,
    WHOLE = I8 | INTEGERS,
    HALVES = F16 | BF16,
    REAL = HALVES | F32 | F64,
    PAIRS = F16X2 | BF16X2,
    FP8S = E4M3X2 | E5M2X2,
    SMALL = FP8S | E2M1X2 | E2M3X2 | E3M2X2,
    SAME = 0,

    RN = WG_ROUNDED,
    RNI = WG_INTEGRAL,
    RZI = WG_INTEGRAL | WG_TO_ZERO,
    RMI = WG_INTEGRAL | WG_DOWN,
    RPI = WG_INTEGRAL | WG_UP,
    USUAL = WG_DIRECTED | WG_FTZ | WG_SAT,
    CLAMPED = WG_TO_ZERO | WG_RELU | WG_SATFINITE,
};

/* clang-format off */
#define CVT(...) RULE2(CVT, __VA_ARGS__)

static const struct wg_rule rules[] = {
    /*  to         from            needs        allows */
    CVT(I64,       S32,            0,           0,               .vector = widen_s32),
    CVT(I64,       U32,            0,           0,               .vector = widen_u32),
    CVT(I64,       S16,            0,           0,               .vector = widen_s16),
    CVT(I64,       U16,            0,           0,               .vector = widen_u16),
    CVT(I64,       U8,             0,           0,               .vector = widen_u8),
    CVT(I64,       I64,            0,           0,               .vector = copy64),
    CVT(I32,       I64,            0,           0,               .vector = low32),
    CVT(I32,       I32,            0,           0,               .vector = copy32),
    CVT(I32,       U16,            0,           0,               .vector = extend_u16),
    CVT(I32,       S16,            0,           0,               .vector = extend_s16),
    CVT(I32 | I16, U8,             0,           0,               .vector = extend_u8),
    CVT(I32 | S16, S8,             0,           0,               .vector = extend_s8),
    CVT(U16,       I64,            0,           0,               .vector = low_u16),
    CVT(U16,       I32 | I16,      0,           0,               .vector = extend_u16),
    CVT(S16,       I32 | I16,      0,           0,               .vector = extend_s16),
    CVT(U8,        I32 | I16 | I8, 0,           0,               .vector = extend_u8),
    CVT(S8,        I32 | I16 | I8, 0,           0,               .vector = extend_s8),
    CVT(WHOLE,     WHOLE,          0,           WG_SAT,          .scalar = wg_convert_integer),

    CVT(F32,       S32,            RN,          WG_FTZ,          .vector = f32_s32),
    CVT(F32,       U32,            RN,          WG_FTZ,          .vector = f32_u32),
    CVT(F32,       S16,            RN,          WG_FTZ,          .vector = f32_s16),
    CVT(F32,       U16,            RN,          WG_FTZ,          .vector = f32_u16),
    CVT(F32,       S64,            RN,          WG_FTZ,          .vector = f32_s64),
    CVT(F32,       U64,            RN,          WG_FTZ,          .vector = f32_u64),
    CVT(F64,       S32,            RN,          WG_DIRECTED,     .vector = f64_s32),
    CVT(F64,       U32,            RN,          WG_DIRECTED,     .vector = f64_u32),
    CVT(F64,       S64,            RN,          0,               .vector = f64_s64),
    CVT(F64,       U64,            RN,          0,               .vector = f64_u64),
    CVT(REAL,      WHOLE,          RN,          USUAL,           .scalar = wg_convert_from_integer),

    CVT(S32,       F32,            RZI,         WG_FTZ | WG_SAT, .vector = rzi_s32_f32),
    CVT(S32,       F32,            RNI,         WG_FTZ | WG_SAT, .vector = rni_s32_f32),
    CVT(S32,       F32,            RMI,         WG_SAT,          .vector = rmi_s32_f32),
    CVT(U32,       F32,            RZI,         WG_FTZ | WG_SAT, .vector = rzi_u32_f32),
    CVT(S64,       F32,            RZI,         WG_FTZ | WG_SAT, .vector = rzi_s64_f32),
    CVT(S32,       F64,            RZI,         WG_SAT,          .vector = rzi_s32_f64),
    CVT(S32,       F64,            RNI,         WG_SAT,          .vector = rni_s32_f64),
    CVT(U32,       F64,            RZI,         WG_SAT,          .vector = rzi_u32_f64),
    CVT(S64,       F64,            RZI,         WG_SAT,          .vector = rzi_s64_f64),
    CVT(WHOLE,     REAL,           RNI,         USUAL,           .scalar = wg_convert_to_integer),

    CVT(F32,       F32,            0,           0,               .vector = copy32),
    CVT(F64,       F64,            0,           0,               .vector = copy64),
    CVT(F64,       F32,            0,           0,               .vector = f64_f32),
    CVT(F64,       F32,            WG_FTZ,      0,               .vector = f64_ftz),
    CVT(F32,       F64,            RN | WG_FTZ, 0,               ftz_f64, wg_convert_float),
    CVT(F32,       F64,            RN,          0,               .vector = f32_f64),
    CVT(F32,       F32,            WG_SAT,      0,               .vector = sat_f32),
    CVT(F32,       F32,            WG_SAT,      WG_FTZ,          .vector = sat_ftz),
    CVT(F32,       F32,            RNI,         WG_FTZ,          .vector = rni_f32),
    CVT(F32,       F32,            RZI,         WG_FTZ,          .vector = rzi_f32),
    CVT(F32,       F32,            RMI,         0,               .vector = rmi_f32),
    CVT(F32,       F32,            RPI,         0,               .vector = rpi_f32),
    CVT(F64,       F64,            RNI,         0,               rni_f64, wg_convert_float),
    CVT(F64,       F64,            RZI,         0,               rzi_f64, wg_convert_float),
    CVT(F64,       F64,            RMI,         0,               rmi_f64, wg_convert_float),
    CVT(REAL,      REAL,           0,           RN | USUAL,      .scalar = wg_convert_float),
    CVT(REAL,      SAME,           RNI,         USUAL,           .scalar = wg_convert_float),

    /*  to      from   needs              allows */
    CVT(HALVES, F32,   RN,                CLAMPED,      .scalar = wg_convert_float),
    CVT(TF32,   F32,   RN,                CLAMPED,      .scalar = wg_convert_float),
    CVT(TF32,   F32,   WG_TIES_AWAY,      WG_SATFINITE, .scalar = wg_convert_tf32_away),
    CVT(FP8S,   F16X2, RN | WG_SATFINITE, WG_RELU,      .scalar = wg_convert_pair),
    CVT(F16X2,  SMALL, RN,                WG_RELU,      .scalar = wg_convert_pair),
    CVT(PAIRS,  F32,   RN,                CLAMPED,      .scalar = wg_convert_pair),
    CVT(SMALL,  F32,   RN | WG_SATFINITE, WG_RELU,      .scalar = wg_convert_pair),

    /*  to       from          needs            allows */
    CVT(UE8M0X2, F32 | BF16X2, RN | WG_TO_ZERO, WG_SATFINITE, .scalar = wg_convert_to_scales),
    CVT(UE8M0X2, F32 | BF16X2, RN | WG_UP,      WG_SATFINITE, .scalar = wg_convert_to_scales),
    CVT(BF16X2,  UE8M0X2,      RN,              0,            .scalar = wg_convert_from_scales),

    RULE2(CVT_PACK, I16 | I8 | U4 | S4 | U2 | S2, S32, WG_SAT, 0, .scalar = wg_convert_pack),
};
/* clang-format on */

WG_SELECTOR(convert)
{
    bool takes_two = (PAIRS | SMALL | UE8M0X2) >> form->type & 1 && form->source_type == WG_PTX_F32;
    return takes_two == (op->in[1] != WG_NO_SLOT) &&
           (WG_SELECT(plain_half)(form, op) || WG_FOLLOW(rules, form, op));
}

WG_SELECTOR(pack)
{
    bool leaves_room = wg_ptx_type_bits(form->type) < 16;
    return leaves_room == (op->in[2] != WG_NO_SLOT) && WG_FOLLOW(rules, form, op);
}
