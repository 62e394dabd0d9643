/* Each checker is an observer that adds to the findings. check/checks.c says which are on. */
#pragma once

#include "check/findings.h"

struct wg_observer wg_memory_checker(struct wg_findings *findings);
struct wg_observer wg_leak_checker(struct wg_findings *findings);
struct wg_observer wg_api_checker(struct wg_findings *findings);
struct wg_observer wg_init_checker(struct wg_findings *findings);
struct wg_observer wg_race_checker(struct wg_findings *findings);
struct wg_observer wg_printf_checker(struct wg_findings *findings);
struct wg_observer wg_halt_checker(struct wg_findings *findings);
struct wg_observer wg_sync_checker(struct wg_findings *findings);
struct wg_observer wg_hang_checker(struct wg_findings *findings);
struct wg_observer wg_host_access_checker(struct wg_findings *findings);

/* It finds nothing, but has the engine count, and passes the counts on. */
struct wg_observer wg_profile_observer(void);
