/* The CPU engine: it runs PTX kernels a warp at a time, on a pool of threads. Thread-safe. */
#pragma once

#include "cpu/vigil.h"
#include "device/observer.h"

struct wg_engine;
struct wg_kernel;
struct wg_grid;

enum wg_outcome {
    WG_FINISHED,
    WG_PARKED, /* all that can run waits for the host or another kernel: run it again later */
    WG_ILLEGAL_ADDRESS,
    WG_MISALIGNED_ADDRESS,
    WG_ASSERTED,
    WG_TRAPPED,
    WG_DEADLOCKED,
    WG_REFUSED, /* it reached something that we lack: see wg_grid_refusal */
};

/*
 * It lasts as long as the process. `threads` counts the one that calls wg_grid_run; 0 means all
 * cores. None starts until needed.
 */
struct wg_engine *wg_engine_create(struct wg_memory *memory, unsigned threads);

/* Before the first kernel: follows races and unwritten values, and counts, as these want it. */
void wg_engine_watch_for(struct wg_engine *engine, const struct wg_observers *observers);

/* A copy, a memset or a free in a stream, for the race check. */
struct wg_watched_transfer {
    struct wg_watched_side {
        const struct wg_allocation *allocation; /* or NULL */
        uint64_t offset, row_pitch, slice_pitch;
    } to, from;
    uint64_t width, height, depth;
    const struct wg_standing *standing;
    const struct wg_observers *observers;
    const struct wg_trace *trace; /* NULL for that of the host's call */
    bool may_be_overtaken;        /* work in another stream can follow before the host waits */
    bool is_free;                 /* which counts as a write */
};

void wg_engine_watch_transfer(struct wg_engine *engine, const struct wg_watched_transfer *transfer);

/* All work so far may have been waited for, in a way that the streams' order does not show. */
void wg_engine_forget_accesses(struct wg_engine *engine);

/* Chooses another legal schedule for later launches; 0 is the usual one. */
void wg_engine_set_seed(struct wg_engine *engine, uint64_t seed);

/* How many threads of its own it has started so far. */
unsigned wg_engine_helper_count(struct wg_engine *engine);

/* Parses and lowers a kernel and all that it calls. The caller keeps it for later launches. */
enum wg_status wg_kernel_create(struct wg_engine *engine, struct wg_module *module,
                                struct wg_ptx_function *function, struct wg_error *err,
                                struct wg_kernel **out);
void wg_kernel_destroy(struct wg_kernel *kernel);

/* The true sizes of its static shared memory, and of a thread's local variables. */
uint64_t wg_kernel_shared_size(const struct wg_kernel *kernel);
uint64_t wg_kernel_local_size(const struct wg_kernel *kernel);

/* Whether its launches need a wg_device_runtime. */
bool wg_kernel_calls_runtime(const struct wg_kernel *kernel);

/* The grid borrows the kernel and the launch. */
struct wg_grid *wg_grid_create(struct wg_engine *engine, const struct wg_kernel *kernel,
                               const struct wg_launch *launch);
void wg_grid_destroy(struct wg_grid *grid);

/* Runs until it ends, which it announces, or parks. What it prints goes to stdout as it runs. */
enum wg_outcome wg_grid_run(struct wg_grid *grid);

/*
 * For a grid that is parked: puts all its blocks under a vigil, which later runs carry on, and says
 * how far the least of them has come. Giving up reports the hang, and makes the next run fail.
 */
void wg_grid_begin_vigil(struct wg_grid *grid, enum wg_reliance most);
enum wg_vigil_state wg_grid_vigil_state(const struct wg_grid *grid);
void wg_grid_give_up(struct wg_grid *grid);

const struct wg_stop_event *wg_grid_refusal(const struct wg_grid *grid);
