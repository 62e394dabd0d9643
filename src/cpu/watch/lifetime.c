#include "cpu/watch/hooks.h"
#include "cpu/watch/visit.h"

#include <stdlib.h>

void wg_watch_create(struct wg_block *block)
{
    block->watch =
        wg_alloc(1, sizeof *block->watch + block->warp_count * sizeof *block->watch->warps);
    for (uint32_t i = 0; i < block->warp_count; i++)
        block->warps[i].watch = &block->watch->warps[i];
    if (block->where.rank == 0) {
        block->cluster->book = wg_alloc(1, sizeof *block->cluster->book);
        *block->cluster->book = (struct wg_book){.first_id = 1, .floor = 1, .next_id = 1};
    }
}

void wg_watch_destroy(struct wg_block *block)
{
    for (uint32_t i = 0; i < block->warp_count; i++) {
        free(block->watch->warps[i].copies.items);
        free(block->watch->warps[i].marks.items);
    }
    free(block->watch->gap_reads.items);
    free(block->watch);
    if (block->where.rank == 0) {
        free(block->cluster->book->visits);
        free(block->cluster->book);
    }
}

/* Cooperative groups count on the part that the system reserves to start as zeros. */
static void unwrite_shared(struct wg_block *block)
{
    const struct wg_kernel *kernel = block->context.kernel;
    uint8_t *states = block->shared + block->shared_size;
    memset(states, kernel->trust.in_shared_memory ? WG_WRITTEN : WG_UNWRITTEN, block->shared_size);
    memset(states, WG_WRITTEN, kernel->shared.storage_size - kernel->shared.static_size);
}

/* Times and epochs run on from the last block, so nothing that is keyed by them needs clearing. */
void wg_watch_start(struct wg_block *block)
{
    struct wg_block_watch *watch = block->watch;
    watch->released = watch->unpublished = 0;
    watch->observed = watch->gap_reads.count = 0;
    if (block->context.watches & WG_WATCHES_GAPS)
        unwrite_shared(block);
    for (uint32_t i = 0; i < block->warp_count; i++) {
        struct wg_warp_watch *warp = &watch->warps[i];
        warp->epoch++;
        warp->acquired = warp->unreleased[WG_IN_SHARED] = warp->unreleased[WG_IN_GLOBAL] = 0;
        warp->stores = warp->marks.detour.lanes = 0;
        warp->has_parted = false;
        warp->copies.count = warp->marks.count = 0;
        memset(warp->races, 0, sizeof warp->races);
        block->warps[i].has_marks = false;
        if (block->context.watches & WG_WATCHES_GAPS && block->context.kernel->entry->local_size)
            wg_states_enter(block->warps[i].kernel_frame, WG_FULL_MASK);
    }
    if (block->where.rank == 0) {
        block->cluster->book->arrived_tick = block->cluster->book->opened_tick = 0;
        wg_book_close_page(block->cluster->book, block->cluster->book->next_id);
    }
}
