/* Whether two accesses to the same bytes are a race, and telling the observers. */
#include "cpu/watch/visitor.h"
#include "device/shadow.h"
#include "program/gpu.h"

enum {
    FIRST_SM_OUT_OF_STEP = 70 /* before it, the lanes of a warp kept in step */
};

/* The lane that has this byte, when the lanes from `first` on have `bytes` between them. */
static uint32_t owner_of(const struct wg_site *site, uint32_t first, uint8_t bytes, int byte)
{
    if (site->size == 0 || site->size >= WG_WORD)
        return first;
    return first + (uint32_t)(byte - __builtin_ctz(bytes)) / site->size;
}

static bool have_met_since(const struct wg_warp_watch *watch, uint32_t ours, uint32_t theirs,
                           uint32_t time)
{
    return WG_MIN(watch->met[ours], watch->met[theirs]) > time &&
           watch->circles[ours] & wg_lane_bit((int)theirs);
}

bool wg_visitor_owners_differ(const struct wg_visitor *visitor, const struct wg_visit *visit,
                              uint32_t stamp, struct wg_touch touch)
{
    const struct wg_warp_watch *watch = visitor->warp->watch;
    WG_EACH_LANE(byte, visit->bytes & touch.bytes) {
        uint32_t theirs = owner_of(visit->site, stamp & WG_STAMP_LANE, visit->bytes, (int)byte);
        uint32_t ours = owner_of(visitor->reach.site, touch.lane, touch.bytes, (int)byte);
        if (ours != theirs && !have_met_since(watch, ours, theirs, visit->time))
            return true;
        if (visit->site->size >= WG_WORD && visitor->reach.site->size >= WG_WORD)
            break;
    }
    return false;
}

/*
 * Volatile counts as atomic. But where lanes of one warp hand each other values that way, they
 * count on keeping in step.
 */
static bool counts_on_lockstep(const struct wg_visitor *visitor,
                               const struct wg_acquaintance *other)
{
    const struct wg_site *ours = visitor->reach.site;
    return other->distance == WG_SAME_WARP && visitor->realm == WG_IN_SHARED &&
           visitor->reach.mode == WG_READ && ours->is_volatile && !ours->is_peek &&
           other->visit->site->is_volatile;
}

/* Several threads stored one value there, and the reader's warp has run that store too. */
static bool reads_own_value(const struct wg_visitor *visitor, const struct wg_site *store,
                            uint32_t stamp)
{
    return visitor->reach.mode == WG_READ && stamp & WG_STAMP_FLAG &&
           visitor->warp->watch->stores & wg_store_bit(store->instruction);
}

static bool is_trusted(const struct wg_visitor *visitor, const struct wg_acquaintance *other)
{
    struct wg_trust trust = visitor->warp->block->context.kernel->trust;
    if (visitor->realm == WG_IN_SHARED)
        return trust.in_shared_memory;
    /* Two blocks that write the same place are still the caller's fault. */
    return trust.in_order_of_blocks && other->account == visitor->account &&
           other->distance == WG_APART &&
           (visitor->reach.mode == WG_READ || other->visit->mode == WG_READ);
}

static bool may_meet(const struct wg_visitor *visitor, const struct wg_acquaintance *other,
                     uint32_t stamp, struct wg_touch touch)
{
    const struct wg_site *ours = visitor->reach.site, *theirs = other->visit->site;
    bool we_read = visitor->reach.mode == WG_READ;
    if (!ours->instruction && !theirs->instruction)
        return !we_read && other->visit->mode != WG_READ; /* copies, perhaps of the same values */
    if (other->distance == WG_SAME_WARP &&
        visitor->account->launch.module->gpu->sm < FIRST_SM_OUT_OF_STEP)
        return true;
    if (ours->scope && theirs->scope && other->distance == WG_APART)
        return ours->scope == WG_SCOPE_DEVICE && theirs->scope == WG_SCOPE_DEVICE;
    if (ours->scope && theirs->scope)
        return !counts_on_lockstep(visitor, other) || reads_own_value(visitor, theirs, stamp);
    /* A look before an atomic, or at a flag, is right whatever it sees. */
    if ((ours->scope || theirs->scope) && (ours->is_peek || theirs->is_peek))
        return true;
    if (!visitor->warp)
        return false;
    if (is_trusted(visitor, other))
        return true;
    /* A strong write comes before those who saw it, as when a counter's last user resets it. */
    if (theirs->scope && other->visit->mode != WG_READ &&
        visitor->warp->block->watch->observed &
            wg_place_bit(wg_part_place(visitor->part) + visitor->part->at.offsets[touch.lane]))
        return true;
    return reads_own_value(visitor, theirs, stamp);
}

/* Its own worker may be releasing it. */
static struct wg_visit copy_of(const struct wg_visit *visit)
{
    return (struct wg_visit){.site = visit->site,
                             .block = visit->block,
                             .time = visit->time,
                             .shared_at = wg_load_relaxed(&visit->shared_at),
                             .published_at = wg_load_relaxed(&visit->published_at),
                             .warp = visit->warp,
                             .bytes = visit->bytes,
                             .mode = visit->mode};
}

void wg_visitor_judge(struct wg_visitor *visitor, enum wg_plane plane, uint32_t stamp,
                      struct wg_touch touch)
{
    const struct wg_acquaintance *other = &visitor->last[plane];
    struct wg_conflict *conflict = &visitor->conflict;
    if (may_meet(visitor, other, stamp, touch)) {
        /* Kernels that talk to each other may order all that comes before and after them. */
        if (other->account != visitor->account && visitor->reach.site->scope)
            wg_ledger_forget(visitor->account->ledger);
        return;
    }
    if (conflict->lanes && conflict->visit.site != other->visit->site)
        wg_visitor_report(visitor);
    if (!conflict->lanes) {
        int byte = __builtin_ctz(other->visit->bytes & touch.bytes);
        *conflict = (struct wg_conflict){
            copy_of(other->visit), other->account, touch,
            owner_of(other->visit->site, stamp & WG_STAMP_LANE, other->visit->bytes, byte), 0};
    }
    conflict->lanes |= 1U << touch.lane;
}

static struct wg_racer racer_of(const struct wg_visit *visit, const struct wg_account *account,
                                uint32_t lanes)
{
    struct wg_racer racer = {
        .origin = wg_site_origin(visit->site, &account->launch),
        .mode = visit->mode,
        .is_free = visit->site->is_free,
        .is_in_flight = visit->time == WG_IN_FLIGHT,
        .is_block_scoped = visit->site->scope == WG_SCOPE_BLOCK,
        .has_fenced_block = visit->shared_at && !visit->published_at,
    };
    racer.origin.block = visit->block;
    racer.origin.warp = visit->warp;
    racer.origin.lanes = lanes;
    return racer;
}

/* False if the warp has reported all those lanes for the two sites lately. */
static bool is_news(const struct wg_warp *warp, const struct wg_site *ours,
                    const struct wg_site *theirs, uint32_t lanes)
{
    struct wg_warp_watch *watch = warp->watch;
    uint32_t lines =
        ours->instruction->line + (theirs->instruction ? theirs->instruction->line : 0);
    struct wg_known_race *known = &watch->races[lines % WG_COUNT(watch->races)];
    if (known->ours != ours || known->theirs != theirs)
        *known = (struct wg_known_race){ours, theirs, 0};
    bool has_new = lanes & ~known->lanes;
    known->lanes |= lanes;
    return has_new;
}

void wg_visitor_report(struct wg_visitor *visitor)
{
    struct wg_conflict conflict = visitor->conflict;
    struct wg_warp *warp = visitor->warp;
    struct wg_visit ours = {.site = visitor->reach.site, .mode = visitor->reach.mode};
    struct wg_object object;
    struct wg_race race = {.object = &object};
    visitor->conflict.lanes = 0;
    if (warp) {
        /* Lanes that go by a value which we made up for a bad read may collide for that alone. */
        conflict.lanes &= ~warp->bad_reads.lanes;
        if (warp->is_astray || !is_news(warp, ours.site, conflict.visit.site, conflict.lanes))
            return;
        ours.site = wg_site_here(warp, ours.site);
        ours.block = (uint32_t)warp->block->where.block;
        ours.warp = (uint8_t)warp->index;
        race.address = wg_part_describe(warp, visitor->part, conflict.touch.lane, &object);
    } else {
        object = wg_allocation_object(visitor->allocation);
        race.address = object.address + conflict.touch.word * WG_WORD;
    }
    race.earlier = racer_of(&conflict.visit, conflict.account, 1U << conflict.their_lane);
    race.later = racer_of(&ours, visitor->account, conflict.lanes);
    WG_NOTIFY(visitor->observers, race, &race);
}
