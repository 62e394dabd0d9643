#include "cpu/count/launch.h"

#include "device/tally.h"

void wg_count_launch(const struct wg_grid_context *context, struct wg_cluster *const *unfinished,
                     size_t count, bool is_cut_short)
{
    for (size_t i = 0; i < count; i++) {
        for (uint32_t rank = 0; rank < unfinished[i]->size; rank++) {
            struct wg_block *block = unfinished[i]->blocks[rank];
            wg_tally_hand_in(context->tally, block->sheet);
            block->sheet = NULL;
        }
    }
    const struct wg_launch *launch = context->launch;
    uint64_t blocks = wg_volume(launch->grid), threads = wg_volume(launch->block);
    wg_tally_add_launch(context->tally, blocks * ((threads + WG_LANES - 1) / WG_LANES),
                        blocks * threads);
    WG_NOTIFY(launch->observers, counted,
              (&(struct wg_counted_launch){context->tally, is_cut_short}));
}
