#include "report/json.h"
#include "report/profile/advice.h"
#include "report/profile/json.h"

static void set_if_any(json_t *object, const char *key, const char *const *names,
                       const uint64_t *values, size_t count)
{
    if (!values[0])
        return;
    json_t *group = wg_json_set_object(object, key);
    for (size_t i = 0; i < count; i++)
        wg_json_set_number(group, names[i], values[i]);
}

static void set_traffic(json_t *object, const char *const keys[3], const uint64_t *row)
{
    static const char *const global[] = {"requests", "sectors", "ideal_sectors"};
    static const char *const shared[] = {"requests", "wavefronts", "conflicts"};
    static const char *const local[] = {"requests", "bytes"};
    uint64_t banks[] = {row[WG_SHARED_REQUESTS], row[WG_WAVEFRONTS],
                        row[WG_WAVEFRONTS] - row[WG_IDEAL_WAVEFRONTS]};
    set_if_any(object, keys[0], global, row + WG_GLOBAL_REQUESTS, WG_COUNT(global));
    set_if_any(object, keys[1], shared, banks, WG_COUNT(shared));
    set_if_any(object, keys[2], local, row + WG_LOCAL_REQUESTS, WG_COUNT(local));
}

static void set_counts(json_t *object, const uint64_t counts[WG_COUNTER_COUNT])
{
    static const char *const reads[] = {"global_reads", "shared_reads", "local_reads"};
    static const char *const writes[] = {"global_writes", "shared_writes", "local_writes"};
    static const char *const atomics[] = {"requests", "operations", "addresses"};
    wg_json_set_number(object, "instructions", counts[WG_INSTRUCTIONS]);
    wg_json_set_number(object, "active_lanes", counts[WG_ACTIVE_LANES]);
    set_traffic(object, reads, counts + WG_READS);
    set_traffic(object, writes, counts + WG_WRITES);
    set_if_any(object, "atomics", atomics, counts + WG_ATOMIC_REQUESTS, WG_COUNT(atomics));
    if (counts[WG_OTHER_ACCESSES])
        wg_json_set_number(object, "other_accesses", counts[WG_OTHER_ACCESSES]);
}

static void set_place(json_t *object, const char *file, uint32_t line)
{
    wg_json_set_text(object, "file", file);
    if (file)
        wg_json_set_number(object, "line", line);
}

static void set_kernel(json_t *object, const struct wg_profiled_kernel *kernel)
{
    wg_json_set_text(object, "short_name", kernel->name);
    wg_json_set_text(object, "symbol", kernel->symbol);
    wg_json_set_number(object, "launches", kernel->launches);
    wg_json_set_number(object, "warps", kernel->warps);
    wg_json_set_number(object, "threads", kernel->threads);
    set_counts(object, kernel->counts);
    json_t *lines = wg_json_add_array(object, "lines");
    for (size_t i = 0; i < kernel->lines.count; i++) {
        const struct wg_profile_line *line = kernel->lines.items[i];
        json_t *entry = wg_json_add_object(lines);
        set_place(entry, line->file, line->line);
        if (line->is_library)
            wg_json_set(entry, "library", json_true());
        set_counts(entry, line->counts);
    }
}

static void set_advice(json_t *object, const struct wg_advice *advice)
{
    struct wg_arena arena = {0};
    wg_json_set_text(object, "kind", wg_advice_kind(advice));
    wg_json_set_text(object, "message", wg_advice_message(advice, &arena));
    wg_json_set_text(object, "kernel", advice->kernel->name);
    set_place(object, advice->line->file, advice->line->line);
    wg_json_set_text(object, "help", wg_advice_help(advice));
    wg_arena_clear(&arena);
}

void wg_profile_json(const struct wg_profile *profile, const struct wg_report *report,
                     struct wg_text *out)
{
    json_t *root = wg_report_json_tree(report);
    wg_json_set_number(root, "missing_launches", profile->missing_launches);
    json_t *advice = wg_json_add_array(root, "advice");
    for (size_t i = 0; i < profile->advice.count; i++)
        set_advice(wg_json_add_object(advice), &profile->advice.items[i]);
    json_t *never_ran = wg_json_add_array(root, "never_ran");
    for (size_t i = 0; i < profile->code_lines.count; i++) {
        const struct wg_code_line *line = profile->code_lines.items[i];
        if (!line->has_run)
            set_place(wg_json_add_object(never_ran), line->file, line->line);
    }
    json_t *kernels = wg_json_add_array(root, "kernels");
    for (size_t i = 0; i < profile->kernels.count; i++)
        set_kernel(wg_json_add_object(kernels), profile->kernels.items[i]);
    wg_json_write(root, out);
    json_decref(root);
}
