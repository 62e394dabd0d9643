/* A run of the program, under a launcher of its own that prints its findings as `run` does. */
#pragma once

#include "launch/launch.h"

#include <sys/types.h>

/* Zero is none. */
struct wg_inferior {
    pid_t launcher;
    int lifeline; /* readable once the launcher has ended */
};

/* `streams` are for its standard input, output and error; NULL for our own. */
enum wg_status wg_inferior_start(const struct wg_run_request *request, uint64_t token,
                                 const int *streams, struct wg_error *err, struct wg_inferior *out);

/* Ends it, unless it has ended, and every process that it left. Gives its status as a shell would.
 */
int wg_inferior_end(struct wg_inferior *inferior);
