/*
 * Names and types for a build with no DWARF, from the symbol and from the source text. A guess that
 * does not fit the PTX is dropped, for a name such as arg0 or for raw words.
 */
#pragma once

#include "check/debug/symbols.h"
#include "check/debug/types.h"

struct wg_declaration {
    const char *name;
    const struct wg_type *type;
};

/* By parameter, without the results. They live as long as the process. */
const struct wg_declaration *wg_declared_parameters(const struct wg_symbols *symbols);

/* Of a shared, global or constant variable that the function can see. */
const struct wg_type *wg_declared_type(const struct wg_symbols *symbols,
                                       const struct wg_ptx_variable *variable);
