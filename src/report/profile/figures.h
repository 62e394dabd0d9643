/* The columns of a profile's tables, which the terminal and the page share, and their numbers. */
#pragma once

#include "report/profile/profile.h"

enum wg_profile_column {
    WG_COLUMN_INSTRUCTIONS,
    WG_COLUMN_LANES,
    WG_COLUMN_SECTORS,
    WG_COLUMN_IDEAL,
    WG_COLUMN_CONFLICTS,
    WG_COLUMN_LOCAL,
    WG_COLUMN_ATOMICS,
    WG_PROFILE_COLUMN_COUNT
};

const char *wg_column_heading(enum wg_profile_column column);
const char *wg_column_meaning(enum wg_profile_column column);

/* The lanes' value is their sum, and their text their mean. A zero's text is empty. */
uint64_t wg_column_value(enum wg_profile_column column, const uint64_t counts[WG_COUNTER_COUNT]);
const char *wg_column_text(enum wg_profile_column column, const uint64_t counts[WG_COUNTER_COUNT],
                           struct wg_arena *arena);

/* Whether any kernel has something to show in it. */
bool wg_column_is_used(enum wg_profile_column column, const struct wg_profile *profile);

/* "1,024" */
const char *wg_figure_count(struct wg_arena *arena, uint64_t count);

/* "4" or "4.5" */
const char *wg_figure_mean(struct wg_arena *arena, uint64_t sum, uint64_t count);
