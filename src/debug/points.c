#include "debug/points.h"

#include "check/debug/expression.h"

#include <stdlib.h>

void wg_points_clear(struct wg_points *points)
{
    free(points->list.items);
    wg_arena_clear(&points->arena);
    *points = (struct wg_points){0};
}

enum wg_status wg_points_set_condition(struct wg_points *points, struct wg_point *point,
                                       const char *condition, struct wg_error *err)
{
    const struct wg_expression *tree;
    if (point->is_watch)
        return wg_fail(err, WG_UNSUPPORTED, "a watch cannot have a condition");
    if (*condition)
        WG_TRY(wg_expression_parse(condition, &points->arena, err, &tree));
    point->condition = wg_arena_strdup(&points->arena, condition);
    return WG_OK;
}

enum wg_status wg_points_add(struct wg_points *points, struct wg_point point, struct wg_error *err,
                             struct wg_point **out)
{
    if (point.is_watch)
        point.condition = wg_arena_strdup(&points->arena, point.condition);
    else
        WG_TRY(wg_points_set_condition(points, &point, point.condition, err));
    point.id = ++points->last_id;
    point.place = wg_arena_strdup(&points->arena, point.place);
    WG_PUSH(&points->list, point);
    *out = &points->list.items[points->list.count - 1];
    return WG_OK;
}

void wg_points_add_entry(struct wg_points *points)
{
    WG_PUSH(&points->list,
            (struct wg_point){++points->last_id, WG_ANY_KERNEL, "", .is_temporary = true});
}

struct wg_point *wg_points_find(const struct wg_points *points, uint64_t id)
{
    for (size_t i = 0; i < points->list.count; i++)
        if (points->list.items[i].id == id)
            return &points->list.items[i];
    return NULL;
}

void wg_points_remove(struct wg_points *points, struct wg_point *point)
{
    for (points->list.count--; point < points->list.items + points->list.count; point++)
        point[0] = point[1];
}

void wg_points_restart(struct wg_points *points)
{
    for (size_t i = points->list.count; i-- > 0;) {
        points->list.items[i].hits = 0;
        if (points->list.items[i].is_watch)
            wg_points_remove(points, &points->list.items[i]);
    }
}

bool wg_points_hit(struct wg_points *points, uint64_t id, bool may_ignore)
{
    struct wg_point *point = wg_points_find(points, id);
    if (!point || point->is_disabled)
        return false;
    point->hits++;
    if (point->ignored && may_ignore) {
        point->ignored--;
        return false;
    }
    if (point->is_temporary)
        wg_points_remove(points, point);
    return true;
}

void wg_points_tell(const struct wg_points *points, struct wg_talk *out)
{
    wg_talk_add(out, "points");
    for (size_t i = 0; i < points->list.count; i++) {
        const struct wg_point *point = &points->list.items[i];
        if (point->is_disabled)
            continue;
        wg_talk_add(out, "%u", point->id);
        wg_talk_add(out, "%s", point->is_watch ? "" : point->place);
        wg_talk_add(out, "%s", point->condition);
    }
}
