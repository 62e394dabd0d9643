/* A process's line to its debugger. The program may close it at any time, from any thread. */
#pragma once

#include "events/talk.h"

#include <stdatomic.h>

/* Gives the debugger's flag for Ctrl-C; NULL if there is no debugger. */
atomic_bool *wg_line_open(void);

/* Opens it again if the program has closed it. Not within a conversation. */
void wg_line_mend(void);

/* Both are false if the program has closed it. If the debugger has gone, they end the process. */
bool wg_line_send(struct wg_talk *talk);
bool wg_line_receive(struct wg_talk *out);
