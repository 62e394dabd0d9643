/* Views of text, and a buffer to build it in. */
#pragma once

#include "base/common.h"

#include <stdarg.h>
#include <string.h>

/* Text that someone else owns, with no terminating NUL. */
struct wg_view {
    const char *data;
    size_t length;
};

/* The two arguments of a "%.*s". */
#define WG_VIEW_ARGS(view) (int)(view).length, (view).data

static inline struct wg_view wg_view_of(const char *text)
{
    return (struct wg_view){text, strlen(text)};
}

static inline bool wg_view_is(struct wg_view view, const char *text)
{
    return view.length == strlen(text) && (!view.length || !memcmp(view.data, text, view.length));
}

static inline bool wg_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Zero is the empty buffer. Once anything was added, `data` ends in a NUL. */
struct wg_text {
    char *data;
    size_t length, capacity;
};

void wg_text_append(struct wg_text *text, const void *data, size_t length);
void wg_text_add(struct wg_text *text, const char *string);
void wg_text_printf(struct wg_text *text, const char *format, ...) WG_PRINTF(2, 3);
void wg_text_vprintf(struct wg_text *text, const char *format, va_list given) WG_PRINTF(2, 0);

/*
 * For text that came from a user's file: adds it as valid UTF-8 that cannot steer a terminal.
 * Control characters other than tab, and bytes that are not UTF-8, become \xNN.
 */
void wg_text_add_printable(struct wg_text *text, struct wg_view view);

/* Never NULL. */
const char *wg_text_string(const struct wg_text *text);

/* Releases the buffer, and leaves it empty. */
void wg_text_clear(struct wg_text *text);
