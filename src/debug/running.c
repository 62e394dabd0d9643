/* The commands that let the program run, and what is said when it stops. */
#include "debug/commands.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>

static enum wg_status set_arguments(struct wg_console *console, const struct wg_order *order)
{
    struct wg_run_request *request = &console->session->request;
    if (strpbrk(order->text, "<>|") && !strpbrk(order->text, "'\""))
        return wg_fail(order->err, WG_UNSUPPORTED,
                       "there is no shell here; debug sh -c 'PROGRAM < FILE'");
    char **words = buildargv(order->text);
    size_t count = (size_t)countargv(words);
    char **arguments = wg_arena_alloc(&console->arena, count + 2, sizeof *arguments);
    arguments[0] = request->arguments[0];
    for (size_t i = 0; i < count; i++)
        arguments[i + 1] = wg_arena_strdup(&console->arena, words[i]);
    request->arguments = arguments;
    freeargv(words);
    return WG_OK;
}

enum wg_status wg_command_run(struct wg_console *console, const struct wg_order *order)
{
    if (*order->text)
        WG_TRY(set_arguments(console, order));
    wg_text_clear(&console->stop);
    console->has_warned_of_blocks = false;
    return wg_session_start(console->session, NULL, order->err);
}

enum wg_status wg_command_start(struct wg_console *console, const struct wg_order *order)
{
    WG_TRY(wg_command_run(console, order));
    wg_points_add_entry(&console->session->points);
    return WG_OK;
}

enum wg_status wg_command_kill(struct wg_console *console, const struct wg_order *order)
{
    if (console->session->state == WG_IDLE)
        return wg_fail(order->err, WG_USAGE, "the program is not running");
    wg_session_kill(console->session);
    wg_say("[The program was killed]");
    return WG_OK;
}

static bool has_stopped_for(const struct wg_session *session, const char *reason)
{
    return session->state == WG_STOPPED &&
           strcmp(wg_talk_word(&session->stop, WG_WORD_REASON), reason) == 0;
}

static void show_focus(struct wg_console *console, bool only_if_new)
{
    const struct wg_talk *stop = &console->session->stop;
    struct wg_text text = {0};
    wg_text_printf(&text, "[Thread (%s) of block (%s) in %s, launch %s]",
                   wg_talk_word(stop, WG_WORD_THREAD), wg_talk_word(stop, WG_WORD_BLOCK),
                   wg_talk_word(stop, WG_WORD_KERNEL), wg_talk_word(stop, WG_WORD_LAUNCH));
    if (!only_if_new || strcmp(text.data, wg_text_string(&console->stop)) != 0)
        wg_say("%s", text.data);
    wg_text_clear(&console->stop);
    console->stop = text;
}

static void show_stop(struct wg_console *console, bool shows_instruction)
{
    const struct wg_session *session = console->session;
    const char *note = wg_talk_word(&session->stop, WG_WORD_NOTE), *lead = "";
    const char *id = wg_talk_word(&session->stop, WG_WORD_POINT);
    const struct wg_point *point = wg_points_find(&session->points, strtoull(id, NULL, 10));
    strcpy(console->frame, "0");
    if (has_stopped_for(session, "breakpoint")) {
        lead = wg_arena_printf(&console->arena, "%s %s, ",
                               point ? "Breakpoint" : "Temporary breakpoint", id);
    } else if (has_stopped_for(session, "step")) {
        lead = NULL;
    } else {
        if (has_stopped_for(session, "watch") && point)
            wg_say("Watch %s: %s", id, point->place);
        else if (has_stopped_for(session, "finding"))
            note = wg_arena_printf(&console->arena, "Stopped at a finding: %s", note);
        else if (has_stopped_for(session, "pause"))
            note = "\nInterrupted.";
        wg_console_pick_own_frame(console);
    }
    if (*note)
        wg_say("%s", note);
    show_focus(console, !lead);
    wg_console_show_place(console, lead, shows_instruction);
}

static void show_end(struct wg_console *console)
{
    const struct wg_session *session = console->session;
    for (size_t i = 0; i < session->points.list.count; i++) {
        const struct wg_point *point = &session->points.list.items[i];
        if (!point->is_watch && !point->is_disabled && !point->file &&
            strcmp(point->place, WG_ANY_KERNEL) != 0)
            wg_say("Breakpoint %u (%s) matched no code of any kernel that ran. It needs device "
                   "code%s.",
                   point->id, point->place,
                   strpbrk(point->place, "0123456789") ? ", built with -G or -lineinfo" : "");
    }
    wg_say("[The program exited with status %d]", session->exit_status);
}

/* A kernel answers Ctrl-C at once, so if none does, the host is running. */
static void await_stop(struct wg_console *console)
{
    enum {
        ANSWER_MS = 300
    };
    struct wg_session *session = console->session;
    bool has_warned = false;
    while (session->state == WG_RUNNING) {
        bool was_hailed = *session->is_hailed;
        if (wg_session_await(session, NULL, 0, was_hailed && !has_warned ? ANSWER_MS : -1) ||
            !was_hailed)
            continue;
        if (has_warned)
            wg_session_kill(session);
        else
            wg_say(
                "\nNo kernel is running. The next one will stop; Ctrl-C again ends the program.");
        has_warned = true;
    }
}

static void follow(struct wg_console *console, bool shows_instruction)
{
    await_stop(console);
    if (console->session->state == WG_STOPPED)
        show_stop(console, shows_instruction);
    else
        show_end(console);
}

void wg_console_follow(struct wg_console *console)
{
    follow(console, false);
}

enum wg_status wg_command_resume(struct wg_console *console, const struct wg_order *order)
{
    char *end;
    unsigned long count = strtoul(order->text, &end, 10);
    if (*end || *order->text == '-')
        return wg_fail(order->err, WG_USAGE, "%s takes a count", order->name);
    do {
        const char *finished =
            strcmp(order->name, "finish") == 0 ? wg_console_function(console) : NULL;
        WG_TRY(wg_session_move(console->session, WG_WORDS("resume", order->name, console->frame),
                               order->err));
        if (finished)
            wg_text_clear(&console->function);
        follow(console, strstr(order->name, "stepi"));
        if (finished && has_stopped_for(console->session, "step"))
            wg_console_show_result(console, finished);
    } while (count-- > 1 && has_stopped_for(console->session, "step"));
    return WG_OK;
}

enum wg_status wg_command_focus(struct wg_console *console, const struct wg_order *order)
{
    bool is_block = strcmp(order->name, "block") == 0;
    const char *other_name = is_block ? " thread " : " block ",
               *other = strstr(order->text, other_name);
    const char *own =
        other ? wg_arena_strndup(&console->arena, order->text, (size_t)(other - order->text))
              : order->text;
    other = other ? other + strlen(other_name) : "";
    if (*own || console->session->state != WG_STOPPED)
        return wg_session_move(console->session,
                               WG_WORDS("focus", is_block ? own : other, is_block ? other : own),
                               order->err);
    show_focus(console, false);
    return WG_OK;
}
