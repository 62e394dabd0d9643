/*
 * The streams' unfinished operations. One that has nothing to wait for runs at once, on the thread
 * that submits it, so the queues are nearly always empty. One that must wait, or a kernel that
 * parks, is left to a background thread. Host functions have a thread of their own, as on hardware,
 * since they may block.
 */
#pragma once

#include "cuda/operation.h"

/* What something comes after. */
struct wg_order {
    uint64_t stream;  /* the work of the stream with this id; 0 is none */
    bool is_blocking; /* that stream and the legacy stream wait for each other */
    uint64_t ticket;  /* and this one operation; 0 is none */
    bool is_after_all;
};

static const struct wg_order WG_AFTER_ALL = {.is_after_all = true};

/* From the program's handle; fails the call if it is bad. */
int wg_order_of_stream(const void *stream, struct wg_order *out);

/* Takes over what the operation owns, and gives its ticket. */
uint64_t wg_queue_submit(struct wg_order order, const struct wg_operation *operation);

/* Whether all that `order` comes after has finished. */
bool wg_queue_is_done(struct wg_order order);

/* Waits until it has, but not for what other threads submit meanwhile. */
void wg_queue_drain(struct wg_order order);

/* These serve a call, and fail it if a kernel has failed. A query may answer "not ready". */
int wg_queue_query(struct wg_order order);
int wg_queue_wait(struct wg_order order);

/* Waits for everything, but gives up on work that only waits for a host that has gone. */
void wg_queue_settle(void);
