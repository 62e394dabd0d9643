/*
 * An address that moves by the same step in each turn of a loop is in bounds if it is so in the
 * first turn and the last. That is tested once, before the loop, which then runs as it was.
 * This is done for loops that are one basic block, as the innermost ones mostly are.
 */
#pragma once

#include "gpu/rewrite/values.h"

struct wg_loop_test {
    const char *passes;    /* a predicate; NULL if nothing was tested */
    const bool *is_tested; /* by the instruction of the block */
};

/* Writes the test, if the block is such a loop. `stays_rolled`: a pragma keeps it as it is. */
struct wg_loop_test wg_test_loop(struct wg_values *values, const struct wg_ptx_block *block,
                                 bool stays_rolled);
