/*
 * The modules that a run's processes loaded. Each is kept once, however many processes sent it,
 * and is read only when a finding or -k asks about it. Zero is the empty catalog.
 */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "events/event.h"
#include "program/source_map.h"
#include "report/finding.h"

struct wg_catalog {
    WG_ARRAY(struct wg_catalog_module *) modules;
    WG_ARRAY(struct wg_catalog_file *) files;
    struct wg_map modules_by_content, files_by_path;
    struct wg_arena arena;
};

void wg_catalog_clear(struct wg_catalog *catalog);

struct wg_catalog_module *wg_catalog_add(struct wg_catalog *catalog,
                                         const struct wg_module_event *event);

/* As it was sent, without its id. */
struct wg_module_event wg_catalog_origin(const struct wg_catalog_module *module);

/* In all of these, `module` may be NULL or unreadable: they then say what they can without it. */
struct wg_source_stack wg_catalog_source(struct wg_catalog_module *module, uint64_t ptx_line);

/* The function that holds the line, or NULL. */
const struct wg_ptx_function *wg_catalog_function(struct wg_catalog_module *module,
                                                  uint64_t ptx_line);

/* What `kernel`, a symbol, would run on the GPU for a line of PTX. It lives as long as `arena`. */
struct wg_machine_place wg_catalog_sass(struct wg_catalog *catalog,
                                        struct wg_catalog_module *module, const char *kernel,
                                        uint64_t ptx_line, struct wg_arena *arena);

/* As `warpglass list` gives it. It lives as long as the catalog. */
const char *wg_catalog_kernel_name(struct wg_catalog *catalog, struct wg_catalog_module *module,
                                   const char *symbol);

/* Whether `-k text` selects the kernel. */
bool wg_catalog_kernel_matches(struct wg_catalog *catalog, struct wg_catalog_module *module,
                               const char *symbol, const char *text);

/* Finds out whether the sources of the host's frames are newer than their objects. */
void wg_catalog_date_sources(struct wg_catalog *catalog, struct wg_stack stack);
