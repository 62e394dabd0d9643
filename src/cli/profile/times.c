#include "cli/profile/tables.h"
#include "inspect/table.h"

#include <inttypes.h>

enum column {
    TIME,
    SHARE,
    LAUNCHES,
    MEAN,
    GRID,
    BLOCK,
    REGISTERS,
    SHARED,
    KERNEL,
    COLUMN_COUNT
};

static const char *duration(struct wg_arena *arena, uint64_t nanoseconds)
{
    double microseconds = (double)nanoseconds / 1e3;
    if (microseconds < 1e3)
        return wg_arena_printf(arena, "%.1f us", microseconds);
    return microseconds < 1e6 ? wg_arena_printf(arena, "%.2f ms", microseconds / 1e3)
                              : wg_arena_printf(arena, "%.2f s", microseconds / 1e6);
}

static const char *extent(struct wg_arena *arena, const uint32_t size[3], const char *mark)
{
    if (size[2] > 1)
        return wg_arena_printf(arena, "%ux%ux%u%s", size[0], size[1], size[2], mark);
    return size[1] > 1 ? wg_arena_printf(arena, "%ux%u%s", size[0], size[1], mark)
                       : wg_arena_printf(arena, "%u%s", size[0], mark);
}

static void fill_row(struct wg_arena *arena, const struct wg_timed_kernel *kernel, uint64_t total,
                     const char **cells)
{
    const struct wg_launch_time *slowest = &kernel->slowest;
    cells[TIME] = duration(arena, kernel->total);
    cells[SHARE] =
        wg_arena_printf(arena, "%.1f%%", 100.0 * (double)kernel->total / (double)WG_MAX(total, 1));
    cells[LAUNCHES] = wg_arena_printf(arena, "%" PRIu64, kernel->launches);
    cells[MEAN] = duration(arena, kernel->total / kernel->launches);
    cells[GRID] = cells[BLOCK] = cells[REGISTERS] = cells[SHARED] = "";
    cells[KERNEL] = kernel->name;
    if (!*kernel->symbol)
        return;
    cells[GRID] = extent(arena, slowest->grid, kernel->shapes_differ ? "*" : "");
    cells[BLOCK] = extent(arena, slowest->block, "");
    cells[REGISTERS] = wg_arena_printf(arena, "%u", slowest->registers);
    cells[SHARED] = wg_arena_printf(arena, "%u", slowest->shared);
}

static void add_line(struct wg_answer *answer, enum wg_style style, const char *text)
{
    wg_answer_add(answer, style, text);
    wg_answer_end_line(answer);
}

void wg_tabulate_times(const struct wg_timeline *timeline, const struct wg_report *report,
                       struct wg_answer *answer)
{
    static const struct wg_column columns[COLUMN_COUNT] = {
        {"time", true, WG_BOLD},       {"share", true, WG_PLAIN},  {"launches", true, WG_PLAIN},
        {"mean", true, WG_PLAIN},      {"grid", true, WG_PLAIN},   {"block", true, WG_PLAIN},
        {"registers", true, WG_PLAIN}, {"shared", true, WG_PLAIN}, {"kernel", false, WG_BOLD},
    };
    struct wg_arena *arena = &answer->arena;
    size_t count = timeline->kernels.count;
    uint64_t total = 0;
    bool shapes_differ = false;
    for (size_t i = 0; i < count; i++) {
        total += timeline->kernels.items[i]->total;
        shapes_differ |= timeline->kernels.items[i]->shapes_differ;
    }
    const char **cells = wg_arena_alloc(arena, count * COLUMN_COUNT, sizeof(const char *));
    for (size_t i = 0; i < count; i++)
        fill_row(arena, timeline->kernels.items[i], total, cells + i * COLUMN_COUNT);
    if (count)
        wg_table_add(answer, columns, COLUMN_COUNT, cells, count);
    if (shapes_differ)
        add_line(answer, WG_FAINT, "* of its slowest launch; others had another grid or block");
    add_line(answer, WG_PLAIN,
             count ? wg_arena_printf(arena, "warpglass: %s on the GPU, in %" PRIu64 " launch%s",
                                     duration(arena, total), timeline->launch_count,
                                     timeline->launch_count == 1 ? "" : "es")
                   : "warpglass: no launch was timed");
    if (report->cut_short)
        add_line(answer, WG_PLAIN,
                 wg_arena_printf(
                     arena,
                     "warpglass: the run was cut short by %s, so its last launches are missing",
                     report->cut_short));
}
