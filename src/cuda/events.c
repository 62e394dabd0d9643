/* The runtime API: events. */
#include "cuda/call.h"
#include "cuda/current.h"
#include "cuda/graph/capture.h"
#include "cuda/runtime.h"
#include "cuda/stream.h"

enum {
    BLOCKING_SYNC = 1,
    DISABLE_TIMING = 2,
    INTERPROCESS = 4,
    EXTERNAL = 1, /* of a record or a wait, in a capture */
};

static int create(const char *function, void **event, unsigned flags)
{
    WG_CUDA_TRY(wg_call_begin(function));
    WG_CUDA_TRY(wg_call_require_result(event));
    WG_CUDA_TRY(wg_call_check_flags(flags, BLOCKING_SYNC | DISABLE_TIMING | INTERPROCESS));
    union wg_resource resource = {.event.is_timed = !(flags & DISABLE_TIMING)};
    if (flags & INTERPROCESS && resource.event.is_timed)
        return wg_call_fail(WG_CUDA_INVALID_VALUE,
                            "cudaEventInterprocess needs cudaEventDisableTiming");
    *event = wg_handle_create(WG_HANDLE_EVENT, &resource);
    return WG_CUDA_SUCCESS;
}

int wg_cuda_event_create(void **event)
{
    return create("cudaEventCreate", event, 0);
}

int wg_cuda_event_create_with_flags(void **event, unsigned flags)
{
    return create("cudaEventCreateWithFlags", event, flags);
}

int wg_cuda_event_destroy(void *event)
{
    WG_CUDA_TRY(wg_call_begin("cudaEventDestroy"));
    return wg_handle_destroy(WG_HANDLE_EVENT, event);
}

static int find(const void *event, struct wg_event **out)
{
    union wg_resource *resource;
    WG_CUDA_TRY(wg_handle_find(WG_HANDLE_EVENT, event, &resource));
    *out = &resource->event;
    return WG_CUDA_SUCCESS;
}

static int begin_with_event(const char *function, const void *event, struct wg_event **out)
{
    WG_CUDA_TRY(wg_call_begin(function));
    return find(event, out);
}

static int check_capture_flags(unsigned flags, struct wg_order order)
{
    WG_CUDA_TRY(wg_call_check_flags(flags, EXTERNAL));
    if (flags && !order.is_captured)
        return wg_call_fail(WG_CUDA_ILLEGAL_STATE,
                            "its flag is for a stream that is being captured");
    return WG_CUDA_SUCCESS;
}

static int check_context(const void *event, const struct wg_tenant *tenant)
{
    if (wg_handle_tenant(event) != tenant)
        return wg_call_fail(WG_CUDA_INVALID_HANDLE, "the event is of another context");
    return WG_CUDA_SUCCESS;
}

static int record(const char *function, const void *handle, const void *stream, unsigned flags)
{
    struct wg_event *event;
    struct wg_order order;
    WG_CUDA_TRY(begin_with_event(function, handle, &event));
    WG_CUDA_TRY(wg_stream_find_for_work(stream, &order));
    WG_CUDA_TRY(check_capture_flags(flags, order));
    WG_CUDA_TRY(check_context(handle, wg_tenant_of_stream(stream)));
    if (order.is_captured)
        return flags ? wg_capture_event_node(order, WG_NODE_RECORD, handle)
                     : wg_capture_record(order, handle);
    struct wg_operation operation = wg_event_renew(handle, event);
    event->ticket = wg_queue_submit(order, &operation);
    return WG_CUDA_SUCCESS;
}

int wg_cuda_event_record(void *event, void *stream)
{
    return record("cudaEventRecord", event, stream, 0);
}

int wg_cuda_event_record_with_flags(void *event, void *stream, unsigned flags)
{
    return record("cudaEventRecordWithFlags", event, stream, flags);
}

static struct wg_order after(const struct wg_event *event)
{
    return (struct wg_order){.ticket = event->ticket};
}

static int begin_with_outcome(const char *function, const void *event, struct wg_event **out)
{
    WG_CUDA_TRY(wg_call_begin_anywhere(function));
    WG_CUDA_TRY(find(event, out));
    WG_CUDA_TRY(wg_capture_check_event(*out, true));
    return wg_capture_check_unsafe();
}

int wg_cuda_event_query(void *event)
{
    struct wg_event *found;
    WG_CUDA_TRY(begin_with_outcome("cudaEventQuery", event, &found));
    return wg_queue_query(after(found));
}

int wg_cuda_event_synchronize(void *event)
{
    struct wg_event *found;
    WG_CUDA_TRY(begin_with_outcome("cudaEventSynchronize", event, &found));
    return wg_queue_wait(after(found));
}

int wg_cuda_stream_wait_event(void *stream, void *event, unsigned flags)
{
    struct wg_event *found;
    struct wg_order order;
    WG_CUDA_TRY(begin_with_event("cudaStreamWaitEvent", event, &found));
    WG_CUDA_TRY(wg_stream_find_for_work(stream, &order));
    WG_CUDA_TRY(check_capture_flags(flags, order));
    if (flags)
        return wg_capture_event_node(order, WG_NODE_WAIT, event);
    if (order.is_captured || found->capture)
        return wg_capture_wait(order, event, found);
    order.ticket = found->ticket;
    if (order.ticket)
        wg_stream_pass(order);
    return WG_CUDA_SUCCESS;
}

static int find_timed(const void *handle, const char *which, struct wg_event **out)
{
    WG_CUDA_TRY(find(handle, out));
    WG_CUDA_TRY(wg_capture_check_event(*out, false));
    if (!(*out)->is_timed)
        return wg_call_fail(WG_CUDA_INVALID_HANDLE, "the %s event has cudaEventDisableTiming",
                            which);
    if (!(*out)->ticket)
        return wg_call_fail(WG_CUDA_INVALID_HANDLE, "the %s event was never recorded", which);
    return WG_CUDA_SUCCESS;
}

int wg_cuda_event_elapsed_time(float *milliseconds, void *start, void *end)
{
    struct wg_event *first, *second;
    WG_CUDA_TRY(wg_call_begin_anywhere("cudaEventElapsedTime"));
    if (wg_call()->api == WG_API_RUNTIME_12)
        WG_CUDA_TRY(wg_call_check_thread());
    WG_CUDA_TRY(find_timed(start, "first", &first));
    WG_CUDA_TRY(find_timed(end, "second", &second));
    WG_CUDA_TRY(wg_call_require_result(milliseconds));
    WG_CUDA_TRY(check_context(end, wg_handle_tenant(start)));
    WG_CUDA_TRY(wg_queue_query(after(first)));
    WG_CUDA_TRY(wg_queue_query(after(second)));
    *milliseconds = (float)((double)(int64_t)(second->time - first->time) / 1e6);
    return WG_CUDA_SUCCESS;
}

static int begin_with_context(const void *context, const void *event, struct wg_tenant **tenant,
                              struct wg_event **out)
{
    WG_CUDA_TRY(begin_with_event(NULL, event, out));
    WG_CUDA_TRY(wg_tenant_find(context, tenant));
    return wg_capture_check_none();
}

/* All contexts share the one device, so this event comes after the work of all. */
int wg_cu_context_record_event(void *context, void *event)
{
    struct wg_event *found;
    struct wg_tenant *tenant;
    WG_CUDA_TRY(begin_with_context(context, event, &tenant, &found));
    WG_CUDA_TRY(check_context(event, tenant));
    struct wg_operation operation = wg_event_renew(event, found);
    found->ticket = wg_queue_submit(WG_AFTER_ALL, &operation);
    return WG_CUDA_SUCCESS;
}

int wg_cu_context_wait_event(void *context, void *event)
{
    struct wg_event *found;
    struct wg_tenant *tenant;
    WG_CUDA_TRY(begin_with_context(context, event, &tenant, &found));
    WG_CUDA_TRY(wg_capture_check_event(found, false));
    wg_stream_pass((struct wg_order){.stream = WG_STREAM_AHEAD_OF_ALL, .ticket = found->ticket});
    return WG_CUDA_SUCCESS;
}
