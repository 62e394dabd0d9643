/*
 * The one device of a process and its state. With cuda/library.h, cuda/handle.h and cuda/queue.h
 * this is the core, which the files that implement the runtime API are thin over.
 */
#pragma once

#include "cpu/engine.h"
#include "cuda/abi.h"
#include "program/gpu.h"

struct wg_context {
    const struct wg_gpu *gpu;
    struct wg_memory *memory;
    struct wg_engine *engine;
    const struct wg_observers *observers, *least_observers;
    bool is_inherited; /* through a fork, without its threads */

    /* The error that ended a kernel, and with it all work. Calls give it once one has waited. */
    _Atomic int fault, noticed_fault;
    _Atomic int lasting_fault; /* one that has outlasted its context */
    _Atomic uint64_t launch_count, wait_count;

    _Atomic uint64_t limits[WG_LIMIT_COUNT];
    _Atomic unsigned fixed_limits; /* a bit for each that a launched kernel relies on */
    _Atomic int cache_config;
    bool blocks_launches;         /* CUDA_LAUNCH_BLOCKING */
    _Atomic bool has_concurrency; /* it has used a graph, or a stream but the legacy one */
};

/* Brings the device up, the first time. */
struct wg_context *wg_context(void);

/* NULL if the device is not up. Takes no lock. */
struct wg_context *wg_context_if_started(void);

/* For a call that has waited for the device, or asked about it: fails if a kernel did. */
int wg_context_notice_fault(void);

/* Storage is in use between these two, so none may be released. */
void wg_context_use_memory(void);
void wg_context_end_use(void);

/* Each waits until no kernel or copy is running. The first gives false if it was not live. */
bool wg_context_free(const struct wg_allocation *allocation, const struct wg_trace *trace);
void wg_context_unload(struct wg_module *module);

/* The live allocation that holds the address, or NULL. */
const struct wg_allocation *wg_context_allocation_at(uint64_t address);

/* Whether the process has pages for all those bytes. */
bool wg_host_is_mapped(uint64_t address, size_t size);
bool wg_host_is_read_only(uint64_t address);

/*
 * Serves a call: destroys or resets a context, and releases what it owns. The last one to go ends
 * all work, and leaves the device as it was when it came up. Libraries stay loaded.
 */
struct wg_tenant;
int wg_context_end_tenant(struct wg_tenant *tenant);

static inline bool wg_allocation_is_managed(const struct wg_allocation *allocation)
{
    return allocation->kind == WG_MEMORY_MANAGED || allocation->kind == WG_MEMORY_MANAGED_VARIABLE;
}

static inline bool wg_allocation_is_page_locked(const struct wg_allocation *allocation)
{
    return allocation->kind == WG_MEMORY_PINNED || allocation->kind == WG_MEMORY_REGISTERED;
}
