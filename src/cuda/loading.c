/* The runtime API: code that the program loads itself, and the addresses of variables. */
#include "base/file.h"
#include "cuda/call.h"
#include "cuda/context.h"
#include "cuda/graph/capture.h"
#include "cuda/handle.h"
#include "cuda/jit/options.h"
#include "cuda/library.h"
#include "cuda/queue.h"
#include "cuda/runtime.h"
#include "program/loadable.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    LIBRARY_BINARY_IS_PRESERVED = 1,
};

static int check_options(const int *names, unsigned count)
{
    if (count && !names)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the library options are NULL");
    for (unsigned i = 0; i < count; i++)
        if (names[i] != LIBRARY_BINARY_IS_PRESERVED)
            wg_call_refuse("library option %d is not supported", names[i]);
    return WG_CUDA_SUCCESS;
}

/* The library comes before the device, so that it has a say in which GPU that is. */
static int create_library(struct wg_bytes container, const char *object, void **library)
{
    struct wg_library *created = wg_library_create(container, object);
    int code = wg_call_begin(wg_call()->function);
    if (code)
        wg_library_remove(created);
    else
        *library = wg_handle_create(WG_HANDLE_LIBRARY, &(union wg_resource){.library = created});
    return code;
}

static const void *unwrap(const void *code)
{
    const struct wg_fatbin_wrapper *wrapper = wg_fatbin_wrapper_at(code);
    return wrapper ? wrapper->container : code;
}

int wg_cuda_library_load_data(void **library, const void *code, const int *jit_options,
                              void **jit_values, unsigned jit_count, const int *options,
                              void **values, unsigned count)
{
    (void)values;
    wg_call_name("cudaLibraryLoadData");
    WG_CUDA_TRY(wg_call_require_result(library));
    WG_CUDA_TRY(wg_call_require(code, "the code"));
    WG_CUDA_TRY(wg_jit_options_take(jit_options, jit_values, jit_count, &(struct wg_jit_log){0}));
    WG_CUDA_TRY(check_options(options, count));
    return create_library(wg_container_at(unwrap(code)), "", library);
}

int wg_cuda_library_load_from_file(void **library, const char *path, const int *jit_options,
                                   void **jit_values, unsigned jit_count, const int *options,
                                   void **values, unsigned count)
{
    (void)values;
    wg_call_name("cudaLibraryLoadFromFile");
    WG_CUDA_TRY(wg_call_require_result(library));
    WG_CUDA_TRY(wg_call_require(path, "the file's name"));
    WG_CUDA_TRY(wg_jit_options_take(jit_options, jit_values, jit_count, &(struct wg_jit_log){0}));
    WG_CUDA_TRY(check_options(options, count));
    struct wg_error err;
    struct wg_bytes bytes;
    if (wg_file_map(path, &err, &bytes) != WG_OK)
        return wg_call_fail(access(path, R_OK) ? WG_CUDA_FILE_NOT_FOUND : WG_CUDA_INVALID_IMAGE,
                            "%s: %s", path, err.message);
    char *absolute = realpath(path, NULL);
    int code = create_library(bytes, absolute ? absolute : "", library);
    free(absolute);
    wg_file_unmap(bytes);
    return code;
}

static int begin_with_library(const char *function, void *library, struct wg_library **out)
{
    union wg_resource *resource;
    WG_CUDA_TRY(wg_call_begin(function));
    WG_CUDA_TRY(wg_handle_find(WG_HANDLE_LIBRARY, library, &resource));
    *out = resource->library;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_library_unload(void *library)
{
    struct wg_library *found;
    WG_CUDA_TRY(begin_with_library("cudaLibraryUnload", library, &found));
    WG_CUDA_TRY(wg_capture_check_unsafe());
    if (wg_library_is_loaded(found))
        WG_CUDA_TRY(wg_queue_wait(WG_AFTER_ALL));
    WG_CUDA_TRY(wg_handle_destroy(WG_HANDLE_LIBRARY, library));
    wg_library_remove(found);
    return WG_CUDA_SUCCESS;
}

int wg_cuda_library_get_kernel(const void **kernel, void *library, const char *name)
{
    struct wg_library *found;
    WG_CUDA_TRY(begin_with_library("cudaLibraryGetKernel", library, &found));
    WG_CUDA_TRY(wg_call_require_result(kernel));
    WG_CUDA_TRY(wg_call_require(name, "the name"));
    return wg_library_kernel_handle(found, name, kernel);
}

static int get_variable(const char *function, void *library, const char *name, bool is_managed,
                        uint64_t *address, size_t *size)
{
    struct wg_library *found;
    struct wg_module *module;
    WG_CUDA_TRY(begin_with_library(function, library, &found));
    if (!address)
        WG_CUDA_TRY(wg_call_require_result(size));
    WG_CUDA_TRY(wg_call_require(name, "the name"));
    WG_CUDA_TRY(wg_library_load(found, &module));
    const struct wg_allocation *variable = wg_variable_named(module, name);
    /* Hosts ask in order to learn whether a library has an optional variable. */
    if (!variable || (is_managed && !wg_allocation_is_managed(variable)))
        return wg_call_answer(WG_CUDA_SYMBOL_NOT_FOUND);
    if (address)
        *address = variable->address;
    if (size)
        *size = variable->size;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_library_get_global(uint64_t *address, size_t *size, void *library, const char *name)
{
    return get_variable("cudaLibraryGetGlobal", library, name, false, address, size);
}

int wg_cuda_library_get_managed(uint64_t *address, size_t *size, void *library, const char *name)
{
    return get_variable("cudaLibraryGetManaged", library, name, true, address, size);
}

int wg_cuda_get_symbol_address(uint64_t *address, const void *symbol)
{
    const struct wg_allocation *variable;
    WG_CUDA_TRY(wg_call_begin("cudaGetSymbolAddress"));
    WG_CUDA_TRY(wg_call_require_result(address));
    WG_CUDA_TRY(wg_variable_find(symbol, &variable));
    *address = variable->address;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_get_symbol_size(size_t *size, const void *symbol)
{
    const struct wg_allocation *variable;
    WG_CUDA_TRY(wg_call_begin("cudaGetSymbolSize"));
    WG_CUDA_TRY(wg_call_require_result(size));
    WG_CUDA_TRY(wg_variable_find(symbol, &variable));
    *size = variable->size;
    return WG_CUDA_SUCCESS;
}
