/* Where the lanes of an access are stored, when they are all in one object. */
#pragma once

#include "cpu/lanes.h"
#include "device/observer.h"

struct wg_warp;

enum {
    WG_LEAST_STREAMED = 2 << 20 /* an object of this size is taken not to stay in cache */
};

struct wg_location {
    uint8_t *base;
    const struct wg_allocation *allocation; /* of global memory */
    uint32_t lane_size;                     /* of local memory */
    enum wg_ptx_space space;
    /* From the base. An idle lane has the first active one's, so all lanes may be read. */
    alignas(64) uint32_t offsets[WG_LANES];
};

/* False unless every active lane may make the access, within 1 GiB of the first. */
typedef bool wg_locator(struct wg_warp *warp, const struct wg_op *op, enum wg_access_mode mode,
                        struct wg_location *out);

WG_INLINE uint32_t wg_access_size(const struct wg_op *op)
{
    return (uint32_t)op->access.size * op->access.count;
}

WG_INLINE uint64_t wg_lane_address(const struct wg_lanes *lanes, const struct wg_op *op, int lane)
{
    const void *bases = wg_register(lanes, op->in[0]);
    if (op->access.is_narrow)
        return (uint32_t)(((const uint32_t *)bases)[lane] + (uint32_t)op->offset);
    uint64_t address = ((const uint64_t *)bases)[lane] + (uint64_t)op->offset;
    return op->access.space == WG_PTX_SHARED ? (uint32_t)address : address;
}

/* An element of the vector that a lane stores, in its low bits. */
WG_INLINE uint64_t wg_stored_element(const struct wg_lanes *lanes, const struct wg_op *op,
                                     size_t index, unsigned lane)
{
    const void *values = wg_register(lanes, wg_op_source(op, 1 + index));
    if (op->access.size >= sizeof(uint64_t))
        return ((const uint64_t *)values)[lane];
    return ((const uint32_t *)values)[lane] & ((1ull << 8 * op->access.size) - 1);
}

/* All that a lane stores. `words` is zero. */
WG_INLINE void wg_stored_bytes(const struct wg_lanes *lanes, const struct wg_op *op, unsigned lane,
                               uint64_t words[4])
{
    for (size_t i = 0, at = 0; i < op->access.count; i++, at += op->access.size)
        words[at / 8] |= wg_stored_element(lanes, op, i, lane) << at % 8 * 8;
}
