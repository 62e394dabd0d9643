/*
 * From a device address to storage. Every access of a kernel comes through here, whichever checks
 * are on, so no kernel can touch our memory or the host's.
 */
#pragma once

#include "cpu/block.h"

/* Each frame's local variables have addresses of their own, with a gap before and after. */
enum {
    WG_FRAME_SHIFT = 21,
    WG_MOST_CALL_DEPTH = (1 << (WG_WINDOW_SHIFT - 1 - WG_FRAME_SHIFT)) - 1,
    WG_MOST_LANE_SIZE = 1 << (WG_FRAME_SHIFT - 1),
};

static inline uint64_t wg_frame_address(const struct wg_frame *frame)
{
    return (uint64_t)(4 * frame->depth + 5) << (WG_FRAME_SHIFT - 2);
}

/* An object, at the kind of address that it was sought by, and where its bytes are. */
struct wg_span {
    struct wg_object object;
    uint8_t *storage;   /* NULL if it is freed, or if there is none */
    uint32_t lane_size; /* not 0 if each lane has a copy of its own */
    bool exists, is_read_only;
};

WG_INLINE struct wg_span wg_shared_span(const struct wg_block *block, uint64_t base,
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

WG_INLINE struct wg_span wg_local_span(const struct wg_frame *frame, uint64_t base,
                                       uint64_t address)
{
    while (frame && frame->depth + 1 != (address - base) >> WG_FRAME_SHIFT)
        frame = frame->caller;
    if (!frame)
        return (struct wg_span){.object.space = WG_PTX_LOCAL};
    const struct wg_function *function = frame->function;
    return (struct wg_span){
        .object = {WG_PTX_LOCAL, base + wg_frame_address(frame), function->local_size,
                   function->ptx->name, NULL},
        .storage = frame->locals,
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
        .is_read_only = allocation->kind == WG_MEMORY_CONSTANT,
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
        return wg_local_span(warp->frame, 0, address);
    if (space == WG_PTX_GENERIC && wg_is_in_window(address, WG_WINDOW_SHARED))
        return wg_shared_span(block, wg_window_base(WG_WINDOW_SHARED), address);
    if (space == WG_PTX_GENERIC && wg_is_in_window(address, WG_WINDOW_LOCAL))
        return wg_local_span(warp->frame, wg_window_base(WG_WINDOW_LOCAL), address);
    if (wg_is_in_window(address, WG_WINDOW_PARAM))
        return wg_parameter_span(block->context.launch);
    return wg_global_span(block->context.memory, address);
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

/* What a handler returns after it has translated. */
WG_INLINE const struct wg_op *wg_unless_halted(const struct wg_warp *warp, const struct wg_op *op)
{
    return warp->is_halted ? NULL : op + 1;
}
