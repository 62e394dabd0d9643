/*
 * A call of the driver on its way through us. Every function of the driver's is reached through a
 * gate, by symbol or by cuGetProcAddress, so one function can pass on any of them and see how it
 * went. Those that we have a hook for go to that instead.
 */
#pragma once

#include "device/observer.h"
#include "gpu/driver.h"

struct wg_driver_call;

typedef int wg_hook(struct wg_driver_call *call);

struct wg_gate {
    char name[64]; /* with no version, and no suffix for the per-thread default stream */
    wg_function *original;
    wg_hook *hook;
    bool is_per_thread;
    bool is_by_symbol; /* so its caller is not NVIDIA's runtime */
    bool waits;        /* for work on the device, or tells that it is done */
};

enum {
    WG_MOST_WORDS = 18 /* six in registers, and the most that any function has on the stack */
};

struct wg_driver_call {
    const struct wg_gate *gate;
    uint64_t words[WG_MOST_WORDS]; /* the arguments; narrow ones have anything above them */
    double reals[2];

    /* What a hook may know of a failure. */
    bool is_explained; /* it was reported in another way, or is no fault */
    struct wg_error reason;
    struct wg_allocation allocation; /* that the reason leads up to, unless it has no address */
    const struct wg_module *module;
    const char *kernel;
};

/* Makes the call, with its words as they are now. */
int wg_forward(const struct wg_driver_call *call);

static inline void *wg_pointer(const struct wg_driver_call *call, size_t nth)
{
    return (void *)call->words[nth];
}

/* The stream that the driver takes this handle for, in this call. */
void *wg_call_stream(const struct wg_driver_call *call, void *handle);

/* What takes the place of one of the driver's exports. */
wg_function *wg_gate_for_export(const char *name, wg_function *original);
