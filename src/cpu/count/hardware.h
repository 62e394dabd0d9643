/* What one warp's access costs a GPU, by the rules of the CUDA C++ Programming Guide. */
#pragma once

#include "cpu/op.h"
#include "events/counts.h"

enum {
    WG_SHARED_BANK_WIDTH = 4,
    WG_WIDEST_SHARED_ACCESS = 16,
};

struct wg_cost {
    uint8_t actual, ideal;
};

/* In all of these there is at least one lane, and each touches `size` aligned bytes. */

/* The ideal is what the lanes would need as neighbours, or fewer if they make do with fewer. */
struct wg_cost wg_count_sectors(const uint64_t addresses[WG_LANES], uint32_t lanes, uint32_t size);

/* A wavefront is one pass through the banks. Those beyond the ideal are the conflicts. */
struct wg_cost wg_count_wavefronts(const uint64_t addresses[WG_LANES], uint32_t lanes,
                                   uint32_t size);

unsigned wg_count_addresses(const uint64_t addresses[WG_LANES], uint32_t lanes);
