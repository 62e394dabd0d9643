/* The launches that a GPU ran, and their times. Zero is the empty timeline. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "events/event.h"
#include "report/json_tree.h"

/* A kernel, or all the graphs with one number of kernels. */
struct wg_timed_kernel {
    const char *symbol;                          /* "" for graphs */
    const char *name;                            /* the short one; the collector sets it */
    uint64_t launches, total, shortest, longest; /* in nanoseconds */
    struct wg_launch_time slowest;               /* its kernel is not kept */
    bool shapes_differ;
};

struct wg_timeline {
    WG_ARRAY(struct wg_timed_kernel *) kernels;
    WG_ARRAY(struct wg_timed_launch) launches; /* the first million */
    uint64_t launch_count;
    struct wg_map kernels_by_key;
    struct wg_arena arena;
};

void wg_timeline_clear(struct wg_timeline *timeline);

struct wg_timed_kernel *wg_timeline_kernel(struct wg_timeline *timeline,
                                           const struct wg_launch_time *timing);
void wg_timeline_add(struct wg_timeline *timeline, struct wg_timed_kernel *kernel, uint32_t process,
                     const struct wg_launch_time *timing);

/* The kernel that took longest comes first. */
void wg_timeline_sort(struct wg_timeline *timeline);

/* The kernels, and the launches in the Trace Event Format, which Perfetto opens. */
void wg_timeline_json(const struct wg_timeline *timeline, int status, struct wg_text *out);
