/*
 * Turns the messages of a run's processes into its report, and prints findings as they settle.
 * Processes go by the numbers that it gives them, from 1.
 */
#pragma once

#include "events/wire.h"
#include "launch/launch.h"
#include "launch/status_line.h"

struct wg_collector;

/* Borrows both. */
struct wg_collector *wg_collector_create(struct wg_report *report,
                                         const struct wg_run_request *request);
void wg_collector_destroy(struct wg_collector *collector);

/* Returns the process's number. */
uint32_t wg_collector_greet(struct wg_collector *collector, const struct wg_hello *hello);

/* Takes any later message, and returns its answer. */
uint32_t wg_collector_take(struct wg_collector *collector, uint32_t process,
                           const struct wg_message *message);

const struct wg_kernel_progress *wg_collector_progress(const struct wg_collector *collector);

/* The process has hung up, so its findings will not settle. */
void wg_collector_part(struct wg_collector *collector, uint32_t process);

/* Notes that we will hear no more from some process that may run on: the report is incomplete. */
void wg_collector_miss(struct wg_collector *collector, const char *reason);

#define WG_OUTLIVED "it outlived the program"

/* Prints what has waited too long to settle. Returns milliseconds until more is due, or -1. */
int wg_collector_print_overdue(struct wg_collector *collector);

/* Has the report so far saved, if it has grown. The launcher may be killed before it can finish. */
void wg_collector_save(struct wg_collector *collector, uint64_t launches);

/* Completes the report with what the processes counted, and prints its summary. */
void wg_collector_finish(struct wg_collector *collector, const struct wg_shared_page *page);
