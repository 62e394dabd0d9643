#include "ptx/sections.h"

#include "ptx/constant.h"

struct assembler {
    struct wg_lexer lexer;
    const struct wg_ptx_unit *unit;
    wg_ptx_names *names;
    struct wg_arena *arena;
    struct wg_text bytes;
    size_t width;
};

/* Each section is taken to start at 0, so the name of one adds nothing. */
static uint64_t value_of_name(struct assembler *assembler, struct wg_view name)
{
    const size_t *string = wg_map_get(&assembler->unit->string_offsets, name.data, name.length);
    if (string)
        return *string;
    WG_PUSH(assembler->names, wg_arena_strndup(assembler->arena, name.data, name.length));
    return (uint64_t)assembler->names->count << WG_PTX_NAME_SHIFT;
}

static enum wg_status add_value(struct assembler *assembler)
{
    struct wg_lexer *lexer = &assembler->lexer;
    uint64_t value = 0;
    if (wg_ptx_at_constant(lexer)) {
        struct wg_ptx_operand constant;
        WG_TRY(wg_ptx_parse_constant(lexer, &constant));
        value = constant.value;
    } else if (lexer->kind == WG_TOKEN_NAME || lexer->kind == WG_TOKEN_DIRECTIVE) {
        bool is_section = lexer->kind == WG_TOKEN_DIRECTIVE;
        struct wg_view name = wg_lexer_next(lexer);
        int64_t offset;
        WG_TRY(wg_ptx_parse_offset(lexer, &offset));
        value = (is_section ? 0 : value_of_name(assembler, name)) + (uint64_t)offset;
    } else {
        return wg_lexer_expected(lexer, "a number or a name");
    }
    for (size_t i = 0; i < assembler->width; i++)
        wg_text_append(&assembler->bytes, &(uint8_t){(uint8_t)(value >> 8 * i)}, 1);
    return WG_OK;
}

static enum wg_status add_statement(struct assembler *assembler)
{
    struct wg_lexer *lexer = &assembler->lexer;
    if (lexer->kind == WG_TOKEN_NAME) {
        wg_lexer_next(lexer);
        return wg_lexer_expect(lexer, ':');
    }
    assembler->width = wg_ptx_type_bits(wg_ptx_type_named(lexer->text)) / 8;
    if (lexer->kind != WG_TOKEN_DIRECTIVE || !assembler->width ||
        assembler->width > sizeof(uint64_t))
        return wg_lexer_expected(lexer, ".b8, .b16, .b32 or .b64");
    wg_lexer_next(lexer);
    do
        WG_TRY(add_value(assembler));
    while (wg_lexer_take(lexer, ','));
    return WG_OK;
}

enum wg_status wg_ptx_assemble(const struct wg_ptx_unit *unit, enum wg_ptx_section section,
                               wg_ptx_names *names, struct wg_arena *arena, struct wg_error *err,
                               struct wg_bytes *out)
{
    *out = (struct wg_bytes){0};
    if (!unit->sections[section].text.length)
        return WG_OK;
    struct assembler assembler = {
        .lexer = wg_lexer_start(unit->sections[section].text, unit->sections[section].line, err),
        .unit = unit,
        .names = names,
        .arena = arena,
    };
    enum wg_status status = wg_lexer_expect(&assembler.lexer, '{');
    while (status == WG_OK && assembler.lexer.kind != WG_TOKEN_END)
        status = add_statement(&assembler);
    out->size = assembler.bytes.length;
    out->data = wg_arena_copy(arena, assembler.bytes.data, out->size, 1);
    wg_text_clear(&assembler.bytes);
    return status;
}
