/* What the PTX tells of printf's arguments. */
#pragma once

#include "device/observer.h"
#include "ptx/body.h"

struct wg_print_sites;

/*
 * For a call of vprintf; the arguments' values are left for run time. `*survey` starts as NULL, and
 * serves all the calls of one body.
 */
void wg_print_sites_describe(struct wg_print_sites **survey, const struct wg_ptx_body *body,
                             const struct wg_ptx_instruction *call, struct wg_arena *arena,
                             struct wg_print *out);

void wg_print_sites_destroy(struct wg_print_sites *sites);
