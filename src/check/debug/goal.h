/*
 * What a kernel is being run for. To go back, a replay first seeks the moment that is meant, by
 * running from the start of the launch, and a second one then reaches it.
 */
#pragma once

#include "check/debug/stop.h"

/* A line at some depth of calls, inlined ones too. */
struct wg_line_mark {
    uint32_t depth, line;
    const char *file;
};

/* It points only to what was there before the launch, so that a replay can take it over. */
struct wg_goal {
    enum wg_goal_kind {
        WG_GO_ON,
        WG_SKIP_LAUNCH, /* a replay has been through the rest of it */
        WG_STEP_LINE,
        WG_STEP_INSTRUCTION,
        WG_STEP_OUT,
        /* Only a replay has those from here on. */
        WG_REACH,
        WG_SEEK_STOP,
        WG_SEEK_LINE,
        WG_SEEK_INSTRUCTION,
        WG_SEEK_THREAD,
    } kind;
    uint64_t block; /* with `thread`: the one that steps, or is sought */
    uint32_t thread;
    struct wg_line_mark mark; /* where it began; when seeking a line, the latest */
    uint32_t own_depth, most_depth;
    bool is_yet_to_begin;   /* the instruction that it is to step over */
    const struct wg_op *op; /* at which a thread is sought, */
    uint64_t steps_done;    /* once its warp has made more steps than this */
    struct wg_moment until;
    struct wg_stop stop; /* to reach; when seeking, the best so far */
};

/* For the thread of these frames, of which the user sees those from `hidden` on and has picked one.
 */
enum wg_status wg_goal_plan(const char *how, const struct wg_stop *stop,
                            const wg_view_frames *frames, size_t picked, struct wg_error *err,
                            struct wg_goal *out);

enum wg_verdict {
    WG_KEEP_RUNNING,
    WG_STOP_NOW,
    WG_SEEK_IS_OVER,
};

/*
 * Before an instruction. `stop` has the reason WG_NO_STOP unless a breakpoint or watch has given it
 * one, and is left as the stop to make.
 */
enum wg_verdict wg_goal_judge(struct wg_goal *goal, struct wg_warp *warp, struct wg_stop *stop);
