/*
 * Puts checks into a module's PTX. Kernels keep their names and parameters, and variables their
 * layout, so the result can be loaded in the module's place. docs/gpu-design.md explains it.
 */
#pragma once

#include "base/array.h"
#include "ptx/module.h"

/* What is asked of one kernel. */
struct wg_kernel_terms {
    bool is_selected;
    uint32_t most_registers; /* 0: as many as leave a block its 1,024 threads */
};

/* Zero is the empty one. */
struct wg_rewritten {
    WG_ARRAY(const char *) units;
    WG_ARRAY(struct wg_kernel_gap {
        const char *kernel;
        const char *reason; /* why it is not checked, or what of it is not */
    })
    gaps;
    bool may_recurse;
    struct wg_arena arena;
};

/* Whether the kernel and its callees were rewritten all the same. */
static inline bool wg_gap_is_only_accesses(const char *reason)
{
    return wg_starts_with(reason, "only its ");
}

/* `terms` is by the index of the function. No body of the module may have been parsed yet. */
enum wg_status wg_rewrite(struct wg_ptx_module *module, unsigned checks,
                          const struct wg_kernel_terms *terms, struct wg_error *err,
                          struct wg_rewritten *out);

void wg_rewritten_clear(struct wg_rewritten *rewritten);

/* Whether its kernels will need the table of the device's heap. */
bool wg_rewrite_follows_heap(const struct wg_ptx_module *module, unsigned checks);
bool wg_is_heap_function(const char *name);
