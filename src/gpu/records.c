#include "gpu/records.h"

#include "gpu/failures.h"
#include "gpu/process.h"
#include "gpu/testimony.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    WATCH_MICROSECONDS = 100 * 1000
};

struct wg_causes {
    struct wg_testimony *by_slot[WG_CAUSE_COUNT];
    WG_ARRAY(struct wg_testimony *) all;
};

static atomic_bool has_findings, has_unsettled;

static struct wg_record *record_at(struct wg_log *log, uint32_t count)
{
    struct wg_record *record = &log->records[count % WG_RECORD_COUNT];
    return record->number == count + 1 ? record : NULL;
}

static bool is_any_waiting(void)
{
    for (const struct wg_gpu_context *context = wg_contexts(); context; context = context->next) {
        struct wg_log *log = context->log;
        if (log && record_at(log, log->taken_count))
            return true;
    }
    return false;
}

static void take_record(struct wg_gpu_context *context, const struct wg_record *record)
{
    if (!context->causes)
        context->causes = wg_alloc(1, sizeof *context->causes);
    struct wg_testimony **known = &context->causes->by_slot[record->cause % WG_CAUSE_COUNT];
    if (*known) {
        wg_testimony_improve(*known, record);
    } else if ((*known = wg_testimony_create(record, context->finished_through))) {
        WG_PUSH(&context->causes->all, *known);
    }
    has_unsettled = true;
}

static void take_records(struct wg_gpu_context *context, bool skips_holes)
{
    struct wg_log *log = context->log;
    uint32_t first = log->taken_count;
    for (uint32_t count = first; count - first < WG_RECORD_COUNT; count++) {
        struct wg_record *record = record_at(log, count);
        if (!record && !skips_holes)
            break;
        if (record) {
            take_record(context, record);
            /* Each kind of record fills in only its own parts. */
            memset(record, 0, sizeof *record);
            log->taken_count = count + 1;
        }
    }
    if (atomic_exchange(&log->has_overflowed, false))
        wg_process_skip("further faults", "there were too many kinds at once to record");
}

static int compare_testimonies(const void *left, const void *right)
{
    return wg_testimony_compare(*(struct wg_testimony *const *)left,
                                *(struct wg_testimony *const *)right);
}

static void tell(struct wg_gpu_context *context, bool settles)
{
    struct wg_causes *causes = context->causes;
    if (!causes || !causes->all.count)
        return;
    struct wg_cause_slot *slots = wg_alloc(WG_CAUSE_COUNT, sizeof *slots);
    if (settles)
        wg_context_read(context, slots, context->state + offsetof(struct wg_gpu_state, causes),
                        WG_CAUSE_COUNT * sizeof *slots);
    qsort(causes->all.items, causes->all.count, sizeof(struct wg_testimony *), compare_testimonies);
    for (size_t i = 0; i < causes->all.count; i++)
        if (wg_testimony_tell(causes->all.items[i], slots))
            has_findings = true;
    for (size_t i = 0; settles && i < causes->all.count; i++)
        wg_testimony_settle(causes->all.items[i]);
    free(slots);
}

static void fetch(bool settles, bool skips_holes)
{
    (settles ? wg_lock : wg_lock_briefly)();
    for (struct wg_gpu_context *context = wg_contexts(); context; context = context->next) {
        if (context->log) {
            take_records(context, skips_holes);
            tell(context, settles);
        }
    }
    has_unsettled = has_unsettled && !settles;
    (settles ? wg_unlock : wg_unlock_briefly)();
}

void wg_records_settle(void)
{
    if (has_unsettled || has_findings || is_any_waiting())
        fetch(true, false);
}

void wg_records_salvage(void)
{
    fetch(true, true);
}

static void note_finished(const struct wg_driver_call *call, uint64_t launches)
{
    const char *name = call->gate->name;
    wg_lock_briefly();
    struct wg_gpu_context *context = wg_context_current(false);
    bool is_of_stream = wg_starts_with(name, "cuStream");
    void *stream = wg_call_stream(call, is_of_stream ? wg_pointer(call, 0) : NULL);
    /* Only a copy to the host is sure to have waited, for its default stream. */
    bool is_of_all = wg_starts_with(name, "cuCtx");
    if (context && (is_of_all || ((is_of_stream || strcmp(name, "cuMemcpyDtoH") == 0) &&
                                  !context->is_mixed && context->busy_stream == stream))) {
        context->finished_through = WG_MAX(context->finished_through, launches);
        context->is_busy &= launches != wg_process.launch_count;
    }
    wg_unlock_briefly();
}

void wg_records_attend(const struct wg_driver_call *call, int code, uint64_t launches)
{
    static atomic_uint_least64_t settled_through;
    if (wg_is_fault(code) && !wg_process.has_faulted) {
        wg_records_salvage();
    } else if (call->gate->waits && !code) {
        bool has_news = atomic_exchange(&settled_through, launches) != launches;
        if (has_unsettled || is_any_waiting() || (has_news && has_findings))
            fetch(true, false);
        note_finished(call, launches);
    } else if (is_any_waiting()) {
        fetch(false, false);
    }
}

static void *watch(void *unused)
{
    while (!wg_process.is_exiting) {
        if (is_any_waiting())
            fetch(false, false);
        usleep(WATCH_MICROSECONDS);
    }
    return unused;
}

void wg_records_watch(void)
{
    static bool is_watching;
    if (is_watching)
        return;
    is_watching = true;
    /* It must take none of the program's signals. */
    sigset_t all, old;
    pthread_t watcher;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    if (pthread_create(&watcher, NULL, watch, NULL) == 0)
        pthread_detach(watcher);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
}
