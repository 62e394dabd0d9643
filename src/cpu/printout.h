/*
 * What a grid prints, put in the order of its blocks, so that it is the same on any number of
 * cores. The oldest block that is running writes straight through, and later ones are held until it
 * is over, or has taken so long that it may never be. The text goes to the program's own stdout,
 * after whatever the host has put there. Thread-safe.
 */
#pragma once

#include "base/array.h"
#include "base/text.h"

#include <pthread.h>

struct wg_printout {
    pthread_mutex_t lock;
    bool holds_nothing;
    uint64_t moved_at; /* when the oldest block last changed, in milliseconds */
    uint64_t oldest;   /* the block of held.items[first] */
    size_t first;
    WG_ARRAY(struct wg_held_text) held;
};

/* Takes what a block has printed since the last time, and leaves `text` empty. */
void wg_printout_add(struct wg_printout *printout, uint64_t block, struct wg_text *text,
                     bool is_over);

/* Writes all that is held, for a grid that has stopped. */
void wg_printout_flush(struct wg_printout *printout);

void wg_printout_clear(struct wg_printout *printout);
