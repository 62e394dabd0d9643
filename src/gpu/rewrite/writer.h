/*
 * A function while it is written. What runs when all is well goes into one text, and what runs when
 * a test fails goes into another, which follows the first. Names last as long as the writer.
 */
#pragma once

#include "gpu/rewrite/plan.h"
#include "gpu/state.h"

struct wg_writer {
    const struct wg_plans *plans;
    const struct wg_plan *plan;
    const struct wg_ptx_body *body;
    struct wg_text hot, cold;
    struct wg_text *out;                  /* one of those */
    WG_ARRAY(enum wg_ptx_type) registers; /* the body's, and then ours */
    unsigned label_count;
    struct wg_bounds *shadows; /* by register */
    const char *callers;       /* the word of them that the function was given, or "0" */
    struct wg_arena arena;

    /* Private to calls.c. */
    WG_ARRAY(const struct wg_ptx_instruction *) argument_stores;
    struct wg_print_sites *print_sites;
    const struct wg_ptx_instruction
        *allocation; /* a call of malloc whose result is yet to be read */
    const char *allocated_size;
};

/* Adds an instruction, and gives it its semicolon. */
void wg_write(struct wg_writer *writer, const char *format, ...) WG_PRINTF(2, 3);

/* Adds `opcode.type result, operands` with a new register for the result, which it gives. */
const char *wg_compute(struct wg_writer *writer, enum wg_ptx_type result, const char *opcode,
                       const char *operands, ...) WG_PRINTF(4, 5);

const char *wg_new_register(struct wg_writer *writer, enum wg_ptx_type type);

/* Without the brackets and the offset that it may have. */
const char *wg_name_of(struct wg_writer *writer, const struct wg_ptx_operand *operand);

/* Goes on in the cold text, for threads whose predicate is false. Gives a label for the way back.
 */
const char *wg_enter_cold(struct wg_writer *writer, const char *unless);

/* Jumps to the label, and goes on in the hot text, where the caller is to place it. */
void wg_leave_cold(struct wg_writer *writer, const char *label);

const char *wg_new_label(struct wg_writer *writer);
void wg_place_label(struct wg_writer *writer, const char *label);

/* The two words that tell the host of an instruction: see gpu/state.h. */
uint32_t wg_site(const struct wg_ptx_instruction *instruction, unsigned mode, unsigned space);
uint32_t wg_size_word(const struct wg_ptx_instruction *instruction, uint32_t size);
