/* What the race and init checks keep for a cluster, a block and a warp. */
#pragma once

#include "cpu/cluster.h"
#include "cpu/watch/ledger.h"
#include "cpu/watch/marks.h"

/* The visits to a cluster's shared memory. A barrier of all its threads ends their relevance. */
struct wg_book {
    struct wg_visit *visits; /* from `first_id` on */
    uint32_t capacity;
    uint32_t first_id, floor, next_id;
    uint32_t arrived_tick; /* of the latest arrival at the cluster's barrier */
    uint32_t opened_tick;  /* what that was when the barrier last opened */
};

/* What is kept apart for the two has these indices. */
enum wg_realm {
    WG_IN_SHARED,
    WG_IN_GLOBAL,
    WG_REALM_COUNT
};

struct wg_copy_in_flight {
    uint32_t id, group;
};

struct wg_warp_watch {
    uint32_t epoch;                      /* changes when it synchronises */
    uint32_t acquired;                   /* it comes after the releases up to this tick */
    uint32_t unreleased[WG_REALM_COUNT]; /* the id of its latest such visit, or 0 */
    uint32_t met[WG_LANES];     /* the time at which each lane last synchronised with others */
    uint32_t all_met;           /* and that at which all did */
    uint32_t circles[WG_LANES]; /* once parted: whom each lane has heard of, at any remove */
    bool has_parted;            /* since a barrier, some lanes have met without the others */
    uint64_t stores;            /* a hash of each store that it has run, as a bit */
    struct wg_known_visit {
        const struct wg_site *site;
        uint32_t id;
        uint32_t key; /* the epoch, and what else must be the same */
    } visits[32];
    struct wg_known_race {
        const struct wg_site *ours, *theirs;
        uint32_t lanes;
    } races[4];
    uint32_t commit_count;
    WG_ARRAY(struct wg_copy_in_flight) copies;
    struct wg_marks marks;
};

struct wg_block_watch {
    uint32_t now, synced; /* times; all before `synced` is ordered before all that follows */
    uint32_t released;    /* the tick of its latest release */
    uint64_t observed;    /* a hash of each place whose value a strong read has taken, as a bit */
    uint32_t unpublished; /* the id of the latest global visit that only its own threads follow */
    struct wg_purse purse;
    struct wg_known_site {
        const struct wg_site *bare;
        const struct wg_trace *callers;
        const struct wg_site *site;
    } sites[64];
    struct wg_gap_reads gap_reads;
    struct wg_warp_watch warps[];
};

WG_INLINE bool wg_watches(const struct wg_warp *warp, enum wg_watches which)
{
    return warp->block->context.watches & which;
}

/* The op's own, which does not know its callers. */
WG_INLINE const struct wg_site *wg_site_of(const struct wg_warp *warp, const struct wg_op *op)
{
    const struct wg_function *function = warp->frame->function;
    return &function->sites[op - function->ops];
}

const struct wg_site *wg_site_with_callers(struct wg_warp *warp, const struct wg_site *site);

/* One that can be kept, and tells the whole stack. */
WG_INLINE const struct wg_site *wg_site_here(struct wg_warp *warp, const struct wg_site *site)
{
    return warp->frame->caller ? wg_site_with_callers(warp, site) : site;
}

/* With no thread yet. */
struct wg_origin wg_site_origin(const struct wg_site *site, const struct wg_launch *launch);
