/* The sentences about a whole profile, which the terminal and the page share. */
#pragma once

#include "report/profile/profile.h"

/*
 * A line for each file, as "a.cu:7, 12-15", with at most `most` ranges in it. A range has no line
 * that ran. The texts here and below live in `arena`; the caller frees the list.
 */
wg_names wg_remarks_never_ran(const struct wg_profile *profile, size_t most,
                              struct wg_arena *arena);

/* What was counted, and then what is missing or would mislead. */
wg_names wg_remarks_summary(const struct wg_profile *profile, const struct wg_report *report,
                            struct wg_arena *arena);
