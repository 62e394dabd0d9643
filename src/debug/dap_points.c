/* The adapter's requests for breakpoints. Each replaces all of its kind, or all of one file. */
#include "debug/dap_state.h"

#include <stdlib.h>

json_t *wg_dap_breakpoint(const struct wg_adapter *adapter, const struct wg_point *point)
{
    json_t *breakpoint = json_pack("{sI sb}", "id", (json_int_t)point->id, "verified",
                                   point->is_watch || point->file);
    if (point->line)
        json_object_set_new(breakpoint, "line",
                            json_integer((json_int_t)point->line - 1 + adapter->first_line));
    else if (!point->is_watch && !point->file)
        json_object_set_new(breakpoint, "message",
                            json_string("No kernel with this code has been launched yet."));
    return breakpoint;
}

/* The text before a line's number; NULL for a function. */
static const char *end_of_file(const struct wg_point *point)
{
    const char *colon = strrchr(point->place, ':');
    return colon && !colon[1 + strspn(colon + 1, "0123456789")] ? colon : NULL;
}

/* Watches; or the breakpoints of the file, or with none those of functions. */
static void remove_points(struct wg_points *points, bool are_watches, const char *file)
{
    for (size_t i = points->list.count; i-- > 0;) {
        struct wg_point *point = &points->list.items[i];
        const char *end = end_of_file(point);
        bool is_alike =
            file ? end && wg_view_is((struct wg_view){point->place, (size_t)(end - point->place)},
                                     file)
                 : !end;
        if (point->is_watch == are_watches && (are_watches || is_alike) && !point->is_temporary)
            wg_points_remove(points, point);
    }
}

static json_t *outcome(struct wg_adapter *adapter, enum wg_status status,
                       const struct wg_point *point, const struct wg_error *err)
{
    if (status != WG_OK)
        return json_pack("{sb so}", "verified", false, "message",
                         wg_dap_text(wg_view_of(err->message)));
    /* The response tells where it is placed, so no event is to. */
    void (*placed)(void *, const struct wg_point *) = adapter->session->placed;
    adapter->session->placed = NULL;
    wg_session_send_points(adapter->session);
    adapter->session->placed = placed;
    return wg_dap_breakpoint(adapter, point);
}

static json_t *set_all(struct wg_adapter *adapter, const json_t *arguments, const char *file)
{
    json_t *results = json_array(), *wanted;
    size_t i;
    remove_points(&adapter->session->points, false, file);
    json_array_foreach(json_object_get(arguments, "breakpoints"), i, wanted)
    {
        json_int_t line = json_integer_value(json_object_get(wanted, "line")) % INT32_MAX + 1 -
                          adapter->first_line;
        uint64_t first_hit = strtoull(wg_dap_string(wanted, "hitCondition"), NULL, 10);
        struct wg_point *added = NULL,
                        point = {
                            .place = file ? wg_arena_printf(&adapter->arena, "%s:%lld", file,
                                                            WG_MAX(line, 1))
                                          : wg_dap_string(wanted, "name"),
                            .condition = wg_dap_string(wanted, "condition"),
                            .ignored = first_hit ? first_hit - 1 : 0,
                        };
        struct wg_error err;
        enum wg_status status = *point.place
                                    ? wg_points_add(&adapter->session->points, point, &err, &added)
                                    : wg_fail(&err, WG_USAGE, "a breakpoint needs a name");
        json_array_append_new(results, outcome(adapter, status, added, &err));
    }
    return json_pack("{so}", "breakpoints", results);
}

enum wg_status wg_dap_set_breakpoints(struct wg_adapter *adapter, const json_t *arguments,
                                      struct wg_error *err, json_t **body)
{
    const char *file = wg_dap_string(json_object_get(arguments, "source"), "path");
    if (!*file)
        return wg_fail(err, WG_USAGE, "the source has no path");
    *body = set_all(adapter, arguments, file);
    return WG_OK;
}

enum wg_status wg_dap_set_function_breakpoints(struct wg_adapter *adapter, const json_t *arguments,
                                               struct wg_error *err, json_t **body)
{
    (void)err;
    *body = set_all(adapter, arguments, NULL);
    return WG_OK;
}

/* A dataId is where the process found the value, a newline, and the expression. */
enum wg_status wg_dap_data_breakpoint_info(struct wg_adapter *adapter, const json_t *arguments,
                                           struct wg_error *err, json_t **body)
{
    const struct wg_dap_reference *whole = wg_dap_find_reference(adapter, arguments);
    const char *text = wg_dap_string(arguments, "name");
    if (whole && strcmp(whole->request, "parts") == 0)
        text = wg_arena_printf(&adapter->arena, "(%s)%s%s", whole->text, *text == '[' ? "" : ".",
                               text);
    const char *frame = whole ? whole->frame : wg_dap_frame(adapter, arguments);
    if (wg_session_ask(adapter->session, WG_WORDS("locate", frame, text), err, &adapter->answer) !=
        WG_OK)
        *body =
            json_pack("{sn so}", "dataId", "description", wg_dap_text(wg_view_of(err->message)));
    else
        *body = json_pack("{ss++ ss s[s]}", "dataId", wg_talk_word(&adapter->answer, 1), "\n", text,
                          "description", text, "accessTypes", "write");
    return WG_OK;
}

enum wg_status wg_dap_set_data_breakpoints(struct wg_adapter *adapter, const json_t *arguments,
                                           struct wg_error *err, json_t **body)
{
    json_t *results = json_array(), *wanted;
    size_t i;
    remove_points(&adapter->session->points, true, NULL);
    json_array_foreach(json_object_get(arguments, "breakpoints"), i, wanted)
    {
        const char *id = wg_dap_string(wanted, "dataId"), *newline = strchr(id, '\n');
        struct wg_point *added = NULL, point = {.place = newline ? newline + 1 : "",
                                                .condition = id,
                                                .is_watch = true};
        enum wg_status status = newline
                                    ? wg_points_add(&adapter->session->points, point, err, &added)
                                    : wg_fail(err, WG_USAGE, "that dataId is not one of ours");
        json_array_append_new(results, outcome(adapter, status, added, err));
    }
    *body = json_pack("{so}", "breakpoints", results);
    return WG_OK;
}
