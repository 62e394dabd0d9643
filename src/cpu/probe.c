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
    const struct wg_op **waiting_in = &warp->probe.waiting_in[wg_first_lane(&warp->lanes)];
    bool is_second = *waiting_in == op;
    WG_EACH_LANE(lane, warp->lanes.active)
        warp->probe.waiting_in[lane] = NULL;
    return is_second;
}

void wg_probe_run(struct wg_warp *warp, const struct wg_op *op)
{
    const struct wg_prober *prober = warp->block->context.kernel->prober;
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
            if (flags & WG_ARMED || atomic_load_explicit(prober->is_hailed, memory_order_relaxed))
                prober->hit(warp);
        }
        last = op;
        op = wg_warp_step_once(warp, op);
    }
    if (last == warp->probe.op && last->instruction->form->opcode != WG_PTX_OP_BRA)
        WG_EACH_LANE(lane, warp->lanes.active & warp->live)
            warp->probe.waiting_in[lane] = last;
}
