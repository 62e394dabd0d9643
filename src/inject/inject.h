/*
 * Takes over CUDA in this process. There is one way in for a static runtime, NVIDIA's shared
 * runtime and driver, and our empty stand-ins for those: each entry point, wherever it is defined,
 * is overwritten with a jump. So it does not matter how a caller binds to it.
 */
#pragma once

#include "base/error.h"

enum wg_api {
    WG_API_RUNTIME_12 = 12,
    WG_API_RUNTIME_13 = 13,
    WG_API_DRIVER,
};

typedef void wg_function(void);

/*
 * `function` is called in place of a shared library's export, with that export's address and then
 * its arguments: five at most, all integers or pointers. The names are patterns, as for fnmatch.
 */
struct wg_wrapper {
    const char *library; /* its soname, or its path if it has none */
    const char *name;
    wg_function *function;
    /* Or this gives what is to be called instead, with the arguments as they are. */
    wg_function *(*choose)(const char *name, wg_function *original);
};

struct wg_resolver {
    /* What takes the place of an entry point, or NULL. If this is NULL, all stay as they are. */
    wg_function *(*find)(const char *name, enum wg_api api);
    /* Runs in place of one for which nothing was found, and must not return. */
    void (*refuse)(const char *name, enum wg_api api);
    const struct wg_wrapper *wrappers; /* they end with a row of zeros */
};

/*
 * Redirects the entry points of the objects that were loaded since the last call. Call it before
 * their constructors run; it needs none to have run, not even ours. Thread-safe.
 */
enum wg_status wg_inject_new_objects(const struct wg_resolver *resolver, struct wg_error *err);

/* Redirects one function, which must have room for a jump. */
enum wg_status wg_inject_redirect(void *function, wg_function *target, struct wg_error *err);

/* A function that calls `refuse` with a copy of the name, and `api`; NULL if none can be made. */
wg_function *wg_inject_refusal(void (*refuse)(const char *, enum wg_api), const char *name,
                               enum wg_api api);

/* A runtime that we could not redirect shows itself when it first calls the driver. */
enum wg_driver_caller {
    WG_CALLER_PROGRAM,
    WG_CALLER_STRIPPED_RUNTIME,
    WG_CALLER_OTHER_RUNTIME, /* of a version that we do not know */
};

/* What called the driver from that ELF address of that file. */
enum wg_driver_caller wg_inject_judge_caller(const char *path, uint64_t address);
