/* Both APIs: memory pools, and allocating from them. */
#include "cuda/call.h"
#include "cuda/context.h"
#include "cuda/graph/capture.h"
#include "cuda/pool.h"
#include "cuda/runtime.h"
#include "cuda/stream.h"

#include <pthread.h>

enum pool_attribute {
    FIRST_REUSE = 1,
    THRESHOLD = 4,
    RESERVED,
    MOST_RESERVED,
    USED,
    MOST_USED,
};

enum {
    GRAPH_ATTRIBUTE_COUNT = 4, /* used, its most, reserved, its most */
};

/* The pools of one location and type of allocation. */
static struct place {
    struct wg_mem_pool *standard;
    struct wg_mem_pool *_Atomic current;
} places[WG_LOCATION_HOST_NUMA + 1][WG_POOL_MANAGED + 1];

static const struct wg_mem_location DEVICE = {WG_LOCATION_DEVICE, 0};

static int begin_with_place(const struct wg_mem_location *location, int type, struct place **out)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_call_require(location, "the location"));
    struct wg_pool_properties properties = {.type = type, .location = *location};
    WG_CUDA_TRY(wg_mem_pool_check(&properties));
    struct place *place = *out = &places[location->type][type];
    pthread_mutex_lock(&lock);
    if (!place->standard) {
        place->current = place->standard = wg_mem_pool_create(&properties);
        place->standard->is_default = true;
    }
    pthread_mutex_unlock(&lock);
    return WG_CUDA_SUCCESS;
}

static int begin_with_pool(const void *handle, struct wg_mem_pool **out)
{
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_handle_unwrap(WG_HANDLE_POOL, handle, out));
    wg_mem_pool_settle(*out, UINT64_MAX);
    return WG_CUDA_SUCCESS;
}

static int begin_with_device(int device)
{
    WG_CUDA_TRY(wg_call_begin(NULL));
    return wg_call_check_device(device);
}

static struct place *place_of(const struct wg_mem_pool *pool)
{
    return &places[pool->properties.location.type][pool->properties.type];
}

static int give(void **handle, const struct wg_mem_pool *pool)
{
    WG_CUDA_TRY(wg_call_require_result(handle));
    *handle = pool->handle;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_pool_create(void **handle, const struct wg_pool_properties *properties)
{
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_call_require_result(handle));
    WG_CUDA_TRY(wg_mem_pool_check(properties));
    WG_CUDA_TRY(wg_capture_check_unsafe());
    return give(handle, wg_mem_pool_create(properties));
}

int wg_cuda_pool_destroy(void *handle)
{
    struct wg_mem_pool *pool;
    WG_CUDA_TRY(begin_with_pool(handle, &pool));
    WG_CUDA_TRY(wg_capture_check_unsafe());
    if (pool->is_default)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "a default pool cannot be destroyed");
    struct place *place = place_of(pool);
    if (place->current == pool)
        place->current = place->standard;
    return wg_handle_destroy(WG_HANDLE_POOL, handle);
}

int wg_cuda_get_default_pool_at(void **handle, const struct wg_mem_location *location, int type)
{
    struct place *place;
    WG_CUDA_TRY(begin_with_place(location, type, &place));
    return give(handle, place->standard);
}

int wg_cuda_get_pool_at(void **handle, const struct wg_mem_location *location, int type)
{
    struct place *place;
    WG_CUDA_TRY(begin_with_place(location, type, &place));
    return give(handle, place->current);
}

int wg_cuda_set_pool_at(const struct wg_mem_location *location, int type, void *handle)
{
    struct place *place;
    struct wg_mem_pool *pool;
    WG_CUDA_TRY(begin_with_place(location, type, &place));
    WG_CUDA_TRY(begin_with_pool(handle, &pool));
    WG_CUDA_TRY(wg_capture_check_unsafe());
    if (place_of(pool) != place)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the pool is of another location or type");
    place->current = pool;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_get_default_pool(void **handle, int device)
{
    WG_CUDA_TRY(begin_with_device(device));
    return wg_cuda_get_default_pool_at(handle, &DEVICE, WG_POOL_PINNED);
}

int wg_cuda_get_pool(void **handle, int device)
{
    WG_CUDA_TRY(begin_with_device(device));
    return wg_cuda_get_pool_at(handle, &DEVICE, WG_POOL_PINNED);
}

int wg_cuda_set_pool(int device, void *handle)
{
    WG_CUDA_TRY(begin_with_device(device));
    return wg_cuda_set_pool_at(&DEVICE, WG_POOL_PINNED, handle);
}

static int check_attribute(int attribute, const void *value)
{
    if (attribute < FIRST_REUSE || attribute > MOST_USED)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%d is no attribute of a pool", attribute);
    return wg_call_require(value, "the pointer to the value");
}

static int get_attribute(const struct wg_mem_pool *pool, int attribute, void *value)
{
    WG_CUDA_TRY(check_attribute(attribute, value));
    if (attribute < THRESHOLD)
        return wg_call_give(value, pool->reuses[attribute - FIRST_REUSE]);
    const uint64_t sizes[] = {pool->threshold, pool->reserved, pool->most_reserved,
                              pool->usage.current, pool->usage.high};
    memcpy(value, &sizes[attribute - THRESHOLD], sizeof *sizes);
    return WG_CUDA_SUCCESS;
}

static int set_attribute(struct wg_mem_pool *pool, int attribute, const void *value)
{
    WG_CUDA_TRY(check_attribute(attribute, value));
    if (attribute < THRESHOLD)
        pool->reuses[attribute - FIRST_REUSE] = *(const int *)value != 0;
    else if (attribute == THRESHOLD)
        pool->threshold = *(const uint64_t *)value;
    else if (attribute == RESERVED || attribute == USED || *(const uint64_t *)value)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "only a high-water mark can be set, and to 0");
    else if (attribute == MOST_RESERVED)
        pool->most_reserved = pool->reserved;
    else
        pool->usage.high = pool->usage.current;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_pool_get_attribute(void *handle, int attribute, void *value)
{
    struct wg_mem_pool *pool;
    WG_CUDA_TRY(begin_with_pool(handle, &pool));
    WG_CUDA_TRY(wg_capture_check_unsafe());
    return get_attribute(pool, attribute, value);
}

int wg_cuda_pool_set_attribute(void *handle, int attribute, const void *value)
{
    struct wg_mem_pool *pool;
    WG_CUDA_TRY(begin_with_pool(handle, &pool));
    WG_CUDA_TRY(wg_capture_check_unsafe());
    return set_attribute(pool, attribute, value);
}

int wg_cuda_pool_trim(void *handle, size_t kept)
{
    struct wg_mem_pool *pool;
    WG_CUDA_TRY(begin_with_pool(handle, &pool));
    WG_CUDA_TRY(wg_capture_check_unsafe());
    wg_mem_pool_settle(pool, kept);
    return WG_CUDA_SUCCESS;
}

static bool is_on_device(const struct wg_mem_pool *pool)
{
    return pool->properties.type == WG_POOL_PINNED &&
           pool->properties.location.type == WG_LOCATION_DEVICE;
}

static bool is_host(struct wg_mem_location location)
{
    return location.type == WG_LOCATION_HOST || location.type == WG_LOCATION_HOST_NUMA;
}

static int set_access(struct wg_mem_pool *pool, const struct wg_cu_access *access)
{
    if (is_host(access->location) && is_on_device(pool))
        return wg_call_fail(WG_CUDA_NOT_SUPPORTED,
                            "the host cannot have access to a device's pool");
    if (access->rights && access->rights != WG_RIGHT_READ && access->rights != WG_RIGHTS_ALL)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%d is no cudaMemAccessFlags", access->rights);
    if (is_host(access->location))
        return WG_CUDA_SUCCESS;
    if (access->location.type != WG_LOCATION_DEVICE)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%d is no type of location",
                            access->location.type);
    WG_CUDA_TRY(wg_call_check_device(access->location.id));
    if (access->rights == WG_RIGHT_READ)
        return wg_call_fail(WG_CUDA_NOT_SUPPORTED, "a pool cannot be read-only");
    if (access->rights != WG_RIGHTS_ALL && pool->properties.location.type == WG_LOCATION_DEVICE)
        return wg_call_fail(WG_CUDA_INVALID_DEVICE, "a device cannot lose access to its own pool");
    pool->device_rights = access->rights;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_pool_set_access(void *handle, const struct wg_cu_access *accesses, size_t count)
{
    struct wg_mem_pool *pool;
    WG_CUDA_TRY(begin_with_pool(handle, &pool));
    for (size_t i = 0; i < count; i++) {
        WG_CUDA_TRY(wg_call_require(accesses, "the list of accesses"));
        WG_CUDA_TRY(set_access(pool, &accesses[i]));
    }
    return WG_CUDA_SUCCESS;
}

int wg_cuda_pool_get_access(int *rights, void *handle, const struct wg_mem_location *location)
{
    struct wg_mem_pool *pool;
    WG_CUDA_TRY(begin_with_pool(handle, &pool));
    if (location && is_host(*location))
        return wg_call_give(rights, is_on_device(pool) ? 0 : WG_RIGHTS_ALL);
    if (!location || location->type != WG_LOCATION_DEVICE || location->id)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the location is not device 0");
    return wg_call_give(rights, pool->device_rights);
}

/* The memory is there at once, which the program cannot tell from its being there in time. */
int wg_cuda_malloc_from_pool(uint64_t *address, size_t size, void *handle, void *stream)
{
    struct wg_mem_pool *pool;
    struct wg_order order;
    WG_CUDA_TRY(begin_with_pool(handle, &pool));
    WG_CUDA_TRY(wg_stream_find_for_work(stream, &order));
    WG_CUDA_TRY(wg_call_require_result(address));
    *address = 0;
    if (order.is_captured)
        return size ? wg_capture_allocate(order, &pool->properties, size, address)
                    : WG_CUDA_SUCCESS;
    WG_CUDA_TRY(wg_capture_check_unsafe());
    if (!size)
        return WG_CUDA_SUCCESS;
    struct wg_allocation request = wg_mem_pool_request(pool, size);
    const struct wg_allocation *allocation =
        wg_mem_pool_has_room(pool, size) ? wg_memory_allocate(wg_context()->memory, &request)
                                         : NULL;
    if (!allocation)
        return wg_call_answer(WG_CUDA_OUT_OF_MEMORY);
    wg_mem_pool_settle(pool, UINT64_MAX);
    *address = allocation->address;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_malloc_async(uint64_t *address, size_t size, void *stream)
{
    struct place *place;
    WG_CUDA_TRY(begin_with_place(&DEVICE, WG_POOL_PINNED, &place));
    return wg_cuda_malloc_from_pool(address, size, place->current->handle, stream);
}

/* Of the memory of graphs, hardware counts all that is reserved as used. */
static int begin_with_graph_attribute(int device, int attribute, int *of_pool)
{
    WG_CUDA_TRY(begin_with_device(device));
    *of_pool = attribute % 2 ? MOST_RESERVED : RESERVED;
    return wg_call_check_choice(attribute, GRAPH_ATTRIBUTE_COUNT, "cudaGraphMemAttributeType");
}

int wg_cuda_get_graph_memory_attribute(int device, int attribute, void *value)
{
    WG_CUDA_TRY(begin_with_graph_attribute(device, attribute, &attribute));
    return get_attribute(wg_mem_pool_of_graphs(), attribute, value);
}

int wg_cuda_set_graph_memory_attribute(int device, int attribute, const void *value)
{
    WG_CUDA_TRY(begin_with_graph_attribute(device, attribute, &attribute));
    return set_attribute(wg_mem_pool_of_graphs(), attribute, value);
}

int wg_cuda_trim_graph_memory(int device)
{
    WG_CUDA_TRY(begin_with_device(device));
    wg_mem_pool_settle(wg_mem_pool_of_graphs(), 0);
    return WG_CUDA_SUCCESS;
}
