/*
 * From a device address to storage. Every access of a kernel comes through here, whichever checks
 * are on, so no kernel can touch our memory or the host's.
 */
#pragma once

#include "cpu/call.h"
#include "cpu/cluster.h"
#include "device/pieces.h"

enum {
    WG_MOST_LANE_SIZE = 1 << 20
};

/* An object, at the kind of address that it was sought by, and where its bytes are. */
struct wg_span {
    struct wg_object object;
    uint8_t *storage;             /* NULL if it is freed, or if there is none */
    uint32_t lane_size;           /* not 0 if each lane has a copy of its own */
    const struct wg_frame *frame; /* that it is a local object of, or NULL */
    bool exists, is_read_only;
    bool is_remote;               /* in the shared memory of another block */
    bool is_ragged;               /* each lane's copy has a size of its own: see wg_stack */
    enum wg_access_fault absence; /* why it has no storage, if it is remote */
};

/* `base` is the address at which the block's shared memory begins. */
WG_INLINE struct wg_span wg_block_span(const struct wg_block *block, uint64_t base,
                                       uint64_t address)
{
    const struct wg_shared_region *region =
        wg_shared_region_near(block->where.shared, address - base);
    uint32_t size = region->size + (region->is_dynamic ? block->context.launch->dynamic_shared : 0);
    return (struct wg_span){
        .object = {WG_PTX_SHARED, base + region->address, size, region->variable, NULL},
        .storage = block->shared + region->offset,
        .exists = region != block->where.shared->regions.items,
    };
}

WG_INLINE struct wg_span wg_shared_span(const struct wg_block *block, uint64_t base,
                                        uint64_t address)
{
    uint64_t rank = (address - base) >> WG_SHARED_ADDRESS_BITS;
    if (!block->where.shared->is_distributed || rank == block->where.rank || rank > UINT8_MAX)
        return wg_block_span(block, base + block->where.shared_base, address);

    const struct wg_cluster *cluster = block->cluster;
    bool has_block = rank < cluster->size;
    struct wg_span span = wg_block_span(has_block ? cluster->blocks[rank] : block,
                                        base + (rank << WG_SHARED_ADDRESS_BITS), address);
    span.is_remote = true;
    span.absence = has_block ? WG_FAULT_EXITED : WG_FAULT_NO_BLOCK;
    if (!has_block || !cluster->blocks[rank]->live_warps)
        span.storage = NULL;
    return span;
}

WG_INLINE struct wg_span wg_local_span(const struct wg_warp *warp, uint64_t base, uint64_t address)
{
    const struct wg_frame *frame = warp->frame;
    uint64_t local = address - base;
    if (local < WG_FIRST_FRAME_FLOOR && warp->stack && warp->stack->storage)
        return (struct wg_span){
            .object = {WG_PTX_LOCAL, base + WG_STACK_ADDRESS, 0, frame->function->ptx->name, NULL},
            .storage = warp->stack->storage,
            .lane_size = warp->stack->lane_size,
            .exists = true,
            .is_ragged = true,
        };
    if (local < WG_FIRST_FRAME_FLOOR || local >= frame->ceiling)
        return (struct wg_span){.object.space = WG_PTX_LOCAL};
    while (local < frame->floor)
        frame = frame->caller;
    const struct wg_function *function = frame->function;
    const struct wg_locals *locals = &function->locals;
    uint32_t object = wg_local_near(locals, (int64_t)(local - frame->address));
    const uint32_t *start = &locals->starts[object];
    return (struct wg_span){
        .object = {WG_PTX_LOCAL, base + frame->address + wg_local_address(locals, object),
                   start[1] - start[0], function->ptx->name, NULL},
        .storage = frame->locals + *start,
        .frame = frame,
        .lane_size = function->lane_size,
        .exists = true,
    };
}

WG_INLINE struct wg_span wg_parameter_span(const struct wg_launch *launch)
{
    return (struct wg_span){
        .object = {WG_PTX_PARAM, wg_window_base(WG_WINDOW_PARAM), launch->parameters.size, NULL,
                   NULL},
        .storage = (uint8_t *)launch->parameters.data,
        .exists = true,
        .is_read_only = true,
    };
}

WG_INLINE struct wg_span wg_global_span(struct wg_memory *memory, uint64_t address)
{
    const struct wg_allocation *allocation = wg_memory_find(memory, address);
    if (!allocation)
        return (struct wg_span){.object.space = WG_PTX_GLOBAL};
    return (struct wg_span){
        .object = wg_allocation_object(allocation),
        .storage = allocation->storage,
        .exists = true,
        .is_read_only = allocation->kind == WG_MEMORY_CONSTANT || allocation->is_read_only,
    };
}

/* A window reaches as far below its base as above, so that a negative index stays in it. */
WG_INLINE bool wg_is_in_window(uint64_t address, enum wg_window window)
{
    return (address - wg_window_base(window) + (1ull << (WG_WINDOW_SHIFT - 1))) >>
               WG_WINDOW_SHIFT ==
           0;
}

/* What the address is in or near. Global, constant and parameter addresses are generic ones. */
WG_INLINE struct wg_span wg_span_near(const struct wg_warp *warp, enum wg_ptx_space space,
                                      uint64_t address)
{
    const struct wg_block *block = warp->block;
    if (space == WG_PTX_SHARED)
        return wg_shared_span(block, 0, address);
    if (space == WG_PTX_LOCAL)
        return wg_local_span(warp, 0, address);
    if (space == WG_PTX_GENERIC && wg_is_in_window(address, WG_WINDOW_SHARED))
        return wg_shared_span(block, wg_window_base(WG_WINDOW_SHARED), address);
    if (space == WG_PTX_GENERIC && wg_is_in_window(address, WG_WINDOW_LOCAL))
        return wg_local_span(warp, wg_window_base(WG_WINDOW_LOCAL), address);
    if (wg_is_in_window(address, WG_WINDOW_PARAM))
        return wg_parameter_span(block->context.launch);
    return wg_global_span(block->context.memory, address);
}

/* The pools that the warp must respect in the span, or NULL. */
WG_INLINE struct wg_pieces *wg_pieces_in(const struct wg_warp *warp, const struct wg_span *span)
{
    struct wg_pieces *pieces = span->object.allocation ? span->object.allocation->pieces : NULL;
    if (WG_LIKELY(!pieces))
        return NULL;
    return WG_IS_OBSERVED(warp->block->context.launch->observers, bad_access) ? pieces : NULL;
}

struct wg_request {
    enum wg_ptx_space space;
    enum wg_access_mode mode;
    uint32_t alignment;
    /* The bytes that matter, counted from the address: a vector may hold elements that nobody uses.
     */
    uint32_t first, size;
};

/* One lane's storage, or NULL; nobody is told either way. */
uint8_t *wg_peek(const struct wg_warp *warp, const struct wg_request *request, unsigned lane,
                 uint64_t address);

/*
 * Sets `storage` for those of `lanes` that may make the access, and returns them. The others are
 * reported and skipped, or they halt the warp.
 */
uint32_t wg_translate(struct wg_warp *warp, const struct wg_op *op,
                      const struct wg_request *request, const uint64_t addresses[WG_LANES],
                      uint32_t lanes, uint8_t *storage[WG_LANES]);

/* Likewise for one lane; NULL if it may not. */
uint8_t *wg_translate_lane(struct wg_warp *warp, const struct wg_op *op,
                           const struct wg_request *request, unsigned lane, uint64_t address);

/* Turns down those of `lanes` that point outside the block's shared memory; returns the rest. */
uint32_t wg_keep_to_own_shared(struct wg_warp *warp, const struct wg_op *op,
                               const struct wg_request *request, const uint64_t addresses[WG_LANES],
                               uint32_t lanes);

/* What a handler returns after it has translated. */
WG_INLINE const struct wg_op *wg_unless_halted(const struct wg_warp *warp, const struct wg_op *op)
{
    return warp->is_halted ? NULL : op + 1;
}
