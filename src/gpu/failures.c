#include "gpu/failures.h"

#include "device/errors.h"
#include "device/trace.h"
#include "gpu/process.h"
#include "program/origin.h"

bool wg_is_fault(int code)
{
    return code == WG_CUDA_ILLEGAL_ADDRESS || code == WG_CUDA_LAUNCH_TIMEOUT ||
           code == WG_CUDA_ASSERT ||
           (code >= WG_CUDA_HARDWARE_STACK && code <= WG_CUDA_LAUNCH_FAILURE);
}

void wg_failures_note_fault(const char *function, int code)
{
    if (atomic_exchange(&wg_process.has_faulted, true) || wg_process.has_explained_fault ||
        wg_process.times_launches)
        return;
    struct wg_halt halt = {.origin.trace = wg_trace_host()};
    if (code == WG_CUDA_ILLEGAL_ADDRESS || code == WG_CUDA_MISALIGNED_ADDRESS) {
        halt.cause = code == WG_CUDA_ILLEGAL_ADDRESS ? WG_HALT_BAD_ADDRESS : WG_HALT_MISALIGNED;
        WG_NOTIFY(wg_process.observers, halt, &halt);
    } else if (code == WG_CUDA_ASSERT) {
        halt.condition = "in a kernel that has no checks, before this call";
        WG_NOTIFY(wg_process.observers, halt, &halt);
    } else {
        struct wg_failed_call event = {halt.origin, function, wg_driver_error(code),
                                       .reason = "a kernel before this call has failed"};
        WG_NOTIFY(wg_process.observers, failed_call, &event);
    }
}

/* Programs ask for these on purpose. */
static bool is_answer(int code)
{
    return code == WG_CUDA_NOT_READY || code == WG_CUDA_OUT_OF_MEMORY ||
           code == WG_CUDA_PEER_ALREADY_ENABLED || code == WG_CUDA_UNLOADING ||
           code == WG_CUDA_NO_DEVICE || code == WG_CUDA_UPDATE_FAILURE;
}

/* The runtime tries calls that it expects to fail, and then sets things up and tries again. */
static bool may_be_probe(const struct wg_gate *gate, int code)
{
    static const char *const questions[] = {"cuGetError*", "cuPointerGetAttribute", NULL};
    static const char *const orders[] = {
        "cuMem*",   "cuLaunch*", "cuStream*",  "cuEvent*",      "cuGraph*",      "cu*SetAttribute",
        "cuArray*", "cuTexObj*", "cuSurfObj*", "cuCtxSetLimit", "cu*PeerAccess", NULL,
    };
    if (wg_matches_any(gate->name, questions))
        return true;
    if (gate->is_by_symbol || code == WG_CUDA_NO_IMAGE)
        return false;
    return code == WG_CUDA_INITIALIZATION_ERROR || code == WG_CUDA_INVALID_CONTEXT ||
           code == WG_CUDA_CONTEXT_DESTROYED || strstr(gate->name, "Get") ||
           !wg_matches_any(gate->name, orders);
}

void wg_failures_note(const struct wg_driver_call *call, int code)
{
    if (!wg_process.observers)
        return;
    if (wg_is_fault(code)) {
        wg_failures_note_fault(call->gate->name, code);
        return;
    }
    if (may_be_probe(call->gate, code))
        return;
    wg_process.has_failed_call = true;
    struct wg_api_error error = wg_driver_error(code);
    if (call->is_explained || is_answer(code) || wg_process.has_faulted || !error.name)
        return;
    struct wg_failed_call event = {
        .origin.trace = wg_trace_host(),
        .function = call->gate->name,
        .error = error,
        .reason = call->reason.message,
        .allocation = call->allocation.address ? &call->allocation : NULL,
        .module = call->module,
        .kernel = call->kernel,
    };
    WG_NOTIFY(wg_process.observers, failed_call, &event);
}
