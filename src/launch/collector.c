#include "launch/collector.h"

#include "base/clock.h"
#include "base/output.h"
#include "events/settings.h"
#include "launch/count_book.h"
#include "launch/python.h"
#include "launch/runtime_calls.h"
#include "launch/stacks.h"
#include "program/vendor.h"
#include "report/text.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PATIENCE_MS = 1000 /* for a finding to settle */
};

/* The latest that a process said under one id. */
struct sighting {
    struct wg_resolved_finding finding;
    bool is_settled, is_reported;
    int64_t due; /* when to report it, settled or not */
};

/* A list that a forked child shares with its parent, up to the fork. */
struct loaded_module {
    uint32_t id;
    struct wg_catalog_module *module;
    const struct loaded_module *earlier;
};

struct wg_collector {
    struct wg_report *report;
    const struct wg_run_request *request;
    const struct wg_excuses *excuses;
    struct wg_catalog catalog;
    struct wg_stacks stacks;
    struct wg_count_book count_book;
    WG_ARRAY(const struct loaded_module *) processes; /* each one's latest module */
    struct wg_map sightings;                          /* by process and id */
    WG_ARRAY(struct sighting *) waiting;              /* not reported yet */
    WG_ARRAY(struct wg_cause *) withheld;             /* excused when they came, so not printed */
    size_t next_save;                                 /* at that many causes */
    struct wg_printer printer;
    const struct wg_front *front;
    struct wg_kernel_progress progress;
};

struct wg_collector *wg_collector_create(struct wg_report *report,
                                         const struct wg_run_request *request)
{
    static const struct wg_excuses none;
    struct wg_collector *collector = wg_alloc(1, sizeof *collector);
    collector->report = report;
    collector->request = request;
    collector->front = request->front;
    collector->excuses = request->excuses ? request->excuses : &none;
    collector->stacks.arena = &report->arena;
    collector->stacks.hears_driver = request->is_on_gpu;
    collector->printer.has_colour = wg_output_wants_colour(STDERR_FILENO);
    WG_PUSH(&collector->processes, NULL);
    return collector;
}

void wg_collector_destroy(struct wg_collector *collector)
{
    wg_stacks_clear(&collector->stacks);
    wg_count_book_clear(&collector->count_book);
    wg_catalog_clear(&collector->catalog);
    wg_map_clear(&collector->sightings);
    free(collector->processes.items);
    free(collector->waiting.items);
    free(collector->withheld.items);
    free(collector);
}

/* With nowhere to print, the run and its report files still go on. */
static void flush(struct wg_collector *collector)
{
    struct wg_text *text = &collector->printer.text;
    struct wg_error ignored;
    wg_output_send(STDERR_FILENO, (struct wg_view){text->data, text->length}, &ignored);
    wg_text_clear(text);
}

/* Processes and their modules */

uint32_t wg_collector_greet(struct wg_collector *collector, const struct wg_hello *hello)
{
    uint32_t earlier = hello->number < collector->processes.count ? hello->number : 0;
    if (earlier && !hello->is_new)
        return earlier;
    const struct loaded_module *inherited = collector->processes.items[earlier];
    WG_PUSH(&collector->processes, inherited);
    return (uint32_t)collector->processes.count - 1;
}

static void take_module(struct wg_collector *collector, uint32_t process,
                        const struct wg_module_event *event)
{
    const struct loaded_module **latest = &collector->processes.items[process];
    struct loaded_module loaded = {event->id, wg_catalog_add(&collector->catalog, event), *latest};
    *latest = wg_arena_copy(&collector->report->arena, &loaded, 1, sizeof loaded);
}

static struct wg_catalog_module *find_module(const struct wg_collector *collector, uint32_t process,
                                             uint32_t id)
{
    const struct loaded_module *loaded = collector->processes.items[process];
    while (loaded && loaded->id != id)
        loaded = loaded->earlier;
    return loaded ? loaded->module : NULL;
}

static const char *kernel_name(struct wg_collector *collector, uint32_t process, uint32_t module,
                               const char *symbol)
{
    const char *name = wg_catalog_kernel_name(&collector->catalog,
                                              find_module(collector, process, module), symbol);
    return wg_arena_strdup(&collector->report->arena, name);
}

static struct wg_stack resolve(struct wg_collector *collector, uint32_t process,
                               const struct wg_trace *trace, const char *kernel)
{
    struct wg_stack stack = wg_stacks_resolve(
        &collector->stacks, trace, find_module(collector, process, trace->module), kernel);
    wg_catalog_date_sources(&collector->catalog, stack);
    return stack;
}

/* Findings */

static struct wg_machine_place find_sass(struct wg_collector *collector, uint32_t process,
                                         const struct wg_finding_event *event)
{
    const struct wg_trace *trace = event->trace;
    if (!trace->count || trace->places[0].object)
        return (struct wg_machine_place){0};
    return wg_catalog_sass(&collector->catalog, find_module(collector, process, trace->module),
                           event->kernel, trace->places[0].position, &collector->report->arena);
}

static struct wg_resolved_finding describe(struct wg_collector *collector, uint32_t process,
                                           const struct wg_finding_event *event)
{
    struct wg_arena *arena = &collector->report->arena;
    struct wg_resolved_finding finding = {
        .kind = event->kind,
        .message = wg_arena_strdup(arena, event->message),
        .detail = wg_arena_printf(arena, "%s%s%s", event->detail, *event->variable ? " " : "",
                                  wg_stacks_name(&collector->stacks, event->variable)),
        .kernel = kernel_name(collector, process, event->module, event->kernel),
        .process = process,
        .launch = event->launch,
        .stack = resolve(collector, process, event->trace, event->kernel),
        .sass = find_sass(collector, process, event),
        .related[WG_ROLE_ALLOCATED] = resolve(collector, process, event->allocated, ""),
        .related[WG_ROLE_FREED] = resolve(collector, process, event->freed, ""),
        .related[WG_ROLE_LAUNCHED] = resolve(collector, process, event->launched, event->kernel),
        .other_count = event->other_count,
        .advice = *event->advice ? wg_arena_strdup(arena, event->advice) : NULL,
    };
    for (size_t i = 0; i < event->other_count; i++) {
        const struct wg_other_event *other = &event->others[i];
        finding.others[i] =
            (struct wg_other){wg_arena_strdup(arena, other->text),
                              resolve(collector, process, other->trace, other->kernel),
                              resolve(collector, process, other->launched, other->kernel)};
    }
    finding.facts = event->facts;
    finding.facts.call = wg_arena_strdup(arena, event->facts.call);
    finding.facts.error = wg_arena_strdup(arena, event->facts.error);
    finding.facts.error_text = wg_arena_strdup(arena, event->facts.error_text);
    if (*finding.facts.call)
        wg_reword_driver_call(&finding, wg_stacks_runtime_caller(&collector->stacks, event->trace),
                              arena);
    memcpy(finding.thread, event->thread, sizeof finding.thread);
    memcpy(finding.block, event->block, sizeof finding.block);
    return finding;
}

static int64_t now_ms(void)
{
    return (int64_t)wg_monotonic_ms();
}

static void add_to_report(struct wg_report *report, const struct wg_resolved_finding *finding)
{
    bool is_about_call = finding->kind == WG_KIND_LEAK || finding->kind == WG_KIND_API_ERROR;
    bool is_vendors =
        finding->stack.count && wg_object_is_closed_library(finding->stack.frames->object);
    if (!is_about_call || !(is_vendors || wg_python_is_frameworks_call(finding->stack)))
        wg_report_add(report, finding);
    else if (finding->kind == WG_KIND_LEAK)
        wg_report_add_unchecked(report, "leaks",
                                is_vendors ? "one of NVIDIA's libraries manages the memory"
                                           : "a Python package manages the memory");
}

static void announce(struct wg_collector *collector, struct wg_cause *cause)
{
    if (wg_excuses_cover(collector->excuses, cause))
        WG_PUSH(&collector->withheld, cause);
    else
        wg_print_cause(&collector->printer, cause);
}

/* A finding may have outgrown its excuse since it came. */
static void announce_outgrown(struct wg_collector *collector)
{
    wg_excuses_apply(collector->excuses, collector->report);
    for (size_t i = 0; i < collector->withheld.count; i++)
        if (!wg_cause_is_excused(collector->withheld.items[i]))
            wg_print_cause(&collector->printer, collector->withheld.items[i]);
}

/* Reports the waiting findings that are due by `time`. All are folded before any is printed. */
static void report_due(struct wg_collector *collector, int64_t time)
{
    struct wg_report *report = collector->report;
    size_t printed = report->causes.count, kept = 0;
    for (size_t i = 0; i < collector->waiting.count; i++) {
        struct sighting *sighting = collector->waiting.items[i];
        sighting->is_reported = sighting->due <= time;
        if (sighting->is_reported)
            add_to_report(report, &sighting->finding);
        else
            collector->waiting.items[kept++] = sighting;
    }
    collector->waiting.count = kept;

    for (; collector->front && printed < report->causes.count; printed++)
        collector->front->show(collector->front->context, report->causes.items[printed]);
    for (; printed < report->causes.count; printed++)
        announce(collector, report->causes.items[printed]);
    flush(collector);
}

static bool share_launch(const struct sighting *a, const struct sighting *b)
{
    return a->finding.process == b->finding.process && a->finding.launch == b->finding.launch;
}

/*
 * A launch's findings are reported together, in the order in which they settle: the order in
 * which they first came depends on how the threads ran.
 */
static void settle(struct wg_collector *collector, struct sighting *settled)
{
    struct sighting **waiting = collector->waiting.items;
    size_t kept = 0;
    bool is_last = true;
    for (size_t i = 0; i < collector->waiting.count; i++) {
        is_last &= waiting[i]->is_settled || !share_launch(waiting[i], settled);
        if (waiting[i] != settled)
            waiting[kept++] = waiting[i];
    }
    waiting[kept] = settled;
    if (!is_last)
        return;
    for (size_t i = 0; i < collector->waiting.count; i++)
        if (share_launch(waiting[i], settled))
            waiting[i]->due = 0;
    report_due(collector, 0);
}

static struct sighting *find_sighting(struct wg_collector *collector, uint32_t process, uint32_t id)
{
    uint32_t key[] = {process, id};
    void **slot = wg_map_slot(&collector->sightings, key, sizeof key);
    if (!*slot) {
        struct sighting *sighting = wg_arena_alloc(&collector->report->arena, 1, sizeof *sighting);
        sighting->due = now_ms() + PATIENCE_MS;
        WG_PUSH(&collector->waiting, sighting);
        *slot = sighting;
    }
    return *slot;
}

static void take_finding(struct wg_collector *collector, uint32_t process,
                         const struct wg_finding_event *event)
{
    struct sighting *sighting = find_sighting(collector, process, event->id);
    /* Once it has settled only its count grows, perhaps with each of a million launches. */
    if (!sighting->is_settled)
        sighting->finding = describe(collector, process, event);
    sighting->finding.count = event->count;
    sighting->is_settled |= event->is_settled;
    /* Leaks come in a burst just before the process hangs up, and are folded then. */
    if (sighting->is_settled && !sighting->is_reported && event->kind != WG_KIND_LEAK)
        settle(collector, sighting);
}

int wg_collector_print_overdue(struct wg_collector *collector)
{
    int64_t now = now_ms(), next = INT64_MAX;
    report_due(collector, now);
    for (size_t i = 0; i < collector->waiting.count; i++)
        next = WG_MIN(next, collector->waiting.items[i]->due);
    return collector->waiting.count ? (int)(next - now) : -1;
}

void wg_collector_part(struct wg_collector *collector, uint32_t process)
{
    for (size_t i = 0; i < collector->waiting.count; i++)
        if (collector->waiting.items[i]->finding.process == process)
            collector->waiting.items[i]->due = 0;
    report_due(collector, 0);
}

/* The other messages */

static bool is_selected(struct wg_collector *collector, uint32_t process,
                        const struct wg_query *query)
{
    if (collector->front)
        return collector->front->selects(collector->front->context, query->kernel);
    struct wg_catalog_module *module = find_module(collector, process, query->module);
    for (const char *const *text = collector->request->selections; *text; text++)
        if (wg_catalog_kernel_matches(&collector->catalog, module, query->kernel, *text))
            return true;
    if (query->is_launched)
        wg_report_add_unchecked(collector->report,
                                wg_catalog_kernel_name(&collector->catalog, module, query->kernel),
                                WG_NOT_SELECTED);
    return false;
}

static void take_unchecked(struct wg_collector *collector, uint32_t process,
                           const struct wg_unchecked_event *event)
{
    const char *name = *event->kernel
                           ? kernel_name(collector, process, event->module, event->kernel)
                           : event->what;
    wg_report_add_unchecked(collector->report, name, event->reason);
}

static void take_timings(struct wg_collector *collector, uint32_t process,
                         const struct wg_timings_event *event)
{
    struct wg_timeline *timeline = collector->request->timeline;
    for (size_t i = 0; timeline && i < event->count; i++) {
        const struct wg_launch_time *timing = &event->items[i];
        struct wg_timed_kernel *kernel = wg_timeline_kernel(timeline, timing);
        if (!kernel->name)
            kernel->name = wg_arena_strdup(
                &timeline->arena, kernel_name(collector, process, timing->module, timing->kernel));
        wg_timeline_add(timeline, kernel, process, timing);
    }
}

static void take_progress(struct wg_collector *collector, uint32_t process,
                          const struct wg_progress_event *event)
{
    const char *name = wg_catalog_kernel_name(
        &collector->catalog, find_module(collector, process, event->module), event->kernel);
    collector->progress = (struct wg_kernel_progress){name, event->launch, event->finished_blocks,
                                                      event->blocks, wg_monotonic_ms()};
}

const struct wg_kernel_progress *wg_collector_progress(const struct wg_collector *collector)
{
    return &collector->progress;
}

static void take_stop(struct wg_collector *collector, uint32_t process,
                      const struct wg_stop_event *event)
{
    wg_collector_part(collector, process);
    struct wg_stop stop = {
        .message = wg_arena_strdup(&collector->report->arena, event->message),
        .kernel = kernel_name(collector, process, event->module, event->kernel),
        .stack = resolve(collector, process, event->trace, event->kernel),
    };
    if (wg_report_add_stop(collector->report, stop))
        wg_print_stop(&collector->printer, &stop);
    flush(collector);
}

uint32_t wg_collector_take(struct wg_collector *collector, uint32_t process,
                           const struct wg_message *message)
{
    switch (message->type) {
    case WG_MESSAGE_MODULE:
        take_module(collector, process, &message->module);
        break;
    case WG_MESSAGE_FINDING:
        take_finding(collector, process, &message->finding);
        break;
    case WG_MESSAGE_QUERY:
        return is_selected(collector, process, &message->query);
    case WG_MESSAGE_UNCHECKED:
        take_unchecked(collector, process, &message->unchecked);
        break;
    case WG_MESSAGE_TIMINGS:
        take_timings(collector, process, &message->timings);
        break;
    case WG_MESSAGE_COUNTS:
        wg_count_book_add(&collector->count_book,
                          find_module(collector, process, message->counts.module),
                          &message->counts);
        break;
    case WG_MESSAGE_PROGRESS:
        take_progress(collector, process, &message->progress);
        break;
    case WG_MESSAGE_STOP:
        take_stop(collector, process, &message->stop);
        break;
    case WG_MESSAGE_HELLO:
        break;
    }
    return 0;
}

void wg_collector_miss(struct wg_collector *collector, const char *reason)
{
    wg_report_add_unchecked(collector->report, "a process", reason);
    if (!collector->report->cut_short)
        collector->report->cut_short = "the loss of a process, which may have had findings";
}

void wg_collector_save(struct wg_collector *collector, uint64_t launches)
{
    struct wg_report *report = collector->report;
    size_t count = report->causes.count;
    if (!collector->request->save || count < collector->next_save)
        return;
    /* Each draft is written whole, so they thin out in a flood of findings. */
    collector->next_save = count + count / 16 + 1;
    wg_excuses_apply(collector->excuses, report);
    struct wg_report draft = *report;
    draft.launches = launches;
    draft.status = 128 + SIGKILL;
    draft.cut_short = "SIGKILL, unless it is still running";
    collector->request->save(&draft, collector->request->context);
    /* What is folded into them later may not be suppressed. */
    for (size_t i = 0; i < count; i++)
        report->causes.items[i]->suppressed_by = NULL;
}

void wg_collector_finish(struct wg_collector *collector, const struct wg_shared_page *page)
{
    struct wg_report *report = collector->report;
    report->launches = page->launches;
    if (page->running_kernels && wg_report_is_complete(report))
        report->cut_short = "the end of a process in the middle of a kernel";
    size_t greeted = collector->processes.count - 1;
    if (report->checks & WG_CHECK_LEAK && page->exits < greeted)
        wg_report_add_unchecked(report, "leaks", "a process did not reach its normal exit");
    if (report->checks & WG_CHECK_LEAK && page->has_skipped_leaks)
        wg_report_add_unchecked(report, "leaks", "they may only follow from an error");
    if (page->has_skipped_races)
        wg_report_add_unchecked(report, "races in global memory, late in a long launch",
                                "the check had reached its cap on memory");
    announce_outgrown(collector);
    if (collector->front)
        collector->front->finish(collector->front->context, report, page->has_checked_process);
    else if (collector->request->profile)
        wg_count_book_resolve(&collector->count_book, &collector->catalog, &collector->stacks,
                              page->unsent_launches, collector->request->profile);
    else if (!collector->request->timeline)
        wg_print_summary(&collector->printer, report);
    flush(collector);
}
