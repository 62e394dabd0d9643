/*
 * A breakpoint's condition, compiled for one instruction into steps that do all lanes of a warp at
 * once. It only rules lanes out. Those that come to a part which could not be compiled, or which
 * fails for them, are left for check/debug/evaluate.h to judge.
 */
#pragma once

#include "check/debug/expression.h"
#include "check/debug/thread.h"

struct wg_sieve;

/*
 * For the instruction that the frame is at, in any warp. It lives as long as `arena`. If `sibling`
 * has the same steps, that is given again, so that a warp need not fail the test twice.
 */
const struct wg_sieve *wg_sieve_compile(const struct wg_view_frame *view,
                                        const struct wg_expression *condition,
                                        const struct wg_sieve *sibling, struct wg_arena *arena);

/* Those of the active lanes for which the condition may hold or fail. Thread-safe. */
uint32_t wg_sieve_lanes(const struct wg_sieve *sieve, struct wg_warp *warp);

/* Its name as a test: see wg_debug_has_failed. */
uint32_t wg_sieve_id(const struct wg_sieve *sieve);
