#include "ptx/lexer.h"

#include "base/limits.h"

#include <stdlib.h>

/* Not ctype.h, whose answers depend on the locale of the program that we are in. */
static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_part(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit(c) || c == '_' || c == '$';
}

/* Zero past the end. */
static char peek(const struct wg_lexer *lexer, size_t ahead)
{
    if ((size_t)(lexer->end - lexer->next) <= ahead)
        return '\0';
    return lexer->next[ahead];
}

static void skip_to_line_end(struct wg_lexer *lexer)
{
    const char *newline = memchr(lexer->next, '\n', (size_t)(lexer->end - lexer->next));
    lexer->next = newline ? newline : lexer->end;
}

static bool skip_comment(struct wg_lexer *lexer)
{
    if (peek(lexer, 0) == '#' || (peek(lexer, 0) == '/' && peek(lexer, 1) == '/')) {
        skip_to_line_end(lexer);
        return true;
    }
    if (peek(lexer, 0) != '/' || peek(lexer, 1) != '*')
        return false;
    for (lexer->next += 2; lexer->next < lexer->end; lexer->next++) {
        if (peek(lexer, 0) == '*' && peek(lexer, 1) == '/') {
            lexer->next += 2;
            break;
        }
        lexer->line += *lexer->next == '\n';
    }
    return true;
}

static void skip_space(struct wg_lexer *lexer)
{
    do {
        for (char c; (c = peek(lexer, 0)) == ' ' || (c >= '\t' && c <= '\r'); lexer->next++)
            lexer->line += c == '\n';
    } while (skip_comment(lexer));
}

/* One that is not closed ends with its line. */
static struct wg_view scan_string(struct wg_lexer *lexer)
{
    const char *first = ++lexer->next;
    for (char c; (c = peek(lexer, 0)) && c != '"' && c != '\n';)
        lexer->next += c == '\\' && peek(lexer, 1) >= ' ' ? 2 : 1;
    struct wg_view text = {first, (size_t)(lexer->next - first)};
    lexer->next += peek(lexer, 0) == '"';
    return text;
}

static void scan_name(struct wg_lexer *lexer, bool with_dots)
{
    for (lexer->next++;; lexer->next++) {
        char c = peek(lexer, 0);
        if (c == ':' && peek(lexer, 1) == ':')
            lexer->next++;
        else if (!is_name_part(c) && !(c == '.' && with_dots))
            return;
    }
}

static void scan_number(struct wg_lexer *lexer)
{
    bool is_hex = peek(lexer, 0) == '0' && peek(lexer, 1) && strchr("xXfFdD", peek(lexer, 1));
    for (lexer->next++;; lexer->next++) {
        char c = peek(lexer, 0);
        bool is_exponent_sign =
            (c == '+' || c == '-') && (lexer->next[-1] | 0x20) == 'e' && !is_hex;
        if (!is_name_part(c) && c != '.' && !is_exponent_sign)
            return;
    }
}

static bool is_pair(char first, char second)
{
    if (second == '=')
        return first == '<' || first == '>' || first == '=' || first == '!';
    return second == first && (first == '<' || first == '>' || first == '&' || first == '|');
}

static enum wg_token_kind scan(struct wg_lexer *lexer)
{
    char c = peek(lexer, 0), second = peek(lexer, 1);
    if (lexer->next == lexer->end)
        return WG_TOKEN_END;
    if (is_digit(c) || (c == '.' && is_digit(second))) {
        scan_number(lexer);
        return WG_TOKEN_NUMBER;
    }
    if (is_name_part(c) || ((c == '%' || c == '.') && is_name_part(second))) {
        scan_name(lexer, c != '.');
        return c == '.' ? WG_TOKEN_DIRECTIVE : WG_TOKEN_NAME;
    }
    lexer->next += is_pair(c, second) ? 2 : 1;
    return WG_TOKEN_MARK;
}

struct wg_view wg_lexer_next(struct wg_lexer *lexer)
{
    struct wg_view left = lexer->text;
    skip_space(lexer);
    lexer->start = lexer->next;
    if (peek(lexer, 0) == '"') {
        lexer->kind = WG_TOKEN_STRING;
        lexer->text = scan_string(lexer);
    } else {
        lexer->kind = scan(lexer);
        const char *first = lexer->start + (lexer->kind == WG_TOKEN_DIRECTIVE);
        lexer->text = (struct wg_view){first, (size_t)(lexer->next - first)};
    }
    return left;
}

struct wg_lexer wg_lexer_start(struct wg_view text, uint32_t line, struct wg_error *err)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const char *first = text.length ? text.data : "";
    struct wg_lexer lexer = {.line = line, .next = first, .end = first + text.length, .err = err};
    if (text.length >= 3 && memcmp(first, byte_order_mark, 3) == 0)
        lexer.next += 3;
    wg_lexer_next(&lexer);
    return lexer;
}

bool wg_lexer_at(const struct wg_lexer *lexer, char mark)
{
    return lexer->kind == WG_TOKEN_MARK && lexer->text.length == 1 && *lexer->text.data == mark;
}

bool wg_lexer_take(struct wg_lexer *lexer, char mark)
{
    if (!wg_lexer_at(lexer, mark))
        return false;
    wg_lexer_next(lexer);
    return true;
}

bool wg_lexer_take_word(struct wg_lexer *lexer, enum wg_token_kind kind, const char *word)
{
    if (lexer->kind != kind || !wg_view_is(lexer->text, word))
        return false;
    wg_lexer_next(lexer);
    return true;
}

void wg_lexer_complain(const struct wg_lexer *lexer, const char *what)
{
    struct wg_text found = {0};
    if (lexer->kind == WG_TOKEN_END) {
        wg_text_add(&found, "the end of the text");
    } else {
        size_t length = WG_MIN((size_t)(lexer->next - lexer->start), 40);
        wg_text_add(&found, "'");
        wg_text_add_printable(&found, (struct wg_view){lexer->start, length});
        wg_text_add(&found, "'");
    }
    wg_error_set(lexer->err, "line %u: expected %s, found %s", lexer->line, what, found.data);
    wg_text_clear(&found);
}

enum wg_status wg_lexer_expect(struct wg_lexer *lexer, char mark)
{
    const char quoted[] = {'\'', mark, '\'', '\0'};
    return wg_lexer_take(lexer, mark) ? WG_OK : wg_lexer_expected(lexer, quoted);
}

enum wg_status wg_lexer_expect_name(struct wg_lexer *lexer, struct wg_view *out)
{
    if (lexer->kind != WG_TOKEN_NAME)
        return wg_lexer_expected(lexer, "a name");
    if (WG_RARELY(lexer->text.length > WG_LONGEST_SYMBOL)) {
        wg_limit_bytes("a name has", lexer->text.length, WG_LONGEST_SYMBOL, lexer->err);
        wg_error_prefix(lexer->err, "line %u", lexer->line);
        return WG_MALFORMED; /* WG_UNSUPPORTED would pass over the instruction */
    }
    *out = wg_lexer_next(lexer);
    return WG_OK;
}

enum wg_status wg_lexer_skip_past(struct wg_lexer *lexer, char mark)
{
    while (lexer->kind != WG_TOKEN_END && !wg_lexer_at(lexer, mark))
        wg_lexer_next(lexer);
    return wg_lexer_expect(lexer, mark);
}

enum wg_status wg_lexer_skip_to_closing_brace(struct wg_lexer *lexer)
{
    static const bool matters[UINT8_MAX + 1] = {
        ['{'] = true, ['}'] = true, ['\n'] = true, ['"'] = true, ['/'] = true, ['#'] = true,
    };
    if (!wg_lexer_at(lexer, '{'))
        return wg_lexer_expected(lexer, "'{'");

    uint32_t first_line = lexer->line;
    for (size_t depth = 1;;) {
        const char *next = lexer->next;
        while (next < lexer->end && !matters[(uint8_t)*next])
            next++;
        lexer->next = next;
        if (next == lexer->end)
            return wg_fail(lexer->err, WG_MALFORMED,
                           "line %u: the text ends before this '{' is closed", first_line);
        if (*next == '}' && --depth == 0)
            break;
        if (*next == '"') {
            scan_string(lexer);
        } else if (!skip_comment(lexer)) {
            depth += *next == '{';
            lexer->line += *next == '\n';
            lexer->next++;
        }
    }
    wg_lexer_next(lexer);
    return WG_OK;
}
