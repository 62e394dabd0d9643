/*
 * A thread block: a resumable object, which one worker at a time runs by giving its warps turns.
 * A worker keeps it for the same rank in the grid's next cluster, with its registers and frames.
 */
#pragma once

#include "cpu/vigil.h"
#include "cpu/warp.h"
#include "device/interrupt.h"

struct wg_cluster;

enum {
    WG_BARRIER_COUNT = 16
};

/* What the blocks of a grid have in common. */
struct wg_grid_context {
    const struct wg_kernel *kernel;
    const struct wg_launch *launch;
    struct wg_memory *memory;
    uint64_t workspace; /* see struct wg_whereabouts */
    const struct wg_grid_time *time;
    bool fills_gpu;             /* it has more blocks than could run at once */
    unsigned watches;           /* a set of enum wg_watches */
    struct wg_account *account; /* if there are any */
    bool checks_sync;
    uint64_t dice; /* see cpu/dice.h */
    const struct wg_stint *stint;
    struct wg_floor *floor;       /* NULL unless the kernel is debugged */
    const atomic_bool *is_hailed; /* likewise; the hooks' own, which every turn reads */
    struct wg_tally *tally;       /* NULL unless the launch is counted */
};

struct wg_barrier {
    uint32_t arrived;      /* how many warps */
    uint32_t waiting;      /* a bit a warp */
    uint32_t thread_count; /* 0: the whole block */
    uint32_t true_count, false_count;
};

/* The object that an op last used, so that it need not be looked up again. */
struct wg_recent {
    alignas(WG_CACHE_LINE) const struct wg_op *op;
    uint64_t bias; /* added to the op's address register, it gives the offset in the object */
    uint64_t size;
    uint8_t *storage;
    const struct wg_allocation *allocation;
    /* If the op counts for the race check: its first word's first stamp, and a plane's words. */
    uint32_t *stamps;
    uint64_t plane_size;
    uint32_t lane_size;
    enum wg_ptx_space space;
};

struct wg_block {
    struct wg_grid_context context;
    struct wg_cluster *cluster;
    struct wg_whereabouts where;
    struct wg_recent *recent;
    uint8_t *bank; /* its own, and then each warp's */
    uint8_t *shared;
    size_t shared_size;
    struct wg_block_watch *watch;    /* NULL unless the kernel is watched */
    uint32_t warp_count, live_warps; /* the latter a bit a warp */
    struct wg_warp *warps;
    struct wg_barrier barriers[WG_BARRIER_COUNT];
    uint32_t used_barriers; /* a bit for each that a warp has arrived at */

    uint32_t stalls; /* how often paths have yielded to wait, since anything else happened */
    bool waits_for_outside;
    bool is_impatient;       /* so it lets lanes go from joins that they would rather wait at */
    enum wg_outcome outcome; /* WG_FINISHED unless a warp halted */
    struct wg_block_time time;
    struct wg_vigil *vigil; /* its cluster's, while that is open */
    uint64_t dice;
    uint32_t failed_test; /* by all of its threads: see struct wg_debug_state */
    uint64_t predecessor; /* the block that this record held before, or 0 */

    struct wg_stop_event refusal;
    struct wg_text printed;
    struct wg_map dependences; /* of bad accesses on bad reads, once worked out */

    struct wg_frame **spare_frames; /* by function */
    WG_ARRAY(struct wg_frame *) frames;
    uint64_t *sheet; /* from the context's tally, if there is one */
};

enum wg_block_state {
    WG_BLOCK_OVER,     /* with its outcome */
    WG_BLOCK_BUSY,     /* it only paused, for its worker to look around */
    WG_BLOCK_WAITING,  /* for another block, kernel or the host */
    WG_BLOCK_SPINNING, /* for threads of its own cluster */
    WG_BLOCK_HELD,     /* it got on, until all of its warps were at barriers */
    WG_BLOCK_STUCK,    /* they still are */
};

static inline struct wg_recent *wg_recent_of(const struct wg_warp *warp, const struct wg_op *op)
{
    return &warp->recent[op->access.entry];
}

struct wg_block *wg_block_create(const struct wg_grid_context *context, struct wg_cluster *cluster,
                                 uint32_t rank);
void wg_block_destroy(struct wg_block *block);

/* As the block of its rank in the cluster with this index. */
void wg_block_start(struct wg_block *block, uint64_t cluster);
enum wg_block_state wg_block_run(struct wg_block *block);

void wg_block_forget_objects(struct wg_block *block);

/* A path yielded in order to wait. If it has long been at it, that is proof enough. */
void wg_block_note_stall(struct wg_block *block, bool for_outside, bool is_long);

struct wg_frame *wg_block_take_frame(struct wg_block *block, const struct wg_function *function);
void wg_block_give_frame(struct wg_block *block, struct wg_frame *frame);
