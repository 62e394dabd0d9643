#include "report/timeline.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_LAUNCHES = 1000 * 1000,
    FORMAT_VERSION = 1,
};

struct wg_timed_launch {
    const struct wg_timed_kernel *kernel;
    uint32_t process;
    struct wg_launch_time timing;
};

void wg_timeline_clear(struct wg_timeline *timeline)
{
    free(timeline->kernels.items);
    free(timeline->launches.items);
    wg_map_clear(&timeline->kernels_by_key);
    wg_arena_clear(&timeline->arena);
    *timeline = (struct wg_timeline){0};
}

struct wg_timed_kernel *wg_timeline_kernel(struct wg_timeline *timeline,
                                           const struct wg_launch_time *timing)
{
    uint64_t key[] = {wg_hash(0, timing->kernel, strlen(timing->kernel)), timing->kernel_count,
                      timing->registers};
    void **slot = wg_map_slot(&timeline->kernels_by_key, key, sizeof key);
    if (!*slot) {
        struct wg_timed_kernel *kernel = *slot =
            wg_arena_alloc(&timeline->arena, 1, sizeof *kernel);
        kernel->symbol = wg_arena_strdup(&timeline->arena, timing->kernel);
        kernel->shortest = UINT64_MAX;
        if (!*timing->kernel)
            kernel->name = wg_arena_printf(&timeline->arena, "a graph of %u kernel%s",
                                           timing->kernel_count, wg_plural(timing->kernel_count));
        WG_PUSH(&timeline->kernels, kernel);
    }
    return *slot;
}

static bool have_one_shape(const struct wg_launch_time *a, const struct wg_launch_time *b)
{
    return !memcmp(a->grid, b->grid, sizeof a->grid) &&
           !memcmp(a->block, b->block, sizeof a->block);
}

void wg_timeline_add(struct wg_timeline *timeline, struct wg_timed_kernel *kernel, uint32_t process,
                     const struct wg_launch_time *timing)
{
    struct wg_timed_launch launch = {kernel, process, *timing};
    launch.timing.kernel = NULL;
    kernel->shapes_differ |= kernel->launches && !have_one_shape(&kernel->slowest, timing);
    if (timing->duration >= kernel->longest)
        kernel->slowest = launch.timing;
    kernel->launches++;
    kernel->total += timing->duration;
    kernel->shortest = WG_MIN(kernel->shortest, timing->duration);
    kernel->longest = WG_MAX(kernel->longest, timing->duration);
    if (timeline->launch_count++ < MOST_LAUNCHES)
        WG_PUSH(&timeline->launches, launch);
}

static int compare_totals(const void *left, const void *right)
{
    const struct wg_timed_kernel *a = *(struct wg_timed_kernel *const *)left,
                                 *b = *(struct wg_timed_kernel *const *)right;
    return a->total != b->total ? (a->total < b->total) - (a->total > b->total)
                                : strcmp(a->name, b->name);
}

void wg_timeline_sort(struct wg_timeline *timeline)
{
    if (timeline->kernels.count)
        qsort(timeline->kernels.items, timeline->kernels.count, sizeof(struct wg_timed_kernel *),
              compare_totals);
}

/* JSON */

static void set_shape(json_t *object, const struct wg_timed_kernel *kernel,
                      const struct wg_launch_time *timing)
{
    if (!*kernel->symbol) {
        wg_json_set_number(object, "kernels", timing->kernel_count);
        return;
    }
    const uint32_t *grid = timing->grid, *block = timing->block;
    wg_json_set(object, "grid",
                json_pack("[III]", (json_int_t)grid[0], (json_int_t)grid[1], (json_int_t)grid[2]));
    wg_json_set(
        object, "block",
        json_pack("[III]", (json_int_t)block[0], (json_int_t)block[1], (json_int_t)block[2]));
    wg_json_set_number(object, "registers", timing->registers);
    wg_json_set_number(object, "shared", timing->shared);
}

static json_t *describe_kernel(const struct wg_timed_kernel *kernel)
{
    json_t *object = json_object();
    wg_json_set_text(object, "short_name", kernel->name);
    wg_json_set_text(object, "symbol", kernel->symbol);
    wg_json_set_number(object, "launches", kernel->launches);
    wg_json_set_number(object, "total_ns", kernel->total);
    wg_json_set_number(object, "shortest_ns", kernel->shortest);
    wg_json_set_number(object, "longest_ns", kernel->longest);
    set_shape(object, kernel, &kernel->slowest);
    return object;
}

/* On a line of its own. It takes the value: a million of them would not fit in one tree. */
static void add_element(json_t *value, bool *is_first, struct wg_text *out)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(15));
    wg_text_printf(out, "%s\n  %s", *is_first ? "" : ",", text ? text : "null");
    *is_first = false;
    free(text);
    json_decref(value);
}

static json_t *name_track(const char *kind, json_int_t process, json_int_t track, json_t *name)
{
    return json_pack("{ss ss sI sI s{so}}", "ph", "M", "name", kind, "pid", process, "tid", track,
                     "args", "name", name);
}

/* A track for each stream of each GPU. */
static void add_events(const struct wg_timeline *timeline, struct wg_text *out)
{
    const struct wg_timed_launch *first = timeline->launches.items;
    uint64_t origin = UINT64_MAX;
    for (size_t i = 0; i < timeline->launches.count; i++)
        origin = WG_MIN(origin, first[i].timing.start);

    struct wg_map tracks = {0};
    bool is_first = true;
    for (size_t i = 0; i < timeline->launches.count; i++) {
        const struct wg_launch_time *timing = &first[i].timing;
        json_int_t process = first[i].process;
        uint64_t key[] = {first[i].process, timing->device, timing->stream};
        void **track = wg_map_slot(&tracks, key, sizeof key);
        if (!*track) {
            *track = (void *)(uintptr_t)(MOST_LAUNCHES + tracks.count);
            add_element(name_track("process_name", process, 0,
                                   json_sprintf("process %u", first[i].process)),
                        &is_first, out);
            add_element(
                name_track("thread_name", process, (json_int_t)(uintptr_t)*track,
                           json_sprintf("GPU %u, stream %" PRIu64, timing->device, timing->stream)),
                &is_first, out);
        }
        json_t *event = json_pack(
            "{ss so sI sI sf sf}", "ph", "X", "name", wg_json_text(first[i].kernel->name), "pid",
            process, "tid", (json_int_t)(uintptr_t)*track, "ts",
            (double)(timing->start - origin) / 1000, "dur", (double)timing->duration / 1000);
        set_shape(wg_json_set_object(event, "args"), first[i].kernel, timing);
        add_element(event, &is_first, out);
    }
    wg_map_clear(&tracks);
}

void wg_timeline_json(const struct wg_timeline *timeline, int status, struct wg_text *out)
{
    wg_text_printf(out,
                   "{\"version\": %d, \"status\": %d, \"launches\": %" PRIu64 ",\n\"kernels\": [",
                   FORMAT_VERSION, status, timeline->launch_count);
    bool is_first = true;
    for (size_t i = 0; i < timeline->kernels.count; i++)
        add_element(describe_kernel(timeline->kernels.items[i]), &is_first, out);
    wg_text_add(out, "\n],\n\"traceEvents\": [");
    add_events(timeline, out);
    wg_text_add(out, "\n]}\n");
}
