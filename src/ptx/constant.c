#include "ptx/constant.h"

#include <locale.h>
#include <stdlib.h>

enum {
    MOST_NESTING = 64
};

/* What an expression gives. */
struct value {
    enum wg_ptx_operand_kind kind;
    bool is_unsigned;
    union {
        uint64_t bits;
        double real;
    };
};

/* ptxas lets a number wrap around, and objects only to a digit that comes when bit 63 is set. */
static bool parse_digits(struct wg_view text, size_t skip, unsigned base, uint64_t *out)
{
    *out = 0;
    for (size_t i = skip; i < text.length; i++) {
        unsigned c = (uint8_t)text.data[i];
        unsigned digit = c <= '9' ? c - '0' : (c | 0x20) - 'a' + 10;
        if (digit >= base || *out > INT64_MAX)
            return false;
        *out = *out * base + digit;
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

static bool parse_literal(struct wg_view text, struct value *out)
{
    int prefix = text.length > 1 && text.data[0] == '0' ? text.data[1] | 0x20 : 0;
    if (prefix == 'f' || prefix == 'd') {
        out->kind = prefix == 'f' ? WG_PTX_SINGLE : WG_PTX_DOUBLE;
        return text.length == (prefix == 'f' ? 10 : 18) && parse_digits(text, 2, 16, &out->bits);
    }
    if (prefix != 'x' &&
        (memchr(text.data, '.', text.length) || memchr(text.data, 'e', text.length) ||
         memchr(text.data, 'E', text.length))) {
        out->kind = WG_PTX_DOUBLE;
        return parse_decimal_fraction(text, &out->bits);
    }
    out->kind = WG_PTX_INTEGER;
    out->is_unsigned = text.data[text.length - 1] == 'U';
    text.length -= out->is_unsigned;
    if (prefix == 'x' || prefix == 'b')
        return parse_digits(text, 2, prefix == 'x' ? 16 : 2, &out->bits);
    return parse_digits(text, 0, prefix ? 8 : 10, &out->bits);
}

static bool at_unary(const struct wg_lexer *lexer)
{
    return wg_lexer_at(lexer, '-') || wg_lexer_at(lexer, '+') || wg_lexer_at(lexer, '~') ||
           wg_lexer_at(lexer, '!');
}

static struct value truth(bool holds)
{
    return (struct value){WG_PTX_INTEGER, .bits = holds};
}

static enum wg_status refuse_operand(struct wg_lexer *lexer, struct wg_view symbol,
                                     struct value operand)
{
    /* ptxas takes the bits of a 0f constant for a double's there. */
    if (operand.kind == WG_PTX_SINGLE)
        return wg_lexer_fail(lexer, WG_UNSUPPORTED, "arithmetic on a 0f constant is not supported");
    return wg_lexer_fail(lexer, WG_MALFORMED, "'%.*s' cannot take a floating-point constant here",
                         WG_VIEW_ARGS(symbol));
}

static enum wg_status apply_unary(struct wg_lexer *lexer, struct wg_view symbol, struct value *a)
{
    char mark = *symbol.data;
    if (a->kind == WG_PTX_SINGLE || (a->kind == WG_PTX_DOUBLE && mark != '+' && mark != '-'))
        return refuse_operand(lexer, symbol, *a);
    if (mark == '-')
        a->bits = a->kind == WG_PTX_DOUBLE ? a->bits ^ 1ull << 63 : -a->bits;
    else if (mark == '~')
        *a = (struct value){WG_PTX_INTEGER, true, .bits = ~a->bits};
    else if (mark == '!')
        *a = truth(!a->bits);
    return WG_OK;
}

static enum wg_status parse_expression(struct wg_lexer *lexer, int depth, struct value *out);
static enum wg_status parse_term(struct wg_lexer *lexer, int depth, struct value *out);

/* What follows an opening parenthesis: a cast, or an expression. */
static enum wg_status parse_parenthesised(struct wg_lexer *lexer, int depth, struct value *out)
{
    struct wg_view type = lexer->text;
    bool is_unsigned = wg_lexer_take_word(lexer, WG_TOKEN_DIRECTIVE, "u64");
    if (!is_unsigned && !wg_lexer_take_word(lexer, WG_TOKEN_DIRECTIVE, "s64")) {
        WG_TRY(parse_expression(lexer, depth, out));
        return wg_lexer_expect(lexer, ')');
    }
    WG_TRY(wg_lexer_expect(lexer, ')'));
    WG_TRY(parse_term(lexer, depth, out));
    out->is_unsigned = is_unsigned;
    return out->kind == WG_PTX_INTEGER ? WG_OK : refuse_operand(lexer, type, *out);
}

static enum wg_status parse_term(struct wg_lexer *lexer, int depth, struct value *out)
{
    *out = (struct value){.kind = WG_PTX_INTEGER};
    if (depth > MOST_NESTING)
        return wg_lexer_fail(lexer, WG_MALFORMED,
                             "an expression is nested deeper than the limit of %d", MOST_NESTING);
    if (at_unary(lexer)) {
        struct wg_view symbol = wg_lexer_next(lexer);
        WG_TRY(parse_term(lexer, depth + 1, out));
        return apply_unary(lexer, symbol, out);
    }
    if (wg_lexer_take(lexer, '('))
        return parse_parenthesised(lexer, depth + 1, out);
    if (wg_lexer_take_word(lexer, WG_TOKEN_NAME, "WARP_SZ")) {
        out->bits = 32;
        return WG_OK;
    }
    if (lexer->kind != WG_TOKEN_NUMBER || !parse_literal(lexer->text, out))
        return wg_lexer_expected(lexer, "a number");
    out->is_unsigned |= out->bits > INT64_MAX;
    wg_lexer_next(lexer);
    return WG_OK;
}

/* Of the binary operators, as in C. */
enum precedence {
    NO_OPERATOR,
    LOGICAL_OR,
    LOGICAL_AND,
    BITWISE_OR,
    BITWISE_XOR,
    BITWISE_AND,
    EQUALITY,
    ORDER,
    SHIFT,
    SUM,
    PRODUCT,
};

static enum precedence precedence_of(const struct wg_lexer *lexer)
{
    static const uint8_t alone[UINT8_MAX + 1] = {
        ['|'] = BITWISE_OR, ['^'] = BITWISE_XOR, ['&'] = BITWISE_AND, ['<'] = ORDER,
        ['>'] = ORDER,      ['+'] = SUM,         ['-'] = SUM,         ['*'] = PRODUCT,
        ['/'] = PRODUCT,    ['%'] = PRODUCT,
    };
    if (lexer->kind != WG_TOKEN_MARK)
        return NO_OPERATOR;
    const char *marks = lexer->text.data;
    if (lexer->text.length == 1)
        return alone[(uint8_t)*marks];
    if (*marks == '<' || *marks == '>')
        return marks[1] == '=' ? ORDER : SHIFT;
    if (marks[1] == '=')
        return EQUALITY;
    return *marks == '&' ? LOGICAL_AND : LOGICAL_OR;
}

static bool is_less(struct value a, struct value b)
{
    if (a.kind == WG_PTX_DOUBLE)
        return a.real < b.real;
    return a.is_unsigned || b.is_unsigned ? a.bits < b.bits : (int64_t)a.bits < (int64_t)b.bits;
}

static bool compare(struct wg_view symbol, struct value a, struct value b)
{
    bool is_equal = a.kind == WG_PTX_DOUBLE ? a.real == b.real : a.bits == b.bits;
    if (*symbol.data == '!')
        return !is_equal;
    return (*symbol.data == '<' && is_less(a, b)) || (*symbol.data == '>' && is_less(b, a)) ||
           (symbol.length == 2 && is_equal);
}

static double compute_real(char mark, double a, double b)
{
    if (mark == '+' || mark == '-')
        return mark == '+' ? a + b : a - b;
    return mark == '*' ? a * b : a / b;
}

static uint64_t compute_integer(char mark, bool is_unsigned, uint64_t a, uint64_t b)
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
        return is_unsigned ? a >> b % 64 : (uint64_t)((int64_t)a >> b % 64);
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    case '/':
        if (is_unsigned)
            return a / b;
        return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
    default:
        return a % b;
    }
}

/* Where section 4.5.5 of the PTX ISA and its summary disagree on signs, this follows ptxas. */
static enum wg_status apply_binary(struct wg_lexer *lexer, struct wg_view symbol,
                                   enum precedence level, struct value *a, struct value b)
{
    char mark = *symbol.data;
    bool compares = level == EQUALITY || level == ORDER;
    bool is_real = a->kind == WG_PTX_DOUBLE && b.kind == WG_PTX_DOUBLE &&
                   (compares || (level >= SUM && mark != '%'));
    if (!is_real && (a->kind != WG_PTX_INTEGER || b.kind != WG_PTX_INTEGER))
        return refuse_operand(lexer, symbol, b.kind == WG_PTX_SINGLE ? b : *a);
    if ((mark == '/' || mark == '%') && (is_real ? b.real == 0 : b.bits == 0))
        return wg_lexer_fail(lexer, WG_MALFORMED, "a constant is divided by zero");
    if (compares) {
        *a = truth(compare(symbol, *a, b));
    } else if (is_real) {
        a->real = compute_real(mark, a->real, b.real);
    } else if (level <= LOGICAL_AND) {
        *a = truth(level == LOGICAL_AND ? a->bits && b.bits : a->bits || b.bits);
    } else {
        a->is_unsigned |= mark == '%' || (b.is_unsigned && level != SHIFT);
        a->bits = compute_integer(mark, a->is_unsigned, a->bits, b.bits);
    }
    return WG_OK;
}

/* Takes the operators that bind more tightly than `outer`. */
static enum wg_status parse_binary(struct wg_lexer *lexer, enum precedence outer, int depth,
                                   struct value *out)
{
    WG_TRY(parse_term(lexer, depth, out));
    for (enum precedence level; (level = precedence_of(lexer)) > outer;) {
        struct wg_view symbol = wg_lexer_next(lexer);
        struct value right;
        WG_TRY(parse_binary(lexer, level, depth + 1, &right));
        WG_TRY(apply_binary(lexer, symbol, level, out, right));
    }
    return WG_OK;
}

/* For ptxas, the chosen side of a ?: keeps its own sign. */
static enum wg_status parse_expression(struct wg_lexer *lexer, int depth, struct value *out)
{
    WG_TRY(parse_binary(lexer, NO_OPERATOR, depth, out));
    if (!wg_lexer_at(lexer, '?'))
        return WG_OK;
    if (out->kind != WG_PTX_INTEGER)
        return refuse_operand(lexer, lexer->text, *out);
    struct value yes, no;
    wg_lexer_next(lexer);
    WG_TRY(parse_expression(lexer, depth + 1, &yes));
    WG_TRY(wg_lexer_expect(lexer, ':'));
    WG_TRY(parse_expression(lexer, depth + 1, &no));
    *out = out->bits ? yes : no;
    return WG_OK;
}

bool wg_ptx_at_constant(const struct wg_lexer *lexer)
{
    return lexer->kind == WG_TOKEN_NUMBER || at_unary(lexer) || wg_lexer_at(lexer, '(') ||
           wg_view_is(lexer->text, "WARP_SZ");
}

enum wg_status wg_ptx_parse_constant(struct wg_lexer *lexer, struct wg_ptx_operand *out)
{
    struct value value;
    enum wg_status status = parse_expression(lexer, 0, &value);
    *out = (struct wg_ptx_operand){.kind = value.kind, .value = value.bits};
    return status;
}

enum wg_status wg_ptx_parse_count(struct wg_lexer *lexer, uint32_t *out)
{
    struct value literal;
    if (lexer->kind != WG_TOKEN_NUMBER || !parse_literal(lexer->text, &literal) ||
        literal.kind != WG_PTX_INTEGER || literal.bits > UINT32_MAX)
        return wg_lexer_expected(lexer, "a whole number");
    wg_lexer_next(lexer);
    *out = (uint32_t)literal.bits;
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
    struct value value = {.bits = constant->value};
    if (constant->kind == WG_PTX_INTEGER)
        value.real = (double)(int64_t)constant->value;
    *out = value.bits;
    /* ptxas does not widen a 0f constant: its bits become the low half of a double. */
    if (wg_ptx_type_bits(type) == 64 || constant->kind == WG_PTX_SINGLE)
        return wg_ptx_type_bits(type) >= 32;
    float rounded = (float)value.real;
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    *out = bits;
    return type == WG_PTX_F32;
}
