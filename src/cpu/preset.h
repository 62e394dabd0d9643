/* Fills the registers that hold parameters and special values. */
#pragma once

#include "cpu/kernel.h"

/* Those of one scope, in their bank. For a thread's scope, `where` has the warp's first thread. */
void wg_fill_presets(const struct wg_kernel *kernel, enum wg_special_scope scope,
                     const struct wg_whereabouts *where, uint8_t *bank);

/* Makes a whole register of one value. */
void wg_broadcast(uint64_t value, enum wg_shape shape, void *out);
