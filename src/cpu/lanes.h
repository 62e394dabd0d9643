/*
 * For writing handlers. A handler computes all 32 lanes in a plain loop, which the compiler turns
 * into a few vector instructions, and then commits the active ones. So it must not fault on what
 * idle lanes hold.
 */
#pragma once

#include "cpu/op.h"

#include <string.h>

#define WG_INLINE static inline __attribute__((always_inline))

#define WG_NOINLINE static __attribute__((noinline))

#define WG_ALL_LANES(lane) for (int(lane) = 0; (lane) < WG_LANES; (lane)++)

/* Only the lanes of `mask`, for work that is dear or that has effects. */
#define WG_EACH_LANE(lane, mask)                                                       \
    for (uint32_t rest_ = (mask), (lane); rest_ && ((lane) = __builtin_ctz(rest_), 1); \
         rest_ &= rest_ - 1)

/* From a table, since not every instruction set can shift each lane by another amount. */
WG_INLINE uint32_t wg_lane_bit(int lane)
{
#define WG_FOUR_BITS(n) 1u << (n), 2u << (n), 4u << (n), 8u << (n)
    alignas(64) static const uint32_t bits[WG_LANES] = {
        WG_FOUR_BITS(0),  WG_FOUR_BITS(4),  WG_FOUR_BITS(8),  WG_FOUR_BITS(12),
        WG_FOUR_BITS(16), WG_FOUR_BITS(20), WG_FOUR_BITS(24), WG_FOUR_BITS(28),
    };
#undef WG_FOUR_BITS
    return bits[lane];
}

WG_INLINE const void *wg_register(const struct wg_lanes *lanes, wg_slot slot)
{
    return lanes->banks[slot % WG_BANK_COUNT] + slot;
}

/* One lane of a register, for handlers that go a lane at a time. */
WG_INLINE uint64_t wg_lane_64(const struct wg_lanes *lanes, wg_slot slot, unsigned lane)
{
    return ((const uint64_t *)wg_register(lanes, slot))[lane];
}

/* Likewise of an operand of 32 bits, which may have been left out. */
WG_INLINE uint32_t wg_lane_or(const struct wg_lanes *lanes, wg_slot slot, unsigned lane,
                              uint32_t otherwise)
{
    return slot == WG_NO_SLOT ? otherwise : ((const uint32_t *)wg_register(lanes, slot))[lane];
}

WG_INLINE void wg_set_bank(struct wg_lanes *lanes, enum wg_bank bank, const uint8_t *registers)
{
    lanes->banks[bank] = (uint8_t *)((uintptr_t)registers - bank);
}

/* For a handler to return. A jump to the next handler is quicker than a return and a call. */
WG_INLINE const struct wg_op *wg_go_on(struct wg_lanes *lanes, const struct wg_op *next)
{
    return WG_LIKELY((uintptr_t)next < lanes->horizon) ? next->run(lanes, next) : next;
}

/* Runs at least the op. */
WG_INLINE const struct wg_op *wg_run_ahead(struct wg_lanes *lanes, const struct wg_op *op)
{
    lanes->horizon = (uintptr_t)op + WG_FURTHEST_HORIZON * sizeof *op;
    return op->run(lanes, op);
}

/* Runs no op after this one. */
WG_INLINE const struct wg_op *wg_run_alone(wg_handler *handler, struct wg_lanes *lanes,
                                           const struct wg_op *op)
{
    lanes->horizon = 0;
    return handler(lanes, op);
}

WG_INLINE uint32_t wg_predicate(const struct wg_lanes *lanes, wg_slot slot)
{
    return *(const uint32_t *)wg_register(lanes, slot);
}

WG_INLINE void wg_commit_predicate(struct wg_lanes *lanes, wg_slot slot, uint32_t result)
{
    uint32_t *out = (uint32_t *)(lanes->banks[WG_BANK_FRAME] + slot);
    if (WG_LIKELY(lanes->active == WG_FULL_MASK))
        *out = result;
    else
        *out ^= (*out ^ result) & lanes->active;
}

#if defined(__AVX512F__)
#define WG_VECTOR_SIZE 64
#elif defined(__AVX2__)
#define WG_VECTOR_SIZE 32
#else
#define WG_VECTOR_SIZE 16
#endif

/* Of the size that the compiler's loops use, so that results reach here in the same registers. */
typedef int64_t wg_vector __attribute__((vector_size(WG_VECTOR_SIZE), aligned(4)));

/* Left as a loop, a copy becomes a memcpy by way of the stack; unrolled, it is slow to sanitize. */
#ifdef __SANITIZE_ADDRESS__
#define WG_UNROLL
#else
#define WG_UNROLL _Pragma("GCC unroll 16")
#endif

#define WG_ALL_VECTORS(i, size) \
    WG_UNROLL for (size_t(i) = 0; (i) < WG_LANES * (size) / WG_VECTOR_SIZE; (i)++)

/* Writes the active lanes of `result`, which is an array of 32 values of `size` bytes: 4 or 8. */
WG_INLINE void wg_commit(struct wg_lanes *lanes, wg_slot slot, const void *result, size_t size)
{
    wg_vector *old = (wg_vector *)(lanes->banks[WG_BANK_FRAME] + slot);
    const wg_vector *new = result;
    if (WG_LIKELY(lanes->active == WG_FULL_MASK)) {
        WG_ALL_VECTORS(i, size)
            old[i] = new[i];
        return;
    }
    int64_t wide_keep[WG_LANES];
    const wg_vector *keep = (const wg_vector *)lanes->keep;
    if (size == sizeof *wide_keep) {
        WG_ALL_LANES(lane)
            wide_keep[lane] = lanes->keep[lane];
        keep = (const wg_vector *)wide_keep;
    }
    WG_ALL_VECTORS(i, size)
        old[i] ^= (old[i] ^ new[i]) & keep[i];
}
