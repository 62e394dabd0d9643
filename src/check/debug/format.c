#include "check/debug/format.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_DEPTH = 20,
    MOST_UNFOLDED = 10, /* equal elements in a row */
};

struct formatter {
    const struct wg_view_frame *view;
    char letter;
    unsigned shown, depth;
    struct wg_text *out;
};

static void add_character(struct wg_text *out, uint8_t c, char quote)
{
    if (c == '\n')
        wg_text_add(out, "\\n");
    else if (c == (uint8_t)quote || c == '\\')
        wg_text_printf(out, "\\%c", c);
    else
        wg_text_printf(out, c >= ' ' && c <= '~' ? "%c" : "\\%03o", c);
}

uint64_t wg_format_string(const struct wg_view_frame *view, uint64_t address, struct wg_text *out)
{
    const uint8_t *next = wg_view_memory(view, address, 1);
    uint64_t length = 0;
    if (!next)
        return 0;
    wg_text_add(out, "\"");
    for (; next && *next && length < WG_MOST_SHOWN;
         next = wg_view_memory(view, address + ++length, 1))
        add_character(out, *next, '"');
    wg_text_add(out, next && !*next ? "\"" : "\"...");
    return length + (next && !*next);
}

/* With the fewest digits that give the same number again. */
static void add_real(struct wg_text *out, struct wg_value number)
{
    double real = wg_value_as_real(number);
    char text[32];
    for (int digits = 6; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, real);
        if (wg_value_real(number.type, strtod(text, NULL)).bits == number.bits || isnan(real))
            break;
    }
    wg_text_add(out, text);
}

static void add_in_base(struct wg_text *out, struct wg_value number, int letter)
{
    const struct wg_type *as_unsigned = wg_type_number(WG_TYPE_UNSIGNED, number.type->size);
    uint64_t bits = wg_value_integer(as_unsigned, number.bits).bits;
    if (letter == 'd') {
        const struct wg_type *as_signed = wg_type_number(WG_TYPE_SIGNED, number.type->size);
        wg_text_printf(out, "%" PRId64, (int64_t)wg_value_integer(as_signed, bits).bits);
    } else if (letter == 't') {
        for (int bit = bits ? 63 - __builtin_clzll(bits) : 0; bit >= 0; bit--)
            wg_text_add(out, bits >> bit & 1 ? "1" : "0");
    } else {
        wg_text_printf(out,
                       letter == 'x'   ? "0x%" PRIx64
                       : letter == 'o' ? "%#" PRIo64
                                       : "%" PRIu64,
                       bits);
    }
}

static void add_pointer(struct formatter *formatter, struct wg_value pointer)
{
    const struct wg_type *target = pointer.type->target;
    struct wg_text text = {0};
    if (target->name && strcmp(target->name, "char") == 0)
        wg_format_string(formatter->view, pointer.bits, &text);
    if (!formatter->depth) {
        wg_text_add(formatter->out, "(");
        wg_type_spell(pointer.type, formatter->out);
        wg_text_add(formatter->out, ") ");
    }
    wg_text_printf(formatter->out, "0x%" PRIx64 "%s%s", pointer.bits, text.length ? " " : "",
                   wg_text_string(&text));
    wg_text_clear(&text);
}

static const char *enumerator_of(struct wg_value number)
{
    for (const struct wg_enumerator *each = number.type->enumerators; each; each = each->next)
        if (wg_value_integer(number.type, (uint64_t)each->value).bits == number.bits)
            return each->name;
    return NULL;
}

static void add_number(struct formatter *formatter, struct wg_value number)
{
    const struct wg_type *type = number.type;
    struct wg_text *out = formatter->out;
    int letter = formatter->letter == 'f' ? 0 : formatter->letter;
    bool is_character = letter == 'c' || (!letter && type->name && strcmp(type->name, "char") == 0);
    if (wg_type_is_real(type)) {
        add_real(out, number);
    } else if (is_character) {
        wg_text_printf(out, "%d '", (int8_t)number.bits);
        add_character(out, (uint8_t)number.bits, '\'');
        wg_text_add(out, "'");
    } else if (letter) {
        add_in_base(out, number, letter);
    } else if (type->kind == WG_TYPE_POINTER) {
        add_pointer(formatter, number);
    } else if (type->kind == WG_TYPE_BOOL) {
        wg_text_add(out, number.bits ? "true" : "false");
    } else if (enumerator_of(number)) {
        wg_text_add(out, enumerator_of(number));
    } else {
        add_in_base(out, number, type->is_raw ? 'x' : type->kind == WG_TYPE_SIGNED ? 'd' : 'u');
    }
}

/* A letter shows a float's bits, and 'f' an integer's as a float: PTX registers have no type. */
static const struct wg_type *type_for_letter(struct wg_value value, char letter)
{
    if (!letter || value.kind == WG_VALUE_NUMBER || (letter == 'f') == wg_type_is_real(value.type))
        return value.type;
    if (letter != 'f')
        return wg_type_number(WG_TYPE_UNSIGNED, value.type->size);
    return value.type->size > 1 ? wg_type_number(WG_TYPE_FLOAT, value.type->size) : value.type;
}

static enum wg_status add_value(struct formatter *formatter, struct wg_value value,
                                struct wg_error *err);

/* False once it is no use going on. */
static bool add_part(struct formatter *formatter, struct wg_value whole, uint64_t index)
{
    const struct wg_type *type = whole.type;
    struct wg_error err;
    struct wg_value part;
    enum wg_status status = WG_OK;
    if (type->kind == WG_TYPE_ARRAY) {
        part = wg_value_part(whole, type->target, index * type->target->size);
    } else {
        const struct wg_member *member = &type->members[index];
        wg_text_printf(formatter->out, member->name ? "%s = " : "<%s> = ",
                       member->name         ? member->name
                       : member->type->name ? member->type->name
                                            : "");
        status = wg_value_member(formatter->view, whole, member, &err, &part);
    }
    if (status == WG_OK)
        status = add_value(formatter, part, &err);
    if (status != WG_OK)
        wg_text_printf(formatter->out, "<%s>", err.message);
    return status == WG_OK || type->kind != WG_TYPE_ARRAY;
}

/* How many elements from this one on are the same. */
static uint64_t count_repeats(const struct formatter *formatter, struct wg_value whole,
                              uint64_t index)
{
    const struct wg_type *type = whole.type;
    if (type->kind != WG_TYPE_ARRAY || !type->target->size)
        return 1;
    const uint8_t *bytes =
        whole.bytes ? whole.bytes : wg_view_memory(formatter->view, whole.address, type->size);
    uint64_t size = type->target->size, end = index + 1;
    while (bytes && end < type->count &&
           memcmp(bytes + index * size, bytes + end * size, size) == 0)
        end++;
    return end - index;
}

static void add_parts(struct formatter *formatter, struct wg_value whole)
{
    wg_text_add(formatter->out, "{");
    formatter->depth++;
    for (uint64_t i = 0; i < whole.type->count; i++) {
        wg_text_add(formatter->out, i ? ", " : "");
        if (formatter->shown >= WG_MOST_SHOWN || formatter->depth > MOST_DEPTH) {
            wg_text_add(formatter->out, "...");
            break;
        }
        formatter->shown += whole.type->kind != WG_TYPE_ARRAY || !whole.type->target->count;
        if (!add_part(formatter, whole, i))
            break;
        uint64_t repeats = count_repeats(formatter, whole, i);
        if (repeats > MOST_UNFOLDED) {
            wg_text_printf(formatter->out, " <repeats %" PRIu64 " times>", repeats);
            i += repeats - 1;
        }
    }
    formatter->depth--;
    wg_text_add(formatter->out, "}");
}

static enum wg_status add_value(struct formatter *formatter, struct wg_value value,
                                struct wg_error *err)
{
    WG_TRY(wg_value_follow(formatter->view, err, &value));
    const struct wg_type *type = value.type;
    bool is_open_array = type->kind == WG_TYPE_ARRAY && !type->count;
    if (value.kind == WG_VALUE_ABSENT) {
        wg_text_add(formatter->out, "<optimized out>");
    } else if (type->kind >= WG_TYPE_ARRAY && !is_open_array) {
        add_parts(formatter, value);
    } else {
        value.type = is_open_array ? type : type_for_letter(value, formatter->letter);
        WG_TRY(wg_value_load(formatter->view, err, &value));
        add_number(formatter, value);
    }
    return WG_OK;
}

enum wg_status wg_value_format(const struct wg_view_frame *view, struct wg_value value, char letter,
                               struct wg_error *err, struct wg_text *out)
{
    return add_value(&(struct formatter){view, letter, .out = out}, value, err);
}
