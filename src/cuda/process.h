/* What the preloaded library needs of the core, besides its entry points. */
#pragma once

#include "device/observer.h"

/* Both give NULL until the program has used the device. Safe in a signal handler. */
struct wg_memory *wg_process_memory(void);
const struct wg_observers *wg_process_observers(void);

/*
 * For the very end of the process, after the program's own destructors and atexit handlers:
 * finishes the work that is still queued, then announces program_end. It does nothing if the device
 * was never used, or was first used by the parent of this process.
 */
void wg_process_end(void);
