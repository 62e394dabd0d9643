/*
 * The lowered form of an instruction, and what its handler sees of the warp that runs it.
 *
 * A register is 32 lanes side by side, in one of three shapes:
 *
 *   up to 32 bits   uint32_t[32]   above the value's own bits lies anything at all
 *   64 bits         uint64_t[32]
 *   predicate       uint32_t       a bit a lane
 *
 * A register of 128 bits is two of 64, the low half first.
 *
 * Immediates, special registers and kernel parameters are registers too, in banks of their own, so
 * a handler has one kind of operand. Lowering has checked that each has the shape that the opcode's
 * row asks for, and has taken care of guards, of negated predicates and of registers that are wider
 * than their instruction's type. A result may share its register with a source.
 */
#pragma once

#include "ptx/opcode.h"

#include <stdalign.h>

enum {
    WG_LANES = 32,
    WG_CACHE_LINE = 64,    /* registers are aligned to it */
    WG_MOST_ENTRIES = 255, /* see struct wg_access; a kernel with more uses them again */
    WG_FURTHEST_HORIZON =
        256, /* in ops: it bounds the stack, where the compiler makes calls of jumps */
};

#define WG_FULL_MASK UINT32_MAX

enum wg_bank {
    WG_BANK_FRAME,    /* the running function's registers: the only bank that is written */
    WG_BANK_CONSTANT, /* the kernel's immediates */
    WG_BANK_BLOCK,    /* parameters, %ctaid and all else that is the same for a whole block */
    WG_BANK_THREAD,   /* %tid, %laneid and the like */
    WG_BANK_COUNT
};

/* A register: its byte offset in its bank, with the bank in the two low bits. */
typedef uint32_t wg_slot;

#define WG_NO_SLOT UINT32_MAX

/* The start of struct wg_warp, and all that arithmetic needs of it. */
struct wg_lanes {
    alignas(64) int32_t keep[WG_LANES]; /* unless all lanes are active, -1 where one is; else 0 */
    uint8_t *banks[WG_BANK_COUNT];      /* each less its number, so that a whole slot is added */
    uintptr_t horizon;                  /* a handler may go straight on to an op below it */
    uint32_t active;                    /* never 0 */
    uint32_t carry;                     /* the flag of add.cc, a bit a lane */
};

/* What an op does at the address in[0] + offset. With no in[0], that is a place in its frame. */
struct wg_access {
    enum wg_ptx_space space : 3;
    bool is_narrow : 1; /* in[0] has 32 bits */
    bool is_strong : 1; /* other threads may be watching, or watched: volatile, relaxed and so on */
    enum wg_ptx_type type : WG_PTX_TYPE_FIELD;
    unsigned size : 5, count : 4; /* of an element, and of elements */
    unsigned variant : 4;
    unsigned entry : 8; /* of a load, store or atomic, among its block's recent objects; else 0 */
};

struct wg_op;

/*
 * Does the op for all active lanes, and perhaps more ops below their horizon. Returns the next op,
 * or NULL if those lanes cannot go on.
 */
typedef const struct wg_op *wg_handler(struct wg_lanes *lanes, const struct wg_op *op);

enum {
    WG_OP_RESULTS = 4,
    WG_OP_SOURCES = 5,
};

struct wg_op {
    wg_handler *run;
    /* In the order of the opcode's row. Those that are left out are WG_NO_SLOT. */
    wg_slot out[WG_OP_RESULTS], in[WG_OP_SOURCES];
    union {
        uint32_t mode; /* for the selector to tell the handler of modifiers */
        struct wg_access access;
        int32_t join_distance; /* from a branch to where its lanes meet again; 0 if nowhere */
    };
    union {
        const void *detail; /* likewise, where 32 bits are too few */
        int64_t offset;     /* of an address */
        const struct wg_op *target;
    };
    const struct wg_ptx_instruction *instruction;
};

/*
 * An op with more operands than it can hold is followed by continuations, which hold the rest and
 * do nothing when they are run. The handler reaches them by these; it must know how many it has.
 */
wg_handler wg_run_continuation;

wg_handler wg_run_nothing;

static inline wg_slot wg_op_result(const struct wg_op *op, size_t index)
{
    return op[index / WG_OP_RESULTS].out[index % WG_OP_RESULTS];
}

static inline wg_slot wg_op_source(const struct wg_op *op, size_t index)
{
    return op[index / WG_OP_SOURCES].in[index % WG_OP_SOURCES];
}

/*
 * Sets op->run, and the mode or detail that it needs; false if we lack the form. The op's slots
 * are not final yet, but tell which optional operands are there. Its continuations are not there.
 */
typedef bool wg_selector(const struct wg_ptx_form *form, struct wg_op *op);
