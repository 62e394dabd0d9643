/* From the raw traces that a process sends to the stacks that people read. */
#pragma once

#include "launch/catalog.h"
#include "launch/host_lines.h"
#include "report/finding.h"

/* Zero but for `arena`, which holds the stacks and all that they point to. */
struct wg_stacks {
    bool hears_driver; /* so host stacks may begin inside the runtime */
    struct wg_arena *arena;
    struct wg_host_lines host_lines;
    struct wg_map sources_by_path, names_by_symbol;
};

void wg_stacks_clear(struct wg_stacks *stacks);

/* `module` is the trace's, or NULL. `kernel` is the symbol of the one that it launches, or "". */
struct wg_stack wg_stacks_resolve(struct wg_stacks *stacks, const struct wg_trace *trace,
                                  struct wg_catalog_module *module, const char *kernel);

/* The brief name of a function or variable. */
const char *wg_stacks_name(struct wg_stacks *stacks, const char *symbol);

/* The runtime's function that the program called, if the trace begins in one; else NULL. */
const char *wg_stacks_runtime_caller(struct wg_stacks *stacks, const struct wg_trace *trace);
