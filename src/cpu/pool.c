#include "cpu/pool.h"

#include "base/alloc.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>

struct job {
    void (*work)(void *);
    void *context;
    unsigned vacancies, helpers;
    /* Where the thread that posted it may run, and the same without the core that it is on. */
    cpu_set_t cores, other_cores;
};

struct wg_pool {
    pthread_mutex_t lock;
    pthread_cond_t job_posted, job_done;
    struct job *job; /* one at a time: a second caller works alone */
    bool is_closing;
    cpu_set_t sleeping_cores; /* of the helpers */
    unsigned size, started;
    pthread_t threads[];
};

static unsigned core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

struct wg_pool *wg_pool_create(unsigned threads)
{
    unsigned size = threads ? threads : core_count();
    struct wg_pool *pool = wg_alloc(1, sizeof *pool + size * sizeof *pool->threads);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->job_posted, NULL);
    pthread_cond_init(&pool->job_done, NULL);
    pool->size = size;
    return pool;
}

void wg_pool_destroy(struct wg_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->is_closing = true;
    pthread_cond_broadcast(&pool->job_posted);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->started; i++)
        pthread_join(pool->threads[i], NULL);
    free(pool);
}

unsigned wg_pool_size(const struct wg_pool *pool)
{
    return pool->size;
}

unsigned wg_pool_helper_count(struct wg_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    unsigned count = pool->started;
    pthread_mutex_unlock(&pool->lock);
    return count;
}

static void confine(pthread_t helper, const cpu_set_t *cores)
{
    pthread_setaffinity_np(helper, sizeof *cores, cores);
}

/* At work it may go anywhere, lest it queue behind another process while the poster waits. */
static void take_part(struct wg_pool *pool, struct job *job)
{
    job->vacancies--;
    job->helpers++;
    pthread_mutex_unlock(&pool->lock);
    confine(pthread_self(), &job->cores);
    job->work(job->context);
    confine(pthread_self(), &job->other_cores);
    pthread_mutex_lock(&pool->lock);
    if (--job->helpers == 0)
        pthread_cond_signal(&pool->job_done);
}

static void *help(void *context)
{
    struct wg_pool *pool = context;
    pthread_mutex_lock(&pool->lock);
    while (!pool->is_closing) {
        if (pool->job && pool->job->vacancies > 0)
            take_part(pool, pool->job);
        else
            pthread_cond_wait(&pool->job_posted, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* If the system refuses a thread, the job just takes longer. */
static void start_helpers(struct wg_pool *pool, unsigned wanted)
{
    /* The program's signals are for its own threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (pool->started < wanted &&
           pthread_create(&pool->threads[pool->started], NULL, help, pool) == 0)
        pool->started++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/*
 * Linux may wake a helper on the core of the thread that woke it, and then takes milliseconds to
 * move it. So helpers sleep barred from that core.
 */
static void find_cores(struct job *job)
{
    sched_getaffinity(0, sizeof job->cores, &job->cores);
    job->other_cores = job->cores;
    if (CPU_COUNT(&job->cores) > 1)
        CPU_CLR((size_t)sched_getcpu(), &job->other_cores);
}

static bool post(struct wg_pool *pool, struct job *job)
{
    find_cores(job);
    pthread_mutex_lock(&pool->lock);
    bool is_posted = !pool->job;
    if (is_posted) {
        pool->job = job;
        unsigned barred = CPU_EQUAL(&job->other_cores, &pool->sleeping_cores) ? pool->started : 0;
        if (pool->started < job->vacancies)
            start_helpers(pool, job->vacancies);
        for (unsigned i = barred; i < pool->started; i++)
            confine(pool->threads[i], &job->other_cores);
        pool->sleeping_cores = job->other_cores;
        pthread_cond_broadcast(&pool->job_posted);
    }
    pthread_mutex_unlock(&pool->lock);
    return is_posted;
}

void wg_pool_run(struct wg_pool *pool, uint64_t most_helpers, void (*work)(void *), void *context)
{
    struct job job = {work, context, .vacancies = (unsigned)WG_MIN(most_helpers, pool->size - 1)};
    bool is_posted = job.vacancies > 0 && post(pool, &job);
    work(context);
    if (!is_posted)
        return;

    pthread_mutex_lock(&pool->lock);
    job.vacancies = 0;
    while (job.helpers > 0)
        pthread_cond_wait(&pool->job_done, &pool->lock);
    pool->job = NULL;
    pthread_mutex_unlock(&pool->lock);
}
