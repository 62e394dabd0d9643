/* A profile as text. `report` is that of its run. */
#pragma once

#include "inspect/answer.h"
#include "report/profile/profile.h"
#include "report/timeline.h"

/* From a GPU. The timeline is sorted. */
void wg_tabulate_times(const struct wg_timeline *timeline, const struct wg_report *report,
                       struct wg_answer *answer);

/* From the CPU. Unless `is_whole`, each list is cut to what suits a terminal. */
void wg_tabulate_counts(const struct wg_profile *profile, const struct wg_report *report,
                        bool is_whole, struct wg_answer *answer);
