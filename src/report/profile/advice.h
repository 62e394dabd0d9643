/* Which lines of a profile are worth changing, and how to say why. */
#pragma once

#include "report/profile/profile.h"

/* Adds what one of the kernel's instructions wastes to its line's excesses. */
void wg_advice_judge(const struct wg_profiled_kernel *kernel,
                     const uint64_t counts[WG_COUNTER_COUNT],
                     struct wg_excess excesses[WG_WASTE_COUNT]);

/* Fills profile->advice, the weightiest first. The kernels are in order. */
void wg_advice_gather(struct wg_profile *profile);

/* "uncoalesced-read" */
const char *wg_advice_kind(const struct wg_advice *advice);

/* "uncoalesced read: 32 sectors a request where 4 would do" */
const char *wg_advice_message(const struct wg_advice *advice, struct wg_arena *arena);

/* "1,024 requests, in multiply" */
const char *wg_advice_extent(const struct wg_advice *advice, struct wg_arena *arena);

const char *wg_advice_help(const struct wg_advice *advice);
