/* Logic, shifts and bit fields. */
#include "cpu/ops/lanewise.h"
#include "cpu/ops/masks.h"
#include "cpu/ops/rule.h"

/* A shift by the width or more leaves nothing, or only the sign. */
WG_INLINE uint32_t left(uint32_t value, uint32_t count)
{
    return count < 32 ? value << count : 0;
}

WG_INLINE uint32_t right(uint32_t value, uint32_t count)
{
    return count < 32 ? value >> count : 0;
}

WG_INLINE int32_t right_signed(int32_t value, uint32_t count)
{
    return value >> WG_MIN(count, 31);
}

WG_INLINE uint64_t left64(uint64_t value, uint64_t count)
{
    return count >> 6 ? 0 : value << count;
}

WG_INLINE uint64_t right64(uint64_t value, uint64_t count)
{
    return count >> 6 ? 0 : value >> count;
}

WG_INLINE uint64_t right64_signed(uint64_t value, uint64_t count)
{
    uint64_t sign = -(uint64_t)((int64_t)value < 0);
    return right64(value ^ sign, count) ^ sign;
}

/* Bits `count` to `count` + 31 of the two words. */
WG_INLINE uint32_t funnel(uint32_t low, uint32_t high, uint32_t count)
{
    return right(low, count) | left(high, 32 - count);
}

WG_INLINE uint32_t choose(uint32_t mask, uint32_t ones, uint32_t zeros)
{
    return zeros ^ ((ones ^ zeros) & mask);
}

/* The low two bits of `table`, chosen by each bit of `c`. */
WG_INLINE uint32_t look_up1(uint32_t c, uint32_t table)
{
    return choose(c, -(table >> 1 & 1), -(table & 1));
}

WG_INLINE uint32_t look_up3(uint32_t a, uint32_t b, uint32_t c, uint32_t table)
{
    return choose(a, choose(b, look_up1(c, table >> 6), look_up1(c, table >> 4)),
                  choose(b, look_up1(c, table >> 2), look_up1(c, table)));
}

WG_INLINE uint32_t count_ones(uint32_t a)
{
    a -= a >> 1 & 0x55555555;
    a = (a & 0x33333333) + (a >> 2 & 0x33333333);
    a = (a + (a >> 4)) & 0x0f0f0f0f;
    /* Summed by a multiplication, GCC would see a popcnt in this, and do it a lane at a time. */
    a += a >> 8;
    return (a + (a >> 16)) % 64;
}

WG_INLINE uint32_t leading_zeros(uint32_t a)
{
    for (unsigned width = 1; width < 32; width *= 2)
        a |= a >> width;
    return count_ones(~a);
}

WG_INLINE uint32_t reverse(uint32_t a)
{
    a = choose(0x55555555, a >> 1, a << 1);
    a = choose(0x33333333, a >> 2, a << 2);
    a = choose(0x0f0f0f0f, a >> 4, a << 4);
    a = choose(0x00ff00ff, a >> 8, a << 8);
    return a >> 16 | a << 16;
}

/* The 32-bit bfe and bfi look only at the low byte of a position or a length. */
WG_INLINE uint32_t extract(uint32_t a, uint32_t position, uint32_t length)
{
    return right(a, position % 256) & ~left(UINT32_MAX, length % 256);
}

WG_INLINE int32_t extract_signed(int32_t a, uint32_t position, uint32_t length)
{
    uint32_t spare = 32 - WG_MIN(length % 256, 32);
    return right_signed((int32_t)left((uint32_t)right_signed(a, position % 256), spare), spare);
}

WG_INLINE uint32_t insert(uint32_t a, uint32_t b, uint32_t position, uint32_t length)
{
    uint32_t field = left(~left(UINT32_MAX, length % 256), position % 256);
    return choose(field, a << position % 32, b);
}

/* Each nibble of the selection names a byte, and with its top bit asks for that byte's sign. */
WG_INLINE uint32_t permute(uint32_t a, uint32_t b, uint32_t selection)
{
    uint32_t result = 0;
    for (unsigned i = 0; i < 4; i++, selection >>= 4) {
        uint32_t byte = (selection & 4 ? b : a) >> selection % 4 * 8;
        result |= ((selection & 8 ? -(byte >> 7 & 1) : byte) & UINT8_MAX) << 8 * i;
    }
    return result;
}

#define LOGIC(name, operator)                                                            \
    WG_BINARY(name##32, uint32_t, a operator b)                                          \
    WG_BINARY(name##64, uint64_t, a operator b)                                          \
    WG_HANDLER(name##_pred)                                                              \
    {                                                                                    \
        uint32_t a = wg_predicate(lanes, op->in[0]), b = wg_predicate(lanes, op->in[1]); \
        wg_commit_predicate(lanes, op->out[0], a operator b);                            \
        return wg_go_on(lanes, op + 1);                                                                   \
    }

LOGIC(and, &)
LOGIC(or, |)
LOGIC(xor, ^)
WG_UNARY(not32, uint32_t, ~a)
WG_UNARY(not64, uint64_t, ~a)

WG_HANDLER(not_pred)
{
    wg_commit_predicate(lanes, op->out[0], ~wg_predicate(lanes, op->in[0]));
    return wg_go_on(lanes, op + 1);
}

/* The table is an immediate, and so the same in every lane. */
WG_TERNARY(lop3, uint32_t, look_up3(a, b, c, WG_SOURCE(uint32_t, 3)[0]))

WG_HANDLER(lop3_and_test)
{
    wg_run_alone(lop3, lanes, op);
    const uint32_t *words = wg_register(lanes, op->out[0]);
    WG_COMPUTE(int32_t, , words[lane] ? -1 : 0)
    uint32_t any = wg_pack_masks(result, sizeof *result), q = wg_predicate(lanes, op->in[4]);
    wg_commit_predicate(lanes, op->out[1], (op->mode & WG_COMBINE) == WG_AND ? any & q : any | q);
    return wg_go_on(lanes, op + 1);
}

WG_BINARY(shl32, uint32_t, left(a, b))
WG_BINARY(shr_u16, uint32_t, right(a &UINT16_MAX, b))
WG_BINARY(shr_s16, int32_t, right_signed((int16_t)a, b))
WG_BINARY(shr_u32, uint32_t, right(a, b))
WG_BINARY(shr_s32, int32_t, right_signed(a, b))
WG_LANEWISE(shl64, uint64_t, WG_A(uint64_t) WG_B(uint32_t), left64(a, b))
WG_LANEWISE(shr_u64, uint64_t, WG_A(uint64_t) WG_B(uint32_t), right64(a, b))
WG_LANEWISE(shr_s64, uint64_t, WG_A(uint64_t) WG_B(uint32_t), right64_signed(a, b))
WG_TERNARY(shf_l_wrap, uint32_t, funnel(a, b, 32 - c % 32))
WG_TERNARY(shf_r_wrap, uint32_t, funnel(a, b, c % 32))
WG_TERNARY(shf_l_clamp, uint32_t, funnel(a, b, 32 - WG_MIN(c, 32)))
WG_TERNARY(shf_r_clamp, uint32_t, funnel(a, b, WG_MIN(c, 32)))

WG_UNARY(popc32, uint32_t, count_ones(a))
WG_UNARY(clz32, uint32_t, leading_zeros(a))
WG_UNARY(bfind_u32, uint32_t, 31 - leading_zeros(a))
WG_UNARY(bfind_shiftamt_u32, uint32_t, leading_zeros(a) | -(uint32_t)(a == 0))
WG_BINARY(bmsk_clamp, uint32_t, left(~left(UINT32_MAX, b), a))
WG_BINARY(bmsk_wrap, uint32_t, ~(UINT32_MAX << b % 32) << a % 32)
WG_UNARY(brev32, uint32_t, reverse(a))
WG_TERNARY(bfe_u32, uint32_t, extract(a, b, c))
WG_TERNARY(bfe_s32, int32_t, extract_signed(a, b, c))
WG_LANEWISE(bfi32, uint32_t, WG_ABC(uint32_t) WG_D(uint32_t), insert(a, b, c, d))
WG_TERNARY(prmt, uint32_t, permute(a, b, c))

/* clang-format off */
static const struct wg_rule rules[] = {
    /*   opcode types            needs                allows */
    RULE(AND,   B16 | B32,       0,                   0,           .vector = and32),
    RULE(AND,   B64,             0,                   0,           .vector = and64),
    RULE(AND,   PRED,            0,                   0,           .vector = and_pred),
    RULE(OR,    B16 | B32,       0,                   0,           .vector = or32),
    RULE(OR,    B64,             0,                   0,           .vector = or64),
    RULE(OR,    PRED,            0,                   0,           .vector = or_pred),
    RULE(XOR,   B16 | B32,       0,                   0,           .vector = xor32),
    RULE(XOR,   B64,             0,                   0,           .vector = xor64),
    RULE(XOR,   PRED,            0,                   0,           .vector = xor_pred),
    RULE(NOT,   B16 | B32,       0,                   0,           .vector = not32),
    RULE(NOT,   B64,             0,                   0,           .vector = not64),
    RULE(NOT,   PRED,            0,                   0,           .vector = not_pred),
    RULE(CNOT,  B16 | B32 | B64, 0,                   0,           .scalar = wg_bits_cnot),
    RULE(LOP3,  B32,             0,                   0,           .vector = lop3),
    RULE(LOP3,  B32,             0,                   WG_COMBINE,  .vector = lop3_and_test),

    RULE(SHL,   B16 | B32,       0,                   0,           .vector = shl32),
    RULE(SHL,   B64,             0,                   0,           .vector = shl64),
    RULE(SHR,   B16 | U16,       0,                   0,           .vector = shr_u16),
    RULE(SHR,   S16,             0,                   0,           .vector = shr_s16),
    RULE(SHR,   B32 | U32,       0,                   0,           .vector = shr_u32),
    RULE(SHR,   S32,             0,                   0,           .vector = shr_s32),
    RULE(SHR,   B64 | U64,       0,                   0,           .vector = shr_u64),
    RULE(SHR,   S64,             0,                   0,           .vector = shr_s64),
    RULE(SHF,   B32,             WG_LEFT | WG_WRAP,   0,           .vector = shf_l_wrap),
    RULE(SHF,   B32,             WG_RIGHT | WG_WRAP,  0,           .vector = shf_r_wrap),
    RULE(SHF,   B32,             WG_LEFT | WG_CLAMP,  0,           .vector = shf_l_clamp),
    RULE(SHF,   B32,             WG_RIGHT | WG_CLAMP, 0,           .vector = shf_r_clamp),

    RULE(POPC,  B32,             0,                   0,           .vector = popc32),
    RULE(POPC,  B64,             0,                   0,           .scalar = wg_bits_popc),
    RULE(CLZ,   B32,             0,                   0,           .vector = clz32),
    RULE(CLZ,   B64,             0,                   0,           .scalar = wg_bits_clz),
    RULE(BREV,  B32,             0,                   0,           .vector = brev32),
    RULE(BREV,  B64,             0,                   0,           .scalar = wg_bits_brev),
    RULE(BFIND, U32,             0,                   0,           .vector = bfind_u32),
    RULE(BFIND, U32,             WG_SHIFTAMT,         0,           .vector = bfind_shiftamt_u32),
    RULE(BFIND, S32 | U64 | S64, 0,                   WG_SHIFTAMT, .scalar = wg_bits_bfind),
    RULE(FNS,   B32,             0,                   0,           .scalar = wg_bits_fns),
    RULE(BFE,   U32,             0,                   0,           .vector = bfe_u32),
    RULE(BFE,   S32,             0,                   0,           .vector = bfe_s32),
    RULE(BFE,   U64 | S64,       0,                   0,           .scalar = wg_bits_bfe),
    RULE(BFI,   B32,             0,                   0,           .vector = bfi32),
    RULE(BFI,   B64,             0,                   0,           .scalar = wg_bits_bfi),
    RULE(BMSK,  B32,             WG_CLAMP,            0,           .vector = bmsk_clamp),
    RULE(BMSK,  B32,             WG_WRAP,             0,           .vector = bmsk_wrap),
    RULE(SZEXT, U32 | S32,       WG_CLAMP,            0,           .scalar = wg_bits_szext),
    RULE(SZEXT, U32 | S32,       WG_WRAP,             0,           .scalar = wg_bits_szext),
    RULE(PRMT,  B32,             0,                   0,           .vector = prmt),
    RULE(PRMT,  B32,             0,                   WG_VARIANT,  .scalar = wg_bits_prmt),
};
/* clang-format on */

WG_SELECTOR(bits)
{
    return WG_FOLLOW(rules, form, op);
}

WG_SELECTOR(lop3)
{
    bool tests = op->out[1] != WG_NO_SLOT;
    return WG_FOLLOW(rules, form, op) && tests == (op->in[4] != WG_NO_SLOT) &&
           tests == ((op->mode & WG_COMBINE) != 0);
}
