/* Call stacks. Equal ones are the same pointer, which lasts as long as the process. */
#pragma once

#include "events/event.h"

enum {
    WG_TRACE_DEPTH = 48 /* outer frames beyond these are dropped */
};

/* The calling thread's stack, from where the program entered this library. */
const struct wg_trace *wg_trace_host(void);

/* In a signal handler: the interrupted thread's stack, from the instruction at `address`. */
const struct wg_trace *wg_trace_interrupted(const void *address);

const struct wg_trace *wg_trace_device(uint32_t module, const uint32_t *lines, size_t count);
