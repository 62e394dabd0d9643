/* The commands that show values. */
#include "base/spelling.h"
#include "debug/commands.h"
#include "report/source.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    WARP_WORDS = 7
};

/* Puts in the text of the values that $ and $N stand for. */
static enum wg_status expand_history(struct wg_console *console, const struct wg_order *order,
                                     struct wg_text *out)
{
    for (const char *at = order->text; *at;) {
        char *end = (char *)at + 1;
        size_t number =
            isdigit((unsigned char)*end) ? strtoul(end, &end, 10) : console->history.count;
        if (*at != '$' || isalpha((unsigned char)*end)) {
            wg_text_append(out, at++, 1);
            continue;
        }
        const char *value =
            number - 1 < console->history.count ? console->history.items[number - 1] : NULL;
        if (!value || strchr("{<", *value))
            return wg_fail(order->err, WG_NOT_FOUND,
                           "%.*s is no number or pointer that was printed", (int)(end - at), at);
        /* Without the character or string that may follow it. */
        wg_text_printf(out, "(%.*s)", (int)strcspn(value, "'\""), value);
        at = end;
    }
    return out->length ? WG_OK
                       : wg_fail(order->err, WG_USAGE, "%s needs an expression", order->name);
}

static enum wg_status ask_about(struct wg_console *console, const char *request,
                                const struct wg_order *order)
{
    const char *format = order->format;
    if (strcmp(request, "examine") != 0 && *format && (format[1] || !strchr("xduotcf", *format)))
        return wg_fail(order->err, WG_USAGE, "the format is one of x, d, u, o, t, c and f");
    struct wg_text text = {0};
    enum wg_status status = expand_history(console, order, &text);
    if (status == WG_OK)
        status = wg_console_ask(console, WG_WORDS(request, console->frame, text.data, format),
                                order->err);
    wg_text_clear(&text);
    return status;
}

static void show_and_keep_value(struct wg_console *console, const char *lead)
{
    const char *value = wg_talk_word(&console->answer, 1 + WG_WORD_VALUE);
    WG_PUSH(&console->history, wg_arena_strdup(&console->arena, value));
    wg_say("%s$%zu = %s", lead, console->history.count, value);
}

enum wg_status wg_command_print(struct wg_console *console, const struct wg_order *order)
{
    WG_TRY(ask_about(console, "evaluate", order));
    if (strcmp(order->name, "whatis") == 0)
        wg_say("type = %s", wg_talk_word(&console->answer, 1 + WG_WORD_TYPE));
    else
        show_and_keep_value(console, "");
    return WG_OK;
}

void wg_console_show_result(struct wg_console *console, const char *function)
{
    struct wg_error ignored;
    if (wg_console_ask(console, WG_WORDS("returned", "0", function), &ignored) == WG_OK &&
        console->answer.starts.count > 1)
        show_and_keep_value(console, "Value returned is ");
}

enum wg_status wg_command_define_type(struct wg_console *console, const struct wg_order *order)
{
    WG_TRY(ask_about(console, "define", order));
    wg_say("type = %s", wg_talk_word(&console->answer, 1));
    return WG_OK;
}

enum wg_status wg_command_examine(struct wg_console *console, const struct wg_order *order)
{
    WG_TRY(ask_about(console, "examine", order));
    for (size_t i = 1; i < console->answer.starts.count; i++)
        wg_say("%s", wg_talk_word(&console->answer, i));
    return WG_OK;
}

enum wg_status wg_command_lanes(struct wg_console *console, const struct wg_order *order)
{
    WG_TRY(ask_about(console, "lanes", order));
    const struct wg_talk *rows = &console->answer;
    const char *focus = wg_talk_word(&console->session->stop, WG_WORD_THREAD);
    wg_say("  lane  thread      %s", order->text);
    for (size_t row = 1; row < rows->starts.count; row += WG_LANE_WORDS) {
        const char *thread = wg_talk_word(rows, row + WG_WORD_LANE_THREAD);
        const char *state = wg_talk_word(rows, row + WG_WORD_LANE_STATE);
        const char *value = wg_talk_word(rows, row + WG_WORD_LANE_VALUE);
        wg_say("%c %4s  %-11s %s%s%s%s%s", strcmp(thread, focus) == 0 ? '*' : ' ',
               wg_talk_word(rows, row), thread, value, *state && *value ? "  " : "",
               *state ? "(inactive: " : "",
               strcmp(state, "active") == 0 ? "on another path" : state, *state ? ")" : "");
    }
    return WG_OK;
}

static enum wg_status show_warps(struct wg_console *console, const struct wg_order *order)
{
    WG_TRY(wg_console_ask(console, WG_WORDS("warps"), order->err));
    const struct wg_talk *rows = &console->answer;
    wg_say("  warp  from thread  lanes       state");
    for (size_t row = 1; row < rows->starts.count; row += WARP_WORDS) {
        const char *file = wg_talk_word(rows, row + 4);
        wg_say("%c %4s  %-11s  %s  %s%s%s%s%s", wg_talk_number(rows, row + 6) ? '*' : ' ',
               wg_talk_word(rows, row), wg_talk_word(rows, row + 1), wg_talk_word(rows, row + 2),
               wg_talk_word(rows, row + 3), *file ? ", " : "", wg_source_short_path(file),
               *file ? ":" : "", *file ? wg_talk_word(rows, row + 5) : "");
    }
    return WG_OK;
}

static bool frame_has_dwarf(struct wg_console *console)
{
    struct wg_error ignored;
    size_t row = 1 + WG_FRAME_WORDS * strtoul(console->frame, NULL, 10);
    return wg_console_ask(console, WG_WORDS("frames"), &ignored) == WG_OK &&
           wg_talk_number(&console->answer, row + WG_WORD_HAS_DWARF);
}

static enum wg_status show_variables(struct wg_console *console, const struct wg_order *order)
{
    WG_TRY(wg_console_ask(console, WG_WORDS("variables", console->frame, order->name), order->err));
    const struct wg_talk *rows = &console->answer;
    for (size_t row = 1; row < rows->starts.count; row += WG_VALUE_WORDS)
        if (!*order->text ||
            strcmp(order->text + (*order->text == '%'),
                   wg_talk_word(rows, row) + (*wg_talk_word(rows, row) == '%')) == 0)
            wg_say("%s = %s", wg_talk_word(rows, row), wg_talk_word(rows, row + WG_WORD_VALUE));
    if (rows->starts.count == 1)
        wg_say("No %s%s.", order->name,
               strcmp(order->name, "locals") == 0 && !frame_has_dwarf(console)
                   ? " here (without -G, only shared ones show)"
                   : "");
    return WG_OK;
}

enum wg_status wg_command_info(struct wg_console *console, const struct wg_order *order)
{
    static const struct {
        const char *name;
        wg_console_command *show;
    } topics[] = {
        {"locals", show_variables},
        {"args", show_variables},
        {"globals", show_variables},
        {"registers", show_variables},
        {"warps", show_warps},
        {"threads", show_warps},
        {"breakpoints", wg_command_list_points},
        {"watchpoints", wg_command_list_points},
    };
    const char *text = order->text + (wg_starts_with(order->text, "cuda ") ? strlen("cuda ") : 0);
    size_t length = strcspn(text, " ");
    struct wg_guess guess = {.typed = {text, length}};
    for (size_t i = 0; length && i < WG_COUNT(topics); i++) {
        if (strncmp(topics[i].name, text, length) == 0)
            return topics[i].show(console,
                                  &(struct wg_order){topics[i].name, "",
                                                     text + length + strspn(text + length, " "),
                                                     order->err});
        wg_guess_consider(&guess, topics[i].name);
    }
    return wg_fail(order->err, WG_USAGE,
                   "info shows locals, args, globals, registers, warps or breakpoints%s",
                   wg_guess_hint(&guess, "").text);
}
