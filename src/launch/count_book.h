/*
 * The counts that a run's processes sent, added up by kernel and line of PTX. Source lines are
 * looked up only at the end, so that no process waits for that. Zero is the empty book.
 */
#pragma once

#include "launch/stacks.h"
#include "report/profile/profile.h"

struct wg_count_book {
    WG_ARRAY(struct wg_counted_kernel *) kernels;
    struct wg_map kernels_by_key;
    struct wg_arena arena;
};

void wg_count_book_clear(struct wg_count_book *book);

/* `module` is the event's, or NULL. */
void wg_count_book_add(struct wg_count_book *book, struct wg_catalog_module *module,
                       const struct wg_counts_event *event);

/* Fills the empty profile, which borrows from the arena of `stacks`. */
void wg_count_book_resolve(struct wg_count_book *book, struct wg_catalog *catalog,
                           struct wg_stacks *stacks, uint64_t missing_launches,
                           struct wg_profile *out);
