#include "cpu/watch/states.h"

#include "cpu/update.h"
#include "cpu/watch/hooks.h"
#include "device/shadow.h"

void wg_states_enter(struct wg_frame *frame, uint32_t lanes)
{
    const struct wg_function *function = frame->function;
    uint8_t *states = wg_frame_states(frame, frame->locals);
    WG_EACH_LANE(lane, function->local_size ? lanes : 0)
        memset(states + (size_t)lane * function->lane_size, WG_UNWRITTEN, function->local_size);
}

/* Of shared or local memory: at the same offsets as the part's storage. */
static uint8_t *states_of(const struct wg_warp *warp, const struct wg_part *part)
{
    return part->at.base + (part->at.space == WG_PTX_SHARED
                                ? warp->block->shared_size
                                : (size_t)WG_LANES * part->at.lane_size);
}

static uint8_t *written_of(const struct wg_warp *warp, const struct wg_part *part)
{
    const struct wg_allocation *allocation = part->at.allocation;
    return allocation->shadow.has_gaps ? wg_shadow_written(warp->block->context.memory, allocation)
                                       : NULL;
}

/* Other blocks may be writing the word's other bytes. */
static uint8_t bytes_written(const uint8_t *written, uint64_t offset)
{
    return __atomic_load_n(&written[offset / WG_WORD], __ATOMIC_RELAXED);
}

/* These two are quick tests, which may look at only the first byte of each element. */

static bool may_have_states(const uint8_t *states, const struct wg_op *op,
                            const struct wg_part *part)
{
    const uint32_t *offsets = part->at.offsets;
    uint64_t any = 0, row[WG_GROUP * WG_WORD / sizeof any];
    WG_EACH_LANE(lane, part->in_rows & WG_GROUP_LEADERS) {
        memcpy(row, states + offsets[lane], sizeof row);
        any |= row[0] | row[1] | row[2] | row[3];
    }
    for (uint32_t at = 0; at < wg_access_size(op); at += op->access.size)
        WG_EACH_LANE(lane, wg_part_others(part, 1))
            any |= states[offsets[lane] + at];
    return any;
}

static bool may_lack_bits(const uint8_t *written, const struct wg_op *op,
                          const struct wg_part *part)
{
    const uint32_t *offsets = part->at.offsets;
    uint64_t any = 0, row;
    WG_EACH_LANE(lane, part->in_rows & WG_GROUP_LEADERS) {
        memcpy(&row, &written[(part->start + offsets[lane]) / WG_WORD], sizeof row);
        any |= row ^ UINT64_MAX / UINT8_MAX * WG_WHOLE_WORD;
    }
    for (uint32_t at = 0; at < wg_access_size(op); at += WG_MAX(op->access.size, WG_WORD))
        WG_EACH_LANE(lane, wg_part_others(part, 1))
            any |= bytes_written(written, part->start + offsets[lane] + at) ^ WG_WHOLE_WORD;
    return any;
}

WG_INLINE bool may_have_gaps(const struct wg_warp *warp, const struct wg_op *op,
                             const struct wg_part *part)
{
    if (part->at.space != WG_PTX_GLOBAL)
        return may_have_states(states_of(warp, part), op, part);
    const uint8_t *written = written_of(warp, part);
    return written && may_lack_bits(written, op, part);
}

/* WG_WRITTEN if any of the bytes is. */
static uint8_t state_at(const struct wg_warp *warp, const struct wg_part *part, uint32_t offset,
                        uint32_t size)
{
    if (part->at.space != WG_PTX_GLOBAL) {
        const uint8_t *states = states_of(warp, part) + offset;
        return memchr(states, WG_WRITTEN, size) ? WG_WRITTEN : *states;
    }
    const uint8_t *written = written_of(warp, part);
    for (uint64_t at = part->start + offset, end = at + size; at < end; at += WG_WORD)
        if (!written || bytes_written(written, at) & wg_bytes_in_word(at, size))
            return WG_WRITTEN;
    return WG_UNWRITTEN;
}

/* 0 if the block has too many. */
static uint8_t number_gap_read(struct wg_warp *warp, const struct wg_op *op,
                               const struct wg_part *part, unsigned lane, uint32_t first)
{
    struct wg_gap_reads *reads = &warp->block->watch->gap_reads;
    const struct wg_site *site = wg_site_here(warp, wg_site_of(warp, op));
    struct wg_gap_read read = {site, site->flow == WG_FLOW_UPDATES ? WG_ATOMIC : WG_READ,
                               .size = op->access.size};
    read.address = wg_part_describe(warp, part, lane, &read.object) + first;
    /* The copies of an unrolled read are one. */
    for (size_t i = 0; i < reads->count; i++) {
        const struct wg_site *known = reads->items[i].site;
        const struct wg_ptx_position *position = site->instruction->position;
        bool is_same_line = position && position->line &&
                            known->instruction->position == position &&
                            known->callers == site->callers;
        if ((known == site || is_same_line) &&
            reads->items[i].object.address == read.object.address)
            return (uint8_t)(i + 1);
    }
    if (reads->count == WG_MOST_GAP_READS)
        return 0;
    WG_PUSH(reads, read);
    return (uint8_t)reads->count;
}

static struct wg_doubt doubt_of_state(uint8_t state, uint32_t lanes)
{
    return (struct wg_doubt){lanes, state & WG_COMPUTED ? lanes : 0, 0, state & ~WG_COMPUTED};
}

static struct wg_doubt doubt_of_element(struct wg_warp *warp, const struct wg_op *op,
                                        const struct wg_part *part, uint32_t element)
{
    uint32_t size = op->access.size, first = element * size, fresh = 0;
    struct wg_doubt doubt = {0};
    WG_EACH_LANE(lane, part->lanes) {
        uint8_t state = state_at(warp, part, part->at.offsets[lane] + first, size);
        if (state == WG_UNWRITTEN) {
            fresh |= 1U << lane;
        } else if (state != WG_WRITTEN) {
            struct wg_doubt kept = doubt_of_state(state, 1U << lane);
            doubt.read = doubt.computed ? doubt.read : kept.read;
            doubt.lanes |= kept.lanes;
            doubt.computed |= kept.computed;
        }
    }
    if (fresh && !doubt.computed)
        doubt.read = number_gap_read(warp, op, part, (unsigned)__builtin_ctz(fresh), first);
    doubt.lanes |= fresh;
    return doubt.read ? doubt : (struct wg_doubt){0};
}

static void mark_result(struct wg_warp *warp, wg_slot slot, struct wg_doubt doubt)
{
    /* The access's other parts may have marked lanes of theirs. */
    struct wg_doubt others = wg_marks_get(warp, slot);
    doubt.lanes |= others.lanes;
    doubt.computed |= others.computed;
    if (doubt.read)
        wg_marks_set(warp, slot, doubt);
}

void wg_states_load(struct wg_warp *warp, const struct wg_op *op, const struct wg_part *part)
{
    if (!may_have_gaps(warp, op, part))
        return;
    for (uint32_t i = 0; i < op->access.count; i++)
        if (wg_op_result(op, i) != WG_NO_SLOT)
            mark_result(warp, wg_op_result(op, i), doubt_of_element(warp, op, part, i));
}

static void write_global(uint8_t *written, const struct wg_part *part, uint32_t size)
{
    WG_EACH_LANE(lane, part->in_rows & WG_GROUP_LEADERS)
        memset(&written[(part->start + part->at.offsets[lane]) / WG_WORD], WG_WHOLE_WORD, WG_GROUP);
    WG_EACH_LANE(lane, wg_part_others(part, 1)) {
        uint64_t offset = part->start + part->at.offsets[lane];
        uint8_t *word = &written[offset / WG_WORD], bytes = wg_bytes_in_word(offset, size);
        uint8_t before = bytes_written(written, offset);
        if (size > WG_WORD)
            memset(word, WG_WHOLE_WORD, size / WG_WORD);
        else if (size == WG_WORD && before != WG_WHOLE_WORD)
            __atomic_store_n(word, WG_WHOLE_WORD, __ATOMIC_RELAXED);
        else if (~before & bytes)
            __atomic_fetch_or(word, bytes, __ATOMIC_RELAXED);
    }
}

void wg_states_write(struct wg_warp *warp, const struct wg_part *part, uint32_t size)
{
    if (part->at.space == WG_PTX_GLOBAL) {
        uint8_t *written = written_of(warp, part);
        if (written)
            write_global(written, part, size);
        return;
    }
    uint8_t *states = states_of(warp, part);
    WG_EACH_LANE(lane, part->in_rows & WG_GROUP_LEADERS)
        memset(states + part->at.offsets[lane], WG_WRITTEN, (size_t)WG_GROUP * WG_WORD);
    if (size == WG_WORD)
        WG_EACH_LANE(lane, wg_part_others(part, 1))
            memset(states + part->at.offsets[lane], WG_WRITTEN, WG_WORD);
    else
        WG_EACH_LANE(lane, part->lanes)
            memset(states + part->at.offsets[lane], WG_WRITTEN, size);
}

static void store_doubt(struct wg_warp *warp, const struct wg_op *op, const struct wg_part *part,
                        uint32_t element)
{
    struct wg_doubt doubt = wg_marks_get(warp, wg_op_source(op, 1 + element));
    uint32_t size = op->access.size, lanes = doubt.lanes & part->lanes & ~doubt.masked;
    if (part->at.space != WG_PTX_GLOBAL) {
        WG_EACH_LANE(lane, lanes)
            memset(states_of(warp, part) + part->at.offsets[lane] + element * size,
                   doubt.read | (doubt.computed >> lane & 1 ? WG_COMPUTED : 0), size);
        return;
    }
    WG_EACH_LANE(lane, lanes & ~doubt.computed)
        wg_shadow_unwrite(warp->block->context.memory, part->at.allocation,
                          part->start + part->at.offsets[lane] + element * size, size);
    doubt.lanes = lanes & doubt.computed;
    wg_marks_report(warp, op, doubt, WG_USE_RESULT);
}

void wg_states_store(struct wg_warp *warp, const struct wg_op *op, const struct wg_part *part)
{
    wg_states_write(warp, part, wg_access_size(op));
    for (uint32_t i = 0; warp->has_marks && i < op->access.count; i++)
        store_doubt(warp, op, part, i);
}

void wg_states_update(struct wg_warp *warp, const struct wg_op *op, const struct wg_part *part)
{
    if (!may_have_gaps(warp, op, part))
        return;
    struct wg_doubt doubt = doubt_of_element(warp, op, part, 0);
    if (op->access.variant != WG_UPDATE_EXCH)
        wg_marks_report(warp, op, doubt, WG_USE_ATOMIC);
    else if (op->out[0] != WG_NO_SLOT)
        mark_result(warp, op->out[0], doubt);
    wg_states_write(warp, part, wg_access_size(op));
}

void wg_states_print(struct wg_warp *warp, const struct wg_op *op, unsigned lane, uint64_t address)
{
    struct wg_request byte = {.space = WG_PTX_GENERIC, .mode = WG_READ, .alignment = 1, .size = 1};
    struct wg_part part;
    if (!wg_watches(warp, WG_WATCHES_GAPS) || !wg_part_of_lane(warp, &byte, lane, address, &part))
        return;
    /* An argument that was not stored at all is the format's fault. */
    uint8_t state = state_at(warp, &part, 0, 1);
    if (state != WG_WRITTEN && state != WG_UNWRITTEN)
        wg_marks_report(warp, op, doubt_of_state(state, 1U << lane), WG_USE_PRINT);
}

void wg_states_excuse(struct wg_warp *warp, const struct wg_span *span)
{
    if (!span->storage || !wg_watches(warp, WG_WATCHES_GAPS) || span->is_ragged)
        return;
    size_t frame_size = (size_t)WG_LANES * span->lane_size;
    if (span->object.space == WG_PTX_SHARED)
        memset(span->storage + warp->block->shared_size, WG_WRITTEN, span->object.size);
    else if (span->object.space == WG_PTX_LOCAL)
        memset(span->frame->locals + frame_size, WG_WRITTEN, frame_size);
    else
        wg_shadow_excuse(span->object.allocation);
}
