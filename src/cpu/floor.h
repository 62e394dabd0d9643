/*
 * Lets one worker of a grid have it to itself, for a debugger. Until the floor is first claimed
 * they all run. From then on one runs at a time, the one with the earliest cluster first, so the
 * stops come in the order that a single worker would give.
 */
#pragma once

#include "base/array.h"

#include <pthread.h>

/* Zero, with the lock and condition initialised, is a floor that nobody has claimed. */
struct wg_floor {
    _Atomic bool is_claimed;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    unsigned running;
    uint64_t stalls;
    WG_ARRAY(uint64_t) waiting;
};

#define WG_FLOOR_STALLED UINT64_MAX

/* A worker comes and goes. */
void wg_floor_enter(struct wg_floor *floor);
void wg_floor_leave(struct wg_floor *floor);

/* Returns once no other worker runs, and none waits with an earlier cluster. */
void wg_floor_claim(struct wg_floor *floor, uint64_t cluster);
