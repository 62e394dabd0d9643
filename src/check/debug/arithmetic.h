/* C's operators and conversions, on values that are loaded. */
#pragma once

#include "check/debug/value.h"

bool wg_number_is_true(struct wg_value number);
struct wg_value wg_number_convert(struct wg_value number, const struct wg_type *type);

/* Marks are as in check/debug/expression.h. Integers wrap around. */
enum wg_status wg_number_unary(int mark, struct wg_value a, struct wg_error *err,
                               struct wg_value *out);
enum wg_status wg_number_binary(int mark, struct wg_value a, struct wg_value b,
                                struct wg_error *err, struct wg_value *out);
