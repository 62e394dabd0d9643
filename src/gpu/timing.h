/* Times launches with a pair of events each, which needs no privileges. */
#pragma once

#include "gpu/contexts.h"

struct wg_stopwatch;

/* Just before the launch, with the lock, in its context. NULL if the driver gives no events. */
struct wg_stopwatch *wg_timing_start(struct wg_gpu_context *context, void *stream,
                                     struct wg_launch_time timing);

/* Just after it. Takes NULL too. */
void wg_timing_stop(struct wg_stopwatch *stopwatch, bool was_launched);

/* Sends those that are over to the launcher. Take the lock. */
void wg_timing_flush(struct wg_gpu_context *context);
