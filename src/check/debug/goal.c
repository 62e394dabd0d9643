#include "check/debug/goal.h"

#include <stdio.h>

#define ANY_DEPTH UINT32_MAX

static const struct way {
    const char *name;
    enum wg_goal_kind kind;
    uint32_t deeper; /* how many calls it may enter */
} ways[] = {
    {"continue", WG_GO_ON, 0},
    {"step", WG_STEP_LINE, 1},
    {"next", WG_STEP_LINE, 0},
    {"stepi", WG_STEP_INSTRUCTION, 0},
    {"finish", WG_STEP_OUT, 0},
    {"reverse-continue", WG_SEEK_STOP, 0},
    {"reverse-step", WG_SEEK_LINE, ANY_DEPTH},
    {"reverse-next", WG_SEEK_LINE, 0},
    {"reverse-stepi", WG_SEEK_INSTRUCTION, 0},
};

static struct wg_line_mark mark_at(const wg_view_frames *frames, size_t depth)
{
    const struct wg_ptx_position *position = frames->items[frames->count - depth].position;
    return (struct wg_line_mark){(uint32_t)depth, position ? position->line : 0,
                                 position ? position->file : NULL};
}

/* Steps do not enter the toolkit's headers, unless the user's own code is beyond. */
static struct wg_line_mark mark_for(const struct wg_goal *goal, const wg_view_frames *frames)
{
    size_t depth = WG_MIN(frames->count, goal->most_depth);
    bool may_pass = goal->most_depth > goal->own_depth;
    while (may_pass && depth < frames->count &&
           wg_symbols_is_library(frames->items[frames->count - depth].position))
        depth++;
    while (depth > goal->own_depth &&
           wg_symbols_is_library(frames->items[frames->count - depth].position))
        depth--;
    return mark_at(frames, depth);
}

enum wg_status wg_goal_plan(const char *how, const struct wg_stop *stop,
                            const wg_view_frames *frames, size_t picked, struct wg_error *err,
                            struct wg_goal *out)
{
    const struct way *way = ways;
    while (way < ways + WG_COUNT(ways) && strcmp(way->name, how) != 0)
        way++;
    if (way == ways + WG_COUNT(ways))
        return wg_fail(err, WG_USAGE, "there is no way to %s", how);
    *out = (struct wg_goal){way->kind, stop->block, stop->thread, .until = stop->moment};
    if (way->kind >= WG_REACH) {
        out->stop = *stop;
        out->stop.reason = WG_STOP_FOCUS;
        snprintf(out->stop.note, sizeof out->stop.note, "Nothing comes before this in the launch.");
    }
    if (way->kind == WG_GO_ON || way->kind == WG_SEEK_STOP)
        return WG_OK;
    size_t unseen = stop->hidden + (way->kind == WG_STEP_OUT ? picked : 0);
    if (unseen >= frames->count)
        return wg_fail(err, WG_USAGE, "the thread has exited");
    out->mark = mark_at(frames, frames->count - unseen);
    out->own_depth = out->mark.depth;
    out->most_depth = way->deeper == ANY_DEPTH ? ANY_DEPTH : out->own_depth + way->deeper;
    if (way->kind == WG_STEP_OUT && out->own_depth == 1)
        return wg_fail(err, WG_USAGE, "the kernel is the outermost frame; use continue");
    if ((way->kind == WG_STEP_LINE || way->kind == WG_SEEK_LINE) &&
        !frames->items->symbols->ptx->body->position)
        out->kind = way->kind == WG_STEP_LINE ? WG_STEP_INSTRUCTION : WG_SEEK_INSTRUCTION;
    if (way->kind == WG_SEEK_LINE)
        out->mark = (struct wg_line_mark){0};
    out->is_yet_to_begin = out->kind == WG_STEP_INSTRUCTION &&
                           wg_thread_is_between_instructions(frames->items->thread);
    return WG_OK;
}

static uint32_t own_lane(const struct wg_goal *goal, const struct wg_warp *warp)
{
    return wg_lane_in(warp, goal->block, goal->thread);
}

/* Whether the goal's thread, which is active, begins another line here. */
static bool begins_line(struct wg_goal *goal, struct wg_warp *warp, struct wg_stop *out)
{
    static wg_view_frames frames;
    wg_thread_frames((struct wg_thread){warp, goal->thread % WG_LANES}, &frames);
    struct wg_line_mark mark = mark_for(goal, &frames), last = goal->mark;
    bool is_new = mark.depth != last.depth || mark.line != last.line || mark.file != last.file;
    if (goal->kind == WG_STEP_OUT ? mark.depth >= last.depth
                                  : !is_new || !mark.line || wg_warp_is_in_prologue(warp))
        return false;
    goal->mark = mark;
    wg_stop_here(out, WG_STOP_STEP, warp, own_lane(goal, warp));
    out->hidden = (uint32_t)frames.count - mark.depth;
    return true;
}

static bool ends_step(struct wg_goal *goal, struct wg_warp *warp, struct wg_stop *out)
{
    uint32_t lane = own_lane(goal, warp) & warp->lanes.active;
    if (!lane)
        return false;
    if (goal->kind != WG_STEP_INSTRUCTION && goal->kind != WG_SEEK_INSTRUCTION)
        return begins_line(goal, warp, out);
    if (goal->is_yet_to_begin) {
        goal->is_yet_to_begin = false;
        return false;
    }
    wg_stop_here(out, WG_STOP_STEP, warp, lane);
    return true;
}

/* Other threads run while one steps, and their breakpoints would take the focus from it. */
static enum wg_verdict judge_step(struct wg_goal *goal, struct wg_warp *warp, struct wg_stop *stop)
{
    uint32_t lane = own_lane(goal, warp);
    if (stop->reason == WG_STOP_BREAKPOINT && stop->lanes & lane) {
        stop->thread = goal->thread;
        return WG_STOP_NOW;
    }
    return stop->reason == WG_STOP_WATCH || ends_step(goal, warp, stop) ? WG_STOP_NOW
                                                                        : WG_KEEP_RUNNING;
}

static enum wg_verdict seek_thread(struct wg_goal *goal, const struct wg_warp *warp)
{
    uint32_t lane = own_lane(goal, warp) & warp->lanes.active;
    if (!lane || warp->progress.steps <= goal->steps_done)
        return WG_KEEP_RUNNING;
    bool is_there = warp->progress.op == goal->op;
    wg_stop_here(&goal->stop, WG_STOP_FOCUS, warp, lane);
    snprintf(goal->stop.note, sizeof goal->stop.note, "%s",
             is_there ? "That thread runs at another time. This is when it gets here."
                      : "That thread does not get there. This is its last instruction.");
    return is_there ? WG_SEEK_IS_OVER : WG_KEEP_RUNNING;
}

static enum wg_verdict seek_back(struct wg_goal *goal, struct wg_warp *warp, struct wg_stop *stop)
{
    if (wg_is_at_moment(warp, goal->until)) {
        if (goal->kind == WG_SEEK_LINE && goal->stop.reason == WG_STOP_STEP &&
            own_lane(goal, warp) & warp->lanes.active && !begins_line(goal, warp, stop))
            snprintf(goal->stop.note, sizeof goal->stop.note, "Back at the start of this line.");
        return WG_SEEK_IS_OVER;
    }
    if (goal->kind != WG_SEEK_STOP) {
        ends_step(goal, warp, &goal->stop);
    } else if (stop->reason != WG_NO_STOP) {
        goal->stop = *stop;
    } else if (goal->stop.reason == WG_STOP_FOCUS && !wg_warp_is_in_prologue(warp)) {
        wg_stop_here(&goal->stop, WG_STOP_STEP, warp, warp->lanes.active);
        snprintf(goal->stop.note, sizeof goal->stop.note, "This is the start of the launch.");
    }
    return WG_KEEP_RUNNING;
}

enum wg_verdict wg_goal_judge(struct wg_goal *goal, struct wg_warp *warp, struct wg_stop *stop)
{
    switch (goal->kind) {
    case WG_GO_ON:
        return stop->reason == WG_NO_STOP ? WG_KEEP_RUNNING : WG_STOP_NOW;
    case WG_SKIP_LAUNCH:
        return WG_KEEP_RUNNING;
    case WG_STEP_LINE:
    case WG_STEP_INSTRUCTION:
    case WG_STEP_OUT:
        return judge_step(goal, warp, stop);
    case WG_REACH:
        if (!wg_is_at_moment(warp, goal->stop.moment))
            return WG_KEEP_RUNNING;
        *stop = goal->stop;
        return WG_STOP_NOW;
    case WG_SEEK_THREAD:
        return seek_thread(goal, warp);
    default:
        return seek_back(goal, warp, stop);
    }
}
