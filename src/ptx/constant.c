#include "ptx/constant.h"

#include <locale.h>
#include <stdlib.h>

enum {
    MOST_NESTING = 64
};

static bool parse_digits(struct wg_view text, size_t skip, unsigned base, uint64_t *out)
{
    *out = 0;
    for (size_t i = skip; i < text.length; i++) {
        unsigned c = (uint8_t)text.data[i];
        unsigned digit = c <= '9' ? c - '0' : (c | 0x20) - 'a' + 10;
        if (digit >= base || __builtin_mul_overflow(*out, base, out) ||
            __builtin_add_overflow(*out, digit, out))
            return false;
    }
    return text.length > skip;
}

static bool parse_decimal_fraction(struct wg_view text, uint64_t *out)
{
    char digits[128] = "", *end;
    locale_t plain = text.length < sizeof digits ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
    if (!plain)
        return false;
    memcpy(digits, text.data, text.length);
    double value = strtod_l(digits, &end, plain);
    freelocale(plain);
    memcpy(out, &value, sizeof value);
    return *end == '\0';
}

static bool parse_literal(struct wg_view text, struct wg_ptx_operand *out)
{
    int prefix = text.length > 1 && text.data[0] == '0' ? text.data[1] | 0x20 : 0;
    if (prefix == 'f' || prefix == 'd') {
        out->kind = prefix == 'f' ? WG_PTX_SINGLE : WG_PTX_DOUBLE;
        return text.length == (prefix == 'f' ? 10 : 18) && parse_digits(text, 2, 16, &out->value);
    }
    if (prefix != 'x' &&
        (memchr(text.data, '.', text.length) || memchr(text.data, 'e', text.length) ||
         memchr(text.data, 'E', text.length))) {
        out->kind = WG_PTX_DOUBLE;
        return parse_decimal_fraction(text, &out->value);
    }
    out->kind = WG_PTX_INTEGER;
    text.length -= text.data[text.length - 1] == 'U';
    if (prefix == 'x' || prefix == 'b')
        return parse_digits(text, 2, prefix == 'x' ? 16 : 2, &out->value);
    return parse_digits(text, 0, prefix ? 8 : 10, &out->value);
}

static enum wg_status parse_expression(struct wg_lexer *lexer, int least_precedence, int depth,
                                       struct wg_ptx_operand *out);

static enum wg_status apply_unary(struct wg_lexer *lexer, char mark, struct wg_ptx_operand *operand)
{
    if (mark == '-' && operand->kind != WG_PTX_INTEGER)
        operand->value ^= 1ull << (operand->kind == WG_PTX_SINGLE ? 31 : 63);
    else if (mark == '-')
        operand->value = -operand->value;
    else if (mark != '+' && operand->kind != WG_PTX_INTEGER)
        return wg_lexer_fail(lexer, WG_MALFORMED, "'%c' needs an integer", mark);
    else if (mark != '+')
        operand->value = mark == '~' ? ~operand->value : !operand->value;
    return WG_OK;
}

static bool at_unary(const struct wg_lexer *lexer)
{
    return wg_lexer_at(lexer, '-') || wg_lexer_at(lexer, '+') || wg_lexer_at(lexer, '~') ||
           wg_lexer_at(lexer, '!');
}

static enum wg_status parse_term(struct wg_lexer *lexer, int depth, struct wg_ptx_operand *out)
{
    *out = (struct wg_ptx_operand){.kind = WG_PTX_INTEGER};
    if (depth > MOST_NESTING)
        return wg_lexer_fail(lexer, WG_MALFORMED,
                             "an expression is nested deeper than the limit of %d", MOST_NESTING);
    if (at_unary(lexer)) {
        char mark = *wg_lexer_next(lexer).data;
        WG_TRY(parse_term(lexer, depth + 1, out));
        return apply_unary(lexer, mark, out);
    }
    if (wg_lexer_take(lexer, '(')) {
        WG_TRY(parse_expression(lexer, 1, depth + 1, out));
        return wg_lexer_expect(lexer, ')');
    }
    if (wg_lexer_take_word(lexer, WG_TOKEN_NAME, "WARP_SZ")) {
        out->value = 32;
        return WG_OK;
    }
    if (lexer->kind != WG_TOKEN_NUMBER || !parse_literal(lexer->text, out))
        return wg_lexer_expected(lexer, "a number");
    wg_lexer_next(lexer);
    return WG_OK;
}

/* As in C; 0 if the token is no binary operator. */
static int precedence(const struct wg_lexer *lexer)
{
    static const uint8_t of_mark[UINT8_MAX + 1] = {
        ['|'] = 1, ['^'] = 2, ['&'] = 3, ['+'] = 5, ['-'] = 5, ['*'] = 6, ['/'] = 6, ['%'] = 6,
    };
    if (lexer->kind != WG_TOKEN_MARK)
        return 0;
    return lexer->text.length == 2 ? 4 : of_mark[(uint8_t)*lexer->text.data];
}

static uint64_t apply_binary(char mark, uint64_t a, uint64_t b)
{
    switch (mark) {
    case '|':
        return a | b;
    case '^':
        return a ^ b;
    case '&':
        return a & b;
    case '<':
        return a << b % 64;
    case '>':
        return (uint64_t)((int64_t)a >> b % 64);
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    case '/':
        return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
    default:
        return a % b;
    }
}

static enum wg_status parse_expression(struct wg_lexer *lexer, int least_precedence, int depth,
                                       struct wg_ptx_operand *out)
{
    WG_TRY(parse_term(lexer, depth, out));
    for (int level; (level = precedence(lexer)) >= least_precedence;) {
        char mark = *wg_lexer_next(lexer).data;
        struct wg_ptx_operand right;
        WG_TRY(parse_expression(lexer, level + 1, depth + 1, &right));
        if (out->kind != WG_PTX_INTEGER || right.kind != WG_PTX_INTEGER)
            return wg_lexer_fail(lexer, WG_UNSUPPORTED,
                                 "arithmetic on floating-point constants is not supported");
        if ((mark == '/' || mark == '%') && right.value == 0)
            return wg_lexer_fail(lexer, WG_MALFORMED, "a constant is divided by zero");
        out->value = apply_binary(mark, out->value, right.value);
    }
    return WG_OK;
}

bool wg_ptx_at_constant(const struct wg_lexer *lexer)
{
    return lexer->kind == WG_TOKEN_NUMBER || at_unary(lexer) || wg_lexer_at(lexer, '(') ||
           wg_view_is(lexer->text, "WARP_SZ");
}

enum wg_status wg_ptx_parse_constant(struct wg_lexer *lexer, struct wg_ptx_operand *out)
{
    return parse_expression(lexer, 1, 0, out);
}

enum wg_status wg_ptx_parse_count(struct wg_lexer *lexer, uint32_t *out)
{
    struct wg_ptx_operand literal;
    if (lexer->kind != WG_TOKEN_NUMBER || !parse_literal(lexer->text, &literal) ||
        literal.kind != WG_PTX_INTEGER || literal.value > UINT32_MAX)
        return wg_lexer_expected(lexer, "a whole number");
    wg_lexer_next(lexer);
    *out = (uint32_t)literal.value;
    return WG_OK;
}

enum wg_status wg_ptx_parse_offset(struct wg_lexer *lexer, int64_t *out)
{
    struct wg_ptx_operand offset = {.kind = WG_PTX_INTEGER};
    if (wg_lexer_at(lexer, '+') || wg_lexer_at(lexer, '-'))
        WG_TRY(wg_ptx_parse_constant(lexer, &offset));
    if (offset.kind != WG_PTX_INTEGER)
        return wg_lexer_fail(lexer, WG_MALFORMED, "an offset must be an integer");
    *out = (int64_t)offset.value;
    return WG_OK;
}

bool wg_ptx_constant_bits(const struct wg_ptx_operand *constant, enum wg_ptx_type type,
                          uint64_t *out)
{
    *out = constant->value;
    if (constant->kind == WG_PTX_INTEGER && type != WG_PTX_F32 && type != WG_PTX_F64)
        return true;
    if (wg_ptx_type_bits(type) == (constant->kind == WG_PTX_SINGLE ? 32 : 64) &&
        constant->kind != WG_PTX_INTEGER)
        return true;

    union {
        uint64_t bits;
        double f64;
        float f32;
    } from = {constant->value}, to = {0};
    double value = constant->kind == WG_PTX_SINGLE ? from.f32 : from.f64;
    if (constant->kind == WG_PTX_INTEGER)
        value = (double)(int64_t)constant->value;
    if (type == WG_PTX_F64)
        to.f64 = value;
    else
        to.f32 = (float)value;
    *out = to.bits;
    return type == WG_PTX_F32 || type == WG_PTX_F64;
}
