/*
 * On a GPU we hear the driver's calls, which NVIDIA's runtime mostly makes on the program's behalf.
 * Findings speak of the call that the program made, as they do on the CPU.
 */
#pragma once

#include "base/arena.h"
#include "report/finding.h"

/* How many of a host stack's innermost frames are the runtime's. Their names are still mangled. */
size_t wg_count_runtime_frames(struct wg_stack stack);

/* Rewords a finding about a call of the driver. `caller` is the runtime's function, or NULL. */
void wg_reword_driver_call(struct wg_resolved_finding *finding, const char *caller,
                           struct wg_arena *arena);
