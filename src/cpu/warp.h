/*
 * A warp, and how its lanes part and meet again.
 *
 * Lanes at the same op of the same frame form a path. One path runs; the others are suspended.
 * A branch that splits a path opens a join at its post-dominator, and lanes that reach the join
 * wait there for the rest. That wait is only a courtesy: lanes are let go from a join when others
 * could not finish without them, as with a barrier or a spin lock. A warp-wide instruction and a
 * barrier wait for their lanes wherever those are, and merge the paths that meet at one.
 */
#pragma once

#include "cpu/clock.h"
#include "cpu/debugging.h"
#include "cpu/kernel.h"
#include "cpu/lanes.h"
#include "cpu/lead.h"
#include "cpu/pace.h"
#include "cpu/stack.h"
#include "cpu/sync.h"

struct wg_block;

/* One call of a function, by some lanes. Lanes that call it separately have separate frames. */
struct wg_frame {
    const struct wg_function *function;
    struct wg_frame *caller;        /* NULL in the kernel; the next spare while it is not in use */
    const struct wg_op *call;       /* in the caller */
    const struct wg_trace *callers; /* NULL until a check needs them */
    uint32_t depth;                 /* how many callers it has */
    uint32_t stack_size;            /* a lane's bytes of it and of them */
    uint32_t lanes;                 /* that have not returned */
    uint8_t *locals;
    /* The local address of its variables, and the range of those that are near them. */
    uint64_t address, floor, ceiling;
    uint32_t stack_users, stack_bases[WG_LANES]; /* of alloca: lanes, and where they began */
    alignas(64) uint8_t registers[];
};

enum wg_path_state {
    WG_PATH_READY,
    WG_PATH_YIELDED, /* ready in the warp's next turn */
    WG_PATH_AT_COLLECTIVE,
    WG_PATH_AT_BARRIER,
    WG_PATH_AT_CLUSTER,
};

struct wg_path {
    const struct wg_op *op;
    struct wg_frame *frame;
    uint32_t lanes;
    enum wg_path_state state;
    uint32_t members;     /* that a collective waits for */
    uint32_t last_polled; /* see struct wg_polling */
};

struct wg_join {
    const struct wg_op *op, *opened_by;
    struct wg_frame *frame;
    uint32_t expected, arrived;
    bool is_loose; /* lanes that it expects are polling, perhaps for those that have arrived */
};

/* A path waits for another thread if its loop keeps reading the same values from the same places.
 */
struct wg_polling {
    uint32_t current, last; /* digests of this iteration's strong reads and the last's; 0 if none */
    uint32_t repeats;
    bool is_global;      /* another block, or the host, could end the wait */
    bool slice_may_wait; /* it has had a strong read or a fence */
    bool is_watched;     /* for a few turns of a long loop, plain reads count as strong ones */
};

/* The warp's part in a barrier, gathered as its paths arrive. */
struct wg_arrival {
    uint32_t barrier, thread_count; /* 0: the whole block */
    uint32_t lanes, votes;
    bool waits, reduces;
    bool is_counted; /* all of its lanes are there, and the block knows */
    /* After a reducing barrier: the lanes that are yet to take its result. */
    uint32_t passed, true_count, false_count;
};

enum {
    WG_REMEMBERED_READS = 4,
    WG_SLICE = 4096,
};

/* The reads that were skipped, and gave zero. What follows from that is no fault of its own. */
struct wg_bad_reads {
    uint32_t lanes, count;
    const struct wg_ptx_instruction *latest[WG_REMEMBERED_READS];
};

struct wg_warp {
    struct wg_lanes lanes;
    struct wg_block *block;
    struct wg_recent *recent;           /* the block's */
    struct wg_warp_watch *watch;        /* NULL unless the kernel is watched */
    const struct wg_location *location; /* of the access that runs, if the checks have found it */
    struct wg_frame *frame;
    uint32_t live;  /* the lanes that have not exited */
    uint32_t slice; /* backward branches left until it lets the other warps run */
    uint32_t slice_count, path_count;
    const struct wg_op *paused_at;
    struct wg_pace pace;
    struct wg_polling polling;
    struct wg_warp_time time;
    WG_ARRAY(struct wg_join) joins; /* innermost last */
    struct wg_arrival arrival;
    uint32_t index;
    uint32_t cluster_arrivals; /* lanes that are counted at the cluster's barrier */
    struct wg_stack *stack;    /* NULL until it is used */
    struct wg_bad_reads bad_reads;
    struct wg_passers passers;
    bool is_astray; /* see cpu/sync.h */
    bool is_halted;
    bool has_marks; /* see cpu/watch/marks.h */
    /* The device runtime's last errors. A lane that is not among those that have one has none. */
    uint32_t failed_lanes;
    uint16_t last_errors[WG_LANES];
    struct wg_frame *kernel_frame;
    struct wg_lead leads[WG_LEAD_COUNT];

    struct wg_path paths[WG_LANES]; /* the last that is ready runs first */
    struct wg_debug_state progress;
};

WG_INLINE struct wg_warp *wg_warp_of(struct wg_lanes *lanes)
{
    return (struct wg_warp *)lanes;
}

WG_INLINE int wg_first_lane(const struct wg_lanes *lanes)
{
    return __builtin_ctz(lanes->active);
}

WG_INLINE void wg_set_active(struct wg_lanes *lanes, uint32_t active)
{
    lanes->active = active;
    if (active != WG_FULL_MASK)
        WG_ALL_LANES(lane)
            lanes->keep[lane] = (active & wg_lane_bit(lane)) == wg_lane_bit(lane) ? -1 : 0;
}

WG_INLINE void wg_set_frame(struct wg_warp *warp, struct wg_frame *frame)
{
    warp->frame = frame;
    warp->lanes.banks[WG_BANK_FRAME] = frame->registers;
}

/* These give every active lane the same result. */
WG_INLINE void wg_commit_same(struct wg_lanes *lanes, wg_slot slot, uint32_t value)
{
    uint32_t result[WG_LANES];
    WG_ALL_LANES(lane)
        result[lane] = value;
    wg_commit(lanes, slot, result, sizeof *result);
}

WG_INLINE void wg_commit_same_64(struct wg_lanes *lanes, wg_slot slot, uint64_t value)
{
    uint64_t result[WG_LANES];
    WG_ALL_LANES(lane)
        result[lane] = value;
    wg_commit(lanes, slot, result, sizeof *result);
}

/* A 32-bit operand that is taken to be the same in every active lane. */
WG_INLINE uint32_t wg_uniform(const struct wg_lanes *lanes, wg_slot slot)
{
    return ((const uint32_t *)wg_register(lanes, slot))[wg_first_lane(lanes)];
}

WG_INLINE void wg_note_read(struct wg_warp *warp, const void *place, uint64_t value, bool is_global)
{
    uint64_t mixed = (warp->polling.current + (uintptr_t)place + 31 * value + warp->lanes.active) *
                     0x9e3779b97f4a7c15;
    warp->polling.current = (uint32_t)(mixed >> 32) | 1;
    warp->polling.is_global |= is_global;
}

/* The running path has done something by which it could hear from another thread. */
WG_INLINE void wg_note_listening(struct wg_warp *warp)
{
    warp->polling.slice_may_wait = warp->time.has_polled = warp->time.has_polled_awake = true;
}

/* Notes a read by which the running path may be waiting for another thread. */
WG_INLINE void wg_note_poll(struct wg_warp *warp, const void *place, uint64_t value, bool is_global)
{
    wg_note_read(warp, place, value, is_global);
    wg_note_listening(warp);
}

/* Ends the warp's turn; in its next, the same lanes go on at `op`. For a handler to return. */
WG_INLINE const struct wg_op *wg_warp_pause(struct wg_warp *warp, const struct wg_op *op)
{
    warp->paused_at = op;
    return NULL;
}

void wg_warp_start(struct wg_warp *warp, uint32_t lanes);

/* Makes the path the running one, and gives its op. It is still among those that are suspended. */
WG_INLINE const struct wg_op *wg_warp_enter(struct wg_warp *warp, const struct wg_path *path)
{
    wg_set_frame(warp, path->frame);
    wg_set_active(&warp->lanes, path->lanes);
    warp->polling.last = path->last_polled;
    return path->op;
}

/* Takes out and enters a path that is ready, or that can be made so. NULL if there is none. */
const struct wg_op *wg_warp_resume_any(struct wg_warp *warp);

/* Suspends those of the running lanes, at that op of the running frame. */
WG_INLINE struct wg_path *wg_warp_suspend(struct wg_warp *warp, uint32_t lanes,
                                          const struct wg_op *op, enum wg_path_state state)
{
    struct wg_path *path = &warp->paths[warp->path_count++];
    *path = (struct wg_path){.op = op,
                             .frame = warp->frame,
                             .lanes = lanes,
                             .state = state,
                             .last_polled = warp->polling.last};
    return path;
}

/* Makes a suspended path ready, as part of one that is ready at the same place if there is one. */
void wg_warp_wake(struct wg_warp *warp, struct wg_path path);

/* Takes a path out of those that are suspended. */
struct wg_path wg_warp_take_path(struct wg_warp *warp, uint32_t index);

/* Has the running lanes meet again, if they ever do, after they part at `op`. */
void wg_warp_open_join(struct wg_warp *warp, const struct wg_op *op);

/* Sends some of the running lanes to `op`; the caller goes on with the rest. */
void wg_warp_split(struct wg_warp *warp, uint32_t lanes, const struct wg_op *op);

/* The running lanes will come to no join of `frame`; with NULL, they have exited. */
void wg_warp_leave(struct wg_warp *warp, const struct wg_frame *frame);

/* A backward branch, when the slice is over or the loop polls. Returns its target, or yields. */
const struct wg_op *wg_warp_loop(struct wg_warp *warp, const struct wg_op *branch);

wg_handler wg_run_join;
