/* Warp-wide instructions, such as shfl.sync, whose lanes may arrive on different paths. */
#pragma once

#include "cpu/warp.h"

/* The detail of such an op. */
struct wg_collective {
    /* Does the op for the active lanes, which include all that they named and that are alive. */
    wg_handler *compute;
    unsigned members; /* which source is the mask of lanes; old PTX has none there */
    enum wg_shape in[5], out[2];
};

/* Suspends the running lanes at the op until their members come. */
void wg_wait_for_members(struct wg_warp *warp, const struct wg_op *op);

/* Does the collectives for which all lanes have come, and wakes them; false if there are none. */
bool wg_complete_collectives(struct wg_warp *warp);
