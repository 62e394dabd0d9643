#include "cuda/pool.h"

#include "cuda/call.h"
#include "cuda/context.h"
#include "cuda/driver/abi.h"
#include "cuda/handle.h"
#include "device/trace.h"

#include <pthread.h>

enum {
    RESERVE_UNIT = 32 << 20,
    HANDLE_TYPES = 9, /* file descriptors and fabric handles */
};

int wg_mem_pool_check(const struct wg_pool_properties *properties)
{
    static const uint8_t zeros[sizeof properties->reserved];
    WG_CUDA_TRY(wg_call_require(properties, "the pointer to the properties"));
    struct wg_mem_location at = properties->location;
    if (properties->type != WG_POOL_PINNED && properties->type != WG_POOL_MANAGED)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%d is no type of allocation", properties->type);
    int least = properties->type == WG_POOL_MANAGED ? WG_LOCATION_NONE : WG_LOCATION_DEVICE;
    bool has_id = at.type == WG_LOCATION_DEVICE || at.type == WG_LOCATION_HOST_NUMA;
    if (at.type < least || at.type > WG_LOCATION_HOST_NUMA || (has_id && at.id))
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "there is no location %d of type %d", at.id,
                            at.type);
    if (properties->handle_types & ~(at.type == WG_LOCATION_HOST ? 0U : HANDLE_TYPES))
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "that pool cannot have handles of types %#x",
                            properties->handle_types);
    if (memcmp(properties->reserved, zeros, sizeof zeros) != 0)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the reserved properties are not zero");
    return WG_CUDA_SUCCESS;
}

static enum wg_memory_kind kind_of(const struct wg_pool_properties *properties)
{
    if (properties->type == WG_POOL_MANAGED)
        return WG_MEMORY_MANAGED;
    return properties->location.type == WG_LOCATION_DEVICE ? WG_MEMORY_DEVICE : WG_MEMORY_PINNED;
}

struct wg_mem_pool *wg_mem_pool_create(const struct wg_pool_properties *properties)
{
    struct wg_mem_pool *pool = wg_alloc(1, sizeof *pool);
    *pool = (struct wg_mem_pool){
        .handle = wg_handle_wrap(WG_HANDLE_POOL, pool),
        .properties = *properties,
        .device_rights = kind_of(properties) == WG_MEMORY_PINNED ? 0 : WG_RIGHTS_ALL,
        .reuses = {true, true, true},
    };
    return pool;
}

struct wg_mem_pool *wg_mem_pool_of_graphs(void)
{
    static struct wg_mem_pool pool = {
        .properties = {.type = WG_POOL_PINNED, .location.type = WG_LOCATION_DEVICE},
        .threshold = UINT64_MAX};
    return &pool;
}

void *wg_mem_pool_handle_of(const struct wg_allocation *allocation)
{
    return allocation->usage ? ((const struct wg_mem_pool *)allocation->usage)->handle : NULL;
}

/* Its greatest size is rounded up like its reserve. */
bool wg_mem_pool_has_room(const struct wg_mem_pool *pool, uint64_t size)
{
    uint64_t most = wg_align_up(pool->properties.most, RESERVE_UNIT);
    return !most || size <= most - WG_MIN(most, pool->usage.current);
}

struct wg_allocation wg_mem_pool_request(struct wg_mem_pool *pool, uint64_t size)
{
    return (struct wg_allocation){.kind = kind_of(&pool->properties),
                                  .size = size,
                                  .owner = wg_current_owner(),
                                  .allocated = wg_trace_host(),
                                  .usage = &pool->usage};
}

/* Whenever the host waits for the device, a pool shrinks to its threshold. */
void wg_mem_pool_settle(struct wg_mem_pool *pool, uint64_t kept)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    uint64_t wait_count = wg_context()->wait_count;
    if (pool->wait_count != wait_count)
        pool->reserved = WG_MIN(pool->reserved, pool->threshold / RESERVE_UNIT * RESERVE_UNIT);
    if (kept < pool->reserved)
        pool->reserved = wg_align_up(kept, RESERVE_UNIT);
    pool->wait_count = wait_count;
    pool->reserved = WG_MAX(pool->reserved, wg_align_up(pool->usage.current, RESERVE_UNIT));
    pool->most_reserved = WG_MAX(pool->most_reserved, pool->reserved);
    pthread_mutex_unlock(&lock);
}
