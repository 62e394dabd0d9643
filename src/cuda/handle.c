#include "cuda/handle.h"

#include "base/array.h"
#include "cuda/call.h"

#include <pthread.h>

/* A handle has its slot's index in the low half, and how often that was used in the high half. */
static const uint64_t ONE_USE = 1ULL << 32;

struct slot {
    uint64_t handle;
    enum wg_handle_kind kind; /* 0 while it is vacant */
    struct wg_tenant *tenant;
    struct slot *next_vacant;
    union wg_resource resource;
};

static struct {
    pthread_mutex_t lock;
    WG_ARRAY(struct slot *) slots;
    struct slot *vacant;
} table = {.lock = PTHREAD_MUTEX_INITIALIZER};

void *wg_handle_create(enum wg_handle_kind kind, const union wg_resource *resource)
{
    pthread_mutex_lock(&table.lock);
    struct slot *slot = table.vacant;
    if (slot) {
        table.vacant = slot->next_vacant;
    } else {
        slot = wg_alloc(1, sizeof *slot);
        slot->handle = table.slots.count;
        WG_PUSH(&table.slots, slot);
    }
    uint64_t handle = slot->handle + ONE_USE;
    *slot = (struct slot){
        .handle = handle, .kind = kind, .tenant = wg_current(), .resource = *resource};
    pthread_mutex_unlock(&table.lock);
    return (void *)handle;
}

static struct slot *live_slot(const void *handle)
{
    uint64_t index = (uint64_t)handle % ONE_USE;
    struct slot *slot = index < table.slots.count ? table.slots.items[index] : NULL;
    return slot && slot->handle == (uint64_t)handle && slot->kind ? slot : NULL;
}

static struct slot *slot_of(enum wg_handle_kind kind, const void *handle)
{
    struct slot *slot = live_slot(handle);
    return slot && slot->kind == kind ? slot : NULL;
}

static void vacate(struct slot *slot)
{
    slot->kind = 0;
    slot->next_vacant = table.vacant;
    table.vacant = slot;
}

static int fail_as_bad(enum wg_handle_kind kind, const void *handle)
{
    static const char *const nouns[] = {
        [WG_HANDLE_STREAM] = "stream",
        [WG_HANDLE_EVENT] = "event",
        [WG_HANDLE_LIBRARY] = "library",
        [WG_HANDLE_MODULE] = "module",
        [WG_HANDLE_CONTEXT] = "context",
        [WG_HANDLE_LINK] = "link state",
        [WG_HANDLE_PHYSICAL_MEMORY] = "memory handle",
        [WG_HANDLE_ARRAY] = "array",
        [WG_HANDLE_MIPMAPPED_ARRAY] = "mipmapped array",
        [WG_HANDLE_REFERENCE] = "texture or surface reference",
        [WG_HANDLE_POOL] = "memory pool",
        [WG_HANDLE_GRAPH] = "graph",
        [WG_HANDLE_NODE] = "node",
        [WG_HANDLE_EXECUTABLE] = "executable graph",
        [WG_HANDLE_USER_OBJECT] = "user object",
    };
    /* Pools and graphs came late, and have no code of their own for this. */
    int code = kind >= WG_HANDLE_POOL ? WG_CUDA_INVALID_VALUE : WG_CUDA_INVALID_HANDLE;
    return wg_call_fail(code, "the %s %s", nouns[kind],
                        (uint64_t)handle < ONE_USE ? "was never created"
                                                   : "was destroyed, or never created");
}

union wg_resource *wg_handle_peek(enum wg_handle_kind kind, const void *handle)
{
    pthread_mutex_lock(&table.lock);
    struct slot *slot = slot_of(kind, handle);
    pthread_mutex_unlock(&table.lock);
    return slot ? &slot->resource : NULL;
}

int wg_handle_find(enum wg_handle_kind kind, const void *handle, union wg_resource **out)
{
    *out = wg_handle_peek(kind, handle);
    return *out ? WG_CUDA_SUCCESS : fail_as_bad(kind, handle);
}

void *wg_handle_wrap(enum wg_handle_kind kind, void *object)
{
    return wg_handle_create(kind, &(union wg_resource){.object = object});
}

int wg_handle_unwrap(enum wg_handle_kind kind, const void *handle, void *pointer_to_object)
{
    union wg_resource *resource;
    WG_CUDA_TRY(wg_handle_find(kind, handle, &resource));
    memcpy(pointer_to_object, &resource->object, sizeof resource->object);
    return WG_CUDA_SUCCESS;
}

int wg_handle_destroy(enum wg_handle_kind kind, const void *handle)
{
    pthread_mutex_lock(&table.lock);
    struct slot *slot = slot_of(kind, handle);
    if (slot)
        vacate(slot);
    pthread_mutex_unlock(&table.lock);
    return slot ? WG_CUDA_SUCCESS : fail_as_bad(kind, handle);
}

struct wg_tenant *wg_handle_tenant(const void *handle)
{
    pthread_mutex_lock(&table.lock);
    const struct slot *slot = live_slot(handle);
    struct wg_tenant *tenant = slot ? slot->tenant : NULL;
    pthread_mutex_unlock(&table.lock);
    return tenant;
}

void wg_handle_destroy_owned(enum wg_handle_kind kind, const struct wg_tenant *tenant)
{
    pthread_mutex_lock(&table.lock);
    for (size_t i = 0; i < table.slots.count; i++) {
        struct slot *slot = table.slots.items[i];
        if (slot->kind == kind && slot->tenant == tenant)
            vacate(slot);
    }
    pthread_mutex_unlock(&table.lock);
}
