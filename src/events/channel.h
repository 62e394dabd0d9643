/*
 * A process's line to the launcher. Any thread may call these, before main or after it. The line
 * opens on first use, and again after a fork or if the program closed it. With no launcher,
 * findings and stops go to standard error as one plain line each.
 */
#pragma once

#include "events/counts.h"
#include "events/event.h"
#include "events/settings.h"

/* The variable that has the invitation. The library for a GPU defines its own. */
extern const char wg_channel_variable[];

/* With no launcher: every check, on all cores. */
const struct wg_settings *wg_channel_settings(void);

/* The process has begun to use CUDA. Gives the checks that it is to run. */
unsigned wg_channel_begin(void);

void wg_channel_send_module(const struct wg_module_event *module);

/* When the last finding of a launch settles, all are printed before this returns; leaks, later. */
void wg_channel_send_finding(const struct wg_finding_event *finding);

/* Has the summary say that an error kept this process from looking for leaks. */
void wg_channel_skip_leaks(void);

/* Whether leaks at the exit may only follow from an error. If so, it does that. */
bool wg_channel_skips_leaks(bool has_faulted, bool has_failed_call, int exit_status);

/* Lists a kernel, by its mangled name, as unchecked; or with no kernel, `what`. */
void wg_channel_send_unchecked(const struct wg_unchecked_event *unchecked);

void wg_channel_send_timings(const struct wg_timings_event *timings);
void wg_channel_send_counts(const struct wg_counts_event *counts);
void wg_channel_send_progress(const struct wg_progress_event *progress);

/* Has the summary say that the race check ran out of memory in a launch. */
void wg_channel_skip_races(void);

/* What the run's processes share with the launcher; NULL without one. */
struct wg_shared_page *wg_channel_page(void);

/* Cheap enough for every launch, and not lost in a crash. */
void wg_channel_count_launches(uint64_t count);

/*
 * Whether -k selects the kernel, of a module that was sent. If not, it is listed as unchecked.
 * With -k this waits for the launcher, so ask once a kernel.
 */
bool wg_channel_is_checked(uint32_t module, const char *kernel);

/* The same for a kernel that may never run, and so is not listed. */
bool wg_channel_is_selected(uint32_t module, const char *kernel);

/* Opens another line, to whoever of this user listens under the token. -1 if nobody does. */
int wg_channel_dial(uint64_t token);

/* For a copy of a process that replays what the original has told, or will. */
void wg_channel_fall_silent(void);

/* Flushes the program's standard output, tells the launcher and ends this process. */
_Noreturn void wg_channel_stop(const struct wg_stop_event *stop);
