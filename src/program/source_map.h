/* From a line of PTX to the source that it came from. */
#pragma once

#include "program/loadable.h"

struct wg_source_frame {
    const char *file;      /* NULL without line information */
    uint32_t line, column; /* each is 0 if unknown */
    const char *function;  /* mangled; NULL for an inlined function that is not named */
};

/* Innermost first. All but the last were inlined; the last is in the enclosing PTX function. */
struct wg_source_stack {
    const struct wg_source_frame *frames;
    size_t count;
};

struct wg_ptx_function;
struct wg_ptx_module;
struct wg_source_map;

/* Borrows `loadable`. Not thread-safe. */
enum wg_status wg_source_map_create(const struct wg_loadable *loadable, struct wg_error *err,
                                    struct wg_source_map **out);
void wg_source_map_destroy(struct wg_source_map *map);

/* The loadable's PTX, parsed. */
struct wg_ptx_module *wg_source_map_module(const struct wg_source_map *map);

/* The function that holds the line, with its body parsed; NULL if there is none. */
const struct wg_ptx_function *wg_source_map_function(struct wg_source_map *map, uint32_t ptx_line);

/* `ptx_line` counts from 1. Empty outside a function. The frames live as long as the map. */
struct wg_source_stack wg_source_map_find(struct wg_source_map *map, uint32_t ptx_line);
