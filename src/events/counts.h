/* What a profile counts for each instruction, and the event that takes it to the launcher. */
#pragma once

#include "base/common.h"

enum {
    WG_SECTOR_SIZE = 32
};

/*
 * What is counted of reads, and again of writes. A request is one access by one warp.
 * Each kind of request is followed by what it took, and then by the ideal.
 */
enum wg_traffic {
    WG_GLOBAL_REQUESTS,
    WG_SECTORS,
    WG_IDEAL_SECTORS,
    WG_SHARED_REQUESTS,
    WG_WAVEFRONTS,
    WG_IDEAL_WAVEFRONTS,
    WG_LOCAL_REQUESTS,
    WG_LOCAL_BYTES,
    WG_TRAFFIC_COUNT
};

enum wg_counter {
    WG_INSTRUCTIONS, /* once for each warp that executes one */
    WG_ACTIVE_LANES,
    WG_READS, /* these two each start a row of enum wg_traffic */
    WG_WRITES = WG_READS + WG_TRAFFIC_COUNT,
    WG_ATOMIC_REQUESTS = WG_WRITES + WG_TRAFFIC_COUNT,
    WG_ATOMIC_OPERATIONS, /* one for each lane */
    WG_ATOMIC_ADDRESSES,  /* that differ within a request */
    WG_OTHER_ACCESSES,    /* instructions whose traffic is not modelled, such as tex */
    WG_COUNTER_COUNT
};

struct wg_count {
    uint32_t ptx_line;
    enum wg_counter counter;
    uint64_t value;
};

/*
 * What a kernel's launches have added since the last such event. The first has every instruction
 * that the kernel can reach, so that those that never ran are known too.
 */
struct wg_counts_event {
    uint32_t module;
    const char *kernel; /* mangled */
    bool is_debug;      /* built with -G */
    uint64_t launches, warps, threads;
    const struct wg_count *items;
    size_t count;
};
