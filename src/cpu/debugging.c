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

/* The steps of the function's ops from `first` on, before `end`. */
static struct wg_straight measure(const struct wg_function *function, size_t first, size_t end)
{
    const struct wg_debug_note *notes = function->debug_map->notes;
    uint32_t count = notes[end].start_count - notes[first].start_count;
    uint32_t last = notes[end].last_start;
    return (struct wg_straight){
        .end = &function->ops[end],
        .last = &function->ops[last],
        .before_last = &function->ops[notes[last].last_start],
        .step_count = (uint16_t)count,
    };
}

void wg_debug_map_update(const struct wg_function *function)
{
    const struct wg_debug_map *map = function->debug_map;
    for (size_t i = map->op_count, next_armed = i; i-- > 0;) {
        bool is_armed = map->notes[i].flags & WG_ARMED;
        size_t end = WG_MIN(i + map->notes[i].reach, next_armed);
        map->straights[i] =
            end > i ? measure(function, i + is_armed, end) : (struct wg_straight){0};
        map->straights[i].is_armed = is_armed;
        next_armed = is_armed ? i : next_armed;
    }
}

inline bool wg_debug_has_failed(const struct wg_warp *warp, uint32_t test)
{
    const struct wg_debug_state *progress = &warp->progress;
    return warp->block->failed_test == test ||
           (progress->failed_test == test && !(warp->lanes.active & ~progress->failed_lanes));
}

void wg_debug_arm_for_test(const struct wg_warp *warp, uint32_t test)
{
    const struct wg_function *function = warp->frame->function;
    struct wg_straight *straight =
        &function->debug_map->straights[warp->progress.op - function->ops];
    if (straight->test != test)
        straight->test = test;
}

bool wg_debug_is_steady(const struct wg_function *function, wg_slot slot)
{
    if (slot % WG_BANK_COUNT != WG_BANK_FRAME)
        return true;
    const struct wg_op *writer = NULL;
    for (uint32_t i = 0; i < function->debug_map->op_count; i++) {
        const struct wg_op *op = &function->ops[i];
        for (size_t k = 0; k < WG_OP_RESULTS; k++) {
            if (writer && op->out[k] == slot)
                return false;
            writer = op->out[k] == slot ? op : writer;
        }
        if (writer && function->opcodes[i] == WG_PTX_OP_BRA && op->target <= writer)
            return false;
    }
    return function->ptx->is_kernel;
}

WG_INLINE void count_steps(struct wg_debug_state *progress, const struct wg_straight *done)
{
    progress->steps += done->step_count;
    if (WG_LIKELY(done->step_count > 1)) {
        const struct wg_op *last = done->last, *before_last = done->before_last;
        progress->op = last;
        progress->previous = before_last;
    } else if (done->step_count) {
        progress->previous = progress->op;
        progress->op = done->last;
    }
}

static void count_ops(struct wg_warp *warp, const struct wg_op *first, const struct wg_op *end)
{
    const struct wg_function *function = warp->frame->function;
    struct wg_straight done =
        measure(function, (size_t)(first - function->ops), (size_t)(end - function->ops));
    count_steps(&warp->progress, &done);
}

void wg_debug_catch_up(struct wg_warp *warp, const struct wg_op *op)
{
    if (warp->progress.uncounted)
        count_ops(warp, warp->progress.uncounted, op + 1);
    warp->progress.uncounted = NULL;
}

/* For an op that somebody must see. */
WG_NOINLINE const struct wg_op *step(struct wg_warp *warp, const struct wg_op *op,
                                     unsigned stopping)
{
    const struct wg_function *function = warp->frame->function;
    count_ops(warp, op, op + 1);
    if (function->debug_map->notes[op - function->ops].flags & stopping)
        warp->block->context.kernel->hooks->hit(warp);
    return attempt(warp, op);
}

/* `uncounted` is `start`, or the op after it. */
WG_INLINE const struct wg_op *run_straight(struct wg_warp *warp, const struct wg_straight *straight,
                                           const struct wg_op *start, const struct wg_op *uncounted)
{
    struct wg_debug_state *progress = &warp->progress;
    progress->uncounted = uncounted;
    warp->lanes.horizon = (uintptr_t)straight->end;
    const struct wg_op *next = start->run(&warp->lanes, start);
    if (WG_RARELY(!progress->uncounted))
        return next;
    if (WG_RARELY(next > start && next < straight->end))
        count_ops(warp, uncounted, next);
    else
        count_steps(progress, straight);
    return next;
}

WG_INLINE const struct wg_op *run_armed(struct wg_warp *warp, const struct wg_straight *straight,
                                        const struct wg_op *op)
{
    uint32_t test = straight->test;
    count_steps(&warp->progress, &(struct wg_straight){.last = op, .step_count = 1});
    if (!test || !wg_debug_has_failed(warp, test)) {
        warp->progress.uncounted = NULL;
        warp->block->context.kernel->hooks->hit(warp);
        /* A stop may have changed what is armed. */
        if (!straight->is_armed)
            return attempt(warp, op);
    }
    return run_straight(warp, straight, op, op + 1);
}

/* Runs straights for as long as they follow each other in the frame. No op of one is run twice. */
WG_INLINE const struct wg_op *run_straights(struct wg_warp *warp, const struct wg_op *op)
{
    const struct wg_frame *frame = warp->frame;
    const struct wg_op *ops = frame->function->ops;
    const struct wg_straight *straights = frame->function->debug_map->straights;
    do {
        const struct wg_op *start = op;
        const struct wg_straight *straight = &straights[op - ops];
        if (WG_RARELY(!straight->end || warp->has_marks))
            break;
        if (straight->is_armed) {
            op = run_armed(warp, straight, op);
            continue;
        }
        do
            op = run_straight(warp, straight, start, start);
        while (op == start && warp->progress.uncounted && !warp->has_marks); /* a tight loop */
    } while (op && warp->frame == frame);
    warp->progress.uncounted = NULL;
    return op;
}

WG_NOINLINE void run_hailed(struct wg_warp *warp, const struct wg_op *op)
{
    while (op)
        op = step(warp, op, WG_STARTS_INSTRUCTION);
}

const struct wg_op *wg_debug_run(struct wg_warp *warp, const struct wg_op *op)
{
    if (WG_RARELY(warp->progress.waiting) && is_second_try(warp, op))
        op = attempt(warp, op);
    /* Every loop ends a run before long, so to look once is enough. */
    if (WG_RARELY(*warp->block->context.is_hailed)) {
        run_hailed(warp, op);
        return NULL;
    }
    while (op) {
        if (WG_LIKELY(!warp->passers.lanes && !warp->block->vigil))
            op = run_straights(warp, op);
        if (WG_RARELY(op))
            op = step(warp, op, WG_ARMED);
    }
    return NULL;
}
