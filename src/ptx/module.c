#include "ptx/module.h"

#include "base/array.h"
#include "ptx/constant.h"
#include "ptx/position.h"
#include "ptx/variable.h"

#include <stdlib.h>

struct parser {
    struct wg_lexer lexer;
    struct wg_ptx_module *module;
    size_t function_capacity, variable_capacity;
    WG_ARRAY(struct wg_ptx_variable) parameters;
};

static bool take_directive(struct parser *parser, const char *name)
{
    return wg_lexer_take_word(&parser->lexer, WG_TOKEN_DIRECTIVE, name);
}

static unsigned take_digits(struct wg_view *text)
{
    unsigned value = 0;
    for (; text->length && *text->data >= '0' && *text->data <= '9'; text->data++, text->length--)
        value = 10 * value + (unsigned)(*text->data - '0');
    return value;
}

/* What follows the first `mark`, or nothing. */
static struct wg_view after(struct wg_view text, char mark)
{
    const char *found = memchr(text.data, mark, text.length);
    size_t skip = found ? (size_t)(found + 1 - text.data) : text.length;
    return (struct wg_view){text.data + skip, text.length - skip};
}

static enum wg_status parse_header(struct parser *parser)
{
    struct wg_lexer *lexer = &parser->lexer;
    struct wg_ptx_module *module = parser->module;
    if (!take_directive(parser, "version") || lexer->kind != WG_TOKEN_NUMBER)
        return wg_lexer_expected(lexer, ".version and a number");
    struct wg_view major = wg_lexer_next(lexer), minor = after(major, '.');
    module->version = 10 * take_digits(&major) + take_digits(&minor);

    if (!take_directive(parser, "target"))
        return wg_lexer_expected(lexer, ".target");
    do {
        struct wg_view name;
        WG_TRY(wg_lexer_expect_name(lexer, &name));
        module->is_debug |= wg_view_is(name, "debug");
        struct wg_view rest = after(name, '_');
        unsigned number = take_digits(&rest);
        module->target = number ? number : module->target;
        if (number && rest.length)
            module->target_suffix = *rest.data;
    } while (wg_lexer_take(lexer, ','));

    uint32_t address_size = 0;
    if (take_directive(parser, "address_size"))
        WG_TRY(wg_ptx_parse_count(lexer, &address_size));
    if (address_size == 32)
        return wg_lexer_fail(lexer, WG_UNSUPPORTED, "32-bit PTX is not supported");
    return WG_OK;
}

static enum wg_status parse_parameters(struct parser *parser)
{
    struct wg_lexer *lexer = &parser->lexer;
    if (!wg_lexer_take(lexer, '(') || wg_lexer_take(lexer, ')'))
        return WG_OK;
    do {
        struct wg_ptx_variable parameter;
        WG_TRY(wg_ptx_parse_qualifiers(lexer, &parameter));
        WG_TRY(wg_ptx_parse_declarator(lexer, &parser->module->arena, &parameter));
        parameter.index = (uint32_t)parser->parameters.count;
        WG_PUSH(&parser->parameters, parameter);
    } while (wg_lexer_take(lexer, ','));
    return wg_lexer_expect(lexer, ')');
}

/* .maxntid 256, 1, 1 and its like */
static enum wg_status parse_tuning(struct parser *parser, struct wg_ptx_function *function)
{
    struct wg_lexer *lexer = &parser->lexer;
    if (take_directive(parser, "pragma"))
        return wg_lexer_skip_past(lexer, ';');

    struct wg_view name = wg_lexer_next(lexer);
    uint32_t values[3] = {1, 1, 1};
    for (int i = 0; i < 3 && (i == 0 ? lexer->kind == WG_TOKEN_NUMBER : wg_lexer_take(lexer, ','));
         i++)
        WG_TRY(wg_ptx_parse_count(lexer, &values[i]));
    if (wg_view_is(name, "maxntid"))
        memcpy(function->max_threads, values, sizeof values);
    else if (wg_view_is(name, "reqntid"))
        memcpy(function->required_threads, values, sizeof values);
    else if (wg_view_is(name, "reqnctapercluster"))
        memcpy(function->cluster, values, sizeof values);
    return WG_OK;
}

/* A definition takes the place of the declarations before it. */
static void add_function(struct parser *parser, struct wg_view name,
                         struct wg_ptx_function function)
{
    struct wg_ptx_module *module = parser->module;
    struct wg_ptx_function *known = wg_ptx_find_function(module, name);
    if (!known) {
        known = wg_arena_alloc(&module->arena, 1, sizeof *known);
        known->name = wg_arena_strndup(&module->arena, name.data, name.length);
        known->index = (uint32_t)module->function_count++;
        module->functions =
            wg_array_reserve(module->functions, &parser->function_capacity, module->function_count,
                             sizeof(struct wg_ptx_function *));
        module->functions[known->index] = known;
        *wg_map_slot(&module->functions_by_name, name.data, name.length) = known;
    }
    if (known->is_defined)
        return;
    function.name = known->name;
    function.index = known->index;
    function.parameter_count = parser->parameters.count;
    function.parameters = wg_arena_copy(&module->arena, parser->parameters.items,
                                        function.parameter_count, sizeof *function.parameters);
    *known = function;
}

static enum wg_status parse_function(struct parser *parser, struct wg_ptx_function function)
{
    struct wg_lexer *lexer = &parser->lexer;
    struct wg_view name;
    parser->parameters.count = 0;
    if (!function.is_kernel)
        WG_TRY(parse_parameters(parser));
    function.result_count = parser->parameters.count;
    WG_TRY(wg_lexer_expect_name(lexer, &name));
    WG_TRY(parse_parameters(parser));
    while (lexer->kind == WG_TOKEN_DIRECTIVE)
        WG_TRY(parse_tuning(parser, &function));

    function.is_defined = !wg_lexer_at(lexer, ';');
    function.body_line = lexer->line;
    function.body_text.data = lexer->start;
    if (function.is_defined)
        WG_TRY(wg_lexer_skip_to_closing_brace(lexer));
    function.last_line = lexer->line;
    function.text.length = (size_t)(lexer->next - function.text.data);
    function.body_text.length = (size_t)(lexer->next - function.body_text.data);
    wg_lexer_next(lexer);
    add_function(parser, name, function);
    return WG_OK;
}

static void add_variable(struct parser *parser, struct wg_ptx_variable variable)
{
    struct wg_ptx_module *module = parser->module;
    void **slot = wg_map_slot(&module->variables_by_name, variable.name, strlen(variable.name));
    struct wg_ptx_variable *known = *slot;
    if (known && !known->is_extern)
        return;
    if (!known) {
        *slot = known = wg_arena_alloc(&module->arena, 1, sizeof *known);
        known->index = (uint32_t)module->variable_count++;
        module->variables =
            wg_array_reserve(module->variables, &parser->variable_capacity, module->variable_count,
                             sizeof(struct wg_ptx_variable *));
        module->variables[known->index] = known;
    }
    variable.index = known->index;
    *known = variable;
}

static enum wg_status parse_variables(struct parser *parser, bool is_extern)
{
    struct wg_lexer *lexer = &parser->lexer;
    struct wg_ptx_variable qualifiers;
    if (lexer->kind != WG_TOKEN_DIRECTIVE)
        return wg_lexer_expected(lexer, "a declaration");
    WG_TRY(wg_ptx_parse_qualifiers(lexer, &qualifiers));
    qualifiers.is_extern = is_extern;
    do {
        struct wg_ptx_variable variable = qualifiers;
        WG_TRY(wg_ptx_parse_declarator(lexer, &parser->module->arena, &variable));
        add_variable(parser, variable);
    } while (wg_lexer_take(lexer, ','));
    return wg_lexer_expect(lexer, ';');
}

static enum wg_status parse_alias(struct parser *parser)
{
    struct wg_lexer *lexer = &parser->lexer;
    struct wg_view alias, name;
    WG_TRY(wg_lexer_expect_name(lexer, &alias));
    WG_TRY(wg_lexer_expect(lexer, ','));
    WG_TRY(wg_lexer_expect_name(lexer, &name));
    struct wg_ptx_function *function = wg_ptx_find_function(parser->module, name);
    if (!function)
        return wg_lexer_fail(lexer, WG_MALFORMED, "%.*s is not declared", WG_VIEW_ARGS(name));
    *wg_map_slot(&parser->module->functions_by_name, alias.data, alias.length) = function;
    return wg_lexer_expect(lexer, ';');
}

static enum wg_status parse_declaration(struct parser *parser)
{
    struct wg_lexer *lexer = &parser->lexer;
    if (take_directive(parser, "file"))
        return wg_ptx_parse_file(lexer, parser->module);
    if (take_directive(parser, "section"))
        return wg_ptx_parse_section(lexer, parser->module);
    if (take_directive(parser, "pragma"))
        return wg_lexer_skip_past(lexer, ';');
    if (take_directive(parser, "alias"))
        return parse_alias(parser);

    struct wg_ptx_function function = {.first_line = lexer->line, .text.data = lexer->start};
    bool is_extern = take_directive(parser, "extern");
    while (take_directive(parser, "visible") || take_directive(parser, "weak") ||
           take_directive(parser, "common"))
        continue;
    function.is_kernel = take_directive(parser, "entry");
    if (function.is_kernel || take_directive(parser, "func"))
        return parse_function(parser, function);
    return parse_variables(parser, is_extern);
}

enum wg_status wg_ptx_parse(struct wg_view text, struct wg_error *err, struct wg_ptx_module **out)
{
    /* A fatbin pads its PTX with NULs. */
    while (text.length && text.data[text.length - 1] == '\0')
        text.length--;
    struct parser parser = {.lexer = wg_lexer_start(text, 1, err),
                            .module = wg_alloc(1, sizeof *parser.module)};
    parser.module->text = text;

    enum wg_status status = parse_header(&parser);
    while (status == WG_OK && parser.lexer.kind != WG_TOKEN_END)
        status = parse_declaration(&parser);
    free(parser.parameters.items);
    if (status != WG_OK)
        wg_ptx_module_destroy(parser.module);
    *out = status == WG_OK ? parser.module : NULL;
    return status;
}

void wg_ptx_module_destroy(struct wg_ptx_module *module)
{
    if (!module)
        return;
    wg_map_clear(&module->functions_by_name);
    wg_map_clear(&module->variables_by_name);
    wg_map_clear(&module->files_by_number);
    wg_map_clear(&module->forms_by_spelling);
    wg_map_clear(&module->string_offsets);
    wg_text_clear(&module->strings);
    wg_arena_clear(&module->arena);
    free(module->functions);
    free(module->variables);
    free(module);
}

struct wg_ptx_function *wg_ptx_find_function(const struct wg_ptx_module *module,
                                             struct wg_view name)
{
    return wg_map_get(&module->functions_by_name, name.data, name.length);
}

const struct wg_ptx_variable *wg_ptx_find_variable(const struct wg_ptx_module *module,
                                                   struct wg_view name)
{
    return wg_map_get(&module->variables_by_name, name.data, name.length);
}

uint64_t wg_ptx_parameter_offset(const struct wg_ptx_function *kernel, size_t index)
{
    uint64_t offset = 0;
    for (size_t i = 0; i < index; i++)
        offset = wg_align_up(offset, kernel->parameters[i].alignment) + kernel->parameters[i].size;
    return index < kernel->parameter_count
               ? wg_align_up(offset, kernel->parameters[index].alignment)
               : offset;
}
