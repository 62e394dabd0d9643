/* A cubin's relocations: the places that the linker or the driver fills with an address. */
#pragma once

#include "base/array.h"
#include "binary/cubin.h"

struct wg_relocation {
    uint32_t section; /* that it changes */
    uint32_t type;
    uint64_t offset;
    const struct wg_cubin_symbol *symbol;
    uint64_t addend; /* 0 if the place itself holds it */
};

typedef WG_ARRAY(struct wg_relocation) wg_relocations;

/* The section that `table` changes; NULL unless it is a table of relocations. */
const struct wg_section *wg_relocated_section(const struct wg_cubin *cubin,
                                              const struct wg_section *table);

/* Adds those of one table. False if it is corrupt. */
bool wg_relocations_read(const struct wg_cubin *cubin, const struct wg_section *table,
                         wg_relocations *out);
