#include "base/text.h"

#include "base/array.h"

#include <stdio.h>
#include <stdlib.h>

static char *make_room(struct wg_text *text, size_t length)
{
    text->data = wg_array_reserve(text->data, &text->capacity, text->length + length + 1, 1);
    return text->data + text->length;
}

void wg_text_append(struct wg_text *text, const void *data, size_t length)
{
    char *end = make_room(text, length);
    if (length)
        memcpy(end, data, length);
    end[length] = '\0';
    text->length += length;
}

void wg_text_add(struct wg_text *text, const char *string)
{
    wg_text_append(text, string, strlen(string));
}

void wg_text_printf(struct wg_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    wg_text_vprintf(text, format, arguments);
    va_end(arguments);
}

void wg_text_vprintf(struct wg_text *text, const char *format, va_list given)
{
    for (size_t room = 64;;) {
        char *end = make_room(text, room);
        va_list arguments;
        va_copy(arguments, given);
        int written = vsnprintf(end, room + 1, format, arguments);
        va_end(arguments);

        size_t length = (size_t)WG_MAX(written, 0);
        if (length <= room) {
            end[length] = '\0';
            text->length += length;
            return;
        }
        room = length;
    }
}

/* The length of the printable character at the start of `bytes`, or 0 if there is none. */
static size_t printable_length(const uint8_t *bytes, size_t available)
{
    if (bytes[0] < 0x80)
        return bytes[0] == '\t' || (bytes[0] >= ' ' && bytes[0] != 0x7f);

    /* The least for two bytes also leaves out the C1 control characters. */
    static const uint32_t least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    size_t length = (size_t)__builtin_clz(~((uint32_t)bytes[0] << 24));
    if (length < 2 || length > 4 || length > available)
        return 0;
    uint32_t code = bytes[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

void wg_text_add_printable(struct wg_text *text, struct wg_view view)
{
    const uint8_t *bytes = (const uint8_t *)view.data;
    for (size_t at = 0; at < view.length;) {
        size_t start = at, length;
        while (at < view.length && (length = printable_length(bytes + at, view.length - at)))
            at += length;
        wg_text_append(text, bytes + start, at - start);
        if (at < view.length)
            wg_text_printf(text, "\\x%02x", bytes[at++]);
    }
}

const char *wg_text_string(const struct wg_text *text)
{
    return text->length ? text->data : "";
}

void wg_text_clear(struct wg_text *text)
{
    free(text->data);
    *text = (struct wg_text){0};
}
