/*
 * The quickest way to memory. Take a warp as a few runs of lanes, each as long as a vector. Mostly
 * every run reads neighbouring elements, or all one element, in the object that the op used last
 * time. Then a run takes one range check and one vector move.
 */
#pragma once

#include "cpu/ops/locate.h"
#include "cpu/ops/masks.h"

enum {
    WG_RUN = WG_VECTOR_SIZE / sizeof(uint32_t),
    WG_RUN_COUNT = WG_LANES / WG_RUN,
};

#define WG_ALL_RUNS(run) WG_UNROLL for (int(run) = 0; (run) < WG_RUN_COUNT; (run)++)

enum wg_pattern {
    WG_SCATTERED,
    WG_NEIGHBOURS,
    WG_ALL_ONE,
};

typedef uint32_t wg_narrow_addresses __attribute__((vector_size(WG_VECTOR_SIZE), aligned(4)));
typedef uint64_t wg_wide_addresses __attribute__((vector_size(WG_VECTOR_SIZE), aligned(4)));

/* Of the addresses in a register, for elements of `size` bytes. */
WG_INLINE enum wg_pattern wg_pattern_of(const void *addresses, bool is_narrow, uint32_t size)
{
    static const uint32_t narrow_places[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    static const uint64_t wide_places[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    wg_vector from_first = {0}, from_neighbours = {0};
    size_t address_size = is_narrow ? sizeof(uint32_t) : sizeof(uint64_t);
    WG_ALL_VECTORS(i, address_size) {
        wg_vector distances, steps;
        if (is_narrow) {
            distances = (wg_vector)(((const wg_narrow_addresses *)addresses)[i] -
                                    ((const uint32_t *)addresses)[i * WG_RUN]);
            steps = (wg_vector)(*(const wg_narrow_addresses *)narrow_places * size);
        } else {
            distances = (wg_vector)(((const wg_wide_addresses *)addresses)[i] -
                                    ((const uint64_t *)addresses)[i / 2 * WG_RUN]);
            steps = (wg_vector)(((const wg_wide_addresses *)wide_places)[i % 2] * size);
        }
        from_first |= distances;
        from_neighbours |= distances ^ steps;
    }
    if (wg_is_zero(from_neighbours))
        return WG_NEIGHBOURS;
    return wg_is_zero(from_first) ? WG_ALL_ONE : WG_SCATTERED;
}

/* Unless it gives WG_SCATTERED, the access is sound, and `starts` has each run's storage. */
WG_INLINE enum wg_pattern wg_locate_runs(struct wg_lanes *lanes, const struct wg_op *op,
                                         bool is_narrow, uint32_t size,
                                         uint8_t *starts[WG_RUN_COUNT])
{
    const struct wg_recent *recent = wg_recent_of(wg_warp_of(lanes)->block, op);
    if (lanes->active != WG_FULL_MASK || recent->op != op)
        return WG_SCATTERED;
    const void *addresses = wg_register(lanes, op->in[0]);
    enum wg_pattern pattern = wg_pattern_of(addresses, is_narrow, size);
    uint64_t length = pattern == WG_NEIGHBOURS ? WG_RUN * size : size, furthest = 0, all = 0;
    WG_ALL_RUNS(run) {
        uint64_t offset =
            is_narrow ? (uint32_t)(((const uint32_t *)addresses)[run * WG_RUN] + recent->bias)
                      : ((const uint64_t *)addresses)[run * WG_RUN] + recent->bias;
        furthest = WG_MAX(furthest, offset);
        all |= offset;
        starts[run] = (uint8_t *)((uintptr_t)recent->storage + offset);
    }
    bool is_sound = furthest < recent->size && length <= recent->size - furthest && all % size == 0;
    return is_sound ? pattern : WG_SCATTERED;
}

/* Makes the handlers name_narrow and name_wide of a function that is told which it is. */
#define WG_FOR_BOTH_ADDRESS_WIDTHS(name)                                                     \
    static const struct wg_op *name##_narrow(struct wg_lanes *lanes, const struct wg_op *op) \
    {                                                                                        \
        return name(lanes, op, true);                                                        \
    }                                                                                        \
    static const struct wg_op *name##_wide(struct wg_lanes *lanes, const struct wg_op *op)   \
    {                                                                                        \
        return name(lanes, op, false);                                                       \
    }
