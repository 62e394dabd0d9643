/* The runtime API: choosing and setting up the device. There is one, and it has no peer. */
#include "cuda/call.h"
#include "cuda/context.h"
#include "cuda/current.h"
#include "cuda/graph/capture.h"
#include "cuda/queue.h"
#include "cuda/runtime.h"

enum {
    INIT_FLAGS_ARE_VALID = 1,
    FOUR_BYTE_BANKS = 1,
};

int wg_cuda_runtime_get_version_12(int *version)
{
    wg_call_name("cudaRuntimeGetVersion");
    return wg_call_give(version, WG_RUNTIME_VERSION_12);
}

int wg_cuda_runtime_get_version_13(int *version)
{
    wg_call_name("cudaRuntimeGetVersion");
    return wg_call_give(version, WG_RUNTIME_VERSION_13);
}

int wg_cuda_driver_get_version(int *version)
{
    wg_call_name("cudaDriverGetVersion");
    return wg_call_give(version, WG_DRIVER_VERSION);
}

int wg_cuda_get_device_count(int *count)
{
    wg_call_name("cudaGetDeviceCount");
    return wg_call_give(count, 1);
}

int wg_cuda_get_device(int *device)
{
    wg_call_name("cudaGetDevice");
    WG_CUDA_TRY(wg_call_check_thread());
    return wg_call_give(device, 0);
}

int wg_cuda_set_device(int device)
{
    wg_call_name("cudaSetDevice");
    WG_CUDA_TRY(wg_call_check_thread());
    WG_CUDA_TRY(wg_call_check_device(device));
    WG_CUDA_TRY(wg_call_check_not_lost());
    if (wg_current() != wg_tenant_primary()) {
        wg_current_pop();
        wg_current_push(wg_tenant_primary());
    }
    wg_current_ensure();
    return WG_CUDA_SUCCESS;
}

int wg_cuda_choose_device(int *device, const void *properties)
{
    wg_call_name("cudaChooseDevice");
    WG_CUDA_TRY(wg_call_require(properties, "the pointer to the properties"));
    return wg_call_give(device, 0);
}

static int set_flags(unsigned flags)
{
    WG_CUDA_TRY(wg_tenant_check_flags(flags));
    wg_tenant_primary()->flags = flags;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_init_device(int device, unsigned flags, unsigned init_flags)
{
    wg_call_name("cudaInitDevice");
    WG_CUDA_TRY(wg_call_check_device(device));
    WG_CUDA_TRY(wg_call_check_flags(init_flags, INIT_FLAGS_ARE_VALID));
    wg_tenant_activate_primary();
    return init_flags ? set_flags(flags) : WG_CUDA_SUCCESS;
}

int wg_cuda_set_device_flags(unsigned flags)
{
    wg_call_name("cudaSetDeviceFlags");
    if (wg_current_is_created())
        return wg_call_fail(WG_CUDA_INCOMPATIBLE_CONTEXT,
                            "the current context is not the primary one");
    return set_flags(flags);
}

int wg_cuda_get_device_flags(unsigned *flags)
{
    wg_call_name("cudaGetDeviceFlags");
    WG_CUDA_TRY(wg_call_check_thread());
    const struct wg_tenant *tenant = wg_current() ? wg_current() : wg_tenant_primary();
    return wg_call_give((int *)flags, (int)wg_tenant_flags(tenant));
}

int wg_cuda_device_get_cache_config(int *config)
{
    WG_CUDA_TRY(wg_call_begin("cudaDeviceGetCacheConfig"));
    return wg_call_give(config, wg_context()->cache_config);
}

int wg_cuda_device_set_cache_config(int config)
{
    WG_CUDA_TRY(wg_call_begin("cudaDeviceSetCacheConfig"));
    WG_CUDA_TRY(wg_capture_check_unsafe());
    WG_CUDA_TRY(wg_call_check_choice(config, WG_CACHE_CONFIG_COUNT, "cudaFuncCache"));
    wg_context()->cache_config = config;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_device_get_bank_size(int *config)
{
    WG_CUDA_TRY(wg_call_begin("cudaDeviceGetSharedMemConfig"));
    return wg_call_give(config, FOUR_BYTE_BANKS);
}

/* No GPU since Maxwell has a choice. */
int wg_cuda_device_set_bank_size(int config)
{
    WG_CUDA_TRY(wg_call_begin("cudaDeviceSetSharedMemConfig"));
    return wg_call_check_choice(config, WG_BANK_CONFIG_COUNT, "cudaSharedMemConfig");
}

int wg_cuda_device_get_priority_range(int *least, int *greatest)
{
    WG_CUDA_TRY(wg_call_begin("cudaDeviceGetStreamPriorityRange"));
    if (least)
        *least = 0;
    if (greatest)
        *greatest = WG_PRIORITY_GREATEST;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_device_can_access_peer(int *can, int device, int peer)
{
    wg_call_name("cudaDeviceCanAccessPeer");
    WG_CUDA_TRY(wg_call_check_device(device));
    WG_CUDA_TRY(wg_call_check_device(peer));
    return wg_call_give(can, false);
}

int wg_cuda_device_enable_peer_access(int peer, unsigned flags)
{
    WG_CUDA_TRY(wg_call_begin("cudaDeviceEnablePeerAccess"));
    WG_CUDA_TRY(wg_call_check_device(peer));
    WG_CUDA_TRY(wg_call_check_flags(flags, 0));
    return wg_call_answer(WG_CUDA_PEER_UNSUPPORTED);
}

int wg_cuda_device_disable_peer_access(int peer)
{
    WG_CUDA_TRY(wg_call_begin("cudaDeviceDisablePeerAccess"));
    WG_CUDA_TRY(wg_call_check_device(peer));
    return wg_call_answer(WG_CUDA_PEER_NOT_ENABLED);
}

int wg_cuda_device_synchronize(void)
{
    WG_CUDA_TRY(wg_call_begin("cudaDeviceSynchronize"));
    WG_CUDA_TRY(wg_capture_check_none());
    return wg_queue_wait(WG_AFTER_ALL);
}

int wg_cuda_device_reset(void)
{
    wg_call_name("cudaDeviceReset");
    return wg_current_is_created() ? WG_CUDA_SUCCESS : wg_context_end_tenant(wg_tenant_primary());
}

/* There is no cache, and no profiler to start or stop. */
int wg_cuda_reset_cache(void)
{
    return wg_call_begin(NULL);
}

int wg_cuda_switch_profiler(void)
{
    WG_CUDA_TRY(wg_call_begin(NULL));
    return wg_capture_check_unsafe();
}
