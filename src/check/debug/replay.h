/*
 * Going back in a launch. At its start the process forks a copy, which waits. To go back, that copy
 * forks another, which runs the launch again with no output and takes over the debugger's line,
 * while the real process waits where it stopped. So nothing has to be undone.
 */
#pragma once

#include "check/debug/goal.h"

/* At the start of a launch. It returns once more in each replay: true then, and with its goal. */
bool wg_replay_record(struct wg_goal *goal);

/*
 * Before a launch writes to the storage; on any worker's thread. To write a page that the waiting
 * copy shares interrupts every other worker, so the copy takes pages of its own, all at once.
 * Gives the nanoseconds that it took.
 */
uint64_t wg_replay_unshare(uint8_t *storage, uint64_t size);

bool wg_replay_is_recorded(void);
bool wg_replay_is_this_process(void);

/*
 * Has a new replay pursue the goal. In a replay, it does not return. In the real process it does
 * when a replay has come to the end of the launch, or with false if one has failed.
 */
bool wg_replay_travel(const struct wg_goal *goal);

/* Ends the waiting copy, if there is one. */
void wg_replay_discard(void);

/* At the end of a launch. A replay ends here, as one that failed unless `is_expected`. */
void wg_replay_end(bool is_expected);
