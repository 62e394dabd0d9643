/* From an address in a host executable or library to its source. Zero is the empty cache. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "events/event.h"
#include "program/source_map.h"

struct wg_host_lines {
    WG_ARRAY(struct wg_host_object *) objects;
    struct wg_map objects_by_path;
    struct wg_arena arena;
};

void wg_host_lines_clear(struct wg_host_lines *lines);

/*
 * One frame at least; without -g it has only a function, and without symbols not even that.
 * The frames live as long as `lines`.
 */
struct wg_source_stack wg_host_lines_find(struct wg_host_lines *lines, struct wg_place place);
