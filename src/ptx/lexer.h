/* PTX as tokens, with one of look-ahead. Private to src/ptx. */
#pragma once

#include "base/error.h"
#include "base/text.h"

enum wg_token_kind {
    WG_TOKEN_END,
    WG_TOKEN_NAME,      /* with its dots: ld.global.u32, %tid.x */
    WG_TOKEN_DIRECTIVE, /* without its dot */
    WG_TOKEN_NUMBER,
    WG_TOKEN_STRING, /* without its quotes, and with its escapes */
    WG_TOKEN_MARK,   /* an operator such as << or !=, or any one other character */
};

struct wg_lexer {
    enum wg_token_kind kind;
    struct wg_view text;
    uint32_t line;
    const char *start, *next, *end; /* of this token, after it, and of the input */
    struct wg_error *err;
};

struct wg_lexer wg_lexer_start(struct wg_view text, uint32_t line, struct wg_error *err);

/* Moves on, and returns the text of the token that it left. */
struct wg_view wg_lexer_next(struct wg_lexer *lexer);

bool wg_lexer_at(const struct wg_lexer *lexer, char mark);

/* These move on if the token is the one given. */
bool wg_lexer_take(struct wg_lexer *lexer, char mark);
bool wg_lexer_take_word(struct wg_lexer *lexer, enum wg_token_kind kind, const char *word);

/* Likewise, but anything else is an error. */
enum wg_status wg_lexer_expect(struct wg_lexer *lexer, char mark);
enum wg_status wg_lexer_expect_name(struct wg_lexer *lexer, struct wg_view *out);

/* Says "line N: expected WHAT, found ...". */
void wg_lexer_complain(const struct wg_lexer *lexer, const char *what);
#define wg_lexer_expected(lexer, what) (wg_lexer_complain(lexer, what), WG_MALFORMED)

#define wg_lexer_fail(lexer, status, ...)     \
    (wg_error_set((lexer)->err, __VA_ARGS__), \
     wg_error_prefix((lexer)->err, "line %u", (unsigned)(lexer)->line), status)

/* Moves past the next `mark`. */
enum wg_status wg_lexer_skip_past(struct wg_lexer *lexer, char mark);

/* From an opening brace to the one that closes it, without making tokens of what lies between. */
enum wg_status wg_lexer_skip_to_closing_brace(struct wg_lexer *lexer);
