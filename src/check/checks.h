/* The checkers of a process. They turn what they observe into findings for the launcher. */
#pragma once

#include "device/observer.h"

struct wg_checks;

/* `enabled` is a set of enum wg_check. Asserts, hangs and host accesses are always reported. */
struct wg_checks *wg_checks_create(unsigned enabled);

/* All the checkers, for the runtime's own events and for the launches that are checked. */
const struct wg_observers *wg_checks_observers(const struct wg_checks *checks);

/* Only those that are always on, for a launch that -k leaves out. */
const struct wg_observers *wg_checks_least_observers(const struct wg_checks *checks);

struct wg_findings *wg_checks_findings(const struct wg_checks *checks);
