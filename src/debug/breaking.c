/* The commands for breakpoints and watches. */
#include "debug/commands.h"
#include "report/source.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

static bool is_number(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

/* No place is the picked frame's line, and +N or -N counts from there. */
static enum wg_status resolve_offset(struct wg_console *console, struct wg_error *err,
                                     const char **place)
{
    if (**place && !(strchr("+-", **place) && is_number(*place + 1)))
        return WG_OK;
    WG_TRY(wg_console_ask(console, WG_WORDS("frames"), err));
    size_t row = 1 + WG_FRAME_WORDS * strtoul(console->frame, NULL, 10);
    int64_t line = (uint32_t)wg_talk_number(&console->answer, row + WG_WORD_LINE);
    int64_t offset = WG_MIN(strtoll(*place, NULL, 10), INT32_MAX);
    *place = wg_arena_printf(&console->arena, "%" PRId64, line ? WG_MAX(line + offset, 0) : 0);
    return WG_OK;
}

/* A line alone is one of the file that was last shown, if any was. */
static enum wg_status complete_place(struct wg_console *console, struct wg_error *err,
                                     const char **place)
{
    WG_TRY(resolve_offset(console, err, place));
    const char *colon = strrchr(*place, ':'), *line = colon ? colon + 1 : *place;
    bool is_line = !line[strspn(line, "0123456789")];
    if (is_line && (!strtoul(line, NULL, 10) || colon == *place))
        return wg_fail(err, WG_USAGE, "break needs FILE:LINE, a line or a function");
    if (!is_line && strchr(*place, '.'))
        return wg_fail(
            err, WG_USAGE,
            "break needs FILE:LINE, or a function with no file; a condition follows `if`");
    if (is_line && !colon && console->file.length)
        *place = wg_arena_printf(&console->arena, "%s:%s", wg_source_short_path(console->file.data),
                                 line);
    return WG_OK;
}

static const char *find_condition(const char *text)
{
    for (const char *at = text; (at = strstr(at, "if")); at++)
        if ((at == text || isspace((unsigned char)at[-1])) && (!at[2] || strchr(" \t(", at[2])))
            return at;
    return strchr(text, '\0');
}

static void warn_of_blocks_ahead(struct wg_console *console)
{
    struct wg_error ignored;
    if (console->has_warned_of_blocks ||
        wg_console_ask(console, WG_WORDS("ahead"), &ignored) != WG_OK ||
        !wg_talk_number(&console->answer, 1))
        return;
    wg_say("Later blocks have run ahead on other cores, and may be past it. With -j 1 none does.");
    console->has_warned_of_blocks = true;
}

enum wg_status wg_command_break(struct wg_console *console, const struct wg_order *order)
{
    const char *keyword = find_condition(order->text), *end = keyword;
    while (end > order->text && isspace((unsigned char)end[-1]))
        end--;
    struct wg_point wanted = {
        .place = wg_arena_strndup(&console->arena, order->text, (size_t)(end - order->text)),
        .condition = *keyword ? keyword + 2 + strspn(keyword + 2, " \t") : "",
        .is_temporary = strcmp(order->name, "tbreak") == 0,
    };
    if (*keyword && !*wanted.condition)
        return wg_fail(order->err, WG_USAGE, "a condition must follow `if`");
    struct wg_point *point;
    WG_TRY(complete_place(console, order->err, &wanted.place));
    WG_TRY(wg_points_add(&console->session->points, wanted, order->err, &point));
    wg_session_send_points(console->session);
    const char *kind = point->is_temporary ? "Temporary breakpoint" : "Breakpoint";
    if (point->line)
        wg_say("%s %u at %s:%u", kind, point->id, wg_source_short_path(point->file), point->line);
    else
        wg_say("%s %u at %s%s", kind, point->id, point->place,
               point->file || console->session->state != WG_STOPPED
                   ? ""
                   : ", which is not in this kernel");
    if (point->file)
        warn_of_blocks_ahead(console);
    return WG_OK;
}

enum wg_status wg_command_watch(struct wg_console *console, const struct wg_order *order)
{
    struct wg_point *point;
    if (console->session->state == WG_IDLE)
        return wg_fail(order->err, WG_USAGE, "a watch needs a stopped kernel; use start first");
    if (*find_condition(order->text))
        return wg_fail(order->err, WG_UNSUPPORTED, "a watch cannot have a condition");
    WG_TRY(wg_session_watch(console->session, console->frame, order->text, order->err, &point));
    wg_say("Watch %u: %s", point->id, point->place);
    warn_of_blocks_ahead(console);
    return WG_OK;
}

/* Moves `text` past the number. */
static enum wg_status take_point(struct wg_console *console, const char **text,
                                 struct wg_error *err, struct wg_point **out)
{
    char *end;
    *out = wg_points_find(&console->session->points, strtoull(*text, &end, 10));
    if (!*out || !strchr(" \t", *end))
        return wg_fail(err, WG_NOT_FOUND,
                       "there is no breakpoint or watch '%.*s'; see info breakpoints",
                       (int)strcspn(*text, " "), *text);
    *text = end + strspn(end, " \t");
    return WG_OK;
}

static void change_point(struct wg_points *points, struct wg_point *point, const char *how)
{
    if (strcmp(how, "delete") == 0)
        wg_points_remove(points, point);
    else
        point->is_disabled = strcmp(how, "disable") == 0;
}

/* Moves `text` past FIRST-LAST, and is false if that is not there. */
static bool change_range(struct wg_points *points, const char **text, const char *how)
{
    char *end;
    uint64_t first = strtoull(*text, &end, 10);
    if (end == *text || *end != '-' || !isdigit((unsigned char)end[1]))
        return false;
    uint64_t last = strtoull(end + 1, &end, 10);
    for (size_t i = points->list.count; i-- > 0;)
        if (points->list.items[i].id >= first && points->list.items[i].id <= last)
            change_point(points, &points->list.items[i], how);
    *text = end + strspn(end, " \t");
    return true;
}

enum wg_status wg_command_change_points(struct wg_console *console, const struct wg_order *order)
{
    struct wg_points *points = &console->session->points;
    for (size_t i = *order->text ? 0 : points->list.count; i-- > 0;)
        change_point(points, &points->list.items[i], order->name);
    for (const char *text = order->text; *text;) {
        struct wg_point *point;
        if (change_range(points, &text, order->name))
            continue;
        WG_TRY(take_point(console, &text, order->err, &point));
        change_point(points, point, order->name);
    }
    return WG_OK;
}

enum wg_status wg_command_condition(struct wg_console *console, const struct wg_order *order)
{
    const char *text = order->text;
    struct wg_point *point;
    WG_TRY(take_point(console, &text, order->err, &point));
    return wg_points_set_condition(&console->session->points, point, text, order->err);
}

enum wg_status wg_command_ignore(struct wg_console *console, const struct wg_order *order)
{
    const char *text = order->text;
    struct wg_point *point;
    WG_TRY(take_point(console, &text, order->err, &point));
    if (!is_number(text))
        return wg_fail(order->err, WG_USAGE, "ignore needs a count after the number");
    point->ignored = strtoull(text, NULL, 10);
    return WG_OK;
}

enum wg_status wg_command_list_points(struct wg_console *console, const struct wg_order *order)
{
    (void)order;
    const struct wg_points *points = &console->session->points;
    if (!points->list.count)
        wg_say("No breakpoints or watches.");
    for (size_t i = 0; i < points->list.count; i++) {
        const struct wg_point *point = &points->list.items[i];
        bool has_condition = !point->is_watch && *point->condition;
        wg_say("%-3u %-6s %s%s%s  (%s%" PRIu64 " hit%s)", point->id,
               point->is_watch       ? "watch"
               : point->is_temporary ? "tbreak"
                                     : "break",
               point->place, has_condition ? " if " : "", has_condition ? point->condition : "",
               point->is_disabled ? "disabled, " : "", point->hits, wg_plural(point->hits));
    }
    return WG_OK;
}
