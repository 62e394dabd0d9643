/* The text of the line that a frame names. */
#pragma once

#include "base/text.h"
#include "report/finding.h"

/* Adds it without its ending. False if there is no such file or line here. */
bool wg_frame_source(const struct wg_frame *frame, struct wg_text *out);
