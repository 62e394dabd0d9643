/* Talks with the debugger while the process stands still: see events/talk.h. */
#include "base/source_path.h"
#include "check/debug/inspect.h"
#include "check/debug/line.h"
#include "check/debug/replay.h"
#include "check/debug/state.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct conversation {
    struct wg_debugger *debugger;
    struct wg_stop stop;
    struct wg_focus focus;
    bool is_about_now; /* so where the other threads are matters */
    enum {
        GOES_ON,
        HAS_MOVED,   /* the focus, so the stop is to be told again */
        WAS_CUT_OFF, /* by the program, so it is to be opened again */
        IS_OVER,
    } state;
};

void wg_debugger_tell_placed(uint32_t id, const struct wg_ptx_position *at)
{
    struct wg_talk talk = {0};
    wg_talk_add(&talk, "placed");
    wg_talk_add(&talk, "%u", id);
    wg_talk_add(&talk, "%s", at && at->file ? at->file : "");
    wg_talk_add(&talk, "%u", at ? at->line : 0);
    wg_line_send(&talk);
}

static void take_points(struct wg_debugger *debugger, const struct wg_talk *request)
{
    wg_breakpoints_clear(&debugger->breakpoints);
    wg_watches_clear(&debugger->watches);
    for (size_t i = 1; i < request->starts.count; i += 3) {
        uint32_t id = (uint32_t)wg_talk_number(request, i);
        const char *place = wg_talk_word(request, i + 1), *condition = wg_talk_word(request, i + 2);
        if (*place)
            wg_breakpoints_add(&debugger->breakpoints, id, place, condition);
        else
            wg_watches_add(&debugger->watches, id, condition);
    }
    if (debugger->grid)
        wg_debugger_arm(debugger);
}

static enum wg_status resume(struct conversation *conversation, const struct wg_talk *request,
                             struct wg_error *err)
{
    struct wg_debugger *debugger = conversation->debugger;
    struct wg_stop *stop = &conversation->stop;
    const wg_view_frames *frames = &conversation->focus.frames;
    const char *how = wg_talk_word(request, 1);
    if (strcmp(how, "step") == 0 && stop->hidden &&
        !wg_symbols_is_library(frames->items[stop->hidden - 1].position)) {
        stop->hidden--;
        stop->reason = WG_STOP_STEP;
        *stop->note = '\0';
        conversation->state = HAS_MOVED;
        return WG_OK;
    }
    struct wg_goal goal;
    WG_TRY(wg_goal_plan(how, stop, frames, wg_talk_number(request, 2), err, &goal));
    if (goal.kind >= WG_REACH && !wg_replay_is_recorded())
        return wg_fail(err, WG_UNSUPPORTED, "this launch cannot be replayed: %s",
                       debugger->why_no_replay);
    debugger->goal = goal;
    conversation->state = IS_OVER;
    return WG_OK;
}

/* Leaves `index` alone if the text is empty. Coordinates that are left out are 0. */
static enum wg_status read_coordinates(const char *text, const char *what, const uint32_t extent[3],
                                       struct wg_error *err, uint64_t *index)
{
    uint64_t sum = 0, scale = 1;
    const char *at = text + (*text == '(');
    for (int axis = 0; *text && axis < 3; scale *= extent[axis++]) {
        uint64_t coordinate = strtoull(at, (char **)&at, 10);
        at += strspn(at, " ");
        at += *at == ',';
        if (coordinate >= extent[axis] || (axis == 2 && at[*at == ')']))
            return wg_fail(err, WG_USAGE, "there is no %s %.40s; the last is %u,%u,%u", what, text,
                           extent[0] - 1, extent[1] - 1, extent[2] - 1);
        *index = sum += coordinate * scale;
    }
    return WG_OK;
}

/*
 * Warps run one after another, so at any one moment most threads have not begun, have exited, or
 * only wait for their turn somewhere. After a finding, that is just what the user wants to see.
 */
static bool is_worth_seeing(const struct conversation *conversation, struct wg_thread thread)
{
    struct wg_thread own = conversation->focus.thread;
    struct wg_thread_spot spot = wg_thread_spot(thread);
    if (spot.state == WG_THREAD_READY)
        return conversation->is_about_now || thread.warp == own.warp ||
               spot.op == wg_thread_spot(own).op;
    return spot.state != WG_THREAD_EXITED && spot.state != WG_THREAD_NEW;
}

static void seek_thread(struct conversation *conversation, uint64_t block, uint32_t index,
                        uint64_t steps_done)
{
    const struct wg_view_frame *view = conversation->focus.frames.items;
    const struct wg_function *function = view->frame->function;
    struct wg_goal *goal = &conversation->debugger->goal;
    *goal =
        (struct wg_goal){WG_SEEK_THREAD,
                         block,
                         index,
                         .op = &function->ops[function->debug_map->first_ops[view->instruction]],
                         .steps_done = steps_done,
                         .stop = conversation->stop};
    snprintf(goal->stop.note, sizeof goal->stop.note,
             "That thread does not run in what is left of the launch.");
    conversation->state = IS_OVER;
}

static enum wg_status move_focus(struct conversation *conversation, const struct wg_talk *request,
                                 struct wg_error *err)
{
    struct wg_debugger *debugger = conversation->debugger;
    struct wg_stop *stop = &conversation->stop;
    const struct wg_launch *launch = debugger->grid->launch;
    uint64_t block = stop->block, index = stop->thread;
    WG_TRY(read_coordinates(wg_talk_word(request, 1), "block", launch->grid, err, &block));
    WG_TRY(read_coordinates(wg_talk_word(request, 2), "thread", launch->block, err, &index));
    struct wg_thread thread = wg_debugger_find_thread(debugger, block, (uint32_t)index);
    bool is_live = thread.warp && thread.warp->live >> thread.lane & 1;
    /* Another worker's block may be anywhere, which a replay would not find again. */
    bool is_in_step = is_live && block == stop->block;
    stop->reason = WG_STOP_FOCUS;
    *stop->note = '\0';
    if (wg_replay_is_recorded() && conversation->focus.frames.count &&
        !(is_live && (is_in_step || conversation->is_about_now) &&
          is_worth_seeing(conversation, thread))) {
        seek_thread(conversation, block, (uint32_t)index,
                    is_in_step ? thread.warp->progress.steps : 0);
        return WG_OK;
    }
    if (!is_live)
        return wg_fail(err, WG_NOT_FOUND,
                       "that thread is not running, and this launch cannot be replayed: %s",
                       debugger->why_no_replay);
    if (wg_thread_spot(thread).op != wg_thread_spot(conversation->focus.thread).op)
        stop->hidden = 0;
    stop->block = block;
    stop->thread = (uint32_t)index;
    conversation->state = HAS_MOVED;
    return WG_OK;
}

static enum wg_status answer(struct conversation *conversation, const struct wg_talk *request,
                             struct wg_error *err, struct wg_talk *out)
{
    if (wg_talk_is(request, "points"))
        take_points(conversation->debugger, request);
    else if (!conversation->focus.thread.warp)
        conversation->state = wg_talk_is(request, "go") ? IS_OVER : GOES_ON;
    else if (wg_talk_is(request, "resume"))
        return resume(conversation, request, err);
    else if (wg_talk_is(request, "focus"))
        return move_focus(conversation, request, err);
    else if (wg_talk_is(request, "ahead"))
        wg_talk_add(out, "%d",
                    wg_debugger_has_run_ahead(conversation->debugger, conversation->stop.block));
    else
        return wg_inspect(&conversation->focus, request, err, out);
    return WG_OK;
}

static void serve(struct conversation *conversation, struct wg_talk *opening)
{
    struct wg_talk request = {0}, reply = {0};
    struct wg_error err;
    wg_line_mend();
    conversation->state = GOES_ON;
    bool is_connected = wg_line_send(opening);
    while (is_connected && conversation->state == GOES_ON && wg_line_receive(&request)) {
        wg_talk_add(&reply, "ok");
        if (answer(conversation, &request, &err, &reply) != WG_OK) {
            wg_talk_clear(&reply);
            wg_talk_add(&reply, "error");
            wg_talk_add(&reply, "%s", err.message);
        }
        is_connected = wg_line_send(&reply);
    }
    if (!is_connected)
        wg_line_mend();
    if (conversation->state == GOES_ON)
        conversation->state = WAS_CUT_OFF;
    wg_talk_clear(&request);
}

void wg_debugger_greet(struct wg_debugger *debugger)
{
    wg_source_path_import_moves();
    struct conversation conversation = {.debugger = debugger};
    do {
        struct wg_talk opening = {0};
        wg_talk_add(&opening, "attach");
        serve(&conversation, &opening);
    } while (conversation.state == WAS_CUT_OFF);
}

static void take_focus(struct conversation *conversation)
{
    struct wg_stop *stop = &conversation->stop;
    struct wg_focus *focus = &conversation->focus;
    focus->thread = wg_debugger_find_thread(conversation->debugger, stop->block, stop->thread);
    wg_thread_frames(focus->thread, &focus->frames);
    stop->hidden = stop->hidden < focus->frames.count ? stop->hidden : 0;
    focus->hidden = stop->hidden;
}

static void tell_stop(struct conversation *conversation)
{
    static const char *const reasons[] = {
        [WG_STOP_BREAKPOINT] = "breakpoint", [WG_STOP_WATCH] = "watch",
        [WG_STOP_FINDING] = "finding",       [WG_STOP_STEP] = "step",
        [WG_STOP_FOCUS] = "focus",           [WG_STOP_PAUSE] = "pause",
    };
    const struct wg_stop *stop = &conversation->stop;
    const struct wg_launch *launch = conversation->debugger->grid->launch;
    uint32_t block[3], thread[3];
    wg_coordinates(launch->grid, stop->block, block);
    wg_coordinates(launch->block, stop->thread, thread);
    struct wg_talk opening = {0};
    wg_talk_add(&opening, "stop");
    wg_talk_add(&opening, "%s", reasons[stop->reason]);
    wg_talk_add(&opening, "%u", stop->id);
    wg_talk_add(&opening, "%s", stop->note);
    wg_talk_add(&opening, "%s", wg_symbols_name(launch->kernel->name));
    wg_talk_add(&opening, "%" PRIu64, launch->number);
    wg_talk_add(&opening, "%u,%u,%u", block[0], block[1], block[2]);
    wg_talk_add(&opening, "%u,%u,%u", thread[0], thread[1], thread[2]);
    wg_talk_add(&opening, "%s", launch->module->object);
    serve(conversation, &opening);
}

/* False if the real process is to stop again where it was. */
static bool let_replay_lead(struct wg_debugger *debugger)
{
    bool has_ended = wg_replay_travel(&debugger->goal);
    debugger->goal = (struct wg_goal){.kind = WG_SKIP_LAUNCH};
    wg_debugger_greet(debugger);
    return has_ended;
}

static void tell_again(struct wg_stop *stop, const char *why)
{
    stop->reason = WG_STOP_FOCUS;
    snprintf(stop->note, sizeof stop->note, "%s This is where the program really is.", why);
}

void wg_debugger_converse(struct wg_debugger *debugger, struct wg_stop stop)
{
    struct conversation conversation = {debugger, stop,
                                        .is_about_now = stop.reason == WG_STOP_FINDING ||
                                                        stop.reason == WG_STOP_PAUSE};
    *debugger->is_hailed = false;
    for (;;) {
        take_focus(&conversation);
        tell_stop(&conversation);
        if (conversation.state == WAS_CUT_OFF)
            tell_again(&conversation.stop,
                       "The program closed the debugger's connection, which is open again.");
        if (conversation.state != IS_OVER)
            continue;
        if (debugger->goal.kind < WG_REACH || let_replay_lead(debugger))
            break;
        tell_again(&conversation.stop, "The replay went another way than the launch did.");
    }
    free(conversation.focus.frames.items);
}
