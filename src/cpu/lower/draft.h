/*
 * A function while it is lowered. Each instruction becomes a few drafts of ops, over as many
 * registers as it likes; passes then remove drafts and pack the registers. Private to cpu/lower.
 *
 * What cannot be lowered is refused, which is noted rather than returned: the instruction's drafts
 * are dropped afterwards, for one op that stops the run if it is ever reached.
 */
#pragma once

#include "cpu/lower/lower.h"
#include "ptx/flow.h"

struct wg_draft {
    struct wg_op op;       /* a frame's slots are register numbers, times WG_BANK_COUNT */
    uint32_t target, join; /* instructions, or WG_PTX_NOWHERE */
    bool is_pure, is_move, is_removed;
};

/* What a kernel's functions share. */
struct wg_banks {
    struct wg_kernel *kernel;
    struct wg_text constants;
    struct wg_map slots_by_content;
};

/* A result that is to be widened into its register, once the op that makes it is added. */
struct wg_widening {
    wg_slot to, from;
    bool is_signed;
};

struct wg_lowering {
    struct wg_kernel *kernel;
    struct wg_isa isa;
    struct wg_banks *banks;
    struct wg_function *function;
    const struct wg_ptx_body *body;
    struct wg_extent *variables; /* in the frame, by the index of the body's variable */

    WG_ARRAY(enum wg_shape) registers;
    WG_ARRAY(struct wg_draft) drafts;
    uint32_t *first_draft; /* of each instruction, and of the return after the last */
    struct wg_print_sites *print_sites;

    const struct wg_ptx_instruction *instruction;
    const char *refusal;
    struct wg_widening widenings[4];
    size_t widening_count;
};

static inline bool wg_is_register(wg_slot slot)
{
    return slot % WG_BANK_COUNT == WG_BANK_FRAME;
}

static inline enum wg_shape wg_shape_of(enum wg_ptx_type type)
{
    if (type == WG_PTX_PRED)
        return WG_SHAPE_PREDICATE;
    return wg_ptx_type_bits(type) > 32 ? WG_SHAPE_64 : WG_SHAPE_32;
}

/* draft.c */

/* The first reason stands. Returns a slot, for callers that must give one. */
wg_slot wg_lower_refuse(struct wg_lowering *lowering, const char *format, ...) WG_PRINTF(2, 3);
wg_slot wg_lower_refuse_form(struct wg_lowering *lowering);

wg_slot wg_lower_temporary(struct wg_lowering *lowering, enum wg_shape shape);

/* Of the current instruction, with no handler and no operands. */
struct wg_draft wg_draft_blank(const struct wg_lowering *lowering);

/* Adds the draft as it is; or with the handler that the form's selector chooses. */
void wg_draft_add(struct wg_lowering *lowering, struct wg_draft draft);
void wg_draft_select(struct wg_lowering *lowering, const struct wg_ptx_form *form,
                     struct wg_draft draft);

/* Adds `result = spelling a, b`, where b may be WG_NO_SLOT, and returns the result. */
wg_slot wg_draft_compute(struct wg_lowering *lowering, const char *spelling, wg_slot result,
                         wg_slot a, wg_slot b);
void wg_draft_move(struct wg_lowering *lowering, enum wg_shape shape, wg_slot to, wg_slot from);

/* bank.c */

wg_slot wg_bank_constant(struct wg_banks *banks, enum wg_shape shape, uint64_t value);
wg_slot wg_bank_preset(struct wg_banks *banks, struct wg_preset preset);
void wg_banks_finish(struct wg_banks *banks);

/* operand.c */

wg_slot wg_lower_source(struct wg_lowering *lowering, const struct wg_ptx_operand *operand,
                        enum wg_ptx_type type);
wg_slot wg_lower_result(struct wg_lowering *lowering, const struct wg_ptx_operand *operand,
                        enum wg_ptx_type type);

/* Sets the op's in[0], offset and access for an address in that space. */
void wg_lower_address(struct wg_lowering *lowering, const struct wg_ptx_operand *operand,
                      enum wg_ptx_space space, struct wg_op *op);

/* A register that holds an address in that space as a generic one. */
wg_slot wg_lower_generic_address(struct wg_lowering *lowering, const struct wg_ptx_operand *operand,
                                 enum wg_ptx_space space);

/* What makes an address of that space a generic one when it is added. */
uint64_t wg_lower_space_base(const struct wg_lowering *lowering, enum wg_ptx_space space);

/* Where a variable is in the frame; NULL if it is not there. */
const struct wg_extent *wg_lower_extent(const struct wg_lowering *lowering,
                                        const struct wg_ptx_variable *variable);

/* instruction.c and control.c: they lower lowering->instruction. */

void wg_lower_instruction(struct wg_lowering *lowering);
void wg_lower_branch(struct wg_lowering *lowering, const struct wg_ptx_operand *guard,
                     bool is_inverted, uint32_t target, uint32_t join);
void wg_lower_jump(struct wg_lowering *lowering, uint32_t join);
void wg_lower_call(struct wg_lowering *lowering);

/* simplify.c and allocate.c: the passes. */

void wg_lower_simplify(struct wg_lowering *lowering);
void wg_lower_allocate(struct wg_lowering *lowering);
