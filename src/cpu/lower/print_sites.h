/* What the PTX tells of printf's arguments. Private to cpu/lower. */
#pragma once

#include "cpu/lower/draft.h"

/* For the call of vprintf that is being lowered. The arguments' values are left for run time. */
void wg_print_sites_describe(struct wg_lowering *lowering, struct wg_print *out);

void wg_print_sites_destroy(struct wg_print_sites *sites);
