/* The driver API: what a pointer points to. */
#include "cuda/call.h"
#include "cuda/context.h"
#include "cuda/current.h"
#include "cuda/driver/calls.h"
#include "cuda/driver/virtual.h"
#include "cuda/pool.h"

enum pointer_attribute {
    CONTEXT = 1,
    MEMORY_TYPE,
    DEVICE_POINTER,
    HOST_POINTER,
    PEER_TOKENS,
    SYNCHRONISES,
    BUFFER_ID,
    IS_MANAGED,
    DEVICE_ORDINAL,
    CAN_BE_SHARED,
    RANGE_START,
    RANGE_SIZE,
    IS_MAPPED,
    HANDLE_TYPES,
    HAS_RDMA,
    RIGHTS,
    POOL,
    MAPPING_SIZE,
    MAPPING_START,
    BLOCK_ID,
    CAN_DECOMPRESS,
};

static size_t size_of(int attribute)
{
    switch (attribute) {
    case CONTEXT:
    case DEVICE_POINTER:
    case HOST_POINTER:
    case BUFFER_ID:
    case RANGE_START:
    case RANGE_SIZE:
    case HANDLE_TYPES:
    case POOL:
    case MAPPING_SIZE:
    case MAPPING_START:
    case BLOCK_ID:
        return sizeof(uint64_t);
    default:
        return sizeof(int);
    }
}

static bool is_reachable_by_host(const struct wg_allocation *allocation)
{
    return wg_allocation_is_page_locked(allocation) || wg_allocation_is_managed(allocation);
}

static uint64_t context_of(const struct wg_allocation *allocation)
{
    if (allocation->usage)
        return 0;
    struct wg_tenant *owner = wg_tenant_with_id(allocation->owner);
    return (uintptr_t)(owner ? owner : wg_tenant_primary())->handle;
}

static uint64_t value_of(const struct wg_allocation *allocation, uint64_t address, int attribute)
{
    switch (attribute) {
    case CONTEXT:
        return context_of(allocation);
    case MEMORY_TYPE:
        return wg_allocation_is_page_locked(allocation) ? WG_CU_HOST : WG_CU_DEVICE;
    case DEVICE_POINTER:
        return address;
    case HOST_POINTER:
        return is_reachable_by_host(allocation) ? address : 0;
    case SYNCHRONISES:
        return wg_allocation_is_managed(allocation) || allocation->synchronises;
    case BUFFER_ID:
    case BLOCK_ID:
        return wg_allocation_serial(allocation);
    case IS_MANAGED:
        return wg_allocation_is_managed(allocation);
    case CAN_BE_SHARED:
    case HAS_RDMA:
    case CAN_DECOMPRESS:
        return allocation->kind == WG_MEMORY_DEVICE && !allocation->usage;
    case RANGE_START:
    case MAPPING_START:
        return allocation->address;
    case RANGE_SIZE:
    case MAPPING_SIZE:
        return allocation->size;
    case IS_MAPPED:
        return true;
    case RIGHTS:
        return WG_RIGHTS_ALL;
    case POOL:
        return (uintptr_t)wg_mem_pool_handle_of(allocation);
    default:
        return 0;
    }
}

static uint64_t virtual_value_of(const struct wg_virtual_place *place, uint64_t address,
                                 int attribute)
{
    bool is_mapped = place->mapping.size;
    const uint64_t values[CAN_DECOMPRESS + 1] = {
        [MEMORY_TYPE] = is_mapped ? (place->is_on_host ? WG_CU_HOST : WG_CU_DEVICE) : 0,
        [DEVICE_POINTER] = place->rights ? address : 0,
        [HOST_POINTER] = place->host_rights || !is_mapped ? address : 0,
        [BUFFER_ID] = place->serial,
        [DEVICE_ORDINAL] = is_mapped ? 0 : (uint64_t)WG_NO_DEVICE,
        [RANGE_START] = place->reservation.start,
        [RANGE_SIZE] = place->reservation.size,
        [IS_MAPPED] = is_mapped,
        [HANDLE_TYPES] = place->handle_types,
        [RIGHTS] = (uint64_t)place->rights,
        [MAPPING_SIZE] = place->mapping.size,
        [MAPPING_START] = place->mapping.start,
        [BLOCK_ID] = place->serial,
    };
    return values[attribute];
}

static int check_attribute(int attribute, const void *value)
{
    if (attribute == PEER_TOKENS)
        wg_call_refuse("CU_POINTER_ATTRIBUTE_P2P_TOKENS is not supported");
    if (attribute < CONTEXT || attribute > CAN_DECOMPRESS)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%d is no CUpointer_attribute", attribute);
    return wg_call_require_result(value);
}

static void store(void *out, int attribute, uint64_t value)
{
    memcpy(out, &value, size_of(attribute));
}

static int give_virtual(void *out, const struct wg_virtual_place *place, uint64_t address,
                        int attribute)
{
    uint64_t value = virtual_value_of(place, address, attribute);
    if (!place->mapping.size ||
        (!value && (attribute == DEVICE_POINTER || attribute == HOST_POINTER)))
        return wg_call_answer(WG_CUDA_INVALID_VALUE);
    store(out, attribute, value);
    return WG_CUDA_SUCCESS;
}

/* Programs ask in order to learn what a pointer is, so "nothing of CUDA's" is not reported. */
int wg_cu_pointer_get_attribute(void *value, int attribute, uint64_t address)
{
    wg_call_name(NULL);
    WG_CUDA_TRY(check_attribute(attribute, value));
    if (attribute == DEVICE_POINTER)
        WG_CUDA_TRY(wg_call_require_context());
    struct wg_virtual_place place;
    if (wg_virtual_find(address, &place))
        return give_virtual(value, &place, address, attribute);
    const struct wg_allocation *allocation = wg_context_allocation_at(address);
    if (!allocation || (attribute == HOST_POINTER && !is_reachable_by_host(allocation)))
        return wg_call_answer(WG_CUDA_INVALID_VALUE);
    store(value, attribute, value_of(allocation, address, attribute));
    return WG_CUDA_SUCCESS;
}

int wg_cu_pointer_get_attributes(unsigned count, const int *attributes, void **values,
                                 uint64_t address)
{
    wg_call_name(NULL);
    WG_CUDA_TRY(wg_call_require(attributes, "the list of attributes"));
    WG_CUDA_TRY(wg_call_require_result(values));
    const struct wg_allocation *allocation = wg_context_allocation_at(address);
    struct wg_virtual_place place;
    bool is_virtual = wg_virtual_find(address, &place);
    for (unsigned i = 0; i < count; i++) {
        int attribute = attributes[i];
        WG_CUDA_TRY(check_attribute(attribute, values[i]));
        if (is_virtual)
            store(values[i], attribute, virtual_value_of(&place, address, attribute));
        else if (allocation)
            store(values[i], attribute, value_of(allocation, address, attribute));
        else if (attribute == DEVICE_ORDINAL)
            store(values[i], attribute, (uint64_t)WG_NO_DEVICE);
        else if (attribute != RANGE_START && attribute != RANGE_SIZE)
            store(values[i], attribute, attribute == HOST_POINTER ? address : 0);
    }
    return WG_CUDA_SUCCESS;
}

static int find(uint64_t address, int code, const struct wg_allocation **out)
{
    *out = wg_context_allocation_at(address);
    return *out ? WG_CUDA_SUCCESS : wg_call_fail(code, "the pointer is to no memory of CUDA's");
}

int wg_cu_pointer_set_attribute(const void *value, int attribute, uint64_t address)
{
    const struct wg_allocation *allocation;
    wg_call_name(NULL);
    WG_CUDA_TRY(wg_call_require(value, "the pointer to the value"));
    if (attribute != SYNCHRONISES)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%d is no attribute that can be set", attribute);
    WG_CUDA_TRY(find(address, WG_CUDA_INVALID_VALUE, &allocation));
    ((struct wg_allocation *)allocation)->synchronises = *(const int *)value;
    return WG_CUDA_SUCCESS;
}

int wg_cu_get_address_range(uint64_t *start, size_t *size, uint64_t address)
{
    const struct wg_allocation *allocation;
    WG_CUDA_TRY(wg_call_begin(NULL));
    struct wg_virtual_place place;
    wg_virtual_find(address, &place);
    struct wg_range range = place.mapping;
    if (!range.size) {
        WG_CUDA_TRY(find(address, WG_CUDA_SYMBOL_NOT_FOUND, &allocation));
        range = (struct wg_range){allocation->address, allocation->size};
    }
    if (start)
        *start = range.start;
    if (size)
        *size = range.size;
    return WG_CUDA_SUCCESS;
}
