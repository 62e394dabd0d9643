/* PTX's types and state spaces. */
#pragma once

#include "base/text.h"

/* id, text, bits, class. In a pair or a four of 6-bit floats, each has a byte. */
#define WG_PTX_TYPES(TYPE)              \
    TYPE(PRED, "pred", 1, PREDICATE)    \
    TYPE(B8, "b8", 8, BITS)             \
    TYPE(B16, "b16", 16, BITS)          \
    TYPE(B32, "b32", 32, BITS)          \
    TYPE(B64, "b64", 64, BITS)          \
    TYPE(B128, "b128", 128, BITS)       \
    TYPE(U8, "u8", 8, UNSIGNED)         \
    TYPE(U16, "u16", 16, UNSIGNED)      \
    TYPE(U32, "u32", 32, UNSIGNED)      \
    TYPE(U64, "u64", 64, UNSIGNED)      \
    TYPE(S8, "s8", 8, SIGNED)           \
    TYPE(S16, "s16", 16, SIGNED)        \
    TYPE(S32, "s32", 32, SIGNED)        \
    TYPE(S64, "s64", 64, SIGNED)        \
    TYPE(U16X2, "u16x2", 32, UNSIGNED)  \
    TYPE(S16X2, "s16x2", 32, SIGNED)    \
    TYPE(F16, "f16", 16, FLOAT)         \
    TYPE(F16X2, "f16x2", 32, FLOAT)     \
    TYPE(BF16, "bf16", 16, FLOAT)       \
    TYPE(BF16X2, "bf16x2", 32, FLOAT)   \
    TYPE(TF32, "tf32", 32, FLOAT)       \
    TYPE(F32, "f32", 32, FLOAT)         \
    TYPE(F64, "f64", 64, FLOAT)         \
    TYPE(E4M3X2, "e4m3x2", 16, FLOAT)   \
    TYPE(E5M2X2, "e5m2x2", 16, FLOAT)   \
    TYPE(E2M1X2, "e2m1x2", 8, FLOAT)    \
    TYPE(E2M3X2, "e2m3x2", 16, FLOAT)   \
    TYPE(E3M2X2, "e3m2x2", 16, FLOAT)   \
    TYPE(UE8M0X2, "ue8m0x2", 16, FLOAT) \
    TYPE(F32X2, "f32x2", 64, FLOAT)     \
    TYPE(E4M3X4, "e4m3x4", 32, FLOAT)   \
    TYPE(E5M2X4, "e5m2x4", 32, FLOAT)   \
    TYPE(E2M1X4, "e2m1x4", 16, FLOAT)   \
    TYPE(E2M3X4, "e2m3x4", 32, FLOAT)   \
    TYPE(E3M2X4, "e3m2x4", 32, FLOAT)   \
    TYPE(E4M3, "e4m3", 8, FLOAT)        \
    TYPE(E5M2, "e5m2", 8, FLOAT)        \
    TYPE(E2M1, "e2m1", 4, FLOAT)        \
    TYPE(E2M3, "e2m3", 6, FLOAT)        \
    TYPE(E3M2, "e3m2", 6, FLOAT)        \
    TYPE(UE8M0, "ue8m0", 8, FLOAT)      \
    TYPE(UE4M3, "ue4m3", 7, FLOAT)      \
    TYPE(U4, "u4", 4, UNSIGNED)         \
    TYPE(S4, "s4", 4, SIGNED)           \
    TYPE(U2, "u2", 2, UNSIGNED)         \
    TYPE(S2, "s2", 2, SIGNED)           \
    TYPE(B1, "b1", 1, BITS)

enum wg_ptx_type {
    WG_PTX_NO_TYPE,
#define TYPE(id, text, bits, class) WG_PTX_##id,
    WG_PTX_TYPES(TYPE)
#undef TYPE
    WG_PTX_TYPE_COUNT
};

enum {
    WG_PTX_TYPE_FIELD = 6 /* the bits that hold any of them */
};

enum wg_ptx_class {
    WG_PTX_PREDICATE,
    WG_PTX_BITS,
    WG_PTX_UNSIGNED,
    WG_PTX_SIGNED,
    WG_PTX_FLOAT,
};

enum wg_ptx_space {
    WG_PTX_GENERIC,
    WG_PTX_GLOBAL,
    WG_PTX_SHARED,
    WG_PTX_LOCAL,
    WG_PTX_CONST,
    WG_PTX_PARAM,
};

/* Names have no leading dot. What is no type gives WG_PTX_NO_TYPE; no space, WG_PTX_GENERIC. */
enum wg_ptx_type wg_ptx_type_named(struct wg_view name);
enum wg_ptx_space wg_ptx_space_named(struct wg_view name);

const char *wg_ptx_space_text(enum wg_ptx_space space);
const char *wg_ptx_type_text(enum wg_ptx_type type);
unsigned wg_ptx_type_bits(enum wg_ptx_type type);
enum wg_ptx_class wg_ptx_type_class(enum wg_ptx_type type);
