/* The debugger's command line, which has gdb's habits. */
#pragma once

#include "debug/session.h"

/*
 * Runs the commands, which end with NULL, and then unless `is_batch` those that the user types.
 * False if it is a batch, and one of them failed.
 */
bool wg_console_run(struct wg_session *session, const char *const *commands, bool is_batch);
