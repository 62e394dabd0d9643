/* The printf check: a format must fit its arguments, and hardware must be able to print them. */
#include "check/checkers.h"
#include "cpu/library/format.h"

struct match {
    const struct wg_print *print;
    size_t next;             /* argument */
    size_t wanted;           /* how many the format has asked for so far */
    uint64_t end;            /* of those, in the buffer */
    bool splits_fills;       /* a store of all zeros or all ones may stand for two ints */
    struct wg_view previous; /* conversion */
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
    uint64_t value = argument->value;
    if (kind == WG_CONVERT_INTEGER && size < argument->size) {
        /* %d of a sizeof prints what was meant, unless it displaces the arguments after it. */
        bool is_signed = conversion->letter == 'd' || conversion->letter == 'i';
        return argument->class == WG_PRINT_INTEGER &&
               value == (is_signed ? (uint64_t)(int32_t)value : (uint32_t)value);
    }
    if (argument->size != size)
        return false;
    if (kind == WG_CONVERT_FLOAT)
        return argument->class != WG_PRINT_INTEGER || value == 0 || value > UINT32_MAX;
    if (kind == WG_CONVERT_INTEGER)
        return argument->class != WG_PRINT_WIDENED_FLOAT || (conversion->letter | 0x20) == 'x';
    return argument->class == WG_PRINT_INTEGER;
}

static bool complain(struct match *match, struct wg_view conversion, const char *need, size_t index)
{
    wg_text_printf(match->complaint, "printf's %.*s needs %s, but argument %zu is %s",
                   WG_VIEW_ARGS(conversion), need, index + 1,
                   describe_argument(&match->print->arguments[index]));
    return false;
}

static bool is_fill(const struct wg_print_argument *argument)
{
    return argument->size == sizeof(uint64_t) && argument->class == WG_PRINT_INTEGER &&
           (argument->value == 0 || argument->value == UINT64_MAX);
}

static bool take(struct match *match, const struct wg_conversion *conversion,
                 enum wg_conversion_kind kind, unsigned size)
{
    const struct wg_print *print = match->print;
    struct wg_view previous = match->previous;
    uint64_t offset = wg_align_up(match->end, size);
    match->previous = conversion->text;
    match->end = offset + size;
    match->wanted++;
    if (!print->knows_arguments)
        return true;

    const struct wg_print_argument *last = match->next ? &print->arguments[match->next - 1] : NULL;
    bool is_in_last = last && offset < last->offset + last->size;
    if (is_in_last && match->splits_fills && is_fill(last))
        return true;
    if (match->next == print->argument_count) {
        wg_text_printf(match->complaint, "printf has no argument for %.*s",
                       WG_VIEW_ARGS(conversion->text));
        return false;
    }
    if (is_in_last)
        return complain(match, previous, describe_need(WG_CONVERT_INTEGER, sizeof(uint32_t)),
                        match->next - 1);

    const struct wg_print_argument *argument = &print->arguments[match->next++];
    bool is_sound = argument->offset == offset && ((match->splits_fills && is_fill(argument)) ||
                                                   suits(argument, conversion, kind, size));
    return is_sound ||
           complain(match, conversion->text, describe_need(kind, size), match->next - 1);
}

static bool take_conversion(struct match *match, const struct wg_conversion *conversion)
{
    if (conversion->is_beyond_gpu) {
        wg_text_printf(match->complaint, "printf on a GPU cannot print %.*s: %s",
                       WG_VIEW_ARGS(conversion->text),
                       conversion->precision == WG_FROM_ARGUMENT
                           ? "write the precision as a number"
                           : "its only sizes are h, l and ll");
        return false;
    }
    if (conversion->argument_size == 0)
        return true;
    return (conversion->width != WG_FROM_ARGUMENT ||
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
