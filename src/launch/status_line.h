/*
 * Shows which kernel a long run has come to. It raises a flag in the shared page a few times a
 * second, and the first kernel to see that answers; so a run that shows nothing pays nothing.
 */
#pragma once

#include "events/wire.h"
#include "launch/bottom_row.h"

struct wg_status_line {
    uint64_t start_ms, due_ms; /* the latter is 0 if there is to be no line */
    struct wg_bottom_row row;
};

/* The latest answer. Zero is none. */
struct wg_kernel_progress {
    const char *name;
    uint64_t launch, finished_blocks, blocks;
    uint64_t heard_ms;
};

struct wg_status_line wg_status_line_start(bool is_wanted);

/* Does what is due. Returns the milliseconds until more is, or -1. */
int wg_status_line_attend(struct wg_status_line *line, const struct wg_kernel_progress *latest,
                          struct wg_shared_page *page);

void wg_status_line_end(struct wg_status_line *line);
