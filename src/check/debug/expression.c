#include "check/debug/expression.h"

#include "base/limits.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

/* Both parsing and evaluating recurse, on a stack that is the program's. */
enum {
    MOST_NODES = 400,
    LONGEST_TEXT = 4 << 10,
};

struct parser {
    const char *at;
    unsigned node_count;
    struct wg_arena *arena;
    struct wg_error *err;
};

typedef const struct wg_expression *node;

/* A mark comes before those that begin it. */
static const struct binary {
    const char *text;
    int precedence;
} binaries[] = {
    {"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<=", 7}, {">=", 7}, {"<<", 8},
    {">>", 8}, {"|", 3},  {"^", 4},  {"&", 5},  {"<", 7},  {">", 7},  {"@", 9},
    {"+", 10}, {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11},
};

static enum wg_status parse_choice(struct parser *parser, node *out);
static enum wg_status parse_unary(struct parser *parser, node *out);

static char peek(struct parser *parser)
{
    while (isspace((unsigned char)*parser->at))
        parser->at++;
    return *parser->at;
}

static bool take(struct parser *parser, const char *text)
{
    bool is_next = peek(parser) && wg_starts_with(parser->at, text);
    parser->at += is_next ? strlen(text) : 0;
    return is_next;
}

static enum wg_status complain(struct parser *parser, const char *expected)
{
    if (peek(parser) == '=')
        return wg_fail(parser->err, WG_UNSUPPORTED, "values cannot be changed; == compares");
    if (!*parser->at)
        return wg_fail(parser->err, WG_USAGE, "expected %s at the end of the expression", expected);
    return wg_fail(parser->err, WG_USAGE, "expected %s at '%.40s'", expected, parser->at);
}

static enum wg_status expect(struct parser *parser, const char *text)
{
    return take(parser, text) ? WG_OK : complain(parser, text);
}

static enum wg_status count_node(struct parser *parser)
{
    if (++parser->node_count > MOST_NODES)
        return wg_fail(parser->err, WG_UNSUPPORTED,
                       "the expression is too long; the limit is about %d terms", MOST_NODES / 2);
    return WG_OK;
}

static enum wg_status make(struct parser *parser, struct wg_expression expression, node *out)
{
    *out = wg_arena_copy(parser->arena, &expression, 1, sizeof expression);
    return count_node(parser);
}

bool wg_is_name_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$';
}

/* With its scopes. NULL if none is next. */
static const char *take_name(struct parser *parser)
{
    char first = peek(parser);
    const char *start = parser->at;
    if (!wg_is_name_character(first) || isdigit((unsigned char)first))
        return NULL;
    while (wg_is_name_character(*parser->at) || wg_starts_with(parser->at, "::"))
        parser->at += *parser->at == ':' ? 2 : 1;
    return wg_arena_strndup(parser->arena, start, (size_t)(parser->at - start));
}

static bool is_one_of(const char *word, const char *list)
{
    size_t length = strlen(word);
    for (const char *at = list; (at = strstr(at, word)); at++)
        if (at > list && at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

/*
 * Takes "(TYPE)" if that is next. With no program to ask, a lone name is a type only if C or CUDA
 * has it, or if an operand follows.
 */
static bool take_type(struct parser *parser, struct wg_expression *out)
{
    const char *start = parser->at, *word = take(parser, "(") ? take_name(parser) : NULL;
    const char *name = NULL;
    bool is_sure = false;
    if (word && strcmp(word, "sizeof") == 0)
        word = NULL;
    for (; word; word = take_name(parser)) {
        bool is_qualifier = is_one_of(word, " const volatile struct ");
        is_sure |= name || is_qualifier ||
                   is_one_of(word, " char short int long unsigned float double bool size_t ");
        bool adds_nothing =
            is_qualifier || (name && strcmp(word, "int") == 0 && strcmp(name, "unsigned") != 0);
        if (!adds_nothing)
            name = name ? wg_arena_printf(parser->arena, "%s %s", name, word) : word;
    }
    uint64_t stars = 0;
    while (name && take(parser, "*"))
        stars++;
    if (name && take(parser, ")") &&
        (is_sure || stars || wg_is_name_character(peek(parser)) || peek(parser) == '(')) {
        out->name = name;
        out->bits = stars;
        return true;
    }
    parser->at = start;
    return false;
}

static const char *integer_type(uint64_t value, bool is_decimal, const char *suffix, size_t length)
{
    bool is_unsigned = strcspn(suffix, "uU") < length, is_long = strcspn(suffix, "lL") < length;
    if (!is_long && value <= (is_unsigned || !is_decimal ? UINT32_MAX : INT32_MAX))
        return is_unsigned || value > INT32_MAX ? "unsigned int" : "int";
    return is_unsigned || value > INT64_MAX ? "unsigned long" : "long";
}

static enum wg_status parse_number(struct parser *parser, node *out)
{
    const char *start = parser->at;
    char *integer_end, *real_end;
    struct wg_expression number = {.real = strtod(start, &real_end)};
    errno = 0;
    number.bits = strtoull(start, &integer_end, 0);
    if (real_end > integer_end && strcspn(start, ".eEpP") < (size_t)(real_end - start)) {
        bool is_single = tolower((unsigned char)*real_end) == 'f';
        number.kind = WG_EXPRESSION_REAL;
        number.name = is_single ? "float" : "double";
        parser->at = real_end + is_single;
    } else {
        size_t length = strspn(integer_end, "uUlL");
        number.name = integer_type(number.bits, *start != '0', integer_end, length);
        parser->at = integer_end + length;
    }
    if (wg_is_name_character(*parser->at) || (errno && number.kind == WG_EXPRESSION_INTEGER))
        return wg_fail(parser->err, WG_USAGE, "bad number at '%.40s'", start);
    return make(parser, number, out);
}

static enum wg_status parse_character(struct parser *parser, node *out)
{
    static const char letters[] = "0nt\\'", meanings[] = "\0\n\t\\'";
    char c = *parser->at;
    const char *letter = c == '\\' && parser->at[1] ? strchr(letters, parser->at[1]) : NULL;
    if (!c)
        return complain(parser, "a character");
    parser->at += letter ? 2 : 1;
    WG_TRY(expect(parser, "'"));
    uint8_t code = (uint8_t)(letter ? meanings[letter - letters] : c);
    return make(parser, (struct wg_expression){.name = "char", .bits = code}, out);
}

static enum wg_status parse_primary(struct parser *parser, node *out)
{
    char first = peek(parser);
    if (isdigit((unsigned char)first) || (first == '.' && isdigit((unsigned char)parser->at[1])))
        return parse_number(parser, out);
    if (take(parser, "'"))
        return parse_character(parser, out);
    if (take(parser, "(")) {
        WG_TRY(parse_choice(parser, out));
        return expect(parser, ")");
    }
    bool is_register = take(parser, "%") || take(parser, "$");
    const char *name = take_name(parser);
    if (!name)
        return complain(parser, is_register ? "a register" : "a value");
    if (!is_register && is_one_of(name, " true false "))
        return make(parser, (struct wg_expression){.name = "bool", .bits = *name == 't'}, out);
    if (!is_register && is_one_of(name, " nullptr NULL "))
        return make(parser, (struct wg_expression){.name = "long"}, out);
    name = is_register ? wg_arena_printf(parser->arena, "%%%s", name) : name;
    return make(parser, (struct wg_expression){WG_EXPRESSION_NAME, .name = name}, out);
}

static enum wg_status parse_postfix(struct parser *parser, node *out)
{
    WG_TRY(parse_primary(parser, out));
    for (;;) {
        struct wg_expression next = {WG_EXPRESSION_BINARY, '[', .operands = {*out}};
        if (take(parser, "[")) {
            WG_TRY(parse_choice(parser, &next.operands[1]));
            WG_TRY(expect(parser, "]"));
        } else if (take(parser, ".") || take(parser, "->")) {
            next.kind = WG_EXPRESSION_MEMBER;
            next.name = take_name(parser);
            if (!next.name)
                return complain(parser, "a member");
        } else if (peek(parser) == '(') {
            return wg_fail(parser->err, WG_UNSUPPORTED, "functions cannot be called");
        } else {
            return WG_OK;
        }
        WG_TRY(make(parser, next, out));
    }
}

static enum wg_status parse_unary(struct parser *parser, node *out)
{
    struct wg_expression unary = {WG_EXPRESSION_UNARY, .mark = peek(parser)};
    WG_TRY(count_node(parser));
    if (wg_starts_with(parser->at, "sizeof") &&
        !wg_is_name_character(parser->at[strlen("sizeof")])) {
        take(parser, "sizeof");
        unary.kind = WG_EXPRESSION_SIZE;
        if (take_type(parser, &unary))
            return make(parser, unary, out);
    } else if (take_type(parser, &unary)) {
        unary.kind = WG_EXPRESSION_CAST;
    } else if (unary.mark && strchr("-+!~*&", unary.mark)) {
        parser->at++;
    } else {
        return parse_postfix(parser, out);
    }
    WG_TRY(parse_unary(parser, &unary.operands[0]));
    return make(parser, unary, out);
}

static const struct binary *next_binary(struct parser *parser)
{
    for (size_t i = 0; peek(parser) && i < WG_COUNT(binaries); i++)
        if (wg_starts_with(parser->at, binaries[i].text))
            return &binaries[i];
    return NULL;
}

static enum wg_status parse_binary(struct parser *parser, int least, node *out)
{
    WG_TRY(parse_unary(parser, out));
    for (const struct binary *next; (next = next_binary(parser)) && next->precedence >= least;) {
        const char *text = next->text;
        struct wg_expression binary = {WG_EXPRESSION_BINARY,
                                       text[1] ? WG_MARK(text[0], text[1]) : text[0],
                                       .operands = {*out}};
        take(parser, text);
        WG_TRY(parse_binary(parser, next->precedence + 1, &binary.operands[1]));
        WG_TRY(make(parser, binary, out));
    }
    return WG_OK;
}

static enum wg_status parse_choice(struct parser *parser, node *out)
{
    WG_TRY(parse_binary(parser, 0, out));
    struct wg_expression choice = {WG_EXPRESSION_CHOICE, .operands = {*out}};
    if (!take(parser, "?"))
        return WG_OK;
    WG_TRY(parse_choice(parser, &choice.operands[1]));
    WG_TRY(expect(parser, ":"));
    WG_TRY(parse_choice(parser, &choice.operands[2]));
    return make(parser, choice, out);
}

enum wg_status wg_expression_parse(const char *text, struct wg_arena *arena, struct wg_error *err,
                                   const struct wg_expression **out)
{
    struct parser parser = {text, .arena = arena, .err = err};
    WG_TRY(wg_limit_bytes("the expression is too long: it has", strlen(text), LONGEST_TEXT, err));
    WG_TRY(parse_choice(&parser, out));
    return peek(&parser) ? complain(&parser, "an operator") : WG_OK;
}
