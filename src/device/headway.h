/* Answering the launcher's status line: see launch/status_line.h. */
#pragma once

#include "device/interrupt.h"
#include "device/launch.h"
#include "events/wire.h"

/* Cheap enough for each turn of a block. It says yes to one caller for each question. */
static inline bool wg_headway_is_wanted(const struct wg_stint *stint)
{
    struct wg_shared_page *page = stint->page;
    return page && page->wants_progress && atomic_exchange(&page->wants_progress, false);
}

void wg_headway_tell(const struct wg_launch *launch, uint64_t finished_blocks);
