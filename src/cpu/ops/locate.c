#include "cpu/ops/locate.h"

#include "cpu/ops/runs.h"
#include "cpu/watch/race.h"
#include "device/shadow.h"

/* Sets each lane's address plus `bias`; false unless that fits 32 bits in the active ones. */
WG_INLINE bool measure_offsets(const struct wg_lanes *lanes, const struct wg_op *op, uint64_t bias,
                               uint32_t *restrict offsets)
{
    if (op->access.is_narrow) {
        const uint32_t *bases = wg_register(lanes, op->in[0]);
        WG_ALL_LANES(lane)
            offsets[lane] = bases[lane] + (uint32_t)bias;
        return true;
    }
    const uint64_t *bases = wg_register(lanes, op->in[0]);
    uint64_t all = 0;
    WG_ALL_LANES(lane)
        offsets[lane] = (uint32_t)(bases[lane] + bias);
    if (lanes->active == WG_FULL_MASK)
        WG_ALL_LANES(lane)
            all |= bases[lane] + bias;
    else
        WG_ALL_LANES(lane)
            all |= (bases[lane] + bias) & (uint64_t)(int64_t)lanes->keep[lane];
    return all <= UINT32_MAX;
}

WG_INLINE bool are_sound(const uint32_t *offsets, uint32_t last, uint32_t alignment)
{
    wg_words faults = {0};
    WG_ALL_VECTORS(i, sizeof *offsets) {
        wg_words some = ((const wg_words *)offsets)[i];
        faults |= (wg_words)(some > last) | (some & (alignment - 1));
    }
    return wg_is_zero((wg_vector)faults);
}

/* False if the address is in a pool, but in no live piece. */
WG_INLINE bool keep_to_piece(const struct wg_warp *warp, uint64_t address, struct wg_span *span)
{
    struct wg_pieces *pieces = wg_pieces_in(warp, span);
    if (!pieces)
        return true;
    uint64_t start = span->object.address, size = span->object.size;
    if (!wg_pieces_narrow(pieces, warp->block->context.launch->host_order, address, &start, &size))
        return false;
    span->storage += start - span->object.address;
    span->object.address = start;
    span->object.size = size;
    return true;
}

static bool may_be_flag_for_host(const struct wg_warp *warp, const struct wg_allocation *target)
{
    return target && wg_memory_is_seen_by_host(target->kind) &&
           wg_are_few_enough_for_flag(warp->lanes.active);
}

/* False if the access cannot be sound, or is one of the odd ones that wg_translate is for. */
WG_NOINLINE bool look_up(struct wg_warp *warp, const struct wg_op *op, enum wg_access_mode mode,
                         uint64_t address, struct wg_recent *out)
{
    struct wg_span span = wg_span_near(warp, op->access.space, address);
    if (span.storage && !keep_to_piece(warp, address, &span))
        return false;
    if (!span.storage || span.is_ragged || span.object.address & (wg_access_size(op) - 1) ||
        (mode != WG_READ && span.is_read_only) || (mode == WG_ATOMIC && span.lane_size))
        return false;
    *out = (struct wg_recent){
        .op = op,
        .bias = (uint64_t)op->offset - span.object.address,
        .size = span.object.size,
        .storage = span.storage,
        .lane_size = span.lane_size,
        .allocation = span.object.allocation,
        .space = span.object.space,
    };
    /* Frames, other blocks and the heap's allocations come and go while a kernel runs. */
    if (span.object.space == WG_PTX_LOCAL || span.is_remote ||
        (span.object.allocation && wg_memory_is_recycled(span.object.allocation->kind)))
        return true;
    if (warp->block->context.floor && mode != WG_READ && span.object.allocation)
        warp->block->context.kernel->hooks->write(span.object.allocation);
    if (warp->block->context.watches & WG_WATCHES_RACES) {
        wg_race_find_stamps(warp, mode, out);
        if (mode == WG_WRITE && may_be_flag_for_host(warp, span.object.allocation))
            wg_account_tell_host(warp->block->context.account, false);
    }
    *wg_recent_of(warp, op) = *out;
    return true;
}

/* The op is forgotten, so that it comes this way again in the loop's next turn. */
static void watch(struct wg_warp *warp, const struct wg_op *op, const uint8_t *place,
                  bool is_global)
{
    wg_recent_of(warp, op)->op = NULL;
    if (op->access.space != WG_PTX_CONST)
        wg_note_read(warp, place, *(const volatile uint8_t *)place, is_global);
}

bool wg_locate(struct wg_warp *warp, const struct wg_op *op, enum wg_access_mode mode,
               struct wg_location *out)
{
    if (warp->location) {
        *out = *warp->location;
        return true;
    }
    const uint64_t reach = 1u << 30, size = wg_access_size(op);
    const struct wg_lanes *lanes = &warp->lanes;
    uint64_t first = wg_lane_address(lanes, op, wg_first_lane(lanes));
    struct wg_recent found;
    const struct wg_recent *object = wg_recent_of(warp, op);
    uint64_t offset = first - (uint64_t)op->offset + object->bias;
    if (object->op != op || offset >= object->size) {
        if (!look_up(warp, op, mode, first, &found))
            return false;
        object = &found;
        offset = first - (uint64_t)op->offset + object->bias;
    }
    if (size > object->size || offset > object->size - size)
        return false;

    uint64_t skipped = offset > reach ? (offset - reach) & -reach : 0;
    uint32_t *offsets = out->offsets, first_offset = (uint32_t)(offset - skipped);
    if (!measure_offsets(lanes, op, object->bias - skipped, offsets))
        return false;
    if (lanes->active != WG_FULL_MASK)
        WG_ALL_LANES(lane)
            offsets[lane] =
                first_offset ^ ((first_offset ^ offsets[lane]) & (uint32_t)lanes->keep[lane]);
    if (!are_sound(offsets, (uint32_t)WG_MIN(object->size - size - skipped, 3 * reach),
                   (uint32_t)size))
        return false;
    if (object->lane_size)
        WG_ALL_LANES(lane)
            offsets[lane] += (uint32_t)lane * object->lane_size;
    out->base = object->storage + skipped;
    out->allocation = object->allocation;
    out->lane_size = object->lane_size;
    out->space = object->space;
    if (warp->polling.is_watched && mode == WG_READ && !object->lane_size)
        watch(warp, op, out->base + first_offset, object->space == WG_PTX_GLOBAL);
    return true;
}

WG_INLINE enum wg_pattern find_partial_runs(const struct wg_lanes *lanes, const void *addresses,
                                            const struct wg_recent *object, bool is_narrow,
                                            struct wg_runs *out)
{
    const uint32_t active = lanes->active, others = active & (active - 1);
    bool is_one = others && wg_address_in(addresses, is_narrow, (size_t)__builtin_ctz(active)) ==
                                wg_address_in(addresses, is_narrow, (size_t)__builtin_ctz(others));
    uint32_t step = is_one ? 0 : WG_WORD;
    /* A run that is all idle takes the other's place. */
    const uint32_t upper = active & ~(uint32_t)WG_RUN_MASK;
    const size_t firsts[] = {(size_t)__builtin_ctz(active),
                             (size_t)__builtin_ctz(upper ? upper : active)};
    WG_ALL_RUNS(run)
        out->offsets[run] =
            wg_address_in(addresses, is_narrow, firsts[run]) - firsts[run] % WG_RUN * step;
    if (!(is_one ? wg_are_regular(addresses, is_narrow, *out, 0, lanes->keep)
                 : wg_are_regular(addresses, is_narrow, *out, WG_WORD, lanes->keep)) ||
        !wg_place_runs(object, is_narrow, WG_WORD, is_one ? WG_WORD : WG_RUN * WG_WORD, out))
        return WG_SCATTERED;
    return is_one ? WG_ALL_ONE : WG_NEIGHBOURS;
}

enum wg_pattern wg_find_partial_runs(const struct wg_lanes *lanes, const struct wg_op *op,
                                     const struct wg_recent *object, struct wg_runs *out)
{
    if (lanes->active == WG_FULL_MASK || object->op != op)
        return WG_SCATTERED;
    const void *addresses = wg_register(lanes, op->in[0]);
    return op->access.is_narrow ? find_partial_runs(lanes, addresses, object, true, out)
                                : find_partial_runs(lanes, addresses, object, false, out);
}

static struct wg_request request_of(const struct wg_op *op, enum wg_access_mode mode)
{
    uint32_t first = 0, end = op->access.count;
    if (mode == WG_READ && end > 1) {
        while (wg_op_result(op, first) == WG_NO_SLOT)
            first++;
        while (wg_op_result(op, end - 1) == WG_NO_SLOT)
            end--;
    }
    return (struct wg_request){op->access.space, mode, wg_access_size(op), first * op->access.size,
                               (end - first) * op->access.size};
}

void wg_find_places(struct wg_warp *warp, const struct wg_op *op, enum wg_access_mode mode,
                    struct wg_places *out)
{
    struct wg_location location;
    out->lanes = warp->lanes.active;
    out->is_whole = true;
    if (op->in[0] == WG_NO_SLOT) {
        out->is_global = false;
        WG_ALL_LANES(lane)
            out->storage[lane] =
                warp->frame->locals + op->offset + (size_t)lane * warp->frame->function->lane_size;
    } else if (wg_locate(warp, op, mode, &location)) {
        out->is_global = location.space == WG_PTX_GLOBAL;
        WG_ALL_LANES(lane)
            out->storage[lane] = location.base + location.offsets[lane];
    } else {
        struct wg_request request = request_of(op, mode);
        uint64_t addresses[WG_LANES];
        WG_ALL_LANES(lane)
            addresses[lane] = wg_lane_address(&warp->lanes, op, lane);
        out->lanes = wg_translate(warp, op, &request, addresses, out->lanes, out->storage);
        out->is_global = op->access.space != WG_PTX_SHARED && op->access.space != WG_PTX_LOCAL;
        out->is_whole = false;
    }
}
