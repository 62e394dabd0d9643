#include "program/names.h"

#include "base/map.h"
#include "base/text.h"
#include "program/brief_name.h"

#include <stdlib.h>

const char *wg_name_full(struct wg_arena *arena, const char *symbol)
{
    return wg_demangle(arena, symbol);
}

/* With -G, a constant that nvcc makes for a function is "FUNCTION$1". Gives "$1", or else "". */
static const char *constant_number(const char *symbol)
{
    const char *sign = strrchr(symbol, '$');
    bool is_number = sign && sign[1] && !sign[1 + strspn(sign + 1, "0123456789")];
    return is_number && wg_starts_with(symbol, "_Z") ? sign : "";
}

const char *wg_name_brief(struct wg_arena *arena, const char *symbol)
{
    const char *number = constant_number(symbol);
    struct wg_naming naming = {
        .symbol = *number ? wg_arena_strndup(arena, symbol, (size_t)(number - symbol)) : symbol};
    wg_names_shorten(arena, &naming, 1);
    return *number ? wg_arena_printf(arena, "%s%s", naming.short_name, number) : naming.short_name;
}

bool wg_name_is_library(const char *symbol)
{
    struct wg_arena scratch = {0};
    bool is_library = wg_term_is_library(wg_demangle_terms(&scratch, symbol));
    wg_arena_clear(&scratch);
    return is_library;
}

bool wg_name_is_users_functor(const char *symbol)
{
    struct wg_arena scratch = {0};
    const struct wg_term *root = wg_demangle_terms(&scratch, symbol);
    bool is_functor = strcmp(root->text, "operator()") == 0 && !wg_term_is_library(root);
    wg_arena_clear(&scratch);
    return is_functor;
}

struct entry {
    struct wg_naming *naming;
    struct wg_term *root;
    const char *name;
    bool is_stuck; /* none of its terms tells it from its namesakes */
};

/*
 * Breaking a tie. The trees of the tied symbols are walked side by side; a column is the term that
 * each has at one place, or NULL. Of the columns that differ, the best one is revealed.
 */
struct tie {
    size_t count;
    struct wg_term **best;
    unsigned best_distance;
    size_t best_variety; /* 0 until a column is found */
};

/* How far from the name a term is that must be revealed, by its role. */
static const unsigned distances[WG_TERM_ROLES] = {
    [WG_TERM_SCOPE] = 1, [WG_TERM_NUMBER] = 4, [WG_TERM_ARGUMENT] = 5, [WG_TERM_PARAMETER] = 40};

static struct wg_term **new_column(size_t count)
{
    return wg_alloc(count, sizeof(struct wg_term *));
}

static uint64_t label_of(const struct wg_term *term)
{
    if (!term)
        return 0;
    return wg_hash(wg_hash(0, term->text, strlen(term->text)), term->suffix, strlen(term->suffix));
}

static int compare_labels(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return WG_COMPARE(first, second);
}

static size_t count_variety(struct wg_term *const *column, size_t count)
{
    uint64_t *labels = wg_alloc(count, sizeof *labels);
    for (size_t i = 0; i < count; i++)
        labels[i] = label_of(column[i]);
    qsort(labels, count, sizeof *labels, compare_labels);
    size_t variety = 1;
    for (size_t i = 1; i < count; i++)
        variety += labels[i] != labels[i - 1];
    free(labels);
    return variety;
}

static void search_children(struct tie *tie, struct wg_term *const *column, unsigned distance);

static void search_column(struct tie *tie, struct wg_term *const *column, unsigned distance)
{
    size_t variety = count_variety(column, tie->count);
    bool is_shown = true;
    for (size_t i = 0; i < tie->count; i++)
        is_shown &= !column[i] || column[i]->is_shown;
    if (variety == 1 || is_shown) {
        search_children(tie, column, is_shown ? distance / 2 : distance);
    } else if (!tie->best_variety || distance < tie->best_distance ||
               (distance == tie->best_distance && variety > tie->best_variety)) {
        memcpy(tie->best, column, tie->count * sizeof(struct wg_term *));
        tie->best_distance = distance;
        tie->best_variety = variety;
    }
}

static void search_children(struct tie *tie, struct wg_term *const *column, unsigned distance)
{
    struct wg_term **children = new_column(tie->count);
    for (enum wg_term_role role = 0; role < WG_TERM_ROLES; role++) {
        for (bool is_first = true;; is_first = false) {
            bool has_any = false;
            for (size_t i = 0; i < tie->count; i++) {
                if (is_first)
                    children[i] = column[i] ? column[i]->children[role] : NULL;
                else if (children[i])
                    children[i] = children[i]->next;
                has_any |= children[i] != NULL;
            }
            if (!has_any)
                break;
            search_column(tie, children, distance + distances[role]);
        }
    }
    free(children);
}

/* Where two lambdas were written says more than the types that a library counts them in. */
static void search_own_arguments(struct tie *tie, struct wg_term *const *roots)
{
    wg_terms *shown = wg_alloc(tie->count, sizeof *shown);
    struct wg_term **column = new_column(tie->count);
    for (size_t i = 0; i < tie->count; i++)
        wg_brief_name_arguments(roots[i], &shown[i]);
    for (size_t nth = shown->count; nth-- > 0;) {
        for (size_t i = 0; i < tie->count; i++)
            column[i] = nth < shown[i].count ? shown[i].items[nth] : NULL;
        if (!wg_term_is_library(shown->items[nth]))
            search_children(tie, column, 0);
    }
    for (size_t i = 0; i < tie->count; i++)
        free(shown[i].items);
    free(shown);
    free(column);
}

static void write_name(struct wg_arena *scratch, struct entry *entry)
{
    struct wg_text text = {0};
    wg_brief_name_write(entry->root, &text);
    entry->name = wg_arena_strdup(scratch, wg_text_string(&text));
    wg_text_clear(&text);
}

static bool break_tie(struct wg_arena *scratch, struct entry *tied, size_t count)
{
    struct wg_term **roots = new_column(count);
    struct tie tie = {.count = count, .best = new_column(count)};
    bool is_stuck = true;
    for (size_t i = 0; i < count; i++) {
        roots[i] = tied[i].root;
        is_stuck &= tied[i].is_stuck;
    }
    if (!is_stuck)
        search_own_arguments(&tie, roots);
    if (!is_stuck && !tie.best_variety)
        search_children(&tie, roots, 0);
    for (size_t i = 0; i < count; i++) {
        tied[i].is_stuck = !tie.best_variety;
        if (tie.best[i]) {
            wg_brief_name_reveal(tie.best[i]);
            write_name(scratch, &tied[i]);
        }
    }
    free(roots);
    free(tie.best);
    return tie.best_variety != 0;
}

static int compare_entries(const void *a, const void *b)
{
    const struct entry *first = a, *second = b;
    int order = strcmp(first->name, second->name);
    return order ? order : WG_COMPARE(first->naming, second->naming);
}

/* How many entries, from the first on, have its name. */
static size_t count_tied(const struct entry *entries, size_t count)
{
    size_t tied = 1;
    while (tied < count && strcmp(entries[tied].name, entries[0].name) == 0)
        tied++;
    return tied;
}

/* Each round reveals a term, so this ends. */
static void break_ties(struct wg_arena *scratch, struct entry *entries, size_t count)
{
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        qsort(entries, count, sizeof *entries, compare_entries);
        for (size_t first = 0, tied; first < count; first += tied) {
            tied = count_tied(entries + first, count - first);
            has_changed |= tied > 1 && break_tie(scratch, entries + first, tied);
        }
    }
}

/* False if the name was taken. */
static bool claim(struct wg_map *taken, const char *name)
{
    void **slot = wg_map_slot(taken, name, strlen(name));
    bool was_free = !*slot;
    *slot = taken;
    return was_free;
}

/* Hides an argument if the name is too long, and stays unique without it. */
static void shed(struct wg_arena *scratch, struct entry *entry, struct wg_term *term,
                 struct wg_map *taken)
{
    const char *before = entry->name;
    if (strlen(before) <= WG_LONGEST_NAME)
        return;
    term->is_shown = false;
    write_name(scratch, entry);
    if (!claim(taken, entry->name)) {
        term->is_shown = true;
        entry->name = before;
    }
}

/* Those that broke a tie go last. */
static void shed_arguments(struct wg_arena *scratch, struct entry *entry, struct wg_map *taken)
{
    wg_terms arguments = {0};
    wg_brief_name_spare_arguments(entry->root, &arguments);
    for (int is_tiebreak = 0; is_tiebreak <= 1; is_tiebreak++)
        for (size_t i = 0; i < arguments.count; i++)
            if (arguments.items[i]->is_tiebreak == is_tiebreak)
                shed(scratch, entry, arguments.items[i], taken);
    free(arguments.items);
}

static void shorten_long_names(struct wg_arena *scratch, struct entry *entries, size_t count)
{
    struct wg_map taken = {0};
    for (size_t i = 0; i < count; i++)
        claim(&taken, entries[i].name);
    for (size_t i = 0; i < count; i++)
        if (strlen(entries[i].name) > WG_LONGEST_NAME && !entries[i].is_stuck)
            shed_arguments(scratch, &entries[i], &taken);
    wg_map_clear(&taken);
}

static const char *file_name(const struct entry *entry)
{
    return entry->naming->file ? basename(entry->naming->file) : "";
}

static bool files_differ(const struct entry *tied, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!*file_name(&tied[i]) || strlen(file_name(&tied[i])) > WG_LONGEST_NAME / 2)
            return false;
        for (size_t j = 0; j < i; j++)
            if (strcmp(file_name(&tied[i]), file_name(&tied[j])) == 0)
                return false;
    }
    return true;
}

/* The last resort: "name@file.cu", or "name#2". */
static void mark_tied(struct wg_arena *arena, const struct entry *tied, size_t count,
                      struct wg_map *taken)
{
    bool by_file = files_differ(tied, count);
    for (size_t i = 0, number = 0; i < count; i++) {
        const char *name = NULL;
        for (bool is_first = true; !name || !claim(taken, name); is_first = false) {
            const char *mark = by_file && is_first
                                   ? wg_arena_printf(arena, "@%s", file_name(&tied[i]))
                                   : wg_arena_printf(arena, "#%zu", ++number);
            const char *stem =
                wg_brief_name_fit(arena, tied[i].name, WG_LONGEST_NAME - strlen(mark));
            name = wg_arena_printf(arena, "%s%s", stem, mark);
        }
        tied[i].naming->short_name = name;
    }
}

static void settle_names(struct wg_arena *arena, struct entry *entries, size_t count)
{
    struct wg_map taken = {0};
    for (size_t i = 0; i < count; i++) {
        const char *name = wg_brief_name_fit(arena, entries[i].name, WG_LONGEST_NAME);
        entries[i].naming->short_name = entries[i].name = name;
        claim(&taken, name);
    }
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t first = 0, tied; first < count; first += tied) {
        tied = count_tied(entries + first, count - first);
        if (tied > 1)
            mark_tied(arena, entries + first, tied, &taken);
    }
    wg_map_clear(&taken);
}

void wg_names_shorten(struct wg_arena *arena, struct wg_naming *namings, size_t count)
{
    struct wg_arena scratch = {0};
    struct entry *entries = wg_arena_alloc(&scratch, count, sizeof *entries);
    for (size_t i = 0; i < count; i++) {
        entries[i].naming = &namings[i];
        entries[i].root = wg_demangle_terms(&scratch, namings[i].symbol);
        wg_brief_name_pick(entries[i].root);
        write_name(&scratch, &entries[i]);
    }
    break_ties(&scratch, entries, count);
    shorten_long_names(&scratch, entries, count);
    settle_names(arena, entries, count);
    wg_arena_clear(&scratch);
}
