#include "check/debug/declarations.h"

#include "base/file.h"
#include "program/demangle.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    MOST_DIMENSIONS = 8
};

static struct wg_arena arena;
static struct wg_map of_functions, of_variables, sources;

static bool is_name_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static void blank_comments(char *text)
{
    for (char *at = text; (at = strchr(at, '/')); at++) {
        const char *ending = at[1] == '*' ? "*/" : "\n";
        char *end = at[1] == '*' || at[1] == '/' ? strstr(at + 2, ending) : NULL;
        for (; end && at < end + strlen(ending) - 1; at++)
            *at = *at == '\n' ? '\n' : ' ';
        if (end && *at == '/')
            *at = ' ';
    }
}

/* The file of the function's own line, with no comments; "" if it cannot be read. */
static const char *source_of(const struct wg_symbols *symbols)
{
    const struct wg_ptx_position *position = symbols->ptx->body->position;
    if (!position || !position->file)
        return "";
    void **slot = wg_map_slot(&sources, position->file, strlen(position->file));
    struct wg_error ignored;
    struct wg_bytes file;
    if (!*slot && wg_file_map(position->file, &ignored, &file) == WG_OK) {
        *slot = wg_arena_strndup(&arena, file.size ? (const char *)file.data : "", file.size);
        blank_comments(*slot);
        wg_file_unmap(file);
    }
    return *slot ? *slot : "";
}

static const char *start_of_function(const struct wg_symbols *symbols)
{
    const char *at = source_of(symbols);
    for (uint32_t line = 1; *at && line < symbols->ptx->body->position->line; at++)
        line += *at == '\n';
    return at;
}

static const char *find_word(const char *text, const char *word)
{
    for (const char *at = text; *word && (at = strstr(at, word)); at++)
        if ((at == text || !is_name_character(at[-1])) && !is_name_character(at[strlen(word)]))
            return at;
    return NULL;
}

/* The last word before `end`, and no earlier than `start`. */
static struct wg_view word_before(const char *start, const char *end)
{
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    const char *first = end;
    while (first > start && is_name_character(first[-1]))
        first--;
    return (struct wg_view){first, (size_t)(end - first)};
}

static void read_names(const struct wg_symbols *symbols, const char *function,
                       struct wg_declaration *parameters, size_t count)
{
    const char *line = start_of_function(symbols), *name = find_word(line, function);
    const char *start = name && name < strchrnul(line, '\n') ? strchr(name, '(') : NULL;
    const char **names = wg_alloc(count + 1, sizeof *names), *end = NULL;
    size_t found = 0;
    int depth = 1;
    for (const char *at = start ? start + 1 : ""; *at && depth && found <= count; at++) {
        if (depth == 1 && !end && strchr("[=,)", *at))
            end = at;
        if (depth == 1 && (*at == ',' || *at == ')')) {
            struct wg_view word = word_before(start, end);
            names[found++] = wg_arena_strndup(&arena, word.data, word.length);
            end = NULL;
        }
        depth += (strchr("(<[{", *at) != NULL) - (strchr(")>]}", *at) != NULL);
    }
    for (size_t i = 0; !depth && found == count && i < count; i++)
        if (*names[i] && !wg_type_builtin(names[i]))
            parameters[i].name = names[i];
    free(names);
}

static const struct wg_type *plain_type(const struct wg_ptx_variable *variable)
{
    const struct wg_type *word = wg_type_of_ptx(variable->type);
    if (variable->type == WG_PTX_B8 && variable->alignment >= 4 && variable->size % 4 == 0)
        word = wg_type_of_ptx(WG_PTX_U32);
    return variable->size == word->size ? word : wg_type_array(word, variable->size / word->size);
}

static const struct wg_type *type_of_term(const struct wg_term *term)
{
    const struct wg_type *type = wg_type_builtin(term->text);
    for (const char *at = term->suffix; *at; at++)
        if (*at == '*' || *at == '&')
            type = wg_type_pointer(type ? type : wg_type_builtin("void"));
    return type;
}

const struct wg_declaration *wg_declared_parameters(const struct wg_symbols *symbols)
{
    void **slot = wg_map_slot(&of_functions, &symbols, sizeof(const struct wg_symbols *));
    if (*slot)
        return *slot;
    const struct wg_ptx_function *ptx = symbols->ptx;
    size_t count = ptx->parameter_count - ptx->result_count, term_count = 0;
    struct wg_declaration *parameters = *slot =
        wg_arena_alloc(&arena, count + 1, sizeof *parameters);
    const struct wg_term *root = wg_demangle_terms(&arena, ptx->name);
    const struct wg_term *term = root->children[WG_TERM_PARAMETER];
    for (const struct wg_term *other = term; other; other = other->next)
        term_count++;
    for (size_t i = 0; i < count; i++, term = term ? term->next : NULL) {
        const struct wg_ptx_variable *variable = &ptx->parameters[ptx->result_count + i];
        const struct wg_type *type = term && term_count == count ? type_of_term(term) : NULL;
        parameters[i].name = wg_arena_printf(&arena, "arg%zu", i);
        parameters[i].type = type && type->size <= variable->size ? type : plain_type(variable);
    }
    read_names(symbols, root->text, parameters, count);
    return parameters;
}

/* `name` is in a declaration such as `__shared__ unsigned int a[4][8], b[2];`. Else NULL. */
static const struct wg_type *element_declared(const char *text, const char *name)
{
    static const char *const spaces[] = {"__shared__", "__device__", "__constant__", "__managed__"};
    const char *start = name;
    while (start > text && !strchr(";{}()=*", start[-1]))
        start--;
    struct wg_text spelling = {0};
    bool has_space = false;
    for (const char *at = start; at < name && *at != ',' && *at != '[';) {
        struct wg_view word = {at, 0};
        while (is_name_character(at[word.length]))
            word.length++;
        at += WG_MAX(word.length, 1);
        for (size_t i = 0; i < WG_COUNT(spaces); i++)
            has_space |= wg_view_is(word, spaces[i]);
        bool is_declared = at[strspn(at, " \t")] && strchr("[,", at[strspn(at, " \t")]);
        if (has_space && word.length && !is_declared && !wg_view_is(word, "volatile") &&
            !wg_view_is(word, "const") && (*word.data != '_' || wg_view_is(word, "__half")))
            wg_text_printf(&spelling, "%s%.*s", spelling.length ? " " : "", WG_VIEW_ARGS(word));
    }
    const struct wg_type *element = wg_type_builtin(wg_text_string(&spelling));
    wg_text_clear(&spelling);
    return element;
}

/* It needs each dimension but the first as a number. Without, a wrong shape would mislead. */
static const struct wg_type *with_dimensions(const struct wg_type *element, const char *after_name,
                                             uint64_t size)
{
    uint64_t counts[MOST_DIMENSIONS];
    size_t rank = 0;
    bool is_known = true;
    for (const char *at = after_name; *at == '[' && rank < MOST_DIMENSIONS; rank++) {
        char *end;
        counts[rank] = strtoull(at + 1, &end, 0);
        is_known &= !rank || (*end == ']' && counts[rank]);
        at = strchrnul(at, ']');
        at += *at != '\0';
    }
    if (!rank)
        return element->size == size ? element : NULL;
    while (is_known && --rank)
        element = wg_type_array(element, counts[rank]);
    return element->size && size % element->size == 0 ? wg_type_array(element, size / element->size)
                                                      : NULL;
}

const struct wg_type *wg_declared_type(const struct wg_symbols *symbols,
                                       const struct wg_ptx_variable *variable)
{
    const void *key[] = {symbols, variable};
    const struct wg_type *type = wg_map_get(&of_variables, key, sizeof key);
    if (type)
        return type;
    /* One of a function is declared after that begins; any other, anywhere. */
    const char *name = wg_demangle_terms(&arena, variable->name)->text;
    const char *texts[] = {start_of_function(symbols), source_of(symbols)};
    for (size_t i = 0; !type && i < (variable->is_in_body ? 1 : WG_COUNT(texts)); i++) {
        const char *at = find_word(texts[i], name);
        const struct wg_type *element = at ? element_declared(texts[i], at) : NULL;
        type = element ? with_dimensions(element, at + strlen(name), variable->size) : NULL;
    }
    type = type ? type : plain_type(variable);
    *wg_map_slot(&of_variables, key, sizeof key) = (void *)type;
    return type;
}
