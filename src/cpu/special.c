#include "cpu/special.h"

#include "cpu/op.h"
#include "cpu/shared.h"
#include "program/gpu.h"

enum lane_order {
    BELOW = 1,
    SAME = 2,
    ABOVE = 4,
};

void wg_whereabouts_set_rank(struct wg_whereabouts *where, uint32_t rank)
{
    for (int i = 0; i < 3; i++) {
        where->cluster_extent[i] = WG_MAX(where->launch->cluster[i], 1);
        where->cluster_counts[i] = where->launch->grid[i] / where->cluster_extent[i];
    }
    where->rank = rank;
    where->shared_base = where->shared->is_distributed ? rank << WG_SHARED_ADDRESS_BITS : 0;
    wg_coordinates(where->cluster_extent, rank, where->rank_at);
}

void wg_whereabouts_set_cluster(struct wg_whereabouts *where, uint64_t cluster)
{
    uint32_t *at = where->block_at;
    const uint32_t *grid = where->launch->grid;
    if (cluster < where->cluster_counts[0])
        at[0] = (uint32_t)cluster, at[1] = at[2] = 0;
    else
        wg_coordinates(where->cluster_counts, cluster, at);
    for (int i = 0; i < 3; i++)
        at[i] = at[i] * where->cluster_extent[i] + where->rank_at[i];
    where->block = ((uint64_t)at[2] * grid[1] + at[1]) * grid[0] + at[0];
}

#define SPECIAL(name)                                        \
    static uint64_t name(const struct wg_whereabouts *where, \
                         __attribute__((unused)) unsigned variant)

SPECIAL(constant)
{
    (void)where;
    return variant;
}

SPECIAL(thread_index)
{
    uint32_t at[3];
    wg_coordinates(where->launch->block, where->thread, at);
    return at[variant];
}

SPECIAL(block_extent)
{
    return where->launch->block[variant];
}

SPECIAL(block_index)
{
    return where->block_at[variant];
}

SPECIAL(grid_extent)
{
    return where->launch->grid[variant];
}

SPECIAL(cluster_index)
{
    return where->block_at[variant] / where->cluster_extent[variant];
}

SPECIAL(cluster_count)
{
    return where->cluster_counts[variant];
}

SPECIAL(cluster_extent)
{
    return where->cluster_extent[variant];
}

SPECIAL(index_in_cluster)
{
    return where->rank_at[variant];
}

SPECIAL(rank_in_cluster)
{
    return where->rank;
}

SPECIAL(cluster_size)
{
    return wg_cluster_size(where->launch);
}

SPECIAL(cluster_mask)
{
    return (1u << wg_cluster_size(where->launch)) - 1;
}

SPECIAL(has_clusters)
{
    return where->launch->cluster[0] != 0;
}

SPECIAL(shared_base)
{
    return where->shared_base;
}

SPECIAL(grid_number)
{
    return where->launch->number;
}

SPECIAL(lane_index)
{
    return where->thread % WG_LANES;
}

SPECIAL(lane_mask)
{
    uint32_t own = 1u << where->thread % WG_LANES, below = own - 1;
    return (variant & BELOW ? below : 0) | (variant & SAME ? own : 0) |
           (variant & ABOVE ? ~(own | below) : 0);
}

SPECIAL(warp_index)
{
    return where->thread / WG_LANES;
}

SPECIAL(warp_count)
{
    return where->launch->module->gpu->threads_per_sm / WG_LANES;
}

SPECIAL(multiprocessor_count)
{
    return where->launch->module->gpu->multiprocessors;
}

/* Small launches that run side by side must not seem to hold the same slots of a multiprocessor. */
SPECIAL(multiprocessor)
{
    const uint64_t stride = 17;
    return (where->block + stride * (where->launch->number - 1)) %
           where->launch->module->gpu->multiprocessors;
}

SPECIAL(dynamic_shared)
{
    return where->launch->dynamic_shared;
}

SPECIAL(total_shared)
{
    uint32_t unit = where->launch->module->gpu->sm >= 80 ? 128 : 256;
    return wg_align_up(where->shared->static_size + where->launch->dynamic_shared, unit);
}

SPECIAL(all_shared)
{
    const struct wg_launch *launch = where->launch;
    return where->shared->static_size + launch->dynamic_shared +
           launch->module->gpu->shared_reserved;
}

SPECIAL(reserved_shared)
{
    return where->shared_base + where->shared->reserved_address + variant;
}

SPECIAL(workspace)
{
    return (uint32_t)(where->workspace >> variant);
}

/* clang-format off */
#define AXES(name, scope, value) \
    {name ".x", scope, 0, value}, {name ".y", scope, 1, value}, {name ".z", scope, 2, value}, \
    {name ".r", scope, 0, value}, {name ".g", scope, 1, value}, {name ".b", scope, 2, value}, \
    {name ".w", WG_OF_LAUNCH, 0, constant}, {name ".a", WG_OF_LAUNCH, 0, constant}
/* clang-format on */

static const struct wg_special specials[] = {
    AXES("%tid", WG_OF_THREAD, thread_index),
    AXES("%ntid", WG_OF_LAUNCH, block_extent),
    AXES("%ctaid", WG_OF_BLOCK, block_index),
    AXES("%nctaid", WG_OF_LAUNCH, grid_extent),
    {"%laneid", WG_OF_THREAD, 0, lane_index},
    {"%lanemask_eq", WG_OF_THREAD, SAME, lane_mask},
    {"%lanemask_lt", WG_OF_THREAD, BELOW, lane_mask},
    {"%lanemask_le", WG_OF_THREAD, BELOW | SAME, lane_mask},
    {"%lanemask_gt", WG_OF_THREAD, ABOVE, lane_mask},
    {"%lanemask_ge", WG_OF_THREAD, ABOVE | SAME, lane_mask},
    {"%warpid", WG_OF_THREAD, 0, warp_index},
    {"%nwarpid", WG_OF_LAUNCH, 0, warp_count},
    {"%smid", WG_OF_BLOCK, 0, multiprocessor},
    {"%nsmid", WG_OF_LAUNCH, 0, multiprocessor_count},
    {"%gridid", WG_OF_LAUNCH, 0, grid_number},
    {"%dynamic_smem_size", WG_OF_LAUNCH, 0, dynamic_shared},
    {"%total_smem_size", WG_OF_LAUNCH, 0, total_shared},
    {"%aggr_smem_size", WG_OF_LAUNCH, 0, all_shared},
    {"%reserved_smem_offset_1", WG_OF_LAUNCH, 0, reserved_shared},
    /* Cooperative groups find their grid here: see the toolkit's driver_abi.h. */
    {"%envreg1", WG_OF_LAUNCH, 32, workspace},
    {"%envreg2", WG_OF_LAUNCH, 0, workspace},
    AXES("%clusterid", WG_OF_BLOCK, cluster_index),
    AXES("%nclusterid", WG_OF_LAUNCH, cluster_count),
    AXES("%cluster_ctaid", WG_OF_LAUNCH, index_in_cluster),
    AXES("%cluster_nctaid", WG_OF_LAUNCH, cluster_extent),
    {"%cluster_ctarank", WG_OF_LAUNCH, 0, rank_in_cluster},
    {"%cluster_nctarank", WG_OF_LAUNCH, 0, cluster_size},
    {"%is_explicit_cluster", WG_OF_LAUNCH, 0, has_clusters},
    {"%current_graph_exec", WG_OF_LAUNCH, 0, constant}, /* only a device's own graphs have one */
};

const struct wg_special wg_special_shared_base = {"", WG_OF_LAUNCH, 0, shared_base};
const struct wg_special wg_special_cluster_mask = {"", WG_OF_LAUNCH, 0, cluster_mask};

const struct wg_special *wg_special_find(const char *name)
{
    for (size_t i = 0; i < WG_COUNT(specials); i++)
        if (strcmp(specials[i].name, name) == 0)
            return &specials[i];
    /* Counters stand still unless a profiler runs, and the driver's other registers are unset. */
    static const struct wg_special zero = {"", WG_OF_LAUNCH, 0, constant};
    return wg_starts_with(name, "%pm") || wg_starts_with(name, "%envreg") ? &zero : NULL;
}
