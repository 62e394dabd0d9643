#include "cpu/watch/visitor.h"
#include "device/shadow.h"

static void set_planes(struct wg_visitor *visitor, uint32_t *stamps, uint64_t word_count)
{
    for (size_t plane = 0; plane < WG_COUNT(visitor->planes); plane++) {
        visitor->planes[plane] = stamps + plane * word_count;
        visitor->last[plane].id = 0;
        visitor->last[plane].distance = WG_ORDERED;
    }
    visitor->stamp = visitor->conflict.lanes = 0;
}

WG_INLINE void set_realm(struct wg_visitor *visitor, enum wg_realm realm)
{
    visitor->realm = realm;
    visitor->floors = wg_floors_in(visitor->warp, visitor->account, realm);
}

static bool enter_global(struct wg_visitor *visitor, struct wg_memory *memory)
{
    uint32_t *stamps = wg_shadow_stamps(memory, visitor->allocation, visitor->account->generation);
    if (!stamps)
        return false;
    set_planes(visitor, stamps, wg_word_count(visitor->allocation));
    set_realm(visitor, WG_IN_GLOBAL);
    return true;
}

WG_INLINE uint32_t *shared_stamps(const struct wg_block *block, uint8_t *storage)
{
    return (uint32_t *)(storage + 2 * block->shared_size);
}

/* False if that memory has no races. */
WG_INLINE bool enter(struct wg_visitor *visitor, struct wg_warp *warp, const struct wg_part *part,
                     struct wg_reach reach)
{
    const struct wg_block *block = warp->block;
    visitor->warp = warp;
    visitor->part = part;
    visitor->account = block->context.account;
    visitor->observers = block->context.launch->observers;
    visitor->allocation = part->at.allocation;
    visitor->reach = reach;
    if (part->at.space != WG_PTX_SHARED)
        return part->at.space == WG_PTX_GLOBAL && enter_global(visitor, block->context.memory);
    set_planes(visitor, shared_stamps(block, part->at.base - part->start),
               block->shared_size / WG_WORD);
    set_realm(visitor, WG_IN_SHARED);
    return true;
}

void wg_race_find_stamps(const struct wg_warp *warp, enum wg_access_mode mode,
                         struct wg_recent *object)
{
    const struct wg_block *block = warp->block;
    const struct wg_allocation *allocation = object->allocation;
    if (mode == WG_READ && !wg_site_of(warp, object->op)->sure_elements)
        return;
    if (object->space == WG_PTX_SHARED) {
        object->stamps = shared_stamps(block, object->storage);
        object->plane_size = block->shared_size / WG_WORD;
    } else if (object->space == WG_PTX_GLOBAL) {
        uint32_t *stamps =
            wg_shadow_stamps(block->context.memory, allocation, block->context.account->generation);
        object->stamps = stamps ? stamps + (object->storage - allocation->storage) / WG_WORD : NULL;
        object->plane_size = wg_word_count(allocation);
    }
}

/* Taking a visit may move the book, so what was looked up there is then forgotten. */
WG_INLINE uint32_t own_stamp(struct wg_visitor *visitor, uint8_t bytes)
{
    if (visitor->warp && (!visitor->stamp || visitor->stamp_bytes != bytes)) {
        visitor->stamp = wg_visit_take(visitor->warp, visitor->reach.site, visitor->realm,
                                       visitor->reach.mode, bytes)
                         << WG_STAMP_SHIFT;
        visitor->stamp_bytes = bytes;
        for (size_t plane = 0; plane < WG_COUNT(visitor->last); plane++)
            visitor->last[plane].id = 0;
    }
    return visitor->stamp;
}

/* Reading */

WG_INLINE enum wg_distance distance_to(struct wg_visitor *visitor, enum wg_plane plane,
                                       uint32_t stamp, struct wg_touch touch)
{
    if (stamp < visitor->floors.racing)
        return WG_ORDERED;
    const struct wg_acquaintance *other = wg_visitor_meet(visitor, plane, stamp);
    if (other->distance != WG_SAME_WARP || !(other->visit->bytes & touch.bytes))
        return other->distance;
    return wg_visitor_lanes_differ(visitor, other->visit, stamp, touch) ? WG_SAME_WARP : WG_ORDERED;
}

static void add_reader(struct wg_visitor *visitor, struct wg_touch touch)
{
    uint32_t *first = &visitor->planes[WG_READER][touch.word];
    uint32_t *second = &visitor->planes[WG_OTHER_READER][touch.word];
    uint32_t stamp = wg_load_relaxed(first);
    enum wg_distance distance = distance_to(visitor, WG_READER, stamp, touch);
    bool is_alone = visitor->realm == WG_IN_SHARED && visitor->warp->block->cluster->size == 1;
    if (distance == WG_ORDERED) {
        wg_store_relaxed(first, own_stamp(visitor, touch.bytes) | touch.lane);
    } else if (visitor->realm == WG_IN_GLOBAL && !wg_has_second_reader(touch.word)) {
        if (distance == WG_APART)
            wg_store_relaxed(first, stamp | WG_STAMP_FLAG);
    } else if (distance == (is_alone ? WG_SAME_BLOCK : WG_APART)) {
        if (stamp & WG_STAMP_FLAG &&
            distance_to(visitor, WG_OTHER_READER, wg_load_relaxed(second), touch))
            return;
        wg_store_relaxed(second, own_stamp(visitor, touch.bytes) | touch.lane);
        wg_store_relaxed(first, wg_load_relaxed(first) | WG_STAMP_FLAG);
    } else if (distance_to(visitor, WG_OTHER_READER, wg_load_relaxed(second), touch) <
               (distance == WG_SAME_WARP ? WG_SAME_WARP : WG_SAME_BLOCK)) {
        wg_store_relaxed(second, own_stamp(visitor, touch.bytes) | touch.lane);
    }
}

WG_INLINE void check_writer(struct wg_visitor *visitor, struct wg_touch touch)
{
    uint32_t writer = wg_load_relaxed(&visitor->planes[WG_WRITER][touch.word]);
    if (wg_visitor_overlaps(visitor, WG_WRITER, writer, touch))
        wg_visitor_judge(visitor, WG_WRITER, writer, touch);
}

/* A warp that has acquired may come after both readers, and must then take their place. */
WG_INLINE uint32_t settled_flag(const struct wg_visitor *visitor)
{
    return visitor->warp && !visitor->warp->watch->acquired ? WG_STAMP_FLAG : 0;
}

WG_INLINE void note_reader(struct wg_visitor *visitor, struct wg_touch touch)
{
    uint32_t *reader = &visitor->planes[WG_READER][touch.word], stamp = wg_load_relaxed(reader);
    if (stamp < visitor->floors.racing)
        wg_store_relaxed(reader, own_stamp(visitor, touch.bytes) | touch.lane);
    else if (stamp < visitor->floors.own || !(stamp & settled_flag(visitor)))
        add_reader(visitor, touch);
}

WG_INLINE void read_word(struct wg_visitor *visitor, struct wg_touch touch)
{
    check_writer(visitor, touch);
    note_reader(visitor, touch);
}

/* Writing */

static bool stores_equal(const struct wg_visitor *visitor, struct wg_touch touch)
{
    const struct wg_reach *reach = &visitor->reach;
    if (!visitor->warp || reach->mode != WG_WRITE)
        return false;
    if (reach->site->is_indirect)
        return true; /* for all that we know */
    uint32_t count = WG_MAX((uint32_t)__builtin_popcount(touch.bytes) / reach->size, 1);
    for (uint32_t lane = touch.lane; lane < touch.lane + count; lane++) {
        uint64_t words[4] = {0};
        wg_stored_bytes(&visitor->warp->lanes, reach->op, lane, words);
        uint64_t offset = visitor->part->start + visitor->part->at.offsets[lane];
        uint64_t skipped = touch.word * WG_WORD - WG_MIN(offset, touch.word * WG_WORD);
        if (memcmp(wg_part_storage(visitor->part, lane) + skipped, (uint8_t *)words + skipped,
                   WG_MIN(reach->size, WG_WORD)) != 0)
            return false;
    }
    return true;
}

static void check_readers(struct wg_visitor *visitor, struct wg_touch touch)
{
    for (enum wg_plane plane = WG_READER; plane <= WG_OTHER_READER; plane++) {
        uint32_t *reader = &visitor->planes[plane][touch.word], stamp = wg_load_relaxed(reader);
        if (wg_visitor_overlaps(visitor, plane, stamp, touch))
            wg_visitor_judge(visitor, plane, stamp & ~WG_STAMP_FLAG, touch);
        else if (plane == WG_READER && stamp & WG_STAMP_FLAG)
            wg_store_relaxed(
                reader, stamp & ~WG_STAMP_FLAG); /* the reads after this write must find room */
    }
}

WG_INLINE void check_write_of_word(struct wg_visitor *visitor, struct wg_touch touch)
{
    uint32_t writer = wg_load_relaxed(&visitor->planes[WG_WRITER][touch.word]);
    if (wg_visitor_overlaps(visitor, WG_WRITER, writer, touch)) {
        if (stores_equal(visitor, touch))
            return;
        wg_visitor_judge(visitor, WG_WRITER, writer, touch);
    }
    if (wg_load_relaxed(&visitor->planes[WG_READER][touch.word]) >= visitor->floors.racing)
        check_readers(visitor, touch);
}

/* The stamp is the warp's own: another lane may have stored there in this very instruction. */
static void check_twin(struct wg_visitor *visitor, uint32_t stamp, struct wg_touch touch)
{
    const struct wg_lanes *lanes = &visitor->warp->lanes;
    const struct wg_op *op = visitor->reach.op;
    uint32_t twin = stamp & WG_STAMP_LANE;
    if (visitor->reach.mode != WG_WRITE || visitor->reach.site->is_indirect ||
        !(lanes->active >> twin & 1) ||
        wg_lane_address(lanes, op, (int)twin) != wg_lane_address(lanes, op, (int)touch.lane))
        return;
    uint64_t ours[4] = {0}, theirs[4] = {0};
    wg_stored_bytes(lanes, op, touch.lane, ours);
    wg_stored_bytes(lanes, op, twin, theirs);
    if (memcmp(ours, theirs, sizeof ours) != 0)
        wg_visitor_judge(visitor, WG_WRITER, stamp, touch);
}

WG_INLINE void stamp_word(struct wg_visitor *visitor, struct wg_touch touch)
{
    uint32_t *writer = &visitor->planes[WG_WRITER][touch.word], old = wg_load_relaxed(writer),
             flag = 0;
    if (wg_visitor_overlaps(visitor, WG_WRITER, old, touch)) {
        /* One atomic from afar tells as much as the next, and all cores can then share its line. */
        if (visitor->reach.mode == WG_ATOMIC && visitor->last[WG_WRITER].distance == WG_APART &&
            visitor->last[WG_WRITER].visit->mode == WG_ATOMIC)
            return;
        if (visitor->warp && (old ^ visitor->stamp) >> WG_STAMP_SHIFT == 0)
            check_twin(visitor, old, touch);
        flag = visitor->reach.mode == WG_WRITE ? WG_STAMP_FLAG : 0;
    }
    wg_store_relaxed(writer, own_stamp(visitor, touch.bytes) | flag | touch.lane);
}

/* Going through an access */

typedef void toucher(struct wg_visitor *visitor, struct wg_touch touch);

static void touch_range(struct wg_visitor *visitor, uint64_t offset, uint64_t size, uint32_t lane,
                        toucher *touch)
{
    for (uint64_t end = offset + size; offset < end; offset += WG_WORD - offset % WG_WORD)
        touch(visitor,
              (struct wg_touch){offset / WG_WORD, lane, wg_bytes_in_word(offset, end - offset)});
}

/* Lanes that take neighbouring bytes of one word are stamped together. */
static void touch_bytes(struct wg_visitor *visitor, toucher *touch)
{
    const struct wg_part *part = visitor->part;
    const uint32_t *offsets = part->at.offsets;
    uint32_t size = visitor->reach.size;
    bool can_pack = size == visitor->reach.site->size;
    for (uint32_t rest = part->lanes; rest;) {
        uint32_t lane = (uint32_t)__builtin_ctz(rest), count = 1;
        uint64_t offset = part->start + offsets[lane] + visitor->reach.first;
        while (can_pack && (offset + count * size) % WG_WORD && lane + count < WG_LANES &&
               rest >> (lane + count) & 1 && offsets[lane + count] == offsets[lane] + count * size)
            count++;
        touch_range(visitor, offset, (uint64_t)count * size, lane, touch);
        rest &= ~(((1U << count) - 1) << lane);
    }
}

WG_INLINE bool has_whole_words(const struct wg_visitor *visitor)
{
    return (visitor->reach.size | visitor->reach.first) % WG_WORD == 0 &&
           !visitor->reach.site->is_indirect;
}

WG_INLINE uint64_t first_word(const struct wg_visitor *visitor)
{
    return (visitor->part->start + visitor->reach.first) / WG_WORD;
}

/* What a touch comes to for a word whose stamps are all too old, as most are. */
enum routine {
    STAMPS_READER,
    DOES_NOTHING,
    STAMPS_WRITER,
};

WG_INLINE void touch_words(struct wg_visitor *visitor, uint32_t lanes, toucher *touch,
                           enum routine routine)
{
    const uint32_t *offsets = visitor->part->at.offsets, floor = visitor->floors.racing;
    uint32_t *writers = visitor->planes[WG_WRITER], *readers = visitor->planes[WG_READER], own = 0;
    uint64_t first = first_word(visitor), end = first + visitor->reach.size / WG_WORD;
    for (uint64_t start = first; lanes && start < end; start++) {
        WG_EACH_LANE(lane, lanes) {
            uint64_t word = start + offsets[lane] / WG_WORD;
            if (wg_load_relaxed(&writers[word]) >= floor ||
                (routine != STAMPS_WRITER && wg_load_relaxed(&readers[word]) >= floor)) {
                touch(visitor, (struct wg_touch){word, lane, WG_WHOLE_WORD});
            } else if (routine != DOES_NOTHING) {
                own = WG_LIKELY(own) ? own : own_stamp(visitor, WG_WHOLE_WORD);
                wg_store_relaxed((routine == STAMPS_WRITER ? writers : readers) + word, own | lane);
            }
        }
    }
}

/* Scattered over much memory, each stamp would be waited for in its turn. */
WG_INLINE void prefetch_stamps(const struct wg_visitor *visitor, uint32_t lanes)
{
    if (!visitor->allocation || visitor->allocation->size < WG_LEAST_STREAMED)
        return;
    WG_EACH_LANE(lane, lanes) {
        uint64_t word = first_word(visitor) + visitor->part->at.offsets[lane] / WG_WORD;
        __builtin_prefetch(&visitor->planes[WG_WRITER][word]);
        __builtin_prefetch(&visitor->planes[WG_READER][word]);
    }
}

WG_INLINE void go_through(struct wg_visitor *visitor, uint32_t lanes, toucher *touch,
                          enum routine routine)
{
    if (has_whole_words(visitor))
        touch_words(visitor, lanes, touch, routine);
    else
        touch_bytes(visitor, touch);
    if (visitor->conflict.lanes)
        wg_visitor_report(visitor);
}

enum {
    CROWD_LEADERS = 3 /* two lanes stand for a crowd, and for the next too if that reads the same */
};

WG_INLINE uint32_t lone_readers(const struct wg_part *part)
{
    uint32_t lanes = wg_part_others(part, CROWD_LEADERS) | part->in_rows;
    WG_EACH_LANE(lane, part->in_crowds & part->in_crowds << WG_GROUP & WG_GROUP_LEADERS)
        if (part->at.offsets[lane] == part->at.offsets[lane - 1])
            lanes &= ~((uint32_t)CROWD_LEADERS << lane);
    return lanes;
}

/* Likewise, of lanes that all read the same. */
static uint32_t leaders_of_crowd(uint32_t lanes)
{
    uint32_t whole = lanes & lanes >> 1;
    whole &= whole >> 2;
    whole &= whole >> 4 & WG_GROUP_LEADERS;
    return (lanes & ~(whole * WG_GROUP_MASK)) | (whole & ~(whole << WG_GROUP)) * CROWD_LEADERS;
}

void wg_race_read(struct wg_warp *warp, const struct wg_part *part, struct wg_reach reach)
{
    struct wg_visitor visitor;
    if (!enter(&visitor, warp, part, reach))
        return;
    uint32_t lanes = lone_readers(part);
    prefetch_stamps(&visitor, lanes);
    go_through(&visitor, lanes, read_word, STAMPS_READER);
}

void wg_race_read_crowd(struct wg_warp *warp, const struct wg_op *op,
                        const struct wg_recent *object, uint64_t offset, uint32_t lanes)
{
    uint64_t start = wg_start_of(object) / WG_WORD;
    struct wg_visitor visitor;
    visitor.warp = warp;
    visitor.account = warp->block->context.account;
    visitor.reach = (struct wg_reach){op, wg_site_of(warp, op), WG_READ, 0, WG_WORD};
    set_planes(&visitor, object->stamps - start, object->plane_size);
    set_realm(&visitor, wg_realm_of(object));
    uint64_t word = start + offset / WG_WORD;
    WG_EACH_LANE(lane, lanes == WG_FULL_MASK ? CROWD_LEADERS : leaders_of_crowd(lanes))
        note_reader(&visitor, (struct wg_touch){word, lane, WG_WHOLE_WORD});
}

uint32_t wg_race_idle_atomics(struct wg_warp *warp, const struct wg_part *part,
                              struct wg_reach reach)
{
    struct wg_visitor visitor;
    if (reach.size != WG_WORD || reach.site->scope != WG_SCOPE_DEVICE ||
        part->at.space != WG_PTX_GLOBAL || !enter(&visitor, warp, part, reach))
        return 0;
    const struct wg_account *account = visitor.account;
    const struct wg_floors floors = visitor.floors;
    const uint32_t *writers = visitor.planes[WG_WRITER] + first_word(&visitor);
    const uint32_t *readers = visitor.planes[WG_READER] + first_word(&visitor);
    const uint32_t block = (uint32_t)warp->block->where.block, acquired = warp->watch->acquired;
    uint32_t idle = 0;
    WG_EACH_LANE(lane, part->lanes) {
        uint32_t word = part->at.offsets[lane] / WG_WORD,
                 id = wg_load_relaxed(&writers[word]) >> WG_STAMP_SHIFT;
        if (id < floors.own >> WG_STAMP_SHIFT || wg_load_relaxed(&readers[word]) >= floors.racing)
            continue;
        const struct wg_chunk *chunk = wg_chunk_of(account, id);
        if (!chunk || chunk->account != account)
            continue;
        const struct wg_visit *visit = &chunk->visits[id % WG_CHUNK_VISITS];
        if (visit->mode == WG_ATOMIC && visit->block != block &&
            wg_load_relaxed(&visit->published_at) - 1 >= acquired &&
            visit->site->scope == WG_SCOPE_DEVICE)
            idle |= 1U << lane;
    }
    return idle;
}

void wg_race_check_write(struct wg_warp *warp, const struct wg_part *part, struct wg_reach reach)
{
    struct wg_visitor visitor;
    if (!enter(&visitor, warp, part, reach))
        return;
    prefetch_stamps(&visitor, part->lanes & ~part->idle_atomics);
    go_through(&visitor, part->lanes & ~part->idle_atomics, check_write_of_word, DOES_NOTHING);
}

void wg_race_stamp_write(struct wg_warp *warp, const struct wg_part *part, struct wg_reach reach)
{
    struct wg_visitor visitor;
    warp->watch->stores |= wg_store_bit(reach.site->instruction);
    if (enter(&visitor, warp, part, reach))
        go_through(&visitor, part->lanes & ~part->idle_atomics, stamp_word, STAMPS_WRITER);
}

/* Only whole words are stamped, since the one visit has all bytes. */
static void transfer_word(struct wg_visitor *visitor, struct wg_touch touch)
{
    bool stamps = visitor->stamp && touch.bytes == WG_WHOLE_WORD;
    if (visitor->reach.mode == WG_READ && stamps)
        read_word(visitor, touch);
    else if (visitor->reach.mode == WG_READ)
        check_writer(visitor, touch);
    else
        check_write_of_word(visitor, touch);
    if (visitor->reach.mode != WG_READ && stamps)
        wg_store_relaxed(&visitor->planes[WG_WRITER][touch.word], visitor->stamp);
}

void wg_race_transfer(struct wg_account *account, const struct wg_observers *observers,
                      const struct wg_site *site, uint32_t id, struct wg_row row)
{
    struct wg_visitor visitor = {.account = account,
                                 .observers = observers,
                                 .allocation = row.allocation,
                                 .reach = {.site = site, .mode = row.mode}};
    if (!enter_global(&visitor, row.memory))
        return;
    wg_account_publish(account, id);
    visitor.stamp = id << WG_STAMP_SHIFT;
    touch_range(&visitor, row.offset, row.size, 0, transfer_word);
    if (visitor.conflict.lanes)
        wg_visitor_report(&visitor);
}
