/* One access while the race check judges it. Private to race.c, conflict.c and ops/rows.h. */
#pragma once

#include "cpu/watch/race.h"
#include "cpu/watch/visit.h"
#include "device/shadow.h"

enum {
    WG_STAMP_LANE = WG_LANES - 1,
    WG_STAMP_FLAG = WG_LANES,
    WG_STAMP_SHIFT = 6,
};

#define WG_STAMP_ID (UINT32_MAX << WG_STAMP_SHIFT)

enum wg_plane {
    WG_WRITER,
    WG_READER,
    WG_OTHER_READER,
};

/* How far an earlier visit is from being ordered before the access. */
enum wg_distance {
    WG_ORDERED,
    WG_SAME_WARP, /* it depends on the lanes */
    WG_SAME_BLOCK,
    WG_APART,
};

struct wg_acquaintance {
    uint32_t id;
    enum wg_distance distance;
    const struct wg_visit *visit;
    const struct wg_account *account;
};

/* A lane's bytes of one word; or those of several lanes that follow each other. */
struct wg_touch {
    uint64_t word;
    uint32_t lane;
    uint8_t bytes;
};

/* Of stamps: the least that may race, and the least of this launch. */
struct wg_floors {
    uint32_t racing, own;
};

WG_INLINE struct wg_floors wg_floors_in(const struct wg_warp *warp,
                                        const struct wg_account *account, enum wg_realm realm)
{
    if (realm == WG_IN_GLOBAL)
        return (struct wg_floors){account->floor << WG_STAMP_SHIFT,
                                  account->first_id << WG_STAMP_SHIFT};
    uint32_t floor = warp->block->cluster->book->floor << WG_STAMP_SHIFT;
    return (struct wg_floors){floor, floor};
}

WG_INLINE enum wg_realm wg_realm_of(const struct wg_recent *object)
{
    return object->space == WG_PTX_SHARED ? WG_IN_SHARED : WG_IN_GLOBAL;
}

/* Where a piece of a pool begins in its allocation; else 0. */
WG_INLINE uint64_t wg_start_of(const struct wg_recent *object)
{
    return object->allocation ? (uint64_t)(object->storage - object->allocation->storage) : 0;
}

WG_INLINE enum wg_distance wg_distance_in_launch(const struct wg_warp *warp,
                                                 const struct wg_visit *visit)
{
    const struct wg_block *block = warp->block;
    uint32_t acquired = warp->watch->acquired;
    if (visit->block != (uint32_t)block->where.block)
        return wg_load_relaxed(&visit->published_at) - 1 < acquired ? WG_ORDERED : WG_APART;
    if (visit->time < block->watch->synced || wg_load_relaxed(&visit->shared_at) - 1 < acquired ||
        wg_load_relaxed(&visit->published_at) - 1 < acquired)
        return WG_ORDERED;
    return visit->warp == warp->index && visit->time != WG_IN_FLIGHT ? WG_SAME_WARP : WG_SAME_BLOCK;
}

/* The warp is NULL for a copy or memset. A visit that is forgotten is ordered. */
WG_INLINE struct wg_acquaintance wg_acquaintance_of(const struct wg_warp *warp,
                                                    const struct wg_account *account,
                                                    enum wg_realm realm, uint32_t id)
{
    struct wg_acquaintance other = {.id = id, .account = account};
    if (realm == WG_IN_SHARED) {
        const struct wg_book *book = warp->block->cluster->book;
        if (id < book->floor || id >= book->next_id)
            return other;
        other.visit = wg_book_visit(book, id);
    } else {
        const struct wg_chunk *chunk = wg_chunk_of(account, id);
        if (!chunk)
            return other;
        other.visit = &chunk->visits[id % WG_CHUNK_VISITS];
        other.account = chunk->account;
    }
    if (other.account != account)
        other.distance = wg_account_follows(account, other.account) ? WG_ORDERED : WG_APART;
    else if (warp)
        other.distance = wg_distance_in_launch(warp, other.visit);
    return other;
}

struct wg_visitor {
    struct wg_warp *warp; /* NULL for a copy or memset, as is the part */
    const struct wg_part *part;
    struct wg_account *account;
    const struct wg_observers *observers;
    const struct wg_allocation *allocation;
    struct wg_reach reach;
    enum wg_realm realm;
    uint32_t *planes[3];
    struct wg_floors floors;
    uint32_t stamp; /* its own with no lane, for `stamp_bytes`; 0 until it is needed */
    uint8_t stamp_bytes;
    struct wg_acquaintance last[3]; /* by plane */
    struct wg_conflict {
        struct wg_visit visit;
        const struct wg_account *account;
        struct wg_touch touch;
        uint32_t their_lane, lanes;
    } conflict; /* the first that is not yet reported; it has no lanes if there is none */
};

WG_INLINE const struct wg_acquaintance *wg_visitor_meet(struct wg_visitor *visitor,
                                                        enum wg_plane plane, uint32_t stamp)
{
    uint32_t id = stamp >> WG_STAMP_SHIFT;
    if (visitor->last[plane].id != id)
        visitor->last[plane] =
            wg_acquaintance_of(visitor->warp, visitor->account, visitor->realm, id);
    return &visitor->last[plane];
}

bool wg_visitor_owners_differ(const struct wg_visitor *visitor, const struct wg_visit *visit,
                              uint32_t stamp, struct wg_touch touch);

/* Of a visit in the same warp: whether its lane and ours are two, which have not met since. */
WG_INLINE bool wg_visitor_lanes_differ(const struct wg_visitor *visitor,
                                       const struct wg_visit *visit, uint32_t stamp,
                                       struct wg_touch touch)
{
    const struct wg_warp_watch *watch = visitor->warp->watch;
    if (watch->all_met > visit->time)
        return false;
    if (watch->has_parted || visit->site->size < WG_WORD || visitor->reach.site->size < WG_WORD)
        return wg_visitor_owners_differ(visitor, visit, stamp, touch);
    return (stamp & WG_STAMP_LANE) != touch.lane;
}

/* Whether the stamp is of the same bytes, and is not ordered before the access. */
WG_INLINE bool wg_visitor_overlaps(struct wg_visitor *visitor, enum wg_plane plane, uint32_t stamp,
                                   struct wg_touch touch)
{
    if (stamp < visitor->floors.racing)
        return false;
    const struct wg_acquaintance *other = wg_visitor_meet(visitor, plane, stamp);
    return other->distance != WG_ORDERED && other->visit->bytes & touch.bytes &&
           (other->distance != WG_SAME_WARP ||
            wg_visitor_lanes_differ(visitor, other->visit, stamp, touch));
}

/* For a stamp that overlaps: notes a race, unless the two kinds of access may meet. */
void wg_visitor_judge(struct wg_visitor *visitor, enum wg_plane plane, uint32_t stamp,
                      struct wg_touch touch);

void wg_visitor_report(struct wg_visitor *visitor);

static inline uint64_t wg_store_bit(const struct wg_ptx_instruction *store)
{
    return store ? wg_hash_bit(store->line) : 0;
}
