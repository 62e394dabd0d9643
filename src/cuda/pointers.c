/* The runtime API: questions about memory. */
#include "cuda/call.h"
#include "cuda/context.h"
#include "cuda/runtime.h"

enum memory_type {
    TYPE_UNREGISTERED,
    TYPE_HOST,
    TYPE_DEVICE,
    TYPE_MANAGED,
};

enum {
    HOST_MAPPED = 2, /* all page-locked memory is */
};

/* NULL if the address is in none. */
static const struct wg_allocation *page_locked_at(uint64_t address)
{
    const struct wg_allocation *allocation = wg_context_allocation_at(address);
    return allocation && wg_allocation_is_page_locked(allocation) ? allocation : NULL;
}

int wg_cuda_host_get_device_pointer(uint64_t *device_address, uint64_t address, unsigned flags)
{
    WG_CUDA_TRY(wg_call_begin("cudaHostGetDevicePointer"));
    WG_CUDA_TRY(wg_call_require_result(device_address));
    WG_CUDA_TRY(wg_call_check_flags(flags, 0));
    if (!page_locked_at(address))
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the memory is neither pinned nor registered");
    *device_address = address;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_host_get_flags(unsigned *flags, uint64_t address)
{
    WG_CUDA_TRY(wg_call_begin("cudaHostGetFlags"));
    const struct wg_allocation *allocation = page_locked_at(address);
    /* Programs ask in order to learn whether memory is page-locked, so "no" is not reported. */
    if (!allocation)
        return wg_call_answer(WG_CUDA_INVALID_VALUE);
    return wg_call_give((int *)flags, (int)(allocation->flags | HOST_MAPPED));
}

static enum memory_type type_of(const struct wg_allocation *allocation)
{
    if (!allocation || allocation->kind == WG_MEMORY_HEAP)
        return TYPE_UNREGISTERED;
    if (wg_allocation_is_managed(allocation))
        return TYPE_MANAGED;
    return wg_allocation_is_page_locked(allocation) ? TYPE_HOST : TYPE_DEVICE;
}

int wg_cuda_pointer_get_attributes(struct wg_pointer_attributes *attributes, uint64_t address)
{
    wg_call_name("cudaPointerGetAttributes");
    WG_CUDA_TRY(wg_call_check_thread());
    WG_CUDA_TRY(wg_call_require_result(attributes));
    enum memory_type type = type_of(wg_context_allocation_at(address));
    *attributes = (struct wg_pointer_attributes){
        .type = type,
        .device = type == TYPE_UNREGISTERED ? WG_NO_DEVICE : 0,
        .device_address = type == TYPE_UNREGISTERED ? 0 : address,
        .host_address = type == TYPE_DEVICE ? 0 : address,
    };
    return WG_CUDA_SUCCESS;
}

int wg_cuda_mem_get_info(size_t *available, size_t *total)
{
    WG_CUDA_TRY(wg_call_begin("cudaMemGetInfo"));
    const struct wg_context *context = wg_context();
    if (available)
        *available = context->gpu->memory - wg_memory_used(context->memory);
    if (total)
        *total = context->gpu->memory;
    return WG_CUDA_SUCCESS;
}
