/* The types and enumerators of a unit, by the names that a user gives them. Not thread-safe. */
#pragma once

#include "base/error.h"
#include "ptx/dwarf.h"

/*
 * The name may leave out any outer scopes. `out` is NULL if nothing has it. It fails if enumerators
 * of different values fit equally well.
 */
enum wg_status wg_type_names_find(const struct wg_dwarf *dwarf, const char *name,
                                  struct wg_error *err, const struct wg_die **out);
