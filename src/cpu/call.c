#include "cpu/call.h"

#include "cpu/access.h"
#include "cpu/halt.h"
#include "cpu/watch/hooks.h"

/*
 * Only ptxas knows how much of cudaLimitStackSize a call takes, so we call it an overflow only far
 * beyond what a GPU could do: by the return addresses alone, or by our own much larger frames.
 */
enum {
    LEAST_LIMIT = 128 << 10,
    RETURN_ADDRESS_SIZE = 8,
    OUR_BYTES_FOR_A_GPUS = 32,
    /* Deep frames have narrower gaps, so that they all fit the window of local addresses. */
    SHALLOW_DEPTH = 1024,
    WIDE_GAP = 512 << 10,
    NARROW_GAP = 32 << 10,
};

void wg_frame_place(struct wg_frame *frame, uint64_t floor)
{
    uint64_t gap = frame->depth < SHALLOW_DEPTH ? WIDE_GAP : NARROW_GAP;
    frame->floor = floor;
    frame->address = floor + gap;
    frame->ceiling = wg_align_up(frame->address + frame->function->locals.reach, NARROW_GAP) + gap;
}

static void copy_bytes(struct wg_frame *to, struct wg_extent at, const struct wg_frame *from,
                       struct wg_extent extent, uint32_t lanes)
{
    uint32_t size = WG_MIN(at.size, extent.size);
    /* The usual sizes are worth a copy with no call in it. */
    if (size == sizeof(uint32_t))
        WG_EACH_LANE(lane, lanes)
            memcpy(wg_frame_bytes(to, lane, at), wg_frame_bytes(from, lane, extent),
                   sizeof(uint32_t));
    else if (size == sizeof(uint64_t))
        WG_EACH_LANE(lane, lanes)
            memcpy(wg_frame_bytes(to, lane, at), wg_frame_bytes(from, lane, extent),
                   sizeof(uint64_t));
    else
        WG_EACH_LANE(lane, lanes)
            memcpy(wg_frame_bytes(to, lane, at), wg_frame_bytes(from, lane, extent), size);
}

static void copy_argument(const struct wg_warp *warp, struct wg_frame *to, struct wg_extent at,
                          const struct wg_frame *from, struct wg_extent extent)
{
    copy_bytes(to, at, from, extent, warp->lanes.active);
    if (!(warp->block->context.watches & WG_WATCHES_GAPS))
        return;
    at.offset += WG_LANES * to->function->lane_size;
    extent.offset += WG_LANES * from->function->lane_size;
    copy_bytes(to, at, from, extent, warp->lanes.active);
}

/* Lanes that point to other functions than the first lane make their call later. */
static const struct wg_ptx_function *choose_callee(struct wg_warp *warp, const struct wg_op *op)
{
    const uint64_t *addresses = wg_register(&warp->lanes, op->in[0]);
    uint64_t address = addresses[wg_first_lane(&warp->lanes)];
    uint32_t others = 0;
    WG_EACH_LANE(lane, warp->lanes.active)
        others |= (uint32_t)(addresses[lane] != address) << lane;
    if (others) {
        wg_warp_split(warp, others, op);
        wg_set_active(&warp->lanes, warp->lanes.active & ~others);
    }
    return wg_module_function_at(warp->block->context.kernel->module, address);
}

/* A last parameter that has no size may be left out. */
static bool takes(const struct wg_ptx_function *callee, size_t argument_count)
{
    size_t count = callee->parameter_count - callee->result_count;
    return argument_count == count ||
           (argument_count + 1 == count && !callee->parameters[callee->parameter_count - 1].size);
}

const struct wg_op *wg_run_call(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_warp *warp = wg_warp_of(lanes);
    const struct wg_call *call = op->detail;
    wg_warp_open_join(warp, op);
    const struct wg_ptx_function *callee = call->callee ? call->callee : choose_callee(warp, op);
    if (callee && !callee->is_defined)
        return wg_refuse(warp, op,
                         "a call through a pointer, to a function that this PTX module does not "
                         "define, is not supported");
    if (!callee || callee->is_kernel || !takes(callee, call->argument_count - call->result_count))
        return wg_halt_for(warp, op, WG_HALT_BAD_CALL, NULL);

    const struct wg_function *function = warp->block->context.kernel->functions[callee->index];
    uint32_t stack_size =
        warp->frame->stack_size + function->lane_size + function->register_size / WG_LANES;
    uint32_t limit = WG_MAX(warp->block->context.launch->stack_limit, LEAST_LIMIT);
    if (warp->frame->depth >= limit / RETURN_ADDRESS_SIZE ||
        stack_size > limit * OUR_BYTES_FOR_A_GPUS)
        return wg_halt_for(warp, op, WG_HALT_STACK_OVERFLOW, NULL);
    /* The kernel is over already, so this warp need not fill a stack of its own. */
    if (stack_size > LEAST_LIMIT && warp->block->outcome != WG_FINISHED)
        return wg_halt(warp, warp->block->outcome);

    struct wg_frame *frame = wg_block_take_frame(warp->block, function);
    frame->caller = warp->frame;
    frame->call = op;
    frame->depth = warp->frame->depth + 1;
    frame->stack_size = stack_size;
    frame->lanes = lanes->active;
    frame->stack_users = 0;
    frame->callers = NULL;
    if (warp->block->context.watches & WG_WATCHES_GAPS)
        wg_states_enter(frame, lanes->active);
    wg_frame_place(frame, warp->frame->ceiling);
    for (size_t i = 0; i < call->argument_count - call->result_count; i++)
        copy_argument(warp, frame, function->parameters[callee->result_count + i], warp->frame,
                      call->arguments[call->result_count + i]);
    wg_set_frame(warp, frame);
    return function->ops;
}

WG_NOINLINE void leave_all_frames(struct wg_warp *warp)
{
    wg_warp_leave(warp, NULL);
    for (struct wg_frame *frame = warp->frame, *caller; (caller = frame->caller); frame = caller)
        if (!(frame->lanes &= ~warp->lanes.active))
            wg_block_give_frame(warp->block, frame);
}

const struct wg_op *wg_run_exit(struct wg_lanes *lanes, const struct wg_op *op)
{
    (void)op;
    struct wg_warp *warp = wg_warp_of(lanes);
    warp->live &= ~lanes->active;
    if (WG_RARELY(warp->joins.count || warp->frame->caller))
        leave_all_frames(warp);
    return NULL;
}

WG_NOINLINE const struct wg_op *return_to_caller(struct wg_lanes *lanes)
{
    struct wg_warp *warp = wg_warp_of(lanes);
    struct wg_frame *frame = warp->frame;
    const struct wg_call *call = frame->call->detail;
    for (size_t i = 0; i < WG_MIN(call->result_count, frame->function->ptx->result_count); i++)
        copy_argument(warp, frame->caller, call->arguments[i], frame,
                      frame->function->parameters[i]);
    if (frame->stack_users)
        wg_stack_unwind(warp->stack, frame, lanes->active);
    wg_warp_leave(warp, frame);
    wg_set_frame(warp, frame->caller);
    if (!(frame->lanes &= ~lanes->active))
        wg_block_give_frame(warp->block, frame);
    return frame->call + 1;
}

const struct wg_op *wg_run_return(struct wg_lanes *lanes, const struct wg_op *op)
{
    return wg_warp_of(lanes)->frame->caller ? return_to_caller(lanes) : wg_run_exit(lanes, op);
}

const struct wg_op *wg_run_frame_address(struct wg_lanes *lanes, const struct wg_op *op)
{
    wg_commit_same_64(lanes, op->out[0], wg_warp_of(lanes)->frame->address + (uint64_t)op->offset);
    return op + 1;
}
