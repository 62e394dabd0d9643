/*
 * The unfinished operations of streams and graphs, each with the ones that it comes after. One that
 * has nothing to wait for runs at once, on the thread that submits it, so the queue is nearly
 * always empty. One that must wait, or a kernel that parks, is left to a background thread. Host
 * functions have a thread of their own, as on hardware, since they may block.
 *
 * An operation is known by its ticket, which stays safe to use after it has finished.
 */
#pragma once

#include "cuda/abi.h"
#include "cuda/operation.h"

/* What something comes after. */
struct wg_order {
    uint64_t stream;  /* the work of the stream with this id; 0 is none */
    bool is_blocking; /* that stream and the legacy stream wait for each other */
    bool is_captured; /* that stream's work goes into a graph instead */
    uint64_t ticket;  /* and this one operation; 0 is none */
    bool is_after_all;
};

static const struct wg_order WG_AFTER_ALL = {.is_after_all = true};

/* The id of a stream of our own, whose work the later work of every stream comes after. */
#define WG_STREAM_AHEAD_OF_ALL UINT64_MAX

/* Whether it comes after the work of that stream. */
static inline bool wg_order_follows(const struct wg_order *order, uint64_t stream, bool is_blocking)
{
    bool has_legacy = order->stream == WG_STREAM_LEGACY || stream == WG_STREAM_LEGACY;
    return order->is_after_all ||
           (order->stream && (order->stream == stream || stream == WG_STREAM_AHEAD_OF_ALL)) ||
           (has_legacy && order->is_blocking && is_blocking);
}

/* From the program's handle; fails the call if that is bad, or is being captured. */
int wg_order_of_stream(const void *stream, struct wg_order *out);

/* Takes over what the operation owns, and gives its ticket. */
uint64_t wg_queue_submit(struct wg_order order, const struct wg_operation *operation);

/* The two halves of submitting. Between them the operation has its place, but cannot start. */
uint64_t wg_queue_hold(struct wg_order order, const struct wg_operation *operation);
void wg_queue_release(uint64_t ticket);

/*
 * Adds a child to an unfinished operation, which then finishes only after it. The child starts
 * after the tickets in `after`, once its parent has had a turn: has ended, or parked.
 */
uint64_t wg_queue_spawn(uint64_t parent, const struct wg_operation *operation,
                        const uint64_t *after, size_t count);

/* Whether all that `order` comes after has finished. */
bool wg_queue_is_done(struct wg_order order);

/* Waits until it has, but not for what other threads submit meanwhile. */
void wg_queue_drain(struct wg_order order);

/* These serve a call, and fail it if a kernel has failed. A query may answer "not ready". */
int wg_queue_query(struct wg_order order);
int wg_queue_wait(struct wg_order order);

/* Waits for everything, but gives up on work that only waits for a host that has gone. */
void wg_queue_settle(void);

/* Likewise, as the process ends. A graph's loops then soon stop going round. */
void wg_queue_finish(void);
