/* The runtime API: streams. */
#include "cuda/call.h"
#include "cuda/context.h"
#include "cuda/current.h"
#include "cuda/graph/capture.h"
#include "cuda/runtime.h"
#include "cuda/stream.h"

enum {
    NON_BLOCKING = 1,
};

static int create(const char *function, void **stream, unsigned flags, int priority)
{
    WG_CUDA_TRY(wg_call_begin(function));
    WG_CUDA_TRY(wg_call_require_result(stream));
    WG_CUDA_TRY(wg_call_check_flags(flags, NON_BLOCKING));
    union wg_resource resource = {.stream = {flags == NON_BLOCKING, WG_DEFAULT_HINTS}};
    resource.stream.hints.values[WG_LAUNCH_PRIORITY] = wg_priority_clamp(priority);
    wg_context()->has_concurrency = true;
    *stream = wg_handle_create(WG_HANDLE_STREAM, &resource);
    return WG_CUDA_SUCCESS;
}

int wg_cuda_stream_create(void **stream)
{
    return create("cudaStreamCreate", stream, 0, 0);
}

int wg_cuda_stream_create_with_flags(void **stream, unsigned flags)
{
    return create("cudaStreamCreateWithFlags", stream, flags, 0);
}

int wg_cuda_stream_create_with_priority(void **stream, unsigned flags, int priority)
{
    return create("cudaStreamCreateWithPriority", stream, flags, priority);
}

/* Its work goes on. */
int wg_cuda_stream_destroy(void *stream)
{
    WG_CUDA_TRY(wg_call_begin("cudaStreamDestroy"));
    WG_CUDA_TRY(wg_handle_destroy(WG_HANDLE_STREAM, stream));
    wg_capture_abandon((uint64_t)stream);
    return WG_CUDA_SUCCESS;
}

static int begin_with_stream(const char *function, const void *stream, struct wg_order *out)
{
    WG_CUDA_TRY(wg_call_begin(function));
    return wg_order_of_stream(stream, out);
}

/* Only new work in a stream waits for the legacy stream's. The host does not. */
static struct wg_order for_host(struct wg_order order)
{
    order.is_blocking = order.stream == WG_STREAM_LEGACY;
    return order;
}

int wg_cuda_stream_synchronize(void *stream)
{
    struct wg_order order;
    WG_CUDA_TRY(begin_with_stream("cudaStreamSynchronize", stream, &order));
    WG_CUDA_TRY(wg_capture_check_unsafe());
    return wg_queue_wait(for_host(order));
}

int wg_cuda_stream_query(void *stream)
{
    struct wg_order order;
    WG_CUDA_TRY(begin_with_stream("cudaStreamQuery", stream, &order));
    WG_CUDA_TRY(wg_capture_check_unsafe());
    return wg_queue_query(for_host(order));
}

int wg_cuda_stream_get_flags(void *stream, unsigned *flags)
{
    struct wg_order order;
    WG_CUDA_TRY(begin_with_stream("cudaStreamGetFlags", stream, &order));
    return wg_call_give((int *)flags, order.is_blocking ? 0 : NON_BLOCKING);
}

int wg_cuda_stream_get_id(void *stream, uint64_t *id)
{
    struct wg_order order;
    WG_CUDA_TRY(begin_with_stream("cudaStreamGetId", stream, &order));
    WG_CUDA_TRY(wg_call_require_result(id));
    *id = order.stream;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_stream_get_device(void *stream, int *device)
{
    struct wg_order order;
    WG_CUDA_TRY(begin_with_stream("cudaStreamGetDevice", stream, &order));
    return wg_call_give(device, 0);
}

static int call_host(const char *function, const struct wg_operation *operation, unsigned flags)
{
    struct wg_order order;
    WG_CUDA_TRY(wg_call_begin(function));
    if (!operation->host.function && !operation->host.callback)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the function is NULL");
    WG_CUDA_TRY(operation->host.function ? wg_stream_find_for_work(operation->host.stream, &order)
                                         : wg_order_of_stream(operation->host.stream, &order));
    WG_CUDA_TRY(wg_call_check_flags(flags, 0));
    if (order.is_captured)
        return wg_capture_operation(order, operation);
    wg_queue_submit(order, operation);
    return WG_CUDA_SUCCESS;
}

int wg_cuda_stream_add_callback(void *stream, void (*callback)(void *, int, void *), void *data,
                                unsigned flags)
{
    struct wg_operation operation = {WG_OPERATION_HOST, .host = {NULL, callback, stream, data}};
    return call_host("cudaStreamAddCallback", &operation, flags);
}

int wg_cuda_launch_host_func(void *stream, void (*function)(void *), void *data)
{
    struct wg_operation operation = {WG_OPERATION_HOST, .host = {function, NULL, stream, data}};
    return call_host("cudaLaunchHostFunc", &operation, 0);
}

static int begin_with_hints(const void *stream, struct wg_hints **out)
{
    struct wg_order order;
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_stream_find(stream, &order));
    *out = wg_stream_hints(order);
    return WG_CUDA_SUCCESS;
}

int wg_cuda_stream_get_priority(void *stream, int *priority)
{
    struct wg_order order;
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_stream_find(stream, &order));
    if (order.stream == WG_STREAM_LEGACY)
        WG_CUDA_TRY(wg_capture_admit(&order));
    return wg_call_give(priority, wg_stream_hints(order)->values[WG_LAUNCH_PRIORITY]);
}

int wg_cuda_stream_get_attribute(void *stream, int id, void *value)
{
    struct wg_hints *hints;
    WG_CUDA_TRY(begin_with_hints(stream, &hints));
    return wg_hints_get(hints, WG_HINTS_OF_STREAM, id, value);
}

int wg_cuda_stream_set_attribute(void *stream, int id, const void *value)
{
    struct wg_hints *hints;
    WG_CUDA_TRY(begin_with_hints(stream, &hints));
    return wg_hints_set(hints, WG_HINTS_OF_STREAM, id, value);
}

int wg_cuda_stream_copy_attributes(void *to, void *from)
{
    struct wg_hints *ours, *theirs;
    WG_CUDA_TRY(begin_with_hints(to, &ours));
    WG_CUDA_TRY(begin_with_hints(from, &theirs));
    if (wg_tenant_of_stream(to) != wg_tenant_of_stream(from))
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the streams are of different contexts");
    *ours = *theirs;
    return WG_CUDA_SUCCESS;
}
