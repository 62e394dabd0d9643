/*
 * The contexts that a program sees, and each thread's stack of them. All are tenants of the one
 * device in cuda/context.h: they share its memory, queues and faults. What tells them apart is
 * what each owns, and takes with it when it is destroyed.
 */
#pragma once

#include "base/common.h"

enum {
    WG_CONTEXT_MAPS_HOST = 0x8, /* always on in the primary context, and never changed in another */
    WG_CONTEXT_SYNCS_MEMOPS = 0x80,
};

/* The record of a CUcontext, which lasts as long as the process. */
struct wg_tenant {
    void *handle;
    _Atomic uint32_t id;       /* new for each life; 0 while it is destroyed or inactive */
    _Atomic unsigned flags;    /* about scheduling */
    _Atomic unsigned retained; /* how often */
};

/* By cuInit, or by any call of the runtime. */
void wg_driver_initialise(void);
bool wg_driver_is_initialised(void);

/* Whether it was initialised before a fork. As on hardware, this process then cannot use it. */
bool wg_driver_is_inherited(void);

struct wg_tenant *wg_tenant_create(unsigned flags);

/* These two serve a call. A context that was destroyed is still found. */
int wg_tenant_find(const void *handle, struct wg_tenant **out);
int wg_tenant_check_flags(unsigned flags);

/* With those that are implied. */
unsigned wg_tenant_flags(const struct wg_tenant *tenant);

/* Whether no other is live. */
bool wg_tenant_is_alone(const struct wg_tenant *tenant);

/* Marks it as destroyed or inactive. False unless another is still live. */
bool wg_tenant_end(struct wg_tenant *tenant);

/* The live context with this id, or NULL. */
struct wg_tenant *wg_tenant_with_id(uint32_t id);

/* The default streams are the current context's. */
struct wg_tenant *wg_tenant_of_stream(const void *stream);

/* The runtime's context. It is inactive until it is activated, and again after a reset. */
struct wg_tenant *wg_tenant_primary(void);
void wg_tenant_activate_primary(void);

/* The top of this thread's stack, or NULL. */
struct wg_tenant *wg_current(void);
bool wg_current_is_usable(void);

/* Whether it is one that the driver API created. */
bool wg_current_is_created(void);

/* Who owns what this thread now creates; 0 is nobody. */
uint32_t wg_current_owner(void);

void wg_current_push(struct wg_tenant *tenant);
struct wg_tenant *wg_current_pop(void);

/* What a runtime call does first: uses the primary context, unless another is current. */
void wg_current_ensure(void);
