/* Writing the files that -o names. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Adds `pattern` with %p as `process`, %q{VAR} as that variable and %% as %. Fails with WG_USAGE.
 */
enum wg_status wg_output_expand(const char *pattern, long process, struct wg_error *err,
                                struct wg_text *out);

/* Whether `path` could be written, to ask before long work. A message names the file. */
enum wg_status wg_output_probe(const char *path, struct wg_error *err);

/* Writes the file whole or not at all; a device or pipe is written as is. A message names it. */
enum wg_status wg_output_write(const char *path, struct wg_view content, struct wg_error *err);

/* Writes all of `content` to a descriptor. A message gives only the cause. */
enum wg_status wg_output_send(int descriptor, struct wg_view content, struct wg_error *err);

/* Whether to colour text for this descriptor: it is a terminal, and NO_COLOR is not set. */
bool wg_output_wants_colour(int descriptor);
