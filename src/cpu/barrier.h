/* A block's barriers. A warp arrives once all of its lanes that are alive have, on whatever path.
 */
#pragma once

#include "cpu/block.h"

/* After a warp's turn: counts it if it has arrived or exited, and opens the barrier that is full.
 */
void wg_barrier_take_stock(struct wg_warp *warp);
