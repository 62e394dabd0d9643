/* The user's breakpoints and watches, which outlast a run. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "events/talk.h"

struct wg_point {
    uint32_t id;
    const char *place;     /* as the user gave it; for a watch, the expression */
    const char *condition; /* "" if it has none; for a watch, where the process found it */
    bool is_watch, is_temporary, is_disabled;
    uint64_t hits, ignored; /* the latter is how many more to pass */
    const char *file;       /* NULL until a kernel has code for it; "" without line information */
    uint32_t line;
};

/* Zero has none. */
struct wg_points {
    WG_ARRAY(struct wg_point) list;
    uint32_t last_id;
    struct wg_arena arena;
};

void wg_points_clear(struct wg_points *points);

/* Fails for a condition that is no expression. `out` holds until the list next changes. */
enum wg_status wg_points_add(struct wg_points *points, struct wg_point point, struct wg_error *err,
                             struct wg_point **out);
enum wg_status wg_points_set_condition(struct wg_points *points, struct wg_point *point,
                                       const char *condition, struct wg_error *err);

/* A temporary breakpoint at whichever kernel runs first. */
void wg_points_add_entry(struct wg_points *points);

/* NULL if there is none. */
struct wg_point *wg_points_find(const struct wg_points *points, uint64_t id);
void wg_points_remove(struct wg_points *points, struct wg_point *point);

/* For a new run, which has other addresses. */
void wg_points_restart(struct wg_points *points);

/* Counts a hit of the point, if there is one, and gives whether to stop for it. */
bool wg_points_hit(struct wg_points *points, uint64_t id, bool may_ignore);

/* Makes the request "points". */
void wg_points_tell(const struct wg_points *points, struct wg_talk *out);
