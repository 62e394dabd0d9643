/* The format strings of device printf. */
#pragma once

#include "base/text.h"

enum {
    WG_MOST_PRINT_ARGUMENTS = 32, /* on hardware */
    WG_MOST_PRINT_WIDTH = 1 << 20,
};

enum wg_conversion_kind {
    WG_CONVERT_PERCENT,
    WG_CONVERT_INTEGER, /* or a character */
    WG_CONVERT_FLOAT,
    WG_CONVERT_STRING,
    WG_CONVERT_POINTER,
    WG_CONVERT_NOTHING, /* no conversion at all: it is printed as it stands */
};

/* %[flags][width][.precision][size]letter */
struct wg_conversion {
    struct wg_view before; /* the plain text that leads up to it */
    struct wg_view text, flags, size;
    int width, precision; /* WG_NOT_GIVEN, WG_FROM_ARGUMENT, or as written */
    char letter;
    enum wg_conversion_kind kind;
    unsigned argument_size; /* in bytes */
    bool is_beyond_gpu;     /* C has it, but a GPU garbles it and all that follows */
};

enum {
    WG_NOT_GIVEN = -1,
    WG_FROM_ARGUMENT = -2,
};

/* Takes the next conversion off `*format`. At the end it returns false, with only `before` set. */
bool wg_format_next(const char **format, struct wg_conversion *out);
