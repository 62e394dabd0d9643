#include "cuda/queue.h"

#include "base/array.h"
#include "cuda/call.h"
#include "cuda/context.h"
#include "cuda/handle.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

enum {
    POLL_NANOSECONDS = 100 * 1000,            /* between turns of a parked kernel */
    PATIENCE_NANOSECONDS = 200 * 1000 * 1000, /* with work that gets nowhere */
    BACKLOG = 1024,                           /* how far the host may run ahead of work that does */
};

struct entry {
    uint64_t ticket;
    struct wg_order order;
    bool is_running;
    struct wg_operation operation;
};

struct server {
    bool is_started;
    bool serves_host; /* it runs host functions, or else everything but them */
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    WG_ARRAY(struct entry *) entries; /* of all streams, oldest first */
    uint64_t last_ticket;
    uint64_t last_progress; /* when an operation last finished, or the end began */
    bool is_stalled;
    struct server device, host;
} queue = {
    .lock = PTHREAD_MUTEX_INITIALIZER,
    .changed = PTHREAD_COND_INITIALIZER,
    .host.serves_host = true,
};

int wg_order_of_stream(const void *stream, struct wg_order *out)
{
    static _Atomic uint64_t last_thread_stream = WG_STREAM_PER_THREAD;
    static _Thread_local uint64_t thread_stream;

    *out = (struct wg_order){.stream = stream ? (uint64_t)stream : WG_STREAM_LEGACY,
                             .is_blocking = true};
    if (out->stream == WG_STREAM_PER_THREAD) {
        if (!thread_stream)
            thread_stream = ++last_thread_stream;
        out->stream = thread_stream;
    } else if (out->stream != WG_STREAM_LEGACY) {
        union wg_resource *resource;
        WG_CUDA_TRY(wg_handle_find(WG_HANDLE_STREAM, stream, &resource));
        out->is_blocking = !resource->stream.is_non_blocking;
    }
    return WG_CUDA_SUCCESS;
}

static bool comes_after(const struct wg_order *order, const struct entry *earlier)
{
    const struct wg_order *other = &earlier->order;
    bool has_legacy = order->stream == WG_STREAM_LEGACY || other->stream == WG_STREAM_LEGACY;
    return order->is_after_all || order->stream == other->stream ||
           order->ticket == earlier->ticket ||
           (has_legacy && order->is_blocking && other->is_blocking);
}

/* How many entries there are with tickets up to this one. */
static size_t count_through(uint64_t ticket)
{
    size_t low = 0, high = queue.entries.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (queue.entries.items[middle]->ticket <= ticket)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Looks at the oldest `count` entries, backwards: what holds one up is usually just before it. */
static bool must_wait(const struct wg_order *order, size_t count)
{
    while (count > 0)
        if (comes_after(order, queue.entries.items[--count]))
            return true;
    return false;
}

static void note_progress(void)
{
    queue.last_progress = wg_operation_clock();
    queue.is_stalled = false;
}

/* Gives up the lock meanwhile. False if the entry is parked; otherwise it is gone. */
static bool run(struct entry *entry)
{
    entry->is_running = true;
    pthread_mutex_unlock(&queue.lock);
    bool has_finished = wg_operation_run(&entry->operation);
    pthread_mutex_lock(&queue.lock);
    entry->is_running = false;
    if (!has_finished)
        return false;

    size_t next = count_through(entry->ticket);
    struct entry **items = queue.entries.items;
    memmove(items + next - 1, items + next, (queue.entries.count - next) * sizeof(struct entry *));
    queue.entries.count--;
    free(entry);
    note_progress();
    pthread_cond_broadcast(&queue.changed);
    return true;
}

static bool is_for_host(const struct entry *entry)
{
    return entry->operation.kind == WG_OPERATION_HOST;
}

/* Gives each entry that can run one turn; says whether any finished. */
static bool run_round(const struct server *server)
{
    bool has_progressed = false;
    for (size_t i = 0; i < queue.entries.count;) {
        struct entry *entry = queue.entries.items[i];
        uint64_t ticket = entry->ticket;
        if (entry->is_running || is_for_host(entry) != server->serves_host ||
            must_wait(&entry->order, i)) {
            i++;
            continue;
        }
        has_progressed |= run(entry);
        i = count_through(ticket);
    }
    return has_progressed;
}

/* Nothing tells us when the host writes what a parked kernel waits for, so we keep trying. */
static void pause_between_rounds(void)
{
    if (wg_operation_clock() - queue.last_progress > PATIENCE_NANOSECONDS && !queue.is_stalled) {
        queue.is_stalled = true;
        pthread_cond_broadcast(&queue.changed);
    }
    pthread_mutex_unlock(&queue.lock);
    nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
    pthread_mutex_lock(&queue.lock);
}

static void *serve(void *argument)
{
    const struct server *server = argument;
    wg_call_forbid();
    pthread_mutex_lock(&queue.lock);
    for (;;) {
        if (run_round(server))
            continue;
        if (server->serves_host || !queue.entries.count)
            pthread_cond_wait(&queue.changed, &queue.lock);
        else
            pause_between_rounds();
    }
    return NULL;
}

/* The program's signals stay with the program's threads. */
static void start(struct server *server)
{
    if (server->is_started)
        return;
    sigset_t blocked, previous;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, serve, server);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (error)
        wg_call_refuse("cannot start a thread for the streams: %s", strerror(error));
    pthread_detach(thread);
    server->is_started = true;
}

static void leave_to_servers(struct entry *entry)
{
    wg_operation_defer(&entry->operation);
    start(&queue.device);
    if (is_for_host(entry))
        start(&queue.host);
    pthread_cond_broadcast(&queue.changed);
}

uint64_t wg_queue_submit(struct wg_order order, const struct wg_operation *operation)
{
    struct entry *entry = wg_alloc(1, sizeof *entry);
    pthread_mutex_lock(&queue.lock);
    while (queue.device.is_started && queue.entries.count >= BACKLOG && !queue.is_stalled)
        pthread_cond_wait(&queue.changed, &queue.lock);
    uint64_t ticket = ++queue.last_ticket;
    *entry = (struct entry){.ticket = ticket, .order = order, .operation = *operation};
    bool can_run = !is_for_host(entry) && !must_wait(&order, queue.entries.count);
    WG_PUSH(&queue.entries, entry);
    if (!can_run || !run(entry))
        leave_to_servers(entry);
    pthread_mutex_unlock(&queue.lock);
    return ticket;
}

bool wg_queue_is_done(struct wg_order order)
{
    pthread_mutex_lock(&queue.lock);
    bool is_done = !must_wait(&order, queue.entries.count);
    pthread_mutex_unlock(&queue.lock);
    return is_done;
}

int wg_queue_query(struct wg_order order)
{
    bool is_done = wg_queue_is_done(order);
    WG_CUDA_TRY(wg_context_notice_fault());
    /* It is no error, so it does not become the last one. */
    return is_done ? WG_CUDA_SUCCESS : WG_CUDA_NOT_READY;
}

void wg_queue_drain(struct wg_order order)
{
    pthread_mutex_lock(&queue.lock);
    uint64_t last = queue.last_ticket;
    while (must_wait(&order, count_through(last)))
        pthread_cond_wait(&queue.changed, &queue.lock);
    pthread_mutex_unlock(&queue.lock);
}

int wg_queue_wait(struct wg_order order)
{
    wg_queue_drain(order);
    return wg_context_notice_fault();
}

void wg_queue_settle(void)
{
    pthread_mutex_lock(&queue.lock);
    note_progress();
    uint64_t last = queue.last_ticket;
    /* With no server, whatever is left is being run by a thread that the exit will end. */
    while (queue.device.is_started && count_through(last) && !queue.is_stalled)
        pthread_cond_wait(&queue.changed, &queue.lock);
    pthread_mutex_unlock(&queue.lock);
}
