#include "cuda/transfer.h"

#include "cuda/call.h"
#include "cuda/context.h"
#include "cuda/current.h"
#include "cuda/graph/capture.h"
#include "cuda/stream.h"
#include "device/shadow.h"
#include "device/trace.h"
#include "device/transfer.h"

#include <inttypes.h>
#include <stdio.h>

enum use {
    SAID_TO_BE_DEVICE = 1,
    FOR_GRAPH = 2,
};

/* UINT64_MAX if it is more than that. */
static uint64_t span_of(const struct wg_transfer *transfer, const struct wg_region *region)
{
    uint64_t rows, slices, span;
    if (__builtin_mul_overflow(transfer->height - 1, region->row_pitch, &rows) ||
        __builtin_mul_overflow(transfer->depth - 1, region->slice_pitch, &slices) ||
        __builtin_add_overflow(rows, slices, &span) ||
        __builtin_add_overflow(span, transfer->width, &span))
        return UINT64_MAX;
    return span;
}

static int fail_as_freed(const struct wg_side *side, const struct wg_region *region)
{
    if (!WG_IS_OBSERVED(wg_context()->observers, bad_access))
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the %s was freed", side->noun);
    wg_region_report_freed(region, side->mode, wg_trace_host());
    return wg_call_answer(WG_CUDA_INVALID_VALUE);
}

static int fail_as_outside(const struct wg_side *side, const struct wg_region *region)
{
    struct wg_error why;
    wg_describe_overrun(side, region->allocation, region->address, region->span, &why);
    return wg_call_fail_with(region->allocation, WG_CUDA_INVALID_VALUE, "%s", why.message);
}

static int check_own_memory(const struct wg_side *side, const struct wg_region *region,
                            bool is_said_to_be_device)
{
    if (!region->address)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the %s is NULL", side->noun);
    if (is_said_to_be_device)
        return wg_call_fail(WG_CUDA_INVALID_VALUE,
                            "the %s must be on the device, but is no memory that CUDA allocated",
                            side->noun);
    if (region->span > INT64_MAX)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the %s cannot be %" PRIu64 " bytes long",
                            side->noun, region->span);
    /* Hardware crashes here. Between rows there may be anything. */
    if (!region->row_pitch && !wg_host_is_mapped(region->address, region->span))
        return wg_call_fail(WG_CUDA_INVALID_VALUE,
                            "the program has no %" PRIu64 " byte%s at the %s", region->span,
                            wg_plural(region->span), side->noun);
    return WG_CUDA_SUCCESS;
}

/* Hardware goes by what a pointer is, but the program's own memory cannot pass for the device's. */
static int resolve(const struct wg_side *side, const struct wg_transfer *transfer, unsigned use,
                   struct wg_region *region)
{
    struct wg_memory *memory = wg_context()->memory;
    region->span = span_of(transfer, region);
    const struct wg_allocation *allocation = wg_context_allocation_at(region->address);
    if (!allocation && !wg_memory_is_name(memory, region->address))
        return check_own_memory(side, region, use & SAID_TO_BE_DEVICE);
    if (!allocation)
        allocation = wg_memory_find(memory, region->address);
    if (!allocation)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the %s is in no allocation", side->noun);

    region->allocation = allocation;
    if (!allocation->storage && !(use & FOR_GRAPH && allocation->holds))
        return fail_as_freed(side, region);
    if (!wg_allocation_spans(allocation, region->address, region->span))
        return fail_as_outside(side, region);
    if (allocation->is_read_only && side->mode == WG_WRITE)
        return wg_call_fail_with(allocation, WG_CUDA_INVALID_VALUE, "the device may only read the");
    if (allocation->kind == WG_MEMORY_HEAP && side != &wg_fill_destination)
        return wg_call_fail_with(allocation, WG_CUDA_INVALID_VALUE, "only a kernel can copy %s",
                                 side->preposition);
    return WG_CUDA_SUCCESS;
}

static bool is_seen_by_host(const struct wg_region *region)
{
    return !region->allocation || wg_allocation_is_page_locked(region->allocation) ||
           wg_allocation_is_managed(region->allocation);
}

static int submit(struct wg_operation *operation, struct wg_order order, bool waits)
{
    if (order.is_captured)
        return wg_capture_operation(order, operation);
    operation->transfer.is_awaited = waits;
    uint64_t ticket = wg_queue_submit(order, operation);
    return waits ? wg_queue_wait((struct wg_order){.ticket = ticket}) : WG_CUDA_SUCCESS;
}

static int check_kind(int kind)
{
    if (kind < WG_HOST_TO_HOST || kind > WG_COPY_DEFAULT)
        return wg_call_fail(WG_CUDA_INVALID_DIRECTION, "%d is no cudaMemcpyKind", kind);
    return WG_CUDA_SUCCESS;
}

static int resolve_copy(struct wg_transfer transfer, int kind, unsigned use,
                        struct wg_operation *out)
{
    bool is_within_device = kind == WG_DEVICE_TO_DEVICE;
    unsigned from = is_within_device || kind == WG_DEVICE_TO_HOST ? SAID_TO_BE_DEVICE : 0;
    unsigned to = is_within_device || kind == WG_HOST_TO_DEVICE ? SAID_TO_BE_DEVICE : 0;
    WG_CUDA_TRY(resolve(&wg_copy_source, &transfer, use | from, &transfer.from));
    WG_CUDA_TRY(resolve(&wg_copy_destination, &transfer, use | to, &transfer.to));
    transfer.kind = kind;
    *out = (struct wg_operation){.kind = WG_OPERATION_COPY, .transfer = transfer};
    return WG_CUDA_SUCCESS;
}

static int resolve_memset(struct wg_transfer transfer, unsigned use, struct wg_operation *out)
{
    unsigned size = WG_MAX(transfer.element_size, 1);
    if (transfer.to.address % size || (transfer.height > 1 && transfer.to.row_pitch % size))
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "its rows are not aligned to %u bytes", size);
    WG_CUDA_TRY(resolve(&wg_fill_destination, &transfer, use | SAID_TO_BE_DEVICE, &transfer.to));
    *out = (struct wg_operation){.kind = WG_OPERATION_MEMSET, .transfer = transfer};
    return WG_CUDA_SUCCESS;
}

static int excuse_on_failure(const struct wg_transfer *transfer, int code)
{
    if (code)
        wg_shadow_excuse(wg_memory_find(wg_context()->memory, transfer->to.address));
    return code;
}

static int find_stream(struct wg_timing timing, struct wg_order *out)
{
    WG_CUDA_TRY(wg_stream_find_for_work(timing.stream, out));
    if (out->is_captured && (timing.is_synchronous || timing.is_between_peers))
        return wg_stream_fail_as_captured(*out);
    return WG_CUDA_SUCCESS;
}

/* Whether a call that is not asynchronous waits, because of this side. */
static bool makes_wait(const struct wg_region *region)
{
    return is_seen_by_host(region) || region->allocation->synchronises ||
           (wg_current() && wg_current()->flags & WG_CONTEXT_SYNCS_MEMOPS);
}

/* Managed memory is where the kind of copy says, and by default on the device. */
static bool is_on_host(const struct wg_region *region, int kind)
{
    return is_seen_by_host(region) &&
           (!region->allocation || !wg_allocation_is_managed(region->allocation) ||
            kind == WG_HOST_TO_HOST);
}

static bool copy_waits(const struct wg_transfer *copy, struct wg_timing timing)
{
    const struct wg_region *to = &copy->to, *from = &copy->from;
    if (timing.is_synchronous)
        return makes_wait(to) || makes_wait(from);
    /* Even an asynchronous copy waits, if it is into pageable memory or stays on the host. */
    if (!to->allocation || (is_on_host(to, copy->kind) && is_on_host(from, copy->kind)))
        return true;
    return timing.reads_at_once && from->allocation && is_seen_by_host(from);
}

int wg_transfer_copy(struct wg_transfer transfer, int kind, struct wg_timing timing)
{
    struct wg_order order;
    struct wg_operation operation;
    if (wg_transfer_is_empty(&transfer))
        return wg_stream_find(timing.stream, &order);
    WG_CUDA_TRY(check_kind(kind));
    WG_CUDA_TRY(find_stream(timing, &order));
    unsigned use = order.is_captured ? FOR_GRAPH : 0;
    WG_CUDA_TRY(excuse_on_failure(&transfer, resolve_copy(transfer, kind, use, &operation)));
    return submit(&operation, order, copy_waits(&operation.transfer, timing));
}

int wg_transfer_memset(struct wg_transfer transfer, struct wg_timing timing)
{
    struct wg_order order;
    struct wg_operation operation;
    if (wg_transfer_is_empty(&transfer))
        return wg_stream_find(timing.stream, &order);
    WG_CUDA_TRY(find_stream(timing, &order));
    unsigned use = order.is_captured ? FOR_GRAPH : 0;
    WG_CUDA_TRY(excuse_on_failure(&transfer, resolve_memset(transfer, use, &operation)));
    return submit(&operation, order, timing.is_synchronous && makes_wait(&operation.transfer.to));
}

static int check_filled(const struct wg_transfer *transfer)
{
    return wg_transfer_is_empty(transfer)
               ? wg_call_fail(WG_CUDA_INVALID_VALUE, "a node cannot have 0 bytes")
               : WG_CUDA_SUCCESS;
}

int wg_transfer_prepare_copy(struct wg_transfer transfer, int kind, struct wg_operation *out)
{
    WG_CUDA_TRY(check_kind(kind));
    WG_CUDA_TRY(check_filled(&transfer));
    return resolve_copy(transfer, kind, FOR_GRAPH, out);
}

int wg_transfer_prepare_memset(struct wg_transfer transfer, struct wg_operation *out)
{
    WG_CUDA_TRY(check_filled(&transfer));
    return resolve_memset(transfer, FOR_GRAPH, out);
}
