/* Both APIs: hints about managed memory, which never moves here. */
#include "cuda/advice.h"
#include "cuda/call.h"
#include "cuda/context.h"
#include "cuda/driver/calls.h"
#include "cuda/graph/capture.h"
#include "cuda/runtime.h"
#include "cuda/stream.h"

#include <inttypes.h>

static int find_managed(uint64_t address, const struct wg_allocation **out)
{
    *out = wg_context_allocation_at(address);
    if (!*out)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the pointer is to no managed memory");
    if (!wg_allocation_is_managed(*out))
        return wg_call_fail_with(*out, WG_CUDA_INVALID_VALUE, "needs managed memory, not");
    return WG_CUDA_SUCCESS;
}

/* Hardware deals in whole pages, and so lets a range run on to the end of the last. */
int wg_managed_range_find(uint64_t address, size_t size, struct wg_managed_range *out)
{
    *out = (struct wg_managed_range){.address = address, .size = size};
    WG_CUDA_TRY(find_managed(address, &out->allocation));
    const struct wg_allocation *allocation = out->allocation;
    uint64_t end = allocation->address + allocation->size;
    if (!size || size > wg_align_up(end, WG_ADVICE_PAGE) - address)
        return wg_call_fail_with(allocation, WG_CUDA_INVALID_VALUE,
                                 "the range is %zu bytes from offset %" PRIu64 " of", size,
                                 address - allocation->address);
    return WG_CUDA_SUCCESS;
}

static struct wg_mem_location location_of(int device)
{
    return (struct wg_mem_location){device == WG_CPU_DEVICE ? WG_LOCATION_HOST : WG_LOCATION_DEVICE,
                                    device};
}

/* The host's id is ignored. */
static struct wg_mem_location as_told_back(struct wg_mem_location location)
{
    return location.type == WG_LOCATION_HOST ? location_of(WG_CPU_DEVICE) : location;
}

static int check_location(struct wg_mem_location location, int device_error)
{
    if (location.type < WG_LOCATION_DEVICE || location.type > WG_LOCATION_NEAREST_NUMA)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%d is no type of location", location.type);
    if (location.type == WG_LOCATION_DEVICE && location.id != 0)
        return wg_call_fail(device_error, "the location is device %d; there is only device 0",
                            location.id);
    return WG_CUDA_SUCCESS;
}

static int advise(uint64_t address, size_t size, int advice, struct wg_mem_location location,
                  int device_error)
{
    struct wg_managed_range range;
    WG_CUDA_TRY(wg_call_begin("cudaMemAdvise"));
    WG_CUDA_TRY(wg_capture_check_unsafe());
    WG_CUDA_TRY(wg_managed_range_find(address, size, &range));
    if (advice < WG_ADVICE_READ_MOSTLY || advice > WG_ADVICE_NOT_ACCESSED_BY)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%d is no cudaMemoryAdvise", advice);
    if (advice == WG_ADVICE_PREFERRED_LOCATION || advice >= WG_ADVICE_ACCESSED_BY)
        WG_CUDA_TRY(check_location(location, device_error));
    wg_advice_note(range, (enum wg_advice)advice, as_told_back(location));
    return WG_CUDA_SUCCESS;
}

int wg_cuda_mem_advise(uint64_t address, size_t size, int advice, struct wg_mem_location location)
{
    return advise(address, size, advice, location, WG_CUDA_INVALID_VALUE);
}

int wg_cuda_mem_advise_12(uint64_t address, size_t size, int advice, int device)
{
    return advise(address, size, advice, location_of(device), WG_CUDA_INVALID_DEVICE);
}

static int prefetch(uint64_t address, size_t size, struct wg_mem_location location)
{
    struct wg_managed_range range;
    WG_CUDA_TRY(check_location(location, WG_CUDA_INVALID_DEVICE));
    WG_CUDA_TRY(wg_managed_range_find(address, size, &range));
    wg_advice_note(range, WG_ADVICE_PREFETCHED, location);
    return WG_CUDA_SUCCESS;
}

int wg_cuda_mem_prefetch(uint64_t address, size_t size, struct wg_mem_location location,
                         unsigned flags, void *stream)
{
    struct wg_order order;
    WG_CUDA_TRY(wg_call_begin("cudaMemPrefetchAsync"));
    WG_CUDA_TRY(wg_order_of_stream(stream, &order));
    WG_CUDA_TRY(wg_call_check_flags(flags, 0));
    WG_CUDA_TRY(prefetch(address, size, as_told_back(location)));
    wg_stream_pass(order);
    return WG_CUDA_SUCCESS;
}

int wg_cuda_mem_prefetch_12(uint64_t address, size_t size, int device, void *stream)
{
    return wg_cuda_mem_prefetch(address, size, location_of(device), 0, stream);
}

/* Discarded memory may hold anything, and so may keep what it has. */
int wg_cuda_discard_batch(const uint64_t *addresses, const size_t *sizes, size_t count,
                          uint64_t flags, void *stream)
{
    struct wg_order order;
    struct wg_managed_range range;
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_order_of_stream(stream, &order));
    WG_CUDA_TRY(wg_call_check_flags((unsigned)flags, 0));
    if (order.stream == WG_STREAM_LEGACY)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "a batch cannot be in the legacy stream");
    if (!count || !addresses || !sizes)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the batch has no ranges");
    for (size_t i = 0; i < count; i++)
        WG_CUDA_TRY(wg_managed_range_find(addresses[i], sizes[i], &range));
    wg_stream_pass(order);
    return WG_CUDA_SUCCESS;
}

/* Each location is for the ranges from its index in `firsts` up to the next. */
int wg_cuda_prefetch_batch(const uint64_t *addresses, const size_t *sizes, size_t count,
                           const struct wg_mem_location *locations, const size_t *firsts,
                           size_t location_count, uint64_t flags, void *stream)
{
    WG_CUDA_TRY(wg_cuda_discard_batch(addresses, sizes, count, flags, stream));
    if (!location_count || !locations || !firsts || *firsts)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the first range has no location");
    for (size_t n = 0; n < location_count; n++) {
        size_t end = n + 1 < location_count ? firsts[n + 1] : count;
        if (end <= firsts[n] || end > count)
            return wg_call_fail(WG_CUDA_INVALID_VALUE,
                                "the indices of the locations do not rise within the batch");
        for (size_t i = firsts[n]; i < end; i++)
            WG_CUDA_TRY(prefetch(addresses[i], sizes[i], locations[n]));
    }
    return WG_CUDA_SUCCESS;
}

int wg_cuda_stream_attach_mem(void *stream, uint64_t address, size_t size, unsigned flags)
{
    struct wg_order order;
    const struct wg_allocation *allocation;
    WG_CUDA_TRY(wg_call_begin("cudaStreamAttachMemAsync"));
    WG_CUDA_TRY(wg_order_of_stream(stream, &order));
    WG_CUDA_TRY(wg_capture_check_unsafe());
    WG_CUDA_TRY(find_managed(address, &allocation));
    if (address != allocation->address || (size && size != allocation->size))
        return wg_call_fail_with(allocation, WG_CUDA_INVALID_VALUE, "can only attach the whole of");
    if (flags != WG_ATTACH_GLOBAL && flags != WG_ATTACH_HOST && flags != WG_ATTACH_SINGLE)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%u is no way to attach memory", flags);
    if (flags == WG_ATTACH_SINGLE && order.stream == WG_STREAM_LEGACY)
        return wg_call_fail(WG_CUDA_INVALID_VALUE,
                            "memory cannot be attached to the legacy stream");
    wg_stream_pass(order);
    return WG_CUDA_SUCCESS;
}
