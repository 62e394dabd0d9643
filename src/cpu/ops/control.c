/* Branches, and the other instructions that steer. */
#include "cpu/call.h"
#include "cpu/dice.h"
#include "cpu/halt.h"
#include "cpu/ops/select.h"

WG_INLINE const struct wg_op *follow(struct wg_warp *warp, const struct wg_op *op)
{
    if (op->target > op)
        return wg_go_on(&warp->lanes, op->target);
    if (WG_LIKELY(--warp->slice != 0 && !warp->polling.current))
        return op->target;
    return wg_warp_loop(warp, op);
}

/* The lanes that stay in a loop go on; otherwise, those that fall through, or as a seed says. */
static const struct wg_op *diverge(struct wg_warp *warp, const struct wg_op *op, uint32_t taken)
{
    uint32_t rest = warp->lanes.active & ~taken;
    uint64_t *dice = &warp->block->dice;
    bool jumps = op->target <= op || (*dice && wg_dice_roll(dice, 2));
    wg_warp_open_join(warp, op);
    wg_warp_split(warp, jumps ? rest : taken, jumps ? op + 1 : op->target);
    wg_set_active(&warp->lanes, jumps ? taken : rest);
    return jumps ? follow(warp, op) : op + 1;
}

WG_INLINE const struct wg_op *branch(struct wg_lanes *lanes, const struct wg_op *op,
                                     uint32_t condition)
{
    uint32_t taken = condition & lanes->active;
    if (!taken)
        return wg_go_on(lanes, op + 1);
    if (taken == lanes->active)
        return follow(wg_warp_of(lanes), op);
    return diverge(wg_warp_of(lanes), op, taken);
}

static const struct wg_op *jump(struct wg_lanes *lanes, const struct wg_op *op)
{
    return follow(wg_warp_of(lanes), op);
}

static const struct wg_op *branch_if(struct wg_lanes *lanes, const struct wg_op *op)
{
    return branch(lanes, op, wg_predicate(lanes, op->in[0]));
}

static const struct wg_op *branch_unless(struct wg_lanes *lanes, const struct wg_op *op)
{
    return branch(lanes, op, ~wg_predicate(lanes, op->in[1]));
}

WG_SELECTOR(bra)
{
    (void)form;
    op->run = op->in[1] != WG_NO_SLOT ? branch_unless : jump;
    op->run = op->in[0] != WG_NO_SLOT ? branch_if : op->run;
    return true;
}

/* As many jumps as its offset follow it. */
static const struct wg_op *branch_by_index(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_warp *warp = wg_warp_of(lanes);
    const uint32_t *indices = wg_register(lanes, op->in[0]);
    uint32_t index = indices[wg_first_lane(lanes)], others = 0;
    WG_EACH_LANE(lane, lanes->active)
        others |= (uint32_t)(indices[lane] != index) << lane;
    if (others) {
        wg_warp_open_join(warp, op);
        wg_warp_split(warp, others, op);
        wg_set_active(lanes, lanes->active & ~others);
    }
    return index < op->offset ? op + 1 + index : wg_halt_for(warp, op, WG_HALT_TRAP, NULL);
}

static const struct wg_op *trap(struct wg_lanes *lanes, const struct wg_op *op)
{
    return wg_halt_for(wg_warp_of(lanes), op, WG_HALT_TRAP, NULL);
}

#define ONLY_HANDLER(selector, handler) \
    WG_SELECTOR(selector)               \
    {                                   \
        (void)form;                     \
        op->run = handler;              \
        return true;                    \
    }

ONLY_HANDLER(brx, branch_by_index)
ONLY_HANDLER(call, wg_run_call)
ONLY_HANDLER(ret, wg_run_return)
ONLY_HANDLER(exit, wg_run_exit)
ONLY_HANDLER(trap, trap)
ONLY_HANDLER(nanosleep, wg_run_sleep)
/* For hints, and for waits for what we do at once. Lowering removes it, since it is pure. */
ONLY_HANDLER(nothing, wg_run_nothing)
