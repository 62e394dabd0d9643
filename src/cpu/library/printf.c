/* vprintf(format, arguments): each argument lies at the next multiple of its size. */
#include "cpu/halt.h"
#include "cpu/library/format.h"
#include "cpu/library/functions.h"
#include "cpu/watch/hooks.h"

#include <stdio.h>
#include <stdlib.h>

/* One lane's call. */
struct printer {
    struct wg_warp *warp;
    const struct wg_op *op;
    unsigned lane;
    uint64_t arguments, next; /* their address, and the offset after those that were taken */
    int taken;
};

/* Zero beyond the local variables: with too few arguments, it is the format that is at fault. */
static uint64_t peek_argument(const struct printer *printer, uint64_t offset, uint32_t size)
{
    struct wg_request request = {
        .space = WG_PTX_GENERIC, .mode = WG_READ, .alignment = 1, .size = size};
    const uint8_t *storage =
        wg_peek(printer->warp, &request, printer->lane, printer->arguments + offset);
    uint64_t value = 0;
    if (storage)
        memcpy(&value, storage, size);
    return value;
}

static uint64_t take_argument(struct printer *printer, uint32_t size)
{
    printer->next = wg_align_up(printer->next, size) + size;
    printer->taken++;
    if (printer->warp->block->watch)
        wg_states_print(printer->warp, printer->op, printer->lane,
                        printer->arguments + printer->next - size);
    return peek_argument(printer, printer->next - size, size);
}

/* Whether the argument that was just taken can be a pointer, for all that we know. */
static bool took_a_pointer(const struct printer *printer)
{
    const struct wg_print *known = &((const struct wg_call *)printer->op->detail)->print;
    size_t index = (size_t)printer->taken - 1;
    return !known->knows_arguments ||
           (index < known->argument_count && known->arguments[index].size == sizeof(uint64_t) &&
            known->arguments[index].class == WG_PRINT_INTEGER &&
            known->arguments[index].offset + sizeof(uint64_t) == printer->next);
}

static int take_width(struct printer *printer, int written, int otherwise)
{
    if (written != WG_FROM_ARGUMENT)
        return written == WG_NOT_GIVEN ? otherwise : written;
    int given = (int32_t)take_argument(printer, sizeof(int32_t));
    return WG_MAX(-WG_MOST_PRINT_WIDTH, WG_MIN(given, WG_MOST_PRINT_WIDTH));
}

static void print_string(struct printer *printer, const char *host_format, int width, int precision,
                         uint64_t address, struct wg_text *out)
{
    struct wg_text string = {0};
    if (address)
        wg_library_read_string(printer->warp, printer->op, printer->lane, address,
                               precision < 0 ? SIZE_MAX : (size_t)precision,
                               took_a_pointer(printer), &string);
    else if (precision < 0 || precision >= (int)strlen("(null)")) /* it is never cut short */
        wg_text_add(&string, "(null)");
    wg_text_printf(out, host_format, width, precision, wg_text_string(&string));
    wg_text_clear(&string);
}

/* What the host's printf is to take the value as. */
static const char *host_size(const struct wg_conversion *conversion)
{
    if (conversion->kind != WG_CONVERT_INTEGER || conversion->letter == 'c')
        return "";
    if (conversion->argument_size == sizeof(uint64_t))
        return "ll";
    return &"hh"[2 - WG_MIN(conversion->size.length, 2)];
}

/* As on hardware, the host's printf does the formatting. What a GPU garbles comes out as meant. */
static void print_value(struct printer *printer, const struct wg_conversion *conversion,
                        struct wg_text *out)
{
    int width = take_width(printer, conversion->width, 0);
    int precision = take_width(printer, conversion->precision, -1);
    uint64_t value = take_argument(printer, conversion->argument_size);

    char format[sizeof "%-+ #0*.*lld"] = "%", *end = format + 1;
    for (const char *flag = "-+ #0"; *flag; flag++)
        if (memchr(conversion->flags.data, *flag, conversion->flags.length))
            *end++ = *flag;
    snprintf(end, sizeof "*.*lld", "*.*%s%c", host_size(conversion), conversion->letter);

    double real;
    memcpy(&real, &value, sizeof real);
    if (conversion->kind == WG_CONVERT_STRING)
        print_string(printer, format, width, precision, value, out);
    else if (conversion->kind == WG_CONVERT_FLOAT)
        wg_text_printf(out, format, width, precision, real);
    else if (conversion->argument_size == sizeof(uint64_t))
        wg_text_printf(out, format, width, precision, value);
    else
        wg_text_printf(out, format, width, precision, (uint32_t)value);
}

static void print(struct printer *printer, const char *format, struct wg_text *out)
{
    struct wg_conversion conversion;
    while (wg_format_next(&format, &conversion)) {
        wg_text_append(out, conversion.before.data, conversion.before.length);
        if (conversion.letter == '%')
            wg_text_add(out, "%");
        else if (conversion.kind == WG_CONVERT_NOTHING)
            wg_text_append(out, conversion.text.data, conversion.text.length);
        else
            print_value(printer, &conversion, out);
    }
    wg_text_append(out, conversion.before.data, conversion.before.length);
}

static void announce(const struct printer *printer, struct wg_print event)
{
    struct wg_print_argument *arguments = wg_alloc(event.argument_count, sizeof *arguments);
    for (size_t i = 0; i < event.argument_count; i++) {
        arguments[i] = event.arguments[i];
        arguments[i].value = peek_argument(printer, arguments[i].offset, arguments[i].size);
    }
    event.origin.lanes = 1u << printer->lane;
    event.arguments = arguments;
    WG_NOTIFY(event.origin.launch->observers, print, &event);
    free(arguments);
}

const struct wg_op *wg_run_vprintf(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_warp *warp = wg_warp_of(lanes);
    struct wg_text format = {0};
    struct wg_print event = ((const struct wg_call *)op->detail)->print;
    bool is_observed = WG_IS_OBSERVED(warp->block->context.launch->observers, print);
    if (is_observed)
        event.origin = wg_origin_of(warp, op, lanes->active);

    WG_EACH_LANE(lane, lanes->active) {
        struct printer printer = {warp, op, lane,
                                  .arguments = wg_library_argument(warp, op, lane, 1)};
        uint64_t address = wg_library_argument(warp, op, lane, 0);
        format.length = 0;
        if (address)
            wg_library_read_string(warp, op, lane, address, SIZE_MAX, true, &format);
        event.format = wg_text_string(&format);
        if (is_observed && format.length)
            announce(&printer, event);
        print(&printer, event.format, &warp->block->printed);
        int result = address ? WG_MIN(printer.taken, WG_MOST_PRINT_ARGUMENTS) : -1;
        wg_library_return(warp, op, lane, (uint64_t)result);
    }
    wg_text_clear(&format);
    return wg_unless_halted(warp, op);
}
