/*
 * The process's allocations, and the table of them that kernels search. Freed memory is held back
 * for a while, so that a stale pointer does not come to mean something else. Take the lock first.
 */
#pragma once

#include "base/array.h"
#include "gpu/state.h"

enum {
    WG_ALLOCATION_GRANULE = 256 /* each starts at a multiple of it */
};

struct wg_gpu_object {
    struct wg_allocation allocation; /* its storage is NULL once it is freed */
    void *context;
    uint64_t serial;
    bool is_padded; /* so that nothing starts where it ends */
    bool is_pooled, is_held;
    void *freeing; /* an event: it is live for the work before that */
};

typedef WG_ARRAY(struct wg_entry) wg_entries;

/* The object that the address is in, or at the end of; or NULL. It may be freed. */
struct wg_gpu_object *wg_object_find(uint64_t address);

/* Whether one more byte is worth its cost: after whole pages it takes another. */
bool wg_objects_can_pad(uint64_t size);

/* A live one, in the current context. False if it must stay unknown. */
bool wg_object_add(struct wg_gpu_object model);

/* The driver has it back. */
void wg_object_forget(struct wg_gpu_object *object);
void wg_object_mark_freed(struct wg_gpu_object *object, const struct wg_trace *trace);

/* Whether memory of that size would be held back. */
bool wg_objects_can_hold(uint64_t size);

void wg_object_hold(struct wg_gpu_object *object);

/* These give the driver what is over the cap, or all. Do not take the lock for them. */
void wg_objects_trim_held(void);
bool wg_objects_release_held(void);

/* Before a context ends, or with `do_exist` false, after. */
void wg_objects_drop_events(void *context, bool do_exist);

uint64_t wg_objects_held_bytes(void *context);

/* Forgets those for which `test` is true. */
void wg_objects_forget_if(bool (*test)(const struct wg_gpu_object *, const void *),
                          const void *context);

/* The live ones of a context, or of all, oldest first, in an array that the caller frees. */
const struct wg_allocation **wg_objects_list(void *context, size_t *count);

/* A word of a launch's parameters: the table must know what it points to. True for an object. */
bool wg_objects_meet(uint64_t word, bool reaches_host);

/* The driver may have mapped memory that we are not told of. */
void wg_objects_doubt_host(void);

/* Changes whenever the table would. */
uint64_t wg_objects_version(void);

/* `reaches_host`: the device can use the host's ordinary memory. */
void wg_objects_tabulate(bool reaches_host, wg_entries *out);
