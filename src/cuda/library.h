/*
 * A library is GPU code that a program has registered or loaded, with its kernels and variables.
 * Registering only takes notes: a library becomes a module when it is first used, and a kernel is
 * lowered when it is. Records last as long as the process, so a stale handle can be told.
 */
#pragma once

#include "binary/resources.h"
#include "cpu/engine.h"

struct wg_library;

/* A kernel that is ready to launch. */
struct wg_function {
    struct wg_module *module;
    const struct wg_ptx_function *ptx;
    const struct wg_kernel *kernel;
    const struct wg_observers *_Atomic observers; /* NULL until it is launched */
    struct wg_resources resources;
    _Atomic uint64_t max_dynamic_shared;
    _Atomic int carveout, cache_config;
    unsigned fixed_limits; /* by its launch: see cuda/limits.h */
    _Atomic unsigned
        overridden; /* a bit for each attribute that cuKernelSetAttribute cannot change */
    /* From cudaFuncSetAttribute; zero until then. */
    _Atomic int cluster[3], cluster_policy, allows_large_cluster;
};

/*
 * From nvcc's wrapper, which is borrowed until the library is removed. `units` is NULL, or lists
 * the containers that it was linked from, up to a NULL.
 */
struct wg_library *wg_library_register(const void *container, const void *const *units);

/* From a copy of the bytes. `object` is the file that held them, or "". */
struct wg_library *wg_library_create(struct wg_bytes container, const char *object);

/* Its memory is released too, unless queued work may need it. */
void wg_library_remove(struct wg_library *library);

bool wg_library_is_loaded(const struct wg_library *library);
bool wg_library_is_in_executable(const struct wg_library *library);

enum wg_symbol_kind {
    WG_SYMBOL_KERNEL,
    WG_SYMBOL_VARIABLE,
    WG_SYMBOL_MANAGED, /* its host address holds a pointer, which we set to the variable */
};

/* Says which address stands for `name` on the host. The name is borrowed like the container. */
void wg_library_add(struct wg_library *library, enum wg_symbol_kind kind, const void *host,
                    const char *name);

/* The GPU that suits the libraries so far. */
const struct wg_gpu *wg_libraries_choose_gpu(void);

/* Gives variables their first values again. */
void wg_libraries_reset(void);

/* The handle of the kernel with this stub; NULL if there is none. Loads nothing. */
const void *wg_kernel_handle(const void *stub);

/* The library of the kernel with this handle or stub; NULL if there is none. */
struct wg_library *wg_kernel_library(const void *kernel);

/* Why the library could not be loaded; "" if that has not happened. */
const char *wg_library_complaint(const struct wg_library *library);

/* For a defined kernel of a loaded library, on any thread. NULL if it cannot be lowered. */
struct wg_function *wg_function_of(struct wg_module *module, struct wg_ptx_function *ptx,
                                   struct wg_error *err);

/* The rest serve a call. Bad code fails it; code that is sound, but of no use to us, stops the run.
 */

int wg_library_load(struct wg_library *library, struct wg_module **out);
int wg_library_kernel_handle(struct wg_library *library, const char *name, const void **out);

/* Counts all its kernels, and gives the handles of as many as there is room for. */
int wg_library_list_kernels(struct wg_library *library, const void **handles, unsigned room,
                            unsigned *count);

/* From a kernel's handle or stub. The call is then about that kernel. */
int wg_function_find(const void *kernel, struct wg_function **out);

/* From the address that stands for it on the host. */
int wg_variable_find(const void *symbol, const struct wg_allocation **out);

/* NULL if the module has none of that name in global or constant memory. */
const struct wg_allocation *wg_variable_named(const struct wg_module *module, const char *name);
