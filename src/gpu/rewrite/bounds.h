/* Gives pointers their bounds: from a variable's size, a look-up, or the pointer that they copy. */
#pragma once

#include "gpu/rewrite/writer.h"

/* Where a pointer's bounds are to be had. */
struct wg_provenance {
    struct wg_ptx_root root;
    uint32_t shadowed; /* if the root varies, the register whose shadow has them */
};

struct wg_provenance wg_provenance_of(const struct wg_writer *writer,
                                      const struct wg_ptx_instruction *user,
                                      const struct wg_ptx_operand *pointer);

/* Those of a pointer that is in no register, or that nothing is known of, let everything pass. */
struct wg_bounds wg_bounds_from(struct wg_writer *writer, struct wg_provenance provenance);

/* Of a variable, in its own space: a 64-bit register, a 32-bit operand, and a 64-bit operand. */
const char *wg_variable_start(struct wg_writer *writer, struct wg_ptx_root root);
const char *wg_variable_size(struct wg_writer *writer, struct wg_ptx_root root);
const char *wg_variable_root(struct wg_writer *writer, struct wg_ptx_root root);

/* Gives registers to the function's shadows and given pointers. */
void wg_bounds_prepare(struct wg_writer *writer);

/* Finds those of the given pointers that are due at the start of a block. */
void wg_bounds_enter_block(struct wg_writer *writer, uint32_t block);

/* Brings the shadows up to date with instructions that were written. */
void wg_bounds_follow(struct wg_writer *writer, const struct wg_ptx_instruction *first,
                      const struct wg_ptx_instruction *end);

/* Marks, by register, what that will read of an instruction's, and so must not change before. */
void wg_bounds_mark_needs(const struct wg_writer *writer,
                          const struct wg_ptx_instruction *instruction, uint32_t *marks,
                          uint32_t mark);
