/* The handlers that go in front of those of loads, stores and atomics. */
#include "cpu/watch/hooks.h"
#include "cpu/watch/race.h"
#include "cpu/watch/states.h"
#include "device/shadow.h"

#define EACH_PART(part, parts)                                                                 \
    for (const struct wg_part *(part) = (parts).items; (part) < (parts).items + (parts).count; \
         (part)++)

static bool is_seen_by_host(const struct wg_part *part)
{
    return part->at.allocation && wg_memory_is_seen_by_host(part->at.allocation->kind);
}

static void signal_all(struct wg_warp *warp, const struct wg_part *part)
{
    if (!wg_can_signal(warp))
        return;
    uint64_t place = wg_part_place(part);
    WG_EACH_LANE(lane, part->lanes)
        wg_signal(warp, place + part->at.offsets[lane]);
}

static void acquire_all(struct wg_warp *warp, const struct wg_part *part)
{
    if (!wg_can_acquire(warp))
        return;
    uint64_t place = wg_part_place(part);
    WG_EACH_LANE(lane, part->lanes)
        wg_acquire(warp, place + part->at.offsets[lane]);
}

static void observe_all(struct wg_warp *warp, const struct wg_part *part)
{
    uint64_t place = wg_part_place(part);
    acquire_all(warp, part);
    WG_EACH_LANE(lane, part->lanes)
        warp->block->watch->observed |= wg_place_bit(place + part->at.offsets[lane]);
}

static void read_elements(struct wg_warp *warp, const struct wg_part *part, const struct wg_op *op,
                          uint32_t elements)
{
    struct wg_reach reach = {op, wg_site_of(warp, op), WG_READ, 0, wg_access_size(op)};
    if (elements == (1U << op->access.count) - 1) {
        wg_race_read(warp, part, reach);
        return;
    }
    reach.size = op->access.size;
    WG_EACH_LANE(element, elements) {
        reach.first = element * reach.size;
        wg_race_read(warp, part, reach);
    }
}

static const struct wg_op *do_access(struct wg_warp *warp, const struct wg_op *op,
                                     const struct wg_parts *parts)
{
    warp->location = parts->is_located ? &parts->items->at : NULL;
    const struct wg_op *next = wg_run_alone(wg_site_of(warp, op)->run, &warp->lanes, op);
    warp->location = NULL;
    return next;
}

static const struct wg_op *go_on(struct wg_warp *warp, const struct wg_op *next)
{
    return warp->has_marks ? wg_marks_follow(warp, next) : next;
}

const struct wg_op *wg_watch_load(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_warp *warp = wg_warp_of(lanes);
    const struct wg_site *site = wg_site_of(warp, op);
    struct wg_parts parts;
    wg_debug_catch_up(warp, op);
    wg_parts_find(warp, op, WG_READ, &parts);
    const struct wg_op *next = do_access(warp, op, &parts);
    EACH_PART(part, parts) {
        if (wg_watches(warp, WG_WATCHES_RACES) && part->at.space != WG_PTX_LOCAL) {
            if (site->scope)
                observe_all(warp, part);
            read_elements(warp, part, op, site->sure_elements);
        }
        if (wg_watches(warp, WG_WATCHES_GAPS))
            wg_states_load(warp, op, part);
    }
    return go_on(warp, next);
}

/* The loads' addresses are still in their registers. */
const struct wg_op *wg_watch_selection(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_warp *warp = wg_warp_of(lanes);
    const struct wg_site *site = wg_site_of(warp, op);
    for (size_t i = 0; i < WG_COUNT(site->guarded) && wg_watches(warp, WG_WATCHES_RACES); i++) {
        uint32_t picking = wg_predicate(lanes, op->in[2]) ^ (i ? WG_FULL_MASK : 0);
        struct wg_parts parts;
        if (!site->guarded[i].op || !(picking & lanes->active))
            continue;
        wg_parts_find(warp, site->guarded[i].op, WG_READ, &parts);
        for (struct wg_part *part = parts.items; part < parts.items + parts.count; part++) {
            wg_part_narrow(part, picking);
            read_elements(warp, part, site->guarded[i].op, 1U << site->guarded[i].element);
        }
    }
    return site->run(lanes, op);
}

/* What others may learn from a write must be in place before they can see its value. */
static void prepare_write(struct wg_warp *warp, const struct wg_part *part, struct wg_reach reach)
{
    if (part->at.space == WG_PTX_LOCAL)
        return;
    wg_race_check_write(warp, part, reach);
    if (!reach.site->scope && !wg_may_set_flag(warp, part->lanes))
        return;
    signal_all(warp, part);
    /* The host may act on it, and we would not know. */
    if (is_seen_by_host(part) && (reach.mode == WG_WRITE || warp->block->watch->released))
        wg_ledger_forget(warp->block->context.account->ledger);
}

static const struct wg_op *watch_write(struct wg_warp *warp, const struct wg_op *op,
                                       enum wg_access_mode mode)
{
    struct wg_reach reach = {op, wg_site_of(warp, op), mode, 0, wg_access_size(op)};
    bool has_races = wg_watches(warp, WG_WATCHES_RACES);
    struct wg_parts parts;
    wg_debug_catch_up(warp, op);
    wg_parts_find(warp, op, mode, &parts);
    if (has_races && reach.site->release)
        wg_release(warp, reach.site->release);
    /* One with a result acquires, which may order it after the stamps. */
    if (has_races && mode == WG_ATOMIC && parts.count == 1 &&
        (op->out[0] == WG_NO_SLOT || !wg_can_acquire(warp)))
        parts.items->idle_atomics = wg_race_idle_atomics(warp, parts.items, reach);
    EACH_PART(part, parts) {
        if (wg_watches(warp, WG_WATCHES_GAPS))
            (mode == WG_ATOMIC ? wg_states_update : wg_states_store)(warp, op, part);
        if (has_races && mode == WG_ATOMIC && op->out[0] != WG_NO_SLOT)
            acquire_all(warp, part);
        if (has_races)
            prepare_write(warp, part, reach);
    }
    const struct wg_op *next = do_access(warp, op, &parts);
    EACH_PART(part, parts) {
        if (has_races && mode == WG_ATOMIC && op->out[0] != WG_NO_SLOT)
            observe_all(warp, part);
        if (has_races && part->at.space != WG_PTX_LOCAL)
            wg_race_stamp_write(warp, part, reach);
    }
    return go_on(warp, next);
}

const struct wg_op *wg_watch_store(struct wg_lanes *lanes, const struct wg_op *op)
{
    return watch_write(wg_warp_of(lanes), op, WG_WRITE);
}

const struct wg_op *wg_watch_atomic(struct wg_lanes *lanes, const struct wg_op *op)
{
    return watch_write(wg_warp_of(lanes), op, WG_ATOMIC);
}

const struct wg_op *wg_watch_mbarrier(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_warp *warp = wg_warp_of(lanes);
    const struct wg_site *site = wg_site_of(warp, op);
    struct wg_parts parts;
    wg_parts_find(warp, op, WG_ATOMIC, &parts);
    if (op->instruction->form->opcode == WG_PTX_OP_CP_ARRIVE) {
        warp->watch->commit_count++;
        wg_land_copies(warp, 0);
    }
    if (site->release)
        wg_release(warp, site->release);
    EACH_PART(part, parts)
        (site->release ? signal_all : acquire_all)(warp, part);
    return site->run(lanes, op);
}

void wg_watch_indirect(struct wg_warp *warp, const struct wg_op *op,
                       const struct wg_request *request, unsigned lane, uint64_t address)
{
    struct wg_reach reach = {op, wg_site_of(warp, op), request->mode, 0, request->size};
    struct wg_part part;
    if (!reach.site->is_indirect && reach.site->flow != WG_FLOW_STEERS)
        return;
    if (!wg_part_of_lane(warp, request, lane, address, &part))
        return;
    if (request->mode != WG_READ && wg_watches(warp, WG_WATCHES_GAPS)) {
        if (part.at.space == WG_PTX_GLOBAL)
            wg_shadow_write(warp->block->context.memory, part.at.allocation, part.start,
                            reach.size);
        else
            wg_states_write(warp, &part, reach.size);
    }
    if (!wg_watches(warp, WG_WATCHES_RACES) || !reach.site->is_indirect)
        return;
    if (request->mode == WG_READ) {
        wg_race_read(warp, &part, reach);
    } else if (request->mode == WG_WRITE) {
        wg_race_check_write(warp, &part, reach);
        wg_race_stamp_write(warp, &part, reach);
    } else { /* a copy that tells its mbarrier */
        wg_release(warp, WG_SCOPE_BLOCK);
        signal_all(warp, &part);
    }
}
