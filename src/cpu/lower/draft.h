/*
 * A function while it is lowered. Each instruction becomes a few drafts of ops, over as many
 * registers as it likes; passes then remove drafts and pack the registers.
 *
 * Most instructions are lowered by the letters of their row. A row whose selector is WG_OWN(name)
 * is lowered by wg_lower_name instead, which chooses the handlers too and may be in any folder.
 *
 * What cannot be lowered is refused, which is noted rather than returned: the instruction's drafts
 * are dropped afterwards, for one op that stops the run if it is ever reached.
 */
#pragma once

#include "cpu/lower/lower.h"
#include "ptx/depot.h"
#include "ptx/flow.h"

struct wg_uses;

struct wg_draft {
    struct wg_op op;       /* a frame's slots are register numbers, times WG_BANK_COUNT */
    uint32_t target, join; /* instructions, or WG_PTX_NOWHERE */
    enum wg_flow flow;
    enum wg_ptx_opcode opcode;      /* whose selector chose the handler, if one did */
    const struct wg_recipe *recipe; /* if the op can be native code */
    uint32_t result_lasts;          /* once packed: no later draft reads its first result */
    bool falls_through; /* it is a jump to the next draft, which the passes need not heed */
    bool is_probe;      /* it only counts an access: see cpu/count/probe.h */
    bool is_pure, is_move, is_removed;
};

enum {
    WG_MOST_RESULTS = 16,
    WG_MOST_SOURCES = 32,
};

/* The operands of an op that may need continuations. */
struct wg_slots {
    wg_slot out[WG_MOST_RESULTS], in[WG_MOST_SOURCES];
    size_t out_count, in_count;
};

/* What a kernel's functions share. */
struct wg_banks {
    struct wg_kernel *kernel;
    struct wg_text constants;
    struct wg_map slots_by_content, scopes_by_slot;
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
    uint64_t largest_argument; /* of any call: the room that a parameter with no size needs */
    struct wg_function *function;
    const struct wg_ptx_body *body;
    struct wg_extent *variables; /* in the frame, by the index of the body's variable */
    struct wg_ptx_depot depot;   /* with no starts if its objects cannot be told apart */

    WG_ARRAY(enum wg_shape) registers;
    wg_slot *high_halves; /* of the body's 128-bit registers, by index */
    wg_slot *slots;       /* of the registers, once they are hoisted or packed */
    WG_ARRAY(struct wg_draft) drafts;
    uint32_t *first_draft; /* of each instruction, and of the return after the last */

    struct wg_print_sites *print_sites;

    const struct wg_ptx_instruction *instruction;
    const char *refusal;
    struct wg_widening widenings[WG_MOST_RESULTS];
    size_t widening_count;
};

/* Adds the drafts of lowering->instruction, apart from its guard. */
typedef void wg_lowerer(struct wg_lowering *lowering);

static inline bool wg_is_continuation(const struct wg_draft *draft)
{
    return draft->op.run == wg_run_continuation;
}

/* A load or store by which no thread waits for another. */
static inline bool wg_is_plain_access(const struct wg_draft *draft)
{
    return draft->flow == WG_FLOW_ACCESSES && !draft->op.access.is_strong;
}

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

/* Likewise with these operands in place of its own, and the continuations that they need. */
void wg_draft_add_long(struct wg_lowering *lowering, struct wg_draft draft,
                       const struct wg_slots *slots);
void wg_draft_select_long(struct wg_lowering *lowering, const struct wg_ptx_form *form,
                          wg_selector *select, struct wg_draft draft, const struct wg_slots *slots);

/* Adds `result = spelling a, b`, where b may be WG_NO_SLOT, and returns the result. */
wg_slot wg_draft_compute(struct wg_lowering *lowering, const char *spelling, wg_slot result,
                         wg_slot a, wg_slot b);
void wg_draft_move(struct wg_lowering *lowering, enum wg_shape shape, wg_slot to, wg_slot from);

/* By draft: whether a branch leads there. The caller frees it. */
bool *wg_find_targets(const struct wg_lowering *lowering);

/* doubts.c. By register; the caller frees it. */

bool *wg_find_doubtful_registers(const struct wg_lowering *lowering);

/* bank.c */

wg_slot wg_bank_constant(struct wg_banks *banks, enum wg_shape shape, uint64_t value);
wg_slot wg_bank_preset(struct wg_banks *banks, struct wg_preset preset);

/* For the one result of an op, which the prologue of that scope is to run. */
wg_slot wg_bank_computed(struct wg_banks *banks, enum wg_special_scope scope, enum wg_shape shape,
                         struct wg_op op);

/* WG_OF_LAUNCH for a constant, and for no slot. */
enum wg_special_scope wg_bank_scope(const struct wg_banks *banks, wg_slot slot);
void wg_banks_finish(struct wg_banks *banks);

/* operand.c */

wg_slot wg_lower_source(struct wg_lowering *lowering, const struct wg_ptx_operand *operand,
                        enum wg_ptx_type type);
wg_slot wg_lower_result(struct wg_lowering *lowering, const struct wg_ptx_operand *operand,
                        enum wg_ptx_type type);

/* These append the slots of a vector of `count` elements, or of a scalar if that is 1. */
void wg_lower_sources(struct wg_lowering *lowering, const struct wg_ptx_operand *operand,
                      size_t count, enum wg_ptx_type type, struct wg_slots *slots);
void wg_lower_results(struct wg_lowering *lowering, const struct wg_ptx_operand *operand,
                      size_t count, enum wg_ptx_type type, struct wg_slots *slots);

static inline size_t wg_element_count(const struct wg_ptx_operand *operand)
{
    return operand->kind == WG_PTX_VECTOR ? operand->count : 1;
}

static inline const struct wg_ptx_operand *wg_element(const struct wg_ptx_operand *operand,
                                                      size_t index)
{
    return operand->kind == WG_PTX_VECTOR ? &operand->elements[index] : operand;
}

static inline enum wg_shape wg_register_shape(const struct wg_lowering *lowering,
                                              const struct wg_ptx_operand *operand)
{
    return lowering->registers.items[operand->index];
}

/* These give the slot itself, or a temporary that they compute from it. */
wg_slot wg_lower_plus(struct wg_lowering *lowering, enum wg_shape shape, wg_slot slot,
                      uint64_t addend);
wg_slot wg_lower_reshape(struct wg_lowering *lowering, wg_slot slot, enum wg_shape from,
                         enum wg_shape to);

/* A 64-bit value that a handler of the engine's own works out as the kernel runs. */
wg_slot wg_lower_ask_engine(struct wg_lowering *lowering, wg_handler *handler, int64_t offset,
                            enum wg_shape shape);

/* address.c */

/* Its address in its own space. */
wg_slot wg_lower_variable(struct wg_lowering *lowering, const struct wg_ptx_variable *variable,
                          int64_t offset, enum wg_shape shape);

/* What is added to the depot's base must lead to an object's address, not to its storage. */
uint64_t wg_lower_offset_from(const struct wg_lowering *lowering, const struct wg_ptx_operand *base,
                              uint64_t offset);

/* Sets the op's in[0], offset and access for an address in that space. */
void wg_lower_address(struct wg_lowering *lowering, const struct wg_ptx_operand *operand,
                      enum wg_ptx_space space, struct wg_op *op);

/* A register that holds an address in that space as a generic one. */
wg_slot wg_lower_generic_address(struct wg_lowering *lowering, const struct wg_ptx_operand *operand,
                                 enum wg_ptx_space space);

/* Where a variable is in the frame; NULL if it is not there. */
const struct wg_extent *wg_lower_extent(const struct wg_lowering *lowering,
                                        const struct wg_ptx_variable *variable);

/* lowerers.c */

wg_lowerer *wg_lowerer_of(enum wg_ptx_opcode opcode);

/* instruction.c, move.c and control.c: they lower lowering->instruction. */

void wg_lower_instruction(struct wg_lowering *lowering);
void wg_lower_move(struct wg_lowering *lowering);

/* By operand letters as a row has them, and with a selector that need not be the row's. */
void wg_lower_by_letters(struct wg_lowering *lowering, const char *letters, wg_selector *select);

void wg_lower_branch(struct wg_lowering *lowering, const struct wg_ptx_operand *guard,
                     bool is_inverted, uint32_t target, uint32_t join);
void wg_lower_jump(struct wg_lowering *lowering, uint32_t join);
void wg_lower_call(struct wg_lowering *lowering);

/* The passes, each in a file of its name. */

void wg_lower_simplify(struct wg_lowering *lowering);
void wg_lower_optimise(struct wg_lowering *lowering, struct wg_uses *uses);
void wg_lower_hoist(struct wg_lowering *lowering);
void wg_lower_schedule(struct wg_lowering *lowering, struct wg_uses *uses);
void wg_lower_leads(struct wg_lowering *lowering, const struct wg_uses *uses);
void wg_lower_allocate(struct wg_lowering *lowering);
void wg_lower_link(struct wg_lowering *lowering, const struct wg_uses *uses);
void wg_lower_stretches(struct wg_lowering *lowering, const uint32_t *op_of, struct wg_op *ops);
void wg_lower_debug_map(struct wg_lowering *lowering);
