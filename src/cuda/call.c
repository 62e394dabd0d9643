#include "cuda/call.h"

#include "cuda/context.h"
#include "cuda/current.h"
#include "cuda/errors.h"
#include "cuda/process.h"
#include "cuda/visibility.h"
#include "device/trace.h"
#include "events/channel.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local struct {
    struct wg_call call;
    const char *entry_point;
    char bare_name[64];
    int last_error;
    bool is_forbidden;
} thread;

struct wg_call *wg_call(void)
{
    return &thread.call;
}

void wg_call_enter(const char *name, enum wg_api api, bool is_per_thread)
{
    thread.entry_point = name;
    thread.call = (struct wg_call){.function = name, .api = api, .is_per_thread = is_per_thread};
}

/* Programs write cuMemAlloc, which the header turns into cuMemAlloc_v2. */
static const char *without_version(const char *name)
{
    const char *version = strstr(name, "_v");
    if (!version)
        return name;
    size_t length = WG_MIN((size_t)(version - name), sizeof thread.bare_name - 1);
    thread.bare_name[length] = '\0';
    return memcpy(thread.bare_name, name, length);
}

void wg_call_name(const char *function)
{
    if (!function || wg_call_is_driver())
        function = without_version(thread.entry_point);
    thread.call.function = function;
    thread.call.module = NULL;
    thread.call.kernel = NULL;
}

int wg_call_require_context(void)
{
    if (!wg_call_is_driver() || wg_current_is_usable())
        return WG_CUDA_SUCCESS;
    if (wg_current())
        return wg_call_fail(WG_CUDA_CONTEXT_DESTROYED, "the current context was destroyed");
    return wg_call_fail(WG_CUDA_INVALID_CONTEXT, "this thread has no current context");
}

int wg_call_check_thread(void)
{
    if (thread.is_forbidden && !thread.call.failure)
        return wg_call_fail(WG_CUDA_NOT_PERMITTED, "a stream's host function may not call CUDA");
    return WG_CUDA_SUCCESS;
}

static int check_process(void)
{
    if (wg_visibility_error() == WG_CUDA_NO_DEVICE)
        return wg_call_fail(WG_CUDA_NO_DEVICE, "CUDA_VISIBLE_DEVICES hides device 0, the only one");
    if (wg_visibility_error())
        return wg_call_fail(WG_CUDA_INVALID_DEVICE, "CUDA_VISIBLE_DEVICES names device 0 twice");
    if (wg_context()->is_inherited || wg_driver_is_inherited())
        return wg_call_fail(WG_CUDA_INITIALIZATION_ERROR,
                            "this process was forked after its parent had used CUDA");
    return WG_CUDA_SUCCESS;
}

int wg_call_check_caller(void)
{
    WG_CUDA_TRY(check_process());
    return wg_call_check_thread();
}

int wg_call_check_not_lost(void)
{
    const struct wg_context *context = wg_context_if_started();
    if (!context || !context->lasting_fault)
        return WG_CUDA_SUCCESS;
    return wg_call_answer(wg_call_is_driver() ? context->lasting_fault : WG_CUDA_UNAVAILABLE);
}

int wg_call_begin(const char *function)
{
    wg_call_name(function);
    WG_CUDA_TRY(wg_call_check_thread());
    return wg_call_begin_anywhere(function);
}

int wg_call_begin_anywhere(const char *function)
{
    wg_call_name(function);
    WG_CUDA_TRY(check_process());
    if (!wg_call_is_driver() && !wg_context()->fault)
        WG_CUDA_TRY(wg_call_check_not_lost());
    if (!wg_call_is_driver())
        wg_current_ensure();
    if (!wg_call_is_driver() && !wg_current_is_usable())
        return wg_call_fail(WG_CUDA_INVALID_CONTEXT, "the current context was destroyed");
    return wg_call_answer(wg_context()->noticed_fault);
}

void wg_call_forbid(void)
{
    thread.is_forbidden = true;
}

int wg_call_substitute(int code)
{
    switch (wg_call_is_driver() ? code : WG_CUDA_SUCCESS) {
    case WG_CUDA_INVALID_CONFIGURATION:
    case WG_CUDA_INVALID_PITCH:
    case WG_CUDA_INVALID_DIRECTION:
        return WG_CUDA_INVALID_VALUE;
    case WG_CUDA_INVALID_SYMBOL:
        return WG_CUDA_SYMBOL_NOT_FOUND;
    case WG_CUDA_INVALID_FUNCTION:
        return WG_CUDA_INVALID_HANDLE;
    default:
        return 0;
    }
}

int wg_call_answer(int code)
{
    if (thread.call.failure)
        return code;
    if (code && !wg_call_is_driver())
        thread.last_error = code;
    if (code)
        wg_process_note_failed_call();
    return wg_call_code(code);
}

int wg_call_last_error(bool clears)
{
    int code = wg_visibility_known_error() ?: thread.last_error;
    if (clears)
        thread.last_error = WG_CUDA_SUCCESS;
    return code;
}

void wg_call_announce(const struct wg_allocation *allocation, int code, const char *reason, ...)
{
    const struct wg_observers *observers = wg_context()->observers;
    code = wg_call_answer(code);
    if (!WG_IS_OBSERVED(observers, failed_call))
        return;

    struct wg_error text;
    va_list arguments;
    va_start(arguments, reason);
    vsnprintf(text.message, sizeof text.message, reason, arguments);
    va_end(arguments);
    if (thread.call.failure) {
        *thread.call.failure = (struct wg_call_failure){text, allocation};
        return;
    }
    struct wg_failed_call event = {
        .origin.trace = wg_trace_host(),
        .function = thread.call.function,
        .error = wg_error_of_call(code),
        .reason = text.message,
        .allocation = allocation,
        .module = thread.call.module,
        .kernel = thread.call.kernel,
    };
    WG_NOTIFY(observers, failed_call, &event);
}

void wg_call_refuse(const char *message, ...)
{
    struct wg_error text;
    va_list arguments;
    va_start(arguments, message);
    vsnprintf(text.message, sizeof text.message, message, arguments);
    va_end(arguments);
    struct wg_stop_event stop = {.message = text.message, .kernel = "", .trace = wg_trace_host()};
    if (thread.call.module) {
        stop.kernel = thread.call.kernel;
        stop.module = thread.call.module->id;
        wg_module_announce(stop.module);
    }
    wg_channel_stop(&stop);
}

int wg_call_check_flags(unsigned flags, unsigned known)
{
    if (flags & ~known)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "it takes no flag %#x", flags & ~known);
    return WG_CUDA_SUCCESS;
}

int wg_call_check_choice(int value, int count, const char *what)
{
    if (value < 0 || value >= count)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%d is no %s", value, what);
    return WG_CUDA_SUCCESS;
}

int wg_call_check_device(int device)
{
    if (device != 0)
        return wg_call_fail(WG_CUDA_INVALID_DEVICE, "there is no device %d, only device 0", device);
    return WG_CUDA_SUCCESS;
}

int wg_call_give(int *result, int value)
{
    WG_CUDA_TRY(wg_call_require_result(result));
    *result = value;
    return WG_CUDA_SUCCESS;
}
