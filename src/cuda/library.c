#include "cuda/library.h"

#include "cuda/call.h"
#include "cuda/context.h"
#include "cuda/library_state.h"
#include "cuda/queue.h"
#include "device/registered.h"
#include "program/linked.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

struct wg_registry wg_registry = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct wg_library *add_library(const struct wg_library *model)
{
    pthread_mutex_lock(&wg_registry.lock);
    struct wg_library *library = wg_arena_copy(&wg_registry.arena, model, 1, sizeof *model);
    WG_PUSH(&wg_registry.libraries, library);
    pthread_mutex_unlock(&wg_registry.lock);
    return library;
}

struct wg_library *wg_library_register(const void *container, const void *const *units)
{
    return add_library(&(struct wg_library){.registered = container, .units = units});
}

struct wg_library *wg_library_create(struct wg_bytes container, const char *object)
{
    uint8_t *copy = wg_alloc(container.size + 1, 1);
    if (container.size)
        memcpy(copy, container.data, container.size);
    return add_library(
        &(struct wg_library){.copy = {copy, container.size}, .object = wg_strdup(object)});
}

static struct wg_bytes container_of(struct wg_library *library)
{
    if (library->module)
        return library->module->container;
    if (library->units && !library->copy.data)
        library->copy = wg_link_registered(library->registered, library->units);
    return library->copy.data ? library->copy : wg_container_at(library->registered);
}

static void drop_copy(struct wg_library *library)
{
    free((void *)library->copy.data);
    library->copy = (struct wg_bytes){0};
}

void wg_library_remove(struct wg_library *library)
{
    const struct wg_context *context = wg_context_if_started();
    library->is_removed = true;
    if (context && context->is_inherited)
        return;
    pthread_mutex_lock(&wg_registry.lock);
    drop_copy(library);
    pthread_mutex_unlock(&wg_registry.lock);
    if (library->module && wg_queue_is_done(WG_AFTER_ALL))
        wg_context_unload(library->module);
}

/* What nvcc's link step adds has no symbols, and says nothing of what the program was built for. */
static bool has_a_say(const struct wg_library *library)
{
    return !library->is_removed && (library->symbols || !library->registered);
}

static size_t count_misfits(const struct wg_gpu *gpu)
{
    size_t count = 0;
    for (size_t i = 0; i < wg_registry.libraries.count; i++) {
        struct wg_library *library = wg_registry.libraries.items[i];
        if (!has_a_say(library) || wg_container_default_gpu(container_of(library)) == gpu)
            continue;
        struct wg_error err;
        struct wg_loadable *loadable;
        enum wg_status status = wg_loadable_link(container_of(library), gpu, &err, &loadable);
        if (status == WG_OK)
            wg_loadable_close(loadable);
        count += status == WG_NOT_FOUND;
    }
    return count;
}

/* The executable registers last, so it has the first say. */
const struct wg_gpu *wg_libraries_choose_gpu(void)
{
    const struct wg_gpu *best = wg_gpu_find(90);
    size_t fewest = SIZE_MAX;
    uint64_t tried = 0;
    pthread_mutex_lock(&wg_registry.lock);
    for (size_t i = wg_registry.libraries.count; i-- > 0 && fewest > 0;) {
        struct wg_library *library = wg_registry.libraries.items[i];
        if (!has_a_say(library))
            continue;
        const struct wg_gpu *gpu = wg_container_default_gpu(container_of(library));
        uint64_t bit = 1ULL << (gpu - wg_gpus);
        size_t misfits = tried & bit ? SIZE_MAX : count_misfits(gpu);
        tried |= bit;
        if (misfits < fewest) {
            best = gpu;
            fewest = misfits;
        }
    }
    pthread_mutex_unlock(&wg_registry.lock);
    return best;
}

void wg_libraries_reset(void)
{
    pthread_mutex_lock(&wg_registry.lock);
    for (size_t i = 0; i < wg_registry.libraries.count; i++) {
        const struct wg_library *library = wg_registry.libraries.items[i];
        if (library->module && !library->is_removed)
            wg_module_reset(library->module);
    }
    pthread_mutex_unlock(&wg_registry.lock);
}

bool wg_library_is_loaded(const struct wg_library *library)
{
    return library->module != NULL;
}

bool wg_library_is_in_executable(const struct wg_library *library)
{
    Dl_info info;
    struct link_map *map;
    return dladdr1(library->registered, &info, (void **)&map, RTLD_DL_LINKMAP) && !*map->l_name;
}

static enum wg_status load(struct wg_library *library, const char *object, struct wg_error *err)
{
    const struct wg_context *context = wg_context();
    enum wg_status status = WG_OK;
    pthread_mutex_lock(&wg_registry.lock);
    if (!library->module) {
        struct wg_module *module;
        status = wg_module_load(context->memory, context->gpu, object, container_of(library), err,
                                &module);
        if (status == WG_OK) {
            drop_copy(library);
            wg_library_bind_symbols(library, module);
            library->module = module;
        }
    }
    pthread_mutex_unlock(&wg_registry.lock);
    return status;
}

/* 0 if the fault is ours: nvcc registers nothing that is malformed. */
static int error_of(const struct wg_library *library, enum wg_status status, bool is_text,
                    const struct wg_error *err)
{
    if (status == WG_NOT_FOUND)
        return is_text ? WG_CUDA_INVALID_PTX : WG_CUDA_NO_IMAGE;
    if (status != WG_MALFORMED || library->registered)
        return 0;
    return is_text || wg_starts_with(err->message, WG_BAD_PTX) ? WG_CUDA_INVALID_PTX
                                                               : WG_CUDA_INVALID_IMAGE;
}

static int fail_to_load(struct wg_library *library, enum wg_status status, const char *object,
                        const struct wg_error *err)
{
    if (status == WG_NO_MEMORY)
        return wg_call_fail(WG_CUDA_OUT_OF_MEMORY, "%s", err->message);
    pthread_mutex_lock(&wg_registry.lock);
    int code = error_of(library, status, wg_is_ptx(library->copy), err);
    library->complaint = wg_arena_strdup(&wg_registry.arena, err->message);
    library->failure = code;
    pthread_mutex_unlock(&wg_registry.lock);
    /* NVRTC and nvJitLink keep the PTX for us, but only in what they make during a run. */
    bool may_be_cached = !library->registered && strstr(err->message, "no PTX");
    if (!code)
        wg_call_refuse("%s: %s%s", *object ? object : wg_call()->function, err->message,
                       may_be_cached ? "; if the program cached it earlier, empty that cache" : "");
    return wg_call_fail(code, "%s%s%s", object, *object ? ": " : "", err->message);
}

const char *wg_library_complaint(const struct wg_library *library)
{
    return library->failure ? library->complaint : "";
}

int wg_library_load(struct wg_library *library, struct wg_module **out)
{
    *out = library->module;
    if (*out)
        return WG_CUDA_SUCCESS;
    if (library->failure)
        return wg_call_answer(library->failure);

    char *mapped = library->registered ? wg_object_at(library->registered) : NULL;
    const char *object = mapped ? mapped : library->object;
    if (!object)
        object = "";
    struct wg_error err;
    enum wg_status status = load(library, object, &err);
    int code = status == WG_OK ? WG_CUDA_SUCCESS : fail_to_load(library, status, object, &err);
    free(mapped);
    *out = library->module;
    return code;
}
