#include "cpu/library/format.h"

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
        value = WG_MIN(10 * value + digits.data[i] - '0', WG_MOST_PRINT_WIDTH);
    return digits.length ? value : otherwise;
}

static bool is_one_of(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

static enum wg_conversion_kind kind_of(const struct wg_conversion *conversion)
{
    char letter = conversion->letter;
    if (is_one_of(letter, "diouxXc"))
        return WG_CONVERT_INTEGER;
    if (is_one_of(letter, "fFeEgGaA"))
        return WG_CONVERT_FLOAT;
    if (is_one_of(letter, "sp"))
        return letter == 's' ? WG_CONVERT_STRING : WG_CONVERT_POINTER;
    return wg_view_is(conversion->text, "%%") ? WG_CONVERT_PERCENT : WG_CONVERT_NOTHING;
}

/* What a GPU can print was seen on an H200 with driver 580. */
static void classify(struct wg_conversion *conversion)
{
    struct wg_view size = conversion->size;
    conversion->kind = kind_of(conversion);
    if (conversion->kind == WG_CONVERT_PERCENT || conversion->kind == WG_CONVERT_NOTHING)
        return;
    bool is_integer = conversion->kind == WG_CONVERT_INTEGER;
    bool is_narrow = is_integer && (!size.length || *size.data == 'h' || conversion->letter == 'c');
    bool has_known_size = !size.length || wg_view_is(size, "h") || wg_view_is(size, "l") ||
                          (is_integer && wg_view_is(size, "ll"));
    conversion->argument_size = is_narrow ? sizeof(uint32_t) : sizeof(uint64_t);
    conversion->is_beyond_gpu = !has_known_size || conversion->precision == WG_FROM_ARGUMENT;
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
