/* The runtime API: streams. None is ever being captured. */
#include "cuda/call.h"
#include "cuda/handle.h"
#include "cuda/queue.h"
#include "cuda/runtime.h"

enum {
    NON_BLOCKING = 1,
    NOT_CAPTURING = 0,
    CAPTURE_MODE_COUNT = 3,
};

static int create(const char *function, void **stream, unsigned flags, int priority)
{
    WG_CUDA_TRY(wg_call_begin(function));
    WG_CUDA_TRY(wg_call_require_result(stream));
    WG_CUDA_TRY(wg_call_check_flags(flags, NON_BLOCKING));
    union wg_resource resource = {
        .stream = {flags == NON_BLOCKING, WG_MAX(WG_PRIORITY_GREATEST, WG_MIN(priority, 0))}};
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
    return wg_handle_destroy(WG_HANDLE_STREAM, stream);
}

static int begin_with_stream(const char *function, const void *stream, struct wg_order *out)
{
    WG_CUDA_TRY(wg_call_begin(function));
    return wg_order_of_stream(stream, out);
}

int wg_cuda_stream_synchronize(void *stream)
{
    struct wg_order order;
    WG_CUDA_TRY(begin_with_stream("cudaStreamSynchronize", stream, &order));
    return wg_queue_wait(order);
}

int wg_cuda_stream_query(void *stream)
{
    struct wg_order order;
    WG_CUDA_TRY(begin_with_stream("cudaStreamQuery", stream, &order));
    return wg_queue_query(order);
}

int wg_cuda_stream_get_flags(void *stream, unsigned *flags)
{
    struct wg_order order;
    WG_CUDA_TRY(begin_with_stream("cudaStreamGetFlags", stream, &order));
    return wg_call_give((int *)flags, order.is_blocking ? 0 : NON_BLOCKING);
}

int wg_cuda_stream_get_priority(void *stream, int *priority)
{
    struct wg_order order;
    WG_CUDA_TRY(begin_with_stream("cudaStreamGetPriority", stream, &order));
    const union wg_resource *created = wg_handle_peek(WG_HANDLE_STREAM, stream);
    return wg_call_give(priority, created ? created->stream.priority : 0);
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
    WG_CUDA_TRY(begin_with_stream(function, operation->host.stream, &order));
    WG_CUDA_TRY(wg_call_check_flags(flags, 0));
    if (!operation->host.function && !operation->host.callback)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the function is NULL");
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

int wg_cuda_stream_is_capturing(void *stream, int *status)
{
    struct wg_order order;
    WG_CUDA_TRY(begin_with_stream("cudaStreamIsCapturing", stream, &order));
    return wg_call_give(status, NOT_CAPTURING);
}

/* Its other results, which differ between versions, mean nothing outside a capture. */
int wg_cuda_stream_get_capture_info(void *stream, int *status)
{
    struct wg_order order;
    WG_CUDA_TRY(begin_with_stream("cudaStreamGetCaptureInfo", stream, &order));
    return wg_call_give(status, NOT_CAPTURING);
}

int wg_cuda_exchange_capture_mode(int *mode)
{
    static _Thread_local int current;
    wg_call_name("cudaThreadExchangeStreamCaptureMode");
    WG_CUDA_TRY(wg_call_require(mode, "the pointer to the mode"));
    WG_CUDA_TRY(wg_call_check_choice(*mode, CAPTURE_MODE_COUNT, "cudaStreamCaptureMode"));
    int previous = current;
    current = *mode;
    *mode = previous;
    return WG_CUDA_SUCCESS;
}
