#include "cuda/queue.h"

#include "cuda/call.h"
#include "cuda/context.h"
#include "cuda/history.h"
#include "cuda/inquest.h"
#include "cuda/task.h"

#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

enum {
    SECOND = 1000 * 1000 * 1000,
    POLL_NANOSECONDS = 100 * 1000,            /* between turns of a parked kernel */
    PATIENCE_NANOSECONDS = 200 * 1000 * 1000, /* with work that gets nowhere */
    BACKLOG = 1024,                           /* how far the host may run ahead of work that does */
    ROUNDS_AT_HOME = 256, /* of a graph's loops, before the call that launched it returns */
    ROUNDS_AT_EXIT = 256, /* of all loops, once the program has ended */
};

struct server {
    bool is_started, is_in_round;
    struct wg_task_list ready;
    pthread_cond_t woken;
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct wg_tasks tasks;
    uint64_t last_progress; /* when an operation last finished, or the end began */
    bool is_stalled;
    bool has_stalled; /* since the backlog was last short: the host may be what it waits for */
    struct server device, host;
    unsigned running_count;
    uint64_t awaited; /* the ticket that the last thread to block waits for */
    struct wg_inquest inquest;
    bool is_ending;
    unsigned late_rounds; /* since then */
} queue = {
    .lock = PTHREAD_MUTEX_INITIALIZER,
    .changed = PTHREAD_COND_INITIALIZER,
    .device.woken = PTHREAD_COND_INITIALIZER,
    .host.woken = PTHREAD_COND_INITIALIZER,
};

static struct wg_history history; /* under the same lock */

static _Thread_local const struct server *own_server;

static void *serve(void *argument);

/* The program's signals stay with the program's threads. */
static void wake(struct server *server)
{
    pthread_cond_signal(&server->woken);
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

static void hand_to(struct server *server, struct wg_task *task)
{
    wg_task_list_push(&server->ready, task);
    wake(server);
}

static void make_ready(struct wg_task *task)
{
    if (task->operation.kind == WG_OPERATION_HOST)
        hand_to(&queue.host, task);
    else if (task->root->home)
        wg_task_list_push(task->root->home, task);
    else
        hand_to(&queue.device, task);
}

static void remove_obstacle(struct wg_task *task)
{
    if (--task->obstacles == 0)
        make_ready(task);
}

static void let_pass(wg_task_array *waiting)
{
    for (size_t i = 0; i < waiting->count; i++)
        remove_obstacle(waiting->items[i]);
    waiting->count = 0;
}

static void note_progress(void)
{
    queue.last_progress = wg_operation_clock();
    queue.is_stalled = false;
    queue.has_stalled &= queue.tasks.root_count >= BACKLOG;
}

/* Goes up through the ancestors for which this was the last child. */
static void conclude(struct wg_task *task)
{
    while (task && task->awaits_children && !task->child_count) {
        if (task->step == WG_STEP_AGAIN) {
            task->awaits_children = false;
            /* The loop may be waiting for what its submitter does next. */
            if (++task->root->round_count == ROUNDS_AT_HOME)
                task->root->home = NULL;
            if (!queue.is_ending || ++queue.late_rounds < ROUNDS_AT_EXIT)
                make_ready(task);
            break;
        }
        struct wg_task *parent = task->parent;
        let_pass(&task->followers);
        wg_tasks_remove(&queue.tasks, task);
        task = parent;
    }
    note_progress();
    pthread_cond_broadcast(&queue.changed);
}

/* Gives up the lock meanwhile. False if it got nowhere. */
static bool give_turn(struct wg_task *task)
{
    queue.running_count++;
    pthread_mutex_unlock(&queue.lock);
    enum wg_step step = wg_operation_run(&task->operation, task->ticket);
    pthread_mutex_lock(&queue.lock);
    queue.running_count--;
    let_pass(&task->unborn);
    if (step == WG_STEP_PARKED) {
        hand_to(&queue.device, task);
        return false;
    }
    task->step = step;
    task->awaits_children = true;
    conclude(task);
    return true;
}

/* Gives a turn to each task that is ready now; says whether any got somewhere. */
static bool run_round(struct server *server)
{
    struct wg_task_list round = server->ready;
    server->ready = (struct wg_task_list){0};
    server->is_in_round = true;
    bool has_progressed = false;
    for (struct wg_task *task; (task = wg_task_list_pop(&round));)
        has_progressed |= give_turn(task);
    server->is_in_round = false;
    return has_progressed;
}

static void look_for_hang(void)
{
    struct wg_standstill standstill = {
        .parked = &queue.device.ready,
        .is_host_blocked = wg_tasks_find(&queue.tasks, queue.awaited) && !queue.running_count &&
                           !queue.host.ready.first,
        .last_progress = queue.last_progress,
        .server_count = 1u + queue.host.is_started,
    };
    wg_inquest_hold(&queue.inquest, &standstill);
}

/* Nothing tells us when the host writes what a parked kernel waits for, so we keep trying. */
static void pause_between_rounds(void)
{
    look_for_hang();
    uint64_t now = wg_operation_clock(), end = now + POLL_NANOSECONDS;
    if (now - queue.last_progress > PATIENCE_NANOSECONDS && !queue.is_stalled) {
        queue.is_stalled = queue.has_stalled = true;
        pthread_cond_broadcast(&queue.changed);
    }
    pthread_cond_clockwait(&queue.device.woken, &queue.lock, CLOCK_MONOTONIC,
                           &(struct timespec){(time_t)(end / SECOND), (long)(end % SECOND)});
}

static void *serve(void *argument)
{
    struct server *server = argument;
    own_server = server;
    wg_call_forbid();
    pthread_mutex_lock(&queue.lock);
    for (;;) {
        if (run_round(server))
            continue;
        if (server == &queue.host || !queue.tasks.count)
            pthread_cond_wait(&server->woken, &queue.lock);
        else
            pause_between_rounds();
    }
    return NULL;
}

/* Work in no stream may come from a server, which must not wait for itself. */
static struct wg_task *hold(const struct wg_order *order, const struct wg_operation *operation)
{
    while (order->stream && queue.device.is_started && queue.tasks.root_count >= BACKLOG &&
           !queue.has_stalled)
        pthread_cond_wait(&queue.changed, &queue.lock);
    if (!queue.tasks.count)
        note_progress();
    struct wg_task *task = wg_tasks_add_root(&queue.tasks, order, operation);
    task->operation.standing = wg_history_add(&history, order, task->ticket);
    task->is_held = true;
    return task;
}

/* Runs as much of the task and its descendants as need not wait. */
static void release(struct wg_task *root)
{
    uint64_t ticket = root->ticket;
    struct wg_task_list home = {0};
    if (root->obstacles > 1)
        wg_operation_defer(&root->operation);
    root->home = &home;
    root->is_held = false;
    remove_obstacle(root);
    for (struct wg_task *task; (task = wg_task_list_pop(&home));)
        give_turn(task);
    root = wg_tasks_find(&queue.tasks, ticket);
    if (root) {
        root->home = NULL;
        wake(&queue.device);
    }
}

uint64_t wg_queue_submit(struct wg_order order, const struct wg_operation *operation)
{
    pthread_mutex_lock(&queue.lock);
    struct wg_task *task = hold(&order, operation);
    uint64_t ticket = task->ticket;
    release(task);
    pthread_mutex_unlock(&queue.lock);
    return ticket;
}

uint64_t wg_queue_hold(struct wg_order order, const struct wg_operation *operation)
{
    pthread_mutex_lock(&queue.lock);
    uint64_t ticket = hold(&order, operation)->ticket;
    pthread_mutex_unlock(&queue.lock);
    return ticket;
}

void wg_queue_release(uint64_t ticket)
{
    pthread_mutex_lock(&queue.lock);
    release(wg_tasks_find(&queue.tasks, ticket));
    pthread_mutex_unlock(&queue.lock);
}

/* What is spawned once its root runs takes its parent's place, since others may follow already. */
static void set_standing(struct wg_task *task, const uint64_t *after, size_t count)
{
    const struct wg_standing *parent = &task->parent->operation.standing;
    if (!task->root->is_held) {
        task->operation.standing = *parent;
        return;
    }
    task->operation.standing = wg_history_add_child(&history, parent, after, count, task->ticket);
    wg_history_add_to_graph(&history, task->root->ticket, task->ticket);
    for (const struct wg_task *elder = task->parent; elder; elder = elder->parent)
        wg_history_end_after(&history, elder->ticket, task->ticket);
}

uint64_t wg_queue_spawn(uint64_t parent, const struct wg_operation *operation,
                        const uint64_t *after, size_t count)
{
    pthread_mutex_lock(&queue.lock);
    struct wg_task *elder = wg_tasks_find(&queue.tasks, parent);
    assert(elder);
    struct wg_task *task = wg_tasks_add_child(&queue.tasks, elder, operation, after, count);
    uint64_t ticket = task->ticket;
    set_standing(task, after, count);
    if (elder->awaits_children)
        remove_obstacle(task);
    else
        WG_PUSH(&elder->unborn, task);
    pthread_mutex_unlock(&queue.lock);
    return ticket;
}

bool wg_queue_is_done(struct wg_order order)
{
    pthread_mutex_lock(&queue.lock);
    wg_ticket_array before = wg_tasks_before(&queue.tasks, &order);
    pthread_mutex_unlock(&queue.lock);
    free(before.items);
    return !before.count;
}

int wg_queue_query(struct wg_order order)
{
    bool is_done = wg_queue_is_done(order);
    if (is_done) {
        pthread_mutex_lock(&queue.lock);
        wg_history_wait(&history, &order);
        pthread_mutex_unlock(&queue.lock);
    }
    WG_CUDA_TRY(wg_context_notice_fault());
    /* It is no error, so it does not become the last one. */
    return is_done ? WG_CUDA_SUCCESS : WG_CUDA_NOT_READY;
}

/*
 * With no server, whatever is left at the end is being run by a thread that the exit will end. A
 * host function may take its time, unless it is the one that exits.
 */
static bool is_hopeless(void)
{
    bool has_host_work = queue.host.is_in_round || queue.host.ready.first;
    return !queue.device.is_started ||
           (queue.is_stalled && (!has_host_work || own_server == &queue.host));
}

static void wait_for(const struct wg_order *order, bool gives_up)
{
    wg_ticket_array before = wg_tasks_before(&queue.tasks, order);
    for (size_t i = 0; i < before.count; i++) {
        queue.awaited = gives_up ? 0 : before.items[i];
        while (wg_tasks_find(&queue.tasks, before.items[i]) && !(gives_up && is_hopeless()))
            pthread_cond_wait(&queue.changed, &queue.lock);
    }
    free(before.items);
    wg_history_wait(&history, order);
}

void wg_queue_drain(struct wg_order order)
{
    pthread_mutex_lock(&queue.lock);
    wait_for(&order, false);
    pthread_mutex_unlock(&queue.lock);
}

int wg_queue_wait(struct wg_order order)
{
    wg_queue_drain(order);
    wg_context()->wait_count++;
    return wg_context_notice_fault();
}

void wg_queue_settle(void)
{
    pthread_mutex_lock(&queue.lock);
    note_progress();
    wait_for(&WG_AFTER_ALL, true);
    pthread_mutex_unlock(&queue.lock);
}

void wg_queue_finish(void)
{
    pthread_mutex_lock(&queue.lock);
    queue.is_ending = true;
    pthread_mutex_unlock(&queue.lock);
    wg_queue_settle();
}
