/*
 * Runs a path one op at a time, where somebody must see each op: lanes that have passed a
 * collective by, a cluster under a vigil, and a debugger. The handlers know nothing of it.
 */
#pragma once

#include "cpu/access.h"
#include "cpu/watch/hooks.h"

/* What the op itself does; WG_PTX_UNKNOWN if it only helps its instruction, or has no selector. */
static inline enum wg_ptx_opcode wg_opcode_of(const struct wg_frame *frame, const struct wg_op *op)
{
    return frame->function->opcodes[op - frame->function->ops];
}

/* What a lane's load, store or atomic is about to touch. `bytes` is NULL if it would fail. */
struct wg_span wg_span_of_access(const struct wg_warp *warp, const struct wg_op *op, unsigned lane,
                                 uint8_t **bytes);

/* Returns the op at which to go on at full speed, or NULL if the path has stopped. */
const struct wg_op *wg_warp_step(struct wg_warp *warp, const struct wg_op *op);

static inline bool wg_warp_needs_steps(const struct wg_warp *warp)
{
    return warp->passers.lanes || warp->block->vigil || warp->block->context.floor;
}

WG_INLINE const struct wg_op *wg_warp_step_once(struct wg_warp *warp, const struct wg_op *op)
{
    if (warp->has_marks)
        wg_marks_hand_on(warp, op);
    if (warp->passers.lanes & warp->lanes.active)
        wg_sync_follow_passers(warp, op);
    return warp->block->vigil ? wg_vigil_step(warp, op) : wg_run_alone(op->run, &warp->lanes, op);
}
