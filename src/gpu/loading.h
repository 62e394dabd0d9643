/* The modules and libraries that a program loads, with checks put in where that can be done. */
#pragma once

#include "gpu/compile.h"
#include "gpu/contexts.h"

/* Records last as long as the process. */
struct wg_gpu_module {
    void *handle;                   /* NULL once it is unloaded */
    void *context;                  /* NULL for a library, which is in all */
    const struct wg_module *module; /* NULL if nothing of it is kept */
    const char *reason;             /* why it runs as it was, or NULL */
    bool uses_heap;
    struct wg_checked_image image;
    struct wg_map kernels_by_name;
    WG_ARRAY(struct wg_gpu_kernel *) kernels;
};

/* Take the lock for these. NULL if there is none. */
struct wg_gpu_module *wg_module_with_handle(void *handle);
struct wg_gpu_module *wg_module_with_id(uint32_t id);

/* A library's module in one context has a handle of its own. */
void wg_module_add_handle(struct wg_gpu_module *module, void *handle);

/* Tells the modules that are new to a current, equipped context where its state is. */
void wg_modules_link(struct wg_gpu_context *context);
