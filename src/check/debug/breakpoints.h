/* Breakpoints, and the instructions of the running kernel that they stand for. */
#pragma once

#include "check/debug/stop.h"

/* Zero has none. */
struct wg_breakpoints {
    WG_ARRAY(struct wg_breakpoint *) items;
    struct wg_map sites; /* by op */
    struct wg_recent_site {
        const struct wg_op *op;
        void *first;
    } recent[64]; /* some of them, which hot loops find with no hashing */
    struct wg_map placed_kernels;
    struct wg_arena arena;
};

void wg_breakpoints_clear(struct wg_breakpoints *breakpoints);

/* `place` is FILE:LINE, LINE or a function; `condition` may be "". */
void wg_breakpoints_add(struct wg_breakpoints *breakpoints, uint32_t id, const char *place,
                        const char *condition);

enum wg_arming {
    WG_NOT_ARMED_YET,
    WG_ARMED_AT_SITES,
    WG_ARMED_EVERYWHERE,
};

/* What the breakpoints have in a kernel. */
struct wg_placement {
    enum wg_arming arming; /* these two are for the caller to keep */
    bool has_run;
    bool has_unconditional;
    const struct wg_op **ops;
    size_t op_count;
};

/* Tells `placed` of each breakpoint that first finds its code here. */
struct wg_placement *
wg_breakpoints_place(struct wg_breakpoints *breakpoints, const struct wg_kernel *kernel,
                     void (*placed)(uint32_t id, const struct wg_ptx_position *at));

/* False if none can stop the warp where it is. Only this one is thread-safe. */
bool wg_breakpoints_may_stop(const struct wg_breakpoints *breakpoints, struct wg_warp *warp);

/* Sets `out` if one does. */
bool wg_breakpoints_stop(struct wg_breakpoints *breakpoints, struct wg_warp *warp,
                         struct wg_stop *out);
