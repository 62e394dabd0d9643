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
        unsigned flags = function->debug_map->flags[op - function->ops];
        if (flags) {
            warp->progress.steps++;
            warp->progress.previous = warp->progress.op;
            warp->progress.op = op;
            if (flags & stopping)
                hooks->hit(warp);
        }
        last = op;
        op = wg_warp_step_once(warp, op);
    }
    note_wait(warp, last);
}
