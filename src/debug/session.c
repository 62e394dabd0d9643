#include "debug/session.h"

#include "events/invitation.h"
#include "events/wire.h"
#include "launch/executable.h"
#include "report/source_age.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum wg_status wg_session_open(struct wg_session *session, struct wg_error *err)
{
    struct wg_invitation invitation = {0};
    session->listener = wg_invitation_listen(&invitation);
    session->token = invitation.token;
    session->page_file = memfd_create("warpglass", MFD_CLOEXEC);
    session->is_hailed = MAP_FAILED;
    if (session->listener >= 0 && session->page_file >= 0 &&
        ftruncate(session->page_file, sizeof *session->is_hailed) == 0)
        session->is_hailed = mmap(NULL, sizeof *session->is_hailed, PROT_READ | PROT_WRITE,
                                  MAP_SHARED, session->page_file, 0);
    if (session->is_hailed == MAP_FAILED)
        return wg_fail(err, WG_SYSTEM, "cannot listen for the program: %s", strerror(errno));
    return WG_OK;
}

void wg_session_kill(struct wg_session *session)
{
    if (session->inferior.launcher)
        session->exit_status = wg_inferior_end(&session->inferior);
    while (session->lines.count)
        close(session->lines.items[--session->lines.count]);
    session->state = WG_IDLE;
}

void wg_session_close(struct wg_session *session)
{
    wg_session_kill(session);
    if (session->is_hailed != MAP_FAILED)
        munmap((void *)session->is_hailed, sizeof *session->is_hailed);
    if (session->page_file >= 0)
        close(session->page_file);
    if (session->listener >= 0)
        close(session->listener);
    free(session->lines.items);
    wg_talk_clear(&session->stop);
    wg_points_clear(&session->points);
    wg_map_clear(&session->dated_objects);
}

enum wg_status wg_session_start(struct wg_session *session, const int *streams,
                                struct wg_error *err)
{
    wg_session_kill(session);
    wg_points_restart(&session->points);
    /* The program may have been edited and built again. */
    wg_source_forget_builds();
    wg_map_clear(&session->dated_objects);
    *session->is_hailed = session->hails_for_points = false;
    session->is_going_on = true;
    WG_TRY(wg_inferior_start(&session->request, session->token, streams, err, &session->inferior));
    session->state = WG_RUNNING;
    return WG_OK;
}

static void take_placed(struct wg_session *session, const struct wg_talk *message)
{
    struct wg_point *point = wg_points_find(&session->points, wg_talk_number(message, 1));
    if (!point || point->file)
        return;
    point->file = wg_arena_strdup(&session->points.arena, wg_talk_word(message, 2));
    point->line = (uint32_t)wg_talk_number(message, 3);
    if (session->placed)
        session->placed(session->context, point);
}

static void welcome(struct wg_session *session, int line);

/* Leaves the answer in place of the request. */
static enum wg_status exchange(struct wg_session *session, int line, struct wg_talk *talk,
                               struct wg_error *err)
{
    bool is_there = wg_talk_send(line, talk);
    while (is_there && (is_there = wg_talk_receive(line, talk)) && wg_talk_is(talk, "placed"))
        take_placed(session, talk);
    /* A replay has died, and the request has gone to the real process, which was just greeting. */
    if (is_there && wg_talk_is(talk, "attach")) {
        while (wg_talk_receive(line, talk) && wg_talk_is(talk, "placed"))
            continue;
        welcome(session, line);
        is_there = false;
    }
    if (!is_there) {
        session->state = WG_RUNNING;
        return wg_fail(err, WG_SYSTEM, "the process has ended, or closed the connection");
    }
    return wg_talk_is(talk, "ok") ? WG_OK : wg_fail(err, WG_USAGE, "%s", wg_talk_word(talk, 1));
}

static enum wg_status ask_on(struct wg_session *session, int line, const char *const *words,
                             struct wg_error *err, struct wg_talk *answer)
{
    wg_talk_clear(answer);
    for (; *words; words++)
        wg_talk_add(answer, "%s", *words);
    return exchange(session, line, answer, err);
}

enum wg_status wg_session_ask(struct wg_session *session, const char *const *words,
                              struct wg_error *err, struct wg_talk *answer)
{
    if (session->state == WG_STOPPED)
        return ask_on(session, session->stopped_line, words, err, answer);
    return wg_fail(err, WG_USAGE,
                   session->state == WG_IDLE
                       ? "the program is not running; set a breakpoint, and use run"
                       : "the program is running");
}

static void send_points(struct wg_session *session, int line)
{
    struct wg_talk talk = {0};
    struct wg_error ignored;
    wg_points_tell(&session->points, &talk);
    exchange(session, line, &talk, &ignored);
    wg_talk_clear(&talk);
}

static void welcome(struct wg_session *session, int line)
{
    struct wg_talk answer = {0};
    struct wg_error ignored;
    send_points(session, line);
    ask_on(session, line, WG_WORDS("go"), &ignored, &answer);
    wg_talk_clear(&answer);
}

void wg_session_send_points(struct wg_session *session)
{
    if (session->state == WG_STOPPED)
        send_points(session, session->stopped_line);
    else if (session->state == WG_RUNNING && session->is_going_on && !*session->is_hailed)
        *session->is_hailed = session->hails_for_points = true;
}

void wg_session_pause(struct wg_session *session)
{
    session->hails_for_points = false;
    *session->is_hailed = true;
}

enum wg_status wg_session_move(struct wg_session *session, const char *const *words,
                               struct wg_error *err)
{
    struct wg_talk answer = {0};
    if (session->state == WG_STOPPED) {
        wg_session_send_points(session);
        *session->is_hailed = session->hails_for_points = false;
        session->is_going_on = strcmp(words[1], "continue") == 0;
    }
    enum wg_status status = wg_session_ask(session, words, err, &answer);
    if (status == WG_OK)
        session->state = WG_RUNNING;
    wg_talk_clear(&answer);
    return status;
}

enum wg_status wg_session_watch(struct wg_session *session, const char *frame,
                                const char *expression, struct wg_error *err, struct wg_point **out)
{
    struct wg_talk answer = {0};
    enum wg_status status =
        wg_session_ask(session, WG_WORDS("locate", frame, expression), err, &answer);
    struct wg_point watch = {
        .place = expression, .condition = wg_talk_word(&answer, 1), .is_watch = true};
    if (status == WG_OK)
        status = wg_points_add(&session->points, watch, err, out);
    wg_talk_clear(&answer);
    return status;
}

static void date_sources_of(struct wg_session *session, const char *object)
{
    void **is_dated = wg_map_slot(&session->dated_objects, object, strlen(object) + 1);
    struct wg_program *program;
    struct wg_error ignored;
    if (!*is_dated && wg_program_open(object, 0, &ignored, &program) == WG_OK) {
        wg_source_note_program(program, object);
        wg_program_close(program);
    }
    *is_dated = session;
}

void wg_session_date_sources(struct wg_session *session)
{
    struct wg_executable executable = {0};
    struct wg_error ignored;
    if (session->state == WG_STOPPED)
        date_sources_of(session, wg_talk_word(&session->stop, WG_WORD_OBJECT));
    else if (wg_executable_find(session->request.arguments[0], &ignored, &executable) == WG_OK)
        date_sources_of(session, executable.path.data);
    wg_text_clear(&executable.path);
}

static void take_stop(struct wg_session *session, int line)
{
    const char *reason = wg_talk_word(&session->stop, WG_WORD_REASON);
    bool is_for_point = strcmp(reason, "breakpoint") == 0 || strcmp(reason, "watch") == 0;
    struct wg_error ignored;
    session->state = WG_STOPPED;
    session->stopped_line = line;
    uint64_t id = wg_talk_number(&session->stop, WG_WORD_POINT);
    if (is_for_point ? !wg_points_hit(&session->points, id, session->is_going_on)
                     : session->hails_for_points && strcmp(reason, "pause") == 0)
        wg_session_move(session, WG_WORDS("resume", "continue"), &ignored);
}

/* False if the process has hung up. */
static bool hear(struct wg_session *session, int line)
{
    struct wg_talk *message = &session->stop;
    if (!wg_talk_receive(line, message))
        return false;
    if (wg_talk_is(message, "placed")) {
        take_placed(session, message);
    } else if (wg_talk_is(message, "stop")) {
        take_stop(session, line);
    } else {
        welcome(session, line);
    }
    return true;
}

static void accept_process(struct wg_session *session)
{
    int line = accept4(session->listener, NULL, NULL, SOCK_CLOEXEC);
    if (line >= 0 && wg_peer_is_same_user(line) && wg_answer_send(line, 0, session->page_file))
        WG_PUSH(&session->lines, line);
    else if (line >= 0)
        close(line);
}

bool wg_session_await(struct wg_session *session, struct pollfd *others, size_t count, int most_ms)
{
    WG_ARRAY(struct pollfd) watched = {0};
    size_t line_count = session->state == WG_RUNNING ? session->lines.count : 0;
    for (size_t i = 0; i < count; i++)
        WG_PUSH(&watched, others[i]);
    WG_PUSH(&watched, (struct pollfd){session->listener, .events = POLLIN});
    WG_PUSH(&watched, (struct pollfd){session->state == WG_IDLE ? -1 : session->inferior.lifeline,
                                      .events = POLLIN});
    for (size_t i = 0; i < line_count; i++)
        WG_PUSH(&watched, (struct pollfd){session->lines.items[i], .events = POLLIN});
    bool has_news = poll(watched.items, watched.count, most_ms) > 0;

    for (size_t i = 0; i < count; i++)
        others[i].revents = watched.items[i].revents;
    const struct pollfd *listener = &watched.items[count], *lifeline = listener + 1,
                        *lines = lifeline + 1;
    size_t ready = 0;
    while (ready < line_count && !lines[ready].revents)
        ready++;
    if (ready < line_count && !hear(session, lines[ready].fd)) {
        close(lines[ready].fd);
        session->lines.items[ready] = session->lines.items[--session->lines.count];
    } else if (ready == line_count && lifeline->revents) {
        wg_session_kill(session);
    } else if (listener->revents) {
        accept_process(session);
    }
    free(watched.items);
    return has_news;
}
