/* The mbarrier instructions. */
#include "cpu/mbarrier.h"
#include "cpu/ops/locate.h"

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

static const struct wg_op *update_mbarrier(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_places places;
    uint64_t states[WG_LANES] = {0};
    enum variant variant = op->access.variant & ~DROPS;
    bool drops = op->access.variant & DROPS;
    wg_find_places(wg_warp_of(lanes), op, WG_ATOMIC, &places);
    WG_EACH_LANE(lane, places.lanes) {
        struct wg_mbarrier *barrier = (struct wg_mbarrier *)places.storage[lane];
        int32_t count = (int32_t)(wg_lane_or(lanes, op->in[1], lane, 1) & WG_MBARRIER_COUNT_MASK);
        memcpy(&states[lane], barrier, sizeof *barrier);
        if (variant == INIT)
            *barrier =
                (struct wg_mbarrier){.expected = (uint32_t)count, .pending = (uint32_t)count};
        else if (variant == EXPECT || variant == COMPLETE)
            wg_mbarrier_apply(
                barrier, (struct wg_mbarrier_change){.bytes = variant == EXPECT ? count : -count});
        else if (variant == ARRIVE)
            wg_mbarrier_apply(barrier,
                              (struct wg_mbarrier_change){.arrivals = count, .drops = drops});
        else if (variant == ARRIVE_EXPECTING)
            wg_mbarrier_apply(barrier, (struct wg_mbarrier_change){
                                           .arrivals = 1, .bytes = count, .drops = drops});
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
        is_over |=
            (uint32_t)(((const struct wg_mbarrier *)places.storage[lane])->phase != phase % 2)
            << lane;
    }
    if (lanes->active & ~is_over)
        wg_note_poll(wg_warp_of(lanes), op, is_over, false);
    wg_commit_predicate(lanes, op->out[0], is_over);
    return wg_unless_halted(wg_warp_of(lanes), op);
}

static const struct wg_op *count_pending(struct wg_lanes *lanes, const struct wg_op *op)
{
    const struct wg_mbarrier *states = wg_register(lanes, op->in[0]);
    uint32_t result[WG_LANES];
    WG_ALL_LANES(lane)
        result[lane] = states[lane].pending;
    wg_commit(lanes, op->out[0], result, sizeof *result);
    return op + 1;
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
    if (form->opcode == WG_PTX_OP_MB_PENDING) {
        op->run = count_pending;
        return true;
    }
    wg_describe_op_access(form, op);
    op->access.variant = variant_of(form);
    op->run = op->access.variant == PARITY || op->access.variant == STATE ? test_mbarrier
                                                                          : update_mbarrier;
    return true;
}
