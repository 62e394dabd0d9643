#include "cpu/debugging.h"

#include "cpu/engine_state.h"
#include "cpu/step.h"

void wg_engine_set_hooks(struct wg_engine *engine, const struct wg_debug_hooks *hooks)
{
    engine->hooks = hooks;
}

/* Lanes that had to wait in an instruction come to it again, which is no new step. */
static bool is_second_try(struct wg_warp *warp, const struct wg_op *op)
{
    struct wg_debug_state *progress = &warp->progress;
    uint32_t waiting = progress->waiting & warp->lanes.active;
    progress->waiting &= ~waiting;
    return waiting && progress->waiting_in[__builtin_ctz(waiting)] == op;
}

static void note_wait(struct wg_warp *warp, const struct wg_op *op)
{
    const struct wg_path *last = warp->path_count ? &warp->paths[warp->path_count - 1] : NULL;
    bool is_held = last && last->op == op && last->state != WG_PATH_YIELDED;
    if (op != warp->progress.op || (warp->paused_at != op && !is_held))
        return;
    warp->progress.waiting |= warp->lanes.active;
    WG_EACH_LANE(lane, warp->lanes.active)
        warp->progress.waiting_in[lane] = op;
}

WG_INLINE void count_step(struct wg_debug_state *progress, const struct wg_op *op)
{
    progress->steps++;
    progress->previous = progress->op;
    progress->op = op;
}

/* Whether nobody needs to see the ops of a stretch after its first, whose flags these are. */
WG_INLINE bool can_pass(const struct wg_warp *warp, const uint8_t *flags, size_t length,
                        unsigned stopping)
{
    unsigned all = 0;
    for (size_t i = 1; i < length; i++)
        all |= flags[i];
    return !(all & stopping) && !warp->has_marks && !warp->passers.lanes && !warp->block->vigil;
}

WG_INLINE const struct wg_op *pass_stretch(struct wg_warp *warp, const struct wg_op *op,
                                           const uint8_t *flags)
{
    warp->lanes.horizon = (uintptr_t)op;
    const struct wg_op *next = op->run(&warp->lanes, op);
    for (ptrdiff_t i = 1; i < next - op; i++)
        if (flags[i])
            count_step(&warp->progress, op + i);
    return next;
}

void wg_debug_run(struct wg_warp *warp, const struct wg_op *op)
{
    const struct wg_debug_hooks *hooks = warp->block->context.kernel->hooks;
    /* Every loop ends a run before long, so to look once is enough. */
    unsigned stopping = *hooks->is_hailed ? WG_STARTS_INSTRUCTION : WG_ARMED;
    const struct wg_op *last = op;
    if (is_second_try(warp, op))
        op = wg_warp_step_once(warp, op);
    while (op) {
        const struct wg_function *function = warp->frame->function;
        const uint8_t *flags = &function->debug_map->flags[op - function->ops];
        size_t length = function->debug_map->stretch_lengths[op - function->ops];
        if (*flags) {
            count_step(&warp->progress, op);
            if (*flags & stopping)
                hooks->hit(warp);
        }
        last = op;
        op = length && can_pass(warp, flags, length, stopping) ? pass_stretch(warp, op, flags)
                                                               : wg_warp_step_once(warp, op);
    }
    note_wait(warp, last);
}
