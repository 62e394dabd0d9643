/* The processes of a run whose parents have ended. We adopt them, to keep them in sight. */
#pragma once

#include <stdbool.h>

/* Before the program starts. */
void wg_orphans_adopt(void);

/* Whether one that is still alive has kernels in its executable, and so may yet launch them. */
bool wg_orphans_have_kernels(void);

/*
 * Sends `signal` to them, and to their children in turn; then SIGKILL to any that stay. A daemon,
 * such as a compiler's cache, is spared unless it has kernels.
 */
void wg_orphans_end(int signal);

/* Kills them all, daemons too. */
void wg_orphans_kill_all(void);
