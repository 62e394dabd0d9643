/*
 * The running counts of one kernel, for a profile. Each resident block borrows a sheet of counters
 * and writes it with no lock. Sheets outlast launches, and are added up only when somebody asks,
 * so a short launch of a long kernel costs little. Thread-safe once the entries are added.
 */
#pragma once

#include "base/array.h"
#include "events/counts.h"

#include <pthread.h>

/* Says that `width` words of a sheet, from `word` on, are these counters of that instruction. */
struct wg_tally_entry {
    uint32_t ptx_line, word, width;
    enum wg_counter first;
};

struct wg_tally {
    uint32_t module;
    char *kernel;
    bool is_debug;
    WG_ARRAY(struct wg_tally_entry) entries;
    uint32_t word_count;
    size_t scratch_size; /* the bytes that follow a sheet's words, for its borrower's own use */

    pthread_mutex_t lock; /* for all that follows */
    WG_ARRAY(uint64_t *) spare_sheets;
    uint64_t launches, warps, threads;
    bool was_drained;
};

struct wg_tally *wg_tally_create(uint32_t module, const char *kernel, bool is_debug);
void wg_tally_destroy(struct wg_tally *tally);

/* What is written on a sheet counts once it is handed in. A new one is zero. */
uint64_t *wg_tally_lend(struct wg_tally *tally);
void wg_tally_hand_in(struct wg_tally *tally, uint64_t *sheet);

void wg_tally_add_launch(struct wg_tally *tally, uint64_t warps, uint64_t threads);

/* Takes out all that was counted since the last time. The caller frees the items. */
struct wg_counts_event wg_tally_drain(struct wg_tally *tally);
