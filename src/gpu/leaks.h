/* What was never freed, on the host's side and in the device's heap. */
#pragma once

#include "gpu/contexts.h"

/* Notes what the heap has now, which cannot be read once the context has gone. Take the lock. */
void wg_leaks_look_at_heap(const struct wg_gpu_context *context);

/* A context has gone with all that it had. Its record may be NULL. Take the lock. */
void wg_leaks_sweep(void *handle, const struct wg_gpu_context *context);

void wg_leaks_report(int exit_status);

/* A block of the heap, as the checkers know allocations. */
struct wg_allocation wg_heap_block(const struct wg_entry *entry);
