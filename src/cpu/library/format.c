#include "cpu/library/format.h"

enum {
    MOST_WIDTH = 1 << 20
};

static struct wg_view take(const char **format, size_t length)
{
    *format += length;
    return (struct wg_view){*format - length, length};
}

static int take_number(const char **format, int otherwise)
{
    if (**format == '*') {
        ++*format;
        return WG_FROM_ARGUMENT;
    }
    struct wg_view digits = take(format, strspn(*format, "0123456789"));
    int value = 0;
    for (size_t i = 0; i < digits.length; i++)
        value = WG_MIN(10 * value + digits.data[i] - '0', MOST_WIDTH);
    return digits.length ? value : otherwise;
}

static bool is_one_of(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

static void classify(struct wg_conversion *conversion)
{
    struct wg_view size = conversion->size;
    bool is_short = wg_view_is(size, "h") || wg_view_is(size, "hh");
    bool is_long = wg_view_is(size, "l") || wg_view_is(size, "ll") ||
                   (size.length == 1 && is_one_of(*size.data, "zjt"));
    char letter = conversion->letter;

    conversion->argument_size = sizeof(uint64_t);
    if ((is_one_of(letter, "diouxX") && (!size.length || is_short || is_long)) ||
        (letter == 'c' && !size.length)) {
        conversion->kind = WG_CONVERT_INTEGER;
        conversion->argument_size = is_long ? sizeof(uint64_t) : sizeof(uint32_t);
    } else if (is_one_of(letter, "fFeEgGaA") && (!size.length || wg_view_is(size, "l"))) {
        conversion->kind = WG_CONVERT_FLOAT;
    } else if (is_one_of(letter, "sp") && !size.length) {
        conversion->kind = letter == 's' ? WG_CONVERT_STRING : WG_CONVERT_POINTER;
    } else {
        conversion->kind = letter == '%' ? WG_CONVERT_PERCENT : WG_CONVERT_INVALID;
        conversion->argument_size = 0;
    }
}

bool wg_format_next(const char **format, struct wg_conversion *out)
{
    *out = (struct wg_conversion){.before = take(format, strcspn(*format, "%")),
                                  .precision = WG_NOT_GIVEN};
    if (**format == '\0')
        return false;
    const char *start = (*format)++;
    out->flags = take(format, strspn(*format, "-+ #0"));
    out->width = take_number(format, WG_NOT_GIVEN);
    if (**format == '.') {
        ++*format;
        out->precision = take_number(format, 0);
    }
    out->size = take(format, strspn(*format, "hlLzjt"));
    out->letter = **format;
    *format += out->letter != '\0';
    out->text = (struct wg_view){start, (size_t)(*format - start)};
    classify(out);
    return true;
}
