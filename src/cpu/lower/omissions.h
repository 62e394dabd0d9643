#pragma once

#include "cpu/debugging.h"
#include "cpu/lower/draft.h"

/* Gives a debug map's `omitters`, and sets `result_lasts` in notes that have their recipes. */
const uint32_t *wg_find_omissions(const struct wg_lowering *lowering, struct wg_debug_note *notes);
