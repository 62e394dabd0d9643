/*
 * A profile counts by probes: ops of its own, which lowering puts at the start of each straight
 * stretch of code and before each access. They write on the block's sheet (device/tally.h). A run
 * that is not profiled has none.
 */
#pragma once

#include "cpu/count/merging.h"

/* The detail of a probe of an access. Its sources follow. */
struct wg_probe {
    int64_t offset;
    uint32_t word;  /* where its counters start on a sheet */
    uint32_t lanes; /* that give an address, if they are active */
    uint32_t size;
    uint32_t pattern; /* which of a sheet's it uses */
    enum wg_ptx_space space;
    bool is_narrow;
    struct wg_neighbours neighbours;
};

enum {
    WG_PROBE_ADDRESS,
    WG_PROBE_READ_SIZE, /* these two are optional: a lane with 0 here, or true there, is left out */
    WG_PROBE_IGNORES,
};

/*
 * The last way in which a probe's lanes were spread, and what that costs. An access nearly always
 * keeps its pattern as it moves through memory, and to see that is much quicker than to count.
 */
struct wg_access_pattern {
    uint64_t kind;                        /* the lanes, size, space and neighbours */
    struct wg_cost costs[WG_SECTOR_SIZE]; /* by the first lane's place in a sector; 0 if unknown */
    union {
        uint32_t narrow[WG_LANES];
        uint64_t wide[WG_LANES];
    } distances; /* from the first lane */
};

/* Its mode is its word, where it counts instructions and then active lanes. */
wg_handler wg_run_stretch_probe;

/* The first counts a row of enum wg_traffic; the second, the three counters of atomics. */
wg_handler wg_run_access_probe, wg_run_atomic_probe;
