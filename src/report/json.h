/* A report as JSON; docs/reports.md describes it. */
#pragma once

#include "base/text.h"
#include "report/report.h"

void wg_report_json(const struct wg_report *report, struct wg_text *out);
