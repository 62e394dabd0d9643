/* The end of a launch that is counted. */
#pragma once

#include "cpu/cluster.h"

/* Takes in the sheets of the clusters that are left unfinished, and announces the launch. */
void wg_count_launch(const struct wg_grid_context *context, struct wg_cluster *const *unfinished,
                     size_t count, bool is_cut_short);
