/*
 * The calls of code that was built with --default-stream per-thread, where stream 0 is the thread's
 * own. The rarer ones have no twin here: they use the legacy stream, which only orders more.
 */
#include "cuda/runtime.h"

static void *own(void *stream)
{
    return stream ? stream : (void *)WG_STREAM_PER_THREAD;
}

int wg_cuda_launch_kernel_ptsz(const void *kernel, struct wg_dim3 grid, struct wg_dim3 block,
                               void **arguments, size_t shared, void *stream)
{
    return wg_cuda_launch_kernel(kernel, grid, block, arguments, shared, own(stream));
}

int wg_cuda_memcpy_async_ptsz(uint64_t to, uint64_t from, size_t size, int kind, void *stream)
{
    return wg_cuda_memcpy_async(to, from, size, kind, own(stream));
}

int wg_cuda_memset_async_ptsz(uint64_t to, int value, size_t size, void *stream)
{
    return wg_cuda_memset_async(to, value, size, own(stream));
}

int wg_cuda_stream_synchronize_ptsz(void *stream)
{
    return wg_cuda_stream_synchronize(own(stream));
}

int wg_cuda_stream_query_ptsz(void *stream)
{
    return wg_cuda_stream_query(own(stream));
}

int wg_cuda_stream_wait_event_ptsz(void *stream, void *event, unsigned flags)
{
    return wg_cuda_stream_wait_event(own(stream), event, flags);
}

int wg_cuda_event_record_ptsz(void *event, void *stream)
{
    return wg_cuda_event_record(event, own(stream));
}
