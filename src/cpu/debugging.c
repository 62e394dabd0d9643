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

/* An op that ends a straight is never run again, so `op` may be the straight's first instead. */
static void note_wait(struct wg_warp *warp, const struct wg_op *op)
{
    const struct wg_path *last = warp->path_count ? &warp->paths[warp->path_count - 1] : NULL;
    bool is_held = last && last->op == op && last->state != WG_PATH_YIELDED;
    if (op != warp->progress.op || (warp->paused_at != op && !is_held))
        return;
    warp->progress.waiting |= warp->lanes.active;
    if (warp->lanes.active == WG_FULL_MASK)
        WG_ALL_LANES(lane)
            warp->progress.waiting_in[lane] = op;
    else
        WG_EACH_LANE(lane, warp->lanes.active)
            warp->progress.waiting_in[lane] = op;
}

void wg_debug_map_update(const struct wg_debug_map *map)
{
    for (struct wg_straight *at = map->straights + map->op_count; at-- > map->straights;)
        at->length = (uint16_t)(at[1].flags & WG_ARMED ? WG_MIN(at->reach, 1)
                                                       : WG_MIN(at->reach, at[1].length + 1));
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
    const struct wg_function *function = warp->frame->function;
    const struct wg_op *first = warp->progress.uncounted;
    if (first)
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
    return wg_warp_step_once(warp, op);
}

WG_INLINE bool is_followed(const struct wg_warp *warp)
{
    return warp->has_marks || warp->passers.lanes || warp->block->vigil;
}

void wg_debug_run(struct wg_warp *warp, const struct wg_op *op)
{
    const struct wg_debug_hooks *hooks = warp->block->context.kernel->hooks;
    struct wg_debug_state *progress = &warp->progress;
    /* Every loop ends a run before long, so to look once is enough. */
    const bool is_hailed = *hooks->is_hailed;
    const struct wg_op *last = op;
    if (WG_RARELY(progress->waiting) && is_second_try(warp, op))
        op = wg_warp_step_once(warp, op);
    while (op) {
        const struct wg_op *ops = warp->frame->function->ops;
        const struct wg_straight *straights = warp->frame->function->debug_map->straights;
        size_t first = (size_t)(op - ops), end = first + straights[first].length;
        last = op;
        if (WG_RARELY(end == first || is_hailed || is_followed(warp))) {
            progress->uncounted = NULL;
            op = step(warp, op, is_hailed ? WG_STARTS_INSTRUCTION : WG_ARMED);
            continue;
        }
        if (WG_RARELY(straights[first].flags & WG_ARMED)) {
            count_steps(progress, ops, straights, first, first + 1);
            hooks->hit(warp);
            end = first + straights[first].length; /* a stop may have armed more */
            first++;
        }
        progress->uncounted = ops + first;
        warp->lanes.horizon = (uintptr_t)(ops + end);
        op = op->run(&warp->lanes, op);
        if (WG_LIKELY(progress->uncounted))
            count_steps(progress, ops, straights, first,
                        op > last && op < ops + end ? (size_t)(op - ops) : end);
    }
    progress->uncounted = NULL;
    note_wait(warp, last);
}
