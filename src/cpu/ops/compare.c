/* Comparisons, and selection by them. */
#include "cpu/ops/floats.h"
#include "cpu/ops/lanewise.h"
#include "cpu/ops/masks.h"
#include "cpu/ops/rule.h"

/* A comparison and its opposite share a handler, whose `opposite` is the variant of the latter. */
#define SETP(name, mask, sources, condition, opposite)                                        \
    WG_HANDLER(name)                                                                          \
    {                                                                                         \
        WG_COMPUTE(mask, sources, (condition) ? -1 : 0)                                       \
        uint32_t flip = -(uint32_t)((op->mode & WG_VARIANT) == (opposite));                   \
        wg_commit_predicate(lanes, op->out[0], wg_pack_masks(result, sizeof *result) ^ flip); \
        return wg_go_on(lanes, op + 1);                                                                        \
    }

#define INTEGER_SETP(name, mask, sources)         \
    SETP(eq_##name, mask, sources, a == b, WG_NE) \
    SETP(lt_##name, mask, sources, a < b, WG_GE)  \
    SETP(gt_##name, mask, sources, a > b, WG_LE)

#define FLOAT_SETP(name, mask, sources)                                     \
    SETP(eq_##name, mask, sources, a == b, WG_UNORDERED | WG_NE)            \
    SETP(lt_##name, mask, sources, a < b, WG_UNORDERED | WG_GE)             \
    SETP(gt_##name, mask, sources, a > b, WG_UNORDERED | WG_LE)             \
    SETP(le_##name, mask, sources, a <= b, WG_UNORDERED | WG_GT)            \
    SETP(ge_##name, mask, sources, a >= b, WG_UNORDERED | WG_LT)            \
    SETP(ne_##name, mask, sources, (a < b) | (a > b), WG_UNORDERED | WG_EQ) \
    SETP(nan_##name, mask, sources, isunordered(a, b), WG_ORDERED)

/* 16-bit values compare as they do at the top of their lanes. */
#define RAISED_AB(type)                                  \
    type a = (type)(WG_SOURCE(uint32_t, 0)[lane] << 16); \
    type b = (type)(WG_SOURCE(uint32_t, 1)[lane] << 16);

INTEGER_SETP(u16, int32_t, RAISED_AB(uint32_t))
INTEGER_SETP(s16, int32_t, RAISED_AB(int32_t))
INTEGER_SETP(u32, int32_t, WG_AB(uint32_t))
INTEGER_SETP(s32, int32_t, WG_AB(int32_t))
INTEGER_SETP(u64, int64_t, WG_AB(uint64_t))
INTEGER_SETP(s64, int64_t, WG_AB(int64_t))
FLOAT_SETP(f32, int32_t, WG_AB(float))
FLOAT_SETP(ftz, int32_t, WG_FLUSHED_AB)
FLOAT_SETP(f64, int64_t, WG_AB(double))

WG_BINARY(selp32, uint32_t, wg_predicate(lanes, op->in[2]) & wg_lane_bit(lane) ? a : b)
WG_BINARY(selp64, uint64_t, wg_predicate(lanes, op->in[2]) & wg_lane_bit(lane) ? a : b)

/* clang-format off */
#define BOTH(types, variant, opposite, ftz, handler)            \
    RULE(SETP, types, (variant) | (ftz), 0, .vector = (handler)), \
    RULE(SETP, types, (opposite) | (ftz), 0, .vector = (handler))

#define INTEGER_RULES(types, name)           \
    BOTH(types, WG_EQ, WG_NE, 0, eq_##name), \
    BOTH(types, WG_LT, WG_GE, 0, lt_##name), \
    BOTH(types, WG_GT, WG_LE, 0, gt_##name)

#define FLOAT_RULES(types, ftz, name)                         \
    BOTH(types, WG_EQ, WG_UNORDERED | WG_NE, ftz, eq_##name), \
    BOTH(types, WG_LT, WG_UNORDERED | WG_GE, ftz, lt_##name), \
    BOTH(types, WG_GT, WG_UNORDERED | WG_LE, ftz, gt_##name), \
    BOTH(types, WG_LE, WG_UNORDERED | WG_GT, ftz, le_##name), \
    BOTH(types, WG_GE, WG_UNORDERED | WG_LT, ftz, ge_##name), \
    BOTH(types, WG_NE, WG_UNORDERED | WG_EQ, ftz, ne_##name), \
    BOTH(types, WG_UNORDERED, WG_ORDERED, ftz, nan_##name)

/* For setp with one result and two sources. */
static const struct wg_rule plain_rules[] = {
    INTEGER_RULES(S32, s32),
    INTEGER_RULES(U32 | B32, u32),
    INTEGER_RULES(S64, s64),
    INTEGER_RULES(U64 | B64, u64),
    INTEGER_RULES(S16, s16),
    INTEGER_RULES(U16 | B16, u16),
    FLOAT_RULES(F32, 0, f32),
    FLOAT_RULES(F32, WG_FTZ, ftz),
    FLOAT_RULES(F64, 0, f64),
};

enum {
    NARROW = ANY16 | ANY32 | F32,
    WIDE = ANY64 | F64,
    FLUSHED = F32 | F16S,
    ALL = NARROW | WIDE | F16S | BF16S,
    COMPARISON = WG_VARIANT | WG_COMBINE,
};

static const struct wg_rule rules[] = {
    /*    opcode types          sources  needs   allows */
    RULE( SELP,  NARROW,                 0,      0,          .vector = selp32),
    RULE( SELP,  WIDE,                   0,      0,          .vector = selp64),
    RULE( SETP,  ALL,                    0,      COMPARISON, .scalar = wg_compare_setp),
    RULE( SETP,  FLUSHED,                WG_FTZ, COMPARISON, .scalar = wg_compare_setp),
    RULE2(SET,   ALL,           ALL,     0,      COMPARISON, .scalar = wg_compare_set),
    RULE2(SET,   ALL,           FLUSHED, WG_FTZ, COMPARISON, .scalar = wg_compare_set),
    RULE2(SLCT,  NARROW | WIDE, S32,     0,      0,          .scalar = wg_compare_slct),
    RULE2(SLCT,  NARROW | WIDE, F32,     0,      WG_FTZ,     .scalar = wg_compare_slct),
    RULE( TESTP, F32 | F64,              0,      WG_VARIANT, .scalar = wg_compare_testp),
};
/* clang-format on */

WG_SELECTOR(choose)
{
    return WG_FOLLOW(rules, form, op);
}

WG_SELECTOR(compare)
{
    bool combines = op->in[2] != WG_NO_SLOT;
    if (!combines && op->out[1] == WG_NO_SLOT && WG_FOLLOW(plain_rules, form, op))
        return true;
    return WG_FOLLOW(rules, form, op) && op->mode & WG_VARIANT &&
           combines == ((op->mode & WG_COMBINE) != 0);
}
