/* How a preloaded library gets its turn. start.c has exports, so each library compiles it in. */
#pragma once

#include "inject/inject.h"

/* The library defines this. It runs before each object's constructors, the library's own too. */
void wg_before_constructors(void);

/* Takes over the objects that are new, or stops the run. */
void wg_start_inject(const struct wg_resolver *resolver);
