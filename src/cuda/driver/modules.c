/* The driver API: modules, and what it adds to the runtime's calls for libraries. */
#include "cuda/driver/modules.h"

#include "base/array.h"
#include "cuda/call.h"
#include "cuda/driver/calls.h"
#include "cuda/graph/capture.h"
#include "cuda/handle.h"
#include "cuda/jit/options.h"
#include "cuda/library.h"
#include "cuda/queue.h"
#include "cuda/runtime.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    EAGER_LOADING = 1,
    LAZY_LOADING,
};

/* The two handles of one library. Records last as long as the process. */
struct module {
    struct wg_library *library;
    void *library_handle, *handle;
    const struct wg_tenant *owner; /* NULL unless it was loaded as a module, and still is */
};

static struct {
    pthread_mutex_t lock;
    struct wg_map by_library;
    WG_ARRAY(struct module *) all;
} modules = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct module *module_of(struct wg_library *library, void *library_handle)
{
    pthread_mutex_lock(&modules.lock);
    void **slot = wg_map_slot(&modules.by_library, &library, sizeof(struct wg_library *));
    struct module *module = *slot;
    if (!module) {
        module = *slot = wg_alloc(1, sizeof *module);
        module->library = library;
        module->handle = wg_handle_create(WG_HANDLE_MODULE, &(union wg_resource){.object = module});
        WG_PUSH(&modules.all, module);
    }
    if (!module->library_handle)
        module->library_handle =
            library_handle
                ? library_handle
                : wg_handle_create(WG_HANDLE_LIBRARY, &(union wg_resource){.library = library});
    pthread_mutex_unlock(&modules.lock);
    return module;
}

static int begin_with_library(void *library, struct module **out)
{
    union wg_resource *resource;
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_handle_find(WG_HANDLE_LIBRARY, library, &resource));
    *out = module_of(resource->library, library);
    return WG_CUDA_SUCCESS;
}

static int begin_with_module(void *module, struct module **out)
{
    union wg_resource *resource;
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_handle_find(WG_HANDLE_MODULE, module, &resource));
    *out = resource->object;
    return WG_CUDA_SUCCESS;
}

static void unload(struct module *module)
{
    module->owner = NULL;
    wg_handle_destroy(WG_HANDLE_MODULE, module->handle);
    wg_handle_destroy(WG_HANDLE_LIBRARY, module->library_handle);
    wg_library_remove(module->library);
}

bool wg_modules_release(const struct wg_tenant *tenant)
{
    bool others_have_some = false;
    pthread_mutex_lock(&modules.lock);
    for (size_t i = 0; i < modules.all.count; i++) {
        struct module *module = modules.all.items[i];
        if (module->owner == tenant)
            unload(module);
        others_have_some |= module->owner != NULL;
    }
    pthread_mutex_unlock(&modules.lock);
    return others_have_some;
}

const struct wg_tenant *wg_modules_owner_of(const void *kernel)
{
    const struct wg_library *library = wg_kernel_library(kernel);
    pthread_mutex_lock(&modules.lock);
    const struct module *module =
        wg_map_get(&modules.by_library, &library, sizeof(struct wg_library *));
    const struct wg_tenant *owner = module ? module->owner : NULL;
    pthread_mutex_unlock(&modules.lock);
    return owner;
}

/* `*handle` is a new library's, and becomes its module's. */
static int finish_loading(void **handle, const struct wg_jit_log *errors)
{
    struct module *module;
    struct wg_module *loaded;
    WG_CUDA_TRY(begin_with_library(*handle, &module));
    int code = wg_library_load(module->library, &loaded);
    *handle = code ? NULL : module->handle;
    if (code) {
        wg_jit_log_add(errors, wg_library_complaint(module->library));
        unload(module);
        return code;
    }
    module->owner = wg_current();
    return WG_CUDA_SUCCESS;
}

int wg_cu_module_load(void **module, const char *path)
{
    WG_CUDA_TRY(wg_cuda_library_load_from_file(module, path, NULL, NULL, 0, NULL, NULL, 0));
    return finish_loading(module, &(struct wg_jit_log){0});
}

int wg_cu_module_load_data_ex(void **module, const void *code, unsigned count, const int *options,
                              void **values)
{
    struct wg_jit_log errors;
    wg_call_name(NULL);
    WG_CUDA_TRY(wg_jit_options_take(options, values, count, &errors));
    WG_CUDA_TRY(wg_cuda_library_load_data(module, code, NULL, NULL, 0, NULL, NULL, 0));
    return finish_loading(module, &errors);
}

int wg_cu_module_load_data(void **module, const void *code)
{
    return wg_cu_module_load_data_ex(module, code, 0, NULL, NULL);
}

int wg_cu_module_unload(void *handle)
{
    struct module *module;
    WG_CUDA_TRY(begin_with_module(handle, &module));
    if (!module->owner)
        return wg_call_fail(WG_CUDA_NOT_PERMITTED, "the module is a library's, and goes with that");
    WG_CUDA_TRY(wg_capture_check_unsafe());
    WG_CUDA_TRY(wg_queue_wait(WG_AFTER_ALL));
    unload(module);
    return WG_CUDA_SUCCESS;
}

int wg_cu_module_get_loading_mode(int *mode)
{
    wg_call_name(NULL);
    const char *wanted = getenv("CUDA_MODULE_LOADING");
    return wg_call_give(mode, wanted && !strcmp(wanted, "EAGER") ? EAGER_LOADING : LAZY_LOADING);
}

int wg_cu_library_get_kernel(const void **kernel, void *library, const char *name)
{
    struct module *module; /* from now on the kernel can lead back to this handle */
    WG_CUDA_TRY(begin_with_library(library, &module));
    return wg_cuda_library_get_kernel(kernel, library, name);
}

int wg_cu_module_get_function(const void **function, void *handle, const char *name)
{
    struct module *module;
    WG_CUDA_TRY(begin_with_module(handle, &module));
    return wg_cuda_library_get_kernel(function, module->library_handle, name);
}

int wg_cu_module_get_global(uint64_t *address, size_t *size, void *handle, const char *name)
{
    struct module *module;
    WG_CUDA_TRY(begin_with_module(handle, &module));
    return wg_cuda_library_get_global(address, size, module->library_handle, name);
}

int wg_cu_library_get_module(void **handle, void *library)
{
    struct module *module;
    struct wg_module *loaded;
    WG_CUDA_TRY(begin_with_library(library, &module));
    WG_CUDA_TRY(wg_call_require_result(handle));
    WG_CUDA_TRY(wg_library_load(module->library, &loaded));
    *handle = module->handle;
    return WG_CUDA_SUCCESS;
}

static int list_kernels(const struct module *module, const void **kernels, unsigned room)
{
    unsigned count;
    WG_CUDA_TRY(wg_call_require_result(kernels));
    return wg_library_list_kernels(module->library, kernels, room, &count);
}

static int count_kernels(const struct module *module, unsigned *count)
{
    WG_CUDA_TRY(wg_call_require_result(count));
    return wg_library_list_kernels(module->library, NULL, 0, count);
}

int wg_cu_module_count_functions(unsigned *count, void *handle)
{
    struct module *module;
    WG_CUDA_TRY(begin_with_module(handle, &module));
    return count_kernels(module, count);
}

int wg_cu_module_list_functions(const void **functions, unsigned room, void *handle)
{
    struct module *module;
    WG_CUDA_TRY(begin_with_module(handle, &module));
    return list_kernels(module, functions, room);
}

int wg_cu_library_count_kernels(unsigned *count, void *library)
{
    struct module *module;
    WG_CUDA_TRY(begin_with_library(library, &module));
    return count_kernels(module, count);
}

int wg_cu_library_list_kernels(const void **kernels, unsigned room, void *library)
{
    struct module *module;
    WG_CUDA_TRY(begin_with_library(library, &module));
    return list_kernels(module, kernels, room);
}

int wg_cu_library_get_unified_function(void **function, void *library, const char *name)
{
    static const char attribute[] = ".unified";
    struct module *module;
    struct wg_module *loaded;
    WG_CUDA_TRY(begin_with_library(library, &module));
    WG_CUDA_TRY(wg_call_require_result(function));
    WG_CUDA_TRY(wg_call_require(name, "the name"));
    WG_CUDA_TRY(wg_library_load(module->library, &loaded));
    if (memmem(loaded->ptx->text.data, loaded->ptx->text.length, attribute, sizeof attribute - 1))
        wg_call_refuse("unified function pointers are not supported");
    return wg_call_fail(WG_CUDA_INVALID_VALUE, "the library has no unified functions");
}

static int begin_with_kernel(const void *kernel, const void *result, struct module **out)
{
    struct wg_function *function;
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_call_require_result(result));
    WG_CUDA_TRY(wg_function_find(kernel, &function));
    *out = module_of(wg_kernel_library(kernel), NULL);
    return WG_CUDA_SUCCESS;
}

int wg_cu_func_get_module(void **handle, const void *function)
{
    struct module *module;
    WG_CUDA_TRY(begin_with_kernel(function, handle, &module));
    *handle = module->handle;
    return WG_CUDA_SUCCESS;
}

int wg_cu_kernel_get_library(void **library, const void *kernel)
{
    struct module *module;
    WG_CUDA_TRY(begin_with_kernel(kernel, library, &module));
    *library = module->library_handle;
    return WG_CUDA_SUCCESS;
}
