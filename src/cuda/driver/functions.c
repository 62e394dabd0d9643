/*
 * The driver API: what kernels say of themselves. A CUkernel, its CUfunction and the runtime's
 * handles for it are one and the same, since all contexts share a library's code.
 */
#include "cuda/call.h"
#include "cuda/driver/calls.h"
#include "cuda/function.h"
#include "cuda/runtime.h"

#include <limits.h>

enum {
    LOADED = 1
};

static int begin_with_kernel(const void *kernel, struct wg_function **out)
{
    WG_CUDA_TRY(wg_call_begin(NULL));
    return wg_function_find(kernel, out);
}

int wg_cu_func_get_attribute(int *value, int attribute, const void *kernel)
{
    struct wg_function *function;
    WG_CUDA_TRY(begin_with_kernel(kernel, &function));
    struct wg_function_attributes all = wg_function_describe(function);
    const int values[] = {
        all.max_threads,        (int)all.shared_size, (int)all.constant_size,   (int)all.local_size,
        all.registers,          all.ptx_version,      all.binary_version,       all.caches_in_l1,
        all.max_dynamic_shared, all.carveout,         all.needs_cluster,        all.cluster[0],
        all.cluster[1],         all.cluster[2],       all.allows_large_cluster, all.cluster_policy,
    };
    WG_CUDA_TRY(wg_call_check_choice(attribute, WG_COUNT(values), "CUfunction_attribute"));
    return wg_call_give(value, values[attribute]);
}

int wg_cu_func_load(const void *kernel)
{
    struct wg_function *function;
    return begin_with_kernel(kernel, &function);
}

/* PyCUDA calls this. It bears only on cuLaunchGrid and its like, which we refuse. */
int wg_cu_func_set_block_shape(const void *kernel, int x, int y, int z)
{
    WG_CUDA_TRY(wg_cu_func_load(kernel));
    if (x < 1 || y < 1 || z < 1)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "a block of %d x %d x %d is empty", x, y, z);
    return WG_CUDA_SUCCESS;
}

int wg_cu_func_is_loaded(int *state, const void *kernel)
{
    WG_CUDA_TRY(wg_cu_func_load(kernel));
    return wg_call_give(state, LOADED);
}

int wg_cu_kernel_get_function(const void **function, const void *kernel)
{
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_call_require_result(function));
    *function = wg_kernel_handle(kernel);
    if (!*function)
        return wg_call_fail(WG_CUDA_INVALID_FUNCTION, "the handle or function is of no kernel");
    return WG_CUDA_SUCCESS;
}

static int check_device(int device)
{
    wg_call_name(NULL);
    return wg_call_check_device(device);
}

int wg_cu_kernel_get_attribute(int *value, int attribute, const void *kernel, int device)
{
    WG_CUDA_TRY(check_device(device));
    return wg_cu_func_get_attribute(value, attribute, kernel);
}

int wg_cuda_kernel_set_attribute(const void *kernel, int attribute, int value, int device)
{
    struct wg_function *function;
    WG_CUDA_TRY(check_device(device));
    WG_CUDA_TRY(begin_with_kernel(kernel, &function));
    if ((unsigned)attribute < sizeof function->overridden * CHAR_BIT &&
        function->overridden >> attribute & 1)
        return WG_CUDA_SUCCESS;
    return wg_function_set_attribute(function, attribute, value);
}

int wg_cu_kernel_set_attribute(int attribute, int value, const void *kernel, int device)
{
    return wg_cuda_kernel_set_attribute(kernel, attribute, value, device);
}

int wg_cu_kernel_set_cache_config(const void *kernel, int config, int device)
{
    WG_CUDA_TRY(check_device(device));
    return wg_cuda_func_set_cache_config(kernel, config);
}
