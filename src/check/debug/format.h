/* Values as text, in gdb's manner. */
#pragma once

#include "check/debug/value.h"

#define WG_FORMAT_LETTERS "xduotcf"

enum {
    WG_MOST_SHOWN = 200 /* elements and characters of one value */
};

/* `letter` is one of WG_FORMAT_LETTERS, or 0. It fails only if a scalar cannot be read. */
enum wg_status wg_value_format(const struct wg_view_frame *view, struct wg_value value, char letter,
                               struct wg_error *err, struct wg_text *out);

/* Adds it in quotes. Gives how many bytes it has with its NUL, or 0 if none can be read. */
uint64_t wg_format_string(const struct wg_view_frame *view, uint64_t address, struct wg_text *out);
