#include "gpu/kernels.h"

#include "events/channel.h"
#include "gpu/hooks.h"
#include "gpu/process.h"

static struct wg_map kernels_by_handle;
static WG_ARRAY(struct wg_gpu_kernel *) library_kernels;
static struct wg_gpu_module unknown_module = {.reason =
                                                  "it was loaded in a way that we do not see"};

static struct wg_gpu_kernel *kernel_named(struct wg_gpu_module *module, const char *name)
{
    module = module ? module : &unknown_module;
    void **slot = wg_map_slot(&module->kernels_by_name, name, strlen(name));
    if (!*slot) {
        struct wg_gpu_kernel *kernel = *slot = wg_alloc(1, sizeof *kernel);
        kernel->module = module;
        kernel->name = wg_strdup(name);
        if (!module->reason)
            kernel->ptx = wg_ptx_find_function(module->module->ptx, wg_view_of(name));
        WG_PUSH(&module->kernels, kernel);
    }
    return *slot;
}

static void add_handle(struct wg_gpu_kernel *kernel, void *handle)
{
    *wg_map_slot(&kernels_by_handle, &handle, sizeof handle) = kernel;
}

/* A graph turns a library's kernel into a function of a module that the program never saw. */
static struct wg_gpu_kernel *find_in_libraries(void *function, const char *name)
{
    for (size_t i = 0; i < library_kernels.count; i++) {
        struct wg_gpu_kernel *kernel = library_kernels.items[i];
        void *own;
        if (kernel->module->handle && strcmp(kernel->name, name) == 0 &&
            !wg_cu.kernel_function(&own, kernel->library_handle) && own == function)
            return kernel;
    }
    return NULL;
}

/* For a handle from a list of them, or from a graph. The names need a driver for CUDA 12.3. */
static struct wg_gpu_kernel *ask_driver(void *handle)
{
    const char *name = "a kernel";
    void *owner = NULL;
    if (!handle)
        return kernel_named(NULL, name);
    if (!wg_cu.function_module(&owner, handle)) {
        if (wg_cu.function_name)
            wg_cu.function_name(&name, handle);
    } else if (wg_cu.kernel_library && !wg_cu.kernel_library(&owner, handle)) {
        wg_cu.kernel_name(&name, handle);
    }
    struct wg_gpu_module *module = wg_module_with_handle(owner);
    struct wg_gpu_kernel *kernel = module ? NULL : find_in_libraries(handle, name);
    return kernel ? kernel : kernel_named(module, name);
}

struct wg_gpu_kernel *wg_kernel_with_handle(void *handle)
{
    struct wg_gpu_kernel *kernel = wg_map_get(&kernels_by_handle, &handle, sizeof handle);
    if (!kernel || (kernel->module != &unknown_module && !kernel->module->handle)) {
        kernel = ask_driver(handle);
        add_handle(kernel, handle);
    }
    return kernel;
}

int wg_hook_get_kernel(struct wg_driver_call *call)
{
    int code = wg_forward(call);
    if (code)
        return code;
    wg_lock_briefly();
    void *handle = *(void **)wg_pointer(call, 0);
    struct wg_gpu_kernel *kernel =
        kernel_named(wg_module_with_handle(wg_pointer(call, 1)), wg_pointer(call, 2));
    add_handle(kernel, handle);
    if (!kernel->module->context && !kernel->library_handle) {
        kernel->library_handle = handle;
        WG_PUSH(&library_kernels, kernel);
    }
    wg_unlock_briefly();
    return code;
}

int wg_hook_get_function_of_kernel(struct wg_driver_call *call)
{
    int code = wg_forward(call);
    if (code)
        return code;
    wg_lock_briefly();
    add_handle(wg_kernel_with_handle(wg_pointer(call, 1)), *(void **)wg_pointer(call, 0));
    wg_unlock_briefly();
    return code;
}

int wg_hook_get_module_of_library(struct wg_driver_call *call)
{
    int code = wg_forward(call);
    if (code)
        return code;
    wg_lock_briefly();
    wg_module_add_handle(wg_module_with_handle(wg_pointer(call, 1)), *(void **)wg_pointer(call, 0));
    wg_unlock_briefly();
    return code;
}

uint32_t wg_kernel_attribute(void *handle, int attribute)
{
    int value = 0;
    if (wg_cu.function_attribute(&value, attribute, handle) &&
        !wg_cu.kernel_function(&handle, handle))
        wg_cu.function_attribute(&value, attribute, handle);
    return (uint32_t)value;
}

void wg_kernel_note_launch(struct wg_gpu_kernel *kernel)
{
    if (kernel->was_launched)
        return;
    kernel->was_launched = true;
    const struct wg_gpu_module *module = kernel->module;
    uint32_t id = module->module ? module->module->id : 0;
    const char *reason =
        module->reason ? module->reason : wg_checked_gap(&module->image, kernel->name);
    if (reason || wg_channel_settings()->selects_kernels)
        wg_module_announce(id);
    kernel->is_selected = wg_channel_is_checked(id, kernel->name);
    if (module->uses_heap && (!kernel->is_selected || (reason && !wg_gap_is_only_accesses(reason))))
        wg_contexts_give_up_heap();
    if (kernel->is_selected && reason && wg_process.checks)
        wg_channel_send_unchecked(&(struct wg_unchecked_event){id, kernel->name, "", reason});
}

/* Launches */

static bool has_shape(const struct wg_sighting *sighting, const uint32_t grid[3],
                      const uint32_t block[3])
{
    return !memcmp(sighting->grid, grid, sizeof sighting->grid) &&
           !memcmp(sighting->block, block, sizeof sighting->block);
}

struct wg_sighting *wg_kernel_sighting(struct wg_gpu_kernel *kernel, const struct wg_trace *trace,
                                       const uint32_t grid[3], const uint32_t block[3])
{
    struct wg_sighting *oldest = NULL;
    for (size_t i = 1; i < kernel->sightings.count; i++) {
        struct wg_sighting *sighting = &kernel->sightings.items[i];
        if ((trace ? sighting->trace == trace : sighting->is_captured) &&
            has_shape(sighting, grid, block))
            return sighting;
        if (!oldest || sighting->number < oldest->number)
            oldest = sighting;
    }
    if (!trace)
        return NULL;
    if (kernel->sightings.count > WG_MOST_SIGHTINGS) {
        kernel->sightings.items[0].number = oldest->number;
    } else {
        if (!kernel->sightings.count)
            WG_PUSH(&kernel->sightings, (struct wg_sighting){0});
        WG_PUSH(&kernel->sightings, (struct wg_sighting){0});
        oldest = &kernel->sightings.items[kernel->sightings.count - 1];
    }
    *oldest = (struct wg_sighting){.trace = trace};
    memcpy(oldest->grid, grid, sizeof oldest->grid);
    memcpy(oldest->block, block, sizeof oldest->block);
    return oldest;
}

/* Higher for a sighting that is more surely the record's; 0 if it cannot be. */
static unsigned likeness(const struct wg_sighting *sighting, const struct wg_record *record,
                         uint64_t finished_through)
{
    if (!sighting->number || (sighting->trace && !has_shape(sighting, record->grid, record->block)))
        return 0;
    bool has_root = false;
    for (size_t i = 0; i < WG_SIGHTING_WORDS && sighting->words[i]; i++)
        has_root |= sighting->words[i] == record->root;
    return sighting->number > finished_through ? 2 + has_root : 1;
}

struct wg_launch_guess wg_guess_launch(const struct wg_gpu_module *module,
                                       const struct wg_ptx_function *function,
                                       const struct wg_record *record, uint64_t finished_through)
{
    struct wg_launch_guess guess = {0};
    unsigned best = 0;
    for (size_t i = 0; i < module->kernels.count; i++) {
        const struct wg_gpu_kernel *kernel = module->kernels.items[i];
        if (function->is_kernel && kernel->ptx != function)
            continue;
        for (size_t n = 0; n < kernel->sightings.count; n++) {
            const struct wg_sighting *sighting = &kernel->sightings.items[n];
            unsigned score = likeness(sighting, record, finished_through);
            if (score > best) {
                guess = (struct wg_launch_guess){kernel->ptx, sighting->trace, sighting->number};
            } else if (score == best) {
                guess.kernel = guess.kernel == kernel->ptx ? guess.kernel : NULL;
                guess.trace = guess.trace == sighting->trace ? guess.trace : NULL;
            }
            best = WG_MAX(best, score);
        }
    }
    return guess;
}
