/* The library's life in a process: getting between it and the driver, forks, and the exit. */
#include "gpu/process.h"

#include "check/checks.h"
#include "device/trace.h"
#include "events/channel.h"
#include "events/invitation.h"
#include "gpu/hooks.h"
#include "gpu/leaks.h"
#include "inject/compilers.h"
#include "inject/start/start.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    RELAXED_CAPTURE = 2
};

const char wg_channel_variable[] = WG_GPU_INVITATION_VARIABLE;

struct wg_gpu_process wg_process;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static _Thread_local struct {
    unsigned depth;
    int capture_mode; /* the program's, while ours is in force */
} thread;

void wg_lock_briefly(void)
{
    pthread_mutex_lock(&lock);
}

void wg_unlock_briefly(void)
{
    pthread_mutex_unlock(&lock);
}

void wg_spare_captures(void)
{
    if (thread.depth++ == 0) {
        thread.capture_mode = RELAXED_CAPTURE;
        wg_cu.exchange_capture_mode(&thread.capture_mode);
    }
}

void wg_stop_sparing_captures(void)
{
    if (--thread.depth == 0)
        wg_cu.exchange_capture_mode(&thread.capture_mode);
}

void wg_lock(void)
{
    pthread_mutex_lock(&lock);
    wg_spare_captures();
}

void wg_unlock(void)
{
    wg_stop_sparing_captures();
    pthread_mutex_unlock(&lock);
}

void wg_unload_unless_capturing(int (*unload)(void *), void *handle)
{
    if (!wg_process.capture_count)
        unload(handle);
}

void wg_process_skip(const char *what, const char *reason)
{
    wg_channel_send_unchecked(
        &(struct wg_unchecked_event){.kernel = "", .what = what, .reason = reason});
}

static void inherit(void)
{
    wg_process.is_inherited = true;
}

static void start(void)
{
    wg_process.checks = wg_channel_begin();
    wg_process.times_launches = wg_channel_settings()->manner & WG_TIMES_LAUNCHES;
    wg_process.observers = wg_checks_observers(wg_checks_create(wg_process.checks));
    pthread_atfork(NULL, NULL, inherit);
    /* The first trace loads the unwinder, which must not happen under our lock. */
    wg_trace_host();
}

int wg_hook_initialise(struct wg_driver_call *call)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int code = wg_forward(call);
    if (!code)
        pthread_once(&once, start);
    return code;
}

static void end_process(int status, void *unused)
{
    (void)unused;
    if (wg_process.observers && !wg_process.is_inherited)
        wg_leaks_report(status);
}

static void (*next_tool)(void);

static void set_up(void)
{
    /* The CPU's CUDA has the same way in, and can then be the driver. */
    *(void **)&next_tool = dlsym(RTLD_NEXT, "__gmon_start__");
    dlerror();
    /* Registered before the loader's own handler, this runs after every object's destructors. */
    on_exit(end_process, NULL);
}

void wg_before_constructors(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static const struct wg_wrapper wrappers[] = {
        WG_WRAP_NVRTC,
        WG_WRAP_NVJITLINK,
        {"libcuda.so*", "cu[A-Z]*", .choose = wg_gate_for_export},
        {0},
    };
    pthread_once(&once, set_up);
    if (next_tool)
        next_tool();
    wg_start_inject(&(struct wg_resolver){.wrappers = wrappers});
}
