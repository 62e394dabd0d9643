#include "cpu/watch/part.h"

/* The storage of the block of the cluster that has these bytes. */
static uint8_t *shared_storage_with(const struct wg_cluster *cluster, const uint8_t *storage)
{
    struct wg_block *const *block = cluster->blocks;
    while ((uintptr_t)storage - (uintptr_t)(*block)->shared >= (*block)->shared_size)
        block++;
    return (*block)->shared;
}

bool wg_part_of_lane(const struct wg_warp *warp, const struct wg_request *request, unsigned lane,
                     uint64_t address, struct wg_part *out)
{
    uint8_t *storage = wg_peek(warp, request, lane, address);
    struct wg_span span = wg_span_near(warp, request->space, address);
    enum wg_ptx_space space = span.object.space;
    if (!storage || span.is_ragged || space == WG_PTX_PARAM || space == WG_PTX_CONST)
        return false;
    const uint8_t *piece =
        space == WG_PTX_SHARED ? shared_storage_with(warp->block->cluster, storage) : span.storage;
    *out = (struct wg_part){
        .at = {storage, span.object.allocation, span.lane_size, .space = space},
        .start = (uint64_t)(storage - piece),
        .lanes = 1U << lane,
    };
    return true;
}

static void find_in_frame(const struct wg_warp *warp, const struct wg_op *op, struct wg_part *out)
{
    uint32_t lane_size = warp->frame->function->lane_size;
    out->at = (struct wg_location){
        .base = warp->frame->locals, .lane_size = lane_size, .space = WG_PTX_LOCAL};
    out->start = 0;
    WG_ALL_LANES(lane)
        out->at.offsets[lane] = (uint32_t)op->offset + (uint32_t)lane * lane_size;
}

static void find_groups(struct wg_part *part, uint32_t size)
{
    typedef uint32_t half_group __attribute__((vector_size(WG_GROUP / 2 * sizeof(uint32_t))));
    typedef uint64_t halves __attribute__((vector_size(sizeof(half_group))));
    static const half_group low_steps = {0, 4, 8, 12}, high_steps = {16, 20, 24, 28};
    WG_UNROLL for (int first = 0; first < WG_LANES; first += WG_GROUP)
    {
        const half_group *offsets = (const half_group *)&part->at.offsets[first];
        half_group low = offsets[0] - offsets[0][0], high = offsets[1] - offsets[0][0];
        halves from_crowd = (halves)(low | high);
        halves from_row = (halves)((low ^ low_steps) | (high ^ high_steps));
        uint32_t group = (uint32_t)WG_GROUP_MASK << first;
        if (group & ~part->lanes)
            continue;
        part->in_crowds |= from_crowd[0] | from_crowd[1] ? 0 : group;
        part->in_rows |= from_row[0] | from_row[1] || size != sizeof(uint32_t) ? 0 : group;
    }
}

/* Most accesses are one part. */
static bool find_whole(struct wg_warp *warp, const struct wg_op *op, enum wg_access_mode mode,
                       struct wg_part *out)
{
    const struct wg_block *block = warp->block;
    if (!block->context.kernel->locate(warp, op, mode, &out->at))
        return false;
    if (out->at.space == WG_PTX_GLOBAL)
        out->start = (uint64_t)(out->at.base - out->at.allocation->storage);
    else
        out->start = out->at.space == WG_PTX_SHARED ? (uint64_t)(out->at.base - block->shared) : 0;
    return out->at.space != WG_PTX_SHARED || out->start < block->shared_size;
}

void wg_parts_find(struct wg_warp *warp, const struct wg_op *op, enum wg_access_mode mode,
                   struct wg_parts *out)
{
    struct wg_part *first = out->items;
    first->lanes = warp->lanes.active;
    first->in_rows = first->in_crowds = first->idle_atomics = 0;
    out->count = 1;
    out->is_located = false;
    if (op->in[0] == WG_NO_SLOT) {
        find_in_frame(warp, op, first);
    } else if (find_whole(warp, op, mode, first)) {
        out->count = first->at.space != WG_PTX_PARAM && first->at.space != WG_PTX_CONST;
        out->is_located = true;
        find_groups(first, wg_access_size(op));
    } else {
        uint32_t size = wg_access_size(op);
        struct wg_request request = {op->access.space, mode, size, 0, size};
        out->count = 0;
        WG_EACH_LANE(lane, warp->lanes.active)
            out->count +=
                wg_part_of_lane(warp, &request, lane, wg_lane_address(&warp->lanes, op, (int)lane),
                                &out->items[out->count]);
    }
}

uint64_t wg_part_place(const struct wg_part *part)
{
    const struct wg_allocation *allocation = part->at.allocation;
    if (allocation && allocation->kind == WG_MEMORY_MAPPED) /* which may have two addresses */
        return (uintptr_t)part->at.base;
    return (allocation ? wg_allocation_serial(allocation) << 40 : 0) + part->start;
}

static uint64_t describe_shared(const struct wg_block *block, uint64_t offset,
                                struct wg_object *out)
{
    const struct wg_shared_layout *layout = block->where.shared;
    const struct wg_shared_region *found = layout->regions.items;
    for (size_t i = 1; i < layout->regions.count; i++) {
        const struct wg_shared_region *region = &layout->regions.items[i];
        if (region->offset <= offset && region->offset >= found->offset)
            found = region;
    }
    *out = wg_block_span(block, 0, found->address).object;
    return found->address + offset - found->offset;
}

uint64_t wg_part_describe(const struct wg_warp *warp, const struct wg_part *part, unsigned lane,
                          struct wg_object *out)
{
    uint64_t offset = part->start + part->at.offsets[lane];
    if (part->at.space == WG_PTX_SHARED)
        return describe_shared(warp->block, offset, out);
    if (part->at.space == WG_PTX_GLOBAL) {
        *out = wg_allocation_object(part->at.allocation);
        return out->address + offset;
    }
    const struct wg_frame *frame = warp->frame;
    uintptr_t place = (uintptr_t)part->at.base + part->at.offsets[lane];
    while (frame->caller &&
           place - (uintptr_t)frame->locals >= (size_t)WG_LANES * frame->function->lane_size)
        frame = frame->caller;
    offset = (place - (uintptr_t)frame->locals) % part->at.lane_size;
    const struct wg_locals *locals = &frame->function->locals;
    const uint32_t *start = &locals->starts[wg_local_holding(locals, offset)];
    *out = (struct wg_object){WG_PTX_LOCAL, *start, start[1] - start[0], frame->function->ptx->name,
                              NULL};
    return offset;
}
