/* Checking a copy or memset against the allocations, and putting it in its stream. */
#pragma once

#include "cuda/operation.h"

/* Which stream, and whether the call is one of those that may wait for the work. */
struct wg_timing {
    const void *stream;
    bool is_synchronous;
    bool is_between_peers; /* which no graph can hold */
    bool reads_at_once;    /* the program may change the source once the call has returned */
};

/* These serve a call. Of each region they take the address and the pitches. */
int wg_transfer_copy(struct wg_transfer transfer, int kind, struct wg_timing timing);
int wg_transfer_memset(struct wg_transfer transfer, struct wg_timing timing);

/* Likewise, but for a graph's node. Memory that a graph allocates need not be live yet. */
int wg_transfer_prepare_copy(struct wg_transfer transfer, int kind, struct wg_operation *out);
int wg_transfer_prepare_memset(struct wg_transfer transfer, struct wg_operation *out);

static const struct wg_timing WG_SYNCHRONOUS = {.is_synchronous = true};

static inline bool wg_transfer_is_empty(const struct wg_transfer *transfer)
{
    return !transfer->width || !transfer->height || !transfer->depth;
}

static inline struct wg_transfer wg_transfer_line(uint64_t to, uint64_t from, size_t size)
{
    return (struct wg_transfer){
        .to.address = to, .from.address = from, .width = size, .height = 1, .depth = 1};
}
