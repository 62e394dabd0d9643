#include "cpu/watch/order.h"

#include "cpu/watch/hooks.h"
#include "cpu/watch/visit.h"

#include <stdatomic.h>

void wg_land_copies(struct wg_warp *warp, uint32_t pending)
{
    struct wg_warp_watch *watch = warp->watch;
    const struct wg_book *book = warp->block->cluster->book;
    size_t kept = 0;
    for (size_t i = 0; i < watch->copies.count; i++) {
        struct wg_copy_in_flight copy = watch->copies.items[i];
        if (watch->commit_count - copy.group <= pending) {
            watch->copies.items[kept++] = copy;
        } else if (copy.id >= book->floor) {
            wg_book_visit(book, copy.id)->time = warp->block->watch->now;
            wg_visit_enlist(wg_book_visit(book, copy.id), copy.id,
                            &watch->unreleased[WG_IN_SHARED]);
        }
    }
    watch->copies.count = kept;
    watch->epoch++;
}

static struct wg_visit *global_visit(const struct wg_block *block, uint32_t id)
{
    return &wg_chunk_of(block->context.account, id)->visits[id % WG_CHUNK_VISITS];
}

/* Makes the warp's visits its block's to publish. `tick` is 0 at a barrier of the whole block. */
static void share_global(struct wg_block *block, struct wg_warp_watch *watch, uint32_t tick)
{
    for (uint32_t id = watch->unreleased[WG_IN_GLOBAL], next; id; id = next) {
        struct wg_visit *visit = global_visit(block, id);
        next = visit->next;
        wg_store_relaxed(&visit->shared_at, tick);
        wg_visit_enlist(visit, id, &block->watch->unpublished);
    }
    watch->unreleased[WG_IN_GLOBAL] = 0;
}

/* A visit that the book has forgotten ends the list, though a copy's may have hidden later ones. */
static void share_shared(const struct wg_book *book, struct wg_warp_watch *watch, uint32_t tick)
{
    for (uint32_t id = watch->unreleased[WG_IN_SHARED]; id >= book->floor;) {
        struct wg_visit *visit = wg_book_visit(book, id);
        visit->shared_at = visit->published_at = tick;
        id = visit->next;
    }
    watch->unreleased[WG_IN_SHARED] = 0;
}

void wg_release(struct wg_warp *warp, enum wg_scope scope)
{
    struct wg_block *block = warp->block;
    struct wg_warp_watch *watch = warp->watch;
    uint32_t tick = block->watch->released = ++*block->context.account->tick;
    watch->epoch++;
    share_shared(block->cluster->book, watch, tick);
    share_global(block, watch, tick);
    if (scope != WG_SCOPE_DEVICE)
        return;
    for (uint32_t id = block->watch->unpublished; id; id = global_visit(block, id)->next)
        wg_store_relaxed(&global_visit(block, id)->published_at, tick);
    block->watch->unpublished = 0;
}

static _Atomic uint32_t *signal_at(const struct wg_warp *warp, uint64_t place)
{
    /* A word may be written alone, and read together with its neighbours. */
    uint64_t hash = place / 16 * 0x9e3779b97f4a7c15;
    return &warp->block->context.account->signals[(hash >> 40) % WG_SIGNAL_COUNT];
}

void wg_signal(struct wg_warp *warp, uint64_t place)
{
    _Atomic uint32_t *signal = signal_at(warp, place);
    uint32_t tick = WG_MAX(warp->block->watch->released, warp->watch->acquired);
    for (uint32_t old = *signal; old < tick && !atomic_compare_exchange_weak(signal, &old, tick);)
        continue;
}

void wg_acquire(struct wg_warp *warp, uint64_t place)
{
    uint32_t tick = *signal_at(warp, place), *acquired = &warp->watch->acquired;
    if (tick > warp->block->context.account->first_tick)
        *acquired = WG_MAX(*acquired, tick);
}

static void widen_circles(struct wg_warp_watch *watch, uint32_t lanes)
{
    uint32_t circle = lanes;
    if (!watch->has_parted)
        memset(watch->circles, 0, sizeof watch->circles);
    WG_EACH_LANE(lane, lanes)
        circle |= watch->circles[lane];
    WG_EACH_LANE(lane, lanes)
        watch->circles[lane] = circle;
}

void wg_watch_meeting(struct wg_warp *warp, uint32_t lanes)
{
    struct wg_warp_watch *watch = warp->watch;
    uint32_t now = ++warp->block->watch->now;
    watch->epoch++;
    if (lanes == WG_FULL_MASK)
        watch->all_met = now;
    else
        widen_circles(watch, lanes);
    watch->has_parted = lanes != WG_FULL_MASK;
    WG_ALL_LANES(lane)
        watch->met[lane] = lanes & wg_lane_bit(lane) ? now : watch->met[lane];
}

void wg_watch_arrival(struct wg_warp *warp)
{
    if (!wg_watches(warp, WG_WATCHES_RACES) ||
        (!warp->arrival.thread_count && warp->block->cluster->size == 1))
        return;
    wg_watch_meeting(warp, WG_FULL_MASK);
    wg_release(warp, WG_SCOPE_BLOCK);
}

static void pass_whole_barrier(struct wg_block *block)
{
    struct wg_block_watch *watch = block->watch;
    struct wg_book *book = block->cluster->book;
    uint32_t acquired = 0, oldest_copy = book->next_id;
    watch->synced = ++watch->now;
    for (uint32_t i = 0; i < block->warp_count; i++) {
        struct wg_warp_watch *warp = &watch->warps[i];
        warp->epoch++;
        warp->has_parted = false;
        acquired = WG_MAX(acquired, warp->acquired);
        if (warp->copies.count && block->warps[i].live)
            oldest_copy = WG_MIN(oldest_copy, warp->copies.items->id);
        if (block->context.kernel->publishes)
            share_global(block, warp, 0);
        warp->unreleased[WG_IN_GLOBAL] = 0;
        if (block->cluster->size > 1)
            share_shared(book, warp, watch->released);
        warp->unreleased[WG_IN_SHARED] = 0;
    }
    for (uint32_t i = 0; acquired && i < block->warp_count; i++)
        watch->warps[i].acquired = acquired;
    if (block->cluster->size == 1)
        wg_book_close_page(book, oldest_copy);
}

void wg_watch_barrier(struct wg_block *block, uint32_t warps)
{
    if (!(block->context.watches & WG_WATCHES_RACES) || !warps)
        return;
    if (warps == block->live_warps) {
        pass_whole_barrier(block);
        return;
    }
    uint32_t acquired = *block->context.account->tick;
    WG_EACH_LANE(index, warps)
        block->watch->warps[index].acquired = acquired;
}

void wg_watch_cluster_barrier(struct wg_cluster *cluster)
{
    cluster->book->opened_tick = cluster->book->arrived_tick;
}

/* The handlers that go in front of those of synchronising ops. */

const struct wg_op *wg_watch_fence(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_warp *warp = wg_warp_of(lanes);
    const struct wg_site *site = wg_site_of(warp, op);
    wg_release(warp, site->release);
    return wg_run_alone(site->run, lanes, op);
}

/* Lanes that wait for others here have their meeting when those have come. */
const struct wg_op *wg_watch_collective(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_warp *warp = wg_warp_of(lanes);
    const struct wg_op *next = wg_run_alone(wg_site_of(warp, op)->run, lanes, op);
    if (next)
        wg_watch_meeting(warp, lanes->active);
    return next;
}

/* The lanes meet before they touch memory, and again afterwards. */
const struct wg_op *wg_watch_matrix_access(struct wg_lanes *lanes, const struct wg_op *op)
{
    wg_watch_meeting(wg_warp_of(lanes), lanes->active);
    return wg_watch_collective(lanes, op);
}

/* Groups with different masks may run it together, and do not meet for that. */
const struct wg_op *wg_watch_syncwarp(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_warp *warp = wg_warp_of(lanes);
    const struct wg_op *next = wg_run_alone(wg_site_of(warp, op)->run, lanes, op);
    const uint32_t *masks = next ? wg_register(lanes, op->in[0]) : NULL;
    for (uint32_t rest = next ? lanes->active : 0, group; rest; rest &= ~group) {
        int first = __builtin_ctz(rest);
        group = (masks[first] & lanes->active) | wg_lane_bit(first);
        wg_watch_meeting(warp, group);
    }
    return next;
}

const struct wg_op *wg_watch_commit(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_warp_watch *watch = wg_warp_of(lanes)->watch;
    watch->commit_count++;
    watch->epoch++;
    return op + 1;
}

const struct wg_op *wg_watch_wait(struct wg_lanes *lanes, const struct wg_op *op)
{
    bool waits_for_all = op->in[0] == WG_NO_SLOT;
    if (waits_for_all)
        wg_watch_commit(lanes, op);
    wg_land_copies(wg_warp_of(lanes), waits_for_all ? 0 : wg_uniform(lanes, op->in[0]));
    return op + 1;
}

const struct wg_op *wg_watch_cluster_arrive(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_warp *warp = wg_warp_of(lanes);
    const struct wg_op *next = wg_watch_fence(lanes, op);
    warp->block->cluster->book->arrived_tick = warp->block->watch->released;
    return next;
}

/* Lanes that must wait run the op again. */
const struct wg_op *wg_watch_cluster_wait(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_warp *warp = wg_warp_of(lanes);
    const struct wg_op *next = wg_run_alone(wg_site_of(warp, op)->run, lanes, op);
    uint32_t *acquired = &warp->watch->acquired;
    if (next)
        *acquired = WG_MAX(*acquired, warp->block->cluster->book->opened_tick);
    return next;
}
