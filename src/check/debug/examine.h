/* gdb's `x`. */
#pragma once

#include "check/debug/value.h"
#include "events/talk.h"

/* Adds a word for each line. `format` is a count, a letter and a size, each optional: "8fw". */
enum wg_status wg_examine(const struct wg_view_frame *view, struct wg_value start,
                          const char *format, struct wg_error *err, struct wg_talk *answer);
