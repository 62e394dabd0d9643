/* The runtime API: launching kernels, and their attributes. */
#include "cuda/call.h"
#include "cuda/context.h"
#include "cuda/launch.h"
#include "cuda/runtime.h"
#include "program/loadable.h"

#include <inttypes.h>

enum launch_attribute {
    LAUNCH_COOPERATIVE = 2,
    LAUNCH_CLUSTER = 4,
    LAUNCH_PROGRAMMATIC_EVENT = 7,
    LAUNCH_COMPLETION_EVENT = 12,
    LAUNCH_UPDATABLE_NODE = 13,
    LAUNCH_LAST = 16,
};

enum function_attribute {
    FUNCTION_MAX_DYNAMIC_SHARED = 8,
    FUNCTION_CARVEOUT = 9,
    FUNCTION_FIRST_OF_CLUSTERS = 10,
    FUNCTION_LAST_OF_CLUSTERS = 15,
};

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
    struct wg_launch_config config = {grid, block, shared, stream, NULL, 0};
    return wg_launch_submit(kernel, &config, false, arguments);
}

int wg_cuda_launch_cooperative_kernel(const void *kernel, struct wg_dim3 grid, struct wg_dim3 block,
                                      void **arguments, size_t shared, void *stream)
{
    WG_CUDA_TRY(wg_call_begin("cooperative launch"));
    struct wg_launch_config config = {grid, block, shared, stream, NULL, 0};
    return wg_launch_submit(kernel, &config, true, arguments);
}

/* The others are hints, or allow an overlap that we need not make. */
static void refuse_what_we_lack(const struct wg_launch_attribute *attribute)
{
    int id = attribute->id;
    const struct wg_dim3 *cluster = &attribute->cluster;
    if (id == LAUNCH_CLUSTER && (cluster->x > 1 || cluster->y > 1 || cluster->z > 1))
        wg_call_refuse("thread block clusters (cudaLaunchAttributeClusterDimension) are not "
                       "supported");
    if (id == LAUNCH_PROGRAMMATIC_EVENT)
        wg_call_refuse("cudaLaunchAttributeProgrammaticEvent is not supported");
    if (id == LAUNCH_COMPLETION_EVENT)
        wg_call_refuse("cudaLaunchAttributeLaunchCompletionEvent is not supported");
    if (id < 0 || id > LAUNCH_LAST || (id == LAUNCH_UPDATABLE_NODE && attribute->value))
        wg_call_refuse("launch attribute %d is not supported", id);
}

int wg_cuda_launch_kernel_ex(const struct wg_launch_config *config, const void *kernel,
                             void **arguments)
{
    WG_CUDA_TRY(wg_call_begin("launch"));
    WG_CUDA_TRY(wg_call_require(config, "the configuration"));
    bool is_cooperative = false;
    for (unsigned i = 0; i < config->attribute_count; i++) {
        WG_CUDA_TRY(wg_call_require(config->attributes, "the list of attributes"));
        const struct wg_launch_attribute *attribute = &config->attributes[i];
        refuse_what_we_lack(attribute);
        if (attribute->id == LAUNCH_COOPERATIVE)
            is_cooperative = attribute->value;
    }
    return wg_launch_submit(kernel, config, is_cooperative, arguments);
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

static uint64_t constant_size(const struct wg_ptx_module *ptx)
{
    uint64_t size = 0;
    for (size_t i = 0; i < ptx->variable_count; i++) {
        const struct wg_ptx_variable *variable = ptx->variables[i];
        if (variable->space == WG_PTX_CONST)
            size = wg_align_up(size, variable->alignment) + variable->size;
    }
    return size;
}

int wg_cuda_func_get_attributes(struct wg_function_attributes *attributes, const void *kernel)
{
    struct wg_function *function;
    WG_CUDA_TRY(begin_with_kernel("cudaFuncGetAttributes", kernel, &function));
    WG_CUDA_TRY(wg_call_require_result(attributes));
    const struct wg_module *module = function->module;
    const uint32_t *cluster = function->ptx->cluster;
    unsigned cubin_sm = wg_loadable_cubin_arch(module->loadable).sm;
    *attributes = (struct wg_function_attributes){
        .shared_size = function->resources.shared,
        .constant_size = constant_size(module->ptx),
        .local_size = function->resources.stack,
        .max_threads = (int)wg_function_max_threads(function),
        .registers = (int)function->resources.registers,
        .ptx_version = (int)module->ptx->target,
        .binary_version = (int)(cubin_sm ? cubin_sm : module->gpu->sm),
        .max_dynamic_shared = (int)function->max_dynamic_shared,
        .carveout = function->carveout,
        .needs_cluster = cluster[0] != 0,
        .cluster = {(int)cluster[0], (int)cluster[1], (int)cluster[2]},
    };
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

static int set_max_dynamic_shared(struct wg_function *function, int size)
{
    const struct wg_gpu *gpu = function->module->gpu;
    uint64_t fixed = function->resources.shared;
    if (size < 0 || fixed + (uint64_t)size > gpu->shared_per_block_optin)
        return wg_call_fail(WG_CUDA_INVALID_VALUE,
                            "asks for %d bytes of dynamic shared memory, beside %" PRIu64
                            " static; sm_%u allows a block %u in all",
                            size, fixed, gpu->sm, gpu->shared_per_block_optin);
    function->max_dynamic_shared = (uint64_t)size;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_func_set_attribute(const void *kernel, int attribute, int value)
{
    struct wg_function *function;
    WG_CUDA_TRY(begin_with_kernel("cudaFuncSetAttribute", kernel, &function));
    if (attribute == FUNCTION_MAX_DYNAMIC_SHARED)
        return set_max_dynamic_shared(function, value);
    if (attribute >= FUNCTION_FIRST_OF_CLUSTERS && attribute <= FUNCTION_LAST_OF_CLUSTERS)
        wg_call_refuse("thread block clusters (cudaFuncSetAttribute) are not supported");
    if (attribute != FUNCTION_CARVEOUT)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%d is no attribute that can be set", attribute);
    if (value < -1 || value > 100)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "a carveout of %d is no percentage", value);
    function->carveout = value;
    return WG_CUDA_SUCCESS;
}

/* This and the next state a preference, which hardware is free to pass over too. */
int wg_cuda_func_set_cache_config(const void *kernel, int config)
{
    struct wg_function *function;
    WG_CUDA_TRY(begin_with_kernel("cudaFuncSetCacheConfig", kernel, &function));
    return wg_call_check_choice(config, WG_CACHE_CONFIG_COUNT, "cudaFuncCache");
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
