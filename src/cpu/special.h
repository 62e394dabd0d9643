/* The special registers that keep their value while a block runs. */
#pragma once

#include "device/launch.h"

struct wg_shared_layout;

/* How often the value is worked out: it is the same for all threads of a launch, or of a block. */
enum wg_special_scope {
    WG_OF_LAUNCH,
    WG_OF_BLOCK,
    WG_OF_THREAD, /* and the same in every block */
};

struct wg_whereabouts {
    const struct wg_launch *launch;
    const struct wg_shared_layout *shared;
    uint64_t workspace; /* the address of a cooperative grid's barrier, or 0 */
    uint64_t block;
    uint32_t block_at[3], thread;
};

struct wg_special {
    const char *name;
    enum wg_special_scope scope;
    unsigned variant;
    uint64_t (*value)(const struct wg_whereabouts *where, unsigned variant);
};

/* NULL if we lack it. */
const struct wg_special *wg_special_find(const char *name);
