/* The runtime API: launching kernels, and their attributes. */
#include "cuda/call.h"
#include "cuda/cluster.h"
#include "cuda/context.h"
#include "cuda/launch.h"
#include "cuda/runtime.h"

/* What is between <<< and >>>. They nest when a launch's argument calls a function that launches.
 */
static _Thread_local struct {
    struct wg_launch_config items[16];
    size_t count;
} pending;

unsigned wg_cuda_push_call_configuration(struct wg_dim3 grid, struct wg_dim3 block, size_t shared,
                                         void *stream)
{
    /* An exception in an argument leaves one behind for good, so the oldest can go. */
    pending.items[pending.count++ % WG_COUNT(pending.items)] =
        (struct wg_launch_config){.grid = grid, .block = block, .shared = shared, .stream = stream};
    return 0;
}

int wg_cuda_pop_call_configuration(struct wg_dim3 *grid, struct wg_dim3 *block, size_t *shared,
                                   void **stream)
{
    wg_call_name("launch");
    if (!pending.count)
        return wg_call_fail(WG_CUDA_MISSING_CONFIGURATION, "a kernel was called without <<<...>>>");
    const struct wg_launch_config *config =
        &pending.items[--pending.count % WG_COUNT(pending.items)];
    *grid = config->grid;
    *block = config->block;
    *shared = config->shared;
    *stream = config->stream;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_launch_kernel(const void *kernel, struct wg_dim3 grid, struct wg_dim3 block,
                          void **arguments, size_t shared, void *stream)
{
    WG_CUDA_TRY(wg_call_begin("launch"));
    struct wg_launch_request request = {{grid, block, shared, stream, NULL, 0},
                                        .arguments = arguments};
    return wg_launch_submit(kernel, &request);
}

int wg_cuda_launch_cooperative_kernel(const void *kernel, struct wg_dim3 grid, struct wg_dim3 block,
                                      void **arguments, size_t shared, void *stream)
{
    WG_CUDA_TRY(wg_call_begin("cooperative launch"));
    struct wg_launch_request request = {
        {grid, block, shared, stream, NULL, 0}, .is_cooperative = true, .arguments = arguments};
    return wg_launch_submit(kernel, &request);
}

int wg_cuda_launch_kernel_ex(const struct wg_launch_config *config, const void *kernel,
                             void **arguments)
{
    WG_CUDA_TRY(wg_call_begin("launch"));
    WG_CUDA_TRY(wg_call_require(config, "the configuration"));
    return wg_launch_submit(kernel, &(struct wg_launch_request){*config, .arguments = arguments});
}

int wg_cuda_get_kernel(const void **kernel, const void *stub)
{
    wg_call_name("cudaGetKernel");
    WG_CUDA_TRY(wg_call_require_result(kernel));
    *kernel = wg_kernel_handle(stub);
    if (!*kernel)
        return wg_call_fail(WG_CUDA_INVALID_FUNCTION, "the function is no __global__ function");
    return WG_CUDA_SUCCESS;
}

static int begin_with_kernel(const char *name, const void *kernel, struct wg_function **out)
{
    WG_CUDA_TRY(wg_call_begin(name));
    return wg_function_find(kernel, out);
}

int wg_cuda_func_get_attributes(struct wg_function_attributes *attributes, const void *kernel)
{
    struct wg_function *function;
    WG_CUDA_TRY(begin_with_kernel("cudaFuncGetAttributes", kernel, &function));
    WG_CUDA_TRY(wg_call_require_result(attributes));
    *attributes = wg_function_describe(function);
    return WG_CUDA_SUCCESS;
}

int wg_cuda_func_get_name(const char **name, const void *kernel)
{
    struct wg_function *function;
    WG_CUDA_TRY(begin_with_kernel("cudaFuncGetName", kernel, &function));
    WG_CUDA_TRY(wg_call_require_result(name));
    *name = function->ptx->name;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_func_get_param_info(const void *kernel, size_t index, size_t *offset, size_t *size)
{
    struct wg_function *function;
    WG_CUDA_TRY(begin_with_kernel("cudaFuncGetParamInfo", kernel, &function));
    WG_CUDA_TRY(wg_call_require_result(offset));
    /* This is how a program counts the parameters. */
    if (index >= function->ptx->parameter_count)
        return wg_call_answer(WG_CUDA_INVALID_VALUE);
    *offset = wg_ptx_parameter_offset(function->ptx, index);
    if (size)
        *size = function->ptx->parameters[index].size;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_func_set_attribute(const void *kernel, int attribute, int value)
{
    struct wg_function *function;
    WG_CUDA_TRY(begin_with_kernel("cudaFuncSetAttribute", kernel, &function));
    WG_CUDA_TRY(wg_function_set_attribute(function, attribute, value));
    function->overridden |= 1U << attribute;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_func_set_cache_config(const void *kernel, int config)
{
    struct wg_function *function;
    WG_CUDA_TRY(begin_with_kernel("cudaFuncSetCacheConfig", kernel, &function));
    WG_CUDA_TRY(wg_call_check_choice(config, WG_CACHE_CONFIG_COUNT, "cudaFuncCache"));
    function->cache_config = config;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_func_set_bank_size(const void *kernel, int config)
{
    struct wg_function *function;
    WG_CUDA_TRY(begin_with_kernel("cudaFuncSetSharedMemConfig", kernel, &function));
    return wg_call_check_choice(config, WG_BANK_CONFIG_COUNT, "cudaSharedMemConfig");
}

int wg_cuda_occupancy_with_flags(int *blocks, const void *kernel, int threads, size_t shared,
                                 unsigned flags)
{
    struct wg_function *function;
    WG_CUDA_TRY(
        begin_with_kernel("cudaOccupancyMaxActiveBlocksPerMultiprocessor", kernel, &function));
    WG_CUDA_TRY(wg_call_check_flags(flags, 1));
    if (threads <= 0)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "a block cannot have %d threads", threads);
    return wg_call_give(blocks, (int)wg_function_occupancy(function, (uint32_t)threads, shared));
}

int wg_cuda_occupancy(int *blocks, const void *kernel, int threads, size_t shared)
{
    return wg_cuda_occupancy_with_flags(blocks, kernel, threads, shared, 0);
}

static int begin_with_sketch(const void *kernel, const struct wg_launch_config *config,
                             struct wg_function **function, struct wg_launch *launch)
{
    WG_CUDA_TRY(begin_with_kernel(NULL, kernel, function));
    WG_CUDA_TRY(wg_call_require(config, "the configuration"));
    return wg_launch_sketch(*function, config, launch);
}

int wg_cuda_active_clusters(int *count, const void *kernel, const struct wg_launch_config *config)
{
    struct wg_function *function;
    struct wg_launch launch;
    WG_CUDA_TRY(begin_with_sketch(kernel, config, &function, &launch));
    return wg_call_give(count, (int)wg_cluster_occupancy(function, &launch));
}

int wg_cuda_largest_cluster(int *size, const void *kernel, const struct wg_launch_config *config)
{
    struct wg_function *function;
    struct wg_launch launch;
    WG_CUDA_TRY(begin_with_sketch(kernel, config, &function, &launch));
    bool fits =
        wg_function_occupancy(function, (uint32_t)wg_volume(launch.block), launch.dynamic_shared);
    return wg_call_give(size, fits ? (int)wg_cluster_largest(function) : 0);
}
