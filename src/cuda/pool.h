/*
 * Memory pools. Each allocation is one of its own, so that checks tell them apart and see a use
 * after a free. A pool only keeps the accounts that hardware's would.
 */
#pragma once

#include "cuda/abi.h"
#include "device/memory.h"

/* It lasts as long as the process, since its allocations outlive its handle. */
struct wg_mem_pool {
    struct wg_usage usage;
    void *handle;
    struct wg_pool_properties properties;
    bool is_default;
    int device_rights;
    int reuses[3];
    uint64_t threshold;

    uint64_t reserved, most_reserved;
    uint64_t wait_count; /* the context's, when `reserved` was last brought up to date */
};

enum {
    WG_POOL_PINNED = 1,
    WG_POOL_MANAGED = 2,
    WG_RIGHT_READ = 1,
    WG_RIGHTS_ALL = 3,
};

/* Serves a call. */
int wg_mem_pool_check(const struct wg_pool_properties *properties);

struct wg_mem_pool *wg_mem_pool_create(const struct wg_pool_properties *properties);

/* What the allocations of graphs count toward. It has no handle. */
struct wg_mem_pool *wg_mem_pool_of_graphs(void);

/* NULL if the allocation is from no pool that the program knows. */
void *wg_mem_pool_handle_of(const struct wg_allocation *allocation);

bool wg_mem_pool_has_room(const struct wg_mem_pool *pool, uint64_t size);

/* The request for an allocation by this thread's call. */
struct wg_allocation wg_mem_pool_request(struct wg_mem_pool *pool, uint64_t size);

/* Brings the reserve up to date, and gives back all of it beyond `kept` that is unused. */
void wg_mem_pool_settle(struct wg_mem_pool *pool, uint64_t kept);
