/* The debug sections of a unit, which PTX spells out as lists of numbers and names. */
#pragma once

#include "base/array.h"
#include "ptx/module.h"

/* The labels and variables that a unit's sections name, in the order that they were met. */
typedef WG_ARRAY(const char *) wg_ptx_names;

/* A 64-bit word that names one holds its number, from 1, above the offset from it. */
enum {
    WG_PTX_NAME_SHIFT = 32
};

/* The bytes and the names live as long as `arena`. A section that is absent gives none. */
enum wg_status wg_ptx_assemble(const struct wg_ptx_unit *unit, enum wg_ptx_section section,
                               wg_ptx_names *names, struct wg_arena *arena, struct wg_error *err,
                               struct wg_bytes *out);
