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

/* A visit of the warp that it may go on using, or a new one. 0 if there is no room. */
uint32_t wg_visit_take(struct wg_warp *warp, const struct wg_site *site, enum wg_realm realm,
                       enum wg_access_mode mode, uint8_t bytes);

/* For an id from the book's floor on. */
WG_INLINE struct wg_visit *wg_book_visit(const struct wg_book *book, uint32_t id)
{
    return &book->visits[id - book->first_id];
}

/* Forgets the visits before `floor`. */
void wg_book_close_page(struct wg_book *book, uint32_t floor);

void wg_release(struct wg_warp *warp, enum wg_scope scope);

WG_INLINE uint64_t wg_hash_bit(uintptr_t key)
{
    return UINT64_C(1) << (key * 0x9e3779b97f4a7c15 >> 58);
}

WG_INLINE uint64_t wg_place_bit(const void *place)
{
    return wg_hash_bit((uintptr_t)place / sizeof(uint64_t));
}

/* Whether the warp has a tick to hand on, and whether there may be one to take. */
WG_INLINE bool wg_can_signal(const struct wg_warp *warp)
{
    return warp->block->watch->released || wg_watch_of(warp)->acquired;
}

WG_INLINE bool wg_can_acquire(const struct wg_warp *warp)
{
    const struct wg_account *account = warp->block->context.account;
    return *account->tick > account->first_tick;
}

/* A plain store by a few lanes, after a fence, may be that of a flag. */
WG_INLINE bool wg_may_set_flag(const struct wg_warp *warp, uint32_t lanes)
{
    const int most_setters = 4;
    return warp->block->watch->released && __builtin_popcount(lanes) <= most_setters;
}

void wg_signal(struct wg_warp *warp, const void *place);
void wg_acquire(struct wg_warp *warp, const void *place);

/* The warp's copies of cp.async land, all but those of its `pending` latest groups. */
void wg_land_copies(struct wg_warp *warp, uint32_t pending);
