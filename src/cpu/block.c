#include "cpu/block.h"

#include "cpu/barrier.h"
#include "cpu/call.h"
#include "cpu/dice.h"
#include "cpu/preset.h"
#include "cpu/turn.h"
#include "cpu/watch/hooks.h"
#include "device/tally.h"

#include <stdlib.h>

enum {
    TURNS_BETWEEN_PAUSES = 64,
    TURNS_IN_DOUBT = 4096, /* to find out whether paths that yield are all that is left */
    STALLS_A_WARP = 2,     /* before a block is taken to be waiting */
};

static uint32_t thread_count(const struct wg_launch *launch)
{
    return launch->block[0] * launch->block[1] * launch->block[2];
}

static size_t shared_size(const struct wg_grid_context *context)
{
    return wg_align_up((size_t)context->kernel->shared.storage_size +
                           context->launch->dynamic_shared,
                       WG_CACHE_LINE);
}

static size_t recent_size(const struct wg_kernel *kernel)
{
    return (1 + WG_MIN(kernel->access_count, WG_MOST_ENTRIES)) * sizeof(struct wg_recent);
}

void wg_block_forget_objects(struct wg_block *block)
{
    memset(block->recent, 0, recent_size(block->context.kernel));
}

struct wg_frame *wg_block_take_frame(struct wg_block *block, const struct wg_function *function)
{
    struct wg_frame **spare = &block->spare_frames[function->ptx->index], *frame = *spare;
    if (frame) {
        *spare = frame->caller;
        return frame;
    }
    size_t copies = block->context.watches & WG_WATCHES_GAPS ? 2 : 1;
    frame = wg_alloc_aligned(WG_CACHE_LINE, sizeof *frame + function->register_size +
                                                copies * WG_LANES * function->lane_size);
    frame->function = function;
    frame->locals = frame->registers + function->register_size;
    WG_PUSH(&block->frames, frame);
    return frame;
}

void wg_block_give_frame(struct wg_block *block, struct wg_frame *frame)
{
    struct wg_frame **spare = &block->spare_frames[frame->function->ptx->index];
    frame->caller = *spare;
    *spare = frame;
}

static void create_warp(struct wg_block *block, uint32_t index)
{
    const struct wg_kernel *kernel = block->context.kernel;
    struct wg_warp *warp = &block->warps[index];
    warp->block = block;
    warp->recent = block->recent;
    warp->index = index;
    warp->kernel_frame = wg_block_take_frame(block, kernel->entry);
    wg_frame_place(warp->kernel_frame, WG_FIRST_FRAME_FLOOR);

    wg_set_bank(&warp->lanes, WG_BANK_CONSTANT, kernel->constants);
    wg_set_bank(&warp->lanes, WG_BANK_BLOCK, block->bank);
    wg_set_bank(&warp->lanes, WG_BANK_THREAD,
                block->bank + kernel->bank_sizes[WG_BANK_BLOCK] +
                    (size_t)index * kernel->bank_sizes[WG_BANK_THREAD]);
    block->where.thread = index * WG_LANES;
    if (index == 0)
        wg_run_prologue(kernel, WG_OF_LAUNCH, &block->where, &warp->lanes);
    wg_run_prologue(kernel, WG_OF_THREAD, &block->where, &warp->lanes);
}

struct wg_block *wg_block_create(const struct wg_grid_context *context, struct wg_cluster *cluster,
                                 uint32_t rank)
{
    struct wg_block *block = wg_alloc(1, sizeof *block);
    block->context = *context;
    block->cluster = cluster;
    block->where = (struct wg_whereabouts){.launch = context->launch,
                                           .shared = &context->kernel->shared,
                                           .workspace = context->workspace};
    wg_whereabouts_set_rank(&block->where, rank);

    block->recent = wg_alloc_aligned(WG_CACHE_LINE, recent_size(context->kernel));
    block->shared_size = shared_size(context);
    block->shared = wg_alloc_aligned(WG_CACHE_LINE, block->shared_size *
                                                        (context->watches ? WG_SHARED_COPIES : 1));
    block->spare_frames =
        wg_alloc(context->kernel->module->ptx->function_count, sizeof(struct wg_frame *));
    block->warp_count = (thread_count(context->launch) + WG_LANES - 1) / WG_LANES;
    const uint32_t *bank_sizes = context->kernel->bank_sizes;
    block->bank =
        wg_alloc_aligned(WG_CACHE_LINE, bank_sizes[WG_BANK_BLOCK] +
                                            (size_t)block->warp_count * bank_sizes[WG_BANK_THREAD]);
    block->warps = wg_alloc_aligned(WG_CACHE_LINE, block->warp_count * sizeof *block->warps);
    for (uint32_t i = 0; i < block->warp_count; i++)
        create_warp(block, i);
    if (context->watches)
        wg_watch_create(block);
    if (context->floor)
        context->kernel->hooks->adopt(block);
    if (context->tally)
        block->sheet = wg_tally_lend(context->tally);
    return block;
}

void wg_block_destroy(struct wg_block *block)
{
    if (block->context.floor)
        block->context.kernel->hooks->disown(block);
    if (block->watch)
        wg_watch_destroy(block);
    if (block->sheet)
        wg_tally_hand_in(block->context.tally, block->sheet);
    for (uint32_t i = 0; i < block->warp_count; i++) {
        free(block->warps[i].joins.items);
        wg_stack_destroy(block->warps[i].stack);
    }
    for (size_t i = 0; i < block->frames.count; i++)
        free(block->frames.items[i]);
    free(block->frames.items);
    free(block->spare_frames);
    free(block->warps);
    free(block->shared);
    free(block->bank);
    free(block->recent);
    wg_text_clear(&block->printed);
    wg_map_clear(&block->dependences);
    free(block);
}

static uint32_t low_bits(uint32_t count)
{
    return count >= WG_LANES ? WG_FULL_MASK : (1u << count) - 1;
}

void wg_block_start(struct wg_block *block, uint64_t cluster)
{
    const struct wg_launch *launch = block->context.launch;
    block->predecessor = block->where.block;
    wg_whereabouts_set_cluster(&block->where, cluster);
    /* What the last block left must not show, or results would depend on the number of workers. */
    memset(block->shared, 0, block->shared_size);
    block->live_warps = low_bits(block->warp_count);
    WG_EACH_LANE(barrier, block->used_barriers)
        block->barriers[barrier] = (struct wg_barrier){0};
    block->used_barriers = 0;
    block->stalls = 0;
    block->failed_test = 0;
    block->dice = wg_dice_for(block->context.dice, block->where.block);
    block->time.latest = block->time.settled = block->context.time->started;
    wg_run_prologue(block->context.kernel, WG_OF_BLOCK, &block->where, &block->warps->lanes);
    for (uint32_t i = 0, left = thread_count(launch); i < block->warp_count; i++, left -= WG_LANES)
        wg_warp_start(&block->warps[i], low_bits(left));
    if (block->watch)
        wg_watch_start(block);
}

void wg_block_note_stall(struct wg_block *block, bool for_outside, bool is_long)
{
    block->stalls += is_long ? STALLS_A_WARP * block->warp_count : 1;
    block->waits_for_outside |= for_outside;
}

/* False if none could run. */
static bool give_each_warp_a_turn(struct wg_block *block)
{
    bool any_has_run = false;
    for (uint32_t rest = block->live_warps, index; rest; rest &= ~(1u << index)) {
        index = WG_RARELY(block->dice) ? wg_dice_pick(&block->dice, rest)
                                       : (uint32_t)__builtin_ctz(rest);
        struct wg_warp *warp = &block->warps[index];
        if (!wg_turn_take(warp))
            continue;
        any_has_run = true;
        if (!warp->live) {
            block->live_warps &= ~(1u << index);
            block->stalls = 0;
        }
        wg_barrier_take_stock(warp);
    }
    block->time.settled = block->time.latest;
    return any_has_run;
}

enum wg_block_state wg_block_run(struct wg_block *block)
{
    for (int turn = 0; turn < (block->stalls ? TURNS_IN_DOUBT : TURNS_BETWEEN_PAUSES); turn++) {
        /* After a halt the other warps finish their turn, so that what they print is not lost. */
        if (!give_each_warp_a_turn(block))
            return turn ? WG_BLOCK_HELD : WG_BLOCK_STUCK;
        block->is_impatient = false;
        if (!block->live_warps || block->outcome != WG_FINISHED)
            return WG_BLOCK_OVER;

        if (block->stalls >= STALLS_A_WARP * (uint32_t)__builtin_popcount(block->live_warps)) {
            bool waits_for_outside = block->waits_for_outside;
            block->stalls = 0;
            block->waits_for_outside = false;
            return waits_for_outside ? WG_BLOCK_WAITING : WG_BLOCK_SPINNING;
        }
        if (block->printed.length || wg_stint_interruption(block->context.stint))
            break;
    }
    return WG_BLOCK_BUSY;
}
