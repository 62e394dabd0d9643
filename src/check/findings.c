#include "check/findings.h"

#include "base/array.h"
#include "events/channel.h"
#include "ptx/body.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    /* Blocks run in order, so by the time that this many are known the early ones are over. */
    MOST_COUNTED_WARPS = 1 << 20,
    MOST_TEXT = 512,
};

struct record {
    struct wg_finding_event event;
    char message[MOST_TEXT], detail[MOST_TEXT], others[WG_MOST_OTHERS][MOST_TEXT];
    char call[MOST_TEXT];
    /* Of the thread that it shows, and when its block first met it. */
    uint64_t block, order;
    uint32_t thread;
    uint64_t unsettled_in; /* a launch's number, or 0 */
};

struct wg_findings {
    struct wg_map records_by_cause;
    struct wg_map counted_lanes; /* by record, launch, block and warp */
    WG_ARRAY(struct record *) unsettled;
    uint64_t report_count;
    void (*listen)(struct wg_findings *findings, const struct wg_finding *finding, uint32_t id);
    struct wg_arena arena;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

/* A child reports the calls that it is refused, so it must not inherit a half-made record. */
static void watch_forks(void)
{
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

struct wg_findings *wg_findings_create(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    return wg_alloc(1, sizeof(struct wg_findings));
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static uint64_t hash_number(uint64_t hash, uint64_t number)
{
    return wg_hash(hash, &number, sizeof number);
}

/* The copies of an unrolled loop, and the read and the write of `a[i] += 1`, are one place. */
static uint64_t place_of(const struct wg_origin *origin)
{
    if (!origin->position || !origin->position->line)
        return (uintptr_t)origin->trace;
    uint64_t hash = (uintptr_t)origin->launch->kernel;
    for (const struct wg_ptx_position *at = origin->position; at; at = at->inlined_at)
        hash = hash_number(hash_number(hash, (uintptr_t)at->file), at->line);
    for (size_t i = 1; i < origin->trace->count; i++)
        hash = hash_number(hash, origin->trace->places[i].position);
    return hash;
}

static struct record *find_record(struct wg_findings *findings, const struct wg_finding *finding)
{
    const struct wg_origin *origin = finding->origin;
    uint64_t cause[] = {
        finding->kind,
        place_of(origin),
        (uintptr_t)finding->allocated,
        (uintptr_t)finding->variable,
        origin->launch ? (uintptr_t)origin->launch->kernel
                       : wg_hash(0, finding->message, strlen(finding->message)),
    };
    void **slot = wg_map_slot(&findings->records_by_cause, cause, sizeof cause);
    if (!*slot) {
        struct record *record = *slot = wg_arena_alloc(&findings->arena, 1, sizeof *record);
        record->event = (struct wg_finding_event){
            .id = (uint32_t)findings->records_by_cause.count,
            .kind = finding->kind,
            .message = record->message,
            .detail = record->detail,
            .variable = wg_arena_strdup(&findings->arena, or_empty(finding->variable)),
            .kernel = origin->launch ? origin->launch->kernel->name
                                     : wg_arena_strdup(&findings->arena, or_empty(finding->kernel)),
            .module = origin->launch ? origin->launch->module->id : finding->module,
            .launch = origin->launch ? origin->launch->number : 0,
            .launched = origin->launch ? origin->launch->trace : NULL,
        };
    }
    return *slot;
}

static const char *keep_text(char to[MOST_TEXT], const char *text)
{
    text = or_empty(text);
    *(char *)mempcpy(to, text, strnlen(text, MOST_TEXT - 1)) = '\0';
    return to;
}

/* Makes this report the one that the record shows. */
static void describe(struct record *record, const struct wg_finding *finding)
{
    keep_text(record->message, finding->message);
    keep_text(record->detail, finding->detail);
    record->event.advice = finding->advice;
    record->event.facts = finding->facts;
    record->event.facts.call = keep_text(record->call, finding->facts.call);
    record->event.other_count = finding->other_count;
    for (size_t i = 0; i < finding->other_count; i++) {
        struct wg_other_event *other = &record->event.others[i];
        *other = finding->others[i];
        other->text = keep_text(record->others[i], other->text);
        other->kernel = or_empty(other->kernel);
    }
    record->event.trace = finding->origin->trace;
    record->event.allocated = finding->allocated;
    record->event.freed = finding->freed;
}

static void announce_module_of(const struct wg_trace *trace)
{
    if (trace)
        wg_module_announce(trace->module);
}

static void send_record(struct record *record, bool is_settled)
{
    struct wg_finding_event *event = &record->event;
    announce_module_of(event->trace);
    announce_module_of(event->allocated);
    announce_module_of(event->freed);
    for (size_t i = 0; i < event->other_count; i++)
        announce_module_of(event->others[i].trace);
    wg_module_announce(event->module);
    event->is_settled = is_settled;
    wg_channel_send_finding(event);
}

/* A thread counts once a launch, however often it comes by. */
static void count_threads(struct wg_findings *findings, struct record *record,
                          const struct wg_origin *origin)
{
    if (origin->is_counted) {
        record->event.count = WG_MAX(record->event.count + origin->new_threads, 1);
        return;
    }
    if (findings->counted_lanes.count == MOST_COUNTED_WARPS)
        wg_map_clear(&findings->counted_lanes);
    uint64_t key[] = {record->event.id, origin->launch->number, origin->block, origin->warp};
    void **slot = wg_map_slot(&findings->counted_lanes, key, sizeof key);
    uint32_t counted = (uint32_t)(uintptr_t)*slot;
    record->event.count += (unsigned)__builtin_popcount(origin->lanes & ~counted);
    *slot = (void *)(uintptr_t)(counted | origin->lanes);
}

/* Showing the lowest thread of the first launch makes a finding the same on any number of cores. */
static void add_from_device(struct wg_findings *findings, struct record *record,
                            const struct wg_finding *finding)
{
    const struct wg_origin *origin = finding->origin;
    const struct wg_launch *launch = origin->launch;
    uint32_t thread = 32 * origin->warp + (uint32_t)__builtin_ctz(origin->lanes);
    bool is_new = record->event.count == 0;
    bool in_first_launch = launch->number == record->event.launch;
    bool in_lower_block = is_new || (in_first_launch && origin->block < record->block);

    if (in_lower_block)
        record->order = ++findings->report_count;
    if (in_lower_block ||
        (in_first_launch && origin->block == record->block && thread < record->thread)) {
        describe(record, finding);
        record->block = origin->block;
        record->thread = thread;
        wg_coordinates(launch->grid, origin->block, record->event.block);
        wg_coordinates(launch->block, thread, record->event.thread);
    }
    count_threads(findings, record, origin);
    if (!record->unsettled_in)
        WG_PUSH(&findings->unsettled, record);
    record->unsettled_in = launch->number;
    /* A race that is yet to be found may explain a read of what is not written. */
    if (is_new && finding->kind != WG_KIND_UNINITIALIZED)
        send_record(record, false);
}

void wg_findings_add(struct wg_findings *findings, const struct wg_finding *finding)
{
    take_lock();
    struct record *record = find_record(findings, finding);
    if (finding->origin->launch) {
        add_from_device(findings, record, finding);
    } else {
        if (record->event.count == 0)
            describe(record, finding);
        record->event.count += WG_MAX(finding->count, 1);
        send_record(record, true);
    }
    drop_lock();
    if (findings->listen && finding->origin->launch)
        findings->listen(findings, finding, record->event.id);
}

void wg_findings_listen(struct wg_findings *findings,
                        void (*listen)(struct wg_findings *findings,
                                       const struct wg_finding *finding, uint32_t id))
{
    findings->listen = listen;
}

void wg_findings_show(struct wg_findings *findings, uint32_t id)
{
    take_lock();
    for (size_t i = 0; i < findings->unsettled.count; i++)
        if (findings->unsettled.items[i]->event.id == id)
            send_record(findings->unsettled.items[i], true);
    drop_lock();
}

/* The order in which one thread would have met them. */
static int compare_records(const void *left, const void *right)
{
    const struct record *a = *(struct record *const *)left, *b = *(struct record *const *)right;
    if (a->block != b->block)
        return a->block < b->block ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* Whether a read found memory unwritten only because it ran before the write that it races with. */
static bool follows_race(const struct record *record, struct record *const *records, size_t count)
{
    const struct wg_finding_event *read = &record->event;
    for (size_t i = 0; read->kind == WG_KIND_UNINITIALIZED && !read->is_settled && i < count; i++) {
        const struct wg_finding_event *race = &records[i]->event;
        if (race->kind == WG_KIND_RACE && race->allocated == read->allocated &&
            strcmp(race->variable, read->variable) == 0)
            return true;
    }
    return false;
}

static void settle(void *context, const struct wg_launch *launch)
{
    struct wg_findings *findings = context;
    take_lock();
    struct record **records = findings->unsettled.items;
    size_t count = findings->unsettled.count, kept = 0;
    if (count)
        qsort(records, count, sizeof(struct record *), compare_records);
    for (size_t i = 0; i < count; i++) {
        if (records[i]->unsettled_in != launch->number)
            continue;
        records[i]->unsettled_in = 0;
        if (!follows_race(records[i], records, count))
            send_record(records[i], true);
    }
    for (size_t i = 0; i < count; i++)
        if (records[i]->unsettled_in)
            records[kept++] = records[i];
    findings->unsettled.count = kept;
    if (kept == 0)
        wg_map_clear(&findings->counted_lanes);
    drop_lock();
}

struct wg_observer wg_findings_observer(struct wg_findings *findings)
{
    return (struct wg_observer){.context = findings, .launch_end = settle};
}
