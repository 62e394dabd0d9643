/* Finding the name that a mistyped word was meant to be. */
#pragma once

#include "base/text.h"

/* In edits of one letter, whatever its case; swapping two neighbours is one. SIZE_MAX if long. */
size_t wg_spelling_distance(struct wg_view typed, const char *name);

/* Zero but for `typed`. Dashes at the start of a word do not count. */
struct wg_guess {
    struct wg_view typed;
    const char *name; /* the nearest so far; NULL while none is near */
    size_t edits;
};

/* Of two names as near, the earlier stays. */
void wg_guess_consider(struct wg_guess *guess, const char *name);

struct wg_hint {
    char text[128];
};

/* " (did you mean PREFIXNAME?)", or "" if no name was near. */
struct wg_hint wg_guess_hint(const struct wg_guess *guess, const char *prefix);

/* The hint for a word that is none of `choices`, which spaces, commas or bars set apart. */
struct wg_hint wg_hint_among(struct wg_view typed, const char *choices, const char *prefix);

/* For a file that should have been a built one: what to add to its refusal if it is source, or "".
 */
const char *wg_hint_at_building(const char *path);
