#include "base/spelling.h"

#include <stdio.h>

enum {
    LONGEST_NAME = 40,
    SHORTEST_ABBREVIATION = 3,
};

size_t wg_spelling_distance(struct wg_view typed, const char *name)
{
    size_t length = strlen(name), edits[LONGEST_NAME + 1][LONGEST_NAME + 1];
    if (typed.length > LONGEST_NAME || length > LONGEST_NAME)
        return SIZE_MAX;
    for (size_t i = 0; i <= typed.length; i++) {
        for (size_t j = 0; j <= length; j++) {
            size_t least = i + j;
            if (i && j) {
                least = WG_MIN(edits[i - 1][j], edits[i][j - 1]) + 1;
                size_t replacing =
                    edits[i - 1][j - 1] + !!strncasecmp(typed.data + i - 1, name + j - 1, 1);
                least = WG_MIN(least, replacing);
            }
            if (i > 1 && j > 1 && !strncasecmp(typed.data + i - 1, name + j - 2, 1) &&
                !strncasecmp(typed.data + i - 2, name + j - 1, 1))
                least = WG_MIN(least, edits[i - 2][j - 2] + 1);
            edits[i][j] = least;
        }
    }
    return edits[typed.length][length];
}

/* Whether one is the start of the other, as --supp and --suppressions are to --suppress. */
static bool start_alike(struct wg_view typed, const char *name)
{
    size_t length = WG_MIN(typed.length, strlen(name));
    return length >= SHORTEST_ABBREVIATION && strncasecmp(typed.data, name, length) == 0;
}

void wg_guess_consider(struct wg_guess *guess, const char *name)
{
    struct wg_view typed = guess->typed;
    while (typed.length && *typed.data == '-')
        typed = (struct wg_view){typed.data + 1, typed.length - 1};
    const char *letters = name + strspn(name, "-");

    size_t edits = wg_spelling_distance(typed, letters);
    /* One edit turns any single letter into any other. */
    bool is_slip = edits <= 1 + typed.length / 6 && edits < WG_MIN(typed.length, strlen(letters));
    if ((is_slip || start_alike(typed, letters)) && (!guess->name || edits < guess->edits)) {
        guess->name = name;
        guess->edits = edits;
    }
}

struct wg_hint wg_guess_hint(const struct wg_guess *guess, const char *prefix)
{
    struct wg_hint hint = {""};
    if (guess->name)
        snprintf(hint.text, sizeof hint.text, " (did you mean %s%s?)", prefix, guess->name);
    return hint;
}

struct wg_hint wg_hint_among(struct wg_view typed, const char *choices, const char *prefix)
{
    struct wg_text copy = {0};
    wg_text_add(&copy, choices);
    struct wg_guess guess = {.typed = typed};
    for (char *rest = copy.data, *choice; (choice = strsep(&rest, " ,|"));)
        wg_guess_consider(&guess, choice);
    struct wg_hint hint = wg_guess_hint(&guess, prefix);
    wg_text_clear(&copy);
    return hint;
}

const char *wg_hint_at_building(const char *path)
{
    const char *ending = path ? strrchr(path, '.') : NULL;
    return ending && strcmp(ending, ".cu") == 0
               ? "; it is source, so build it first, with nvcc -lineinfo -g"
               : "";
}
