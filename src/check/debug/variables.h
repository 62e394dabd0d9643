/* The names that a frame can see. Values may point into `arena`. */
#pragma once

#include "check/debug/value.h"

enum wg_variable_group {
    WG_GROUP_ARGUMENTS,
    WG_GROUP_LOCALS,
    WG_GROUP_GLOBALS,
    WG_GROUP_REGISTERS,
    WG_GROUP_BUILTINS,
};

struct wg_variable {
    const char *name;
    struct wg_value value;
};

typedef WG_ARRAY(struct wg_variable) wg_variables;

/* Adds them, those of inner scopes first. */
void wg_variables_list(const struct wg_view_frame *view, enum wg_variable_group group,
                       struct wg_arena *arena, wg_variables *out);

enum wg_status wg_variables_find(const struct wg_view_frame *view, const char *name,
                                 struct wg_arena *arena, struct wg_error *err,
                                 struct wg_value *out);

/* NULL if there is none. */
const struct wg_type *wg_variables_find_type(const struct wg_view_frame *view, const char *name);
