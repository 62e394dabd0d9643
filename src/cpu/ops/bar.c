/* bar and barrier. The sources are the barrier's number, a count of threads and a predicate. */
#include "cpu/halt.h"
#include "cpu/ops/select.h"

enum variant {
    SYNC,
    ARRIVE,
    COUNT,
    ALL,
    ANY
};

static const struct wg_op *arrive(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_warp *warp = wg_warp_of(lanes);
    struct wg_arrival *arrival = &warp->arrival;
    uint32_t barrier = wg_uniform(lanes, op->in[0]) % WG_BARRIER_COUNT;
    if (arrival->lanes && arrival->barrier != barrier)
        return wg_refuse(warp, op,
                         "lanes of one warp at different named barriers are not supported");
    arrival->lanes |= lanes->active;
    arrival->barrier = barrier;
    arrival->thread_count = op->in[1] == WG_NO_SLOT ? 0 : wg_uniform(lanes, op->in[1]);
    arrival->waits |= op->mode != ARRIVE;
    wg_warp_suspend(warp, lanes->active, op, WG_PATH_AT_BARRIER);
    return NULL;
}

/* __syncthreads. A whole warp finds its arrival blank. */
static const struct wg_op *wait_for_all(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_warp *warp = wg_warp_of(lanes);
    if (WG_RARELY(lanes->active != WG_FULL_MASK))
        return arrive(lanes, op);
    warp->arrival.lanes = WG_FULL_MASK;
    warp->arrival.barrier = *(const uint32_t *)wg_register(lanes, op->in[0]) % WG_BARRIER_COUNT;
    warp->arrival.waits = true;
    wg_warp_suspend(warp, WG_FULL_MASK, op, WG_PATH_AT_BARRIER);
    return NULL;
}

static const struct wg_op *reduce(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_arrival *arrival = &wg_warp_of(lanes)->arrival;
    if (!(arrival->passed & lanes->active)) {
        arrival->reduces = true;
        arrival->votes |= wg_predicate(lanes, op->in[2]) & lanes->active;
        return arrive(lanes, op);
    }
    arrival->passed &= ~lanes->active;
    if (op->mode == COUNT)
        wg_commit_same(lanes, op->out[0], arrival->true_count);
    else
        wg_commit_predicate(
            lanes, op->out[0],
            (op->mode == ALL ? !arrival->false_count : arrival->true_count) ? WG_FULL_MASK : 0);
    return op + 1;
}

WG_SELECTOR(barrier)
{
    int variant = wg_ptx_choice(form, "sync arrive popc and or");
    op->mode = (uint32_t)variant;
    op->run = variant >= COUNT ? reduce : arrive;
    if (variant == SYNC && op->in[1] == WG_NO_SLOT)
        op->run = wait_for_all;
    return variant >= 0 && (variant == COUNT) == (form->type == WG_PTX_U32);
}
