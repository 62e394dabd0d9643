/* What a PTX function says of its source, by DWARF or by line information alone. Not thread-safe.
 */
#pragma once

#include "ptx/body.h"
#include "ptx/dwarf.h"

struct wg_symbols {
    const struct wg_ptx_function *ptx;
    const struct wg_dwarf *dwarf; /* of its unit; NULL if that cannot be read */
    const struct wg_die *die;     /* NULL unless it was built with -G */
    /* By instruction, and for the return after the last. Either may be NULL. */
    const struct wg_die **scopes;
    const struct wg_ptx_position **positions; /* with the calls that were inlined, also under -G */
    struct wg_map labels, registers;          /* by name, one more than the index */
};

/* The function's body is parsed. The result lives as long as the process. */
const struct wg_symbols *wg_symbols_of(const struct wg_ptx_function *function);

/* The instruction that follows a label; UINT32_MAX if there is no such label. */
uint32_t wg_symbols_label(const struct wg_symbols *symbols, const char *name);

/* The index of a register, by its number in DWARF; UINT32_MAX if there is no such register. */
uint32_t wg_symbols_register(const struct wg_symbols *symbols, uint64_t number);

/* Whether the instruction still sets up the function, so that its arguments cannot be seen yet. */
bool wg_symbols_is_prologue(const struct wg_symbols *symbols, uint32_t instruction);

/* Of a function or variable: "scale::operator()". It lives as long as the process. */
const char *wg_symbols_name(const char *symbol);

/* Whether a user would call it so: by its symbol, or with any of its scopes and arguments. */
bool wg_symbols_is_called(const char *symbol, const char *name);

/* Whether the position has no file, or one of the toolkit's or the system's. */
bool wg_symbols_is_library(const struct wg_ptx_position *position);
