/* The C expressions of a debugger, with gdb's `@`, as trees. Parsing needs no program. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* A mark of two characters, such as <<. One of one character is that character. */
#define WG_MARK(first, second) ((first) << 8 | (second))

struct wg_expression {
    enum wg_expression_kind {
        WG_EXPRESSION_INTEGER, /* bits; `name` is its type */
        WG_EXPRESSION_REAL,    /* real; likewise */
        WG_EXPRESSION_NAME,    /* of a variable, or with % of a PTX register */
        WG_EXPRESSION_MEMBER,  /* name, of the operand or of what it points to */
        WG_EXPRESSION_CAST,    /* to `name` with `bits` stars */
        WG_EXPRESSION_SIZE,    /* of the operand, or with none of a type as for a cast */
        WG_EXPRESSION_UNARY,
        WG_EXPRESSION_BINARY, /* with '[' for an index */
        WG_EXPRESSION_CHOICE,
    } kind;
    int mark;
    const char *name;
    uint64_t bits;
    double real;
    const struct wg_expression *operands[3];
};

bool wg_is_name_character(char c);

/* The tree lives as long as `arena`. */
enum wg_status wg_expression_parse(const char *text, struct wg_arena *arena, struct wg_error *err,
                                   const struct wg_expression **out);
