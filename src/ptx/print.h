/*
 * Writes PTX, from bodies that were parsed with keeps_all. What it writes has no nested blocks, so
 * its names are new: register 5 is %r5, the label of instruction 5 is $L5, and a body's variables
 * end in their index. It has no line information either.
 */
#pragma once

#include "ptx/body.h"

void wg_ptx_print_name(const struct wg_ptx_variable *variable, struct wg_text *out);

/* Such as ".shared .align 4 .b8 tile$0[1024]". It has no initialiser and no semicolon. */
void wg_ptx_print_declaration(const struct wg_ptx_variable *variable, struct wg_text *out);

/* An operand of kind WG_PTX_SPECIAL can stand for any name. */
void wg_ptx_print_operand(const struct wg_ptx_operand *operand, struct wg_text *out);

/* With its semicolon and newline. */
void wg_ptx_print_instruction(const struct wg_ptx_instruction *instruction, struct wg_text *out);

/* Copies whole statements, but leaves out what is for debuggers. */
void wg_ptx_print_without_debug(struct wg_view text, struct wg_text *out);
