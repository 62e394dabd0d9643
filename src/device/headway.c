#include "device/headway.h"

#include "events/channel.h"

void wg_headway_tell(const struct wg_launch *launch, uint64_t finished_blocks)
{
    wg_module_announce(launch->module->id);
    wg_channel_send_progress(&(struct wg_progress_event){launch->module->id, launch->kernel->name,
                                                         launch->number, finished_blocks,
                                                         wg_volume(launch->grid)});
}
