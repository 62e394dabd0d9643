/*
 * Loads and stores of words in runs, with the race and init checks built in. They take on only what
 * gives no finding, and leave the rest to the handlers of cpu/watch/accesses.c.
 */
#include "cpu/ops/rows.h"

enum {
    WHOLE_WORDS = 0x01010101 * WG_WHOLE_WORD
};

/* A run's part of an allocation's map of what is written. */
typedef uint32_t run_of_map __attribute__((vector_size(WG_RUN), aligned(1)));

WG_INLINE uint32_t lanes_of_run(const struct wg_warp *warp, size_t run)
{
    return warp->lanes.active >> run * WG_RUN & WG_RUN_MASK;
}

/* The init check */

WG_INLINE bool has_gaps(const struct wg_recent *object)
{
    return object->space == WG_PTX_GLOBAL && object->allocation->shadow.has_gaps;
}

/* NULL if it is not made yet. */
WG_INLINE uint8_t *map_of(const struct wg_recent *object)
{
    uint8_t *written = object->allocation->shadow.written;
    return written ? written + wg_start_of(object) / WG_WORD : NULL;
}

WG_INLINE bool are_written_in_shared(const uint8_t *states, struct wg_runs runs,
                                     enum wg_pattern pattern)
{
    if (pattern == WG_ALL_ONE)
        return !(*(const uint32_t *)(states + runs.offsets[0]) |
                 *(const uint32_t *)(states + runs.offsets[1]));
    wg_vector any = {0};
    WG_ALL_RUNS(run)
        WG_ALL_OF_RUN(i)
            any |= ((const wg_vector *)(states + runs.offsets[run]))[i];
    return wg_is_zero(any);
}

/* Idle lanes' words too. */
WG_INLINE bool are_written(const struct wg_warp *warp, const struct wg_recent *object,
                           struct wg_runs runs, enum wg_pattern pattern)
{
    if (object->space == WG_PTX_SHARED)
        return are_written_in_shared(object->storage + warp->block->shared_size, runs, pattern);
    if (!has_gaps(object))
        return true;
    const uint8_t *map = map_of(object);
    if (!map)
        return false;
    const uint8_t *low = map + runs.offsets[0] / WG_WORD, *high = map + runs.offsets[1] / WG_WORD;
    if (pattern == WG_ALL_ONE)
        return (*low & *high) == WG_WHOLE_WORD;
    run_of_map both = *(const run_of_map *)low & *(const run_of_map *)high;
    return (both[0] & both[1] & both[2] & both[3]) == WHOLE_WORDS;
}

/* False, with nothing done, if there is no map yet. */
WG_INLINE bool note_written(const struct wg_warp *warp, const struct wg_recent *object,
                            struct wg_runs runs)
{
    static const wg_words written[WG_RUN_COUNT * WG_RUN_VECTORS] = {{WG_WRITTEN}};
    if (object->space == WG_PTX_SHARED)
        wg_store_words(&warp->lanes, written, object->storage + warp->block->shared_size, runs);
    if (!has_gaps(object))
        return true;
    uint8_t *map = map_of(object);
    for (size_t run = 0; map && run < WG_RUN_COUNT; run++) {
        uint8_t *first = map + runs.offsets[run] / WG_WORD;
        if (lanes_of_run(warp, run) == WG_RUN_MASK)
            memset(first, WG_WHOLE_WORD, WG_RUN);
        else
            WG_EACH_LANE(lane, lanes_of_run(warp, run))
                first[lane] = WG_WHOLE_WORD;
    }
    return map;
}

/* The race check */

/* Whether all that a whole warp's words have in that plane is too old to race. */
WG_INLINE bool are_old(const struct wg_recent *object, enum wg_plane plane, struct wg_runs runs,
                       enum wg_pattern pattern, uint32_t floor)
{
    const uint32_t *low = wg_stamp_at(object, plane, runs.offsets[0]);
    const uint32_t *high = wg_stamp_at(object, plane, runs.offsets[1]);
    if (pattern == WG_ALL_ONE)
        return *low < floor && *high < floor;
    wg_words newest = {0};
    WG_ALL_OF_RUN(i) {
        wg_words newer = wg_greater_words(((const wg_words *)low)[i], ((const wg_words *)high)[i]);
        newest = i ? wg_greater_words(newest, newer) : newer;
    }
    return !wg_are_at_least(newest, floor);
}

/* Whether their readers are of this launch, and as far apart as can be. */
WG_INLINE bool are_settled(const struct wg_recent *object, struct wg_runs runs,
                           enum wg_pattern pattern, uint32_t own_floor)
{
    const uint32_t *low = wg_stamp_at(object, WG_READER, runs.offsets[0]);
    const uint32_t *high = wg_stamp_at(object, WG_READER, runs.offsets[1]);
    if (!(*low & *high & WG_STAMP_FLAG))
        return false;
    if (pattern == WG_ALL_ONE)
        return *low >= own_floor && *high >= own_floor;
    wg_words faults = {0};
    WG_ALL_RUNS(run)
        WG_ALL_OF_RUN(i) {
            wg_words stamps = ((const wg_words *)(run ? high : low))[i];
            faults |=
                (wg_greater_words(stamps, (wg_words){0} + own_floor) | WG_STAMP_FLAG) ^ stamps;
        }
    return wg_is_zero((wg_vector)faults);
}

WG_INLINE bool are_disjoint(struct wg_runs runs)
{
    const uint64_t length = (uint64_t)WG_RUN * WG_WORD;
    return runs.offsets[1] - runs.offsets[0] + (length - 1) > 2 * (length - 1);
}

WG_INLINE void stamp_whole(const struct wg_recent *object, enum wg_plane plane, struct wg_runs runs,
                           uint32_t stamp)
{
    WG_ALL_RUNS(run) {
        wg_words *row = (wg_words *)wg_stamp_at(object, plane, runs.offsets[run]);
        WG_ALL_OF_RUN(i)
            row[i] = stamp + (wg_lane_words(i) + (uint32_t)run * WG_RUN);
    }
}

WG_INLINE bool read_as_crowd(const struct wg_rows *rows, uint64_t offset, uint32_t lanes)
{
    if (*wg_stamp_at(rows->object, WG_WRITER, offset) >= rows->floors.racing)
        return false;
    wg_race_read_crowd(rows->warp, rows->op, rows->object, offset, lanes);
    return true;
}

WG_INLINE bool note_reads(struct wg_warp *warp, const struct wg_op *op,
                          const struct wg_recent *object, struct wg_runs runs,
                          enum wg_pattern pattern)
{
    struct wg_rows rows = wg_rows_of(warp, op, object, WG_READ);
    if (pattern == WG_ALL_ONE && runs.offsets[0] == runs.offsets[1])
        return read_as_crowd(&rows, runs.offsets[0], warp->lanes.active);
    for (uint32_t run = 0; run < WG_RUN_COUNT; run++) {
        uint32_t lanes = lanes_of_run(warp, run), first = run * WG_RUN;
        uint64_t offset = run ? runs.offsets[1] : runs.offsets[0];
        if (lanes && !(pattern == WG_ALL_ONE ? read_as_crowd(&rows, offset, lanes << first)
                                             : wg_rows_read(&rows, offset, first, lanes)))
            return false;
    }
    return true;
}

/* Handlers */

WG_INLINE void prefetch(const struct wg_recent *object, struct wg_runs runs)
{
    if (object->size < WG_LEAST_STREAMED)
        return;
    wg_prefetch_stream(object, object->storage + runs.offsets[0], WG_WORD);
    for (enum wg_plane plane = WG_WRITER; object->stamps && plane <= WG_READER; plane++)
        wg_prefetch_stream(object, wg_stamp_at(object, plane, runs.offsets[0]), WG_WORD);
}

WG_INLINE const struct wg_op *load_runs(struct wg_lanes *lanes, const struct wg_op *op,
                                        const struct wg_recent *object, struct wg_runs runs,
                                        enum wg_pattern pattern)
{
    if (object->stamps && !note_reads(wg_warp_of(lanes), op, object, runs, pattern))
        return wg_watch_load(lanes, op);
    wg_load_words(lanes, op, object, runs, pattern);
    return wg_go_on(lanes, op + 1);
}

/* These two are for a whole warp, whose words have no recent stamps. */

WG_NOINLINE const struct wg_op *load_fresh_rows(struct wg_lanes *lanes, const struct wg_op *op,
                                                const struct wg_recent *object, uint64_t low,
                                                uint64_t high)
{
    const struct wg_runs runs = {{low, high}};
    prefetch(object, runs);
    stamp_whole(object, WG_READER, runs,
                wg_take_stamp(wg_warp_of(lanes), op, wg_realm_of(object), WG_READ));
    return wg_load_all_words(lanes, op, object, runs, WG_NEIGHBOURS);
}

WG_NOINLINE const struct wg_op *load_fresh_crowds(struct wg_lanes *lanes, const struct wg_op *op,
                                                  const struct wg_recent *object, uint64_t low,
                                                  uint64_t high)
{
    uint32_t stamp = wg_take_stamp(wg_warp_of(lanes), op, WG_IN_SHARED, WG_READ);
    uint32_t *places[] = {wg_stamp_at(object, WG_READER, low),
                          wg_stamp_at(object, WG_READER, high)};
    const uint64_t to_other = object->plane_size;
    /* If the two are one word, the first lanes have it. */
    for (uint32_t run = WG_RUN_COUNT; run-- > 0;) {
        places[run][0] = stamp + run * WG_RUN;
        places[run][to_other] = stamp + run * WG_RUN + 1;
    }
    return wg_load_all_words(lanes, op, object, (struct wg_runs){{low, high}}, WG_ALL_ONE);
}

WG_NOINLINE const struct wg_op *load_rows(struct wg_lanes *lanes, const struct wg_op *op,
                                          const struct wg_recent *object, uint64_t low,
                                          uint64_t high)
{
    return load_runs(lanes, op, object, (struct wg_runs){{low, high}}, WG_NEIGHBOURS);
}

WG_NOINLINE const struct wg_op *load_crowds(struct wg_lanes *lanes, const struct wg_op *op,
                                            const struct wg_recent *object, uint64_t low,
                                            uint64_t high)
{
    return load_runs(lanes, op, object, (struct wg_runs){{low, high}}, WG_ALL_ONE);
}

WG_NOINLINE const struct wg_op *load_partial(struct wg_lanes *lanes, const struct wg_op *op)
{
    const struct wg_recent *object = wg_last_object(lanes, op);
    struct wg_runs runs;
    enum wg_pattern pattern = wg_find_partial_runs(lanes, op, object, &runs);
    if (pattern == WG_SCATTERED || !are_written(wg_warp_of(lanes), object, runs, pattern))
        return wg_watch_load(lanes, op);
    return (pattern == WG_ALL_ONE ? load_crowds : load_rows)(lanes, op, object, runs.offsets[0],
                                                             runs.offsets[1]);
}

WG_INLINE const struct wg_op *load_whole(struct wg_lanes *lanes, const struct wg_op *op,
                                         const struct wg_recent *object, struct wg_runs runs,
                                         enum wg_pattern pattern)
{
    const struct wg_warp *warp = wg_warp_of(lanes);
    const uint64_t low = runs.offsets[0], high = runs.offsets[1];
    if (WG_RARELY(!are_written(warp, object, runs, pattern)))
        return wg_watch_load(lanes, op);
    if (WG_LIKELY(object->stamps)) {
        enum wg_realm realm = wg_realm_of(object);
        struct wg_floors floors = wg_floors_in(warp, warp->block->context.account, realm);
        bool is_quiet = are_old(object, WG_WRITER, runs, pattern, floors.racing);
        if (!is_quiet || !are_settled(object, runs, pattern, floors.own) || warp->watch->acquired) {
            bool is_fresh = is_quiet && are_old(object, WG_READER, runs, pattern, floors.racing);
            if (pattern == WG_NEIGHBOURS)
                return is_fresh && are_disjoint(runs)
                           ? load_fresh_rows(lanes, op, object, low, high)
                           : load_rows(lanes, op, object, low, high);
            return is_fresh && realm == WG_IN_SHARED &&
                           are_old(object, WG_OTHER_READER, runs, pattern, floors.racing)
                       ? load_fresh_crowds(lanes, op, object, low, high)
                       : load_crowds(lanes, op, object, low, high);
        }
    }
    return wg_load_all_words(lanes, op, object, runs, pattern);
}

WG_INLINE const struct wg_op *load_found(struct wg_lanes *lanes, const struct wg_op *op,
                                         const struct wg_recent *object, struct wg_runs runs,
                                         enum wg_pattern pattern)
{
    if (pattern == WG_NEIGHBOURS)
        return load_whole(lanes, op, object, runs, WG_NEIGHBOURS);
    if (pattern == WG_ALL_ONE)
        return load_whole(lanes, op, object, runs, WG_ALL_ONE);
    return load_partial(lanes, op);
}

WG_INLINE const struct wg_op *load(struct wg_lanes *lanes, const struct wg_op *op, bool is_narrow)
{
    const struct wg_recent *object = wg_last_object(lanes, op);
    struct wg_runs runs = {{0}};
    enum wg_pattern pattern = op->access.variant & WG_LEADS
                                  ? wg_lead_runs(lanes, op, object, is_narrow, &runs)
                                  : wg_find_runs(lanes, op, object, is_narrow, WG_WORD, &runs);
    return load_found(lanes, op, object, runs, pattern);
}

static const struct wg_op *follow(struct wg_lanes *lanes, const struct wg_op *op)
{
    const struct wg_lead *leader = wg_lead_of(lanes, op);
    struct wg_runs runs = {{0}};
    enum wg_pattern pattern = wg_follow_runs(leader, op, &runs);
    return load_found(lanes, op, leader->object, runs, pattern);
}

WG_INLINE void store_words(struct wg_lanes *lanes, const struct wg_op *op,
                           const struct wg_recent *object, struct wg_runs runs)
{
    wg_store_words(lanes, wg_register(lanes, op->in[1]), object->storage, runs);
    wg_warp_of(lanes)->watch->stores |= wg_store_bit(op->instruction);
}

/* Its lanes must hold no marks and write different words, and be too many to be setting a flag. */
WG_INLINE bool is_plain_store(const struct wg_warp *warp, struct wg_runs runs)
{
    return !warp->has_marks &&
           (are_disjoint(runs) || !lanes_of_run(warp, 0) || !lanes_of_run(warp, 1)) &&
           !wg_may_set_flag(warp, warp->lanes.active);
}

WG_NOINLINE const struct wg_op *store_rows(struct wg_lanes *lanes, const struct wg_op *op,
                                           uint64_t low, uint64_t high)
{
    struct wg_warp *warp = wg_warp_of(lanes);
    const struct wg_recent *object = wg_last_object(lanes, op);
    const struct wg_runs runs = {{low, high}};
    if (!is_plain_store(warp, runs) || !note_written(warp, object, runs))
        return wg_watch_store(lanes, op);
    struct wg_rows rows = wg_rows_of(warp, op, object, WG_WRITE);
    for (uint32_t run = 0; object->stamps && run < WG_RUN_COUNT; run++) {
        uint32_t writing = lanes_of_run(warp, run);
        if (writing && !wg_rows_may_write(&rows, run ? high : low, run * WG_RUN, writing))
            return wg_watch_store(lanes, op);
    }
    store_words(lanes, op, object, runs);
    if (object->stamps)
        WG_ALL_RUNS(run)
            wg_rows_stamp(&rows, wg_stamp_at(object, WG_WRITER, runs.offsets[run]),
                          (uint32_t)run * WG_RUN, lanes_of_run(warp, run));
    return wg_go_on(lanes, op + 1);
}

WG_NOINLINE const struct wg_op *store_partial(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_runs runs;
    if (wg_find_partial_runs(lanes, op, wg_last_object(lanes, op), &runs) != WG_NEIGHBOURS)
        return wg_watch_store(lanes, op);
    return store_rows(lanes, op, runs.offsets[0], runs.offsets[1]);
}

WG_NOINLINE const struct wg_op *store_whole(struct wg_lanes *lanes, const struct wg_op *op,
                                            uint64_t low, uint64_t high)
{
    struct wg_warp *warp = wg_warp_of(lanes);
    const struct wg_recent *object = wg_last_object(lanes, op);
    const struct wg_runs runs = {{low, high}};
    enum wg_realm realm = wg_realm_of(object);
    uint32_t floor = wg_floors_in(warp, warp->block->context.account, realm).racing;
    prefetch(object, runs);
    if (!object->stamps || !are_old(object, WG_WRITER, runs, WG_NEIGHBOURS, floor) ||
        !are_old(object, WG_READER, runs, WG_NEIGHBOURS, floor) || warp->has_marks ||
        !are_disjoint(runs) || !note_written(warp, object, runs))
        return store_rows(lanes, op, low, high);
    store_words(lanes, op, object, runs);
    stamp_whole(object, WG_WRITER, runs, wg_take_stamp(warp, op, realm, WG_WRITE));
    return wg_go_on(lanes, op + 1);
}

WG_INLINE const struct wg_op *store(struct wg_lanes *lanes, const struct wg_op *op, bool is_narrow)
{
    struct wg_runs runs;
    if (wg_find_runs(lanes, op, wg_last_object(lanes, op), is_narrow, WG_WORD, &runs) !=
        WG_NEIGHBOURS)
        return store_partial(lanes, op);
    return store_whole(lanes, op, runs.offsets[0], runs.offsets[1]);
}

WG_FOR_BOTH_ADDRESS_WIDTHS(load)
WG_FOR_BOTH_ADDRESS_WIDTHS(store)

wg_handler *wg_quicken(const struct wg_op *op, bool is_watched)
{
    struct wg_access access = op->access;
    if (op->in[0] == WG_NO_SLOT || access.size != WG_WORD || access.count != 1 || access.is_strong)
        return op->run;
    if (!is_watched)
        return WG_PER_ISA(wg_choose_lead)(op);
    if (op->run == wg_watch_store)
        return access.is_narrow ? store_narrow : store_wide;
    if (access.variant & WG_FOLLOWS)
        return follow;
    return access.is_narrow ? load_narrow : load_wide;
}
