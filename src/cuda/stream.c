#include "cuda/stream.h"

#include "cuda/call.h"
#include "cuda/context.h"
#include "cuda/graph/capture.h"

int wg_stream_find(const void *stream, struct wg_order *out)
{
    static _Atomic uint64_t last_thread_stream = WG_STREAM_PER_THREAD;
    static _Thread_local uint64_t thread_stream;

    *out = (struct wg_order){.stream = (uint64_t)stream, .is_blocking = true};
    if (!stream)
        out->stream = wg_call()->is_per_thread ? WG_STREAM_PER_THREAD : WG_STREAM_LEGACY;
    if (out->stream != WG_STREAM_LEGACY)
        wg_context()->has_concurrency = true;
    if (out->stream > WG_STREAM_PER_THREAD) {
        union wg_resource *resource;
        WG_CUDA_TRY(wg_handle_find(WG_HANDLE_STREAM, stream, &resource));
        out->is_blocking = !resource->stream.is_non_blocking;
        return WG_CUDA_SUCCESS;
    }
    if (out->stream == WG_STREAM_PER_THREAD) {
        if (!thread_stream)
            thread_stream = ++last_thread_stream;
        out->stream = thread_stream;
    }
    return wg_call_require_context();
}

int wg_stream_find_for_work(const void *stream, struct wg_order *out)
{
    WG_CUDA_TRY(wg_stream_find(stream, out));
    return wg_capture_admit(out);
}

int wg_stream_fail_as_captured(struct wg_order order)
{
    wg_capture_spoil(order);
    return wg_call_fail(WG_CUDA_CAPTURE_UNSUPPORTED, "the stream is being captured");
}

int wg_order_of_stream(const void *stream, struct wg_order *out)
{
    int code = wg_stream_find_for_work(stream, out);
    if (!out->is_captured)
        return code;
    return wg_stream_fail_as_captured(*out);
}

void wg_stream_pass(struct wg_order order)
{
    wg_queue_submit(order, &(struct wg_operation){.kind = WG_OPERATION_WAIT});
}

int wg_stream_check_launch(const struct wg_launch_config *config)
{
    for (unsigned i = 0; i < config->attribute_count; i++) {
        union wg_resource *resource;
        WG_CUDA_TRY(wg_call_require(config->attributes, "the list of attributes"));
        WG_CUDA_TRY(wg_hints_check(&config->attributes[i]));
        if (!wg_attribute_names_event(&config->attributes[i]))
            continue;
        WG_CUDA_TRY(wg_handle_find(WG_HANDLE_EVENT, config->attributes[i].event, &resource));
        if (resource->event.is_timed)
            return wg_call_fail(WG_CUDA_NOT_SUPPORTED,
                                "a launch's event needs cudaEventDisableTiming");
    }
    return WG_CUDA_SUCCESS;
}

struct wg_operation wg_event_renew(const void *handle, struct wg_event *event)
{
    event->capture = 0;
    return (struct wg_operation){WG_OPERATION_RECORD, .record = {handle, ++event->record_count}};
}

int wg_stream_end_launch(uint64_t ticket)
{
    return wg_context()->blocks_launches ? wg_queue_wait((struct wg_order){.ticket = ticket})
                                         : WG_CUDA_SUCCESS;
}

int wg_stream_launch(struct wg_order order, const struct wg_launch_config *config,
                     const struct wg_operation *operation)
{
    uint64_t ticket = wg_queue_submit(order, operation);
    for (unsigned i = 0; i < config->attribute_count; i++) {
        const struct wg_launch_attribute *attribute = &config->attributes[i];
        union wg_resource *resource = wg_attribute_names_event(attribute)
                                          ? wg_handle_peek(WG_HANDLE_EVENT, attribute->event)
                                          : NULL;
        if (resource) {
            struct wg_operation record = wg_event_renew(attribute->event, &resource->event);
            resource->event.ticket = wg_queue_submit(order, &record);
        }
    }
    return wg_stream_end_launch(ticket);
}

struct wg_hints *wg_stream_hints(struct wg_order order)
{
    static struct wg_hints of_legacy = WG_DEFAULT_HINTS;
    static _Thread_local struct wg_hints of_thread = WG_DEFAULT_HINTS;
    union wg_resource *created = wg_handle_peek(WG_HANDLE_STREAM, (const void *)order.stream);
    if (created)
        return &created->stream.hints;
    return order.stream == WG_STREAM_LEGACY ? &of_legacy : &of_thread;
}
