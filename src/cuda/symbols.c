/* The kernels and variables of libraries: by host address, by handle and by name. */
#include "cuda/call.h"
#include "cuda/context.h"
#include "cuda/library_state.h"
#include "cuda/limits.h"
#include "program/loadable.h"

#include <dlfcn.h>

enum {
    /* Only ptxas knows, so without a cubin we take the most that limits no launch. */
    ASSUMED_REGISTERS = 32
};

static void index_symbol(const void *key, struct wg_library_symbol *symbol)
{
    void **slot = wg_map_slot(&wg_registry.symbols, &key, sizeof key);
    if (key == symbol->host)
        symbol->hidden = *slot;
    *slot = symbol;
}

static struct wg_library_symbol *add_symbol(struct wg_library *library, enum wg_symbol_kind kind,
                                            const void *host, const char *name)
{
    struct wg_library_symbol *symbol = wg_arena_alloc(&wg_registry.arena, 1, sizeof *symbol);
    *symbol = (struct wg_library_symbol){
        .kind = kind, .host = host, .name = name, .library = library, .next = library->symbols};
    library->symbols = symbol;
    return symbol;
}

void wg_library_add(struct wg_library *library, enum wg_symbol_kind kind, const void *host,
                    const char *name)
{
    pthread_mutex_lock(&wg_registry.lock);
    index_symbol(host, add_symbol(library, kind, host, name));
    pthread_mutex_unlock(&wg_registry.lock);
}

/* One of a removed library only if there is no other. */
static struct wg_library_symbol *find_symbol(const void *key)
{
    pthread_mutex_lock(&wg_registry.lock);
    struct wg_library_symbol *symbol = wg_map_get(&wg_registry.symbols, &key, sizeof key);
    while (symbol && symbol->library->is_removed && symbol->hidden)
        symbol = symbol->hidden;
    pthread_mutex_unlock(&wg_registry.lock);
    return symbol;
}

const struct wg_allocation *wg_variable_named(const struct wg_module *module, const char *name)
{
    const struct wg_ptx_variable *variable = wg_ptx_find_variable(module->ptx, wg_view_of(name));
    return variable ? module->variables[variable->index] : NULL;
}

/* The program reaches a managed variable through its pointer, and names it by the value of that. */
void wg_library_bind_symbols(struct wg_library *library, const struct wg_module *module)
{
    library->kernels =
        wg_arena_alloc(&wg_registry.arena, module->ptx->function_count, sizeof *library->kernels);
    *wg_map_slot(&wg_registry.libraries_by_module, &module->id, sizeof module->id) = library;
    for (struct wg_library_symbol *symbol = library->symbols; symbol; symbol = symbol->next) {
        const struct wg_allocation *variable =
            symbol->kind == WG_SYMBOL_MANAGED ? wg_variable_named(module, symbol->name) : NULL;
        if (variable) {
            *(uint64_t *)symbol->host = variable->address;
            index_symbol((const void *)variable->address, symbol);
        }
    }
}

const void *wg_kernel_handle(const void *stub)
{
    struct wg_library_symbol *symbol = find_symbol(stub);
    if (!symbol || symbol->kind != WG_SYMBOL_KERNEL)
        return NULL;
    pthread_mutex_lock(&wg_registry.lock);
    index_symbol(symbol, symbol);
    pthread_mutex_unlock(&wg_registry.lock);
    return symbol;
}

struct wg_library *wg_kernel_library(const void *kernel)
{
    const struct wg_library_symbol *symbol = find_symbol(kernel);
    return symbol && symbol->kind == WG_SYMBOL_KERNEL ? symbol->library : NULL;
}

static int find_kernel(const struct wg_module *module, const char *name,
                       struct wg_ptx_function **out)
{
    *out = wg_ptx_find_function(module->ptx, wg_view_of(name));
    if (!*out || !(*out)->is_kernel || !(*out)->is_defined)
        return wg_call_fail(WG_CUDA_SYMBOL_NOT_FOUND, "the code for sm_%u has no kernel %s",
                            module->gpu->sm, name);
    return WG_CUDA_SUCCESS;
}

static const void *handle_of(struct wg_library *library, const struct wg_ptx_function *ptx)
{
    struct wg_library_kernel *kernel = &library->kernels[ptx->index];
    pthread_mutex_lock(&wg_registry.lock);
    if (!kernel->handle) {
        kernel->handle = add_symbol(library, WG_SYMBOL_KERNEL, NULL, ptx->name);
        index_symbol(kernel->handle, kernel->handle);
    }
    pthread_mutex_unlock(&wg_registry.lock);
    return kernel->handle;
}

int wg_library_kernel_handle(struct wg_library *library, const char *name, const void **out)
{
    struct wg_module *module;
    struct wg_ptx_function *kernel;
    WG_CUDA_TRY(wg_library_load(library, &module));
    WG_CUDA_TRY(find_kernel(module, name, &kernel));
    *out = handle_of(library, kernel);
    return WG_CUDA_SUCCESS;
}

int wg_library_list_kernels(struct wg_library *library, const void **handles, unsigned room,
                            unsigned *count)
{
    struct wg_module *module;
    WG_CUDA_TRY(wg_library_load(library, &module));
    *count = 0;
    for (size_t i = 0; i < module->ptx->function_count; i++) {
        const struct wg_ptx_function *function = module->ptx->functions[i];
        if (function->is_kernel && function->is_defined && (*count)++ < room)
            handles[*count - 1] = handle_of(library, function);
    }
    return WG_CUDA_SUCCESS;
}

static struct wg_function *create_function(struct wg_module *module, struct wg_ptx_function *ptx,
                                           struct wg_error *err)
{
    struct wg_kernel *kernel;
    if (wg_kernel_create(wg_context()->engine, module, ptx, err, &kernel) != WG_OK)
        return NULL;
    struct wg_function function = {.module = module, .ptx = ptx, .kernel = kernel, .carveout = -1};
    if (!wg_loadable_resources(module->loadable, ptx->name, &function.resources))
        function.resources = (struct wg_resources){.registers = ASSUMED_REGISTERS,
                                                   .stack = (uint32_t)wg_kernel_local_size(kernel),
                                                   .shared = wg_kernel_shared_size(kernel)};
    function.fixed_limits = wg_limits_fixed_by(module->ptx, ptx);
    uint64_t room = module->gpu->shared_per_block;
    function.max_dynamic_shared = room - WG_MIN(room, function.resources.shared);
    return wg_arena_copy(&wg_registry.arena, &function, 1, sizeof function);
}

static void name_kernel(const struct wg_module *module, const struct wg_ptx_function *ptx)
{
    wg_call()->module = module;
    wg_call()->kernel = ptx->name;
}

struct wg_function *wg_function_of(struct wg_module *module, struct wg_ptx_function *ptx,
                                   struct wg_error *err)
{
    pthread_mutex_lock(&wg_registry.lock);
    struct wg_library *library =
        wg_map_get(&wg_registry.libraries_by_module, &module->id, sizeof module->id);
    struct wg_library_kernel *kernel = &library->kernels[ptx->index];
    if (!kernel->function)
        kernel->function = create_function(module, ptx, err);
    struct wg_function *function = kernel->function;
    pthread_mutex_unlock(&wg_registry.lock);
    return function;
}

static int prepare_function(struct wg_library_symbol *symbol)
{
    struct wg_module *module;
    struct wg_ptx_function *ptx;
    WG_CUDA_TRY(wg_library_load(symbol->library, &module));
    WG_CUDA_TRY(find_kernel(module, symbol->name, &ptx));
    name_kernel(module, ptx);
    struct wg_error err;
    struct wg_function *function = wg_function_of(module, ptx, &err);
    if (!function)
        wg_call_refuse("%s", err.message);
    symbol->function = function;
    return WG_CUDA_SUCCESS;
}

/* A destructor can run after its file has unregistered; hardware then says that it is too late. */
static int fail_as_removed(const struct wg_library_symbol *symbol, int code)
{
    Dl_info info;
    if (symbol->host && dladdr(symbol->host, &info))
        return wg_call_answer(WG_CUDA_UNLOADING);
    return wg_call_fail(code, "its library was unloaded");
}

int wg_function_find(const void *kernel, struct wg_function **out)
{
    if (!kernel)
        return wg_call_fail(WG_CUDA_INVALID_FUNCTION, "the kernel is NULL");
    struct wg_library_symbol *symbol = find_symbol(kernel);
    if (!symbol || symbol->kind != WG_SYMBOL_KERNEL)
        return wg_call_fail(WG_CUDA_INVALID_HANDLE, "the function is no __global__ function");
    if (symbol->library->is_removed)
        return fail_as_removed(symbol, WG_CUDA_INVALID_HANDLE);
    if (!symbol->function)
        WG_CUDA_TRY(prepare_function(symbol));
    *out = symbol->function;
    name_kernel((*out)->module, (*out)->ptx);
    return WG_CUDA_SUCCESS;
}

int wg_variable_find(const void *symbol, const struct wg_allocation **out)
{
    const struct wg_library_symbol *found = find_symbol(symbol);
    if (!found || found->kind == WG_SYMBOL_KERNEL)
        return wg_call_fail(WG_CUDA_INVALID_SYMBOL,
                            "the symbol is no __device__ or __constant__ variable; pass the "
                            "variable itself, not its address or its name");
    if (found->library->is_removed)
        return fail_as_removed(found, WG_CUDA_INVALID_SYMBOL);
    struct wg_module *module;
    WG_CUDA_TRY(wg_library_load(found->library, &module));
    *out = wg_variable_named(module, found->name);
    if (!*out)
        return wg_call_fail(WG_CUDA_INVALID_SYMBOL, "the code for sm_%u has no variable %s",
                            module->gpu->sm, found->name);
    return WG_CUDA_SUCCESS;
}
