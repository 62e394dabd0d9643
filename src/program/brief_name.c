#include "program/brief_name.h"

#include "base/map.h"

#include <stdlib.h>

enum {
    COMFORTABLE_LENGTH = 56 /* which leaves room to break ties */
};

static bool is_one_of(const char *text, const char *const *words)
{
    while (*words && strcmp(text, *words) != 0)
        words++;
    return *words != NULL;
}

bool wg_term_is_library(const struct wg_term *term)
{
    static const char *const namespaces[] = {
        "std",  "__gnu_cxx", "cuda",    "nvcuda", "thrust", "cub",   "cooperative_groups",
        "mgpu", "cute",      "cutlass", "Kokkos", "RAJA",   "Eigen", NULL};
    bool is_scope = term->role == WG_TERM_SCOPE;
    for (; term->children[WG_TERM_SCOPE]; is_scope = true)
        term = term->children[WG_TERM_SCOPE];
    /* The demangler gives the standard's commonest names whole, as in "std::allocator". */
    return (is_scope && is_one_of(term->text, namespaces)) || wg_starts_with(term->text, "std::");
}

/* Writing. */

static void write_term(const struct wg_term *term, struct wg_text *out);

struct argument_list {
    struct wg_text *out;
    bool is_open;
    bool takes_picked, takes_tiebreaks;
};

static void write_arguments(const struct wg_term *term, struct argument_list *list)
{
    const struct wg_term *scope = term->children[WG_TERM_SCOPE];
    if (scope && !(scope->is_shown && term->is_shown))
        write_arguments(scope, list);
    for (const struct wg_term *item = term->children[WG_TERM_ARGUMENT]; item; item = item->next) {
        if (!item->is_shown) {
            write_arguments(item, list);
        } else if (item->is_tiebreak ? list->takes_tiebreaks : list->takes_picked) {
            wg_text_add(list->out, list->is_open ? ", " : "<");
            list->is_open = true;
            write_term(item, list->out);
        }
    }
}

/* A run of hidden parameters is "...". */
static void write_parameters(const struct wg_term *first, struct wg_text *out)
{
    const struct wg_term *shown = first;
    while (shown && !shown->is_shown)
        shown = shown->next;
    if (!shown)
        return;
    for (const struct wg_term *item = first, *before = NULL; item;
         before = item, item = item->next) {
        if (!item->is_shown && before && !before->is_shown)
            continue;
        wg_text_add(out, before ? ", " : "(");
        if (item->is_shown)
            write_term(item, out);
        else
            wg_text_add(out, "...");
    }
    wg_text_add(out, ")");
}

static void write_term(const struct wg_term *term, struct wg_text *out)
{
    const struct wg_term *scope = term->children[WG_TERM_SCOPE];
    if (scope && scope->is_shown) {
        write_term(scope, out);
        wg_text_add(out, "::");
    }
    wg_text_add(out, term->text);
    const struct wg_term *number = term->children[WG_TERM_NUMBER];
    if (number && number->is_shown)
        wg_text_printf(out, "#%s", number->text);

    /* Users know the order of their own arguments; in a library's, their own come first. */
    bool is_library = wg_term_is_library(term);
    struct argument_list list = {out, false, true, !is_library};
    write_arguments(term, &list);
    if (is_library) {
        list = (struct argument_list){out, list.is_open, false, true};
        write_arguments(term, &list);
    }
    if (list.is_open)
        wg_text_add(out, ">");
    write_parameters(term->children[WG_TERM_PARAMETER], out);
    wg_text_add(out, term->suffix);
}

void wg_brief_name_write(const struct wg_term *root, struct wg_text *out)
{
    out->length = 0;
    write_term(root, out);
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

const char *wg_brief_name_fit(struct wg_arena *arena, const char *name, size_t limit)
{
    size_t length = strlen(name), kept = limit - strlen("...");
    if (length <= limit)
        return wg_arena_strdup(arena, name);
    /* A template's arguments tell most at the end; a long identifier, at the start. */
    size_t tail = strchr(name, '<') ? kept / 2 : kept / 8, head = kept - tail;
    while (head && continues_character(name[head]))
        head--;
    while (continues_character(name[length - tail]))
        tail--;
    return wg_arena_printf(arena, "%.*s...%s", (int)head, name, name + length - tail);
}

/* Picking. */

static uint64_t hash_term(const struct wg_term *term)
{
    uint64_t hash = wg_hash(0, term->text, strlen(term->text));
    for (enum wg_term_role role = 0; role < WG_TERM_ROLES; role++)
        for (const struct wg_term *child = term->children[role]; child; child = child->next)
            hash = wg_hash(hash_term(child), &hash, sizeof hash);
    return hash;
}

static void show_own(struct wg_term *term, struct wg_map *seen);

static bool is_pointed_to(const struct wg_term *term)
{
    return strchr(term->suffix, '*') || strcmp(term->parent->text, "device_ptr") == 0;
}

/* Shows the user's types inside a library's term, each name only the first time. */
static bool show_own_within(struct wg_term *term, struct wg_map *seen)
{
    struct wg_term *scope = term->children[WG_TERM_SCOPE];
    bool has_own = false;
    for (struct wg_term *item = term->children[WG_TERM_ARGUMENT]; item; item = item->next) {
        if (wg_term_is_library(item)) {
            has_own |= show_own_within(item, seen);
        } else if (!item->is_plain) {
            uint64_t hash =
                item->is_lambda ? hash_term(item) : wg_hash(0, item->text, strlen(item->text));
            void **first = wg_map_slot(seen, &hash, sizeof hash);
            if (!*first) {
                *first = item;
                show_own(item, seen);
            }
            ((struct wg_term *)*first)->is_data |= is_pointed_to(item);
            has_own = true;
        }
    }
    return (scope && show_own_within(scope, seen)) || has_own;
}

static void show_own(struct wg_term *term, struct wg_map *seen)
{
    term->is_shown = true;
    if (wg_term_is_library(term)) {
        show_own_within(term, seen);
        return;
    }
    for (struct wg_term *item = term->children[WG_TERM_ARGUMENT]; item; item = item->next)
        show_own(item, seen);
}

static bool is_vague(const struct wg_term *term)
{
    return term->is_lambda || strcmp(term->text, "functor") == 0;
}

/* What a library's all-purpose launcher was given to do: a functor, a lambda or an "Agent". */
static struct wg_term *find_operation(const struct wg_term *term)
{
    for (struct wg_term *item = term->children[WG_TERM_ARGUMENT]; item; item = item->next) {
        if (is_vague(item))
            return item;
        if (!strstr(item->text, "Agent") || strstr(item->text, "Policy"))
            continue;
        struct wg_term *inner = find_operation(item);
        return inner ? inner : item;
    }
    return NULL;
}

/* Such as thrust::plus; an expression of placeholders is an "actor". */
static struct wg_term *find_stock_functor(const struct wg_term *term)
{
    static const char *const names[] = {
        "actor",   "plus",    "minus",   "multiplies", "divides", "modulus", "negate", "square",
        "minimum", "maximum", "greater", "less",       "Sum",     "Min",     "Max",    NULL};
    struct wg_term *item = term->children[WG_TERM_ARGUMENT];
    while (item && !is_one_of(item->text, names))
        item = item->next;
    return item;
}

static void set_operation_shown(struct wg_term *term, bool is_shown)
{
    for (; term; term = is_vague(term) ? term->children[WG_TERM_SCOPE] : NULL)
        term->is_shown = is_shown;
}

static size_t name_length(const struct wg_term *root)
{
    struct wg_text text = {0};
    wg_brief_name_write(root, &text);
    size_t length = text.length;
    wg_text_clear(&text);
    return length;
}

/* The user's types say most. Beside them, a library's functor is worth what room is left. */
static void show_library(struct wg_term *root, struct wg_map *seen)
{
    bool has_own = show_own_within(root, seen);
    struct wg_term *operation = find_operation(root);
    if (!operation && !has_own)
        operation = find_stock_functor(root);
    if (!operation || !wg_term_is_library(operation) || (has_own && operation->is_lambda))
        return;
    set_operation_shown(operation, true);
    if (has_own && name_length(root) > COMFORTABLE_LENGTH)
        set_operation_shown(operation, false);
}

static void hide_plain(struct wg_term *term)
{
    if (term->children[WG_TERM_SCOPE])
        hide_plain(term->children[WG_TERM_SCOPE]);
    for (struct wg_term *item = term->children[WG_TERM_ARGUMENT]; item; item = item->next) {
        item->is_shown &= !item->is_plain;
        hide_plain(item);
    }
}

static void add_shown_arguments(struct wg_term *term, wg_terms *out)
{
    if (!term)
        return;
    add_shown_arguments(term->next, out);
    add_shown_arguments(term->children[WG_TERM_ARGUMENT], out);
    add_shown_arguments(term->children[WG_TERM_SCOPE], out);
    if (term->is_shown && term->role == WG_TERM_ARGUMENT)
        WG_PUSH(out, term);
}

void wg_brief_name_arguments(const struct wg_term *root, wg_terms *out)
{
    add_shown_arguments(root->children[WG_TERM_ARGUMENT], out);
    add_shown_arguments(root->children[WG_TERM_SCOPE], out);
}

/* A symbol does not say which type is a functor; but the user's data are seldom one. */
static int worth(const struct wg_term *term)
{
    if (term->is_plain || term->is_tiebreak)
        return 0;
    if (term->is_data || wg_term_is_library(term))
        return 1;
    return term->is_lambda ? 3 : 2;
}

void wg_brief_name_spare_arguments(const struct wg_term *root, wg_terms *out)
{
    wg_brief_name_arguments(root, out);
    if (!out->count)
        return;
    size_t kept = 0;
    for (size_t i = 1; i < out->count; i++)
        kept = worth(out->items[i]) >= worth(out->items[kept]) ? i : kept;
    for (out->count--; kept < out->count; kept++)
        out->items[kept] = out->items[kept + 1];
}

static void hide_first(const wg_terms *terms, size_t count)
{
    for (size_t i = 0; i < terms->count; i++)
        terms->items[i]->is_shown = i >= count;
}

/* Numbers and built-in types go first, all at once. */
static void trim(struct wg_term *root)
{
    if (name_length(root) <= COMFORTABLE_LENGTH)
        return;
    hide_plain(root);
    wg_terms arguments = {0};
    wg_brief_name_spare_arguments(root, &arguments);
    /* The fewest that will do. Writing the name for each in turn would take quadratic time. */
    size_t low = 0, high = arguments.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        hide_first(&arguments, middle);
        if (name_length(root) > COMFORTABLE_LENGTH)
            low = middle + 1;
        else
            high = middle;
    }
    hide_first(&arguments, low);
    free(arguments.items);
}

void wg_brief_name_pick(struct wg_term *root)
{
    struct wg_map seen = {0};
    struct wg_term *scope = root->children[WG_TERM_SCOPE];
    root->is_shown = true;
    if (wg_term_is_library(root))
        show_library(root, &seen);
    else
        show_own(root, &seen);

    /* A symbol does not tell a class from a namespace, but these scopes must be classes. */
    if (scope && (root->is_method || scope->is_lambda || scope->children[WG_TERM_ARGUMENT]))
        show_own(scope, &seen);
    if (scope && scope->is_lambda && wg_term_is_library(scope))
        set_operation_shown(scope, true);
    wg_map_clear(&seen);
    trim(root);
}

static void show_tiebreak(struct wg_term *term)
{
    term->is_tiebreak |= !term->is_shown;
    term->is_shown = true;
}

/* Only an argument can be written without its parent. */
static void show_with_owners(struct wg_term *term)
{
    show_tiebreak(term);
    if (term->role != WG_TERM_ARGUMENT)
        show_with_owners(term->parent);
}

/* What lies in a parameter, or in the scope of a term that is shown, is written there. */
static void show_way_to(struct wg_term *term)
{
    if (!term->parent)
        return;
    if (term->role == WG_TERM_PARAMETER)
        show_with_owners(term);
    show_way_to(term->parent);
    if (term->role == WG_TERM_SCOPE && term->parent->is_shown)
        show_tiebreak(term);
}

void wg_brief_name_reveal(struct wg_term *term)
{
    show_with_owners(term);
    show_way_to(term);
}
