/*
 * The call of the API that this thread is in, and the ways in which it can fail. Functions that
 * serve a call return an enum wg_cuda_code, which has gone through one of these unless it is zero.
 */
#pragma once

#include "cuda/abi.h"
#include "device/observer.h"
#include "inject/inject.h"

/* Returns from the calling function unless `call` succeeds. */
#define WG_CUDA_TRY(call)    \
    do {                     \
        int tried_ = (call); \
        if (tried_)          \
            return tried_;   \
    } while (0)

struct wg_call_failure {
    struct wg_error reason;
    const struct wg_allocation *allocation; /* that the reason leads up to, or NULL */
};

struct wg_call {
    const char *function;
    const struct wg_module *module; /* with `kernel`, if it is about one; else NULL */
    const char *kernel;
    enum wg_api api;
    bool is_per_thread; /* it is a _ptsz or _ptds twin, so stream 0 is the thread's own */
    /* Set while the thread serves a kernel's call. A failure is then noted here, and no more. */
    struct wg_call_failure *failure;
};

struct wg_call *wg_call(void);

static inline bool wg_call_is_driver(void)
{
    return wg_call()->api == WG_API_DRIVER;
}

/* Notes the entry point that the thread came through. See cuda/entry.h. */
void wg_call_enter(const char *name, enum wg_api api, bool is_per_thread);

/*
 * Starts a call that works even when the context does not. It goes by its entry point's name, less
 * the version, if it is a driver call or `function` is NULL.
 */
void wg_call_name(const char *function);

/* Starts a call that needs a working context. */
int wg_call_begin(const char *function);

/* Likewise, for one that even a host function may make. */
int wg_call_begin_anywhere(const char *function);

/* Fails unless the thread has a current context, as it always has in a runtime call. */
int wg_call_require_context(void);

/* Fails where the context is out of reach: with no device, after a fork, in a host function. */
int wg_call_check_caller(void);

/* Fails once a context in which a kernel had failed is gone. No other can then be had. */
int wg_call_check_not_lost(void);

/* Fails only in a host function. */
int wg_call_check_thread(void);

/* From now on this thread runs the program's host functions, which may not use the context. */
void wg_call_forbid(void);

/* The driver API lacks a few of the runtime's codes. Gives the one in its place, or zero. */
int wg_call_substitute(int code);

#define wg_call_code(code) (wg_call_substitute(code) ?: (code))

/* Tells no checker. In a runtime call, a code other than zero becomes the thread's last error. */
int wg_call_answer(int code);
int wg_call_last_error(bool clears);

/* The program did something wrong. A macro, so that analysers see which code comes back. */
#define wg_call_fail(code, ...) wg_call_fail_with(NULL, code, __VA_ARGS__)

/* Here the reason leads up to the allocation, whose description will follow it. */
#define wg_call_fail_with(allocation, code, ...) \
    (wg_call_announce(allocation, code, __VA_ARGS__), wg_call_code(code))

void wg_call_announce(const struct wg_allocation *allocation, int code, const char *reason, ...)
    WG_PRINTF(3, 4);

/* Stops the run: the call asks for something that we lack. */
_Noreturn void wg_call_refuse(const char *message, ...) WG_PRINTF(1, 2);

/* Checks that many calls make. `what` names the argument. */
static inline int wg_call_require(const void *pointer, const char *what)
{
    return pointer ? 0 : wg_call_fail(WG_CUDA_INVALID_VALUE, "%s is NULL", what);
}

static inline int wg_call_require_result(const void *pointer)
{
    return wg_call_require(pointer, "the pointer for the result");
}

int wg_call_check_flags(unsigned flags, unsigned known);
int wg_call_check_choice(int value, int count, const char *what);
int wg_call_check_device(int device);

/* Stores the call's one result. */
int wg_call_give(int *result, int value);
