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

/* What stands in a file until its content is final. Zero has not been written yet. */
struct wg_draft {
    bool is_written;
    struct wg_bytes earlier; /* the file that it replaced */
};

/* Writes nothing to a device or pipe, and is silent if it fails. */
void wg_draft_write(struct wg_draft *draft, const char *path, struct wg_view content);

/* If the final content could not be written: puts back what was there before the first draft. */
void wg_draft_withdraw(struct wg_draft *draft, const char *path);
void wg_draft_clear(struct wg_draft *draft);

/* Writes all of `content` to a descriptor. A message gives only the cause. */
enum wg_status wg_output_send(int descriptor, struct wg_view content, struct wg_error *err);

/* Fails if any wg_output_send did, for the callers that go on regardless. */
enum wg_status wg_output_confirm(struct wg_error *err);

/* From here on a closed pipe or `ulimit -f` makes a write fail, and does not kill this process. */
void wg_output_outlive_failures(void);

/* Whether to colour text for this descriptor: it is a terminal, and NO_COLOR is not set. */
bool wg_output_wants_colour(int descriptor);
