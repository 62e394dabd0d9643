/* What an expression is worth in a frame. It changes nothing in the program. */
#pragma once

#include "check/debug/expression.h"
#include "check/debug/value.h"

/* The value may point into `arena`. */
enum wg_status wg_evaluate(const struct wg_view_frame *view, const struct wg_expression *expression,
                           struct wg_arena *arena, struct wg_error *err, struct wg_value *out);

/* Likewise, and loads it. */
enum wg_status wg_evaluate_number(const struct wg_view_frame *view,
                                  const struct wg_expression *expression, struct wg_arena *arena,
                                  struct wg_error *err, struct wg_value *out);
