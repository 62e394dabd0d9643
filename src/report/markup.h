/* The pieces of an HTML report that hold users' text. Nothing else may add such text. */
#pragma once

#include "base/text.h"
#include "report/finding.h"

/* `before` and `after` are our own markup. The text keeps its line breaks. */
void wg_markup_add(struct wg_text *out, const char *before, const char *text, const char *after);

/* "a.cu:9"; without lines, "main (app+0x8cbb)". */
void wg_markup_place(struct wg_text *out, const struct wg_frame *frame);

/* The source at the user's line under a caption, and all frames a click away. */
void wg_markup_stack(struct wg_text *out, const char *caption, struct wg_stack stack,
                     uint32_t reach);
