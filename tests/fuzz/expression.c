/* A debugger's expression: written again with all its brackets, it gives the same tree. */
#include "fuzz.h"

#include "check/debug/expression.h"

static void write_expression(const struct wg_expression *node, struct wg_text *out);

static bool is_number(const struct wg_expression *node)
{
    return node->kind == WG_EXPRESSION_INTEGER || node->kind == WG_EXPRESSION_REAL;
}

static void write_type(const struct wg_expression *node, struct wg_text *out)
{
    /* With the qualifier, it is a type whatever follows. */
    wg_text_printf(out, "(const %s", node->name);
    for (uint64_t i = 0; i < node->bits; i++)
        wg_text_add(out, "*");
    wg_text_add(out, ")");
}

static void write_operand(const struct wg_expression *node, struct wg_text *out)
{
    bool is_name = node->kind == WG_EXPRESSION_NAME;
    wg_text_add(out, is_name ? " " : " (");
    write_expression(node, out);
    wg_text_add(out, is_name ? " " : ") ");
}

static void write_binary(const struct wg_expression *node, struct wg_text *out)
{
    write_operand(node->operands[0], out);
    if (node->mark >> 8)
        wg_text_printf(out, "%c", node->mark >> 8);
    wg_text_printf(out, "%c", node->mark & 0xff);
    write_operand(node->operands[1], out);
    wg_text_add(out, node->mark == '[' ? "]" : "");
}

static void write_expression(const struct wg_expression *node, struct wg_text *out)
{
    switch (node->kind) {
    case WG_EXPRESSION_INTEGER:
    case WG_EXPRESSION_REAL:
        wg_text_add(out, "1");
        break;
    case WG_EXPRESSION_NAME:
        wg_text_add(out, node->name);
        break;
    case WG_EXPRESSION_MEMBER:
        write_operand(node->operands[0], out);
        wg_text_printf(out, ". %s", node->name);
        break;
    case WG_EXPRESSION_CAST:
        write_type(node, out);
        write_operand(node->operands[0], out);
        break;
    case WG_EXPRESSION_SIZE:
        wg_text_add(out, "sizeof");
        if (node->operands[0])
            write_operand(node->operands[0], out);
        else
            write_type(node, out);
        break;
    case WG_EXPRESSION_UNARY:
        wg_text_printf(out, "%c", node->mark);
        write_operand(node->operands[0], out);
        break;
    case WG_EXPRESSION_BINARY:
        write_binary(node, out);
        break;
    case WG_EXPRESSION_CHOICE:
        for (int i = 0; i < 3; i++) {
            write_operand(node->operands[i], out);
            wg_text_add(out, (const char *[]){"?", ":", ""}[i]);
        }
        break;
    }
}

static void compare(const struct wg_expression *a, const struct wg_expression *b)
{
    REQUIRE(!a == !b);
    if (!a || (is_number(a) && is_number(b)))
        return;
    REQUIRE(a->kind == b->kind && a->bits == b->bits && are_same_strings(a->name, b->name));
    REQUIRE(a->mark == b->mark);
    for (int i = 0; i < 3; i++)
        compare(a->operands[i], b->operands[i]);
}

void fuzz_expression(struct wg_bytes input)
{
    char *text = string_of(input);
    struct wg_error err = {""};
    struct wg_arena arena = {0};
    struct wg_text written = {0};
    const struct wg_expression *first, *second;
    if (is_accepted(wg_expression_parse(text, &arena, &err, &first), &err)) {
        write_expression(first, &written);
        if (wg_expression_parse(written.data, &arena, &err, &second) == WG_OK)
            compare(first, second);
        else
            REQUIRE(strstr(err.message, "the limit is"));
    }
    wg_text_clear(&written);
    wg_arena_clear(&arena);
    free(text);
}
