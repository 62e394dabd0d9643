/*
 * Which accesses of a launch come before which, after PTX's memory model.
 *
 * A block has a time, which a barrier or a meeting of lanes moves on. All other synchronisation is
 * a release and an acquire. A release takes the next tick of one counter, and writes that into the
 * visits that it covers. A strong write leaves its block's latest tick at its address, a strong
 * read takes it from there, and the reader then comes after every release up to that tick.
 *
 * That orders more than the model does, and never less: a race may be missed, but none is made up.
 * So do these: a warp releases and acquires as a whole, a strong read acquires with no fence, and
 * shuffles and votes order memory as __syncwarp does.
 */
#pragma once

#include "cpu/watch/watch.h"

void wg_release(struct wg_warp *warp, enum wg_scope scope);

WG_INLINE uint64_t wg_hash_bit(uint64_t key)
{
    return UINT64_C(1) << (key * 0x9e3779b97f4a7c15 >> 58);
}

WG_INLINE uint64_t wg_place_bit(uint64_t place)
{
    return wg_hash_bit(place / sizeof(uint64_t));
}

/* Whether the warp has a tick to hand on, and whether there may be one to take. */
WG_INLINE bool wg_can_signal(const struct wg_warp *warp)
{
    return warp->block->watch->released || warp->watch->acquired;
}

WG_INLINE bool wg_can_acquire(const struct wg_warp *warp)
{
    const struct wg_account *account = warp->block->context.account;
    return *account->tick > account->first_tick;
}

WG_INLINE bool wg_are_few_enough_for_flag(uint32_t lanes)
{
    const int most_setters = 4;
    return __builtin_popcount(lanes) <= most_setters;
}

/* A plain store by a few lanes, after a fence, may be that of a flag. */
WG_INLINE bool wg_may_set_flag(const struct wg_warp *warp, uint32_t lanes)
{
    return warp->block->watch->released && wg_are_few_enough_for_flag(lanes);
}

void wg_signal(struct wg_warp *warp, uint64_t place);
void wg_acquire(struct wg_warp *warp, uint64_t place);

/* The warp's copies of cp.async land, all but those of its `pending` latest groups. */
void wg_land_copies(struct wg_warp *warp, uint32_t pending);
