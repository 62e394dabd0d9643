/* What the console and the editors' adapter share: a program to run, and the lines to it. */
#pragma once

#include "base/map.h"
#include "debug/inferior.h"
#include "debug/points.h"

#include <poll.h>
#include <stdatomic.h>

struct wg_session {
    struct wg_run_request request;
    struct wg_points points;
    enum wg_session_state {
        WG_IDLE,
        WG_RUNNING,
        WG_STOPPED,
    } state;
    struct wg_talk stop;
    int exit_status;        /* of the last run */
    atomic_bool *is_hailed; /* setting it stops the running kernel, or the next */
    void (*placed)(void *context, const struct wg_point *point); /* may be NULL */
    void *context;

    /* Private. */
    struct wg_inferior inferior;
    bool is_going_on;      /* rather than stepping, or going back */
    bool hails_for_points; /* and not for the user */
    uint64_t token;
    int listener, page_file, stopped_line;
    WG_ARRAY(int) lines;
    struct wg_map dated_objects;
};

/* `session` is zero but for its request. It is to be closed even after a failure. */
enum wg_status wg_session_open(struct wg_session *session, struct wg_error *err);
void wg_session_close(struct wg_session *session);

/* Ends an earlier run. `streams` are as for wg_inferior_start. */
enum wg_status wg_session_start(struct wg_session *session, const int *streams,
                                struct wg_error *err);
void wg_session_kill(struct wg_session *session);

/*
 * Serves what comes first from the program, or returns for one of `others`. False after a signal,
 * and after `most_ms` unless that is -1.
 */
bool wg_session_await(struct wg_session *session, struct pollfd *others, size_t count, int most_ms);

/*
 * Sends a request of these words, which end with NULL, and leaves its rows in `answer` from word 1.
 * The caller clears that, also after a failure.
 */
enum wg_status wg_session_ask(struct wg_session *session, const char *const *words,
                              struct wg_error *err, struct wg_talk *answer);

/* Likewise for "resume" and "focus", after which the program runs. */
enum wg_status wg_session_move(struct wg_session *session, const char *const *words,
                               struct wg_error *err);

/* Finds out which sources have changed: the stopped kernel's, or else the executable's. */
void wg_session_date_sources(struct wg_session *session);

/* Has the running kernel, or the next, take up changed breakpoints. */
void wg_session_send_points(struct wg_session *session);

/* As Ctrl-C does. */
void wg_session_pause(struct wg_session *session);

/* Adds a watch of an expression in a frame. */
enum wg_status wg_session_watch(struct wg_session *session, const char *frame,
                                const char *expression, struct wg_error *err,
                                struct wg_point **out);

#define WG_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
