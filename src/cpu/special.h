/* The special registers that keep their value while a block runs. */
#pragma once

#include "device/launch.h"

struct wg_shared_layout;

/* How often the value is worked out: it is the same for a rank in a launch, or for a block. */
enum wg_special_scope {
    WG_OF_LAUNCH,
    WG_OF_BLOCK,
    WG_OF_THREAD, /* and the same in every block */
    WG_SPECIAL_SCOPE_COUNT
};

struct wg_whereabouts {
    const struct wg_launch *launch;
    const struct wg_shared_layout *shared;
    uint64_t workspace; /* the address of a cooperative grid's barrier, or 0 */
    uint64_t block;
    uint32_t block_at[3], thread;
    /* These stay the same for all the blocks that one wg_block runs. */
    uint32_t rank, rank_at[3], cluster_extent[3], cluster_counts[3];
    uint32_t shared_base; /* where its own shared memory begins among the cluster's */
};

/* The launch and the shared layout must be set. */
void wg_whereabouts_set_rank(struct wg_whereabouts *where, uint32_t rank);
void wg_whereabouts_set_cluster(struct wg_whereabouts *where, uint64_t cluster);

struct wg_special {
    const char *name;
    enum wg_special_scope scope;
    unsigned variant;
    uint64_t (*value)(const struct wg_whereabouts *where, unsigned variant);
};

/* NULL if we lack it. */
const struct wg_special *wg_special_find(const char *name);

/* For lowering: the block's shared_base, and a bit for each block of its cluster. */
extern const struct wg_special wg_special_shared_base, wg_special_cluster_mask;
