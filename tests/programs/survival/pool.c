/* Several threads post jobs to one pool. Only the pool orders what they and its helpers write. */
#include "cpu/pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

enum {
    POSTERS = 3,
    JOBS = 40,
    ITEMS = 16,
};

struct job {
    atomic_uint next;
    unsigned input, results[ITEMS];
    pthread_t poster;
};

static struct wg_pool *pool;
static atomic_uint wrong_count, helped_count;

static void count(atomic_uint *counter, unsigned amount)
{
    atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

static void work(void *context)
{
    struct job *job = context;
    for (unsigned i;
         (i = atomic_fetch_add_explicit(&job->next, 1, memory_order_relaxed)) < ITEMS;) {
        job->results[i] = job->input + i;
        count(&helped_count, !pthread_equal(job->poster, pthread_self()));
        nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
    }
}

static void *post(void *unused)
{
    for (unsigned n = 0; n < JOBS; n++) {
        struct job job = {.input = n, .poster = pthread_self()};
        wg_pool_run(pool, n % 5, work, &job);
        for (unsigned i = 0; i < ITEMS; i++)
            count(&wrong_count, job.results[i] != n + i);
        count(&wrong_count, wg_pool_helper_count(pool) >= wg_pool_size(pool));
    }
    return unused;
}

int main(void)
{
    pool = wg_pool_create(4);
    pthread_t posters[POSTERS];
    for (size_t i = 0; i < POSTERS; i++)
        pthread_create(&posters[i], NULL, post, NULL);
    for (size_t i = 0; i < POSTERS; i++)
        pthread_join(posters[i], NULL);
    wg_pool_destroy(pool);
    printf("%u wrong, %s\n", wrong_count, helped_count ? "helped" : "never helped");
}
