#include "report/profile/remarks.h"

#include "report/profile/figures.h"
#include "report/source.h"

enum {
    MOST_NAMES = 4
};

/* Adds the ranges of one file's lines. */
static void add_ranges(struct wg_code_line *const *lines, size_t count, size_t most,
                       struct wg_text *out)
{
    size_t ranges = 0, left_out = 0;
    for (size_t first = 0, last; first < count; first = last + 1) {
        last = first;
        if (lines[first]->has_run)
            continue;
        /* A line between two that became code may be of another kernel, or the host's. */
        while (last + 1 < count && !lines[last + 1]->has_run &&
               lines[last + 1]->line == lines[last]->line + 1)
            last++;
        if (++ranges > most) {
            left_out += last - first + 1;
            continue;
        }
        wg_text_printf(out, "%s%u", ranges > 1 ? ", " : "", lines[first]->line);
        if (last > first)
            wg_text_printf(out, "-%u", lines[last]->line);
    }
    if (left_out)
        wg_text_printf(out, " and %zu more", left_out);
}

wg_names wg_remarks_never_ran(const struct wg_profile *profile, size_t most, struct wg_arena *arena)
{
    wg_names remarks = {0};
    struct wg_code_line *const *lines = profile->code_lines.items;
    for (size_t first = 0, end = 0; first < profile->code_lines.count; first = end) {
        while (end < profile->code_lines.count && lines[end]->file == lines[first]->file)
            end++;
        struct wg_text ranges = {0};
        add_ranges(lines + first, end - first, most, &ranges);
        if (ranges.length)
            WG_PUSH(&remarks,
                    wg_arena_printf(arena, "%s:%s", wg_source_short_path(lines[first]->file),
                                    ranges.data));
        wg_text_clear(&ranges);
    }
    return remarks;
}

static bool lacks_lines(const struct wg_profiled_kernel *kernel)
{
    return !kernel->has_lines;
}

static bool is_unoptimised(const struct wg_profiled_kernel *kernel)
{
    return kernel->is_debug;
}

static bool has_other_accesses(const struct wg_profiled_kernel *kernel)
{
    return kernel->counts[WG_OTHER_ACCESSES] > 0;
}

static void add_name(struct wg_text *list, size_t *count, const char *name)
{
    if (++*count <= MOST_NAMES)
        wg_text_printf(list, "%s%s", *count > 1 ? ", " : "", name);
}

static void end_list(struct wg_text *list, size_t count, const char *lead, struct wg_arena *arena,
                     wg_names *remarks)
{
    if (count > MOST_NAMES)
        wg_text_printf(list, " and %zu more", count - MOST_NAMES);
    if (count)
        WG_PUSH(remarks, wg_arena_printf(arena, "%s%s", lead, list->data));
    wg_text_clear(list);
}

static void add_caveats(const struct wg_profile *profile, struct wg_arena *arena, wg_names *remarks)
{
    static const struct {
        bool (*applies)(const struct wg_profiled_kernel *kernel);
        const char *lead;
    } caveats[] = {
        {lacks_lines, "build with -lineinfo to see the source lines of "},
        {is_unoptimised, "-G leaves code unoptimised; build with -lineinfo in its place to get "
                         "true counts for "},
        {has_other_accesses,
         "sectors and conflicts leave out the textures, wmma and bulk copies of "},
    };
    for (size_t i = 0; i < WG_COUNT(caveats); i++) {
        struct wg_text list = {0};
        size_t count = 0;
        for (size_t k = 0; k < profile->kernels.count; k++)
            if (caveats[i].applies(profile->kernels.items[k]))
                add_name(&list, &count, profile->kernels.items[k]->name);
        end_list(&list, count, caveats[i].lead, arena, remarks);
    }
}

static void add_uncounted(const struct wg_report *report, struct wg_arena *arena, wg_names *remarks)
{
    struct wg_text list = {0};
    size_t count = 0;
    for (size_t i = 0; i < report->unchecked.count; i++) {
        const struct wg_unchecked *entry = &report->unchecked.items[i];
        if (strcmp(entry->reason, WG_NOT_SELECTED) == 0)
            add_name(&list, &count, entry->name);
        else
            WG_PUSH(remarks,
                    wg_arena_printf(arena, "not counted: %s (%s)", entry->name, entry->reason));
    }
    end_list(&list, count, "not counted, as -k left them out: ", arena, remarks);
}

static const char *describe_total(const struct wg_profile *profile, struct wg_arena *arena)
{
    uint64_t launches = 0, instructions = 0;
    for (size_t i = 0; i < profile->kernels.count; i++) {
        launches += profile->kernels.items[i]->launches;
        instructions += profile->kernels.items[i]->counts[WG_INSTRUCTIONS];
    }
    if (!launches)
        return "no launch was counted";
    return wg_arena_printf(arena,
                           "%s PTX instruction%s in %s launch%s; these are counts, not times",
                           wg_figure_count(arena, instructions), wg_plural(instructions),
                           wg_figure_count(arena, launches), launches == 1 ? "" : "es");
}

wg_names wg_remarks_summary(const struct wg_profile *profile, const struct wg_report *report,
                            struct wg_arena *arena)
{
    wg_names remarks = {0};
    WG_PUSH(&remarks, describe_total(profile, arena));
    if (report->stops.count)
        WG_PUSH(&remarks, "the run was cut short, as Warpglass could not go on");
    else if (report->cut_short)
        WG_PUSH(&remarks, wg_arena_printf(arena, "the run was cut short by %s", report->cut_short));
    if (profile->missing_launches)
        WG_PUSH(&remarks, wg_arena_printf(arena,
                                          "not counted: the last %s launch%s of a process that did "
                                          "not reach its normal exit",
                                          wg_figure_count(arena, profile->missing_launches),
                                          profile->missing_launches == 1 ? "" : "es"));
    size_t errors = wg_report_count(report, WG_ERROR);
    if (errors)
        WG_PUSH(&remarks,
                wg_arena_printf(arena, "the run had %zu error%s, which may bend the counts", errors,
                                wg_plural(errors)));
    add_uncounted(report, arena, &remarks);
    add_caveats(profile, arena, &remarks);
    return remarks;
}
