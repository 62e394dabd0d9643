#include "cpu/barrier.h"

#include "cpu/watch/hooks.h"

/* A barrier that reduces is run once more, to hand over its result. */
WG_INLINE void pass(struct wg_warp *warp, struct wg_path *path)
{
    if (WG_LIKELY(path->op->out[0] == WG_NO_SLOT))
        path->op++;
    else
        warp->arrival.passed |= path->lanes;
}

static void let_paths_through(struct wg_warp *warp)
{
    for (uint32_t i = 0; i < warp->path_count; i++)
        pass(warp, &warp->paths[i]);
    for (uint32_t waiting = warp->path_count; waiting > 0; waiting--)
        wg_warp_wake(warp, wg_warp_take_path(warp, 0));
}

WG_INLINE void let_through(struct wg_warp *warp, const struct wg_barrier *barrier)
{
    warp->arrival =
        (struct wg_arrival){.true_count = barrier->true_count, .false_count = barrier->false_count};
    warp->pace = (struct wg_pace){0};
    if (WG_RARELY(warp->path_count != 1)) {
        let_paths_through(warp);
        return;
    }
    pass(warp, warp->paths);
    warp->paths->state = WG_PATH_READY;
}

void wg_barrier_open_if_full(struct wg_block *block, struct wg_barrier *barrier)
{
    /* A warp that has exited is not waited for, but on an H200 it does not make up a count. */
    bool is_full = barrier->thread_count ? barrier->arrived * WG_LANES >= barrier->thread_count
                                         : !(block->live_warps & ~barrier->waiting);
    if (!is_full)
        return;
    if (block->watch)
        wg_watch_barrier(block, barrier->waiting);
    if (block->context.checks_sync)
        wg_sync_check_barrier(block, barrier);
    WG_EACH_LANE(index, barrier->waiting)
        let_through(&block->warps[index], barrier);
    block->time.settled = block->time.latest;
    block->used_barriers &= ~(1u << (barrier - block->barriers));
    *barrier = (struct wg_barrier){0};
}

void wg_barrier_finish_arrival(struct wg_warp *warp)
{
    struct wg_arrival *arrival = &warp->arrival;
    struct wg_barrier *barrier = &warp->block->barriers[arrival->barrier];
    if (warp->block->watch)
        wg_watch_arrival(warp);
    if (arrival->reduces) {
        barrier->true_count += (uint32_t)__builtin_popcount(arrival->votes);
        barrier->false_count += (uint32_t)__builtin_popcount(warp->live & ~arrival->votes);
    }
    if (!arrival->waits)
        let_through(warp, barrier);
    wg_barrier_open_if_full(warp->block, barrier);
}
