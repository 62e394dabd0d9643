/*
 * What registers will hold in a run of instructions, in terms of what they hold at its start. An
 * address that is only arithmetic on those can be computed, and tested, before the run.
 */
#pragma once

#include "gpu/rewrite/bounds.h"

enum {
    WG_MOST_INPUTS = 4
};

struct wg_value {
    const struct wg_ptx_instruction *maker;  /* NULL if it is there at the start */
    const struct wg_ptx_operand *operand;    /* that holds it */
    struct wg_value *inputs[WG_MOST_INPUTS]; /* of the maker; NULL for those that are no register */
    bool is_early;                           /* it can be computed at the start */
    struct wg_value *base;                   /* it is that plus `offset`; may be itself */
    int64_t offset;
    bool has_provenance; /* its bounds are known at the start */
    struct wg_provenance provenance;
    const char *name; /* once it was computed early; or what a register is supposed to hold */
    uint32_t run, supposition;
    unsigned course; /* private to loops.c */
};

struct wg_values {
    struct wg_writer *writer;
    struct wg_value **by_register;
    uint32_t run;
    uint32_t supposition; /* raising it forgets every value's name */
};

void wg_values_start(struct wg_values *values, struct wg_writer *writer);

/* Begins another run. */
static inline void wg_values_forget(struct wg_values *values)
{
    values->run++;
}

/* NULL for no operand. */
struct wg_value *wg_value_of(struct wg_values *values, const struct wg_ptx_instruction *user,
                             const struct wg_ptx_operand *operand);

/* Takes in the next instruction of the run. */
void wg_values_step(struct wg_values *values, const struct wg_ptx_instruction *instruction);

/* Computes an early value, unless that was done, and gives its name. "" for NULL. */
const char *wg_value_compute(struct wg_values *values, struct wg_value *value);
