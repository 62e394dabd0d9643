/* A format of printf: its pieces add up to it, and it asks for the arguments that glibc says. */
#include "fuzz.h"

#include "cpu/library/format.h"

#include <printf.h>

static void check_number(int number)
{
    REQUIRE(number == WG_NOT_GIVEN || number == WG_FROM_ARGUMENT ||
            (number >= 0 && number <= WG_MOST_PRINT_WIDTH));
}

static void compare_with_glibc(const struct wg_conversion *conversion)
{
    struct wg_view text = conversion->text;
    char *alone = string_of((struct wg_bytes){(const uint8_t *)text.data, text.length});
    int types[3];
    size_t stars = (conversion->width == WG_FROM_ARGUMENT) +
                   (size_t)(conversion->precision == WG_FROM_ARGUMENT);
    REQUIRE(parse_printf_format(alone, WG_COUNT(types), types) == stars + 1);
    int type = types[stars] & ~PA_FLAG_MASK;
    REQUIRE((conversion->kind == WG_CONVERT_FLOAT) == (type == PA_DOUBLE));
    REQUIRE((conversion->kind == WG_CONVERT_POINTER) == (type == PA_POINTER));
    REQUIRE((conversion->kind == WG_CONVERT_INTEGER) == (type == PA_INT || type == PA_CHAR));
    bool is_narrow = type == PA_CHAR || (type == PA_INT && !(types[stars] & PA_FLAG_LONG));
    REQUIRE(conversion->argument_size == (is_narrow ? sizeof(int) : sizeof(long)));
    free(alone);
}

void fuzz_format(struct wg_bytes input)
{
    char *whole = string_of(input);
    const char *format = whole, *covered = whole;
    struct wg_conversion conversion;
    while (wg_format_next(&format, &conversion)) {
        REQUIRE(conversion.before.data == covered);
        REQUIRE(conversion.text.data == covered + conversion.before.length);
        REQUIRE(*conversion.text.data == '%');
        covered = conversion.text.data + conversion.text.length;
        check_number(conversion.width);
        check_number(conversion.precision);
        if (conversion.argument_size && !conversion.is_beyond_gpu)
            compare_with_glibc(&conversion);
    }
    REQUIRE(conversion.before.data == covered && !covered[conversion.before.length]);
    free(whole);
}
