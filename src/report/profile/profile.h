/* What a profile on the CPU counted, by kernel and source line. Zero is the empty profile. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "events/counts.h"
#include "report/report.h"

/* The ways in which a line does more than it need. */
enum wg_waste {
    WG_UNCOALESCED_READ,
    WG_UNCOALESCED_WRITE,
    WG_CONFLICTING_READ,
    WG_CONFLICTING_WRITE,
    WG_CONTENDED_ATOMIC,
    WG_LOCAL_TRAFFIC,
    WG_DIVERGENCE, /* the only one that is not about accesses */
    WG_WASTE_COUNT
};

/* So many requests or instructions took `actual` of something, where `ideal` would do. */
struct wg_excess {
    uint64_t requests, actual, ideal;
};

struct wg_profile_line {
    const char *file; /* NULL for all the code that has no line */
    uint32_t line;
    bool is_library;
    uint64_t counts[WG_COUNTER_COUNT];
    /* Of its wasteful instructions alone, so that a sound one beside them does not blur them. */
    struct wg_excess excesses[WG_WASTE_COUNT];
};

/* A line of PTX. It is placed within its function, since linking moves those. */
struct wg_profile_instruction {
    const char *function; /* mangled; one pointer for one text */
    uint32_t line;        /* 0 is the function's first */
    uint64_t counts[WG_COUNTER_COUNT];
};

/* The code that ran, as it was loaded. */
struct wg_profiled_module {
    const char *object; /* the file that held it, or "" */
    struct wg_bytes container;
    unsigned sm;
};

struct wg_profiled_kernel {
    const struct wg_profiled_module *module;
    const char *symbol, *name;
    bool is_debug, has_lines;
    uint64_t launches, warps, threads;
    uint64_t counts[WG_COUNTER_COUNT];
    WG_ARRAY(struct wg_profile_line *) lines;
    WG_ARRAY(struct wg_profile_instruction) instructions; /* those that ran */
};

/* A line of the user's that became code, its own or that of a function that was inlined there. */
struct wg_code_line {
    const char *file;
    uint32_t line;
    bool has_run;
};

/* A line that is worth changing. */
struct wg_advice {
    enum wg_waste waste;
    const struct wg_profile_line *line;      /* in the first of the kernels */
    const struct wg_profiled_kernel *kernel; /* the one with the most work, if several share it */
    size_t kernel_count;
    struct wg_excess excess;
};

struct wg_profile {
    WG_ARRAY(struct wg_profiled_module *) modules;
    WG_ARRAY(struct wg_profiled_kernel *) kernels;
    WG_ARRAY(struct wg_code_line *) code_lines;
    WG_ARRAY(struct wg_advice) advice;
    uint64_t missing_launches; /* whose counts never came */
    struct wg_map lines_by_place, code_lines_by_place;
    struct wg_arena arena;
};

void wg_profile_clear(struct wg_profile *profile);

/* Keeps a copy. */
const struct wg_profiled_module *wg_profile_add_module(struct wg_profile *profile,
                                                       struct wg_profiled_module module);

struct wg_profiled_kernel *wg_profile_add_kernel(struct wg_profile *profile, const char *symbol,
                                                 const char *name);

/* Adds an instruction's counts. It borrows the frames' files, which are one pointer for one text.
 */
void wg_profile_add(struct wg_profile *profile, struct wg_profiled_kernel *kernel,
                    struct wg_stack stack, const uint64_t counts[WG_COUNTER_COUNT]);

/* Puts kernels and advice in order of weight, and lines in that of the source. */
void wg_profile_finish(struct wg_profile *profile);

/*
 * What lines and kernels are ranked by: instructions, and one more for each sector, conflict,
 * colliding atomic and sector of local memory. It is no estimate of time.
 */
uint64_t wg_profile_weight(const uint64_t counts[WG_COUNTER_COUNT]);

/* Of reads and writes together. */
static inline uint64_t wg_traffic_of(const uint64_t counts[WG_COUNTER_COUNT], enum wg_traffic which)
{
    return counts[WG_READS + which] + counts[WG_WRITES + which];
}

static inline uint64_t wg_conflicts_of(const uint64_t counts[WG_COUNTER_COUNT])
{
    return wg_traffic_of(counts, WG_WAVEFRONTS) - wg_traffic_of(counts, WG_IDEAL_WAVEFRONTS);
}
