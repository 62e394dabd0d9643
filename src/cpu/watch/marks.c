#include "cpu/collective.h"
#include "cpu/halt.h"
#include "cpu/step.h"
#include "cpu/watch/detour.h"
#include "cpu/watch/hooks.h"
#include "cpu/watch/watch.h"

static struct wg_doubt only(struct wg_doubt doubt, uint32_t lanes)
{
    return (struct wg_doubt){doubt.lanes & lanes, doubt.computed & lanes, doubt.masked & lanes,
                             doubt.read};
}

/* A register remembers one read: that of its lowest lane, as high ones are more often padding. */
static struct wg_doubt either(struct wg_doubt a, struct wg_doubt b)
{
    bool is_a_lower = (a.lanes & -a.lanes) - 1 <= (b.lanes & -b.lanes) - 1;
    return (struct wg_doubt){a.lanes | b.lanes, a.computed | b.computed, a.masked | b.masked,
                             is_a_lower ? a.read : b.read};
}

static struct wg_doubt computed(struct wg_doubt doubt)
{
    return (struct wg_doubt){doubt.lanes, doubt.lanes, 0, doubt.read};
}

static bool is_of(const struct wg_mark *mark, const struct wg_warp *warp, wg_slot slot)
{
    return mark->slot == slot && mark->frame == warp->frame;
}

struct wg_doubt wg_marks_get(const struct wg_warp *warp, wg_slot slot)
{
    const struct wg_marks *marks = &warp->watch->marks;
    struct wg_doubt doubt = {0};
    for (size_t i = 0; slot % WG_BANK_COUNT == WG_BANK_FRAME && i < marks->count; i++)
        if (is_of(&marks->items[i], warp, slot))
            doubt = either(doubt, only(marks->items[i].doubt, warp->lanes.active));
    return doubt;
}

static void change(struct wg_warp *warp, struct wg_mark *mark, struct wg_doubt doubt)
{
    struct wg_marks *marks = &warp->watch->marks;
    mark->doubt = doubt;
    if (!doubt.lanes)
        *mark = marks->items[--marks->count];
    warp->has_marks = marks->count || marks->detour.lanes;
}

/* The idle lanes keep their own read: the slot may hold another register for them. */
void wg_marks_set(struct wg_warp *warp, wg_slot slot, struct wg_doubt doubt)
{
    struct wg_marks *marks = &warp->watch->marks;
    doubt = only(doubt, slot == WG_NO_SLOT ? 0 : warp->lanes.active);
    for (size_t i = marks->count; i-- > 0;) {
        struct wg_mark *mark = &marks->items[i];
        if (!is_of(mark, warp, slot))
            continue;
        struct wg_doubt kept = only(mark->doubt, ~warp->lanes.active);
        if (kept.read == doubt.read) {
            kept = either(doubt, kept);
            doubt = only(doubt, 0);
        }
        change(warp, mark, kept);
    }
    if (doubt.lanes) {
        WG_PUSH(marks, (struct wg_mark){warp->frame, slot, doubt});
        warp->has_marks = true;
    }
}

/* In that frame, and of that read. Each may be zero, for any. */
static void clear_lanes(struct wg_warp *warp, const struct wg_frame *frame, uint8_t read,
                        uint32_t lanes)
{
    const struct wg_marks *marks = &warp->watch->marks;
    for (size_t i = marks->count; i-- > 0;) {
        struct wg_mark *mark = &marks->items[i];
        if ((!frame || mark->frame == frame) && (!read || mark->doubt.read == read))
            change(warp, mark, only(mark->doubt, ~lanes));
    }
}

void wg_marks_report(struct wg_warp *warp, const struct wg_op *op, struct wg_doubt doubt,
                     enum wg_use how)
{
    const struct wg_launch *launch = warp->block->context.launch;
    if (!doubt.lanes)
        return;
    clear_lanes(warp, NULL, doubt.read, doubt.lanes);
    if (!WG_IS_OBSERVED(launch->observers, unwritten_use))
        return;
    const struct wg_gap_read *read = &warp->block->watch->gap_reads.items[doubt.read - 1];
    struct wg_unwritten_use event = {
        .read = wg_site_origin(read->site, launch),
        .use = wg_origin_of(warp, op, doubt.lanes),
        .how = how,
        .mode = read->mode,
        .object = &read->object,
        .address = read->address,
        .size = read->size,
    };
    event.read.block = event.use.block;
    event.read.warp = event.use.warp;
    event.read.lanes = doubt.lanes;
    WG_NOTIFY(launch->observers, unwritten_use, &event);
    /* Where it then leads is no fault of its own. */
    if (how == WG_USE_ADDRESS) {
        struct wg_bad_reads *bad = &warp->bad_reads;
        bad->lanes |= doubt.lanes;
        bad->latest[bad->count++ % WG_REMEMBERED_READS] = read->site->instruction;
    }
}

static size_t length_of(const struct wg_op *op)
{
    size_t length = 1;
    while (op[length].run == wg_run_continuation)
        length++;
    return length;
}

static struct wg_doubt of_any_source(const struct wg_warp *warp, const struct wg_op *op)
{
    struct wg_doubt doubt = {0};
    for (size_t i = 0; i < length_of(op) * WG_OP_SOURCES; i++)
        doubt = either(doubt, wg_marks_get(warp, wg_op_source(op, i)));
    return doubt;
}

static struct wg_doubt of_all_sources(const struct wg_warp *warp, const struct wg_op *op)
{
    uint32_t lanes = WG_FULL_MASK;
    for (size_t i = 0; i < WG_OP_SOURCES && op->in[i] != WG_NO_SLOT; i++)
        lanes &= wg_marks_get(warp, op->in[i]).lanes;
    return only(of_any_source(warp, op), lanes);
}

static uint32_t zeros_in(const struct wg_lanes *lanes, const struct wg_op *op, wg_slot slot)
{
    const void *values = wg_register(lanes, slot);
    unsigned bits = wg_ptx_type_bits(op->instruction->form->type);
    uint32_t zeros = 0;
    WG_EACH_LANE(lane, lanes->active)
        if (bits == 64 ? !((const uint64_t *)values)[lane]
                       : !(((const uint32_t *)values)[lane] << (32 - bits)))
            zeros |= 1U << lane;
    return zeros;
}

/* Either source can decide the result alone, if it was written. */
static struct wg_doubt of_logic(const struct wg_warp *warp, const struct wg_op *op,
                                enum wg_flow flow)
{
    uint32_t decided = 0;
    for (size_t i = 0; i < 2; i++) {
        uint32_t deciding = flow == WG_FLOW_MASKS ? zeros_in(&warp->lanes, op, op->in[i])
                            : flow == WG_FLOW_OR  ? wg_predicate(&warp->lanes, op->in[i])
                                                  : ~wg_predicate(&warp->lanes, op->in[i]);
        decided |= deciding & ~wg_marks_get(warp, op->in[i]).lanes;
    }
    struct wg_doubt doubt = only(of_any_source(warp, op), ~decided);
    doubt.masked = doubt.lanes & ~doubt.computed;
    return flow == WG_FLOW_MASKS ? doubt : computed(doubt);
}

static struct wg_doubt of_shift(const struct wg_warp *warp, const struct wg_op *op)
{
    struct wg_doubt doubt = of_any_source(warp, op);
    bool is_fixed = op->in[1] % WG_BANK_COUNT == WG_BANK_CONSTANT;
    return is_fixed && wg_uniform(&warp->lanes, op->in[1]) % 8 == 0 ? doubt : computed(doubt);
}

static struct wg_doubt of_selection(const struct wg_warp *warp, const struct wg_op *op)
{
    uint32_t firsts = wg_predicate(&warp->lanes, op->in[2]);
    return either(computed(wg_marks_get(warp, op->in[2])),
                  either(only(wg_marks_get(warp, op->in[0]), firsts),
                         only(wg_marks_get(warp, op->in[1]), ~firsts)));
}

static struct wg_doubt of_shuffle(const struct wg_warp *warp, const struct wg_op *op)
{
    struct wg_doubt values = wg_marks_get(warp, op->in[0]), doubt = {.read = values.read};
    const int32_t *b = wg_register(&warp->lanes, op->in[1]),
                  *c = wg_register(&warp->lanes, op->in[2]);
    WG_EACH_LANE(lane, values.lanes ? warp->lanes.active : 0) {
        int32_t source = wg_shuffle_source(op->mode, (int32_t)lane, b[lane], c[lane]);
        uint32_t from = source < 0 ? lane : (uint32_t)source;
        doubt.lanes |= (values.lanes >> from & 1) << lane;
        doubt.computed |= (values.computed >> from & 1) << lane;
        doubt.masked |= (values.masked >> from & 1) << lane;
    }
    return doubt;
}

/* CUB's scans take a thread's own item back out of a sum that holds it. */
static struct wg_doubt of_difference(const struct wg_warp *warp, const struct wg_op *op)
{
    return computed(only(of_any_source(warp, op), ~of_all_sources(warp, op).lanes));
}

static struct wg_doubt of_reduction(const struct wg_warp *warp, const struct wg_op *op)
{
    struct wg_doubt doubt = wg_marks_get(warp, op->in[0]);
    if (doubt.lanes)
        doubt.lanes =
            ((const uint32_t *)wg_register(&warp->lanes, op->in[1]))[__builtin_ctz(doubt.lanes)];
    return computed(doubt);
}

static void steer(struct wg_warp *warp, const struct wg_op *op)
{
    struct wg_doubt doubt = of_any_source(warp, op);
    wg_marks_report(warp, op, only(doubt, wg_detour_begin(warp, op, doubt)), WG_USE_BRANCH);
}

/* Reports what the op uses, and gives the doubt of its results. A load then sets its own. */
static struct wg_doubt pass(struct wg_warp *warp, const struct wg_op *op, enum wg_flow flow)
{
    switch (flow) {
    case WG_FLOW_COPIES:
        return wg_marks_get(warp, op->in[0]);
    case WG_FLOW_COMPUTES:
        return computed(of_any_source(warp, op));
    case WG_FLOW_SUBTRACTS:
        return of_difference(warp, op);
    case WG_FLOW_REDUCES:
        return of_reduction(warp, op);
    case WG_FLOW_SHIFTS:
        return of_shift(warp, op);
    case WG_FLOW_MASKS:
    case WG_FLOW_AND:
    case WG_FLOW_OR:
        return of_logic(warp, op, flow);
    case WG_FLOW_MERGES:
        return of_all_sources(warp, op);
    case WG_FLOW_SELECTS:
        return of_selection(warp, op);
    case WG_FLOW_SHUFFLES:
        return of_shuffle(warp, op);
    case WG_FLOW_STEERS:
        steer(warp, op);
        break;
    case WG_FLOW_ACCESSES:
    case WG_FLOW_UPDATES:
        wg_marks_report(warp, op, wg_marks_get(warp, op->in[0]), WG_USE_ADDRESS);
        if (flow == WG_FLOW_UPDATES)
            wg_marks_report(warp, op, of_any_source(warp, op), WG_USE_ATOMIC);
        break;
    case WG_FLOW_RETURNS:
    case WG_FLOW_EXITS:
        clear_lanes(warp, flow == WG_FLOW_RETURNS ? warp->frame : NULL, 0, warp->lanes.active);
        break;
    case WG_FLOW_ENDS:
        break;
    }
    return (struct wg_doubt){0};
}

void wg_marks_hand_on(struct wg_warp *warp, const struct wg_op *op)
{
    if (op->run == wg_run_continuation)
        return;
    wg_detour_pass(warp, op);
    enum wg_flow flow = wg_site_of(warp, op)->flow;
    struct wg_doubt doubt = pass(warp, op, flow);
    if (flow == WG_FLOW_RETURNS || flow == WG_FLOW_EXITS)
        return;
    for (size_t i = 0; i < length_of(op) * WG_OP_RESULTS; i++) {
        if (wg_op_result(op, i) != WG_NO_SLOT)
            wg_marks_set(warp, wg_op_result(op, i), doubt);
        if (flow == WG_FLOW_SHUFFLES)
            doubt = (struct wg_doubt){0};
    }
}

const struct wg_op *wg_marks_follow(struct wg_warp *warp, const struct wg_op *op)
{
    struct wg_marks *marks = &warp->watch->marks;
    if (marks->is_following || wg_warp_needs_steps(warp))
        return op;
    marks->is_following = true;
    while (op && warp->has_marks) {
        wg_marks_hand_on(warp, op);
        op = wg_run_alone(op->run, &warp->lanes, op);
    }
    marks->is_following = false;
    return op;
}
