/* What a launch of a kernel and one of a graph both need. */
#pragma once

#include "gpu/call.h"
#include "gpu/contexts.h"

/* Takes the lock, in the context that work for the stream runs in. Gives that, or NULL. */
struct wg_gpu_context *wg_launch_begin(void *stream, bool *has_pushed);
void wg_launch_end(bool has_pushed);

/* Makes the context's checks ready for work that is about to be queued, and gives that a number. */
uint64_t wg_launch_prepare(struct wg_gpu_context *context, void *stream, bool is_checked);
