#include "cuda/current.h"

#include "base/array.h"
#include "cuda/call.h"
#include "cuda/handle.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    SCHEDULE_MASK = 0x7,
    KNOWN_FLAGS = 0xff,
};

struct frame {
    struct wg_tenant *tenant;
    struct frame *below;
};

static _Atomic bool is_initialised, is_inherited;
static struct wg_tenant primary;
static _Atomic bool is_retained_by_runtime;

static struct {
    pthread_mutex_t lock;
    WG_ARRAY(struct wg_tenant *) by_id; /* from 1 */
    size_t live_count;
} lives = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Only a stack of several needs the heap, so a thread that just uses the runtime leaves nothing. */
static _Thread_local struct frame top;

static void note_fork(void)
{
    is_inherited = true;
}

void wg_driver_initialise(void)
{
    if (!is_initialised && !atomic_exchange(&is_initialised, true))
        pthread_atfork(NULL, NULL, note_fork);
}

bool wg_driver_is_inherited(void)
{
    return is_inherited;
}

bool wg_driver_is_initialised(void)
{
    return is_initialised;
}

static void give_handle(struct wg_tenant *tenant)
{
    tenant->handle = wg_handle_create(WG_HANDLE_CONTEXT, &(union wg_resource){.object = tenant});
}

static void bring_to_life(struct wg_tenant *tenant)
{
    pthread_mutex_lock(&lives.lock);
    if (!tenant->id) {
        WG_PUSH(&lives.by_id, tenant);
        lives.live_count++;
        tenant->id = (uint32_t)lives.by_id.count;
    }
    pthread_mutex_unlock(&lives.lock);
}

bool wg_tenant_is_alone(const struct wg_tenant *tenant)
{
    pthread_mutex_lock(&lives.lock);
    bool is_alone = lives.live_count == (tenant->id ? 1 : 0);
    pthread_mutex_unlock(&lives.lock);
    return is_alone;
}

bool wg_tenant_end(struct wg_tenant *tenant)
{
    pthread_mutex_lock(&lives.lock);
    lives.live_count -= tenant->id != 0;
    tenant->id = 0;
    bool others_live = lives.live_count > 0;
    pthread_mutex_unlock(&lives.lock);
    return others_live;
}

struct wg_tenant *wg_tenant_with_id(uint32_t id)
{
    pthread_mutex_lock(&lives.lock);
    struct wg_tenant *tenant = id ? lives.by_id.items[id - 1] : NULL;
    pthread_mutex_unlock(&lives.lock);
    return tenant && tenant->id == id ? tenant : NULL;
}

struct wg_tenant *wg_tenant_of_stream(const void *stream)
{
    return (uintptr_t)stream > WG_STREAM_PER_THREAD ? wg_handle_tenant(stream) : wg_current();
}

int wg_tenant_find(const void *handle, struct wg_tenant **out)
{
    const union wg_resource *resource = wg_handle_peek(WG_HANDLE_CONTEXT, handle);
    if (!resource)
        return wg_call_fail(WG_CUDA_INVALID_CONTEXT, "the context was never created");
    *out = resource->object;
    return WG_CUDA_SUCCESS;
}

int wg_tenant_check_flags(unsigned flags)
{
    unsigned schedule = flags & SCHEDULE_MASK;
    WG_CUDA_TRY(wg_call_check_flags(flags, KNOWN_FLAGS));
    if (schedule & (schedule - 1))
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the flags %#x choose two schedules", flags);
    return WG_CUDA_SUCCESS;
}

unsigned wg_tenant_flags(const struct wg_tenant *tenant)
{
    return tenant->flags | (tenant == &primary ? WG_CONTEXT_MAPS_HOST : 0);
}

struct wg_tenant *wg_tenant_create(unsigned flags)
{
    struct wg_tenant *tenant = wg_alloc(1, sizeof *tenant);
    tenant->flags = flags;
    tenant->retained = 1;
    give_handle(tenant);
    bring_to_life(tenant);
    return tenant;
}

static void create_primary(void)
{
    give_handle(&primary);
}

struct wg_tenant *wg_tenant_primary(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_primary);
    return &primary;
}

void wg_tenant_activate_primary(void)
{
    bring_to_life(wg_tenant_primary());
}

struct wg_tenant *wg_current(void)
{
    return top.tenant;
}

uint32_t wg_current_owner(void)
{
    return top.tenant ? top.tenant->id : 0;
}

bool wg_current_is_usable(void)
{
    return wg_current_owner() != 0;
}

bool wg_current_is_created(void)
{
    return top.tenant && top.tenant != &primary;
}

void wg_current_push(struct wg_tenant *tenant)
{
    struct frame *below = top.tenant ? memcpy(wg_alloc(1, sizeof top), &top, sizeof top) : NULL;
    top = (struct frame){tenant, below};
}

struct wg_tenant *wg_current_pop(void)
{
    struct frame popped = top;
    top = popped.below ? *popped.below : (struct frame){0};
    free(popped.below);
    return popped.tenant;
}

void wg_current_ensure(void)
{
    if (!top.tenant)
        top.tenant = wg_tenant_primary();
    if (top.tenant != &primary || (primary.id && is_retained_by_runtime))
        return;
    wg_driver_initialise();
    wg_tenant_activate_primary();
    if (!atomic_exchange(&is_retained_by_runtime, true))
        primary.retained++;
}
