#include "report/profile/figures.h"

#include <inttypes.h>

static const struct {
    const char *heading, *meaning;
} columns[WG_PROFILE_COLUMN_COUNT] = {
    {"instructions", "PTX instructions executed, once for each warp"},
    {"lanes", "how many of a warp's 32 lanes were active, on average"},
    {"sectors", "32-byte pieces of global memory that reads and writes asked for"},
    {"ideal", "the sectors that would do if each request's lanes were neighbours"},
    {"conflicts", "extra passes through the banks of shared memory"},
    {"local bytes", "read from and written to local memory"},
    {"atomics", "atomic operations, one for each lane"},
};

const char *wg_column_heading(enum wg_profile_column column)
{
    return columns[column].heading;
}

const char *wg_column_meaning(enum wg_profile_column column)
{
    return columns[column].meaning;
}

uint64_t wg_column_value(enum wg_profile_column column, const uint64_t counts[WG_COUNTER_COUNT])
{
    switch (column) {
    case WG_COLUMN_INSTRUCTIONS:
        return counts[WG_INSTRUCTIONS];
    case WG_COLUMN_LANES:
        return counts[WG_ACTIVE_LANES];
    case WG_COLUMN_SECTORS:
        return wg_traffic_of(counts, WG_SECTORS);
    case WG_COLUMN_IDEAL:
        return wg_traffic_of(counts, WG_IDEAL_SECTORS);
    case WG_COLUMN_CONFLICTS:
        return wg_conflicts_of(counts);
    case WG_COLUMN_LOCAL:
        return wg_traffic_of(counts, WG_LOCAL_BYTES);
    default:
        return counts[WG_ATOMIC_OPERATIONS];
    }
}

const char *wg_column_text(enum wg_profile_column column, const uint64_t counts[WG_COUNTER_COUNT],
                           struct wg_arena *arena)
{
    uint64_t value = wg_column_value(column, counts);
    if (!value)
        return "";
    return column == WG_COLUMN_LANES ? wg_figure_mean(arena, value, counts[WG_INSTRUCTIONS])
                                     : wg_figure_count(arena, value);
}

bool wg_column_is_used(enum wg_profile_column column, const struct wg_profile *profile)
{
    for (size_t i = 0; i < profile->kernels.count; i++)
        if (wg_column_value(column, profile->kernels.items[i]->counts))
            return true;
    return false;
}

const char *wg_figure_count(struct wg_arena *arena, uint64_t count)
{
    if (count < 1000)
        return wg_arena_printf(arena, "%" PRIu64, count);
    return wg_arena_printf(arena, "%s,%03" PRIu64, wg_figure_count(arena, count / 1000),
                           count % 1000);
}

const char *wg_figure_mean(struct wg_arena *arena, uint64_t sum, uint64_t count)
{
    char *text = wg_arena_printf(arena, "%.1f", (double)sum / (double)WG_MAX(count, 1));
    size_t length = strlen(text);
    if (text[length - 1] == '0')
        text[length - 2] = '\0';
    return text;
}
