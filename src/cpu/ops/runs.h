/*
 * The quickest way to memory. Take a warp as two runs of 16 lanes. Mostly each reads neighbouring
 * elements, or all one element, in the object that the op used last time. Then a run takes one
 * range check and a vector move or two.
 */
#pragma once

#include "cpu/ops/locate.h"
#include "cpu/ops/masks.h"

enum {
    WG_RUN = 16,
    WG_RUN_COUNT = WG_LANES / WG_RUN,
    WG_RUN_MASK = (1 << WG_RUN) - 1,
    WG_RUN_VECTORS = WG_RUN / WG_VECTOR_WORDS,
};

#define WG_ALL_RUNS(run) WG_UNROLL for (size_t(run) = 0; (run) < WG_RUN_COUNT; (run)++)
#define WG_ALL_OF_RUN(i) WG_UNROLL for (size_t(i) = 0; (i) < WG_RUN_VECTORS; (i)++)

enum wg_pattern {
    WG_SCATTERED,
    WG_NEIGHBOURS,
    WG_ALL_ONE,
};

/* Where in its object the first lane of each run is, or would be if it were active. */
struct wg_runs {
    uint64_t offsets[WG_RUN_COUNT];
};

/* The numbers of the lanes that a run's vector holds. */
WG_INLINE wg_words wg_lane_words(size_t vector)
{
    static const uint32_t lanes[WG_RUN] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return ((const wg_words *)lanes)[vector];
}

WG_INLINE wg_longs wg_lane_longs(size_t vector)
{
    static const uint64_t lanes[WG_RUN] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return ((const wg_longs *)lanes)[vector];
}

WG_INLINE uint64_t wg_address_in(const void *addresses, bool is_narrow, size_t lane)
{
    return is_narrow ? ((const uint32_t *)addresses)[lane] : ((const uint64_t *)addresses)[lane];
}

/* Whether each run's addresses go up by `step` from `firsts`. With `keep`, only those lanes' do. */
WG_INLINE bool wg_are_regular(const void *addresses, bool is_narrow, struct wg_runs firsts,
                              uint32_t step, const int32_t *keep)
{
    typedef int32_t half_keep __attribute__((vector_size(WG_VECTOR_SIZE / 2), aligned(4)));
    const size_t size = is_narrow ? sizeof(uint32_t) : sizeof(uint64_t);
    const size_t count = WG_RUN * size / WG_VECTOR_SIZE;
    wg_vector faults = {0};
    WG_ALL_VECTORS(i, size) {
        uint64_t first = firsts.offsets[i / count];
        wg_vector expected = is_narrow
                                 ? (wg_vector)((uint32_t)first + wg_lane_words(i % count) * step)
                                 : (wg_vector)(first + wg_lane_longs(i % count) * step);
        wg_vector fault = ((const wg_vector *)addresses)[i] ^ expected;
        if (keep)
            fault &= is_narrow ? ((const wg_vector *)keep)[i]
                               : __builtin_convertvector(((const half_keep *)keep)[i], wg_vector);
        faults |= fault;
    }
    return wg_is_zero(faults);
}

/* Turns the runs' addresses into offsets; false unless they are aligned, and in the object. */
WG_INLINE bool wg_place_runs(const struct wg_recent *object, bool is_narrow, uint32_t size,
                             uint32_t length, struct wg_runs *runs)
{
    WG_ALL_RUNS(run) {
        uint64_t offset = runs->offsets[run] + object->bias;
        runs->offsets[run] = is_narrow ? (uint32_t)offset : offset;
    }
    uint64_t furthest = WG_MAX(runs->offsets[0], runs->offsets[1]);
    return furthest < object->size && furthest + length <= object->size &&
           (runs->offsets[0] | runs->offsets[1]) % size == 0;
}

/* For a whole warp, and elements of `size` bytes. Only a WG_SCATTERED access can be unsound. */
WG_INLINE enum wg_pattern wg_find_runs(const struct wg_lanes *lanes, const struct wg_op *op,
                                       const struct wg_recent *object, bool is_narrow,
                                       uint32_t size, struct wg_runs *out)
{
    if (WG_RARELY(lanes->active != WG_FULL_MASK) || WG_RARELY(object->op != op))
        return WG_SCATTERED;
    const void *addresses = wg_register(lanes, op->in[0]);
    WG_ALL_RUNS(run)
        out->offsets[run] = wg_address_in(addresses, is_narrow, run * WG_RUN);
    if (wg_address_in(addresses, is_narrow, 1) == out->offsets[0]) {
        bool holds = wg_are_regular(addresses, is_narrow, *out, 0, NULL) &&
                     wg_place_runs(object, is_narrow, size, size, out);
        return WG_LIKELY(holds) ? WG_ALL_ONE : WG_SCATTERED;
    }
    bool holds = wg_are_regular(addresses, is_narrow, *out, size, NULL) &&
                 wg_place_runs(object, is_narrow, size, WG_RUN * size, out);
    return WG_LIKELY(holds) ? WG_NEIGHBOURS : WG_SCATTERED;
}

/* Likewise for words, if some lanes are idle. Their places are in the object too. */
#define wg_find_partial_runs WG_PER_ISA(wg_find_partial_runs)
enum wg_pattern wg_find_partial_runs(const struct wg_lanes *lanes, const struct wg_op *op,
                                     const struct wg_recent *object, struct wg_runs *out);

WG_INLINE struct wg_lead *wg_lead_of(struct wg_lanes *lanes, const struct wg_op *op)
{
    return &wg_warp_of(lanes)->leads[op->access.variant % WG_LEAD_COUNT];
}

/* As wg_find_runs, for a load that leads. */
WG_INLINE enum wg_pattern wg_lead_runs(struct wg_lanes *lanes, const struct wg_op *op,
                                       const struct wg_recent *object, bool is_narrow,
                                       struct wg_runs *out)
{
    enum wg_pattern pattern = wg_find_runs(lanes, op, object, is_narrow, sizeof(uint32_t), out);
    struct wg_lead *lead = wg_lead_of(lanes, op);
    if (pattern == WG_SCATTERED) {
        lead->count = 0;
        return pattern;
    }
    const uint64_t low = out->offsets[0], high = out->offsets[1], own = (uint64_t)op->offset;
    uint64_t length = (pattern == WG_NEIGHBOURS ? WG_RUN : 1) * sizeof(uint32_t);
    *lead = (struct wg_lead){object,
                             {low - own, high - own},
                             own - WG_MIN(low, high),
                             object->size - length - (WG_MAX(low, high) - WG_MIN(low, high)) + 1,
                             pattern};
    return pattern;
}

/* Likewise for one that follows. */
WG_INLINE enum wg_pattern wg_follow_runs(const struct wg_lead *lead, const struct wg_op *op,
                                         struct wg_runs *out)
{
    if (WG_RARELY((uint64_t)op->offset - lead->least >= lead->count))
        return WG_SCATTERED;
    WG_ALL_RUNS(run)
        out->offsets[run] = lead->offsets[run] + (uint64_t)op->offset;
    return lead->pattern == WG_NEIGHBOURS ? WG_NEIGHBOURS : WG_ALL_ONE;
}

/* A kernel that streams through memory does too much between its accesses to keep it coming. */
WG_INLINE void wg_prefetch_stream(const struct wg_recent *object, const void *place, size_t size)
{
    enum {
        WARPS_AHEAD = 8
    };
    for (size_t at = 0; object->size >= WG_LEAST_STREAMED && at < WG_LANES * size;
         at += WG_CACHE_LINE)
        __builtin_prefetch((const void *)((uintptr_t)place + WARPS_AHEAD * WG_LANES * size + at));
}

WG_INLINE void wg_read_words(const struct wg_recent *object, struct wg_runs runs,
                             enum wg_pattern pattern, wg_words *out)
{
    const uint8_t *starts[] = {object->storage + runs.offsets[0],
                               object->storage + runs.offsets[1]};
    if (pattern == WG_NEIGHBOURS)
        WG_ALL_VECTORS(i, sizeof(uint32_t))
            out[i] = ((const wg_words *)starts[i / WG_RUN_VECTORS])[i % WG_RUN_VECTORS];
    else
        WG_ALL_VECTORS(i, sizeof(uint32_t))
            out[i] = (wg_words){0} + *(const uint32_t *)starts[i / WG_RUN_VECTORS];
}

/* These two load the op's register: for a whole warp, and for any. */
WG_INLINE const struct wg_op *wg_load_all_words(struct wg_lanes *lanes, const struct wg_op *op,
                                                const struct wg_recent *object, struct wg_runs runs,
                                                enum wg_pattern pattern)
{
    wg_words result[WG_RUN_COUNT * WG_RUN_VECTORS];
    wg_read_words(object, runs, pattern, result);
    wg_words *out = (wg_words *)(lanes->banks[WG_BANK_FRAME] + op->out[0]);
    WG_ALL_VECTORS(i, sizeof(uint32_t))
        out[i] = result[i];
    return wg_go_on(lanes, op + 1);
}

WG_INLINE void wg_load_words(struct wg_lanes *lanes, const struct wg_op *op,
                             const struct wg_recent *object, struct wg_runs runs,
                             enum wg_pattern pattern)
{
    wg_words result[WG_RUN_COUNT * WG_RUN_VECTORS];
    wg_read_words(object, runs, pattern, result);
    wg_commit(lanes, op->out[0], result, sizeof(uint32_t));
}

/* To neighbours, from the active lanes. */
WG_INLINE void wg_store_words(const struct wg_lanes *lanes, const wg_words *values, uint8_t *base,
                              struct wg_runs runs)
{
    uint32_t active = lanes->active;
    wg_words *rows[] = {(wg_words *)(base + runs.offsets[0]), (wg_words *)(base + runs.offsets[1])};
    if (WG_LIKELY(active == WG_FULL_MASK))
        WG_ALL_VECTORS(i, sizeof(uint32_t))
            rows[i / WG_RUN_VECTORS][i % WG_RUN_VECTORS] = values[i];
    else
        WG_ALL_VECTORS(i, sizeof(uint32_t))
            wg_store_some(&rows[i / WG_RUN_VECTORS][i % WG_RUN_VECTORS], values[i],
                          active >> i * WG_VECTOR_WORDS);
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

/* Makes the handler name_scattered, for which name_at moves the lanes once they are located. */
#define WG_FOR_SCATTERED_LANES(name, stored, mode, partial_runs, any)              \
    WG_NOINLINE const struct wg_op *name##_scattered(struct wg_lanes *lanes,       \
                                                     const struct wg_op *op)       \
    {                                                                              \
        if (sizeof(stored) == sizeof(uint32_t) && lanes->active != WG_FULL_MASK && \
            partial_runs(lanes, op))                                               \
            return op + 1;                                                         \
        struct wg_location at;                                                     \
        if (!wg_locate(wg_warp_of(lanes), op, mode, &at))                          \
            return any(lanes, op);                                                 \
        name##_at(lanes, op, &at);                                                 \
        return op + 1;                                                             \
    }

/* A vector of a register, and its lanes as memory has them. */
#define WG_DECLARE_VECTORS(stored, held)                                               \
    typedef held held_vector __attribute__((vector_size(WG_VECTOR_SIZE), aligned(4))); \
    typedef stored stored_vector                                                       \
        __attribute__((vector_size(WG_VECTOR_SIZE / sizeof(held) * sizeof(stored)), aligned(1)))
