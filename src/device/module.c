#include "device/module.h"

#include "base/array.h"
#include "binary/cubin.h"
#include "events/channel.h"
#include "program/linked.h"
#include "ptx/imports.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    FUNCTION_SPACING = 16
};

/* Every module of the process, by its id less one: a trace names its module by id alone. */
static struct {
    pthread_mutex_t lock;
    WG_ARRAY(struct wg_module *) modules;
    uint64_t function_count;
} registry = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void enrol(struct wg_module *module)
{
    pthread_mutex_lock(&registry.lock);
    WG_PUSH(&registry.modules, module);
    module->id = (uint32_t)registry.modules.count;
    module->code = wg_window_base(WG_WINDOW_CODE) + FUNCTION_SPACING * registry.function_count;
    registry.function_count += module->ptx ? module->ptx->function_count : 0;
    pthread_mutex_unlock(&registry.lock);
}

static enum wg_status allocate_variable(struct wg_memory *memory, struct wg_module *module,
                                        const struct wg_ptx_variable *variable,
                                        struct wg_error *err)
{
    if (variable->is_extern ||
        (variable->space != WG_PTX_GLOBAL && variable->space != WG_PTX_CONST))
        return WG_OK;
    struct wg_allocation request = {.kind = WG_MEMORY_VARIABLE,
                                    .size = variable->size,
                                    .flags = variable->reference,
                                    .variable = variable->name};
    if (variable->space == WG_PTX_CONST)
        request.kind = WG_MEMORY_CONSTANT;
    else if (variable->is_managed)
        request.kind = WG_MEMORY_MANAGED_VARIABLE;

    module->variables[variable->index] = wg_memory_allocate(memory, &request);
    if (!module->variables[variable->index])
        return wg_fail(err, WG_NO_MEMORY, "there is no room for the variable %s", variable->name);
    return WG_OK;
}

static enum wg_status relocate(const struct wg_module *module, const struct wg_ptx_unit *unit,
                               const struct wg_ptx_relocation *relocation, uint8_t *storage,
                               struct wg_error *err)
{
    struct wg_ptx_symbol symbol = wg_ptx_resolve(unit, wg_view_of(relocation->symbol));
    uint64_t address = (uint64_t)relocation->addend;
    if (symbol.variable && module->variables[symbol.variable->index])
        address += module->variables[symbol.variable->index]->address;
    else if (symbol.function)
        address += wg_module_function_address(module, symbol.function);
    else
        return wg_fail(err, WG_UNSUPPORTED,
                       "a variable holds the address of %s, which this module does not define",
                       relocation->symbol);
    address >>= 8 * relocation->first_byte;
    memcpy(storage + relocation->offset, &address, relocation->size);
    return WG_OK;
}

/* Its storage must be zero. */
static enum wg_status initialize(const struct wg_module *module,
                                 const struct wg_ptx_variable *variable, struct wg_error *err)
{
    uint8_t *storage = module->variables[variable->index]->storage;
    if (variable->initial.size)
        memcpy(storage, variable->initial.data, variable->initial.size);
    for (size_t i = 0; i < variable->relocation_count; i++)
        WG_TRY(relocate(module, variable->unit, &variable->relocations[i], storage, err));
    return WG_OK;
}

static enum wg_status create_variables(struct wg_memory *memory, struct wg_module *module,
                                       struct wg_error *err)
{
    const struct wg_ptx_module *ptx = module->ptx;
    module->variables = wg_alloc(ptx->variable_count, sizeof(struct wg_allocation *));
    for (size_t i = 0; i < ptx->variable_count; i++)
        WG_TRY(allocate_variable(memory, module, ptx->variables[i], err));
    for (size_t i = 0; i < ptx->variable_count; i++)
        if (module->variables[i])
            WG_TRY(initialize(module, ptx->variables[i], err));
    return WG_OK;
}

void wg_module_reset(const struct wg_module *module)
{
    for (size_t i = 0; i < module->ptx->variable_count; i++) {
        const struct wg_allocation *allocation = module->variables[i];
        struct wg_error cannot_recur;
        if (allocation && allocation->kind != WG_MEMORY_MANAGED_VARIABLE) {
            memset(allocation->storage, 0, allocation->size);
            initialize(module, module->ptx->variables[i], &cannot_recur);
        }
    }
}

/* A linker takes units without PTX too, and what they define is then unknown to us. */
static enum wg_status check_kernels(const struct wg_cubin *cubin, const struct wg_ptx_module *ptx,
                                    struct wg_error *err)
{
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        const char *name = cubin->symbols[i].name;
        bool is_from_runtime = strstr(name, "cuda_device_runtime");
        if (cubin->symbols[i].is_kernel && !is_from_runtime &&
            !wg_ptx_find_function(ptx, wg_view_of(name)))
            return wg_fail(err, WG_UNSUPPORTED,
                           "the kernel %s is machine code with no PTX; build it with -lineinfo",
                           name);
    }
    return WG_OK;
}

/* A compiler signs its work. We read the functions of that only as they are launched. */
static enum wg_status check_handwritten(struct wg_ptx_module *ptx, struct wg_error *err)
{
    static const char signature[] = "Generated by";
    for (size_t i = 0; i < ptx->function_count; i++) {
        struct wg_ptx_function *function = ptx->functions[i];
        struct wg_view head = {function->unit->text.data, WG_MIN(function->unit->text.length, 200)};
        bool is_compiled = memmem(head.data, head.length, signature, strlen(signature)) != NULL;
        if (function->is_defined && !is_compiled &&
            wg_ptx_parse_body(ptx, function, err) == WG_MALFORMED)
            return WG_MALFORMED;
    }
    return WG_OK;
}

/* Finds what NVIDIA's tools would, unless they have had their turn. */
static enum wg_status check_ptx(const struct wg_module *module, bool is_whole, struct wg_error *err)
{
    const struct wg_cubin *cubin = wg_loadable_cubin(module->loadable);
    if (cubin) {
        bool is_taken_apart = module->ptx->unit_count &&
                              wg_loadable_ptx_section(wg_loadable_unit(module->loadable, 0));
        return is_taken_apart ? check_kernels(cubin, module->ptx, err) : WG_OK;
    }
    if (wg_is_ptx(module->container))
        WG_TRY(check_handwritten(module->ptx, err));
    return is_whole ? wg_ptx_check_imports(module->ptx, err) : WG_OK;
}

static void close_container(struct wg_module *module)
{
    wg_ptx_module_destroy(module->ptx);
    wg_loadable_close(module->loadable);
}

static enum wg_status read_container(struct wg_module *module, bool is_whole, struct wg_error *err)
{
    WG_TRY(wg_loadable_link(module->container, module->gpu, err, &module->loadable));
    enum wg_status status = wg_loadable_parse(module->loadable, err, &module->ptx);
    if (status == WG_OK)
        status = check_ptx(module, is_whole, err);
    if (status == WG_MALFORMED)
        wg_error_prefix(err, WG_BAD_PTX);
    if (status != WG_OK)
        close_container(module);
    return status;
}

enum wg_status wg_module_check(struct wg_bytes container, const struct wg_gpu *gpu, bool is_whole,
                               struct wg_error *err)
{
    struct wg_module module = {.container = container, .gpu = gpu};
    WG_TRY(read_container(&module, is_whole, err));
    close_container(&module);
    return WG_OK;
}

static struct wg_bytes copy_of(struct wg_bytes bytes)
{
    return (struct wg_bytes){memcpy(wg_alloc(bytes.size, 1), bytes.data, bytes.size), bytes.size};
}

static struct wg_module *keep(struct wg_module read, const char *object)
{
    struct wg_module *module = memcpy(wg_alloc(1, sizeof read), &read, sizeof read);
    module->object = wg_strdup(object);
    enrol(module);
    return module;
}

enum wg_status wg_module_describe(const struct wg_gpu *gpu, const char *object,
                                  struct wg_bytes container, struct wg_error *err,
                                  struct wg_module **out)
{
    struct wg_module read = {.container = copy_of(container), .gpu = gpu};
    enum wg_status status = read_container(&read, true, err);
    if (status == WG_OK)
        *out = keep(read, object);
    else
        free((void *)read.container.data);
    return status;
}

struct wg_module *wg_module_mention(const struct wg_gpu *gpu, struct wg_bytes container)
{
    return keep((struct wg_module){.container = copy_of(container), .gpu = gpu}, "");
}

enum wg_status wg_module_load(struct wg_memory *memory, const struct wg_gpu *gpu,
                              const char *object, struct wg_bytes container, struct wg_error *err,
                              struct wg_module **out)
{
    struct wg_module *module;
    WG_TRY(wg_module_describe(gpu, object, container, err, &module));
    enum wg_status status = create_variables(memory, module, err);
    if (status == WG_OK)
        *out = module;
    else
        wg_module_unload(memory, module);
    return status;
}

void wg_module_unload(struct wg_memory *memory, struct wg_module *module)
{
    for (size_t i = 0; i < module->ptx->variable_count; i++) {
        if (module->variables[i])
            wg_memory_free(memory, module->variables[i], NULL);
        module->variables[i] = NULL;
    }
}

void wg_module_announce(uint32_t id)
{
    if (id == 0)
        return;
    pthread_mutex_lock(&registry.lock);
    struct wg_module *module = registry.modules.items[id - 1];
    if (!module->is_announced)
        wg_channel_send_module(
            &(struct wg_module_event){id, module->object, module->container, module->gpu->sm});
    module->is_announced = true;
    pthread_mutex_unlock(&registry.lock);
}

uint64_t wg_module_function_address(const struct wg_module *module,
                                    const struct wg_ptx_function *function)
{
    return module->code + FUNCTION_SPACING * (uint64_t)function->index;
}

struct wg_ptx_function *wg_module_function_at(const struct wg_module *module, uint64_t address)
{
    uint64_t offset = address - module->code, index = offset / FUNCTION_SPACING;
    bool is_function = offset % FUNCTION_SPACING == 0 && index < module->ptx->function_count;
    return is_function ? module->ptx->functions[index] : NULL;
}
