/* The hooks of copies and memsets. The driver knows neither our padding, nor what we hold back. */
#include "device/trace.h"
#include "device/transfer.h"
#include "gpu/hooks.h"
#include "gpu/objects.h"
#include "gpu/process.h"

/* If not, the call has been told why. */
static bool may_touch(struct wg_driver_call *call, const struct wg_side *side, uint64_t address,
                      uint64_t size)
{
    wg_lock_briefly();
    const struct wg_gpu_object *object = size ? wg_object_find(address) : NULL;
    /* Registered memory is still the program's own, and a copy may run on from it. */
    const struct wg_allocation *allocation =
        object && object->allocation.kind != WG_MEMORY_REGISTERED ? &object->allocation : NULL;
    bool is_freed = allocation && object->is_held;
    bool is_outside =
        allocation && !allocation->freed && !wg_allocation_spans(allocation, address, size);
    struct wg_allocation known = allocation ? *allocation : (struct wg_allocation){0};
    wg_unlock_briefly();
    if (is_freed) {
        wg_announce_freed_side(wg_process.observers, wg_trace_host(), side->mode, &known, address,
                               size);
        call->is_explained = true;
    } else if (is_outside) {
        wg_describe_overrun(side, &known, address, size, &call->reason);
        call->allocation = known;
    }
    return !is_freed && !is_outside;
}

int wg_hook_copy(struct wg_driver_call *call)
{
    uint64_t to = call->words[0], from = call->words[1], size = call->words[2];
    return may_touch(call, &wg_copy_source, from, size) &&
                   may_touch(call, &wg_copy_destination, to, size)
               ? wg_forward(call)
               : WG_CUDA_INVALID_VALUE;
}

int wg_hook_fill(struct wg_driver_call *call)
{
    const char *name = call->gate->name;
    uint64_t element = strstr(name, "D8") ? 1 : strstr(name, "D16") ? 2 : 4;
    return may_touch(call, &wg_fill_destination, call->words[0], element * call->words[2])
               ? wg_forward(call)
               : WG_CUDA_INVALID_VALUE;
}
