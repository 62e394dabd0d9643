/*
 * Runs the clusters of a launch, which mostly are single blocks. Each worker starts them in order,
 * and runs one to its end before the next. Only when all of them just wait are more made resident,
 * as many as the GPU could hold, so look-back scans and grid-wide barriers get on. If that does not
 * help either, they wait for something outside, and the grid is parked.
 */
#include "base/clock.h"
#include "cpu/cluster.h"
#include "cpu/count/launch.h"
#include "cpu/dice.h"
#include "cpu/engine_state.h"
#include "cpu/floor.h"
#include "cpu/printout.h"
#include "cpu/spots.h"
#include "cpu/watch/ledger.h"
#include "device/headway.h"
#include "program/gpu.h"

#include <fenv.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    MOST_BATCH = 64,
    BATCHES_A_WORKER = 16,
    ROUNDS_BEFORE_PARKING = 64,
    OPS_TO_START_A_WARP = 4,
    OPS_TO_WAKE_A_HELPER = 2048,
    PATIENCE_MS = 250, /* after a halt, with earlier blocks that seem to wait but may yet print */
};

#define NO_CLUSTER UINT64_MAX

struct wg_grid {
    /* What every worker writes has a cache line of its own. */
    alignas(WG_CACHE_LINE) _Atomic uint64_t next_cluster;
    _Atomic uint64_t retired_count;  /* for the status line; it lags by up to a batch a worker */
    _Atomic uint64_t resident_count; /* beyond one a worker */
    /* Of the workers: all, those whose blocks get on, and those who have nothing left to try. */
    _Atomic unsigned worker_count, busy_count, hopeless_count;

    enum wg_outcome outcome; /* with the refusal and the parked blocks, under the lock */
    struct wg_stop_event refusal;
    WG_ARRAY(struct wg_cluster *) parked;
    pthread_mutex_t lock;

    struct wg_grid_context context;
    struct wg_grid_time time;
    struct wg_pool *pool;
    uint64_t cluster_count, batch, most_resident;
    const struct wg_allocation *workspace;
    /* Blocks before this one are left to finish, as they would have with one worker. */
    _Atomic uint64_t first_halted, halted_at;
    _Atomic bool is_parking;
    bool was_parked_full; /* so a worker that comes too late for a parked cluster starts none */
    struct wg_printout printout;
    struct wg_stint stint;
    struct wg_floor floor;
    bool is_interrupted;
    uint64_t started_count, finished_before_vigil; /* of clusters, while it is not running */
};

struct worker {
    struct wg_grid *grid;
    WG_ARRAY(struct wg_cluster *) resident;
    struct wg_cluster *spare;
    uint64_t next, end; /* of its batch */
    uint64_t started_count, uncounted_retired;
    bool is_stalled, may_find_parked, has_had_cluster;
    unsigned fruitless_rounds;
};

/*
 * Blocks that wait for each other must print in the order that things happen, not in the order of
 * their numbers. For that to be the same on every run, one worker runs them all.
 */
static bool prints_in_turns(const struct wg_kernel *kernel)
{
    return kernel->prints && kernel->may_wait;
}

/* The two words that cooperative groups count a grid's barrier in. */
static void add_workspace(struct wg_grid *grid)
{
    struct wg_allocation request = {
        .kind = WG_MEMORY_VARIABLE, .size = 2 * sizeof(uint32_t), .variable = "grid_workspace"};
    grid->workspace = wg_memory_allocate(grid->context.memory, &request);
    grid->context.workspace = grid->workspace ? grid->workspace->address : 0;
}

struct wg_grid *wg_grid_create(struct wg_engine *engine, const struct wg_kernel *kernel,
                               const struct wg_launch *launch)
{
    const struct wg_gpu *gpu = launch->module->gpu;
    uint32_t threads = launch->block[0] * launch->block[1] * launch->block[2];
    uint64_t cluster_count = wg_volume(launch->grid) / wg_cluster_size(launch);
    uint64_t most_blocks =
        (uint64_t)gpu->multiprocessors * WG_MIN(gpu->blocks_per_sm, gpu->threads_per_sm / threads);
    /* Neighbouring blocks touch neighbouring memory; but they may also wait for each other. */
    uint64_t batch = kernel->may_wait || kernel->prints
                         ? 1
                         : cluster_count / BATCHES_A_WORKER / wg_pool_size(engine->pool);

    struct wg_grid *grid = wg_alloc_aligned(alignof(struct wg_grid), sizeof *grid);
    *grid = (struct wg_grid){
        .context = {kernel, launch, engine->memory, 0, &grid->time,
                    .fills_gpu = wg_volume(launch->grid) > most_blocks},
        .stint = wg_stint_open(),
        .pool = engine->pool,
        .cluster_count = cluster_count,
        .batch = WG_MAX(1, WG_MIN(batch, MOST_BATCH)),
        .most_resident = most_blocks / wg_cluster_size(launch),
        .printout = {.lock = PTHREAD_MUTEX_INITIALIZER,
                     .holds_nothing = prints_in_turns(kernel),
                     .moved_at = wg_monotonic_ms()},
        .floor = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER},
        .first_halted = NO_CLUSTER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    grid->context.checks_sync = WG_IS_OBSERVED(launch->observers, bad_sync);
    grid->context.dice = wg_dice_for(engine->seed, launch->number);
    grid->context.stint = &grid->stint;
    grid->context.floor = kernel->hooks ? &grid->floor : NULL;
    grid->context.is_hailed = kernel->hooks ? kernel->hooks->is_hailed : NULL;
    wg_time_start(&grid->time, &engine->cycles);
    grid->context.watches = kernel->watches;
    if (kernel->tally && WG_IS_OBSERVED(launch->observers, counted))
        grid->context.tally = kernel->tally;
    if (kernel->watches)
        grid->context.account = wg_account_open(engine->ledger, launch, launch->standing);
    if (launch->is_cooperative)
        add_workspace(grid);
    return grid;
}

void wg_grid_destroy(struct wg_grid *grid)
{
    for (size_t i = 0; i < grid->parked.count; i++)
        wg_cluster_destroy(grid->parked.items[i]);
    free(grid->parked.items);
    free(grid->floor.waiting.items);
    wg_stint_close(&grid->stint);
    wg_printout_clear(&grid->printout);
    if (grid->context.account)
        wg_account_close(grid->context.account);
    if (grid->workspace)
        wg_memory_free(grid->context.memory, grid->workspace, NULL);
    free(grid);
}

static bool resume_parked_cluster(struct worker *worker)
{
    struct wg_grid *grid = worker->grid;
    pthread_mutex_lock(&grid->lock);
    worker->may_find_parked = grid->parked.count > 0;
    if (worker->may_find_parked) {
        struct wg_cluster *cluster = grid->parked.items[--grid->parked.count];
        /* Memory may have been freed meanwhile. */
        for (uint32_t rank = 0; rank < cluster->size; rank++)
            wg_block_forget_objects(cluster->blocks[rank]);
        WG_PUSH(&worker->resident, cluster);
    }
    pthread_mutex_unlock(&grid->lock);
    return worker->may_find_parked;
}

/* A seed shuffles only as many as can be resident at once, since they may wait for each other. */
static uint64_t place_of(const struct wg_grid *grid, uint64_t index)
{
    uint64_t dice = grid->context.dice;
    return dice ? wg_dice_shuffle(dice, index, grid->cluster_count,
                                  WG_MAX(1, WG_MIN(grid->most_resident, WG_MOST_SHUFFLED)))
                : index;
}

static uint64_t count_retired(struct worker *worker)
{
    uint64_t more = worker->uncounted_retired;
    worker->uncounted_retired = 0;
    return atomic_fetch_add(&worker->grid->retired_count, more) + more;
}

static bool start_cluster(struct worker *worker)
{
    struct wg_grid *grid = worker->grid;
    if (worker->next == worker->end) {
        count_retired(worker);
        worker->next = atomic_fetch_add(&grid->next_cluster, grid->batch);
        worker->end = worker->next + grid->batch;
    }
    if (worker->next >= WG_MIN(grid->cluster_count, grid->first_halted))
        return false;

    struct wg_cluster *cluster = worker->spare ? worker->spare : wg_cluster_create(&grid->context);
    worker->spare = NULL;
    wg_cluster_start(cluster, worker->next, place_of(grid, worker->next));
    worker->next++;
    worker->started_count++;
    WG_PUSH(&worker->resident, cluster);
    return true;
}

static bool add_resident(struct worker *worker)
{
    struct wg_grid *grid = worker->grid;
    bool is_extra = worker->resident.count > 0;
    bool has_room = is_extra
                        ? grid->resident_count < grid->most_resident || worker->next < worker->end
                        : worker->has_had_cluster || !grid->was_parked_full;
    bool is_added = (worker->may_find_parked && resume_parked_cluster(worker)) ||
                    (has_room && start_cluster(worker));
    worker->has_had_cluster |= is_added;
    if (is_added && is_extra)
        grid->resident_count++;
    return is_added;
}

static void note_halt(struct wg_grid *grid, const struct wg_cluster *cluster)
{
    pthread_mutex_lock(&grid->lock);
    if (cluster->index < grid->first_halted) {
        grid->halted_at = wg_monotonic_ms();
        grid->first_halted = cluster->index;
        grid->outcome = cluster->halted->outcome;
        grid->refusal = cluster->halted->refusal;
    }
    pthread_mutex_unlock(&grid->lock);
}

/* Only a cluster that ends or starts gives hope: one that is busy may just be counting its turns.
 */
static void regain_hope(struct worker *worker)
{
    if (worker->fruitless_rounds >= ROUNDS_BEFORE_PARKING)
        worker->grid->hopeless_count--;
    worker->fruitless_rounds = 0;
}

static void retire(struct worker *worker, struct wg_cluster *cluster)
{
    regain_hope(worker);
    worker->uncounted_retired++;
    if (cluster->halted)
        note_halt(worker->grid, cluster);
    if (worker->spare || cluster->live_blocks || cluster->halted)
        wg_cluster_destroy(cluster);
    else
        worker->spare = cluster;
}

/* Whether any got on. */
static bool run_residents(struct worker *worker)
{
    struct wg_grid *grid = worker->grid;
    bool any_got_on = false;
    size_t count = worker->resident.count, kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct wg_cluster *cluster = worker->resident.items[i];
        if (worker->is_stalled && worker->fruitless_rounds > 0)
            wg_cluster_lose_patience(cluster);
        enum wg_block_state state =
            cluster->index > grid->first_halted ? WG_BLOCK_OVER : wg_cluster_run(cluster);
        for (uint32_t rank = 0; grid->context.kernel->prints && rank < cluster->size; rank++)
            wg_printout_add(&grid->printout, cluster->index, &cluster->blocks[rank]->printed,
                            state == WG_BLOCK_OVER && rank + 1 == cluster->size);
        any_got_on |= state != WG_BLOCK_WAITING;
        if (state == WG_BLOCK_OVER)
            retire(worker, cluster);
        else
            worker->resident.items[kept++] = cluster;
    }
    worker->resident.count = kept;
    if (count > 1)
        grid->resident_count -= count - WG_MAX(kept, 1);
    return any_got_on;
}

static void set_stalled(struct worker *worker, bool is_stalled)
{
    if (is_stalled != worker->is_stalled)
        worker->grid->busy_count += is_stalled ? -1u : 1u;
    worker->is_stalled = is_stalled;
}

/* Doubling keeps the rounds few when a barrier needs every block. */
static bool add_residents(struct worker *worker)
{
    size_t before = worker->resident.count;
    while (worker->resident.count < 2 * before && add_resident(worker))
        continue;
    return worker->resident.count > before;
}

static void deal_with_stall(struct worker *worker)
{
    struct wg_grid *grid = worker->grid;
    set_stalled(worker, true);
    if (grid->busy_count > 0) {
        sched_yield();
    } else if (add_residents(worker)) {
        regain_hope(worker);
        set_stalled(worker, false);
    } else if (worker->fruitless_rounds < ROUNDS_BEFORE_PARKING) {
        grid->hopeless_count += ++worker->fruitless_rounds == ROUNDS_BEFORE_PARKING;
    } else if (grid->hopeless_count == grid->worker_count) {
        grid->is_parking = true;
    }
}

static void leave(struct worker *worker)
{
    struct wg_grid *grid = worker->grid;
    pthread_mutex_lock(&grid->lock);
    for (size_t i = 0; i < worker->resident.count; i++)
        WG_PUSH(&grid->parked, worker->resident.items[i]);
    grid->started_count += worker->started_count;
    pthread_mutex_unlock(&grid->lock);
    count_retired(worker);
    free(worker->resident.items);
    if (worker->spare)
        wg_cluster_destroy(worker->spare);
    regain_hope(worker);
    set_stalled(worker, true);
    grid->worker_count--;
}

static void work(void *context)
{
    struct wg_grid *grid = context;
    struct worker worker = {.grid = grid, .may_find_parked = true};
    /* A host that was built with -ffast-math flushes subnormals. */
    fenv_t host_environment;
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);

    if (grid->context.floor)
        wg_floor_enter(grid->context.floor);
    grid->worker_count++;
    grid->busy_count++;
    /* A batch is never left half started. */
    while ((!grid->is_parking || worker.next < WG_MIN(worker.end, grid->cluster_count)) &&
           (worker.resident.count > 0 || add_resident(&worker))) {
        if (wg_stint_interruption(&grid->stint)) {
            grid->is_parking = true;
            break;
        }
        if (wg_headway_is_wanted(&grid->stint))
            wg_headway_tell(grid->context.launch,
                            count_retired(&worker) * wg_cluster_size(grid->context.launch));
        if (grid->floor.is_claimed)
            wg_floor_claim(&grid->floor,
                           worker.is_stalled ? WG_FLOOR_STALLED : worker.resident.items[0]->index);
        if (run_residents(&worker)) {
            set_stalled(&worker, false);
        } else if (grid->first_halted == NO_CLUSTER) {
            deal_with_stall(&worker);
        } else if (wg_monotonic_ms() - grid->halted_at > PATIENCE_MS) {
            break; /* they wait for the block that halted */
        }
    }
    leave(&worker);
    if (grid->context.floor)
        wg_floor_leave(grid->context.floor);
    fesetenv(&host_environment);
}

static int compare_places(const void *left, const void *right)
{
    uint64_t a = (*(struct wg_cluster *const *)left)->blocks[0]->where.block;
    uint64_t b = (*(struct wg_cluster *const *)right)->blocks[0]->where.block;
    return WG_COMPARE(a, b);
}

static uint64_t finished_count(const struct wg_grid *grid)
{
    return grid->started_count - grid->parked.count;
}

static void announce_hang(struct wg_grid *grid, enum wg_hang_cause cause)
{
    uint32_t size = wg_cluster_size(grid->context.launch);
    if (!grid->parked.count)
        return;
    qsort(grid->parked.items, grid->parked.count, sizeof(struct wg_cluster *), compare_places);
    wg_announce_hang(
        grid->parked.items, grid->parked.count,
        (struct wg_hang){.cause = cause,
                         .finished_blocks = size * finished_count(grid),
                         .unstarted_blocks = size * (grid->cluster_count - grid->started_count)});
}

void wg_grid_begin_vigil(struct wg_grid *grid, enum wg_reliance most)
{
    grid->finished_before_vigil = finished_count(grid);
    for (size_t i = 0; i < grid->parked.count; i++)
        wg_vigil_begin(grid->parked.items[i], most);
}

enum wg_vigil_state wg_grid_vigil_state(const struct wg_grid *grid)
{
    bool has_room =
        grid->started_count < grid->cluster_count && grid->parked.count < grid->most_resident;
    if (has_room || finished_count(grid) != grid->finished_before_vigil)
        return WG_VIGIL_OFF;
    enum wg_vigil_state least = WG_VIGIL_PROVEN;
    for (size_t i = 0; i < grid->parked.count; i++) {
        const struct wg_vigil *vigil = &grid->parked.items[i]->vigil;
        /* One that a cluster began by itself has taken the place of ours, which failed. */
        least = WG_MIN(least, vigil->most_reliance > WG_ON_SHARED ? vigil->state : WG_VIGIL_OFF);
    }
    return least;
}

void wg_grid_give_up(struct wg_grid *grid)
{
    announce_hang(grid, WG_HANG_GLOBAL_SPIN);
    grid->outcome = WG_DEADLOCKED;
}

/* It stays parked until the process ends, which is once its other kernels have come here too. */
static void show_interruption(struct wg_grid *grid, enum wg_interruption cause)
{
    announce_hang(grid, cause == WG_BY_TIMEOUT ? WG_HANG_TIMEOUT : WG_HANG_CTRL_C);
    if (grid->context.tally)
        wg_count_launch(&grid->context, grid->parked.items, grid->parked.count, true);
    WG_NOTIFY(grid->context.launch->observers, launch_end, grid->context.launch);
    grid->is_interrupted = true;
    wg_stint_close(&grid->stint);
}

static bool is_over_at_once(const struct wg_grid_context *context)
{
    const struct wg_kernel *kernel = context->kernel;
    uint64_t block_warps = (wg_volume(context->launch->block) + WG_LANES - 1) / WG_LANES;
    uint64_t block_ops = block_warps * (OPS_TO_START_A_WARP + kernel->op_count);
    return !kernel->may_repeat &&
           wg_volume(context->launch->grid) <= OPS_TO_WAKE_A_HELPER / block_ops;
}

static void run_workers(struct wg_grid *grid)
{
    const struct wg_debug_hooks *hooks = grid->context.kernel->hooks;
    bool is_serial = hooks && hooks->begin(&grid->context, grid->started_count > 0);
    is_serial |= prints_in_turns(grid->context.kernel) || is_over_at_once(&grid->context);
    wg_pool_run(grid->pool, is_serial ? 0 : grid->cluster_count - 1, work, grid);
    if (hooks)
        hooks->end();
}

enum wg_outcome wg_grid_run(struct wg_grid *grid)
{
    if (grid->is_interrupted)
        return WG_PARKED;
    if (grid->is_parking)
        wg_time_note_parking(&grid->time);
    /* Whatever it waited for may be ordered before it, and all that follows it. */
    if (grid->is_parking && grid->context.account)
        wg_ledger_forget(grid->context.account->ledger);
    grid->is_parking = false;
    grid->resident_count = 0;
    grid->was_parked_full = grid->parked.count > grid->most_resident;
    if (grid->outcome == WG_FINISHED)
        run_workers(grid);
    wg_printout_flush(&grid->printout);
    if (grid->is_parking && grid->outcome == WG_FINISHED) {
        enum wg_interruption interruption = wg_stint_interruption(&grid->stint);
        if (interruption)
            show_interruption(grid, interruption);
        return WG_PARKED;
    }
    if (grid->context.tally)
        wg_count_launch(&grid->context, grid->parked.items, grid->parked.count,
                        grid->outcome != WG_FINISHED);
    WG_NOTIFY(grid->context.launch->observers, launch_end, grid->context.launch);
    return grid->outcome;
}

const struct wg_stop_event *wg_grid_refusal(const struct wg_grid *grid)
{
    return &grid->refusal;
}
