#include "gpu/endings.h"

#include "gpu/contexts.h"
#include "gpu/failures.h"
#include "gpu/hooks.h"
#include "gpu/leaks.h"
#include "gpu/objects.h"
#include "gpu/process.h"
#include "gpu/records.h"
#include "gpu/timing.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    PATIENCE_SECONDS = 10,
    MOST_DEVICES = 64,
};

static void *synchronize(void *handle)
{
    int code = wg_cu.context_push(handle);
    return (void *)(intptr_t)(code ? code : wg_cu.context_synchronize());
}

/* A program may leave a kernel running for ever, and still end. */
static void wait_a_while(void *handle, const char *function)
{
    pthread_t waiter;
    struct timespec deadline;
    void *result;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    if (pthread_create(&waiter, NULL, synchronize, handle) != 0)
        return;
    if (pthread_timedjoin_np(waiter, &result, &deadline) != 0) {
        pthread_detach(waiter);
        wg_process_skip("the rest of a kernel", "it was still running when its context ended");
        return;
    }
    int code = (int)(intptr_t)result;
    if (wg_is_fault(code)) {
        wg_records_salvage();
        wg_failures_note_fault(function, code);
    }
}

static struct wg_gpu_context *find_context(void *handle)
{
    struct wg_gpu_context *context = wg_contexts();
    while (context && context->handle != handle)
        context = context->next;
    return handle ? context : NULL;
}

static void fetch_all(struct wg_gpu_context *context, const char *function)
{
    /* Waiting would spoil a capture. */
    if (context->is_busy && !wg_process.capture_count)
        wait_a_while(context->handle, function);
    context->is_busy = false;
    wg_records_settle();
    wg_lock();
    wg_timing_flush(context);
    wg_leaks_look_at_heap(context);
    wg_unlock();
}

static void before_exit(void)
{
    if (wg_process.is_inherited)
        return;
    wg_process.is_exiting = true;
    for (struct wg_gpu_context *context = wg_contexts(); context; context = context->next)
        if (context->handle)
            fetch_all(context, "exit");
}

/* Registered after the runtime's and the driver's own, it runs before them. */
void wg_endings_expect(void)
{
    static bool is_expected;
    if (!is_expected)
        atexit(before_exit);
    is_expected = true;
}

static bool is_of_context(const struct wg_gpu_object *object, const void *handle)
{
    return object->context == handle;
}

static bool is_freed_of_context(const struct wg_gpu_object *object, const void *handle)
{
    return object->context == handle && object->allocation.freed;
}

void wg_endings_forget(void *handle)
{
    struct wg_gpu_context *context = find_context(handle);
    wg_objects_drop_events(handle, false);
    /* At the exit, destructors that are still to run may free the rest. */
    if (!wg_process.is_exiting)
        wg_leaks_sweep(handle, context);
    wg_objects_forget_if(wg_process.is_exiting ? is_freed_of_context : is_of_context, handle);
    if (context)
        context->handle = NULL;
}

static void prepare_end(void *handle, const char *function)
{
    struct wg_gpu_context *context = find_context(handle);
    if (context)
        fetch_all(context, function);
    wg_lock();
    wg_objects_drop_events(handle, true);
    wg_unlock();
}

static void forget(void *handle)
{
    wg_lock();
    wg_endings_forget(handle);
    wg_unlock();
}

int wg_hook_destroy_context(struct wg_driver_call *call)
{
    prepare_end(wg_pointer(call, 0), call->gate->name);
    int code = wg_forward(call);
    if (!code)
        forget(wg_pointer(call, 0));
    return code;
}

/* NULL unless it is active. */
static void *primary_context(int device)
{
    unsigned flags;
    int is_active = 0;
    void *handle;
    if (wg_cu.primary_state(device, &flags, &is_active) || !is_active ||
        wg_cu.primary_retain(&handle, device))
        return NULL;
    wg_cu.primary_release(device);
    return handle;
}

/* The runtime may retain it in a way of its own, so a count of 1 does not prove a release the last.
 */
static atomic_int *retains_of(int device)
{
    static atomic_int counts[MOST_DEVICES];
    return &counts[(unsigned)device % MOST_DEVICES];
}

int wg_hook_retain_primary_context(struct wg_driver_call *call)
{
    int code = wg_forward(call);
    *retains_of((int)call->words[1]) += !code;
    return code;
}

int wg_hook_end_primary_context(struct wg_driver_call *call)
{
    int device = (int)call->words[0];
    bool is_last = strstr(call->gate->name, "Reset") || --*retains_of(device) <= 0;
    void *handle = wg_process.observers ? primary_context(device) : NULL;
    if (handle && is_last)
        prepare_end(handle, call->gate->name);
    int code = wg_forward(call);
    if (handle && !primary_context(device))
        forget(handle);
    return code;
}
