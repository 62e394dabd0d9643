/*
 * Carry chains. As in hardware, subtraction adds the complement, so the flag is set when there was
 * no borrow; a program can tell by following sub.cc with addc.
 */
#include "cpu/ops/lanewise.h"
#include "cpu/ops/rule.h"

static uint64_t read_lane(const struct wg_lanes *lanes, wg_slot slot, unsigned lane,
                          const struct wg_scalar *x)
{
    if (x->bits == 64)
        return wg_lane_64(lanes, slot, lane);
    return wg_extend(((const uint32_t *)wg_register(lanes, slot))[lane], 32, x->is_signed);
}

static void write_lane(struct wg_lanes *lanes, wg_slot slot, unsigned lane, unsigned bits,
                       uint64_t value)
{
    void *out = lanes->banks[WG_BANK_FRAME] + slot;
    if (bits == 64)
        ((uint64_t *)out)[lane] = value;
    else
        ((uint32_t *)out)[lane] = (uint32_t)value;
}

/* Adds two terms and the carries. The first term is a product if there are three sources. */
static const struct wg_op *chain(struct wg_lanes *lanes, const struct wg_op *op, bool subtract,
                                 uint32_t carries)
{
    struct wg_scalar x = wg_scalar_of(op);
    bool multiply = op->in[2] != WG_NO_SLOT;
    /* To saturate, the terms keep their signs. An H100 ignores the .sat of madc. */
    bool saturates = x.modifiers & WG_SAT && !multiply;
    uint64_t word = saturates ? UINT64_MAX : wg_low_bits(x.bits);
    uint32_t carried = 0;
    WG_EACH_LANE(lane, lanes->active) {
        x.a = read_lane(lanes, op->in[0], lane, &x);
        x.b = read_lane(lanes, op->in[1], lane, &x);
        uint64_t first = multiply ? wg_integer_mul(&x) : x.a;
        uint64_t second = multiply ? read_lane(lanes, op->in[2], lane, &x) : x.b;
        unsigned __int128 sum = (unsigned __int128)(first & word) +
                                ((subtract ? ~second : second) & word) + (carries >> lane & 1);
        write_lane(lanes, op->out[0], lane, x.bits,
                   saturates ? wg_saturate((int64_t)sum, 32, true) : (uint64_t)sum);
        carried |= (uint32_t)(sum >> x.bits) << lane;
    }
    if (x.modifiers & WG_CC)
        lanes->carry = (lanes->carry & ~lanes->active) | carried;
    return op + 1;
}

WG_HANDLER(add_first)
{
    return chain(lanes, op, false, 0);
}

WG_HANDLER(add_next)
{
    return chain(lanes, op, false, lanes->carry);
}

WG_HANDLER(subtract_first)
{
    return chain(lanes, op, true, WG_FULL_MASK);
}

WG_HANDLER(subtract_next)
{
    return chain(lanes, op, true, lanes->carry);
}

enum {
    WORDS = U32 | S32 | U64 | S64
};

/* clang-format off */
static const struct wg_rule rules[] = {
    /*   opcode types  needs          allows */
    RULE(ADD,   WORDS, WG_CC,         0,     .vector = add_first),
    RULE(ADDC,  WORDS, 0,             WG_CC, .vector = add_next),
    RULE(SUB,   WORDS, WG_CC,         0,     .vector = subtract_first),
    RULE(SUBC,  WORDS, 0,             WG_CC, .vector = subtract_next),
    RULE(MAD,   WORDS, WG_LO | WG_CC, 0,     .vector = add_first),
    RULE(MAD,   WORDS, WG_HI | WG_CC, 0,     .vector = add_first),
    RULE(MADC,  WORDS, WG_LO,         WG_CC, .vector = add_next),
    RULE(MADC,  WORDS, WG_HI,         WG_CC, .vector = add_next),
    RULE(ADDC,  S32,   WG_SAT,        0,     .vector = add_next),
    RULE(SUBC,  S32,   WG_SAT,        0,     .vector = subtract_next),
    RULE(MADC,  S32,   WG_HI | WG_SAT, 0,    .vector = add_next),
};
/* clang-format on */

WG_SELECTOR(carry)
{
    return WG_FOLLOW(rules, form, op);
}
