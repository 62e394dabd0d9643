/* The vector instruction sets that the handlers are compiled for. */
#pragma once

#include "cpu/location.h"

/* For a load or store: a handler that does the same as its present one, and sooner; or that. */
typedef wg_handler *wg_quickener(const struct wg_op *op, bool is_watched);

struct wg_isa {
    const char *name;
    wg_selector *const *selectors; /* by opcode */
    wg_locator *locate;
    wg_quickener *quicken;
    unsigned native_vector_size; /* 0 if it has no native code */
};

/* Those that this machine has, the widest first. */
size_t wg_isa_list(struct wg_isa out[3]);

/* The widest, unless the environment variable WARPGLASS_VECTORS names another of them. */
struct wg_isa wg_isa_choose(void);
