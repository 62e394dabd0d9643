#include "cuda/context.h"

#include "check/checks.h"
#include "check/debug/debugger.h"
#include "cuda/call.h"
#include "cuda/driver/modules.h"
#include "cuda/handle.h"
#include "cuda/library.h"
#include "cuda/limits.h"
#include "cuda/pool.h"
#include "cuda/process.h"
#include "cuda/queue.h"
#include "cuda/texture/object.h"
#include "device/trace.h"
#include "events/channel.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static struct wg_context context;
static _Atomic bool is_started, has_failed_call;
static void (*start_hook)(void);

/* Writers first, or threads that take turns to run kernels would starve a free. */
static pthread_rwlock_t storage_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

static void note_fork(void)
{
    context.is_inherited = true;
}

static void start(void)
{
    const struct wg_settings *settings = wg_channel_settings();
    context.gpu = settings->sm ? wg_gpu_find(settings->sm) : wg_libraries_choose_gpu();
    if (!context.gpu)
        wg_call_refuse("sm_%u is no GPU that Warpglass knows", settings->sm);
    struct wg_error err;
    if (wg_memory_create(context.gpu->memory, &err, &context.memory) != WG_OK)
        wg_call_refuse("%s", err.message);
    context.engine = wg_engine_create(context.memory, settings->threads);
    wg_engine_set_seed(context.engine, settings->seed);
    const struct wg_checks *checks = wg_checks_create(wg_channel_begin());
    context.observers = wg_checks_observers(checks);
    context.least_observers = wg_checks_least_observers(checks);
    wg_engine_watch_for(context.engine, context.observers);
    wg_debugger_attach(context.engine, wg_checks_findings(checks));
    wg_limits_restore(&context);
    const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
    context.blocks_launches = blocking && strtol(blocking, NULL, 10);
    pthread_atfork(NULL, NULL, note_fork);
    is_started = true;
    if (start_hook)
        start_hook();
}

struct wg_context *wg_context(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return &context;
}

struct wg_context *wg_context_if_started(void)
{
    return is_started ? &context : NULL;
}

int wg_context_notice_fault(void)
{
    int fault = context.fault;
    if (fault)
        context.noticed_fault = fault;
    return wg_call_answer(fault);
}

void wg_context_use_memory(void)
{
    pthread_rwlock_rdlock(&storage_lock);
}

void wg_context_end_use(void)
{
    pthread_rwlock_unlock(&storage_lock);
}

bool wg_context_free(const struct wg_allocation *allocation, const struct wg_trace *trace)
{
    pthread_rwlock_wrlock(&storage_lock);
    bool was_live = wg_memory_free(context.memory, allocation, trace);
    pthread_rwlock_unlock(&storage_lock);
    return was_live;
}

void wg_context_unload(struct wg_module *module)
{
    pthread_rwlock_wrlock(&storage_lock);
    wg_engine_forget_accesses(context.engine);
    wg_module_unload(context.memory, module);
    pthread_rwlock_unlock(&storage_lock);
}

const struct wg_allocation *wg_context_allocation_at(uint64_t address)
{
    const struct wg_allocation *allocation = wg_memory_find(wg_context()->memory, address);
    return allocation && wg_allocation_storage(allocation, address, 1) ? allocation : NULL;
}

bool wg_host_is_mapped(uint64_t address, size_t size)
{
    uint64_t offset = address % (uint64_t)getpagesize();
    return address + size > address &&
           msync((void *)(address - offset), offset + size, MS_ASYNC) == 0;
}

/* Asking to fault a page in tells its rights. Before Linux 5.14 neither request is known. */
bool wg_host_is_read_only(uint64_t address)
{
    enum {
        POPULATE_READ = 22,
        POPULATE_WRITE
    };
    void *page = (void *)(address - address % (uint64_t)getpagesize());
    return madvise(page, 1, POPULATE_WRITE) != 0 && errno == EINVAL &&
           madvise(page, 1, POPULATE_READ) == 0;
}

/* Variables go with their library, and a pool's memory belongs to no context. */
static const struct wg_allocation **list_owned(uint32_t id, bool is_primary, size_t *count)
{
    size_t live_count;
    const struct wg_allocation **live = wg_memory_list(context.memory, &live_count);
    *count = 0;
    for (size_t i = 0; i < live_count; i++)
        if (!live[i]->variable && !wg_mem_pool_handle_of(live[i]) &&
            (live[i]->owner ? live[i]->owner == id : is_primary))
            live[(*count)++] = live[i];
    return live;
}

static void free_owned(uint32_t id, bool is_primary, bool may_be_leaks)
{
    const struct wg_trace *trace = wg_trace_host();
    size_t count;
    const struct wg_allocation **owned = list_owned(id, is_primary, &count);
    if (may_be_leaks)
        WG_NOTIFY(context.observers, device_reset, (&(struct wg_leftovers){owned, count}));
    else
        wg_channel_skip_leaks();
    for (size_t i = 0; i < count; i++)
        wg_context_free(owned[i], trace);
    free(owned);
}

int wg_context_end_tenant(struct wg_tenant *tenant)
{
    bool is_primary = tenant == wg_tenant_primary();
    if (is_started) {
        WG_CUDA_TRY(wg_call_check_caller());
        if (context.fault)
            context.lasting_fault = context.fault;
        /* The queue is shared, and another context's work may wait for what the host does next. */
        if (wg_tenant_is_alone(tenant))
            wg_queue_drain(WG_AFTER_ALL);
        else
            wg_queue_settle();
    }
    uint32_t id = tenant->id;
    bool is_last = !wg_tenant_end(tenant), had_fault = context.fault;
    tenant->flags = 0;
    if (!is_started)
        return WG_CUDA_SUCCESS;

    if (is_last) {
        /* A fault makes the queue drop the kernels that are still waiting. */
        context.fault = WG_CUDA_LAUNCH_FAILURE;
        wg_queue_drain(WG_AFTER_ALL);
    }
    wg_handle_destroy_owned(WG_HANDLE_STREAM, tenant);
    wg_handle_destroy_owned(WG_HANDLE_EVENT, tenant);
    wg_objects_release(tenant);
    bool modules_remain = wg_modules_release(tenant);
    if (is_last || (is_primary && !modules_remain))
        wg_libraries_reset();
    free_owned(id, is_primary || is_last, !had_fault);
    if (is_last) {
        wg_limits_restore(&context);
        context.cache_config = 0;
        context.fault = context.noticed_fault = WG_CUDA_SUCCESS;
    }
    return WG_CUDA_SUCCESS;
}

void wg_process_on_start(void (*hook)(void))
{
    start_hook = hook;
}

struct wg_memory *wg_process_memory(void)
{
    return is_started ? context.memory : NULL;
}

const struct wg_observers *wg_process_observers(void)
{
    return is_started ? context.observers : NULL;
}

void wg_process_note_failed_call(void)
{
    has_failed_call = true;
}

void wg_process_end(int exit_status)
{
    if (!is_started || context.is_inherited)
        return;
    wg_queue_finish();
    if (wg_channel_skips_leaks(context.fault, has_failed_call, exit_status))
        return;
    size_t count;
    const struct wg_allocation **live = wg_memory_list(context.memory, &count);
    WG_NOTIFY(context.observers, program_end, (&(struct wg_leftovers){live, count}));
    free(live);
}
