/* Which failures of the driver's calls are findings. */
#pragma once

#include "gpu/call.h"

void wg_failures_note(const struct wg_driver_call *call, int code);

/* Whether a kernel has failed with it, so that its context is lost. */
bool wg_is_fault(int code);

/* Reports that, unless the kernel has said why itself. `function` is the call that told of it. */
void wg_failures_note_fault(const char *function, int code);
