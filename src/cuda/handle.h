/*
 * The streams, events and libraries that a program holds. A handle is a number that is never given
 * out twice, so one that is stale or made up is an error and not a crash.
 */
#pragma once

#include "cuda/current.h"
#include "cuda/hints.h"

enum wg_handle_kind {
    WG_HANDLE_STREAM = 1,
    WG_HANDLE_EVENT,
    WG_HANDLE_LIBRARY,
    WG_HANDLE_MODULE,
    WG_HANDLE_CONTEXT,
    WG_HANDLE_LINK,
    WG_HANDLE_PHYSICAL_MEMORY,
    WG_HANDLE_ARRAY,
    WG_HANDLE_MIPMAPPED_ARRAY,
    WG_HANDLE_REFERENCE,
    WG_HANDLE_POOL,
    WG_HANDLE_GRAPH,
    WG_HANDLE_NODE,
    WG_HANDLE_EXECUTABLE,
    WG_HANDLE_USER_OBJECT,
};

struct wg_stream {
    bool is_non_blocking;
    struct wg_hints hints;
};

struct wg_event {
    bool is_timed;
    _Atomic uint64_t record_count;
    _Atomic uint64_t ticket;  /* of the operation that records it last; 0 if there is none */
    _Atomic uint64_t capture; /* the id of the one in which it was last recorded, or 0 */
    _Atomic uint64_t time;    /* when that ran, in nanoseconds */
};

/* It stays readable for ever, but serves another handle once its own is destroyed. */
union wg_resource {
    struct wg_stream stream;
    struct wg_event event;
    struct wg_library *library;
    void *object; /* of any other kind */
};

void *wg_handle_create(enum wg_handle_kind kind, const union wg_resource *resource);

/* NULL unless the handle is live and of this kind. */
union wg_resource *wg_handle_peek(enum wg_handle_kind kind, const void *handle);

/* These two fail the call for any other handle. */
int wg_handle_find(enum wg_handle_kind kind, const void *handle, union wg_resource **out);
int wg_handle_destroy(enum wg_handle_kind kind, const void *handle);

/* The context that was current when the handle was made. NULL if none was, or it is not live. */
struct wg_tenant *wg_handle_tenant(const void *handle);

/* For the kinds whose resource is an `object`. */
void *wg_handle_wrap(enum wg_handle_kind kind, void *object);
int wg_handle_unwrap(enum wg_handle_kind kind, const void *handle, void *pointer_to_object);

void wg_handle_destroy_owned(enum wg_handle_kind kind, const struct wg_tenant *tenant);
