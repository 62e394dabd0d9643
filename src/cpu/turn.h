/* A warp's turn. It is inline in the block's loop, since many turns are only a few ops long. */
#pragma once

#include "cpu/step.h"

WG_INLINE const struct wg_op *wg_turn_begin(struct wg_warp *warp)
{
    const struct wg_op *op = warp->paused_at;
    if (WG_RARELY(op)) {
        warp->paused_at = NULL;
        return op;
    }
    if (WG_LIKELY(warp->path_count == 1 && warp->paths->state == WG_PATH_READY &&
                  warp->joins.count == 0)) {
        warp->path_count = 0;
        return wg_warp_enter(warp, warp->paths);
    }
    for (uint32_t i = 0; i < warp->path_count; i++)
        if (warp->paths[i].state == WG_PATH_YIELDED)
            warp->paths[i].state = WG_PATH_READY;
    return warp->arrival.lanes == warp->live ? NULL : wg_warp_resume_any(warp);
}

/* Runs its paths until none can go on; false if none could to begin with. */
WG_INLINE bool wg_turn_take(struct wg_warp *warp)
{
    if (warp->is_halted || warp->arrival.is_counted)
        return false;
    const struct wg_op *op = wg_turn_begin(warp);
    bool has_run = op != NULL;
    while (op) {
        if (WG_RARELY(wg_warp_needs_steps(warp)))
            op = wg_warp_step(warp, op);
        if (WG_RARELY(warp->has_marks))
            op = wg_marks_follow(warp, op);
        while (op)
            op = wg_run_ahead(&warp->lanes, op);
        if (WG_RARELY(warp->live & ~warp->arrival.lanes) && !warp->is_halted && !warp->paused_at)
            op = wg_warp_resume_any(warp);
    }
    if (WG_RARELY(warp->block->vigil) && !warp->paused_at)
        wg_vigil_note_rest(warp);
    return has_run;
}
