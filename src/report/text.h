/* Findings and reports as text for people. */
#pragma once

#include "report/printer.h"
#include "report/report.h"

void wg_print_cause(struct wg_printer *printer, const struct wg_cause *cause);
void wg_print_stop(struct wg_printer *printer, const struct wg_stop *stop);

/* "2 errors" */
void wg_print_count(struct wg_printer *printer, size_t count, enum wg_severity severity);

/* "2 errors and 1 warning" */
void wg_print_tally(struct wg_printer *printer, const struct wg_report *report);

/* Each line of a summary starts "warpglass: ". That of `lint` says "in SCOPE". */
void wg_print_summary(struct wg_printer *printer, const struct wg_report *report);
void wg_print_lint_summary(struct wg_printer *printer, const struct wg_report *report,
                           const char *scope);

/* The causes that are not excused, and the summary. The first also gives the stops. */
void wg_print_report(struct wg_printer *printer, const struct wg_report *report);
void wg_print_lint(struct wg_printer *printer, const struct wg_report *report, const char *scope);

/* All of a run, without colour. */
void wg_report_text(const struct wg_report *report, struct wg_text *out);
