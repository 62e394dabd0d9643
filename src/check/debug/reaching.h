/*
 * Which of a variable's locations holds at an instruction. nvcc lists them in the order of the
 * text, so that one which begins in a `then` goes on through the `else`. Here they follow the
 * branches.
 */
#pragma once

#include "check/debug/symbols.h"

/*
 * The span that began last on every way to the instruction, or whose value those only copied. NULL
 * if they differ, or one has none.
 */
const struct wg_die_span *wg_reaching_span(const struct wg_symbols *symbols,
                                           const struct wg_die_span *spans, uint32_t instruction);

/* Whether every way to the instruction writes the register. */
bool wg_is_written_before(const struct wg_symbols *symbols, uint32_t index, uint32_t instruction);
