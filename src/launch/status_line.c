#include "launch/status_line.h"

#include "base/clock.h"
#include "report/profile/figures.h"

#include <inttypes.h>

enum {
    PATIENCE_MS = 2000,
    INTERVAL_MS = 200,
    LINGER_MS = 1000, /* after the last kernel, so that the line does not flicker between two */
};

struct wg_status_line wg_status_line_start(bool is_wanted)
{
    uint64_t now = wg_monotonic_ms();
    bool is_shown = is_wanted && wg_bottom_row_is_possible();
    /* The first question comes a turn before the first line. */
    return (struct wg_status_line){.start_ms = now,
                                   .due_ms = is_shown ? now + PATIENCE_MS - INTERVAL_MS : 0};
}

static void show(struct wg_status_line *line, const struct wg_kernel_progress *latest, uint64_t now)
{
    struct wg_arena arena = {0};
    uint64_t seconds = (now - line->start_ms) / 1000;
    wg_bottom_row_show(
        &line->row,
        wg_arena_printf(&arena, "%" PRIu64 ":%02" PRIu64 "  launch %s  %s of %s block%s  %s",
                        seconds / 60, seconds % 60, wg_figure_count(&arena, latest->launch),
                        wg_figure_count(&arena, latest->finished_blocks),
                        wg_figure_count(&arena, latest->blocks), wg_plural(latest->blocks),
                        latest->name));
    wg_arena_clear(&arena);
}

int wg_status_line_attend(struct wg_status_line *line, const struct wg_kernel_progress *latest,
                          struct wg_shared_page *page)
{
    if (!line->due_ms)
        return -1;
    uint64_t now = wg_monotonic_ms();
    if (now < line->due_ms)
        return (int)(line->due_ms - now);
    if (latest->name && (page->running_kernels || now - latest->heard_ms < LINGER_MS))
        show(line, latest, now);
    else
        wg_bottom_row_hide(&line->row);
    page->wants_progress = true;
    line->due_ms = now + INTERVAL_MS;
    return INTERVAL_MS;
}

void wg_status_line_end(struct wg_status_line *line)
{
    wg_bottom_row_hide(&line->row);
}
