/* Why and where a kernel stops. It holds no pointer, so that a replay can hand it on. */
#pragma once

#include "check/debug/thread.h"

/* The start of one instruction of one warp, in a launch. */
struct wg_moment {
    uint64_t block, steps;
    uint32_t warp;
};

struct wg_stop {
    enum wg_stop_reason {
        WG_NO_STOP,
        WG_STOP_BREAKPOINT,
        WG_STOP_WATCH,
        WG_STOP_FINDING,
        WG_STOP_STEP,
        WG_STOP_FOCUS,
        WG_STOP_PAUSE,
    } reason;
    uint32_t id; /* of the breakpoint, watch or finding */
    struct wg_moment moment;
    uint64_t block; /* with `thread`, the focus */
    uint32_t thread;
    uint32_t lanes;  /* of its warp, that stop for the same reason */
    uint32_t hidden; /* inlined frames that begin here, and that the user has not entered */
    char note[1024];
};

static inline struct wg_moment wg_moment_of(const struct wg_warp *warp)
{
    return (struct wg_moment){warp->block->where.block, warp->progress.steps, warp->index};
}

static inline bool wg_is_at_moment(const struct wg_warp *warp, struct wg_moment moment)
{
    return warp->progress.steps == moment.steps && warp->index == moment.warp &&
           warp->block->where.block == moment.block;
}

/* That thread as a lane of this warp; 0 if it is in another. */
static inline uint32_t wg_lane_in(const struct wg_warp *warp, uint64_t block, uint32_t thread)
{
    bool is_own = warp->block->where.block == block && warp->index == thread / WG_LANES;
    return is_own ? 1u << thread % WG_LANES : 0;
}

/* Now, with the first of those lanes in focus. */
static inline void wg_stop_here(struct wg_stop *stop, enum wg_stop_reason reason,
                                const struct wg_warp *warp, uint32_t lanes)
{
    *stop = (struct wg_stop){
        .reason = reason,
        .moment = wg_moment_of(warp),
        .block = warp->block->where.block,
        .thread = warp->index * WG_LANES + (uint32_t)__builtin_ctz(lanes),
        .lanes = lanes,
    };
}
