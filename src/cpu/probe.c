#include "cpu/probe.h"

#include "cpu/engine_state.h"
#include "cpu/step.h"

void wg_engine_set_prober(struct wg_engine *engine, const struct wg_prober *prober)
{
    engine->prober = prober;
}

/* Lanes that had to wait in an instruction come to it again, which is no new step. */
static bool is_second_try(struct wg_warp *warp, const struct wg_op *op)
{
    struct wg_probe_state *probe = &warp->probe;
    uint32_t waiting = probe->waiting & warp->lanes.active;
    probe->waiting &= ~waiting;
    return waiting && probe->waiting_in[__builtin_ctz(waiting)] == op;
}

static void note_wait(struct wg_warp *warp, const struct wg_op *op)
{
    const struct wg_path *last = warp->path_count ? &warp->paths[warp->path_count - 1] : NULL;
    bool is_held = last && last->op == op && last->state != WG_PATH_YIELDED;
    if (op != warp->probe.op || (warp->paused_at != op && !is_held))
        return;
    warp->probe.waiting |= warp->lanes.active;
    WG_EACH_LANE(lane, warp->lanes.active)
        warp->probe.waiting_in[lane] = op;
}

void wg_probe_run(struct wg_warp *warp, const struct wg_op *op)
{
    const struct wg_prober *prober = warp->block->context.kernel->prober;
    /* Every loop ends a run before long, so to look once is enough. */
    unsigned stopping = *prober->is_hailed ? WG_STARTS_INSTRUCTION : WG_ARMED;
    const struct wg_op *last = op;
    if (is_second_try(warp, op))
        op = wg_warp_step_once(warp, op);
    while (op) {
        const struct wg_function *function = warp->frame->function;
        unsigned flags = function->probes->flags[op - function->ops];
        if (flags) {
            warp->probe.steps++;
            warp->probe.previous = warp->probe.op;
            warp->probe.op = op;
            if (flags & stopping)
                prober->hit(warp);
        }
        last = op;
        op = wg_warp_step_once(warp, op);
    }
    note_wait(warp, last);
}
