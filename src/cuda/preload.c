/* What makes the core a preloaded library: when to redirect, host faults, and the process's end. */
#include "cuda/entry.h"
#include "cuda/jit/bindings.h"
#include "cuda/process.h"
#include "device/trace.h"
#include "inject/compilers.h"
#include "inject/fault.h"
#include "inject/start/start.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* The C library's free, which delete calls too, first reads the word before its pointer. */
static bool is_from_free(const struct wg_fault *fault, const struct wg_allocation *allocation)
{
    Dl_info place;
    return allocation && fault->address + sizeof(size_t) == allocation->address &&
           dladdr((void *)fault->instruction, &place) &&
           place.dli_saddr == dlsym(RTLD_NEXT, "free");
}

static void report_fault(const struct wg_fault *fault, const struct wg_allocation *allocation)
{
    const struct wg_observers *observers = wg_process_observers();
    struct wg_origin origin = {.trace = wg_trace_interrupted(fault->instruction)};
    if (WG_IS_OBSERVED(observers, bad_free) && is_from_free(fault, allocation)) {
        struct wg_bad_free event = {origin, "the host's free or delete", allocation->address,
                                    .allocation = allocation};
        WG_NOTIFY(observers, bad_free, &event);
        return;
    }

    struct wg_bad_access access = {
        .origin = origin,
        .mode = fault->is_write ? WG_WRITE : WG_READ,
        .space = WG_PTX_GLOBAL,
        .address = fault->address,
        .is_name = true,
    };
    struct wg_object object;
    if (allocation) {
        object = wg_allocation_object(allocation);
        access.object = &object;
        access.fault = allocation->storage ? WG_FAULT_OUTSIDE : WG_FAULT_FREED;
    }
    WG_NOTIFY(observers, host_access, &access);
}

/*
 * Locks and allocation are safe enough in this handler: the fault is the thread's own, and neither
 * malloc nor our checkers touch a device pointer while they hold a lock.
 */
static void observe_fault(const struct wg_fault *fault)
{
    struct wg_memory *memory = wg_process_memory();
    if (!memory || !wg_memory_is_name(memory, fault->address))
        return;
    /* The lock is recursive, and printf keeps the buffer whole where it reads its arguments. */
    if (ftrylockfile(stdout) == 0) {
        fflush(stdout);
        funlockfile(stdout);
    }
    report_fault(fault, wg_memory_find(memory, fault->address));
}

static void watch_faults(void)
{
    wg_fault_watch(observe_fault);
}

static void end_process(int status, void *unused)
{
    (void)unused;
    wg_process_end(status);
}

static void set_up(void)
{
    wg_process_on_start(watch_faults);
    /*
     * Registered before the loader's own handler, this runs after every object's destructors.
     * atexit would tie it to this library, whose turn comes before that of the program's libraries.
     */
    on_exit(end_process, NULL);
}

void wg_before_constructors(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static const struct wg_wrapper wrappers[] = {
        WG_WRAP_NVRTC,
        WG_WRAP_NVJITLINK,
        {"*/cuda/bindings/cyruntime.*", "PyInit_cyruntime",
         .function = (wg_function *)wg_bindings_initialise},
        {0},
    };
    static const struct wg_resolver resolver = {wg_entry_find, wg_entry_refuse, wrappers};
    pthread_once(&once, set_up);
    wg_start_inject(&resolver);
}
