/* The debugger's half in the program's process. */
#pragma once

#include "check/findings.h"
#include "cpu/engine.h"

/* Before the first kernel. It does nothing unless `warpglass debug` started the program. */
void wg_debugger_attach(struct wg_engine *engine, struct wg_findings *findings);
