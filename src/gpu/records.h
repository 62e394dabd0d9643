/*
 * Fetches what kernels have recorded. That is free while there is nothing, so it is tried after
 * every call, and by a thread of ours while the program makes none. These take the lock themselves.
 */
#pragma once

#include "gpu/call.h"

/* After a call that gave `code`, and before which there had been so many launches. */
void wg_records_attend(const struct wg_driver_call *call, int code, uint64_t launches);

/* Fetches the counts too, and has the findings printed. */
void wg_records_settle(void);

/* The same after a fault, which may have ended a thread in the middle of its record. */
void wg_records_salvage(void);

/* Starts that thread, unless it runs. */
void wg_records_watch(void);
