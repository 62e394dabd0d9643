/*
 * Unrolled loops and structs give several loads from one address register. The first of them leads:
 * it finds how the lanes lie, and leaves that for those that follow. Between them is nothing at
 * which the warp could turn to another path.
 */
#pragma once

#include <stdint.h>

/* The variant of a plain load of a word is the number of a lead, and one of the two flags. */
enum {
    WG_LEAD_COUNT = 4,
    WG_LEADS = 4,
    WG_FOLLOWS = 8,
};

struct wg_lead {
    const struct wg_recent *object;
    uint64_t offsets[2]; /* of the runs, for an op whose own offset is 0 */
    /* So many of an op's own offsets, from the least on, keep the runs in the object. */
    uint64_t least, count;
    uint32_t pattern;
};
