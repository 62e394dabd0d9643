/* Fills the registers that hold parameters, special values and what is made of them. */
#pragma once

#include "cpu/kernel.h"

/*
 * Fills those of one scope, in the banks `of` a warp; the launch's must come first. For a thread's
 * scope, `where` has the warp's first thread.
 */
void wg_run_prologue(const struct wg_kernel *kernel, enum wg_special_scope scope,
                     const struct wg_whereabouts *where, const struct wg_lanes *of);

/* Makes a whole register of one value. */
void wg_broadcast(uint64_t value, enum wg_shape shape, void *out);
