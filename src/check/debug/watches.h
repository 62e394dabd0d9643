/* Watches of global and shared memory. They need one worker, and to see every instruction. */
#pragma once

#include "check/debug/stop.h"
#include "check/debug/value.h"

/* Zero has none. */
struct wg_watch_list {
    WG_ARRAY(struct wg_memory_watch) items;
    struct wg_arena types;
};

void wg_watches_clear(struct wg_watch_list *watches);

/* Describes where a value is, in text that any copy of the process can add a watch by. */
enum wg_status wg_watch_describe(const struct wg_view_frame *view, struct wg_value value,
                                 struct wg_error *err, struct wg_text *out);
void wg_watches_add(struct wg_watch_list *watches, uint32_t id, const char *description);

/*
 * Before each instruction. Sets `out` if watched bytes have changed since the last time. Its focus
 * is the writer, whose warp may have ended its turn with the store.
 */
bool wg_watches_stop(struct wg_watch_list *watches, struct wg_warp *warp, struct wg_stop *out);
