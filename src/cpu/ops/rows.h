/*
 * The race check's rules for words, from cpu/watch/race.c, for a row at once: the neighbouring
 * words of a run. Here a set of lanes has a bit for each place in the row. Whatever may be a race,
 * or needs more thought, is turned down, and then judged there.
 */
#pragma once

#include "cpu/ops/runs.h"
#include "cpu/watch/visitor.h"
#include "device/shadow.h"

/* One access. */
struct wg_rows {
    struct wg_warp *warp;
    const struct wg_op *op;
    const struct wg_recent *object;
    enum wg_realm realm;
    enum wg_access_mode mode;
    struct wg_floors floors;
    uint32_t stamp; /* its own with no lane; 0 until it is needed */
};

/* A row's stamps in one plane, as they were: other threads may be changing them. */
struct wg_stamps {
    uint32_t *place;
    wg_words vectors[WG_RUN_VECTORS];
};

/* The lanes whose stamps are at least so far from being ordered before the access. */
struct wg_spread {
    uint32_t in_warp, in_block, apart;
    bool is_unsure;
};

WG_INLINE struct wg_rows wg_rows_of(struct wg_warp *warp, const struct wg_op *op,
                                    const struct wg_recent *object, enum wg_access_mode mode)
{
    enum wg_realm realm = wg_realm_of(object);
    return (struct wg_rows){
        warp, op, object, realm, mode, wg_floors_in(warp, warp->block->context.account, realm), 0};
}

WG_INLINE uint32_t *wg_stamp_at(const struct wg_recent *object, enum wg_plane plane,
                                uint64_t offset)
{
    return (uint32_t *)((uint8_t *)(object->stamps + plane * object->plane_size) + offset);
}

WG_INLINE struct wg_stamps wg_stamps_at(const struct wg_recent *object, enum wg_plane plane,
                                        uint64_t offset)
{
    struct wg_stamps stamps = {.place = wg_stamp_at(object, plane, offset)};
    WG_ALL_OF_RUN(i)
        stamps.vectors[i] = ((const wg_words *)stamps.place)[i];
    return stamps;
}

WG_INLINE uint32_t wg_stamps_from(const struct wg_stamps *stamps, uint32_t floor)
{
    uint32_t lanes = 0;
    WG_ALL_OF_RUN(i)
        lanes |= wg_are_at_least(stamps->vectors[i], floor) << i * WG_VECTOR_WORDS;
    return lanes;
}

/* Those whose `bits` are `value`, plus `step` for each lane before them. */
WG_INLINE uint32_t wg_stamps_with(const struct wg_stamps *stamps, uint32_t bits, uint32_t value,
                                  uint32_t step)
{
    uint32_t lanes = 0;
    WG_ALL_OF_RUN(i)
        lanes |= wg_are_equal(stamps->vectors[i] & bits, value + wg_lane_words(i) * step)
                 << i * WG_VECTOR_WORDS;
    return lanes;
}

WG_INLINE uint32_t wg_stamps_flagged(const struct wg_stamps *stamps)
{
    return wg_stamps_with(stamps, WG_STAMP_FLAG, WG_STAMP_FLAG, 0);
}

WG_INLINE void wg_stamps_toggle_flag(const struct wg_stamps *stamps, uint32_t lanes)
{
    if (lanes)
        WG_ALL_OF_RUN(i)
            wg_store_some((wg_words *)stamps->place + i, stamps->vectors[i] ^ WG_STAMP_FLAG,
                          lanes >> i * WG_VECTOR_WORDS);
}

/* With no lane. */
WG_INLINE uint32_t wg_take_stamp(struct wg_warp *warp, const struct wg_op *op, enum wg_realm realm,
                                 enum wg_access_mode mode)
{
    const struct wg_site *site = wg_site_of(warp, op);
    return (realm == WG_IN_SHARED
                ? wg_visit_take_inline(warp, site, WG_IN_SHARED, mode, WG_WHOLE_WORD, false)
                : wg_visit_take_inline(warp, site, WG_IN_GLOBAL, mode, WG_WHOLE_WORD, false))
           << WG_STAMP_SHIFT;
}

WG_INLINE uint32_t wg_rows_own_stamp(struct wg_rows *rows)
{
    if (!rows->stamp)
        rows->stamp = wg_visit_take(rows->warp, wg_site_of(rows->warp, rows->op), rows->realm,
                                    rows->mode, WG_WHOLE_WORD)
                      << WG_STAMP_SHIFT;
    return rows->stamp;
}

/* `first` is the row's first lane in the warp, here and below. */
WG_INLINE void wg_rows_stamp(struct wg_rows *rows, uint32_t *place, uint32_t first, uint32_t lanes)
{
    if (!lanes)
        return;
    uint32_t stamp = wg_rows_own_stamp(rows) | first;
    WG_ALL_OF_RUN(i)
        wg_store_some((wg_words *)place + i, stamp + wg_lane_words(i),
                      lanes >> i * WG_VECTOR_WORDS);
}

/* A row mostly has the stamps of one or two visits, so each is looked up once. */
WG_INLINE struct wg_spread wg_rows_measure(const struct wg_rows *rows,
                                           const struct wg_stamps *stamps, uint32_t first,
                                           uint32_t lanes)
{

    const struct wg_warp *warp = rows->warp;
    struct wg_spread spread = {0};
    for (uint32_t rest = lanes & wg_stamps_from(stamps, rows->floors.racing), same; rest;
         rest &= ~same) {
        uint32_t stamp = wg_load_relaxed(&stamps->place[__builtin_ctz(rest)]) & WG_STAMP_ID;
        same = wg_stamps_with(stamps, WG_STAMP_ID, stamp, 0) & rest;
        if (WG_RARELY(!same))
            return (struct wg_spread){.is_unsure = true};
        struct wg_acquaintance other = wg_acquaintance_of(warp, warp->block->context.account,
                                                          rows->realm, stamp >> WG_STAMP_SHIFT);
        if (other.distance == WG_SAME_WARP) {
            const struct wg_warp_watch *watch = warp->watch;
            spread.is_unsure |= watch->has_parted || other.visit->site->size < WG_WORD;
            if (watch->all_met <= other.visit->time)
                spread.in_warp |= same & ~wg_stamps_with(stamps, WG_STAMP_LANE, first, 1);
        } else if (other.distance != WG_ORDERED) {
            spread.in_block |= same;
            spread.apart |= other.distance == WG_APART ? same : 0;
        }
    }
    spread.in_warp |= spread.in_block;
    return spread;
}

WG_INLINE bool wg_rows_follow(const struct wg_rows *rows, const struct wg_stamps *stamps,
                              uint32_t first, uint32_t lanes)
{
    struct wg_spread spread = wg_rows_measure(rows, stamps, first, lanes);
    return !spread.in_warp && !spread.is_unsure;
}

/* The lanes have first readers that are recent, and not settled. */
WG_INLINE bool wg_rows_add_readers(struct wg_rows *rows, const struct wg_stamps *readers,
                                   uint64_t offset, uint32_t first, uint32_t lanes)
{
    bool is_shared = rows->realm == WG_IN_SHARED;
    uint64_t word = (wg_start_of(rows->object) + offset) / WG_WORD;
    bool has_others = is_shared || wg_has_second_reader(word);
    struct wg_spread near = wg_rows_measure(rows, readers, first, lanes);
    if (near.is_unsure || (!is_shared && has_others != wg_has_second_reader(word + WG_RUN - 1)))
        return false;
    uint32_t flagged = wg_stamps_flagged(readers), far = near.apart;
    if (has_others) {
        struct wg_stamps others = wg_stamps_at(rows->object, WG_OTHER_READER, offset);
        struct wg_spread other = wg_rows_measure(rows, &others, first, near.in_warp);
        if (other.is_unsure)
            return false;
        if (is_shared && rows->warp->block->cluster->size == 1)
            far = near.in_block;
        uint32_t nearer = (near.in_block & ~far & ~other.in_block) |
                          (near.in_warp & ~near.in_block & ~other.in_warp);

        wg_rows_stamp(rows, others.place, first, nearer | (far & ~(flagged & other.in_warp)));
    }
    wg_stamps_toggle_flag(readers, far & ~flagged);
    wg_rows_stamp(rows, readers->place, first, lanes & ~near.in_warp);
    return true;
}

/* False if it is turned down. To do a row twice does no harm. */
WG_INLINE bool wg_rows_read(struct wg_rows *rows, uint64_t offset, uint32_t first, uint32_t lanes)
{
    struct wg_stamps writers = wg_stamps_at(rows->object, WG_WRITER, offset);
    struct wg_stamps readers = wg_stamps_at(rows->object, WG_READER, offset);
    if (!wg_rows_follow(rows, &writers, first, lanes))
        return false;
    uint32_t recent = lanes & wg_stamps_from(&readers, rows->floors.racing), unsettled = recent;
    if (recent && !rows->warp->watch->acquired)
        unsettled &= ~(wg_stamps_from(&readers, rows->floors.own) & wg_stamps_flagged(&readers));
    if (unsettled && !wg_rows_add_readers(rows, &readers, offset, first, unsettled))
        return false;
    wg_rows_stamp(rows, readers.place, first, lanes & ~recent);
    return true;
}

/* Whether the write follows all that the row has seen. It is to be stamped once it is done. */
WG_INLINE bool wg_rows_may_write(const struct wg_rows *rows, uint64_t offset, uint32_t first,
                                 uint32_t lanes)
{
    struct wg_stamps writers = wg_stamps_at(rows->object, WG_WRITER, offset);
    struct wg_stamps readers = wg_stamps_at(rows->object, WG_READER, offset);
    if (!wg_rows_follow(rows, &writers, first, lanes))
        return false;
    uint32_t recent = lanes & wg_stamps_from(&readers, rows->floors.racing);
    if (!recent)
        return true;
    struct wg_stamps others = wg_stamps_at(rows->object, WG_OTHER_READER, offset);
    if (!wg_rows_follow(rows, &readers, first, recent) ||
        !wg_rows_follow(rows, &others, first, recent))
        return false;
    wg_stamps_toggle_flag(&readers, recent & wg_stamps_flagged(&readers));
    return true;
}
