/* Mangled symbols, one a line: each gets a short name of its own. */
#include "fuzz.h"

#include "program/brief_name.h"
#include "program/names.h"

enum {
    MOST_SYMBOLS = 4
};

void fuzz_names(struct wg_bytes input)
{
    char *text = string_of(input), *rest = text;
    struct wg_arena arena = {0};
    struct wg_naming namings[MOST_SYMBOLS];
    size_t count = 0;
    for (const char *symbol; count < MOST_SYMBOLS && (symbol = strsep(&rest, "\n"));) {
        namings[count++] = (struct wg_naming){.symbol = symbol};
        touch_string(wg_name_full(&arena, symbol));
        touch_string(wg_name_brief(&arena, symbol));
    }
    wg_names_shorten(&arena, namings, count);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(strlen(namings[i].short_name) <= WG_LONGEST_NAME);
        for (size_t k = 0; k < i; k++)
            REQUIRE(!are_same_strings(namings[i].short_name, namings[k].short_name));
    }
    wg_arena_clear(&arena);
    free(text);
}
