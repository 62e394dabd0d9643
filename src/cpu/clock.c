#include "cpu/clock.h"

#include "cpu/block.h"

#include <time.h>

enum {
    /* Cycles are made up, so that runs repeat; reading them takes long, so that delays end soon. */
    CYCLES_A_READING = 256
};

static const struct wg_op *tell(struct wg_lanes *lanes, const struct wg_op *op, uint64_t time)
{
    wg_commit_same_64(lanes, op->out[0], time);
    return op + 1;
}

static const struct wg_op *read_cycles(struct wg_lanes *lanes, const struct wg_op *op)
{
    return tell(lanes, op, wg_warp_of(lanes)->block->clock += CYCLES_A_READING);
}

/* Real time, since kernels use it to give up waiting for the host. */
static const struct wg_op *read_nanoseconds(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return tell(lanes, op, (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec);
}

wg_handler *wg_clock_find(const char *name)
{
    if (strcmp(name, "%clock") == 0 || strcmp(name, "%clock64") == 0)
        return read_cycles;
    if (strcmp(name, "%globaltimer") == 0 || strcmp(name, "%globaltimer_lo") == 0)
        return read_nanoseconds;
    return NULL;
}
