/*
 * What an operation of a stream is ordered after. Operations are known by their tickets, and only
 * the latest few hundred are told apart: all older ones count as ordered.
 */
#pragma once

#include "base/common.h"

enum {
    WG_PAST_WINDOW = 512
};

struct wg_past {
    uint64_t newest;
    uint64_t bits[WG_PAST_WINDOW / 64]; /* by ticket, modulo the window */
};

/* An operation's place in the order of the streams. */
struct wg_standing {
    uint64_t ticket;
    uint64_t settled; /* the host had waited for all before this ticket */
    struct wg_past past;
};

bool wg_past_has(const struct wg_past *past, uint64_t ticket);
void wg_past_add(struct wg_past *past, uint64_t ticket);
void wg_past_remove(struct wg_past *past, uint64_t ticket); /* one of the latest */
void wg_past_merge(struct wg_past *past, const struct wg_past *other);

/* All up to this ticket. */
struct wg_past wg_past_of_all(uint64_t newest);
