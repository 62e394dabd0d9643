/* Turns the records of one cause into the events that the checkers know from the CPU. */
#pragma once

#include "gpu/contexts.h"

struct wg_testimony;

/* Take the lock for all of these. NULL if the record makes no sense. */
struct wg_testimony *wg_testimony_create(const struct wg_record *record, uint64_t finished_through);

/* Takes the record instead, if it is of a lower thread in the same launch. */
void wg_testimony_improve(struct wg_testimony *testimony, const struct wg_record *record);

/* Into the order in which one warp after another would have met them. */
int wg_testimony_compare(const struct wg_testimony *a, const struct wg_testimony *b);

/* Announces what is new of it. False for a printf, which is mostly no finding. */
bool wg_testimony_tell(struct wg_testimony *testimony, const struct wg_cause_slot *slots);

/* Its launch is over, for all that we know. */
void wg_testimony_settle(struct wg_testimony *testimony);
