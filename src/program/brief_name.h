/*
 * A brief name shows some of a symbol's terms and hides the rest. A hidden term is transparent:
 * what is shown inside it moves up into the arguments of the nearest term that is shown. That is
 * how a user's functor comes out of six layers of a library's templates.
 */
#pragma once

#include "base/array.h"
#include "base/text.h"
#include "program/demangle.h"

enum {
    WG_LONGEST_NAME = 80
};

bool wg_term_is_library(const struct wg_term *term);

/* Shows what a reader needs to recognise the symbol. */
void wg_brief_name_pick(struct wg_term *root);

/* Shows a term to break a tie, and whatever else it takes for that to read well. */
void wg_brief_name_reveal(struct wg_term *term);

typedef WG_ARRAY(struct wg_term *) wg_terms;

/* Adds the arguments that are shown, as they can best be spared: last first, inner before outer. */
void wg_brief_name_arguments(const struct wg_term *root, wg_terms *out);

/* Likewise to an empty list, but for the one that says most: the user's functor, if any. */
void wg_brief_name_spare_arguments(const struct wg_term *root, wg_terms *out);

/* Replaces the text in `out`. */
void wg_brief_name_write(const struct wg_term *root, struct wg_text *out);

/* Cuts the middle out of a name that is longer than `limit`. */
const char *wg_brief_name_fit(struct wg_arena *arena, const char *name, size_t limit);
