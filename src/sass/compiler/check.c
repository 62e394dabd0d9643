/* Whether two rows can fit one word: a search that settles one bit at a time. */
#include "sass/compiler/tables.h"

#include <inttypes.h>

/* A word of which only the bits in `known` are settled. The others are 0 in `value`. */
struct guess {
    wg_sass_bits known, value;
};

enum verdict {
    FAILS,
    HOLDS,
    OPEN,
};

static enum verdict judge(const struct wg_sass_condition *condition, struct guess guess)
{
    wg_sass_bits set = guess.value & condition->mask;
    bool differs = condition->wants_one_bit ? set && !wg_sass_has_one_bit(set)
                                            : ((set ^ condition->value) & guess.known) != 0;
    if (!differs && condition->mask & ~guess.known)
        return OPEN;
    bool is_met = !differs && (set || !condition->wants_one_bit);
    return is_met != condition->is_negated ? HOLDS : FAILS;
}

static bool can_both_fit(const struct wg_sass_row *const rows[2], struct guess guess,
                         wg_sass_bits *example)
{
    wg_sass_bits open = 0;
    for (size_t row = 0; row < 2; row++) {
        for (size_t i = 0; i < rows[row]->other_count; i++) {
            enum verdict verdict = judge(&rows[row]->others[i], guess);
            if (verdict == FAILS)
                return false;
            if (verdict == OPEN)
                open = rows[row]->others[i].mask & ~guess.known;
        }
    }
    *example = guess.value;
    wg_sass_bits bit = open & -open;
    return !open || can_both_fit(rows, (struct guess){guess.known | bit, guess.value}, example) ||
           can_both_fit(rows, (struct guess){guess.known | bit, guess.value | bit}, example);
}

static enum wg_status check_table(const struct wg_sass_file *file,
                                  const struct wg_sass_table *table, struct wg_error *err)
{
    const struct wg_sass_row *rows = table->rows.items;
    for (size_t later = 1; later < table->rows.count; later++) {
        for (const struct wg_sass_row *a = rows, *b = &rows[later]; a < b; a++) {
            if ((a->value ^ b->value) & a->mask & b->mask)
                continue;
            struct guess guess = {a->mask | b->mask, a->value | b->value};
            wg_sass_bits word;
            if (can_both_fit((const struct wg_sass_row *[]){a, b}, guess, &word))
                return wg_sass_fail(err, file, b->line,
                                    "this row and line %u both fit 0x%016" PRIx64 "%016" PRIx64,
                                    a->line, (uint64_t)(word >> 64), (uint64_t)word);
        }
    }
    return WG_OK;
}

enum wg_status wg_sass_file_check(const struct wg_sass_file *file, struct wg_error *err)
{
    for (size_t i = 0; i < file->tables.count; i++)
        WG_TRY(check_table(file, file->tables.items[i], err));
    return WG_OK;
}
