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
    char text[80];
};

/* " (did you mean PREFIXNAME?)", or "" if no name was near. */
struct wg_hint wg_guess_hint(const struct wg_guess *guess, const char *prefix);
