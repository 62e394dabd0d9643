#include "cpu/special.h"

#include "cpu/op.h"
#include "cpu/shared.h"
#include "program/gpu.h"

enum lane_order {
    BELOW = 1,
    SAME = 2,
    ABOVE = 4,
};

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

SPECIAL(multiprocessor)
{
    return where->block % where->launch->module->gpu->multiprocessors;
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

SPECIAL(reserved_shared)
{
    return where->shared->reserved_address;
}

SPECIAL(workspace)
{
    return (uint32_t)(where->workspace >> variant);
}

/* clang-format off */
#define AXES(name, scope, value) \
    {name ".x", scope, 0, value}, {name ".y", scope, 1, value}, {name ".z", scope, 2, value}
#define CONSTANT_AXES(name, value) \
    {name ".x", WG_OF_LAUNCH, value, constant}, \
    {name ".y", WG_OF_LAUNCH, value, constant}, \
    {name ".z", WG_OF_LAUNCH, value, constant}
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
    {"%reserved_smem_offset_1", WG_OF_LAUNCH, 0, reserved_shared},
    /* Cooperative groups find their grid here: see the toolkit's driver_abi.h. */
    {"%envreg1", WG_OF_LAUNCH, 32, workspace},
    {"%envreg2", WG_OF_LAUNCH, 0, workspace},
    /* Without a cluster launch, each block is a cluster of its own. */
    AXES("%clusterid", WG_OF_BLOCK, block_index),
    AXES("%nclusterid", WG_OF_LAUNCH, grid_extent),
    CONSTANT_AXES("%cluster_ctaid", 0),
    CONSTANT_AXES("%cluster_nctaid", 1),
    {"%cluster_ctarank", WG_OF_LAUNCH, 0, constant},
    {"%cluster_nctarank", WG_OF_LAUNCH, 1, constant},
};

const struct wg_special *wg_special_find(const char *name)
{
    for (size_t i = 0; i < WG_COUNT(specials); i++)
        if (strcmp(specials[i].name, name) == 0)
            return &specials[i];
    return NULL;
}
