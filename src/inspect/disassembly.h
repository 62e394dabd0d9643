/* A routine's machine code made fit to read: with labels and names, and each instruction's origin.
 */
#pragma once

#include "inspect/constants.h"

struct wg_listed_instruction {
    uint64_t offset;   /* in its section */
    const char *label; /* NULL unless something branches to it */
    const char *text;
    bool is_known;
    bool is_padding;              /* which never runs, and so has no origin */
    uint32_t ptx_line;            /* of the listing; 0 if unknown */
    struct wg_source_stack stack; /* may be empty */
};

/* In the order in which they lie. */
struct wg_disassembly {
    struct wg_listed_instruction *instructions;
    size_t count;
};

/* It lives as long as `arena`. */
struct wg_disassembly wg_disassemble(const struct wg_constants *constants,
                                     const struct wg_routine *routine, struct wg_arena *arena);
