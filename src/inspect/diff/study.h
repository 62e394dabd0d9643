/*
 * Reads a routine's instructions in turn, and rewrites their lines so that they do not depend on
 * where code and data lie. It notes the variables that they mention.
 */
#pragma once

#include "inspect/constants.h"
#include "inspect/diff/literals.h"
#include "inspect/diff/mentions.h"

enum {
    WG_STUDIED_REGISTERS = 256
};

/* An instruction that puts a plain number in a register, which may turn out to be an address. */
struct wg_number_load {
    struct wg_line *line;
    uint64_t number;
};

struct wg_study {
    struct wg_mentions variables;
    const struct wg_constants *constants;
    struct wg_arena *arena;
    bool indexes_constants;

    /* The current routine. */
    const struct wg_routine *routine;
    struct wg_literals *literals;
    struct wg_number_load held[2][WG_STUDIED_REGISTERS]; /* by each R and UR */
    WG_ARRAY(struct wg_number_load) since_call;
    uint64_t counter_read_at; /* by an LEPC since the last call; else WG_NO_OFFSET */

    /* The current instruction. */
    struct wg_sass_instruction instruction;
    struct wg_line *line;
};

void wg_study_enter(struct wg_study *self, const struct wg_routine *routine);

/*
 * Of the current instruction; `next` is the offset of the one after it. This may also rewrite an
 * earlier line of the routine, so those must stay where they are.
 */
void wg_study_instruction(struct wg_study *self, uint64_t next);
