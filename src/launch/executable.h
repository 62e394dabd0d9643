/* Finding the program as a shell would, and seeing that our library can get into it. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct wg_executable {
    struct wg_text path;
    bool needs_shell; /* a script with no #! line */
};

/*
 * WG_NOT_FOUND: there is no such program. WG_UNSUPPORTED: it would run, but without our library.
 * WG_MALFORMED: it cannot be executed. The caller clears out->path in every case.
 */
enum wg_status wg_executable_find(const char *name, struct wg_error *err,
                                  struct wg_executable *out);
