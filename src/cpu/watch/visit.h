/* Where visits come from: the cluster's book for shared memory, the launch's account for global. */
#pragma once

#include "cpu/watch/watch.h"

enum {
    WG_LAST_VISIT_ID = (1 << WG_VISIT_ID_BITS) - 1
};

/* For an id from the book's floor on. */
WG_INLINE struct wg_visit *wg_book_visit(const struct wg_book *book, uint32_t id)
{
    return &book->visits[id - book->first_id];
}

/* Forgets the visits before `floor`. */
void wg_book_close_page(struct wg_book *book, uint32_t floor);

void wg_book_make_room(const struct wg_cluster *cluster);

WG_INLINE struct wg_visit *wg_visit_from_book(const struct wg_cluster *cluster, uint32_t *id)
{
    struct wg_book *book = cluster->book;
    if (WG_RARELY(book->next_id - book->first_id == book->capacity ||
                  book->next_id == WG_LAST_VISIT_ID))
        wg_book_make_room(cluster);
    *id = book->next_id++;
    return wg_book_visit(book, *id);
}

WG_INLINE struct wg_visit *wg_visit_from_account(const struct wg_block *block, uint32_t *id)
{
    struct wg_purse *purse = &block->watch->purse;
    if (WG_RARELY(!purse->chunk || purse->used == WG_CHUNK_VISITS)) {
        wg_account_take_chunk(block->context.account, purse);
        if (!purse->chunk)
            return NULL;
    }
    *id = purse->chunk->first_id + purse->used;
    return &purse->chunk->visits[purse->used++];
}

/* Puts it on a list of those that await one release. */
WG_INLINE void wg_visit_enlist(struct wg_visit *visit, uint32_t id, uint32_t *list)
{
    visit->next = *list;
    *list = id;
}

/* A visit of the warp that it may go on using, or a new one. 0 if there is no room. */
uint32_t wg_visit_take(struct wg_warp *warp, const struct wg_site *site, enum wg_realm realm,
                       enum wg_access_mode mode, uint8_t bytes);

/* Likewise, where it is known whether the site is a cp.async's write. */
WG_INLINE uint32_t wg_visit_take_inline(struct wg_warp *warp, const struct wg_site *site,
                                        enum wg_realm realm, enum wg_access_mode mode,
                                        uint8_t bytes, bool is_copy)
{
    struct wg_block *block = warp->block;
    struct wg_warp_watch *watch = warp->watch;
    site = wg_site_here(warp, site);
    uint32_t key = watch->epoch << 8 | mode << 5 | realm << 4 | bytes, id;
    struct wg_known_visit *known =
        &watch->visits[((uintptr_t)site / sizeof *site + bytes + mode) % WG_COUNT(watch->visits)];
    if (known->key == key && known->site == site &&
        (realm == WG_IN_GLOBAL || known->id >= block->cluster->book->floor))
        return known->id;

    struct wg_visit *visit = realm == WG_IN_SHARED ? wg_visit_from_book(block->cluster, &id)
                                                   : wg_visit_from_account(block, &id);
    if (!visit)
        return 0;
    *visit = (struct wg_visit){.site = site,
                               .block = (uint32_t)block->where.block,
                               .time = is_copy ? WG_IN_FLIGHT : block->watch->now,
                               .warp = (uint8_t)warp->index,
                               .bytes = bytes,
                               .mode = mode};
    if (is_copy)
        WG_PUSH(&watch->copies, (struct wg_copy_in_flight){id, watch->commit_count});
    else
        wg_visit_enlist(visit, id, &watch->unreleased[realm]);
    if (realm == WG_IN_GLOBAL)
        wg_account_publish(block->context.account, id);
    *known = (struct wg_known_visit){site, id, key};
    return id;
}
