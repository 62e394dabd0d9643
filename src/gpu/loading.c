#include "gpu/loading.h"

#include "base/file.h"
#include "binary/cubin.h"
#include "device/registered.h"
#include "device/trace.h"
#include "events/channel.h"
#include "gpu/hooks.h"
#include "gpu/objects.h"
#include "gpu/process.h"
#include "program/grid_groups.h"
#include "program/linked.h"
#include "program/occupancy.h"
#include "program/vendor.h"

#include <stdlib.h>

enum {
    MOST_SMALL_BYTES = 4 << 20,
    REGISTER_GRANULE = 8,
};

static struct {
    WG_ARRAY(struct wg_gpu_module *) checked;
    struct wg_map by_handle, by_id;
} modules;

/* One call that loads code. */
struct load {
    struct wg_driver_call *call;
    bool is_library, is_vendors;
    struct wg_bytes container;
    const char *object;
    int device;
    const struct wg_gpu *gpu;
    void *original; /* the handle, once the program's own code is loaded */
    struct wg_gpu_module *record;
};

struct wg_gpu_module *wg_module_with_handle(void *handle)
{
    return wg_map_get(&modules.by_handle, &handle, sizeof handle);
}

struct wg_gpu_module *wg_module_with_id(uint32_t id)
{
    return wg_map_get(&modules.by_id, &id, sizeof id);
}

void wg_module_add_handle(struct wg_gpu_module *module, void *handle)
{
    *wg_map_slot(&modules.by_handle, &handle, sizeof handle) = module;
}

static void link_module(struct wg_gpu_context *context, const struct wg_gpu_module *module)
{
    uint64_t address;
    size_t size;
    if (module->uses_heap)
        wg_context_equip_heap(context);
    if (wg_checked_recurses(&module->image))
        wg_context_deepen_stack(context);
    struct wg_link link = {context->state + offsetof(struct wg_gpu_state, memos), WG_MEMO_MASK,
                           context->state, module->module->id};
    if ((module->context ? wg_cu.module_global
                         : wg_cu.library_global)(&address, &size, module->handle, WG_LINK_NAME) ||
        !wg_context_write(context, address, &link, sizeof link))
        wg_process_skip("the kernels of a module", "the driver would not let us reach them");
}

void wg_modules_link(struct wg_gpu_context *context)
{
    for (; context->linked_count < modules.checked.count; context->linked_count++) {
        const struct wg_gpu_module *module = modules.checked.items[context->linked_count];
        if (module->handle && (!module->context || module->context == context->handle))
            link_module(context, module);
    }
}

/* Whether it can be checked */

static enum wg_status find_gpu(struct load *load, struct wg_error *err)
{
    int count = 1;
    if (wg_cu.context_device(&load->device))
        load->device = 0;
    load->gpu = wg_driver_gpu(load->device);
    if (!load->gpu)
        return wg_fail(err, WG_UNSUPPORTED, "this kind of GPU is not known");
    wg_cu.device_count(&count);
    for (int device = 0; load->is_library && device < count; device++)
        if (wg_driver_gpu(device) != load->gpu)
            return wg_fail(err, WG_UNSUPPORTED,
                           "the GPUs are of several kinds; choose one with CUDA_VISIBLE_DEVICES");
    return WG_OK;
}

/* This is asked of every module, so it makes no copy. */
static enum wg_status check_has_ptx(const struct load *load, struct wg_error *err)
{
    struct wg_loadable *loadable;
    if (load->is_vendors)
        return wg_fail(err, WG_UNSUPPORTED, "it is in one of NVIDIA's libraries");
    if (wg_loadable_link(load->container, load->gpu, err, &loadable) != WG_OK)
        return wg_fail(err, WG_UNSUPPORTED, "no PTX for this GPU");
    const struct wg_cubin *cubin = wg_loadable_cubin(loadable);
    bool is_twin =
        !cubin || cubin->is_linked || wg_loadable_ptx_arch(loadable).sm == cubin->virtual_sm;
    wg_loadable_close(loadable);
    /* Other PTX saw another __CUDA_ARCH__, and may not do what the host expects. */
    return is_twin ? WG_OK : wg_fail(err, WG_UNSUPPORTED, "no PTX for this GPU");
}

static enum wg_status check_is_alone(const struct wg_ptx_module *ptx, struct wg_error *err)
{
    bool calls_runtime = wg_grid_groups_are_used_by(ptx->text), has_kernel = false;
    for (size_t i = 0; i < ptx->function_count; i++) {
        const struct wg_ptx_function *function = ptx->functions[i];
        has_kernel |= function->is_kernel;
        calls_runtime |= !function->is_defined && (wg_starts_with(function->name, "cuda") ||
                                                   wg_starts_with(function->name, "__cuda"));
    }
    if (calls_runtime)
        return wg_fail(err, WG_UNSUPPORTED, "its module calls the device runtime");
    return has_kernel ? WG_OK : wg_fail(err, WG_UNSUPPORTED, "its module has no PTX for it");
}

/* Checking it */

static int load_original(struct load *load)
{
    int code = load->original ? WG_CUDA_SUCCESS : wg_forward(load->call);
    if (!code)
        load->original = *(void **)wg_pointer(load->call, 0);
    return code;
}

/* With no cubin, only the driver knows. */
static struct wg_resources resources_of(struct load *load, const char *kernel)
{
    struct wg_resources resources = {0};
    void *handle;
    int registers = 0;
    if (wg_loadable_resources(load->record->module->loadable, kernel, &resources) ||
        load_original(load))
        return resources;
    if (load->is_library && !wg_cu.library_kernel(&handle, load->original, kernel))
        wg_cu.kernel_attribute(&registers, WG_FUNCTION_REGISTERS, handle, load->device);
    else if (!load->is_library && !wg_cu.module_function(&handle, load->original, kernel))
        wg_cu.function_attribute(&registers, WG_FUNCTION_REGISTERS, handle);
    resources.registers = (uint32_t)registers;
    return resources;
}

/* As many as leave a block all the threads that it could have before. */
static uint32_t most_registers(const struct wg_gpu *gpu, struct wg_resources resources)
{
    uint32_t threads = wg_threads_by_registers(gpu, WG_MAX(resources.registers, 1));
    if (threads >= WG_GPU_THREADS_PER_BLOCK)
        return 0;
    uint32_t most = (uint32_t)wg_align_up(resources.registers, REGISTER_GRANULE);
    while (wg_threads_by_registers(gpu, most + REGISTER_GRANULE) >= threads &&
           most < WG_GPU_REGISTERS_PER_THREAD)
        most += REGISTER_GRANULE;
    return WG_MIN(most, WG_GPU_REGISTERS_PER_THREAD);
}

static enum wg_status compile(struct load *load, struct wg_error *err)
{
    const struct wg_module *module = load->record->module;
    const struct wg_ptx_module *ptx = module->ptx;
    struct wg_kernel_terms *terms = wg_alloc(ptx->function_count, sizeof *terms);
    bool has_selected = false;
    if (wg_channel_settings()->selects_kernels)
        wg_module_announce(module->id);
    for (size_t i = 0; i < ptx->function_count; i++) {
        const char *name = ptx->functions[i]->name;
        if (ptx->functions[i]->is_kernel && wg_channel_is_selected(module->id, name))
            terms[i] =
                (struct wg_kernel_terms){true, most_registers(load->gpu, resources_of(load, name))};
        has_selected |= terms[i].is_selected;
    }
    enum wg_status status =
        has_selected ? wg_compile_checked(module, terms, load->device, err, &load->record->image)
                     : wg_fail(err, WG_NOT_FOUND, "none of its module's kernels is selected");
    free(terms);
    return status;
}

static enum wg_status load_checked(struct load *load, struct wg_error *err)
{
    struct wg_module *module;
    WG_TRY(check_has_ptx(load, err));
    if (wg_module_describe(load->gpu, load->object, load->container, err, &module) != WG_OK)
        return wg_fail(err, WG_UNSUPPORTED, "its module's PTX is incomplete, or cannot be read");
    load->record->module = module;
    load->record->uses_heap = wg_rewrite_follows_heap(module->ptx, wg_process.checks);
    WG_TRY(check_is_alone(module->ptx, err));
    WG_TRY(compile(load, err));

    /* The runtime's options for a library tell the driver of its managed variables. */
    const uint64_t *words = load->call->words;
    const void *code = wg_checked_code(&load->record->image);
    void **handle = &load->record->handle;
    if (load->is_library ? wg_cu.library_load(handle, code, NULL, NULL, 0, (int *)words[5],
                                              (void **)words[6], (unsigned)words[7])
                         : wg_cu.module_load(handle, code))
        return wg_fail(err, WG_UNSUPPORTED, "the driver cannot load it with checks");
    if (load->original)
        wg_unload_unless_capturing(load->is_library ? wg_cu.library_unload : wg_cu.module_unload,
                                   load->original);
    *(void **)wg_pointer(load->call, 0) = *handle;
    return WG_OK;
}

/* Of a large one this would take too long, and libraries hardly use the heap. */
static bool cubin_uses_heap(const struct load *load)
{
    struct wg_loadable *loadable;
    struct wg_error ignored;
    if (!load->gpu || load->is_vendors || load->container.size > MOST_SMALL_BYTES ||
        !(wg_process.checks & (WG_CHECK_MEMORY | WG_CHECK_LEAK)) ||
        wg_loadable_open_cubin(load->container, load->gpu, &ignored, &loadable) != WG_OK)
        return false;
    const struct wg_cubin *cubin = wg_loadable_cubin(loadable);
    bool does = false;
    for (size_t i = 0; i < cubin->symbol_count; i++)
        does |= !cubin->symbols[i].section && wg_is_heap_function(cubin->symbols[i].name);
    wg_loadable_close(loadable);
    return does;
}

static int load_container(struct load *load)
{
    struct wg_gpu_module *record = load->record = wg_alloc(1, sizeof *record);
    struct wg_error why = {"the checks were off"};
    wg_spare_captures();
    bool is_checked =
        find_gpu(load, &why) == WG_OK && wg_process.checks && load_checked(load, &why) == WG_OK;
    wg_stop_sparing_captures();
    int code = is_checked ? WG_CUDA_SUCCESS : load_original(load);
    if (code) {
        free(record);
        return code;
    }
    if (!is_checked) {
        record->handle = load->original;
        record->reason = wg_strdup(why.message);
        record->uses_heap = record->uses_heap || cubin_uses_heap(load);
    }
    if (wg_process.times_launches && load->gpu && load->container.size <= MOST_SMALL_BYTES &&
        !load->is_vendors)
        record->module = wg_module_mention(load->gpu, load->container);
    record->context = load->is_library ? NULL : wg_driver_context();

    wg_lock_briefly();
    wg_module_add_handle(record, record->handle);
    wg_objects_doubt_host();
    if (is_checked) {
        WG_PUSH(&modules.checked, record);
        *wg_map_slot(&modules.by_id, &record->module->id, sizeof record->module->id) = record;
    }
    wg_unlock_briefly();
    return code;
}

static int load_file(struct load *load)
{
    struct wg_error ignored;
    load->object = wg_pointer(load->call, 1);
    if (wg_file_map(load->object, &ignored, &load->container) != WG_OK)
        return wg_forward(load->call);
    char *path = realpath(load->object, NULL);
    load->object = path ? path : "";
    int code = load_container(load);
    wg_file_unmap(load->container);
    free(path);
    return code;
}

static int load_memory(struct load *load)
{
    const void *code = wg_pointer(load->call, 1);
    const struct wg_fatbin_wrapper *wrapper = wg_fatbin_wrapper_at(code);
    bool is_linked = wrapper && wrapper->version == 2 && wrapper->units;
    code = wrapper ? wrapper->container : code;
    load->container = is_linked ? wg_link_registered(code, wrapper->units) : wg_container_at(code);
    char *path = wg_object_at(code);
    load->object = path ? path : "";
    int result = load_container(load);
    if (is_linked)
        free((void *)load->container.data);
    free(path);
    return result;
}

/* Those libraries also compile kernels as they run. */
static bool is_called_by_vendor(void)
{
    const struct wg_trace *trace = wg_trace_host();
    bool is = false;
    for (size_t i = 0; i < trace->count; i++)
        is |= wg_object_is_closed_library(trace->places[i].object);
    return is;
}

int wg_hook_load(struct wg_driver_call *call)
{
    const char *name = call->gate->name;
    struct load load = {.call = call, .is_library = wg_starts_with(name, "cuLibrary")};
    if (!wg_process.observers || !call->words[0] || !call->words[1] ||
        (!load.is_library && !wg_driver_context()))
        return wg_forward(call);
    load.is_vendors = is_called_by_vendor();
    bool is_from_file = strcmp(name, "cuModuleLoad") == 0 || strstr(name, "File");
    return is_from_file ? load_file(&load) : load_memory(&load);
}

int wg_hook_unload(struct wg_driver_call *call)
{
    wg_lock_briefly();
    struct wg_gpu_module *module = wg_module_with_handle(wg_pointer(call, 0));
    bool is_own = module && module->handle == wg_pointer(call, 0);
    if (is_own) {
        module->handle = NULL;
        wg_module_add_handle(NULL, wg_pointer(call, 0));
    }
    wg_unlock_briefly();
    return wg_forward(call);
}
