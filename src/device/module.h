/* A module that is loaded on the device: its PTX, and the memory of its variables. */
#pragma once

#include "device/memory.h"
#include "ptx/module.h"

struct wg_gpu;
struct wg_loadable;

struct wg_module {
    uint32_t id;
    char *object;              /* the file that held it, or "" */
    struct wg_bytes container; /* our own copy, since a library can be closed */
    const struct wg_gpu *gpu;
    struct wg_loadable *loadable;
    struct wg_ptx_module *ptx;
    /* By the variable's index; NULL for one that is shared or is defined in another module. */
    const struct wg_allocation **variables;
    uint64_t code; /* the address of its first function */
    bool is_announced;
};

/* How a message starts if the container is sound, but the PTX in it is not. */
#define WG_BAD_PTX "cannot read its PTX"

/* Fails as loading would, and loads nothing. Unless `is_whole`, symbols may be undefined. */
enum wg_status wg_module_check(struct wg_bytes container, const struct wg_gpu *gpu, bool is_whole,
                               struct wg_error *err);

/* Fails as wg_loadable_link does, or with WG_MALFORMED or WG_NO_MEMORY. */
enum wg_status wg_module_load(struct wg_memory *memory, const struct wg_gpu *gpu,
                              const char *object, struct wg_bytes container, struct wg_error *err,
                              struct wg_module **out);

/* For a module that a GPU has loaded: it has an id and its PTX, but no variables. */
enum wg_status wg_module_describe(const struct wg_gpu *gpu, const char *object,
                                  struct wg_bytes container, struct wg_error *err,
                                  struct wg_module **out);

/* Likewise with no PTX either, so that the launcher can name its kernels. */
struct wg_module *wg_module_mention(const struct wg_gpu *gpu, struct wg_bytes container);

/* Gives its variables their first values again; managed ones keep theirs, as on hardware. */
void wg_module_reset(const struct wg_module *module);

/* Frees its variables. The record stays, since a leak's trace may yet name it. */
void wg_module_unload(struct wg_memory *memory, struct wg_module *module);

/* Sends the module with this id to the launcher, unless that was done or the id is 0. */
void wg_module_announce(uint32_t id);

/* What a function pointer holds, and back; NULL if it is no function of this module. */
uint64_t wg_module_function_address(const struct wg_module *module,
                                    const struct wg_ptx_function *function);
struct wg_ptx_function *wg_module_function_at(const struct wg_module *module, uint64_t address);
