/* The bytes that an instruction touches, as far as a check can know them before it runs. */
#pragma once

#include "device/observer.h"
#include "ptx/body.h"

/* `size` bytes at address + offset + stride * stride_scale. */
struct wg_access {
    const struct wg_ptx_operand *address, *stride; /* the latter may be NULL */
    int64_t offset;                                /* with that of the operand */
    uint32_t stride_scale;
    enum wg_ptx_space space;
    enum wg_access_mode mode;
    uint32_t size, alignment;
    /* Of cp.async: a register that has the size instead, or a predicate that makes it zero. */
    const struct wg_ptx_operand *true_size, *is_ignored;
    uint32_t lanes; /* that have an address, if the whole warp acts as one; else 0 */
};

enum {
    WG_MOST_ACCESSES = 2
};

size_t wg_accesses_of(const struct wg_ptx_body *body, const struct wg_ptx_instruction *instruction,
                      struct wg_access out[WG_MOST_ACCESSES]);

/* Whether an instruction of which that finds none may still overrun an array. */
bool wg_access_escapes(const struct wg_ptx_instruction *instruction);
