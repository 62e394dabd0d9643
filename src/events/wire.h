/*
 * The messages on a process's socket. Each is a 64-bit size and that many bytes, and the process
 * waits for the launcher's answer. So nothing that was sent is lost in a crash, a finding is
 * printed before the program's next line, and a forked child finds its parent's modules known.
 */
#pragma once

#include "base/arena.h"
#include "base/text.h"
#include "events/counts.h"
#include "events/event.h"

#include <stdatomic.h>

enum wg_message_type {
    WG_MESSAGE_HELLO, /* answered with the process's number and the descriptor of the shared page */
    WG_MESSAGE_MODULE,
    WG_MESSAGE_FINDING,
    WG_MESSAGE_QUERY, /* answered with 1 if the kernel is to be checked */
    WG_MESSAGE_UNCHECKED,
    WG_MESSAGE_TIMINGS,
    WG_MESSAGE_COUNTS,
    WG_MESSAGE_PROGRESS,
    WG_MESSAGE_STOP,
};

struct wg_hello {
    uint32_t number; /* from the answer to an earlier hello, or 0 */
    bool is_new; /* that hello, if any, was an ancestor's, whose modules this process inherits */
};

struct wg_query {
    uint32_t module;
    const char *kernel;
    bool is_launched;
};

struct wg_message {
    enum wg_message_type type;
    union {
        struct wg_hello hello;
        struct wg_module_event module;
        struct wg_finding_event finding;
        struct wg_query query;
        struct wg_unchecked_event unchecked;
        struct wg_timings_event timings;
        struct wg_counts_event counts;
        struct wg_progress_event progress;
        struct wg_stop_event stop;
    };
};

/* Mapped by the launcher and by every process of the run. */
struct wg_shared_page {
    atomic_uint_least64_t launches;
    atomic_uint_least64_t unsent_launches; /* whose counts a process still holds */
    atomic_uint_least32_t exits; /* of processes that said hello, and ran their destructors */
    atomic_bool has_skipped_leaks, has_skipped_races;
    atomic_bool has_lost_process;    /* that could not open its line again */
    atomic_bool has_checked_process; /* known only with WG_GREETS_AT_START */
    /* See device/interrupt.h. Only the launcher writes `ctrl_c_count` and `is_time_up`. */
    atomic_uint_least32_t running_kernels, ctrl_c_count;
    atomic_bool is_time_up, has_stopped_kernel;
    atomic_bool wants_progress; /* the launcher sets it, and whoever answers clears it */
};

void wg_message_encode(const struct wg_message *message, struct wg_text *out);

/* The size of the message that starts `received`, or 0 while part of it is still to come. */
size_t wg_message_size(struct wg_bytes received);

/* The message points into `bytes` and `arena`. An absent trace comes back as an empty one. */
bool wg_message_decode(struct wg_bytes bytes, struct wg_arena *arena, struct wg_message *out);

/* An answer is a number, and a descriptor unless that is -1. */
bool wg_answer_send(int socket, uint32_t value, int descriptor);
bool wg_answer_receive(int socket, uint32_t *value, int *descriptor);
