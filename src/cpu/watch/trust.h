/*
 * Thrust's and CUB's kernels do things on purpose that the checks would report. They give
 * right results, and their users could not mend them.
 */
#pragma once

#include <stdbool.h>

struct wg_trust {
    /* It computes with a tile's spare elements, and has many threads store to a spare one. */
    bool in_shared_memory;
    /* Working in place, a block overwrites what another has read. A relaxed flag orders the two. */
    bool in_order_of_blocks;
};

struct wg_trust wg_trust_of(const char *kernel_symbol);
