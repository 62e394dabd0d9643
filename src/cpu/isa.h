/* The vector instruction sets that the handlers are compiled for. */
#pragma once

#include "cpu/location.h"

/* A handler that does the same as this one of the checks, and sooner; or else that one. */
typedef wg_handler *wg_watcher_chooser(const struct wg_op *op, wg_handler *watcher);

struct wg_isa {
    const char *name;
    wg_selector *const *selectors; /* by opcode */
    wg_locator *locate;
    wg_watcher_chooser *quick_watcher;
};

/* Those that this machine has, the widest first. */
size_t wg_isa_list(struct wg_isa out[3]);

/* The widest, unless the environment variable WARPGLASS_VECTORS names another of them. */
struct wg_isa wg_isa_choose(void);
