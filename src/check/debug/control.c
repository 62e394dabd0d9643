/* Follows the engine, and decides when a kernel stops. */
#include "base/clock.h"
#include "check/debug/debugger.h"
#include "check/debug/line.h"
#include "check/debug/naming.h"
#include "check/debug/replay.h"
#include "check/debug/sites.h"
#include "check/debug/state.h"
#include "cpu/cluster.h"
#include "cpu/floor.h"
#include "events/channel.h"

#include <stdio.h>
#include <sys/resource.h>

/* A launch that may well not stop is recorded only while that takes little of the time. */
enum {
    FREE_RECORDING_NS = 20000000,
    RECORDING_SHARE = 20, /* one part in */
    SMALL_MEMORY = 16 << 20,
    MOST_WRITTEN_A_THREAD = 64, /* in bytes, for a guess whether a launch fills an allocation */
};

static struct wg_debugger debugger = {.blocks_lock = PTHREAD_MUTEX_INITIALIZER};
static pthread_mutex_t grid_lock = PTHREAD_MUTEX_INITIALIZER; /* one grid runs at a time */
static pthread_mutex_t judge_lock = PTHREAD_MUTEX_INITIALIZER;
static struct wg_map seen_findings;
static uint64_t stop_count, resumed_at, recording_ns, spent_before;
static _Atomic uint64_t unsharing_ns;
static bool is_all_armed, is_serial_for_replay;

/* Of the running grid, under blocks_lock. */
static struct workers {
    pthread_t first;
    bool are_several;
    uint64_t furthest_gone; /* of the blocks whose records have gone */
} workers;

static void adopt(struct wg_block *block)
{
    pthread_mutex_lock(&debugger.blocks_lock);
    WG_PUSH(&debugger.blocks, block);
    workers.are_several |= !pthread_equal(workers.first, pthread_self());
    pthread_mutex_unlock(&debugger.blocks_lock);
}

static void disown(struct wg_block *block)
{
    pthread_mutex_lock(&debugger.blocks_lock);
    workers.furthest_gone = WG_MAX(workers.furthest_gone, block->where.block);
    for (size_t i = debugger.blocks.count; i-- > 0;) {
        if (debugger.blocks.items[i] == block) {
            debugger.blocks.items[i] = debugger.blocks.items[--debugger.blocks.count];
            break;
        }
    }
    pthread_mutex_unlock(&debugger.blocks_lock);
}

static struct wg_block *find_block(const struct wg_launch *launch, uint64_t index)
{
    struct wg_block *found = NULL;
    pthread_mutex_lock(&debugger.blocks_lock);
    for (size_t i = 0; !found && i < debugger.blocks.count; i++) {
        struct wg_block *block = debugger.blocks.items[i];
        if (block->context.launch->number == launch->number && block->where.block == index &&
            block->live_warps)
            found = block;
    }
    pthread_mutex_unlock(&debugger.blocks_lock);
    return found;
}

struct wg_thread wg_debugger_find_thread(struct wg_debugger *state, uint64_t block, uint32_t thread)
{
    struct wg_block *found = find_block(state->grid->launch, block);
    return (struct wg_thread){found ? &found->warps[thread / WG_LANES] : NULL, thread % WG_LANES};
}

bool wg_debugger_has_run_ahead(struct wg_debugger *state, uint64_t block)
{
    const struct wg_launch *launch = state->grid->launch;
    uint64_t steps_to_entry = wg_sites_entry(wg_symbols_of(launch->kernel)) + 1;
    pthread_mutex_lock(&debugger.blocks_lock);
    bool is_ahead = workers.furthest_gone > block;
    for (size_t i = 0; i < debugger.blocks.count; i++) {
        const struct wg_block *other = debugger.blocks.items[i];
        bool has_begun = other->warps->progress.steps > steps_to_entry;
        is_ahead |= other->context.launch->number == launch->number &&
                    (has_begun ? other->where.block : other->predecessor) > block;
    }
    is_ahead &= workers.are_several;
    pthread_mutex_unlock(&debugger.blocks_lock);
    return is_ahead;
}

static void arm_function(const struct wg_function *function, const struct wg_placement *placement)
{
    const struct wg_debug_map *debug_map = function->debug_map;
    size_t count = function->ptx->body->instruction_count;
    for (size_t i = 0; i <= count; i++)
        debug_map->notes[debug_map->first_ops[i]].flags =
            WG_STARTS_INSTRUCTION | (is_all_armed ? WG_ARMED : 0);
    for (size_t i = 0; i < placement->op_count; i++) {
        size_t index =
            ((uintptr_t)placement->ops[i] - (uintptr_t)function->ops) / sizeof(struct wg_op);
        if (index <= debug_map->first_ops[count])
            debug_map->notes[index].flags |= WG_ARMED | WG_HAS_BREAKPOINT;
    }
    wg_debug_map_update(function);
}

struct wg_placement *wg_debugger_arm(struct wg_debugger *state)
{
    const struct wg_kernel *kernel = state->grid->kernel;
    struct wg_placement *placement =
        wg_breakpoints_place(&state->breakpoints, kernel, wg_debugger_tell_placed);
    is_all_armed = state->watches.items.count || state->goal.kind > WG_SKIP_LAUNCH;
    enum wg_arming arming = is_all_armed ? WG_ARMED_EVERYWHERE : WG_ARMED_AT_SITES;
    for (size_t i = 0; arming != placement->arming && i < kernel->module->ptx->function_count; i++)
        if (kernel->functions[i])
            arm_function(kernel->functions[i], placement);
    if (placement->arming == WG_NOT_ARMED_YET)
        wg_debug_compile(kernel);
    placement->arming = arming;
    return placement;
}

/*
 * A clock for what recording costs a launch: the system's time goes to the pages that are written
 * while the copy shares them, and with one worker in place of many, most of all time is lost.
 */
static uint64_t spent_ns(void)
{
    if (is_serial_for_replay)
        return wg_monotonic_ns();
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return unsharing_ns + (uint64_t)usage.ru_stime.tv_sec * 1000000000 +
           (uint64_t)usage.ru_stime.tv_usec * 1000;
}

static void stop_at(struct wg_warp *warp, const struct wg_stop *stop)
{
    if (stop->reason == WG_STOP_FINDING)
        *wg_map_slot(&seen_findings, &stop->id, sizeof stop->id) = &debugger;
    stop_count++;
    wg_debugger_converse(&debugger, *stop);
    wg_debugger_arm(&debugger);
    /* The watches are new, and must see the instruction that is next. */
    struct wg_stop ignored;
    if (warp->progress.op)
        wg_watches_stop(&debugger.watches, warp, &ignored);
    resumed_at = wg_monotonic_ns();
    recording_ns = 0;
    spent_before = spent_ns();
}

static bool is_live(uint64_t block, uint32_t index)
{
    struct wg_thread thread = wg_debugger_find_thread(&debugger, block, index);
    return thread.warp && thread.warp->live >> thread.lane & 1;
}

static bool has_stepper_exited(void)
{
    const struct wg_goal *goal = &debugger.goal;
    return goal->kind >= WG_STEP_LINE && goal->kind <= WG_STEP_OUT &&
           !is_live(goal->block, goal->thread);
}

static bool stops_at_watch(struct wg_warp *warp, struct wg_stop *out)
{
    if (!wg_watches_stop(&debugger.watches, warp, out))
        return false;
    /* A store that faults in another lane may be the last thing that its block does. */
    if (!is_live(out->block, out->thread)) {
        out->block = out->moment.block;
        out->thread = warp->index * WG_LANES + (uint32_t)wg_first_lane(&warp->lanes);
    }
    return true;
}

static enum wg_verdict judge(struct wg_warp *warp, struct wg_stop *stop)
{
    stop->reason = WG_NO_STOP;
    if (*debugger.is_hailed && debugger.goal.kind != WG_SKIP_LAUNCH) {
        wg_stop_here(stop, WG_STOP_PAUSE, warp, warp->lanes.active);
        return WG_STOP_NOW;
    }
    if (!stops_at_watch(warp, stop))
        wg_breakpoints_stop(&debugger.breakpoints, warp, stop);
    enum wg_verdict verdict = wg_goal_judge(&debugger.goal, warp, stop);
    if (verdict != WG_KEEP_RUNNING || !has_stepper_exited() || wg_warp_is_in_prologue(warp))
        return verdict;
    wg_stop_here(stop, WG_STOP_STEP, warp, warp->lanes.active);
    snprintf(stop->note, sizeof stop->note, "The thread has exited. This one runs next.");
    return WG_STOP_NOW;
}

static void reach_what_was_sought(void)
{
    debugger.goal.kind = WG_REACH;
    wg_replay_travel(&debugger.goal);
}

WG_NOINLINE void consider_stopping(struct wg_warp *warp)
{
    struct wg_stop stop;
    uint64_t stops_before;
    /* While it waits for the floor, another worker's stop may change what the user wants. */
    do {
        pthread_mutex_lock(&judge_lock);
        enum wg_verdict verdict = judge(warp, &stop);
        stops_before = stop_count;
        pthread_mutex_unlock(&judge_lock);
        if (verdict == WG_KEEP_RUNNING)
            return;
        if (verdict == WG_SEEK_IS_OVER)
            reach_what_was_sought();
        wg_floor_claim(debugger.grid->floor, warp->block->cluster->index);
    } while (stop_count != stops_before);
    stop_at(warp, &stop);
    /* A stop that showed a writer elsewhere does not stand for a breakpoint here. */
    if (stop.reason == WG_STOP_WATCH && debugger.goal.kind == WG_GO_ON &&
        !(wg_lane_in(warp, stop.block, stop.thread) & warp->lanes.active))
        consider_stopping(warp);
}

static void hit(struct wg_warp *warp)
{
    if (is_all_armed || *debugger.is_hailed || wg_breakpoints_may_stop(&debugger.breakpoints, warp))
        consider_stopping(warp);
}

static void note_write(const struct wg_allocation *allocation)
{
    const struct wg_launch *launch = debugger.grid->launch;
    uint64_t least_threads = allocation->size / MOST_WRITTEN_A_THREAD;
    if (least_threads / wg_volume(launch->block) <= wg_volume(launch->grid))
        unsharing_ns += wg_replay_unshare(allocation->storage, allocation->size);
}

static bool is_seen(uint32_t id)
{
    pthread_mutex_lock(&judge_lock);
    bool is_known = wg_map_get(&seen_findings, &id, sizeof id);
    pthread_mutex_unlock(&judge_lock);
    return is_known;
}

static void stop_at_finding(struct wg_findings *findings, const struct wg_finding *finding,
                            uint32_t id, struct wg_warp *warp, uint32_t lanes)
{
    struct wg_stop stop;
    wg_stop_here(&stop, WG_STOP_FINDING, warp, lanes);
    stop.id = id;
    /* In a replay, the launcher prints no report. */
    bool adds_detail = wg_replay_is_this_process() && finding->detail && *finding->detail;
    snprintf(stop.note, sizeof stop.note, "%s%s%s", finding->message, adds_detail ? ", " : "",
             adds_detail ? finding->detail : "");
    if (debugger.goal.kind == WG_SEEK_STOP)
        debugger.goal.stop = stop;
    if (debugger.goal.kind == WG_SKIP_LAUNCH || debugger.goal.kind >= WG_REACH) {
        *wg_map_slot(&seen_findings, &id, sizeof id) = &debugger;
        return;
    }
    wg_findings_show(findings, id);
    stop_at(warp, &stop);
}

static void hear_finding(struct wg_findings *findings, const struct wg_finding *finding,
                         uint32_t id)
{
    const struct wg_origin *origin = finding->met_by ? finding->met_by : finding->origin;
    struct wg_block *block =
        !origin->launch || is_seen(id) ? NULL : find_block(origin->launch, origin->block);
    if (!block)
        return;
    /* A hang may be found while its grid is parked. */
    bool is_parked = !debugger.grid || debugger.grid->launch->number != origin->launch->number;
    if (is_parked) {
        pthread_mutex_lock(&grid_lock);
        debugger.grid = &block->context;
        debugger.why_no_replay = "it has waited for the host or for another kernel";
    } else {
        wg_floor_claim(debugger.grid->floor, block->cluster->index);
    }
    if (!is_seen(id))
        stop_at_finding(findings, finding, id, &block->warps[origin->warp], origin->lanes);
    if (is_parked) {
        debugger.grid = NULL;
        debugger.goal.kind = WG_GO_ON;
        pthread_mutex_unlock(&grid_lock);
    }
}

/* Whether what a block computes may depend on which others ran before it. */
static bool depends_on_order(const struct wg_kernel *kernel)
{
    for (size_t f = 0; f < kernel->module->ptx->function_count; f++) {
        const struct wg_function *function = kernel->functions[f];
        for (size_t i = 0; function && i < function->ptx->body->instruction_count; i++) {
            const struct wg_ptx_instruction *instruction = &function->ptx->body->instructions[i];
            const struct wg_ptx_function *callee = wg_ptx_callee(instruction);
            const struct wg_ptx_operand *result = instruction->operands;
            if ((callee && strcmp(callee->name, "malloc") == 0) ||
                (instruction->form->opcode == WG_PTX_OP_ATOM && result->kind == WG_PTX_REGISTER &&
                 function->debug_map->registers[result->index] != WG_NO_SLOT))
                return true;
        }
    }
    return kernel->may_wait;
}

static const char *why_not_record(const struct wg_placement *placement, bool is_resumed)
{
    const struct wg_grid_context *grid = debugger.grid;
    if (is_resumed)
        return "it has waited for the host or for another kernel";
    if (grid->kernel->calls_runtime)
        return "its kernel calls the CUDA runtime";
    bool will_stop = placement->has_unconditional || debugger.watches.items.count;
    /* On the way to a breakpoint elsewhere, a kernel that has run before will hardly stop. */
    bool is_passing =
        debugger.breakpoints.items.count && !placement->op_count && placement->has_run;
    uint64_t allowed_ns =
        (is_passing ? 0 : FREE_RECORDING_NS) + (wg_monotonic_ns() - resumed_at) / RECORDING_SHARE;
    bool is_cheap = recording_ns < allowed_ns &&
                    (placement->op_count || wg_memory_used(grid->memory) <= SMALL_MEMORY);
    if (!will_stop && !is_cheap)
        return "it was not recorded, to save time; break at its kernel, and run again";
    return wg_memory_is_private(grid->memory) ? NULL
                                              : "the program has mapped or registered memory";
}

static bool begin(const struct wg_grid_context *grid, bool is_resumed)
{
    pthread_mutex_lock(&grid_lock);
    debugger.grid = grid;
    pthread_mutex_lock(&debugger.blocks_lock);
    workers = (struct workers){.first = pthread_self()};
    pthread_mutex_unlock(&debugger.blocks_lock);
    wg_line_mend();
    struct wg_placement *placement = wg_debugger_arm(&debugger);
    debugger.why_no_replay = why_not_record(placement, is_resumed);
    placement->has_run = true;
    if (debugger.why_no_replay)
        return debugger.watches.items.count;
    uint64_t started = wg_monotonic_ns();
    if (wg_replay_record(&debugger.goal)) {
        wg_debugger_greet(&debugger);
        return true;
    }
    debugger.why_no_replay = wg_replay_is_recorded()
                                 ? "the program has closed the connection to its copy"
                                 : "the process could not be forked";
    recording_ns += 2 * (wg_monotonic_ns() - started); /* ending the copy takes as long */
    is_serial_for_replay = depends_on_order(grid->kernel);
    spent_before = spent_ns();
    return debugger.watches.items.count || is_serial_for_replay;
}

static void end(void)
{
    if (debugger.goal.kind > WG_REACH)
        reach_what_was_sought();
    if (wg_replay_is_recorded())
        recording_ns += spent_ns() - spent_before;
    wg_replay_end(debugger.goal.kind != WG_REACH);
    debugger.goal.kind = WG_GO_ON;
    debugger.grid = NULL;
    pthread_mutex_unlock(&grid_lock);
}

void wg_debugger_attach(struct wg_engine *engine, struct wg_findings *findings)
{
    static struct wg_debug_hooks hooks = {NULL, begin, end, hit, note_write, adopt, disown};
    struct wg_error err;
    debugger.is_hailed = wg_line_open();
    if (!debugger.is_hailed)
        return;
    if (wg_namer_load(&err) != WG_OK)
        wg_channel_stop(&(struct wg_stop_event){.message = err.message, .kernel = ""});
    hooks.is_hailed = debugger.is_hailed;
    wg_engine_set_hooks(engine, &hooks);
    wg_findings_listen(findings, hear_finding);
    wg_debugger_greet(&debugger);
    resumed_at = wg_monotonic_ns();
}
