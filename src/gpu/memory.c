/* The hooks of allocating and freeing. */
#include "device/errors.h"
#include "device/trace.h"
#include "gpu/contexts.h"
#include "gpu/hooks.h"
#include "gpu/objects.h"
#include "gpu/process.h"
#include "gpu/records.h"

enum {
    NO_TIMING = 2, /* a flag of events */
};

static bool follows_memory(void)
{
    return wg_process.checks & (WG_CHECK_MEMORY | WG_CHECK_LEAK | WG_CHECK_API);
}

/*
 * Makes the call with one more in the word that gives the size, so that the allocation cannot end
 * where the next one starts. False if there is only room for it without.
 */
static bool forward_padded(struct wg_driver_call *call, size_t nth, int *code)
{
    if (!(wg_process.checks & WG_CHECK_MEMORY) || !call->words[nth]) {
        *code = wg_forward(call);
        return false;
    }
    call->words[nth]++;
    *code = wg_forward(call);
    if (*code == WG_CUDA_OUT_OF_MEMORY && wg_objects_release_held())
        *code = wg_forward(call);
    call->words[nth]--;
    if (*code != WG_CUDA_OUT_OF_MEMORY)
        return true;
    *code = wg_forward(call);
    return false;
}

static void add_object(struct wg_gpu_object model)
{
    static atomic_bool was_said;
    if (!model.allocation.size || !follows_memory())
        return;
    /* A trace may wait for Python's lock, so it comes before ours. */
    model.allocation.allocated = wg_trace_host();
    wg_lock();
    bool is_known = (model.allocation.kind == WG_MEMORY_REGISTERED &&
                     wg_object_find(model.allocation.address)) ||
                    wg_object_add(model);
    wg_unlock();
    if (!is_known && !atomic_exchange(&was_said, true))
        wg_process_skip("some memory from a pool", "its stream was far behind when it was reused");
}

static int allocate(struct wg_driver_call *call, enum wg_memory_kind kind, bool is_pooled)
{
    struct wg_gpu_object model = {.allocation = {.size = call->words[1], .kind = kind},
                                  .is_padded = call->words[1] % WG_ALLOCATION_GRANULE,
                                  .is_pooled = is_pooled};
    wg_lock_briefly();
    bool pads = !model.is_padded && wg_objects_can_pad(model.allocation.size);
    wg_unlock_briefly();
    int code;
    if (pads)
        model.is_padded = forward_padded(call, 1, &code);
    else
        code = wg_forward(call);
    if (code)
        return code;
    model.allocation.address = *(uint64_t *)wg_pointer(call, 0);
    add_object(model);
    return code;
}

int wg_hook_allocate(struct wg_driver_call *call)
{
    return allocate(call, WG_MEMORY_DEVICE, false);
}

int wg_hook_allocate_managed(struct wg_driver_call *call)
{
    return allocate(call, WG_MEMORY_MANAGED, false);
}

int wg_hook_allocate_pinned(struct wg_driver_call *call)
{
    return allocate(call, WG_MEMORY_PINNED, false);
}

int wg_hook_allocate_in_stream(struct wg_driver_call *call)
{
    void *stream = wg_pointer(call, strstr(call->gate->name, "Pool") ? 3 : 2);
    bool is_for_graph =
        wg_process.capture_count && wg_driver_is_capturing(wg_call_stream(call, stream));
    return is_for_graph ? wg_forward(call) : allocate(call, WG_MEMORY_DEVICE, true);
}

int wg_hook_allocate_pitched(struct wg_driver_call *call)
{
    int code;
    bool is_padded = forward_padded(call, 3, &code);
    if (!code)
        add_object((struct wg_gpu_object){
            .allocation = {.address = *(uint64_t *)wg_pointer(call, 0),
                           .size = *(size_t *)wg_pointer(call, 1) * call->words[3],
                           .kind = WG_MEMORY_DEVICE},
            .is_padded = is_padded});
    return code;
}

int wg_hook_register(struct wg_driver_call *call)
{
    int code = wg_forward(call);
    call->is_explained = code == WG_CUDA_ALREADY_REGISTERED;
    if (!code)
        add_object((struct wg_gpu_object){
            .allocation = {call->words[0], call->words[1], .kind = WG_MEMORY_REGISTERED}});
    return code;
}

/* NULL unless a live one starts there. */
static struct wg_gpu_object *find_to_free(uint64_t address)
{
    struct wg_gpu_object *object = wg_object_find(address);
    return object && object->allocation.address == address && !object->allocation.freed ? object
                                                                                        : NULL;
}

int wg_hook_unregister(struct wg_driver_call *call)
{
    int code = wg_forward(call);
    wg_records_settle();
    wg_lock();
    struct wg_gpu_object *object = find_to_free(call->words[0]);
    if (!code && object && object->allocation.kind == WG_MEMORY_REGISTERED)
        wg_object_forget(object);
    wg_unlock();
    return code;
}

/* Gives the code. With the memory check off, it is left to be reported as a failed call. */
static int report_bad_free(struct wg_driver_call *call, int code)
{
    if (code != WG_CUDA_INVALID_VALUE || !WG_IS_OBSERVED(wg_process.observers, bad_free))
        return code;
    const struct wg_trace *trace = wg_trace_host();
    wg_lock();
    const struct wg_gpu_object *object = wg_object_find(call->words[0]);
    struct wg_allocation known = object ? object->allocation : (struct wg_allocation){0};
    known.storage = known.freed ? NULL : known.storage;
    struct wg_bad_free event = {.origin.trace = trace,
                                .function = call->gate->name,
                                .address = call->words[0],
                                .allocation = object ? &known : NULL,
                                .error = wg_driver_error(code)};
    WG_NOTIFY(wg_process.observers, bad_free, &event);
    wg_unlock();
    call->is_explained = true;
    return code;
}

/* The driver would take it, since we still have it. */
static bool is_freed_already(uint64_t address)
{
    wg_lock_briefly();
    const struct wg_gpu_object *object = wg_object_find(address);
    bool is = object && object->is_held;
    wg_unlock_briefly();
    return is;
}

/* Gives the context of an object that this call frees and that is to be held; else NULL. */
static void *find_holder(const struct wg_driver_call *call)
{
    bool is_for_host = strcmp(call->gate->name, "cuMemFreeHost") == 0;
    wg_lock();
    const struct wg_gpu_object *object = find_to_free(call->words[0]);
    bool holds = object && !object->is_pooled && object->allocation.kind != WG_MEMORY_REGISTERED &&
                 is_for_host == (object->allocation.kind == WG_MEMORY_PINNED) &&
                 wg_objects_can_hold(object->allocation.size);
    void *context =
        holds && !wg_process.capture_count && !wg_process.is_exiting ? object->context : NULL;
    /* We wait only for its own, and kernels that are queued in another may still use it. */
    for (const struct wg_gpu_context *other = wg_contexts(); other; other = other->next)
        context = other->handle && other->handle != context && other->is_busy ? NULL : context;
    wg_unlock();
    return context;
}

/* A free waits for the device, and programs count on that. */
static int wait_for(void *context)
{
    int code = wg_cu.context_push(context);
    if (code)
        return code;
    code = wg_cu.context_synchronize();
    wg_cu.context_pop(&context);
    return code;
}

/* Another thread may be given the address as soon as the driver has it back. */
static uint64_t serial_at(uint64_t address)
{
    wg_lock_briefly();
    const struct wg_gpu_object *object = find_to_free(address);
    uint64_t serial = object ? object->serial : 0;
    wg_unlock_briefly();
    return serial;
}

int wg_hook_free(struct wg_driver_call *call)
{
    uint64_t address = call->words[0], serial = serial_at(address);
    if (!follows_memory())
        return wg_forward(call);
    if (is_freed_already(address))
        return report_bad_free(call, WG_CUDA_INVALID_VALUE);
    void *holder = find_holder(call);
    int code = holder ? wait_for(holder) : wg_forward(call);
    /* After the driver has shut down, a free is still no leak. */
    if (code && code != WG_CUDA_UNLOADING)
        return report_bad_free(call, code);

    wg_records_settle();
    const struct wg_trace *trace = holder ? wg_trace_host() : NULL;
    wg_lock();
    struct wg_gpu_object *object = find_to_free(address);
    if (object && object->serial == serial && holder) {
        wg_object_mark_freed(object, trace);
        wg_object_hold(object);
    } else if (object && object->serial == serial) {
        wg_object_forget(object);
    }
    wg_unlock();
    if (holder)
        wg_objects_trim_held();
    return code;
}

/* Pools are left to reuse their memory, so this is known as freed only until they do. */
int wg_hook_free_in_stream(struct wg_driver_call *call)
{
    uint64_t address = call->words[0];
    void *stream = wg_call_stream(call, wg_pointer(call, 1));
    if (!follows_memory())
        return wg_forward(call);
    if (is_freed_already(address))
        return report_bad_free(call, WG_CUDA_INVALID_VALUE);

    const struct wg_trace *trace = wg_trace_host();
    wg_lock();
    int code = wg_forward(call);
    struct wg_gpu_object *object = code ? NULL : find_to_free(address);
    if (object && object->is_pooled && wg_process.checks & WG_CHECK_MEMORY &&
        !wg_driver_is_capturing(stream) && !wg_cu.event_create(&object->freeing, NO_TIMING) &&
        !wg_cu.event_record(object->freeing, stream))
        object->allocation.freed = trace;
    else if (object)
        wg_object_forget(object);
    wg_unlock();
    return report_bad_free(call, code);
}

static bool is_back_in_pool(const struct wg_gpu_object *object, const void *unused)
{
    (void)unused;
    return object->is_pooled && object->allocation.freed;
}

int wg_hook_destroy_pool(struct wg_driver_call *call)
{
    wg_lock();
    wg_objects_forget_if(is_back_in_pool, NULL);
    wg_unlock();
    return wg_forward(call);
}

int wg_hook_get_memory_info(struct wg_driver_call *call)
{
    size_t *available = wg_pointer(call, 0);
    int code = wg_forward(call);
    wg_lock_briefly();
    if (!code && available)
        *available += wg_objects_held_bytes(wg_driver_context());
    wg_unlock_briefly();
    return code;
}

int wg_hook_get_address_range(struct wg_driver_call *call)
{
    size_t *size = wg_pointer(call, 1);
    int code = wg_forward(call);
    wg_lock_briefly();
    const struct wg_gpu_object *object = wg_object_find(call->words[2]);
    if (!code && size && object && object->is_padded)
        *size = object->allocation.size;
    wg_unlock_briefly();
    return code;
}

int wg_hook_map(struct wg_driver_call *call)
{
    static atomic_bool was_said;
    int code = wg_forward(call);
    if (code || !(wg_process.checks & WG_CHECK_MEMORY))
        return code;
    wg_lock();
    wg_objects_forget_if(is_back_in_pool, NULL);
    wg_objects_doubt_host();
    wg_unlock();
    if (!atomic_exchange(&was_said, true))
        wg_process_skip("memory from cuMemMap or another process", "its bounds are not known");
    return code;
}

int wg_hook_begin_capture(struct wg_driver_call *call)
{
    wg_process.capture_count++;
    int code = wg_forward(call);
    wg_process.capture_count -= code != 0;
    return code;
}

int wg_hook_end_capture(struct wg_driver_call *call)
{
    void *stream = wg_call_stream(call, wg_pointer(call, 0));
    bool was_capturing = wg_driver_is_capturing(stream);
    int code = wg_forward(call);
    wg_process.capture_count -= was_capturing && !wg_driver_is_capturing(stream);
    return code;
}
