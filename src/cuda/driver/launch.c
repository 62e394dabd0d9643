/* The driver API: launches, and how many blocks fit. */
#include "cuda/driver/launch.h"

#include "cuda/call.h"
#include "cuda/driver/calls.h"
#include "cuda/driver/modules.h"
#include "cuda/runtime.h"
#include "program/occupancy.h"

enum {
    EXTRA_BUFFER = 1,
    EXTRA_BUFFER_SIZE = 2,
    WARP_SIZE = 32,
};

int wg_cu_take_arguments(void **arguments, void **extra, struct wg_launch_request *request)
{
    const void *buffer = NULL;
    const size_t *size = NULL;
    for (; extra && *extra; extra += 2) {
        if ((uintptr_t)extra[0] == EXTRA_BUFFER)
            buffer = extra[1];
        else if ((uintptr_t)extra[0] == EXTRA_BUFFER_SIZE)
            size = extra[1];
        else
            return wg_call_fail(WG_CUDA_INVALID_VALUE, "%p is no key of the list `extra`", *extra);
    }
    if (buffer && arguments)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the arguments come both in a list and packed");
    if (buffer && !size)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the buffer of arguments has no size");
    request->arguments = arguments;
    request->packed = (struct wg_bytes){buffer, buffer ? *size : 0};
    return WG_CUDA_SUCCESS;
}

static struct wg_launch_config widen(const struct wg_cu_launch_config *config)
{
    return (struct wg_launch_config){config->grid,   config->block,      config->shared,
                                     config->stream, config->attributes, config->attribute_count};
}

static int check_kernel(const void *kernel, const struct wg_launch_request *request)
{
    struct wg_function *function;
    WG_CUDA_TRY(wg_function_find(kernel, &function));
    const struct wg_tenant *owner = wg_modules_owner_of(kernel);
    const struct wg_tenant *tenant = wg_tenant_of_stream(request->config.stream);
    if (owner && tenant && owner != tenant)
        return wg_call_fail(WG_CUDA_INVALID_HANDLE, "its module was loaded in another context");
    size_t size = wg_ptx_parameter_offset(function->ptx, function->ptx->parameter_count);
    if (request->packed.size > size)
        return wg_call_fail(WG_CUDA_OUT_OF_RESOURCES,
                            "the buffer of arguments has %zu bytes; the kernel takes %zu",
                            request->packed.size, size);
    return WG_CUDA_SUCCESS;
}

static int launch(const struct wg_cu_launch_config *config, const void *kernel, void **arguments,
                  void **extra, bool is_cooperative)
{
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_call_require(config, "the configuration"));
    struct wg_launch_request request = {.config = widen(config), .is_cooperative = is_cooperative};
    WG_CUDA_TRY(wg_cu_take_arguments(arguments, extra, &request));
    WG_CUDA_TRY(check_kernel(kernel, &request));
    return wg_launch_submit(kernel, &request);
}

int wg_cu_launch_kernel_ex(const struct wg_cu_launch_config *config, const void *kernel,
                           void **arguments, void **extra)
{
    return launch(config, kernel, arguments, extra, false);
}

int wg_cu_launch_kernel(const void *kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned x, unsigned y, unsigned z, unsigned shared, void *stream,
                        void **arguments, void **extra)
{
    struct wg_cu_launch_config config = {
        {grid_x, grid_y, grid_z}, {x, y, z}, shared, stream, NULL, 0};
    return launch(&config, kernel, arguments, extra, false);
}

int wg_cu_launch_cooperative_kernel(const void *kernel, unsigned grid_x, unsigned grid_y,
                                    unsigned grid_z, unsigned x, unsigned y, unsigned z,
                                    unsigned shared, void *stream, void **arguments)
{
    struct wg_cu_launch_config config = {
        {grid_x, grid_y, grid_z}, {x, y, z}, shared, stream, NULL, 0};
    return launch(&config, kernel, arguments, NULL, true);
}

/* Of the sizes that keep the most threads resident, the largest. */
int wg_cu_best_block_size_with_flags(int *grid_size, int *block_size, const void *kernel,
                                     size_t (*shared_for)(int), size_t shared, int limit,
                                     unsigned flags)
{
    struct wg_function *function;
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_function_find(kernel, &function));
    WG_CUDA_TRY(wg_call_require_result(grid_size));
    WG_CUDA_TRY(wg_call_require_result(block_size));
    WG_CUDA_TRY(wg_call_check_flags(flags, 1));
    if (limit < 0)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "a block cannot have %d threads", limit);
    uint32_t most = wg_function_max_threads(function), best = 0, best_blocks = 0;
    if (limit)
        most = WG_MIN(most, (uint32_t)limit);
    for (uint32_t whole = (uint32_t)wg_align_up(most, WARP_SIZE); whole; whole -= WARP_SIZE) {
        uint32_t threads = WG_MIN(whole, most);
        uint32_t blocks = wg_function_occupancy(function, threads,
                                                shared_for ? shared_for((int)threads) : shared);
        if (blocks * threads > best_blocks * best) {
            best = threads;
            best_blocks = blocks;
        }
    }
    *block_size = (int)best;
    *grid_size = (int)(best_blocks * function->module->gpu->multiprocessors);
    return WG_CUDA_SUCCESS;
}

int wg_cu_best_block_size(int *grid_size, int *block_size, const void *kernel,
                          size_t (*shared_for)(int), size_t shared, int limit)
{
    return wg_cu_best_block_size_with_flags(grid_size, block_size, kernel, shared_for, shared,
                                            limit, 0);
}

/* Like the driver's, this answer leaves out what the system reserves in each block. */
int wg_cu_available_shared(size_t *size, const void *kernel, int blocks, int threads)
{
    struct wg_function *function;
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_function_find(kernel, &function));
    WG_CUDA_TRY(wg_call_require_result(size));
    if (blocks <= 0 || threads <= 0 ||
        wg_function_occupancy(function, (uint32_t)threads, 0) < (uint32_t)blocks)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "a multiprocessor cannot hold %d blocks of %d",
                            blocks, threads);
    struct wg_demand demand = {function->resources, 0, wg_function_carveout(function)};
    uint64_t each = wg_shared_share(function->module->gpu, &demand, (uint32_t)blocks);
    *size = WG_MIN(each - WG_MIN(each, function->resources.shared), function->max_dynamic_shared);
    return WG_CUDA_SUCCESS;
}

int wg_cu_active_clusters(int *count, const void *kernel, const struct wg_cu_launch_config *config)
{
    struct wg_launch_config wide = config ? widen(config) : (struct wg_launch_config){0};
    return wg_cuda_active_clusters(count, kernel, config ? &wide : NULL);
}

int wg_cu_largest_cluster(int *size, const void *kernel, const struct wg_cu_launch_config *config)
{
    struct wg_launch_config wide = config ? widen(config) : (struct wg_launch_config){0};
    return wg_cuda_largest_cluster(size, kernel, config ? &wide : NULL);
}
