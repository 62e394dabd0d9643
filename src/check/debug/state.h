/* What the parts of the debugger share. Private to src/check/debug. */
#pragma once

#include "check/debug/breakpoints.h"
#include "check/debug/goal.h"
#include "check/debug/watches.h"

#include <pthread.h>

struct wg_debugger {
    atomic_bool *is_hailed;
    struct wg_breakpoints breakpoints;
    struct wg_watch_list watches;
    struct wg_goal goal;
    const struct wg_grid_context *grid; /* that is running, or NULL */
    const char *why_no_replay;

    pthread_mutex_t blocks_lock;
    WG_ARRAY(struct wg_block *) blocks;
};

/* control.c */

/* Of the running grid. Its warp is NULL unless the block has started, and has not ended. */
struct wg_thread wg_debugger_find_thread(struct wg_debugger *state, uint64_t block,
                                         uint32_t thread);

/* Whether other workers have taken blocks after that one beyond the kernel's first line. */
bool wg_debugger_has_run_ahead(struct wg_debugger *state, uint64_t block);

/* Has the running kernel call the debugger wherever its breakpoints, watches and goal need it. */
struct wg_placement *wg_debugger_arm(struct wg_debugger *state);

/* conversation.c: both return when the debugger lets the process go on. */

void wg_debugger_greet(struct wg_debugger *debugger);
void wg_debugger_converse(struct wg_debugger *debugger, struct wg_stop stop);

void wg_debugger_tell_placed(uint32_t id, const struct wg_ptx_position *at);
