#include "cuda/operation.h"

#include "base/alloc.h"
#include "cuda/context.h"
#include "cuda/handle.h"
#include "cuda/nested/family.h"
#include "device/shadow.h"
#include "device/trace.h"
#include "device/transfer.h"
#include "events/channel.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

uint64_t wg_operation_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static int error_of(enum wg_outcome outcome)
{
    switch (outcome) {
    case WG_ILLEGAL_ADDRESS:
        return WG_CUDA_ILLEGAL_ADDRESS;
    case WG_MISALIGNED_ADDRESS:
        return WG_CUDA_MISALIGNED_ADDRESS;
    case WG_ASSERTED:
        return WG_CUDA_ASSERT;
    case WG_TRAPPED:
    case WG_DEADLOCKED:
        return WG_CUDA_LAUNCH_FAILURE;
    default:
        return WG_CUDA_SUCCESS;
    }
}

static enum wg_outcome run_grid(struct wg_context *context, struct wg_operation *operation,
                                uint64_t ticket)
{
    if (!operation->launch.grid) {
        wg_channel_count_launches(1);
        wg_family_begin(operation, ticket);
        operation->launch.record.standing = &operation->standing;
        operation->launch.grid =
            wg_grid_create(context->engine, operation->launch.kernel, &operation->launch.record);
    }
    wg_context_use_memory();
    enum wg_outcome outcome = wg_grid_run(operation->launch.grid);
    wg_context_end_use();
    if (outcome == WG_REFUSED) {
        const struct wg_stop_event *refusal = wg_grid_refusal(operation->launch.grid);
        wg_module_announce(refusal->module);
        wg_channel_stop(refusal);
    }
    int none = WG_CUDA_SUCCESS;
    atomic_compare_exchange_strong(&context->fault, &none, error_of(outcome));
    return outcome;
}

static enum wg_step run_launch(struct wg_context *context, struct wg_operation *operation,
                               uint64_t ticket)
{
    if (!context->fault && run_grid(context, operation, ticket) == WG_PARKED)
        return WG_STEP_PARKED;
    wg_family_end(operation);
    if (operation->launch.grid)
        wg_grid_destroy(operation->launch.grid);
    free((void *)operation->launch.record.parameters.data);
    return WG_STEP_DONE;
}

void wg_region_report_freed(const struct wg_region *region, enum wg_access_mode mode,
                            const struct wg_trace *trace)
{
    wg_announce_freed_side(wg_context()->observers, trace, mode, region->allocation,
                           region->address, region->span);
}

/* Where the side that is read, or written, is stored. NULL if it was freed since the call. */
static uint8_t *storage_of(const struct wg_transfer *transfer, enum wg_access_mode mode)
{
    const struct wg_region *region = mode == WG_READ ? &transfer->from : &transfer->to;
    if (!region->allocation)
        return (uint8_t *)region->address;
    uint8_t *storage = wg_allocation_storage(region->allocation, region->address, region->span);
    if (!storage)
        wg_region_report_freed(region, mode, transfer->trace ? transfer->trace : wg_trace_host());
    return storage;
}

static uint64_t row_offset(const struct wg_region *region, uint64_t y, uint64_t z)
{
    return z * region->slice_pitch + y * region->row_pitch;
}

static void fill_row(uint8_t *row, const struct wg_transfer *transfer)
{
    size_t filled = transfer->element_size;
    if (filled <= 1) {
        memset(row, transfer->value, transfer->width);
        return;
    }
    memcpy(row, &transfer->value, filled);
    for (; filled < transfer->width; filled *= 2)
        memcpy(row + filled, row, WG_MIN(filled, transfer->width - filled));
}

/* False if a side was freed. */
static bool move_rows(const struct wg_transfer *transfer, bool is_copy)
{
    uint8_t *to = storage_of(transfer, WG_WRITE);
    const uint8_t *from = storage_of(transfer, WG_READ);
    if (!to || (is_copy && !from))
        return false;
    for (uint64_t z = 0; z < transfer->depth; z++) {
        for (uint64_t y = 0; y < transfer->height; y++) {
            uint8_t *row = to + row_offset(&transfer->to, y, z);
            if (is_copy)
                memmove(row, from + row_offset(&transfer->from, y, z), transfer->width);
            else
                fill_row(row, transfer);
        }
    }
    return true;
}

static struct wg_watched_side side_of(const struct wg_region *region)
{
    const struct wg_allocation *allocation = region->allocation;
    return (struct wg_watched_side){allocation,
                                    allocation ? region->address - allocation->address : 0,
                                    region->row_pitch, region->slice_pitch};
}

static void tell_checks(const struct wg_context *context, const struct wg_operation *operation)
{
    const struct wg_transfer *transfer = &operation->transfer;
    struct wg_watched_transfer watched = {
        .to = side_of(&transfer->to),
        .from = side_of(&transfer->from),
        .width = transfer->width,
        .height = transfer->height,
        .depth = transfer->depth,
        .standing = &operation->standing,
        .observers = context->observers,
        .trace = transfer->trace,
        .may_be_overtaken = !transfer->is_awaited && context->has_concurrency,
    };
    wg_engine_watch_transfer(context->engine, &watched);
    for (uint64_t z = 0; watched.to.allocation && z < transfer->depth; z++)
        for (uint64_t y = 0; y < transfer->height; y++)
            wg_shadow_copy(
                context->memory, watched.to.allocation,
                watched.to.offset + row_offset(&transfer->to, y, z), watched.from.allocation,
                watched.from.offset + row_offset(&transfer->from, y, z), transfer->width);
}

static void run_transfer(const struct wg_context *context, struct wg_operation *operation)
{
    if (!context->fault) {
        wg_context_use_memory();
        if (move_rows(&operation->transfer, operation->kind == WG_OPERATION_COPY))
            tell_checks(context, operation);
        else
            wg_shadow_excuse(operation->transfer.to.allocation);
        wg_context_end_use();
    }
    free(operation->transfer.staged);
}

void wg_operation_defer(struct wg_operation *operation)
{
    if (operation->kind != WG_OPERATION_COPY && operation->kind != WG_OPERATION_MEMSET)
        return;
    struct wg_transfer *transfer = &operation->transfer;
    transfer->trace = wg_trace_host();
    /* A copy into the program's own memory makes its caller wait anyway. */
    if (operation->kind != WG_OPERATION_COPY || transfer->from.allocation ||
        !transfer->to.allocation)
        return;
    struct wg_transfer packing = *transfer;
    uint64_t slice = transfer->width * transfer->height;
    transfer->staged = wg_alloc(transfer->depth, slice);
    packing.to = (struct wg_region){
        .address = (uint64_t)transfer->staged, .row_pitch = transfer->width, .slice_pitch = slice};
    move_rows(&packing, true);
    transfer->from = packing.to;
}

/* Work of another stream that has run already may still be running on a GPU. */
static void check_free(const struct wg_context *context, const struct wg_operation *operation)
{
    const struct wg_allocation *allocation = operation->free.allocation;
    wg_context_use_memory();
    if (allocation->storage) {
        struct wg_watched_transfer watched = {
            .to.allocation = allocation,
            .width = allocation->size,
            .height = 1,
            .depth = 1,
            .standing = &operation->standing,
            .observers = context->observers,
            .trace = operation->free.origin.trace,
            .is_free = true,
        };
        wg_engine_watch_transfer(context->engine, &watched);
    }
    wg_context_end_use();
}

static void run_free(const struct wg_context *context, const struct wg_operation *operation)
{
    if (!context->fault)
        check_free(context, operation);
    if (!wg_context_free(operation->free.allocation, operation->free.origin.trace))
        WG_NOTIFY(context->observers, bad_free, &operation->free);
}

static void run_record(const struct wg_operation *operation)
{
    union wg_resource *resource = wg_handle_peek(WG_HANDLE_EVENT, operation->record.event);
    if (resource && resource->event.record_count == operation->record.number)
        resource->event.time = wg_operation_clock();
}

enum wg_step wg_operation_run(struct wg_operation *operation, uint64_t ticket)
{
    struct wg_context *context = wg_context();
    switch (operation->kind) {
    case WG_OPERATION_LAUNCH:
        return run_launch(context, operation, ticket);
    case WG_OPERATION_COPY:
    case WG_OPERATION_MEMSET:
        run_transfer(context, operation);
        break;
    case WG_OPERATION_FREE:
        run_free(context, operation);
        break;
    case WG_OPERATION_RECORD:
        run_record(operation);
        break;
    case WG_OPERATION_OWN:
        return operation->own.run(operation->own.data, ticket);
    case WG_OPERATION_WAIT:
        break;
    case WG_OPERATION_HOST:
        wg_engine_forget_accesses(context->engine); /* it may tell the host how far its stream is */
        if (!operation->host.function)
            operation->host.callback(operation->host.stream, context->fault, operation->host.data);
        else if (!context->fault)
            operation->host.function(operation->host.data);
        break;
    }
    return WG_STEP_DONE;
}
