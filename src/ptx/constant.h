/* Literals and constant expressions. Private to src/ptx. */
#pragma once

#include "ptx/body.h"
#include "ptx/lexer.h"

bool wg_ptx_at_constant(const struct wg_lexer *lexer);

/* Gives an operand of kind WG_PTX_INTEGER, WG_PTX_SINGLE or WG_PTX_DOUBLE. */
enum wg_status wg_ptx_parse_constant(struct wg_lexer *lexer, struct wg_ptx_operand *out);

/* An integer that fits 32 bits, with no operators: a size, a count or a line. */
enum wg_status wg_ptx_parse_count(struct wg_lexer *lexer, uint32_t *out);

/* What is added to a name, as in name+4; 0 if nothing is. */
enum wg_status wg_ptx_parse_offset(struct wg_lexer *lexer, int64_t *out);
