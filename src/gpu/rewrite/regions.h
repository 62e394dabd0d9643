/*
 * A region is a run of instructions whose accesses are all tested at its start, with one branch.
 * If they pass, the run is the original's, so its loads overlap as they did. If not, a second copy
 * runs, which judges each access by itself and skips the bad ones.
 */
#pragma once

#include "gpu/rewrite/values.h"

struct wg_regions;

struct wg_regions *wg_regions_create(struct wg_writer *writer);
void wg_regions_destroy(struct wg_regions *regions);

/* Then all lanes must take the same copy. */
bool wg_needs_whole_warp(const struct wg_ptx_instruction *instruction);

/* Whether the instruction may be written twice. Barriers, calls and jumps may not. */
bool wg_region_can_hold(const struct wg_ptx_instruction *instruction);

/* The next such instruction; it may be written only later. `is_tested`: its accesses surely fit. */
void wg_regions_add(struct wg_regions *regions, const struct wg_ptx_instruction *instruction,
                    bool is_tested);

/* Writes all that it has taken. */
void wg_regions_flush(struct wg_regions *regions);
