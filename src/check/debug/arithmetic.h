/* C's operators and conversions, on values that are loaded. */
#pragma once

#include "check/debug/value.h"

/* `b` is not 0. */
static inline uint64_t wg_integer_quotient(uint64_t a, uint64_t b, bool is_signed)
{
    if (!is_signed)
        return a / b;
    return b == UINT64_MAX ? 0 - a : (uint64_t)((int64_t)a / (int64_t)b);
}

bool wg_number_is_true(struct wg_value number);
struct wg_value wg_number_convert(struct wg_value number, const struct wg_type *type);

/* The types in which C computes. A pointer counts as an unsigned integer. */
const struct wg_type *wg_number_promoted(const struct wg_type *type);
const struct wg_type *wg_number_common_type(const struct wg_type *a, const struct wg_type *b);

/* What ?: converts its alternatives to; NULL if it leaves them as they are. */
const struct wg_type *wg_number_choice_type(const struct wg_type *a, const struct wg_type *b);

/* Marks are as in check/debug/expression.h. Integers wrap around. */
enum wg_status wg_number_unary(int mark, struct wg_value a, struct wg_error *err,
                               struct wg_value *out);
enum wg_status wg_number_binary(int mark, struct wg_value a, struct wg_value b,
                                struct wg_error *err, struct wg_value *out);
