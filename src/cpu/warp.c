#include "cpu/warp.h"

#include "cpu/block.h"
#include "cpu/collective.h"
#include "cpu/dice.h"

enum {
    MOST_REPEATS = 4, /* of a polling loop, before it yields */
    WATCHED_LOOPS = 2 * MOST_REPEATS,
    UNWATCHED_SLICES = 16,
    SLICE_HALVINGS = 7, /* that a seed chooses among */
};

/* The loops that it loses are not to count as time that has passed. */
static void shorten_slice(struct wg_warp *warp)
{
    uint64_t *dice = &warp->block->dice;
    uint32_t longest = WG_SLICE >> wg_dice_roll(dice, SLICE_HALVINGS);
    warp->slice = longest - wg_dice_roll(dice, longest / 2);
    warp->time.now -= (uint64_t)WG_CYCLES_A_LOOP * (WG_SLICE - warp->slice);
}

void wg_warp_start(struct wg_warp *warp, uint32_t lanes)
{
    warp->live = lanes;
    warp->slice = WG_SLICE;
    warp->slice_count = 0;
    warp->pace = (struct wg_pace){0};
    warp->time = (struct wg_warp_time){.now = warp->block->time.settled};
    warp->cluster_arrivals = 0;
    if (warp->stack)
        memset(warp->stack->tops, 0, sizeof warp->stack->tops);
    warp->polling = (struct wg_polling){0};
    warp->arrival = (struct wg_arrival){0};
    warp->bad_reads = (struct wg_bad_reads){0};
    warp->failed_lanes = 0;
    warp->passers = (struct wg_passers){0};
    warp->is_astray = false;
    warp->progress.steps = warp->progress.waiting = warp->progress.failed_test = 0;
    warp->progress.op = NULL;
    if (warp->block->dice)
        shorten_slice(warp);
    warp->joins.count = 0;
    warp->path_count = 1;
    warp->paths[0] = (struct wg_path){
        .op = warp->kernel_frame->function->ops, .frame = warp->kernel_frame, .lanes = lanes};
}

void wg_warp_wake(struct wg_warp *warp, struct wg_path path)
{
    for (struct wg_path *other = warp->paths; other < warp->paths + warp->path_count; other++) {
        if (other->state == WG_PATH_READY && other->op == path.op && other->frame == path.frame) {
            other->lanes |= path.lanes;
            return;
        }
    }
    path.state = WG_PATH_READY;
    warp->paths[warp->path_count++] = path;
}

static void remove_path(struct wg_warp *warp, uint32_t index)
{
    for (warp->path_count--; index < warp->path_count; index++)
        warp->paths[index] = warp->paths[index + 1];
}

struct wg_path wg_warp_take_path(struct wg_warp *warp, uint32_t index)
{
    struct wg_path path = warp->paths[index];
    remove_path(warp, index);
    return path;
}

static void remove_join(struct wg_warp *warp, struct wg_join *join)
{
    for (warp->joins.count--; join < warp->joins.items + warp->joins.count; join++)
        join[0] = join[1];
}

/* The innermost join that expects any of the lanes. */
static struct wg_join *join_of(struct wg_warp *warp, uint32_t lanes)
{
    for (size_t i = warp->joins.count; i-- > 0;)
        if (warp->joins.items[i].expected & lanes)
            return &warp->joins.items[i];
    return NULL;
}

static bool is_at(const struct wg_join *join, const struct wg_op *op, const struct wg_frame *frame)
{
    return join && join->op == op && join->frame == frame;
}

void wg_warp_open_join(struct wg_warp *warp, const struct wg_op *op)
{
    if (op->join_distance == 0)
        return;
    const struct wg_op *join = op + op->join_distance;
    /* A loop's lanes leave it one after another, all for the same place. */
    struct wg_join *open = join_of(warp, warp->lanes.active);
    if (is_at(open, join, warp->frame)) {
        open->expected |= warp->lanes.active;
        open->opened_by = op;
    } else {
        WG_PUSH(&warp->joins, (struct wg_join){.op = join,
                                               .opened_by = op,
                                               .frame = warp->frame,
                                               .expected = warp->lanes.active});
    }
}

void wg_warp_split(struct wg_warp *warp, uint32_t lanes, const struct wg_op *op)
{
    struct wg_join *join = join_of(warp, lanes);
    if (is_at(join, op, warp->frame)) {
        join->expected |= lanes;
        join->arrived |= lanes;
    } else {
        wg_warp_suspend(warp, lanes, op, WG_PATH_READY);
    }
}

const struct wg_op *wg_run_join(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_warp *warp = wg_warp_of(lanes);
    if (WG_LIKELY(warp->joins.count == 0))
        return wg_go_on(lanes, op + 1);
    struct wg_join *join = join_of(warp, lanes->active);
    if (!is_at(join, op, warp->frame))
        return wg_go_on(lanes, op + 1);
    wg_debug_catch_up(warp, op);

    join->expected |= lanes->active;
    join->arrived |= lanes->active;
    if (join->arrived != join->expected)
        return NULL;
    if (join->arrived != lanes->active)
        wg_set_active(lanes, join->arrived);
    remove_join(warp, join);
    return op; /* an outer join may be here too */
}

void wg_warp_leave(struct wg_warp *warp, const struct wg_frame *frame)
{
    for (size_t i = warp->joins.count; i-- > 0;) {
        struct wg_join *join = &warp->joins.items[i];
        if (frame && join->frame != frame && (join->expected & warp->lanes.active))
            break;
        if ((!frame || join->frame == frame) && !(join->expected &= ~warp->lanes.active))
            remove_join(warp, join);
    }
}

/* Lets the lanes that have arrived go on. */
static void release_join(struct wg_warp *warp, struct wg_join *join)
{
    if (join->arrived)
        wg_warp_wake(
            warp, (struct wg_path){.op = join->op, .frame = join->frame, .lanes = join->arrived});
    join->expected &= ~join->arrived;
    join->arrived = 0;
    if (!join->expected)
        remove_join(warp, join);
}

/* Exits and returns can leave a join with nobody more to wait for. */
static void release_complete_joins(struct wg_warp *warp)
{
    for (size_t i = warp->joins.count; i-- > 0;)
        if (warp->joins.items[i].arrived == warp->joins.items[i].expected)
            release_join(warp, &warp->joins.items[i]);
}

static bool release_a_join(struct wg_warp *warp, bool only_if_loose)
{
    for (size_t i = warp->joins.count; i-- > 0;) {
        struct wg_join *join = &warp->joins.items[i];
        if (join->arrived && (join->is_loose || !only_if_loose)) {
            if (warp->block->context.checks_sync)
                wg_sync_note_release(warp, join);
            release_join(warp, join);
            return true;
        }
    }
    return false;
}

/* Lanes that left a polling loop may hold the lock that the others poll: nothing must keep them. */
static void loosen_joins(struct wg_warp *warp, const struct wg_op *branch)
{
    bool have_parted_in_loop = false;
    for (size_t i = warp->joins.count; i-- > 0;) {
        struct wg_join *join = &warp->joins.items[i];
        if (!(join->expected & warp->lanes.active))
            continue;
        have_parted_in_loop |= join->frame == warp->frame && join->opened_by >= branch->target &&
                               join->opened_by <= branch;
        join->is_loose |= have_parted_in_loop;
    }
}

static void begin_slice(struct wg_warp *warp, uint32_t loops)
{
    warp->time.now += (uint64_t)WG_CYCLES_A_LOOP * (loops - warp->slice);
    warp->slice = loops;
}

/* Unoptimised code and inline assembly can wait with plain loads, which are too many to note. */
static bool starts_watching(struct wg_warp *warp)
{
    if (warp->polling.is_watched || warp->polling.slice_may_wait ||
        ++warp->slice_count <= UNWATCHED_SLICES)
        return false;
    wg_block_forget_objects(warp->block);
    warp->polling.is_watched = true;
    begin_slice(warp, WATCHED_LOOPS);
    return true;
}

const struct wg_op *wg_warp_loop(struct wg_warp *warp, const struct wg_op *branch)
{
    struct wg_polling *polling = &warp->polling;
    bool slice_is_over = warp->slice == 0, is_waiting = false;
    if (polling->current) {
        bool is_repeat = polling->current == polling->last;
        polling->repeats = is_repeat ? polling->repeats + 1 : 0;
        polling->last = polling->current;
        polling->current = 0;
        is_waiting = polling->repeats == MOST_REPEATS;
        if (!is_repeat && !polling->is_watched)
            warp->block->stalls = 0;
    }
    if (!is_waiting && (!slice_is_over || starts_watching(warp)))
        return branch->target;

    if (is_waiting)
        loosen_joins(warp, branch);
    /* A loop that counts its turns, or goes over several flags, never repeats itself. */
    if (is_waiting || polling->slice_may_wait)
        wg_block_note_stall(warp->block, polling->is_global, !is_waiting);
    *polling = (struct wg_polling){.last = polling->last};
    begin_slice(warp, WG_SLICE);
    if (warp->block->dice)
        shorten_slice(warp);
    wg_warp_suspend(warp, warp->lanes.active, branch->target, WG_PATH_YIELDED);
    return NULL;
}

/* The index of the last path in that state, or -1. */
static int find_path(const struct wg_warp *warp, enum wg_path_state state)
{
    int index = (int)warp->path_count - 1;
    while (index >= 0 && warp->paths[index].state != state)
        index--;
    return index;
}

/* When no path is ready: ends a wait that can end, or one that must. */
static bool make_a_path_ready(struct wg_warp *warp)
{
    if (find_path(warp, WG_PATH_AT_COLLECTIVE) >= 0 && wg_complete_collectives(warp))
        return true;
    bool has_yielded = find_path(warp, WG_PATH_YIELDED) >= 0;
    return release_a_join(warp, has_yielded && !warp->block->is_impatient);
}

const struct wg_op *wg_warp_resume_any(struct wg_warp *warp)
{
    release_complete_joins(warp);
    int index = find_path(warp, WG_PATH_READY);
    if (index < 0 && make_a_path_ready(warp))
        index = find_path(warp, WG_PATH_READY);
    if (index < 0)
        return NULL;
    const struct wg_op *op = wg_warp_enter(warp, &warp->paths[index]);
    remove_path(warp, (uint32_t)index);
    return op;
}
