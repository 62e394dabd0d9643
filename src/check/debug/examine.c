#include "check/debug/examine.h"

#include "check/debug/format.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_ITEMS = 1 << 16,
    BYTES_A_LINE = 16,
    MOST_ITEMS_A_LINE = 8,
};

struct layout {
    uint64_t count, size;
    char letter;
};

/* What is left out comes from what the pointer points to. */
static enum wg_status read_format(const char *format, const struct wg_type *target,
                                  struct wg_error *err, struct layout *out)
{
    static const char sizes[] = "bhwg";
    char *letters;
    *out = (struct layout){.count = strtoull(format, &letters, 10)};
    out->count += letters == format;
    for (; *letters; letters++) {
        if (strchr(sizes, *letters))
            out->size = 1u << (strchr(sizes, *letters) - sizes);
        else if (strchr(WG_FORMAT_LETTERS "s", *letters))
            out->letter = *letters;
        else
            return wg_fail(err, WG_USAGE,
                           "x takes a count, one of " WG_FORMAT_LETTERS "s and one of %s", sizes);
    }
    if (out->count > MOST_ITEMS)
        return wg_fail(err, WG_USAGE, "x shows at most %d items", MOST_ITEMS);
    bool has_target = target && wg_type_is_scalar(target);
    if (!out->letter)
        out->letter = has_target && wg_type_is_real(target) ? 'f' : 'x';
    if (!out->size)
        out->size = out->letter == 'c' ? 1 : has_target ? target->size : sizeof(uint32_t);
    return WG_OK;
}

/* Gives how many bytes it took, or 0 if they cannot be read. */
static uint64_t add_item(const struct wg_view_frame *view, const struct layout *layout,
                         uint64_t address, struct wg_text *line)
{
    struct wg_error ignored;
    struct wg_value item = {wg_type_number(WG_TYPE_UNSIGNED, layout->size), WG_VALUE_MEMORY,
                            .address = address};
    if (!wg_view_memory(view, address, layout->letter == 's' ? 1 : layout->size))
        return 0;
    wg_text_add(line, "\t");
    if (layout->letter == 's')
        return wg_format_string(view, address, line);
    if (layout->letter == 'x' && wg_value_load(view, &ignored, &item) == WG_OK)
        wg_text_printf(line, "0x%0*" PRIx64, 2 * (int)layout->size, item.bits);
    else
        wg_value_format(view, item, layout->letter, &ignored, line);
    return layout->size;
}

enum wg_status wg_examine(const struct wg_view_frame *view, struct wg_value start,
                          const char *format, struct wg_error *err, struct wg_talk *answer)
{
    struct layout layout;
    WG_TRY(wg_value_load(view, err, &start));
    WG_TRY(read_format(format, start.type->target, err, &layout));
    if (wg_type_is_real(start.type))
        return wg_fail(err, WG_USAGE, "x needs an address, as in `x/4f &a[i]`");
    uint64_t per_line =
        layout.letter == 's' ? 1 : WG_MIN(BYTES_A_LINE / layout.size, MOST_ITEMS_A_LINE);
    uint64_t address = start.bits, taken = 1;
    for (uint64_t done = 0; taken && done < layout.count;) {
        struct wg_text line = {0};
        wg_text_printf(&line, "0x%" PRIx64 ":", address);
        for (uint64_t i = 0; taken && i < per_line && done < layout.count; i++, done++)
            address += taken = add_item(view, &layout, address, &line);
        if (!taken)
            wg_text_printf(&line, "\t<cannot access memory at 0x%" PRIx64 ">", address);
        wg_talk_add(answer, "%s", line.data);
        wg_text_clear(&line);
    }
    return WG_OK;
}
