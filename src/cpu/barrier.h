/* A block's barriers. A warp arrives once all of its lanes that are alive have, on whatever path.
 */
#pragma once

#include "cpu/cluster.h"

/* What more it takes to arrive with a count or a vote, without waiting, or in a cluster. */
void wg_barrier_finish_arrival(struct wg_warp *warp);

void wg_barrier_open_if_full(struct wg_block *block, struct wg_barrier *barrier);

/* After a warp's turn: counts it if it has arrived or exited, and opens the barrier that is full.
 */
WG_INLINE void wg_barrier_take_stock(struct wg_warp *warp)
{
    struct wg_block *block = warp->block;
    struct wg_arrival *arrival = &warp->arrival;
    if (!warp->live) {
        WG_EACH_LANE(index, block->used_barriers)
            wg_barrier_open_if_full(block, &block->barriers[index]);
        return;
    }
    if (arrival->lanes != warp->live)
        return;
    struct wg_barrier *barrier = &block->barriers[arrival->barrier];
    block->used_barriers |= 1u << arrival->barrier;
    barrier->arrived++;
    barrier->thread_count = arrival->thread_count;
    if (arrival->waits) {
        barrier->waiting |= 1u << warp->index;
        arrival->is_counted = true;
    }
    bool is_plain = arrival->waits && !arrival->reduces && !arrival->thread_count;
    if (WG_RARELY(!is_plain || block->cluster->size > 1))
        wg_barrier_finish_arrival(warp);
    else if (!(block->live_warps & ~barrier->waiting))
        wg_barrier_open_if_full(block, barrier);
}
