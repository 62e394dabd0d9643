/*
 * What a debugger needs of the engine. A debugged kernel keeps every instruction, gives each PTX
 * register a place of its own and runs in counted steps, so the handlers know nothing of it.
 */
#pragma once

#include "cpu/kernel.h"

#include <stdatomic.h>

struct wg_block;
struct wg_frame;
struct wg_grid_context;
struct wg_recipe;
struct wg_warp;

enum wg_debug_flag {
    WG_STARTS_INSTRUCTION = 1 << 0,
    WG_ARMED = 1 << 1,
    WG_HAS_BREAKPOINT = 1 << 2, /* so native code is cut there */
};

struct wg_debug_note {
    uint32_t start_count, last_start; /* of the ops before this one that begin instructions */
    uint16_t reach;                   /* how many ops a straight could have from here */
    uint8_t flags;
    bool is_target;
    const struct wg_recipe *recipe; /* if it can be native code */
    uint32_t result_lasts;          /* as in struct wg_code_step; for ever if it must be stored */
};

/*
 * Arithmetic and plain accesses that follow each other, and the branch or barrier after them, run
 * with nobody looking, up to an op that is armed. Their steps are counted afterwards. This is what
 * holds from one op on.
 */
struct wg_straight {
    const struct wg_op *end; /* NULL if the op must be seen */
    /* Where its last two instructions begin, as far as it has any. */
    const struct wg_op *last, *before_last;
    uint16_t step_count; /* without the first op, if that is armed */
    bool is_armed;
    /* If not 0, the op is armed only for lanes that have not failed this test. */
    _Atomic uint32_t test;
};

/* Where the parts of a PTX function went. Only the debugger changes flags, while no warp runs. */
struct wg_debug_map {
    const wg_slot *registers;          /* in any bank; WG_NO_SLOT for one that nothing writes */
    const struct wg_extent *variables; /* of the body: in the frame, if local or a parameter */
    const uint32_t *omitters;  /* by slot / WG_BANK_COUNT: 1 + the op that may not store it, or 0 */
    const uint32_t *first_ops; /* by instruction, and of the return after the last */
    struct wg_debug_note *notes;   /* by op, and one more */
    struct wg_straight *straights; /* by op */
    struct wg_op *ops;
    uint32_t op_count;
};

/* A warp's progress. With its block and index, `steps` names a moment that a replay meets again. */
struct wg_debug_state {
    uint64_t steps;
    const struct wg_op *op;        /* where its latest instruction began */
    const struct wg_op *previous;  /* and the one before */
    const struct wg_op *uncounted; /* while a straight runs: its first op not counted yet */

    /* The debugger's: a test of its own that these lanes have failed, and would fail again. */
    uint32_t failed_test, failed_lanes;
    uint32_t waiting;                         /* the lanes that will run an op again, */
    const struct wg_op *waiting_in[WG_LANES]; /* and which */
};

struct wg_debug_hooks {
    const atomic_bool *is_hailed; /* while it is set, every instruction counts as armed */
    /* Around each run of a grid, one at a time. True asks for one worker, and so one order. */
    bool (*begin)(const struct wg_grid_context *context, bool is_resumed);
    void (*end)(void);
    /* The warp's active lanes are about to run an armed instruction. On any worker's thread. */
    void (*hit)(struct wg_warp *warp);
    /* Likewise: the grid is about to write to the allocation, perhaps for the first time. */
    void (*write)(const struct wg_allocation *allocation);
    /* Likewise: a block's record has been made, or is about to go. */
    void (*adopt)(struct wg_block *block);
    void (*disown)(struct wg_block *block);
};

/* After a change of its flags. */
void wg_debug_map_update(const struct wg_function *function);

/* Makes its native code, after a change of where the breakpoints are. */
void wg_debug_compile(const struct wg_kernel *kernel);

/* Whether native code may leave the register unwritten: see cpu/lower/omissions.c. */
static inline bool wg_debug_is_omitted(const struct wg_function *function, wg_slot slot)
{
    return slot % WG_BANK_COUNT == WG_BANK_FRAME &&
           function->debug_map->omitters[slot / WG_BANK_COUNT];
}

/* Writes such a register, for lanes that every way has led past its op. */
void wg_debug_restore(const struct wg_warp *warp, const struct wg_frame *frame, wg_slot slot,
                      uint32_t lanes);

/* Whether all active lanes are known to fail the debugger's test. */
bool wg_debug_has_failed(const struct wg_warp *warp, uint32_t test);

/* Until the next update, lanes that have failed the test pass the warp's op unseen. */
void wg_debug_arm_for_test(const struct wg_warp *warp, uint32_t test);

/* Whether the register never changes once a lane has set it. */
bool wg_debug_is_steady(const struct wg_function *function, wg_slot slot);

/* Before the first kernel. */
void wg_engine_set_hooks(struct wg_engine *engine, const struct wg_debug_hooks *hooks);

/* As wg_warp_step, for a debugged kernel. It always runs until the path stops. */
const struct wg_op *wg_debug_run(struct wg_warp *warp, const struct wg_op *op);

/* Counts the steps up to an op of a straight that may end it: a join, or an access that is judged.
 */
void wg_debug_catch_up(struct wg_warp *warp, const struct wg_op *op);
