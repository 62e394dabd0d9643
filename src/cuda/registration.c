/* The runtime API: what nvcc's code calls as a file is loaded and unloaded. */
#include "cuda/call.h"
#include "cuda/launch.h"
#include "cuda/library.h"
#include "cuda/runtime.h"

void *wg_cuda_register_fatbin(const struct wg_fatbin_wrapper *wrapper)
{
    return wg_library_register(wrapper->container, wrapper->version == 2 ? wrapper->units : NULL);
}

void *wg_cuda_register_fatbin_12(const struct wg_fatbin_wrapper *wrapper)
{
    wg_launch_use_cuda_12_errors();
    return wg_cuda_register_fatbin(wrapper);
}

void wg_cuda_register_fatbin_end(void *handle)
{
    (void)handle;
}

/* With -rdc, the executable's comes before its global destructors, which may still launch. */
void wg_cuda_unregister_fatbin(void *handle)
{
    if (!wg_library_is_in_executable(handle))
        wg_library_remove(handle);
}

void wg_cuda_register_function(void *handle, const void *stub, const char *unused, const char *name)
{
    (void)unused;
    wg_library_add(handle, WG_SYMBOL_KERNEL, stub, name);
}

void wg_cuda_register_variable(void *handle, const void *shadow, const char *unused,
                               const char *name)
{
    (void)unused;
    wg_library_add(handle, WG_SYMBOL_VARIABLE, shadow, name);
}

void wg_cuda_register_managed_variable(void *handle, void **pointer, const char *unused,
                                       const char *name)
{
    (void)unused;
    wg_library_add(handle, WG_SYMBOL_MANAGED, pointer, name);
}

/* Comes before the host first touches a managed variable. */
char wg_cuda_init_module(void *handle)
{
    struct wg_module *module;
    wg_call_name("the use of a __managed__ variable");
    return (char)(wg_library_load(handle, &module) == WG_CUDA_SUCCESS);
}
