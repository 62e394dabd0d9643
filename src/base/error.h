/* A function that can fail returns a status, and says why in a struct that its caller owns. */
#pragma once

#include "base/common.h"

enum wg_status {
    WG_OK,
    WG_SYSTEM,      /* the operating system refused */
    WG_MALFORMED,   /* the input is truncated or corrupt */
    WG_UNSUPPORTED, /* the input may be sound, but we cannot handle it */
    WG_NOT_FOUND,
    WG_USAGE,
    WG_NO_MEMORY,
};

struct wg_error {
    char message[1024]; /* one line, with no full stop */
};

void wg_error_set(struct wg_error *err, const char *format, ...) WG_PRINTF(2, 3);

/* Puts "TEXT: " before the message, to name the file or part that it is about. */
void wg_error_prefix(struct wg_error *err, const char *format, ...) WG_PRINTF(2, 3);

/* A macro, so that compilers and analysers see which status comes back. */
#define wg_fail(err, status, ...) (wg_error_set(err, __VA_ARGS__), status)

/* Returns from the calling function unless `call` gives WG_OK. */
#define WG_TRY(call)                    \
    do {                                \
        enum wg_status tried_ = (call); \
        if (tried_ != WG_OK)            \
            return tried_;              \
    } while (0)
