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

static const struct wg_op *attempt(struct wg_warp *warp, const struct wg_op *op)
{
    const struct wg_op *next = wg_warp_step_once(warp, op);
    if (!next)
        note_wait(warp, op);
    return next;
}

void wg_debug_map_update(const struct wg_debug_map *map)
{
    for (struct wg_straight *at = map->straights + map->op_count; at-- > map->straights;)
        at->length = (uint16_t)(at[1].flags & WG_ARMED ? WG_MIN(at->reach, 1)
                                                       : WG_MIN(at->reach, at[1].length + 1));
}

bool wg_debug_is_steady(const struct wg_function *function, wg_slot slot)
{
    if (slot % WG_BANK_COUNT != WG_BANK_FRAME)
        return true;
    const struct wg_op *writer = NULL;
    for (uint32_t i = 0; i < function->debug_map->op_count; i++) {
        const struct wg_op *op = &function->ops[i];
        for (size_t k = 0; k < WG_OP_RESULTS; k++)
            writer = op->out[k] == slot ? op : writer;
        if (writer && function->opcodes[i] == WG_PTX_OP_BRA && op->target <= writer)
            return false;
    }
    return function->ptx->is_kernel;
}

/* Of the function's ops from `first` on, those before `end`. */
WG_INLINE void count_steps(struct wg_debug_state *progress, const struct wg_op *ops,
                           const struct wg_straight *straights, size_t first, size_t end)
{
    uint32_t count = straights[end].start_count - straights[first].start_count;
    uint32_t last = straights[end].last_start;
    if (!count)
        return;
    progress->steps += count;
    progress->previous = count > 1 ? &ops[straights[last].last_start] : progress->op;
    progress->op = &ops[last];
}

void wg_debug_catch_up(struct wg_warp *warp, const struct wg_op *op)
{
    const struct wg_op *first = warp->progress.uncounted;
    if (!first)
        return;
    const struct wg_function *function = warp->frame->function;
    count_steps(&warp->progress, function->ops, function->debug_map->straights,
                (size_t)(first - function->ops), (size_t)(op - function->ops) + 1);
    warp->progress.uncounted = NULL;
}

/* For an op that somebody must see. */
WG_NOINLINE const struct wg_op *step(struct wg_warp *warp, const struct wg_op *op,
                                     unsigned stopping)
{
    const struct wg_function *function = warp->frame->function;
    const struct wg_straight *straights = function->debug_map->straights;
    size_t index = (size_t)(op - function->ops);
    count_steps(&warp->progress, function->ops, straights, index, index + 1);
    if (straights[index].flags & stopping)
        warp->block->context.kernel->hooks->hit(warp);
    return attempt(warp, op);
}

/* Runs straights for as long as they follow each other in the frame. None has an op that is run
 * twice. */
WG_INLINE const struct wg_op *run_straights(struct wg_warp *warp, const struct wg_op *op)
{
    struct wg_debug_state *progress = &warp->progress;
    const struct wg_frame *frame = warp->frame;
    const struct wg_op *ops = frame->function->ops;
    const struct wg_straight *straights = frame->function->debug_map->straights;
    while (op && warp->frame == frame && !warp->has_marks) {
        const struct wg_op *start = op;
        size_t first = (size_t)(op - ops);
        const struct wg_straight *straight = &straights[first];
        if (!straight->length)
            break;
        if (WG_RARELY(straight->flags & WG_ARMED)) {
            count_steps(progress, ops, straights, first, first + 1);
            warp->block->context.kernel->hooks->hit(warp);
            first++;
        }
        const struct wg_op *end = op + straight->length; /* a stop may have armed more */
        progress->uncounted = ops + first;
        warp->lanes.horizon = (uintptr_t)end;
        op = op->run(&warp->lanes, op);
        if (WG_LIKELY(progress->uncounted))
            count_steps(progress, ops, straights, first,
                        (size_t)((op > start && op < end ? op : end) - ops));
    }
    progress->uncounted = NULL;
    return op;
}

void wg_debug_run(struct wg_warp *warp, const struct wg_op *op)
{
    /* Every loop ends a run before long, so to look once is enough. */
    const bool is_hailed = *warp->block->context.kernel->hooks->is_hailed;
    if (WG_RARELY(warp->progress.waiting) && is_second_try(warp, op))
        op = attempt(warp, op);
    while (op) {
        if (!is_hailed && !warp->passers.lanes && !warp->block->vigil)
            op = run_straights(warp, op);
        if (op)
            op = step(warp, op, is_hailed ? WG_STARTS_INSTRUCTION : WG_ARMED);
    }
}
