/* A lowered kernel. Nothing changes it once it is made, so every thread and launch shares it. */
#pragma once

#include "cpu/engine.h"
#include "cpu/locals.h"
#include "cpu/location.h"
#include "cpu/shared.h"
#include "cpu/special.h"
#include "cpu/watch/site.h"
#include "cpu/watch/trust.h"
#include "device/runtime.h"

enum wg_shape {
    WG_SHAPE_PREDICATE,
    WG_SHAPE_32,
    WG_SHAPE_64,
    WG_SHAPE_COUNT
};

static inline uint32_t wg_shape_size(enum wg_shape shape)
{
    return (uint32_t)(shape == WG_SHAPE_PREDICATE ? sizeof(uint32_t)
                                                  : shape * sizeof(uint32_t) * WG_LANES);
}

/* Some bytes of each thread's part of a frame. */
struct wg_extent {
    uint32_t offset, size;
};

/*
 * A frame holds the function's registers, and then for each lane `lane_size` bytes:
 *
 *   | local variables | its results and parameters | the arguments of the calls that it makes |
 *   |<- local_size, which takes in the parameters if it uses their address
 */
struct wg_function {
    const struct wg_ptx_function *ptx;
    const struct wg_op *ops;
    const struct wg_site *sites; /* by op, if the kernel is watched */
    uint32_t register_size, lane_size, local_size;
    struct wg_locals locals;
    const struct wg_extent *parameters;
    const uint16_t *opcodes;              /* by op: see wg_opcode_of */
    const uint8_t *shapes;                /* of the registers that start in each cache line */
    const struct wg_debug_map *debug_map; /* if the kernel is debugged */
};

/* Among the function's; the return that lowering adds comes after the last. */
static inline uint32_t wg_instruction_index(const struct wg_function *function,
                                            const struct wg_op *op)
{
    const struct wg_ptx_body *body = function->ptx->body;
    uintptr_t index =
        ((uintptr_t)op->instruction - (uintptr_t)body->instructions) / sizeof *body->instructions;
    return (uint32_t)WG_MIN(index, body->instruction_count);
}

/* The detail of a call op. With no callee, it calls the address in in[0]. */
struct wg_call {
    const struct wg_ptx_function *callee;
    const struct wg_extent *arguments; /* results first, like the callee's parameters */
    size_t argument_count, result_count;
    struct wg_print print;            /* for vprintf: what lowering learned of its arguments */
    enum wg_device_function function; /* with `is_per_thread`, for the device runtime */
    bool is_per_thread;
};

/* A register that is filled before the kernel runs. */
struct wg_preset {
    wg_slot slot;
    enum wg_shape shape;
    const struct wg_special *special; /* if NULL, it holds this part of the launch's parameters: */
    uint32_t offset;
    enum wg_ptx_type type;
};

/* What fills the registers of one scope. Its ops take their bank for the frame. */
struct wg_prologue {
    WG_ARRAY(struct wg_preset) presets;
    WG_ARRAY(struct wg_op) ops;
};

static inline enum wg_bank wg_bank_of(enum wg_special_scope scope)
{
    return scope == WG_OF_THREAD ? WG_BANK_THREAD : WG_BANK_BLOCK;
}

struct wg_kernel {
    struct wg_module *module;
    const struct wg_function *entry;
    struct wg_function **functions; /* by PTX index; NULL where the kernel cannot reach */
    struct wg_shared_layout shared;
    uint8_t *constants;
    uint32_t bank_sizes[WG_BANK_COUNT];
    struct wg_prologue prologues[WG_SPECIAL_SCOPE_COUNT];
    struct wg_code *code;  /* NULL unless it may have native code */
    uint32_t access_count; /* of its ops that have an entry */
    bool is_optimised;     /* else it has only the passes that its results depend on */
    uint32_t op_count;
    bool may_repeat; /* it has a loop or a call */
    bool prints, calls_runtime;
    bool may_wait; /* for other blocks: it has strong reads, locks or fences */
    unsigned watches;
    struct wg_trust trust;
    bool publishes; /* it has a release for other blocks */
    wg_locator *locate;
    const struct wg_debug_hooks *hooks; /* NULL without a debugger */
    struct wg_tally *tally;             /* NULL unless it has probes: see cpu/count/probe.h */
    struct wg_arena arena;
};
