/* What the whole process has in common. */
#pragma once

#include "device/observer.h"
#include "events/settings.h"

#include <stdatomic.h>

extern struct wg_gpu_process {
    /* Until cuInit has run, there are no checks and no observers. */
    unsigned checks;
    const struct wg_observers *observers;
    bool times_launches;
    bool is_inherited; /* through a fork after cuInit */

    atomic_uint_least64_t launch_count;
    atomic_int capture_count; /* of streams that are being captured */
    atomic_bool is_exiting, has_failed_call, has_faulted;
    atomic_bool has_explained_fault; /* a kernel has said why it ends */
} wg_process;

/*
 * One lock guards all of gpu/ but the rewriting. It is recursive, and is not held while the program
 * waits for the device. Meanwhile our own calls cannot spoil a stream that this thread captures.
 */
void wg_lock(void);
void wg_unlock(void);

/* Only the latter, for long work that needs no lock. */
void wg_spare_captures(void);
void wg_stop_sparing_captures(void);

/* To unload waits for the device, which spoils a capture in any mode. So it then stays loaded. */
void wg_unload_unless_capturing(int (*unload)(void *), void *handle);

/* The lock alone, for what makes no call that a capture forbids. */
void wg_lock_briefly(void);
void wg_unlock_briefly(void);

/* Has the summary list something other than a kernel as unchecked. */
void wg_process_skip(const char *what, const char *reason);
