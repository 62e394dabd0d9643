/* What is sure of integers and of addresses in variables: their least, most and alignment. */
#pragma once

#include "ptx/body.h"

struct wg_ptx_range {
    bool is_known;
    const struct wg_ptx_variable *variable; /* whose address is added to the range, or NULL */
    int64_t least, most;                    /* within 30 bits, so that no sum wraps */
    uint64_t step;                          /* a power of two that divides every value */
};

/* By register. Only those that one instruction writes can be known. */
const struct wg_ptx_range *wg_ptx_find_ranges(const struct wg_ptx_function *function,
                                              struct wg_arena *arena);

/* With its offset. */
struct wg_ptx_range wg_ptx_range_of(const struct wg_ptx_range *ranges,
                                    const struct wg_ptx_operand *operand);
