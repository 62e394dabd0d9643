/* Launches by a kernel. A thread asks for a buffer, stores the arguments in it, and launches it. */
#include "cuda/context.h"
#include "cuda/nested/calls.h"

#include <inttypes.h>

enum {
    LEAST_PENDING_LIMIT = 32 /* an H200 allows these under any lower limit */
};

static int add_buffer(struct wg_family *family, struct wg_device_call *call,
                      struct wg_buffer buffer, uint64_t size)
{
    struct wg_allocation request = {
        .kind = WG_MEMORY_ARGUMENTS, .size = size, .allocated = call->origin.trace};
    buffer.allocation = wg_memory_allocate(wg_context()->memory, &request);
    if (!buffer.allocation)
        return WG_CUDA_OUT_OF_MEMORY;
    WG_PUSH(&family->buffers, buffer);
    call->result = buffer.allocation->address;
    return WG_CUDA_SUCCESS;
}

static int take_buffer(struct wg_family *family, uint64_t address, struct wg_buffer *out)
{
    struct wg_buffer *buffers = family->buffers.items;
    for (size_t i = family->buffers.count; i-- > 0;) {
        if (buffers[i].allocation->address == address) {
            *out = buffers[i];
            buffers[i] = buffers[--family->buffers.count];
            return WG_CUDA_SUCCESS;
        }
    }
    return wg_call_fail(WG_CUDA_INVALID_VALUE,
                        "the parameter buffer is not from this grid, or was launched before");
}

/* From the grid, the block and the size of shared memory, which are arguments in that order. */
static struct wg_launch_config read_config(const struct wg_device_call *call, size_t first)
{
    struct wg_launch_config config = {.shared = (uint32_t)wg_nested_number(call, first + 2)};
    wg_nested_read(call, first, &config.grid, sizeof config.grid);
    wg_nested_read(call, first + 1, &config.block, sizeof config.block);
    return config;
}

int wg_nested_get_buffer(struct wg_family *family, struct wg_device_call *call)
{
    return add_buffer(family, call, (struct wg_buffer){0}, wg_nested_number(call, 1));
}

int wg_nested_get_buffer_for_kernel(struct wg_family *family, struct wg_device_call *call)
{
    wg_call_name("launch");
    struct wg_buffer buffer = {.config = read_config(call, 1)};
    WG_CUDA_TRY(wg_nested_kernel(call, 0, &buffer.function));
    const struct wg_ptx_function *ptx = buffer.function->ptx;
    return add_buffer(family, call, buffer, wg_ptx_parameter_offset(ptx, ptx->parameter_count));
}

/*
 * A GPU runs children beside their parent, so only timing decides how many are pending. We count
 * those that are in any schedule: the ancestors, and the parent's tail.
 */
static int check_pending(const struct wg_family *family, const struct wg_launch *parent)
{
    uint64_t limit = WG_MAX(wg_context()->limits[WG_LIMIT_PENDING_LAUNCHES], LEAST_PENDING_LIMIT);
    if (parent->depth + family->tail.count < limit)
        return WG_CUDA_SUCCESS;
    return wg_call_fail(WG_CUDA_TOO_MANY_PENDING,
                        "%" PRIu64 " launches are pending, which is all that "
                        "cudaLimitDevRuntimePendingLaunchCount allows",
                        limit);
}

static int submit(struct wg_family *family, const struct wg_device_call *call,
                  const struct wg_buffer *buffer, size_t stream_index)
{
    const struct wg_launch *parent = call->origin.launch;
    struct wg_nested_stream stream;
    WG_CUDA_TRY(wg_nested_stream(family, call, stream_index, &stream));
    WG_CUDA_TRY(check_pending(family, parent));

    const struct wg_allocation *arguments = buffer->allocation;
    struct wg_launch_request request = {buffer->config, .trace = call->origin.trace};
    if (arguments)
        request.packed = (struct wg_bytes){arguments->storage, arguments->size};
    struct wg_operation operation;
    /* The device runtime has one error for all that a GPU cannot launch. */
    if (wg_launch_prepare(buffer->function, &request, &operation))
        return WG_CUDA_INVALID_CONFIGURATION;
    operation.launch.record.host_order = parent->host_order;
    /* A tail launch takes the place of its parent. */
    operation.launch.record.depth = stream.is_tail ? WG_MAX(parent->depth, 1) : parent->depth + 1;
    wg_family_submit(family, stream, &operation);
    return WG_CUDA_SUCCESS;
}

static int release(const struct wg_device_call *call, const struct wg_buffer *buffer, int code)
{
    if (buffer->allocation)
        wg_memory_free(wg_context()->memory, buffer->allocation, call->origin.trace);
    return code;
}

int wg_nested_launch(struct wg_family *family, struct wg_device_call *call)
{
    wg_call_name("launch");
    struct wg_buffer buffer = {0};
    if (wg_nested_number(call, 1))
        WG_CUDA_TRY(take_buffer(family, wg_nested_number(call, 1), &buffer));
    buffer.config = read_config(call, 2);
    int code = wg_nested_kernel(call, 0, &buffer.function);
    return release(call, &buffer, code ? code : submit(family, call, &buffer, 5));
}

int wg_nested_launch_buffer(struct wg_family *family, struct wg_device_call *call)
{
    wg_call_name("launch");
    struct wg_buffer buffer;
    WG_CUDA_TRY(take_buffer(family, wg_nested_number(call, 0), &buffer));
    int code = wg_call_require(buffer.function, "the kernel of the parameter buffer");
    return release(call, &buffer, code ? code : submit(family, call, &buffer, 1));
}
