/*
 * Finds the storage of a whole warp's access. Nearly always its lanes are all in one object, which
 * a few vector instructions confirm; anything else is left to wg_translate, a lane at a time.
 */
#pragma once

#include "cpu/access.h"

struct wg_location {
    uint8_t *base;
    bool is_global;
    /* From the base. An idle lane has the first active one's, so all lanes may be read. */
    alignas(64) uint32_t offsets[WG_LANES];
};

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

/* Sets each lane's distance from `start`; nonzero unless the active ones' fit 32 bits. */
WG_INLINE uint32_t wg_measure_offsets(const struct wg_lanes *lanes, const struct wg_op *op,
                                      uint64_t start, uint32_t *restrict offsets)
{
    uint64_t bias = (uint64_t)op->offset - start;
    if (op->access.is_narrow) {
        const uint32_t *bases = wg_register(lanes, op->in[0]);
        WG_ALL_LANES(lane)
            offsets[lane] = bases[lane] + (uint32_t)bias;
        return 0;
    }
    const uint64_t *bases = wg_register(lanes, op->in[0]);
    uint64_t all = 0;
    WG_ALL_LANES(lane)
        offsets[lane] = (uint32_t)(bases[lane] + bias);
    if (lanes->active == WG_FULL_MASK)
        WG_ALL_LANES(lane)
            all |= bases[lane] + bias;
    else
        WG_ALL_LANES(lane)
            all |= (bases[lane] + bias) & (uint64_t)(int64_t)lanes->keep[lane];
    return (uint32_t)(all >> 32);
}

/* False unless every active lane may make the access, within 1 GiB of the first. */
WG_INLINE bool wg_locate(struct wg_warp *warp, const struct wg_op *op, enum wg_access_mode mode,
                         struct wg_location *out)
{
    const uint64_t reach = 1u << 30;
    const struct wg_lanes *lanes = &warp->lanes;
    int first_lane = wg_first_lane(lanes);
    uint64_t first = wg_lane_address(lanes, op, first_lane);
    struct wg_span span = wg_span_near(warp, op->access.space, first);
    uint64_t size = wg_access_size(op), offset = first - span.object.address;
    if (!span.storage || offset >= span.object.size || size > span.object.size ||
        (mode != WG_READ && span.is_read_only) || (mode == WG_ATOMIC && span.lane_size))
        return false;

    uint64_t skipped = offset > reach ? (offset - reach) & -reach : 0;
    uint32_t last = (uint32_t)WG_MIN(span.object.size - size - skipped, 3 * reach);
    uint32_t *offsets = out->offsets, start = (uint32_t)(span.object.address + skipped);
    uint32_t faults = wg_measure_offsets(lanes, op, span.object.address + skipped, offsets);
    if (lanes->active != WG_FULL_MASK) {
        uint32_t first_offset = (uint32_t)(offset - skipped);
        WG_ALL_LANES(lane)
            offsets[lane] =
                first_offset ^ ((first_offset ^ offsets[lane]) & (uint32_t)lanes->keep[lane]);
    }
    uint32_t misalignment = (uint32_t)size - 1;
    WG_ALL_LANES(lane)
        faults |=
            (offsets[lane] > last ? UINT32_MAX : 0) | ((offsets[lane] + start) & misalignment);
    if (span.lane_size)
        WG_ALL_LANES(lane)
            offsets[lane] += (uint32_t)lane * span.lane_size;
    out->base = span.storage + skipped;
    out->is_global = span.object.space == WG_PTX_GLOBAL;
    return faults == 0;
}

WG_INLINE bool wg_offsets_step_by(const uint32_t *offsets, uint32_t step)
{
    uint32_t differences = 0;
    WG_ALL_LANES(lane)
        differences |= offsets[lane] ^ (offsets[0] + (uint32_t)lane * step);
    return differences == 0;
}

/* Each lane's own storage, for accesses that go a lane at a time. */
struct wg_places {
    uint32_t lanes; /* that may make the access */
    bool is_global; /* for all that we know */
    bool is_whole;  /* false if elements that have no register may be out of bounds */
    uint8_t *storage[WG_LANES];
};

#define wg_find_places WG_PER_ISA(wg_find_places)
void wg_find_places(struct wg_warp *warp, const struct wg_op *op, enum wg_access_mode mode,
                    struct wg_places *out);

/* Fills in what the form says of the op's access. */
WG_INLINE void wg_describe_op_access(const struct wg_ptx_form *form, struct wg_op *op)
{
    op->access.type = form->type;
    op->access.size = wg_ptx_type_bits(form->type) / 8;
    op->access.count = form->vector;
    op->access.is_strong = wg_ptx_is_strong(form);
}
