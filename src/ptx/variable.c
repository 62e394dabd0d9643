#include "ptx/variable.h"

#include "base/array.h"
#include "base/limits.h"
#include "ptx/constant.h"

#include <stdlib.h>

enum {
    MOST_DIMENSIONS = 8,
    MOST_ALIGNMENT = 1 << 20,
};

#define MOST_SIZE (1ull << 40)

struct initialiser {
    struct wg_lexer *lexer;
    struct wg_arena *arena;
    uint64_t *padding; /* of the whole module */
    enum wg_ptx_type type;
    /* The bytes in a brace at each depth; after the innermost comes the size of a value. */
    uint64_t sizes[MOST_DIMENSIONS + 2];
    size_t depth_count;
    struct wg_text bytes;
    WG_ARRAY(struct wg_ptx_relocation) relocations;
};

static uint64_t value_size(enum wg_ptx_type type)
{
    return (wg_ptx_type_bits(type) + 7) / 8;
}

enum wg_status wg_ptx_parse_attribute(struct wg_lexer *lexer, struct wg_ptx_variable *variable)
{
    WG_TRY(wg_lexer_expect(lexer, '('));
    for (int depth = 1; depth > 0; wg_lexer_next(lexer)) {
        if (lexer->kind == WG_TOKEN_END)
            return wg_lexer_expected(lexer, "')'");
        variable->is_managed |= wg_view_is(lexer->text, "managed");
        depth += wg_lexer_at(lexer, '(') - wg_lexer_at(lexer, ')');
    }
    return WG_OK;
}

static enum wg_ptx_reference reference_named(struct wg_view word)
{
    if (wg_view_is(word, "texref"))
        return WG_PTX_TEXREF;
    if (wg_view_is(word, "surfref"))
        return WG_PTX_SURFREF;
    return wg_view_is(word, "samplerref") ? WG_PTX_SAMPLERREF : 0;
}

enum wg_status wg_ptx_parse_qualifiers(struct wg_lexer *lexer, struct wg_ptx_variable *out)
{
    *out = (struct wg_ptx_variable){0};
    uint32_t vector = 1;
    /* What follows .ptr is about the memory that a parameter points to. */
    struct wg_ptx_variable pointee, *subject = out;
    while (lexer->kind == WG_TOKEN_DIRECTIVE) {
        struct wg_view word = wg_lexer_next(lexer);
        if (wg_view_is(word, "align"))
            WG_TRY(wg_ptx_parse_count(lexer, &subject->alignment));
        else if (wg_view_is(word, "attribute"))
            WG_TRY(wg_ptx_parse_attribute(lexer, out));
        else if (wg_view_is(word, "ptr"))
            subject = &pointee;
        else if (wg_view_is(word, "v2") || wg_view_is(word, "v4"))
            vector = (uint32_t)(word.data[1] - '0');
        else if (wg_ptx_space_named(word))
            subject->space = wg_ptx_space_named(word);
        else if (wg_ptx_type_named(word))
            out->type = wg_ptx_type_named(word);
        else if (reference_named(word))
            out->reference = reference_named(word);
        else if (!wg_view_is(word, "reg"))
            return wg_lexer_fail(lexer, WG_MALFORMED, "unknown directive .%.*s",
                                 WG_VIEW_ARGS(word));
    }
    if (out->reference)
        out->type = WG_PTX_B64;
    if (!out->type)
        return wg_lexer_expected(lexer, "a type");
    if (out->alignment > MOST_ALIGNMENT || (out->alignment & (out->alignment - 1)))
        return wg_lexer_fail(lexer, WG_MALFORMED, "%u is no valid alignment", out->alignment);
    out->size = vector * value_size(out->type);
    out->alignment = WG_MAX(out->alignment, (uint32_t)out->size);
    return WG_OK;
}

/* name, name+4 or generic(name)+4 */
static enum wg_status parse_address(struct initialiser *init, uint8_t size, uint8_t first_byte)
{
    struct wg_lexer *lexer = init->lexer;
    struct wg_ptx_relocation relocation = {
        .offset = init->bytes.length, .size = size, .first_byte = first_byte};
    struct wg_view name;
    WG_TRY(wg_lexer_expect_name(lexer, &name));
    if (wg_view_is(name, "generic") && wg_lexer_take(lexer, '(')) {
        WG_TRY(wg_lexer_expect_name(lexer, &name));
        WG_TRY(wg_lexer_expect(lexer, ')'));
    }
    WG_TRY(wg_ptx_parse_offset(lexer, &relocation.addend));
    relocation.symbol = wg_arena_strndup(init->arena, name.data, name.length);
    WG_PUSH(&init->relocations, relocation);
    return WG_OK;
}

/* One byte of an address or of an integer, and the parenthesis after it. */
static enum wg_status parse_masked(struct initialiser *init, uint8_t byte, uint64_t *out)
{
    struct wg_ptx_operand constant = {0};
    WG_TRY(wg_ptx_at_constant(init->lexer) ? wg_ptx_parse_constant(init->lexer, &constant)
                                           : parse_address(init, 1, byte));
    *out = constant.value >> 8 * byte & UINT8_MAX;
    return wg_lexer_expect(init->lexer, ')');
}

/* Here, unlike in an instruction, .b32 takes a double as .f32 does. */
static bool initial_bits(const struct wg_ptx_operand *constant, enum wg_ptx_type type,
                         uint64_t *out)
{
    bool rounds = type == WG_PTX_B32 && constant->kind == WG_PTX_DOUBLE;
    return wg_ptx_constant_bits(constant, rounds ? WG_PTX_F32 : type, out);
}

static enum wg_status parse_value(struct initialiser *init)
{
    struct wg_lexer *lexer = init->lexer;
    uint64_t bits[2] = {0}, size = value_size(init->type);
    struct wg_ptx_operand constant;
    if (!wg_ptx_at_constant(lexer)) {
        WG_TRY(parse_address(init, (uint8_t)WG_MIN(size, sizeof *bits), 0));
    } else {
        WG_TRY(wg_ptx_parse_constant(lexer, &constant));
        if (constant.value && wg_lexer_take(lexer, '(')) { /* 0xFF00(name): its second byte */
            WG_TRY(parse_masked(init, (uint8_t)(__builtin_ctzll(constant.value) / 8), bits));
        } else if (!initial_bits(&constant, init->type, bits)) {
            return wg_lexer_fail(lexer, WG_MALFORMED, "a value does not suit its variable's type");
        }
    }
    wg_text_append(&init->bytes, bits, size);
    return WG_OK;
}

static enum wg_status pad_to(struct initialiser *init, uint64_t length)
{
    static const uint8_t zeros[4096];
    struct wg_lexer *lexer = init->lexer;
    *init->padding += length - WG_MIN(length, init->bytes.length);
    if (wg_limit_bytes("initialisers leave out", *init->padding, WG_MOST_PADDING, lexer->err)) {
        wg_error_prefix(lexer->err, "line %u", lexer->line);
        return WG_UNSUPPORTED;
    }
    while (init->bytes.length < length)
        wg_text_append(&init->bytes, zeros, WG_MIN(length - init->bytes.length, sizeof zeros));
    return WG_OK;
}

static enum wg_status parse_values(struct initialiser *init, size_t depth)
{
    struct wg_lexer *lexer = init->lexer;
    if (!wg_lexer_take(lexer, '{'))
        return parse_value(init);
    if (depth >= WG_MAX(init->depth_count, 1))
        return wg_lexer_fail(lexer, WG_MALFORMED, "an initialiser has too many braces");

    uint64_t length = 0;
    if (!wg_lexer_at(lexer, '}')) {
        do {
            length =
                WG_MIN(length + (wg_lexer_at(lexer, '{') ? init->sizes[depth + 1] : 0), MOST_SIZE);
            WG_TRY(parse_values(init, depth + 1));
        } while (wg_lexer_take(lexer, ','));
    }
    /* PTX fills up each short row, as C does. ptxas puts all the zeros after the last. */
    if (depth == 0)
        WG_TRY(pad_to(init, length));
    return wg_lexer_expect(lexer, '}');
}

static enum wg_status parse_initialiser(struct initialiser *init, struct wg_ptx_variable *variable)
{
    if (variable->reference)
        return wg_lexer_fail(init->lexer, WG_UNSUPPORTED,
                             "an initialiser of a texture, surface or sampler is not supported");
    WG_TRY(parse_values(init, 0));
    size_t length = init->bytes.length;
    if (variable->size == 0)
        variable->size = length;
    if (length > variable->size)
        return wg_lexer_fail(init->lexer, WG_MALFORMED, "%s has too many initial values",
                             variable->name);
    variable->initial =
        (struct wg_bytes){wg_arena_copy(init->arena, init->bytes.data, length, 1), length};
    variable->relocation_count = init->relocations.count;
    variable->relocations = wg_arena_copy(init->arena, init->relocations.items,
                                          init->relocations.count, sizeof *variable->relocations);
    return WG_OK;
}

/* An empty pair of brackets counts as 0, which leaves the size to an initialiser or a launch. */
static enum wg_status parse_dimensions(struct initialiser *init, struct wg_ptx_variable *variable)
{
    struct wg_lexer *lexer = init->lexer;
    if (wg_lexer_at(lexer, '<'))
        return wg_lexer_fail(lexer, WG_UNSUPPORTED,
                             "numbered names such as %s<N> are supported only for registers",
                             variable->name);
    while (wg_lexer_take(lexer, '[')) {
        struct wg_ptx_operand count = {.kind = WG_PTX_INTEGER};
        if (!wg_lexer_at(lexer, ']'))
            WG_TRY(wg_ptx_parse_constant(lexer, &count));
        WG_TRY(wg_lexer_expect(lexer, ']'));
        if (init->depth_count == MOST_DIMENSIONS)
            return wg_lexer_fail(lexer, WG_UNSUPPORTED,
                                 "an array has more dimensions than the limit of %d",
                                 MOST_DIMENSIONS);
        if (count.kind != WG_PTX_INTEGER)
            return wg_lexer_fail(lexer, WG_MALFORMED, "%s has bad dimensions", variable->name);
        init->sizes[init->depth_count++] = count.value;
    }
    init->sizes[init->depth_count] = variable->size;
    for (size_t depth = init->depth_count; depth-- > 0;) {
        uint64_t *size = &init->sizes[depth];
        if (__builtin_mul_overflow(*size, size[1], size) || *size > MOST_SIZE)
            return wg_lexer_fail(lexer, WG_MALFORMED, "%s is larger than any GPU", variable->name);
    }
    init->depth_count += variable->size > value_size(variable->type); /* a vector's own braces */
    variable->size = init->sizes[0];
    return WG_OK;
}

enum wg_status wg_ptx_parse_declarator(struct wg_lexer *lexer, struct wg_ptx_module *module,
                                       struct wg_ptx_variable *variable)
{
    struct wg_view name;
    WG_TRY(wg_lexer_expect_name(lexer, &name));
    variable->name = wg_arena_strndup(&module->arena, name.data, name.length);

    struct initialiser init = {lexer, &module->arena, &module->padding, .type = variable->type};
    enum wg_status status = parse_dimensions(&init, variable);
    if (status == WG_OK && wg_lexer_take(lexer, '='))
        status = parse_initialiser(&init, variable);
    wg_text_clear(&init.bytes);
    free(init.relocations.items);
    return status;
}
