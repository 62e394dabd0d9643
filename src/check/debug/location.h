/* Where DWARF says that a variable is. */
#pragma once

#include "check/debug/value.h"

/* Absent also if the description is beyond us. The value may point into `arena`. */
struct wg_value wg_locate_die(const struct wg_view_frame *view, const struct wg_die *variable,
                              struct wg_arena *arena);

/* Some bytes of a variable or parameter of the PTX, as a value of that type. */
struct wg_value wg_locate_variable(const struct wg_view_frame *view,
                                   const struct wg_ptx_variable *variable, uint64_t offset,
                                   const struct wg_type *type);
