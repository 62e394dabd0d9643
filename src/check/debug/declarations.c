#include "check/debug/declarations.h"

#include "base/file.h"
#include "check/debug/expression.h"
#include "check/debug/naming.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    MOST_DIMENSIONS = 8
};

static struct wg_arena arena;
static struct wg_map of_functions, of_variables, sources;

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
    struct wg_text text = {0};
    if (!*slot && wg_file_read_source(position->file, &text)) {
        *slot = wg_arena_strdup(&arena, text.data);
        blank_comments(*slot);
    }
    wg_text_clear(&text);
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
        if ((at == text || !wg_is_name_character(at[-1])) &&
            !wg_is_name_character(at[strlen(word)]))
            return at;
    return NULL;
}

/* The last word before `end`, and no earlier than `start`. */
static struct wg_view word_before(const char *start, const char *end)
{
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    const char *first = end;
    while (first > start && wg_is_name_character(first[-1]))
        first--;
    return (struct wg_view){first, (size_t)(end - first)};
}

/* Such as `const float *__restrict__`. NULL unless it is built in, or points to what is. */
static const struct wg_type *type_spelled(const char *at, const char *end)
{
    struct wg_text spelling = {0};
    size_t stars = 0;
    while (at < end) {
        struct wg_view word = {at, 0};
        while (at + word.length < end && wg_is_name_character(at[word.length]))
            word.length++;
        stars += *at == '*';
        bool is_qualifier = wg_view_is(word, "const") || wg_view_is(word, "volatile") ||
                            wg_view_is(word, "extern") || wg_view_is(word, "static") ||
                            (word.length > 2 && wg_starts_with(at + word.length - 2, "__"));
        if (word.length && !is_qualifier && !isdigit((unsigned char)*at))
            wg_text_printf(&spelling, "%s%.*s", spelling.length ? " " : "", WG_VIEW_ARGS(word));
        at += WG_MAX(word.length, 1);
    }
    const struct wg_type *type = wg_type_builtin(wg_text_string(&spelling));
    wg_text_clear(&spelling);
    while (type && stars--)
        type = wg_type_pointer(type);
    return type;
}

static struct wg_declaration read_parameter(const char *start, const char *end)
{
    struct wg_view name = word_before(start, end);
    const struct wg_type *type = type_spelled(start, name.data);
    return (struct wg_declaration){wg_arena_strndup(&arena, name.data, name.length),
                                   type && *end == '[' ? wg_type_pointer(type) : type};
}

static void read_names(const struct wg_symbols *symbols, const char *function,
                       struct wg_declaration *parameters, size_t count)
{
    const char *line = start_of_function(symbols), *name = find_word(line, function);
    const char *start = name && name < strchrnul(line, '\n') ? strchr(name, '(') : NULL;
    struct wg_declaration *written = wg_alloc(count + 1, sizeof *written);
    const char *end = NULL;
    size_t found = 0;
    int depth = 1;
    for (const char *at = start ? start + 1 : ""; *at && depth && found <= count; at++) {
        if (depth == 1 && !end && (*at == '[' || *at == '='))
            end = at;
        if (depth == 1 && (*at == ',' || *at == ')')) {
            written[found++] = read_parameter(start + 1, end ? end : at);
            start = at;
            end = NULL;
        }
        depth += (strchr("(<[{", *at) != NULL) - (strchr(")>]}", *at) != NULL);
    }
    for (size_t i = 0; !depth && found == count && i < count; i++) {
        if (!*written[i].name || wg_type_builtin(written[i].name))
            continue;
        parameters[i].name = written[i].name;
        if (parameters[i].type->is_raw && written[i].type &&
            written[i].type->size == parameters[i].type->size)
            parameters[i].type = written[i].type;
    }
    free(written);
}

/* PTX declares signed integers, and pointers, as unsigned. */
static const struct wg_type *plain_type(const struct wg_ptx_variable *variable)
{
    const struct wg_type *word = wg_type_of_ptx(variable->type);
    bool has_words = word->size == 1 && variable->alignment >= 4 && variable->size % 4 == 0;
    if (!wg_type_is_real(word) && wg_type_is_scalar(word))
        word =
            wg_type_builtin(wg_arena_printf(&arena, "b%d", has_words ? 32 : 8 * (int)word->size));
    return variable->size == word->size ? word : wg_type_array(word, variable->size / word->size);
}

/* `type` is NULL if it is not known. */
static const struct wg_type *with_pointers(const struct wg_type *type, const char *suffix)
{
    for (const char *at = suffix; *at; at++)
        if (*at == '*' || *at == '&')
            type = wg_type_pointer(type ? type : wg_type_builtin("void"));
    return type;
}

/* Of a demangled signature, counted from its last; "" if it has too few. */
static const char *parameter_from_end(const char *signature, size_t index)
{
    const char *end = strrchr(signature, ')');
    int depth = 0;
    for (const char *at = end; end && at > signature && depth >= 0; at--) {
        if (!depth && (at[-1] == ',' || at[-1] == '(')) {
            if (!index--)
                return wg_arena_strndup(&arena, at, (size_t)(end - at));
            end = at - 1;
        }
        depth += (at[-1] == ')' || at[-1] == '>') - (at[-1] == '(' || at[-1] == '<');
    }
    return "";
}

static const struct wg_type *type_of_term(const struct wg_term *term, const char *symbol,
                                          size_t later_terms)
{
    const struct wg_type *type = wg_type_builtin(term->text);
    if (type)
        return with_pointers(type, term->suffix);
    /* Only the whole signature has the arguments of a template filled in. */
    const char *text = parameter_from_end(wg_namer->full(&arena, symbol), later_terms);
    const char *suffix = text + strcspn(text, "*&");
    return *text && !strpbrk(text, "<(") ? with_pointers(type_spelled(text, suffix), suffix)
                                         : with_pointers(NULL, term->suffix);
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
    const struct wg_term *root = wg_namer->terms(&arena, ptx->name);
    const struct wg_term *term = root->children[WG_TERM_PARAMETER];
    for (const struct wg_term *other = term; other; other = other->next)
        term_count++;
    for (size_t i = 0; i < count; i++, term = term ? term->next : NULL) {
        const struct wg_ptx_variable *variable = &ptx->parameters[ptx->result_count + i];
        const struct wg_type *type =
            term && term_count == count ? type_of_term(term, ptx->name, count - 1 - i) : NULL;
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
    while (start > text && !strchr(";{}", start[-1]))
        start--;
    const char *space = NULL;
    for (size_t i = 0; !space && i < WG_COUNT(spaces); i++)
        space = memmem(start, (size_t)(name - start), spaces[i], strlen(spaces[i]));
    if (!space)
        return NULL;
    const char *first_name = word_before(space, space + strcspn(space, "[,=;")).data;
    /* A star belongs to one name, and not to the whole declaration. */
    bool has_star = memchr(space, '*', (size_t)(first_name - space)) || name[-1] == '*';
    return name != first_name && has_star ? NULL : type_spelled(space, first_name);
}

/* A number, or a name that the file gives one by #define or as a constant. 0 for anything else. */
static uint64_t read_operand(const char *source, const char **at)
{
    const char *start = *at + strspn(*at, " "), *value = start, *end = start;
    while (wg_is_name_character(*end))
        end++;
    *at = end + strspn(end, " ");
    if (!isdigit((unsigned char)*start)) {
        value = find_word(source, wg_arena_strndup(&arena, start, (size_t)(end - start)));
        value = value ? value + (end - start) : "";
        value += strspn(value, " \t=");
    }
    char *after;
    uint64_t number = strtoull(value, &after, 0);
    return value == start || strchr(";,\r\n", after[strspn(after, " uU")]) ? number : 0;
}

/* Such as `TILE + 1]`; 0 unless all of it is understood. */
static uint64_t read_dimension(const char *source, const char *at)
{
    uint64_t count = read_operand(source, &at);
    char mark = *at;
    if (mark == '+' || mark == '*') {
        at++;
        uint64_t other = read_operand(source, &at);
        count = mark == '+' && count && other ? count + other : count * other;
    }
    return *at == ']' ? count : 0;
}

/* The dimensions count only if they give the size. Else the array is flat. */
static const struct wg_type *with_dimensions(const struct wg_type *element, const char *source,
                                             const char *after_name, uint64_t size)
{
    uint64_t counts[MOST_DIMENSIONS];
    size_t rank = 0;
    for (const char *at = after_name; *at == '[' && rank < MOST_DIMENSIONS; rank++) {
        counts[rank] = read_dimension(source, at + 1);
        at = strchrnul(at, ']');
        at += *at != '\0';
    }
    const struct wg_type *type = element;
    for (size_t i = rank; i-- > 0;)
        type = wg_type_array(type, counts[i]);
    if (type->size == size && size)
        return type;
    return rank && size % element->size == 0 ? wg_type_array(element, size / element->size) : NULL;
}

/* By the first declaration in the text, or by all if they agree. */
static const struct wg_type *type_declared(const char *source, const char *text,
                                           const struct wg_ptx_variable *variable, bool takes_first)
{
    const char *name = wg_namer->terms(&arena, variable->name)->text;
    const struct wg_type *type = NULL;
    for (const char *at = text; (at = find_word(at, name)); at += strlen(name)) {
        const struct wg_type *element = element_declared(text, at);
        const struct wg_type *own =
            element ? with_dimensions(element, source, at + strlen(name), variable->size) : NULL;
        if (takes_first || (own && type && own != type))
            return takes_first ? own : NULL;
        type = own ? own : type;
    }
    return type;
}

static bool has_namesake(const struct wg_ptx_body *body, const struct wg_ptx_variable *variable)
{
    const char *name = wg_symbols_name(variable->name);
    for (size_t i = 0; i < body->variable_count; i++)
        if (body->variables[i] != variable &&
            strcmp(wg_symbols_name(body->variables[i]->name), name) == 0)
            return true;
    return false;
}

const struct wg_type *wg_declared_type(const struct wg_symbols *symbols,
                                       const struct wg_ptx_variable *variable)
{
    const void *key[] = {symbols, variable};
    const struct wg_type *type = wg_map_get(&of_variables, key, sizeof key);
    if (type)
        return type;
    const char *source = source_of(symbols);
    if (variable->space == WG_PTX_SHARED && !has_namesake(symbols->ptx->body, variable))
        type = type_declared(source, start_of_function(symbols), variable, true);
    if (!type && !variable->is_in_body)
        type = type_declared(source, source, variable, false);
    type = type ? type : plain_type(variable);
    *wg_map_slot(&of_variables, key, sizeof key) = (void *)type;
    return type;
}
