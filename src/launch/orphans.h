/* The processes of a run whose parents have ended. We adopt them, so that none gets out of sight.
 */
#pragma once

#include <stdbool.h>

/* Before the program starts. */
void wg_orphans_adopt(void);

/* Whether one that is still alive has kernels in its executable, and so may yet launch them. */
bool wg_orphans_have_kernels(const char *variable);

/*
 * Sends `signal` to those that have this variable as we do, and to their children in turn; then
 * SIGKILL to any that stay. A daemon, such as a compiler's cache, is spared unless it has kernels.
 */
void wg_orphans_end(const char *variable, int signal);

/* Kills every descendant of this process. */
void wg_orphans_kill_all(void);
