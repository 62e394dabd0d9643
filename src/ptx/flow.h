/* The control flow of a body. */
#pragma once

#include "ptx/body.h"

#define WG_PTX_NOWHERE UINT32_MAX

/*
 * For each instruction that can send lanes different ways, the index of the one where they meet
 * again: its immediate post-dominator. WG_PTX_NOWHERE for others, and where they never meet.
 *
 * As on hardware, lanes that return early or trap are not waited for, so the paths that they take
 * do not count. The caller frees the array.
 */
uint32_t *wg_ptx_find_joins(const struct wg_ptx_body *body);

/* The labels that an instruction can jump to, and how many; none unless it is a branch. */
const struct wg_ptx_operand *wg_ptx_jump_targets(const struct wg_ptx_instruction *instruction,
                                                 size_t *count);

/* The earliest place at or before its own, `index`, that it can jump to; or WG_PTX_NOWHERE. */
uint32_t wg_ptx_jump_back(const struct wg_ptx_instruction *instruction, size_t index);

bool wg_ptx_falls_through(const struct wg_ptx_instruction *instruction);

/* By instruction, and one past the last: whether a jump or an end comes before it, or leads to it.
 */
bool *wg_ptx_find_block_starts(const struct wg_ptx_body *body);
