/* Which values of a body come from which. */
#pragma once

#include "ptx/body.h"

/*
 * Whether an address of `user` is computed, through registers, from a result of `source`. The order
 * of instructions is ignored, which loses little, since compilers write most registers just once.
 */
bool wg_ptx_address_depends_on(const struct wg_ptx_body *body,
                               const struct wg_ptx_instruction *user,
                               const struct wg_ptx_instruction *source);
