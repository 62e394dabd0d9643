/* Adds steps to a sieve: C's operators, as check/debug/arithmetic.h has them, for whole warps. */
#pragma once

#include "check/debug/sieve_steps.h"

struct wg_sieve_builder {
    struct wg_arena *arena;
    WG_ARRAY(struct wg_sieve_step) steps;
    uint32_t used_rows;
    unsigned depth;
    bool is_overfull; /* it ran out of rows or of depth, so its steps must not run */
};

/* A number in each lane. Whatever takes one as an argument uses it up. */
struct wg_sieve_number {
    const struct wg_type *type;
    struct wg_sieve_row row;
};

struct wg_sieve_number wg_sieve_constant(struct wg_sieve_builder *builder, struct wg_value value);

/* Gives the step a row, and releases those that it reads. `b`, or both, may be zero. */
struct wg_sieve_number wg_sieve_emit(struct wg_sieve_builder *builder, struct wg_sieve_step step,
                                     const struct wg_type *type, struct wg_sieve_number a,
                                     struct wg_sieve_number b);

void wg_sieve_release(struct wg_sieve_builder *builder, struct wg_sieve_number used);

/* A step that reads a scalar, whole unless it has a size, and those that make a number of it. */
struct wg_sieve_number wg_sieve_read(struct wg_sieve_builder *builder, struct wg_sieve_step step,
                                     const struct wg_type *type, struct wg_sieve_number address);

struct wg_sieve_number wg_sieve_convert(struct wg_sieve_builder *builder, struct wg_sieve_number a,
                                        const struct wg_type *type);

/* These leave the result in `a`. False if the operator is not for such operands. */
bool wg_sieve_unary(struct wg_sieve_builder *builder, int mark, struct wg_sieve_number *a);
bool wg_sieve_binary(struct wg_sieve_builder *builder, int mark, struct wg_sieve_number *a,
                     struct wg_sieve_number b);

/* An IF or UNLESS, which does not use up the truth. Gives its index. */
size_t wg_sieve_branch(struct wg_sieve_builder *builder, enum wg_sieve_action action,
                       struct wg_sieve_number truth);
struct wg_sieve_number wg_sieve_join(struct wg_sieve_builder *builder, struct wg_sieve_number a,
                                     struct wg_sieve_number b);
