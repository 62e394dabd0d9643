/* ptxas merges a thread's neighbouring shared accesses into one, which has other conflicts. */
#pragma once

#include "cpu/count/hardware.h"
#include "ptx/body.h"

/* What an access and its like do in one piece of the widest size, counted from their register. */
struct wg_neighbours {
    uint16_t bytes; /* a bit for each that they touch; 0 if it is alone */
    uint8_t place;  /* of its own first byte */
    bool are_loads;
};

/* Looks in the straight stretch of code around the instruction, whose lanes touch `size` bytes. */
struct wg_neighbours wg_neighbours_of(const struct wg_ptx_body *body, const bool *starts_stretch,
                                      uint32_t index, uint32_t size);

/* As wg_count_wavefronts. The conflicts of a merged access count at its first part. */
struct wg_cost wg_count_merged_wavefronts(const uint64_t addresses[WG_LANES], uint32_t lanes,
                                          uint32_t size, struct wg_neighbours neighbours);
