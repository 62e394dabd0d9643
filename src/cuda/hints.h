/* The attributes of a stream or a kernel's node. Most only steer hardware; we remember them. */
#pragma once

#include "cuda/abi.h"

struct wg_hints {
    struct wg_access_window window;
    struct wg_dim3 cluster;
    int values[WG_LAUNCH_ATTRIBUTE_COUNT]; /* of the others */
};

#define WG_DEFAULT_HINTS                                                           \
    {                                                                              \
        .values = { [WG_LAUNCH_SYNC_POLICY] = -1, [WG_LAUNCH_DOMAIN_MAP] = 0x100 } \
    }

enum wg_hint_holder {
    WG_HINTS_OF_STREAM,
    WG_HINTS_OF_NODE,
};

/* These serve a call. `value` is a cudaLaunchAttributeValue. */
int wg_hints_get(const struct wg_hints *hints, enum wg_hint_holder holder, int id, void *value);
int wg_hints_set(struct wg_hints *hints, enum wg_hint_holder holder, int id, const void *value);

/* Serves a call: checks the value of a launch's attribute. */
int wg_hints_check(const struct wg_launch_attribute *attribute);

/* Takes what a launch's attribute says, if a node can hold that. */
void wg_hints_take(struct wg_hints *hints, const struct wg_launch_attribute *attribute);

static inline int wg_priority_clamp(int priority)
{
    return WG_MAX(WG_PRIORITY_GREATEST, WG_MIN(priority, 0));
}
