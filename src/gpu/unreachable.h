/*
 * The addresses that no kernel may touch: those near null, and the host's ordinary memory as far as
 * it is known. Take the lock first.
 */
#pragma once

#include "base/common.h"

enum {
    WG_MOST_HOST_PAGES = 64,
    WG_MOST_UNREACHABLE = WG_MOST_HOST_PAGES + 3,
};

struct wg_stretch {
    uint64_t start, end;
};

/* A word of a launch's parameters that is in no allocation. True if it adds a page to the list. */
bool wg_unreachable_meet(uint64_t word);

/* Forgets those pages. True if there were any. */
bool wg_unreachable_forget(void);

/* In order; gives their count. `reaches_host`: the device can use the host's ordinary memory. */
size_t wg_unreachable_list(bool reaches_host, struct wg_stretch out[WG_MOST_UNREACHABLE]);
