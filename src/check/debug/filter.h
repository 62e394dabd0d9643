/*
 * Rules out lanes at a breakpoint without evaluating its condition for each. It knows the terms of
 * a conjunction that compare a variable, threadIdx or blockIdx with a number.
 */
#pragma once

#include "check/debug/expression.h"
#include "check/debug/thread.h"

struct wg_filter;

/* For the instruction that the frame is at, in any warp. It lives as long as `arena`. */
const struct wg_filter *wg_filter_create(const struct wg_view_frame *view,
                                         const struct wg_expression *condition,
                                         struct wg_arena *arena);

/* Those of the active lanes for which the condition may hold. Thread-safe. */
uint32_t wg_filter_lanes(const struct wg_filter *filter, const struct wg_warp *warp);
