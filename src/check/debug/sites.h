/* The instructions of a function at which a breakpoint stops. */
#pragma once

#include "base/array.h"
#include "check/debug/symbols.h"

/* A function, or a line of a file whose path ends so. With no file, a line of the user's own. */
struct wg_source_place {
    const char *function, *file;
    uint32_t line;
};

struct wg_site_spot {
    uint32_t instruction;
    const struct wg_ptx_position
        *position;  /* in its chain of inlined calls, the one that was meant */
    bool is_repeat; /* the line has begun before, so it counts only when it comes from another */
};

typedef WG_ARRAY(struct wg_site_spot) wg_site_spots;

/* The first line with code from that of the place on, if the place is inside; else 0. */
uint32_t wg_sites_nearest_line(const struct wg_symbols *symbols,
                               const struct wg_source_place *place);

/* Replaces the list. */
void wg_sites_find(const struct wg_symbols *symbols, const struct wg_source_place *place,
                   wg_site_spots *out);

/* The position of that line, or function, in a chain of inlined calls; or NULL. */
const struct wg_ptx_position *wg_sites_match(const struct wg_ptx_position *position,
                                             const struct wg_source_place *place);

/* The instruction at which a breakpoint on the function stops. */
uint32_t wg_sites_entry(const struct wg_symbols *symbols);
