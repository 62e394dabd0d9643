#include "ptx/module.h"

#include "base/array.h"
#include "ptx/constant.h"
#include "ptx/link.h"
#include "ptx/position.h"
#include "ptx/variable.h"

#include <stdlib.h>

struct parser {
    struct wg_lexer lexer;
    struct wg_ptx_module *module;
    struct wg_ptx_unit *unit;
    WG_ARRAY(struct wg_ptx_variable) parameters;
};

static bool take_directive(struct parser *parser, const char *name)
{
    return wg_lexer_take_word(&parser->lexer, WG_TOKEN_DIRECTIVE, name);
}

static uint32_t line_in_module(const struct parser *parser)
{
    return parser->unit->first_line + parser->lexer.line - 1;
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
    unsigned version = 10 * take_digits(&major) + take_digits(&minor);
    module->version = WG_MAX(module->version, version);

    if (!take_directive(parser, "target"))
        return wg_lexer_expected(lexer, ".target");
    do {
        struct wg_view name;
        WG_TRY(wg_lexer_expect_name(lexer, &name));
        module->is_debug |= wg_view_is(name, "debug");
        parser->unit->is_unfused |= wg_view_is(name, "debug");
        parser->unit->is_for_linker |= wg_view_is(name, "debug");
        struct wg_view rest = after(name, '_');
        unsigned number = take_digits(&rest);
        parser->unit->target = WG_MAX(parser->unit->target, number);
        module->target = WG_MAX(module->target, number);
        if (number == module->target && number && rest.length)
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
        WG_TRY(wg_ptx_parse_declarator(lexer, parser->module, &parameter));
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
    else if (wg_view_is(name, "maxclusterrank"))
        function->most_cluster_blocks = values[0];
    function->needs_cluster |= wg_view_is(name, "explicitcluster");
    function->counts_clusters |= wg_view_is(name, "blocksareclusters");
    return WG_OK;
}

static enum wg_status parse_function(struct parser *parser, struct wg_ptx_function function)
{
    struct wg_lexer *lexer = &parser->lexer;
    struct wg_view name;
    parser->parameters.count = 0;
    if (take_directive(parser, "attribute"))
        WG_TRY(wg_ptx_parse_attribute(lexer, &(struct wg_ptx_variable){0}));
    if (!function.is_kernel)
        WG_TRY(parse_parameters(parser));
    function.result_count = parser->parameters.count;
    WG_TRY(wg_lexer_expect_name(lexer, &name));
    WG_TRY(parse_parameters(parser));
    while (lexer->kind == WG_TOKEN_DIRECTIVE)
        WG_TRY(parse_tuning(parser, &function));

    function.is_defined = !wg_lexer_at(lexer, ';');
    function.body_line = line_in_module(parser);
    function.body_text.data = lexer->start;
    if (function.is_defined)
        WG_TRY(wg_lexer_skip_to_closing_brace(lexer));
    function.last_line = line_in_module(parser);
    function.text.length = (size_t)(lexer->next - function.text.data);
    function.body_text.length = (size_t)(lexer->next - function.body_text.data);
    wg_lexer_next(lexer);

    struct wg_arena *arena = &parser->module->arena;
    function.name = wg_arena_strndup(arena, name.data, name.length);
    function.parameter_count = parser->parameters.count;
    function.parameters = wg_arena_copy(arena, parser->parameters.items, function.parameter_count,
                                        sizeof *function.parameters);
    return wg_ptx_add_function(parser->module, parser->unit, function, lexer->err);
}

static enum wg_status parse_variables(struct parser *parser, enum wg_ptx_linkage linkage)
{
    struct wg_lexer *lexer = &parser->lexer;
    struct wg_ptx_variable qualifiers;
    if (lexer->kind != WG_TOKEN_DIRECTIVE)
        return wg_lexer_expected(lexer, "a declaration");
    WG_TRY(wg_ptx_parse_qualifiers(lexer, &qualifiers));
    qualifiers.linkage = linkage;
    qualifiers.is_extern = linkage == WG_PTX_EXTERN;
    do {
        struct wg_ptx_variable variable = qualifiers;
        WG_TRY(wg_ptx_parse_declarator(lexer, parser->module, &variable));
        WG_TRY(wg_ptx_add_variable(parser->module, parser->unit, variable, lexer->err));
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
    if (!wg_ptx_add_alias(parser->unit, alias, name))
        return wg_lexer_fail(lexer, WG_MALFORMED, "%.*s is not declared", WG_VIEW_ARGS(name));
    return wg_lexer_expect(lexer, ';');
}

static enum wg_ptx_linkage parse_linkage(struct parser *parser)
{
    static const char *const directives[] = {[WG_PTX_EXTERN] = "extern",
                                             [WG_PTX_WEAK] = "weak",
                                             [WG_PTX_COMMON] = "common",
                                             [WG_PTX_VISIBLE] = "visible"};
    for (enum wg_ptx_linkage linkage = WG_PTX_EXTERN; linkage <= WG_PTX_VISIBLE; linkage++)
        if (take_directive(parser, directives[linkage]))
            return linkage;
    return WG_PTX_PRIVATE;
}

static enum wg_status parse_declaration(struct parser *parser)
{
    struct wg_lexer *lexer = &parser->lexer;
    if (take_directive(parser, "file"))
        return wg_ptx_parse_file(lexer, &parser->module->arena, parser->unit);
    if (take_directive(parser, "section"))
        return wg_ptx_parse_section(lexer, &parser->module->arena, parser->unit);
    if (take_directive(parser, "pragma"))
        return wg_lexer_skip_past(lexer, ';');
    if (take_directive(parser, "alias"))
        return parse_alias(parser);

    struct wg_ptx_function function = {.first_line = line_in_module(parser),
                                       .text.data = lexer->start};
    function.linkage = parse_linkage(parser);
    function.is_kernel = take_directive(parser, "entry");
    if (function.is_kernel || take_directive(parser, "func"))
        return parse_function(parser, function);
    return parse_variables(parser, function.linkage);
}

/* Sets `line` to where the next unit would begin. */
static enum wg_status parse_unit(struct wg_ptx_module *module, struct wg_ptx_unit *unit,
                                 uint32_t *line, struct wg_error *err)
{
    struct parser parser = {
        .lexer = wg_lexer_start(unit->text, 1, err), .module = module, .unit = unit};
    unit->first_line = *line;
    enum wg_status status = parse_header(&parser);
    while (status == WG_OK && parser.lexer.kind != WG_TOKEN_END)
        status = parse_declaration(&parser);
    if (status != WG_OK && unit->name)
        wg_error_prefix(err, "%s", unit->name);
    free(parser.parameters.items);
    *line = line_in_module(&parser);
    return status;
}

enum wg_status wg_ptx_link(const struct wg_ptx_unit *units, size_t count, struct wg_error *err,
                           struct wg_ptx_module **out)
{
    struct wg_ptx_module *module = wg_alloc(1, sizeof *module);
    module->units = wg_arena_copy(&module->arena, units, count, sizeof *units);
    module->unit_count = count;
    module->text.data = count ? units->text.data : "";

    enum wg_status status = WG_OK;
    uint32_t line = 1;
    for (size_t i = 0; i < count && status == WG_OK; i++) {
        module->text.length += units[i].text.length;
        status = parse_unit(module, &module->units[i], &line, err);
    }
    if (status == WG_OK)
        wg_ptx_list_private_names(module);
    else
        wg_ptx_module_destroy(module);
    *out = status == WG_OK ? module : NULL;
    return status;
}

enum wg_status wg_ptx_parse(struct wg_view text, struct wg_error *err, struct wg_ptx_module **out)
{
    /* A fatbin pads its PTX with NULs. */
    while (text.length && text.data[text.length - 1] == '\0')
        text.length--;
    return wg_ptx_link(&(struct wg_ptx_unit){.text = text}, 1, err, out);
}

static void clear_unit(struct wg_ptx_unit *unit)
{
    wg_map_clear(&unit->functions_by_name);
    wg_map_clear(&unit->variables_by_name);
    wg_map_clear(&unit->files_by_number);
    wg_map_clear(&unit->string_offsets);
    wg_text_clear(&unit->strings);
}

void wg_ptx_module_destroy(struct wg_ptx_module *module)
{
    if (!module)
        return;
    for (size_t i = 0; i < module->unit_count; i++)
        clear_unit(&module->units[i]);
    wg_map_clear(&module->functions_by_name);
    wg_map_clear(&module->variables_by_name);
    wg_map_clear(&module->forms_by_spelling);
    wg_arena_clear(&module->arena);
    free(module->functions);
    free(module->variables);
    free(module);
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
