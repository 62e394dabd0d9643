/* The source that a frame names. */
#pragma once

#include "base/text.h"
#include "report/finding.h"
#include "report/source_age.h"

/*
 * Adds it without its ending. False if there is no such file or line here, or the file has changed
 * since the build. Whoever shows the line also shows wg_source_caveat.
 */
bool wg_frame_source(const struct wg_frame *frame, struct wg_text *out);

/* The same, changed or not. */
bool wg_frame_source_now(const struct wg_frame *frame, struct wg_text *out);

/* How much of a line to show: at most `most` bytes, and whole characters. */
size_t wg_source_clip(const struct wg_text *line, size_t most);

/* Relative if it lies below the working folder. */
const char *wg_source_short_path(const char *path);
