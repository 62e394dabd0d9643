/* The printf check: a format must fit its arguments, and hardware must be able to print them. */
#include "check/checkers.h"
#include "cpu/library/format.h"

struct match {
    const struct wg_print *print;
    size_t next;       /* argument */
    size_t wanted;     /* how many the format has asked for so far */
    bool splits_fills; /* a store of all zeros or all ones may stand for two ints */
    bool is_halfway;   /* through such a store */
    struct wg_text *complaint;
};

static const char *describe_argument(const struct wg_print_argument *argument)
{
    if (argument->size == sizeof(uint32_t))
        return "a 32-bit integer";
    return argument->class == WG_PRINT_INTEGER ? "a 64-bit value" : "a floating-point number";
}

static const char *describe_need(enum wg_conversion_kind kind, unsigned size)
{
    if (kind == WG_CONVERT_INTEGER)
        return size == sizeof(uint32_t) ? "a 32-bit integer" : "a 64-bit integer";
    return kind == WG_CONVERT_FLOAT ? "a floating-point number" : "a pointer";
}

/* Programs do print a double's bits as an integer, and the reverse; the PTX hides such a cast. */
static bool suits(const struct wg_print_argument *argument, const struct wg_conversion *conversion,
                  enum wg_conversion_kind kind, unsigned size)
{
    if (argument->size != size)
        return false;
    if (kind == WG_CONVERT_FLOAT) {
        bool is_small_integer = argument->value > 1 && argument->value <= UINT32_MAX;
        return argument->class != WG_PRINT_INTEGER || !is_small_integer;
    }
    if (kind == WG_CONVERT_INTEGER)
        return argument->class != WG_PRINT_WIDENED_FLOAT || (conversion->letter | 0x20) == 'x';
    return argument->class == WG_PRINT_INTEGER;
}

static bool take(struct match *match, const struct wg_conversion *conversion,
                 enum wg_conversion_kind kind, unsigned size)
{
    const struct wg_print *print = match->print;
    match->wanted++;
    if (!print->knows_arguments)
        return true;
    if (match->next == print->argument_count) {
        wg_text_printf(match->complaint, "printf has no argument for %.*s",
                       WG_VIEW_ARGS(conversion->text));
        return false;
    }

    const struct wg_print_argument *argument = &print->arguments[match->next];
    bool is_fill = argument->size == sizeof(uint64_t) && argument->class == WG_PRINT_INTEGER &&
                   argument->value + 1 <= 1;
    if (match->splits_fills && is_fill && size == sizeof(uint32_t)) {
        match->next += match->is_halfway;
        match->is_halfway = !match->is_halfway;
        return true;
    }
    match->next++;
    if (!match->is_halfway && suits(argument, conversion, kind, size))
        return true;
    wg_text_printf(match->complaint, "printf's %.*s needs %s, but argument %zu is %s",
                   WG_VIEW_ARGS(conversion->text), describe_need(kind, size), match->next,
                   describe_argument(argument));
    return false;
}

static bool take_conversion(struct match *match, const struct wg_conversion *conversion)
{
    if (conversion->kind == WG_CONVERT_PERCENT)
        return true;
    if (conversion->kind == WG_CONVERT_INVALID) {
        wg_text_printf(match->complaint, "printf on a GPU has no conversion %.*s",
                       WG_VIEW_ARGS(conversion->text));
        return false;
    }
    return (conversion->width != WG_FROM_ARGUMENT ||
            take(match, conversion, WG_CONVERT_INTEGER, sizeof(int32_t))) &&
           (conversion->precision != WG_FROM_ARGUMENT ||
            take(match, conversion, WG_CONVERT_INTEGER, sizeof(int32_t))) &&
           take(match, conversion, conversion->kind, conversion->argument_size);
}

static bool fits(const struct wg_print *print, bool splits_fills, struct wg_text *complaint)
{
    struct match match = {.print = print, .splits_fills = splits_fills, .complaint = complaint};
    struct wg_conversion conversion;
    for (const char *format = print->format; wg_format_next(&format, &conversion);)
        if (!take_conversion(&match, &conversion))
            return false;

    if (match.wanted > WG_MOST_PRINT_ARGUMENTS)
        wg_text_printf(complaint, "printf has %zu arguments, but a GPU prints only the first %d",
                       match.wanted, WG_MOST_PRINT_ARGUMENTS);
    else if (match.next < print->argument_count)
        wg_text_printf(complaint, "printf has %zu argument%s, but its format prints %zu",
                       print->argument_count, wg_plural(print->argument_count), match.wanted);
    return complaint->length == 0;
}

static void on_print(void *findings, const struct wg_print *print)
{
    struct wg_text complaint = {0}, second_complaint = {0};
    if (!fits(print, false, &complaint) && !fits(print, true, &second_complaint))
        wg_findings_add(findings, &(struct wg_finding){.kind = WG_KIND_PRINTF_FORMAT,
                                                       .origin = &print->origin,
                                                       .message = complaint.data});
    wg_text_clear(&complaint);
    wg_text_clear(&second_complaint);
}

struct wg_observer wg_printf_checker(struct wg_findings *findings)
{
    return (struct wg_observer){.context = findings, .print = on_print};
}
