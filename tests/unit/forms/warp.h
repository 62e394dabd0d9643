/* Runs a form's instructions on the engine's handlers, with no kernel around them. */
#pragma once

#include "../unit.h"
#include "forms.h"

#include "cpu/op.h"

enum {
    MOST_OPS = 4,
};

union test_register {
    alignas(64) uint32_t narrow[WG_LANES];
    uint64_t wide[WG_LANES];
    uint32_t predicate;
};

struct test_warp {
    struct wg_lanes lanes;
    union test_register registers[MOST_REGISTERS + MOST_OPS]; /* then an immediate for each op */
    int bits[MOST_REGISTERS];
    struct wg_op ops[MOST_OPS];
    int op_count;
    struct wg_ptx_form last; /* of the last op */
};

static inline wg_slot slot_of(struct test_warp *warp, const char *operand)
{
    if (*operand == 'v')
        return (wg_slot)(operand[1] - '0') * sizeof(union test_register);
    int immediate = MOST_REGISTERS + warp->op_count - 1;
    for (int lane = 0; lane < WG_LANES; lane++)
        warp->registers[immediate].narrow[lane] = (uint32_t)strtoul(operand, NULL, 0);
    return immediate * sizeof(union test_register);
}

/* False if the engine lacks one of the form's instructions. */
static inline bool assemble(struct test_warp *warp, const struct form *form,
                            wg_selector *const *selectors)
{
    *warp = (struct test_warp){.lanes.banks[WG_BANK_FRAME] = (uint8_t *)warp->registers};
    for (int k = 0; k < form->registers; k++)
        warp->bits[k] = register_bits(form->types[k]);
    struct form copy = *form;
    for (char *rest = copy.program, *text; *(text = strsep(&rest, ";"));) {
        struct wg_op *op = &warp->ops[warp->op_count++];
        memset(op->out, 0xff, sizeof op->out);
        memset(op->in, 0xff, sizeof op->in);
        int outs = strchr(text, '|') ? 2 : 1;
        char *words, *word;
        warp->last = wg_ptx_form_decode(strtok_r(text, " ", &words));
        for (int i = 0; (word = strtok_r(NULL, " ,|", &words)); i++)
            *(i < outs ? &op->out[i] : &op->in[i - outs]) = slot_of(warp, word);
        if (!warp->last.opcode || !selectors[warp->last.opcode](&warp->last, op))
            return false;
    }
    return true;
}

/* Above a value's own bits lies noise, as it may in the engine. */
static inline void load(struct test_warp *warp, int k, const uint64_t *values, uint64_t *noise)
{
    union test_register *to = &warp->registers[k];
    uint32_t predicate = 0, spare = warp->bits[k] == 16 ? 0xffff0000 : 0;
    if (warp->bits[k] == 64) {
        memcpy(to->wide, values, sizeof to->wide);
        return;
    }
    for (int lane = 0; lane < WG_LANES; lane++) {
        to->narrow[lane] = (uint32_t)(values[lane] ^ (spare ? next_random(noise) & spare : 0));
        predicate |= (uint32_t)(values[lane] < TRUE_BELOW) << lane;
    }
    if (warp->bits[k] == 1)
        to->predicate = predicate;
}

static inline uint64_t result_of(const struct test_warp *warp, int lane)
{
    const union test_register *from = &warp->registers[0];
    if (warp->bits[0] == 1)
        return from->predicate >> lane & 1;
    if (warp->bits[0] == 64)
        return from->wide[lane];
    return warp->bits[0] == 16 ? (uint16_t)from->narrow[lane] : from->narrow[lane];
}

/* Lowering relies on cvt to extend a narrow integer to 32 bits. */
static inline void check_extension(const struct test_warp *warp, uint32_t active)
{
    enum wg_ptx_class class = wg_ptx_type_class(warp->last.type);
    unsigned bits = wg_ptx_type_bits(warp->last.type);
    if (warp->last.opcode != WG_PTX_OP_CVT || class == WG_PTX_FLOAT || bits >= 32)
        return;
    for (; active; active &= active - 1) {
        uint32_t value = warp->registers[0].narrow[__builtin_ctz(active)];
        bool negative = class == WG_PTX_SIGNED && value >> (bits - 1) & 1;
        assert_int_equal(value >> bits, negative ? UINT32_MAX >> bits : 0);
    }
}

/* Visits the idle lanes by their bits: a branch on each lane of a random mask is slow. */
static inline void execute(struct test_warp *warp, uint32_t active)
{
    uint64_t before[WG_LANES];
    uint32_t kept = active == WG_FULL_MASK ? 0 : active;
    warp->lanes.active = active;
    for (int lane = 0; lane < WG_LANES; lane++)
        warp->lanes.keep[lane] = -(int)(kept >> lane & 1);
    for (uint32_t idle = ~active; idle; idle &= idle - 1)
        before[__builtin_ctz(idle)] = result_of(warp, __builtin_ctz(idle));
    for (const struct wg_op *op = warp->ops; op < warp->ops + warp->op_count; op++)
        assert_ptr_equal(op->run(&warp->lanes, op), op + 1);
    check_extension(warp, active);
    uint64_t changed = 0;
    for (uint32_t idle = ~active; idle; idle &= idle - 1)
        changed |= before[__builtin_ctz(idle)] ^ result_of(warp, __builtin_ctz(idle));
    assert_int_equal(changed, 0);
}

/* Fills values[0]. If `diverged`, each warp runs as two parts, one after the other. */
static inline void run_form(const struct form *form, wg_selector *const *selectors, bool diverged,
                            uint64_t values[MOST_REGISTERS][CASES])
{
    struct test_warp warp;
    uint64_t noise = 1;
    if (!assemble(&warp, form, selectors))
        fail_msg("no handler for %s", form->name);
    for (int first = 0; first < CASES; first += WG_LANES) {
        for (int k = 1; k < form->registers; k++)
            load(&warp, k, values[k] + first, &noise);
        uint32_t part = diverged ? (uint32_t)next_random(&noise) | 1 : WG_FULL_MASK;
        execute(&warp, part);
        if (part != WG_FULL_MASK)
            execute(&warp, ~part);
        for (int lane = 0; lane < WG_LANES; lane++)
            values[0][first + lane] = result_of(&warp, lane);
    }
}
