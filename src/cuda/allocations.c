/* The runtime API: allocating and freeing. */
#include "cuda/call.h"
#include "cuda/context.h"
#include "cuda/current.h"
#include "cuda/driver/calls.h"
#include "cuda/errors.h"
#include "cuda/graph/capture.h"
#include "cuda/runtime.h"
#include "cuda/stream.h"
#include "device/trace.h"

enum {
    PITCH_UNIT = 512,
    KNOWN_HOST_ALLOC_FLAGS = 0x7,
    KNOWN_REGISTER_FLAGS = 0xf,
    REGISTER_IO_MEMORY = 0x4,
    REGISTER_READ_ONLY = 0x8,
};

static int allocate(enum wg_memory_kind kind, size_t size, unsigned flags, uint64_t *address)
{
    WG_CUDA_TRY(wg_call_require_result(address));
    *address = 0;
    if (!size && wg_call_is_driver() && kind != WG_MEMORY_PINNED)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the driver allocates no 0 bytes");
    if (!size)
        return WG_CUDA_SUCCESS;
    WG_CUDA_TRY(wg_capture_check_unsafe());
    struct wg_allocation request = {.kind = kind,
                                    .size = size,
                                    .flags = flags,
                                    .owner = wg_current_owner(),
                                    .allocated = wg_trace_host()};
    const struct wg_allocation *allocation = wg_memory_allocate(wg_context()->memory, &request);
    if (!allocation)
        return wg_call_answer(WG_CUDA_OUT_OF_MEMORY);
    *address = allocation->address;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_malloc(uint64_t *address, size_t size)
{
    WG_CUDA_TRY(wg_call_begin("cudaMalloc"));
    return allocate(WG_MEMORY_DEVICE, size, 0, address);
}

static int allocate_rows(struct wg_extent extent, uint64_t *address, size_t *pitch)
{
    size_t row = wg_align_up(extent.width, PITCH_UNIT), size;
    if (row < extent.width || __builtin_mul_overflow(row, extent.height, &size) ||
        __builtin_mul_overflow(size, extent.depth, &size))
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%zu x %zu x %zu bytes do not fit in 64 bits",
                            extent.width, extent.height, extent.depth);
    *pitch = size ? row : 0;
    return allocate(WG_MEMORY_DEVICE, size, 0, address);
}

int wg_cuda_malloc_pitch(uint64_t *address, size_t *pitch, size_t width, size_t height)
{
    WG_CUDA_TRY(wg_call_begin("cudaMallocPitch"));
    WG_CUDA_TRY(wg_call_require(pitch, "the pointer for the pitch"));
    return allocate_rows((struct wg_extent){width, height, 1}, address, pitch);
}

int wg_cu_alloc_pitch(uint64_t *address, size_t *pitch, size_t width, size_t height,
                      unsigned element_size)
{
    wg_call_name(NULL);
    if (element_size != 4 && element_size != 8 && element_size != 16)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "elements are of 4, 8 or 16 bytes, not %u",
                            element_size);
    return wg_cuda_malloc_pitch(address, pitch, width, height);
}

int wg_cuda_malloc_3d(struct wg_pitched_pointer *pointer, struct wg_extent extent)
{
    WG_CUDA_TRY(wg_call_begin("cudaMalloc3D"));
    WG_CUDA_TRY(wg_call_require_result(pointer));
    pointer->width = extent.width;
    pointer->height = extent.height;
    return allocate_rows(extent, &pointer->address, &pointer->pitch);
}

int wg_cuda_malloc_managed(uint64_t *address, size_t size, unsigned flags)
{
    WG_CUDA_TRY(wg_call_begin("cudaMallocManaged"));
    if (flags != WG_ATTACH_GLOBAL && flags != WG_ATTACH_HOST)
        return wg_call_fail(WG_CUDA_INVALID_VALUE,
                            "the flags are %u, not cudaMemAttachGlobal or cudaMemAttachHost",
                            flags);
    return allocate(WG_MEMORY_MANAGED, size, flags, address);
}

int wg_cuda_malloc_host(uint64_t *address, size_t size)
{
    WG_CUDA_TRY(wg_call_begin("cudaMallocHost"));
    return allocate(WG_MEMORY_PINNED, size, 0, address);
}

int wg_cuda_host_alloc(uint64_t *address, size_t size, unsigned flags)
{
    WG_CUDA_TRY(wg_call_begin("cudaHostAlloc"));
    WG_CUDA_TRY(wg_call_check_flags(flags, KNOWN_HOST_ALLOC_FLAGS));
    return allocate(WG_MEMORY_PINNED, size, flags, address);
}

int wg_cuda_host_register(uint64_t address, size_t size, unsigned flags)
{
    WG_CUDA_TRY(wg_call_begin("cudaHostRegister"));
    WG_CUDA_TRY(wg_call_check_flags(flags, KNOWN_REGISTER_FLAGS));
    WG_CUDA_TRY(wg_capture_check_unsafe());
    if (flags & REGISTER_IO_MEMORY)
        wg_call_refuse("cudaHostRegisterIoMemory is not supported");
    struct wg_memory *memory = wg_context()->memory;
    const struct wg_allocation *holder = wg_context_allocation_at(address);
    if (holder ? holder->kind != WG_MEMORY_REGISTERED : wg_memory_is_name(memory, address))
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the memory came from CUDA, not from the host");
    if (!wg_host_is_mapped(address, size))
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the program has no %zu bytes at that address",
                            size);
    bool is_read_only = flags & REGISTER_READ_ONLY;
    if (!is_read_only &&
        (wg_host_is_read_only(address) || wg_host_is_read_only(address + size - 1)))
        return wg_call_fail(WG_CUDA_INVALID_VALUE,
                            "the memory is read-only, and needs cudaHostRegisterReadOnly");
    struct wg_allocation request = {.kind = WG_MEMORY_REGISTERED,
                                    .address = address,
                                    .size = size,
                                    .flags = flags & ~REGISTER_READ_ONLY,
                                    .is_read_only = is_read_only,
                                    .owner = wg_current_owner(),
                                    .allocated = wg_trace_host()};
    return wg_call_answer(wg_memory_allocate(memory, &request) ? 0 : WG_CUDA_ALREADY_REGISTERED);
}

static struct wg_bad_free describe_free(uint64_t address)
{
    return (struct wg_bad_free){.origin.trace = wg_trace_host(),
                                .function = wg_call()->function,
                                .address = address,
                                .allocation = wg_memory_find(wg_context()->memory, address),
                                .error = wg_error_of_call(WG_CUDA_INVALID_VALUE)};
}

/* `kinds` has a bit for each kind that the call frees. A pool's memory counts as the device's. */
static bool can_free(const struct wg_bad_free *request, unsigned kinds)
{
    const struct wg_allocation *allocation = request->allocation;
    return allocation && allocation->storage && allocation->address == request->address &&
           kinds & 1U << (allocation->usage ? WG_MEMORY_DEVICE : allocation->kind);
}

static int fail_free(const struct wg_bad_free *request)
{
    const struct wg_observers *observers = wg_context()->observers;
    if (!WG_IS_OBSERVED(observers, bad_free))
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the pointer is not one that it can free");
    WG_NOTIFY(observers, bad_free, request);
    return wg_call_answer(WG_CUDA_INVALID_VALUE);
}

/* As on hardware, a free waits for the whole device, unless the memory is a pool's or a graph's. */
static int free_now(const char *function, uint64_t address, unsigned kinds)
{
    WG_CUDA_TRY(wg_call_begin(function));
    WG_CUDA_TRY(wg_capture_check_unsafe());
    if (!address)
        return WG_CUDA_SUCCESS;
    const struct wg_allocation *allocation = wg_context_allocation_at(address);
    if (!allocation || !allocation->usage)
        WG_CUDA_TRY(wg_queue_wait(WG_AFTER_ALL));
    struct wg_bad_free request = describe_free(address);
    if (!can_free(&request, kinds) || !wg_context_free(request.allocation, request.origin.trace))
        return fail_free(&request);
    return WG_CUDA_SUCCESS;
}

int wg_cuda_free(uint64_t address)
{
    return free_now("cudaFree", address, 1U << WG_MEMORY_DEVICE | 1U << WG_MEMORY_MANAGED);
}

int wg_cuda_free_host(uint64_t address)
{
    return free_now("cudaFreeHost", address, 1U << WG_MEMORY_PINNED);
}

int wg_cuda_free_async(uint64_t address, void *stream)
{
    struct wg_order order;
    WG_CUDA_TRY(wg_call_begin("cudaFreeAsync"));
    WG_CUDA_TRY(wg_stream_find_for_work(stream, &order));
    if (order.is_captured)
        return address ? wg_capture_free(order, address) : WG_CUDA_SUCCESS;
    WG_CUDA_TRY(wg_capture_check_unsafe());
    if (!address)
        return WG_CUDA_SUCCESS;
    struct wg_bad_free request = describe_free(address);
    if (can_free(&request, 1U << WG_MEMORY_MANAGED))
        return wg_call_fail_with(request.allocation, WG_CUDA_NOT_SUPPORTED, "only cudaFree frees");
    if (!can_free(&request, 1U << WG_MEMORY_DEVICE))
        return fail_free(&request);
    /* On hardware, what is allocated later in the stream takes its place. */
    wg_memory_write_off(wg_context()->memory, request.allocation);
    wg_queue_submit(order, &(struct wg_operation){.kind = WG_OPERATION_FREE, .free = request});
    return WG_CUDA_SUCCESS;
}

int wg_cuda_host_unregister(uint64_t address)
{
    WG_CUDA_TRY(wg_call_begin("cudaHostUnregister"));
    WG_CUDA_TRY(wg_call_require((const void *)address, "the pointer"));
    WG_CUDA_TRY(wg_capture_check_unsafe());
    WG_CUDA_TRY(wg_queue_wait(WG_AFTER_ALL));
    const struct wg_allocation *allocation = wg_context_allocation_at(address);
    if (!allocation)
        return wg_call_fail(WG_CUDA_NOT_REGISTERED, "the memory is not registered");
    if (allocation->kind != WG_MEMORY_REGISTERED || allocation->address != address)
        return wg_call_fail_with(allocation, WG_CUDA_INVALID_VALUE,
                                 "the pointer was not registered, but is in");
    wg_context_free(allocation, wg_trace_host());
    return WG_CUDA_SUCCESS;
}
