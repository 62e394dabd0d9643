#include "cuda/function.h"

#include "cuda/call.h"
#include "cuda/cluster.h"
#include "cuda/context.h"
#include "program/loadable.h"
#include "program/occupancy.h"

#include <inttypes.h>

enum function_attribute {
    FUNCTION_MAX_DYNAMIC_SHARED = 8,
    FUNCTION_CARVEOUT = 9,
};

uint32_t wg_function_threads_by_registers(const struct wg_function *function)
{
    return wg_threads_by_registers(function->module->gpu, function->resources.registers);
}

uint32_t wg_function_max_threads(const struct wg_function *function)
{
    uint64_t most = WG_MIN(WG_GPU_THREADS_PER_BLOCK, wg_function_threads_by_registers(function));
    uint64_t bound =
        WG_MAX(wg_volume(function->ptx->max_threads), wg_volume(function->ptx->required_threads));
    return (uint32_t)(bound ? WG_MIN(most, bound) : most);
}

int wg_function_carveout(const struct wg_function *function)
{
    /* By cudaFuncCache: no preference, shared memory, L1, equal parts. */
    static const int carveouts[WG_CACHE_CONFIG_COUNT] = {WG_DEFAULT_CARVEOUT, 100, 0, 50};
    if (function->carveout != WG_DEFAULT_CARVEOUT)
        return function->carveout;
    return carveouts[function->cache_config ? function->cache_config : wg_context()->cache_config];
}

uint32_t wg_function_occupancy(const struct wg_function *function, uint32_t threads,
                               uint64_t dynamic_shared)
{
    if (dynamic_shared > function->max_dynamic_shared)
        return 0;
    struct wg_demand demand = {function->resources, dynamic_shared, wg_function_carveout(function)};
    demand.resources.max_threads = 0; /* CUDA's answer pays no heed to launch bounds */
    return wg_occupancy_of(function->module->gpu, &demand, threads).blocks;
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

struct wg_function_attributes wg_function_describe(const struct wg_function *function)
{
    const struct wg_module *module = function->module;
    unsigned cubin_sm = wg_loadable_cubin_arch(module->loadable).sm;
    struct wg_function_attributes attributes = {
        .shared_size = function->resources.shared,
        .constant_size = constant_size(module->ptx),
        .local_size = function->resources.stack,
        .max_threads = (int)wg_function_max_threads(function),
        .registers = (int)function->resources.registers,
        .ptx_version = (int)module->ptx->target,
        .binary_version = (int)(cubin_sm ? cubin_sm : module->gpu->sm),
        .max_dynamic_shared = (int)function->max_dynamic_shared,
        .carveout = function->carveout,
    };
    wg_cluster_describe(function, &attributes);
    return attributes;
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

int wg_function_set_attribute(struct wg_function *function, int attribute, int value)
{
    if (attribute == FUNCTION_MAX_DYNAMIC_SHARED)
        return set_max_dynamic_shared(function, value);
    if (wg_cluster_has_attribute(attribute))
        return wg_cluster_set_attribute(function, attribute, value);
    if (attribute != FUNCTION_CARVEOUT)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%d is no attribute that can be set", attribute);
    if (value < -1 || value > 100)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "a carveout of %d is no percentage", value);
    function->carveout = value;
    return WG_CUDA_SUCCESS;
}
