/* The basic blocks of a body, and which of them every path to another goes through. */
#pragma once

#include "ptx/flow.h"

struct wg_ptx_block {
    uint32_t first, end; /* instructions */
    uint32_t dominator;  /* the immediate one; 0 for the first block, and for those not reached */
    uint32_t rank;       /* a block's dominators have lower ones */
    bool is_in_loop;
};

struct wg_ptx_blocks {
    struct wg_ptx_block *items;
    uint32_t count;
    uint32_t *of_instruction;
};

struct wg_ptx_blocks wg_ptx_find_blocks(const struct wg_ptx_body *body, struct wg_arena *arena);

/* The last block that dominates both. */
uint32_t wg_ptx_common_dominator(const struct wg_ptx_blocks *blocks, uint32_t a, uint32_t b);
