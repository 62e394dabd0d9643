/* Asynchronous copies, which we do at once, and the mbarriers that count them and threads. */
#include "cpu/ops/locate.h"

/* The 64 bits of an mbarrier, whose layout PTX leaves open. */
struct mbarrier {
    uint64_t phase : 1;
    uint64_t expected : 20, pending : 20;
    int64_t bytes : 23; /* that copies have yet to bring */
};

/* What one instruction does to it. */
struct change {
    int32_t arrivals, bytes;
    bool drops;
};

static void apply(struct mbarrier *barrier, struct change change)
{
    barrier->bytes += change.bytes;
    barrier->expected -= change.drops ? (uint32_t)change.arrivals : 0;
    barrier->pending -= (uint32_t)change.arrivals;
    if (barrier->pending == 0 && barrier->bytes == 0) {
        barrier->phase ^= 1;
        barrier->pending = barrier->expected;
    }
}

enum variant {
    INIT,
    NO_CHANGE,
    EXPECT,
    COMPLETE,
    ARRIVE,
    ARRIVE_EXPECTING,
    PARITY,
    STATE,
    DROPS = 8
};

static uint32_t operand_or(const struct wg_lanes *lanes, wg_slot slot, unsigned lane,
                           uint32_t otherwise)
{
    return slot == WG_NO_SLOT ? otherwise : ((const uint32_t *)wg_register(lanes, slot))[lane];
}

/* The state that an arrival returns is the phase that it was in. */
static const struct wg_op *update_mbarrier(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_places places;
    uint64_t states[WG_LANES] = {0};
    enum variant variant = op->access.variant & ~DROPS;
    bool drops = op->access.variant & DROPS;
    wg_find_places(wg_warp_of(lanes), op, WG_ATOMIC, &places);
    WG_EACH_LANE(lane, places.lanes) {
        struct mbarrier *barrier = (struct mbarrier *)places.storage[lane];
        int32_t count = (int32_t)(operand_or(lanes, op->in[1], lane, 1) & 0xfffff);
        states[lane] = barrier->phase;
        if (variant == INIT)
            *barrier = (struct mbarrier){.expected = (uint32_t)count, .pending = (uint32_t)count};
        else if (variant == EXPECT || variant == COMPLETE)
            apply(barrier, (struct change){.bytes = variant == EXPECT ? count : -count});
        else if (variant == ARRIVE)
            apply(barrier, (struct change){.arrivals = count, .drops = drops});
        else if (variant == ARRIVE_EXPECTING)
            apply(barrier, (struct change){.arrivals = 1, .bytes = count, .drops = drops});
    }
    if (op->out[0] != WG_NO_SLOT)
        wg_commit(lanes, op->out[0], states, sizeof *states);
    return wg_unless_halted(wg_warp_of(lanes), op);
}

static const struct wg_op *test_mbarrier(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_places places;
    wg_find_places(wg_warp_of(lanes), op, WG_ATOMIC, &places);
    uint32_t is_over = ~places.lanes;
    WG_EACH_LANE(lane, places.lanes) {
        const void *phases = wg_register(lanes, op->in[1]);
        uint64_t phase = op->access.variant == PARITY ? ((const uint32_t *)phases)[lane]
                                                      : ((const uint64_t *)phases)[lane];
        is_over |= (uint32_t)(((const struct mbarrier *)places.storage[lane])->phase != phase % 2)
                   << lane;
    }
    if (lanes->active & ~is_over)
        wg_note_poll(wg_warp_of(lanes), op, is_over, false);
    wg_commit_predicate(lanes, op->out[0], is_over);
    return wg_unless_halted(wg_warp_of(lanes), op);
}

static unsigned variant_of(const struct wg_ptx_form *form)
{
    unsigned arrival = wg_ptx_has(form, "expect_tx") ? ARRIVE_EXPECTING : ARRIVE;
    switch (form->opcode) {
    case WG_PTX_OP_MB_INIT:
        return INIT;
    case WG_PTX_OP_MB_EXPECT:
        return EXPECT;
    case WG_PTX_OP_MB_COMPLETE:
        return COMPLETE;
    case WG_PTX_OP_MB_ARRIVE:
        return arrival;
    case WG_PTX_OP_MB_DROP:
        return arrival | DROPS;
    case WG_PTX_OP_MB_TEST:
    case WG_PTX_OP_MB_TRY:
        return STATE;
    case WG_PTX_OP_MB_TEST_PARITY:
    case WG_PTX_OP_MB_TRY_PARITY:
        return PARITY;
    case WG_PTX_OP_CP_ARRIVE:
        /* Otherwise it counts itself in first, and with the copies done that cancels out. */
        return wg_ptx_has(form, "noinc") ? ARRIVE : NO_CHANGE;
    default:
        return NO_CHANGE;
    }
}

WG_SELECTOR(mbarrier)
{
    wg_describe_op_access(form, op);
    op->access.variant = variant_of(form);
    op->run = op->access.variant == PARITY || op->access.variant == STATE ? test_mbarrier
                                                                          : update_mbarrier;
    return true;
}

static uint8_t *storage_at(struct wg_lanes *lanes, const struct wg_op *op, unsigned lane,
                           wg_slot address, enum wg_access_mode mode, uint32_t alignment,
                           uint32_t size)
{
    struct wg_request request = {
        .space = WG_PTX_GENERIC, .mode = mode, .alignment = alignment, .size = size};
    return wg_translate_lane(wg_warp_of(lanes), op, &request, lane,
                             ((const uint64_t *)wg_register(lanes, address))[lane]);
}

/* What is not read, or cannot be, is filled with zeros. */
static void copy(struct wg_lanes *lanes, const struct wg_op *op, unsigned lane, uint32_t alignment,
                 uint32_t size, uint32_t read_size)
{
    const uint8_t *from =
        read_size ? storage_at(lanes, op, lane, op->in[1], WG_READ, alignment, read_size) : NULL;
    uint8_t *to = size ? storage_at(lanes, op, lane, op->in[0], WG_WRITE, alignment, size) : NULL;
    if (to && from)
        memmove(to, from, read_size);
    if (to)
        memset(to + (from ? read_size : 0), 0, size - (from ? read_size : 0));
}

static const struct wg_op *copy_async(struct wg_lanes *lanes, const struct wg_op *op)
{
    uint32_t ignoring = op->in[4] == WG_NO_SLOT ? 0 : wg_predicate(lanes, op->in[4]);
    WG_EACH_LANE(lane, lanes->active) {
        uint32_t size = operand_or(lanes, op->in[2], lane, 0),
                 read_size = operand_or(lanes, op->in[3], lane, size);
        copy(lanes, op, lane, WG_MAX(size, 1), size,
             ignoring >> lane & 1 ? 0 : WG_MIN(read_size, size));
    }
    return wg_unless_halted(wg_warp_of(lanes), op);
}

WG_SELECTOR(cp_async)
{
    op->run = copy_async;
    return form->space == WG_PTX_SHARED;
}

static const struct wg_op *copy_bulk(struct wg_lanes *lanes, const struct wg_op *op)
{
    WG_EACH_LANE(lane, lanes->active) {
        uint32_t size = operand_or(lanes, op->in[2], lane, 0);
        copy(lanes, op, lane, 16, size, size);
        void *barrier = op->in[3] == WG_NO_SLOT
                            ? NULL
                            : storage_at(lanes, op, lane, op->in[3], WG_ATOMIC,
                                         sizeof(struct mbarrier), sizeof(struct mbarrier));
        if (barrier)
            apply(barrier, (struct change){.bytes = -(int32_t)(size & 0xfffff)});
    }
    return wg_unless_halted(wg_warp_of(lanes), op);
}

WG_SELECTOR(cp_bulk)
{
    op->run = copy_bulk;
    return form->space != WG_PTX_GENERIC;
}
