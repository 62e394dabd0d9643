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

/* By register: whether it is computed from what was read, other than a kernel's parameters. */
const bool *wg_ptx_find_loaded(const struct wg_ptx_function *function, struct wg_arena *arena);
