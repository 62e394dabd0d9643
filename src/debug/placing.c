/* The commands that show where a thread is: its frames, its source and its PTX. */
#include "base/file.h"
#include "debug/commands.h"
#include "program/origin.h"
#include "report/source.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    LISTED_LINES = 10,
    LONGEST_ARGUMENT = 40,
    INSTRUCTION_WORDS = 5,
};

struct frame {
    const char *function, *file; /* the latter "" without line information */
    uint32_t line, ptx_line;
};

/* They live as long as the console. */
static enum wg_status ask_frames(struct wg_console *console, struct wg_error *err,
                                 const struct frame **out, size_t *count)
{
    WG_TRY(wg_console_ask(console, WG_WORDS("frames"), err));
    const struct wg_talk *rows = &console->answer;
    *count = rows->starts.count / WG_FRAME_WORDS;
    struct frame *frames = wg_arena_alloc(&console->arena, *count, sizeof *frames);
    for (size_t i = 0, row = 1; i < *count; i++, row += WG_FRAME_WORDS)
        frames[i] = (struct frame){
            wg_arena_strdup(&console->arena, wg_talk_word(rows, row + WG_WORD_FUNCTION)),
            wg_arena_strdup(&console->arena, wg_talk_word(rows, row + WG_WORD_FILE)),
            (uint32_t)wg_talk_number(rows, row + WG_WORD_LINE),
            (uint32_t)wg_talk_number(rows, row + WG_WORD_PTX_LINE),
        };
    *out = frames;
    return *count ? WG_OK : wg_fail(err, WG_NOT_FOUND, "the thread has exited");
}

static size_t picked(const struct wg_console *console)
{
    return strtoul(console->frame, NULL, 10);
}

static void pick(struct wg_console *console, size_t index)
{
    snprintf(console->frame, sizeof console->frame, "%zu", index);
}

void wg_console_pick_own_frame(struct wg_console *console)
{
    struct wg_error ignored;
    const struct frame *frames;
    size_t count, index = 0;
    if (ask_frames(console, &ignored, &frames, &count) != WG_OK)
        return;
    while (index < count && (!*frames[index].file || wg_source_is_library(frames[index].file)))
        index++;
    pick(console, index < count ? index : 0);
}

const char *wg_console_function(struct wg_console *console)
{
    struct wg_error ignored;
    const struct frame *frames;
    size_t count;
    bool is_there =
        ask_frames(console, &ignored, &frames, &count) == WG_OK && picked(console) < count;
    return is_there ? frames[picked(console)].function : "";
}

static void show_frame(struct wg_console *console, const char *lead, const struct frame *frame,
                       size_t index)
{
    struct wg_text text = {0};
    struct wg_error ignored;
    const struct wg_talk *rows = &console->answer;
    const char *number = wg_arena_printf(&console->arena, "%zu", index);
    if (wg_console_ask(console, WG_WORDS("variables", number, "args"), &ignored) == WG_OK) {
        for (size_t row = 1; row < rows->starts.count; row += WG_VALUE_WORDS) {
            const char *value = wg_talk_word(rows, row + WG_WORD_VALUE),
                       *after_cast = strstr(value, ") 0x");
            value = *value == '(' && after_cast ? after_cast + 2 : value;
            wg_text_printf(&text, "%s%s=%s", text.length ? ", " : "", wg_talk_word(rows, row),
                           strlen(value) > LONGEST_ARGUMENT || *value == '{' ? "..." : value);
        }
    }
    if (*frame->file)
        wg_say("%s%s (%s) at %s:%u", lead, frame->function, wg_text_string(&text),
               wg_source_short_path(frame->file), frame->line);
    else
        wg_say("%s%s (%s) at line %u of the PTX", lead, frame->function, wg_text_string(&text),
               frame->ptx_line);
    wg_text_clear(&text);
}

static bool show_line(const char *file, uint32_t line)
{
    struct wg_text text = {0};
    bool is_there = wg_frame_source(&(struct wg_frame){.file = file, .line = line}, &text);
    if (is_there)
        wg_say("%u\t%s", line, wg_text_string(&text));
    wg_text_clear(&text);
    return is_there;
}

static void list_around(struct wg_console *console, const char *file, uint32_t line)
{
    struct wg_text copy = {0};
    wg_text_add(&copy, file);
    wg_text_clear(&console->file);
    console->file = copy;
    console->next_line = line > LISTED_LINES / 2 ? line - LISTED_LINES / 2 : 1;
}

static enum wg_status show_ptx(struct wg_console *console, bool only_current, struct wg_error *err)
{
    WG_TRY(wg_console_ask(console, WG_WORDS("disassemble", console->frame), err));
    const struct wg_talk *rows = &console->answer;
    uint64_t last_line = 0;
    for (size_t row = 1; row < rows->starts.count; row += INSTRUCTION_WORDS) {
        uint64_t line = wg_talk_number(rows, row + 3);
        bool is_current = wg_talk_number(rows, row + 4);
        if (!only_current && line && line != last_line)
            wg_say("%s:%s", wg_source_short_path(wg_talk_word(rows, row + 2)),
                   wg_talk_word(rows, row + 3));
        if (!only_current || is_current)
            wg_say("%s %6s  %s", is_current ? "=>" : "  ", wg_talk_word(rows, row),
                   wg_talk_word(rows, row + 1));
        last_line = line;
    }
    return WG_OK;
}

void wg_console_show_place(struct wg_console *console, const char *lead, bool shows_instruction)
{
    struct wg_error err;
    const struct frame *frames;
    size_t count;
    if (ask_frames(console, &err, &frames, &count) != WG_OK) {
        wg_say("Nothing can be shown: %s.", err.message);
        return;
    }
    const struct frame *frame = &frames[WG_MIN(picked(console), count - 1)];
    const char *function =
        wg_arena_printf(&console->arena, "%zu %s", count - picked(console), frame->function);
    if (lead || strcmp(function, wg_text_string(&console->function)) != 0)
        show_frame(console, lead ? lead : "", frame, picked(console));
    wg_text_clear(&console->function);
    wg_text_add(&console->function, function);
    if (*frame->file) {
        list_around(console, frame->file, frame->line);
        wg_session_date_sources(console->session);
        const char *caveat = wg_source_caveat(frame->file);
        if (!show_line(frame->file, frame->line))
            wg_say("%u\tin %s, which %s", frame->line, frame->file,
                   caveat ? caveat : "cannot be read");
        else if (caveat)
            wg_say("%s %s.", basename(frame->file), caveat);
    }
    if (shows_instruction || !*frame->file)
        show_ptx(console, true, &err);
}

enum wg_status wg_command_backtrace(struct wg_console *console, const struct wg_order *order)
{
    const struct frame *frames;
    size_t count;
    WG_TRY(ask_frames(console, order->err, &frames, &count));
    for (size_t i = 0; i < count; i++)
        show_frame(console, wg_arena_printf(&console->arena, "#%-2zu ", i), &frames[i], i);
    return WG_OK;
}

enum wg_status wg_command_frame(struct wg_console *console, const struct wg_order *order)
{
    const struct frame *frames;
    size_t count, index = picked(console);
    WG_TRY(ask_frames(console, order->err, &frames, &count));
    char *end;
    size_t number = strtoul(order->text, &end, 10), steps = *order->text ? number : 1;
    if (strcmp(order->name, "frame") != 0)
        index = strcmp(order->name, "up") == 0 ? index + steps : index - steps;
    else if (*order->text)
        index = number;
    if (*end || index >= count)
        return wg_fail(order->err, WG_NOT_FOUND, "there is no such frame; the outermost is %zu",
                       count - 1);
    pick(console, index);
    wg_console_show_place(console, wg_arena_printf(&console->arena, "#%-2zu ", index), false);
    return WG_OK;
}

static enum wg_status say_why_not_listed(const char *file, struct wg_error *err)
{
    struct wg_text text = {0};
    bool is_read = wg_file_read_source(file, &text);
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += text.data[i] == '\n' || i + 1 == text.length;
    wg_text_clear(&text);
    if (!is_read)
        return wg_fail(err, WG_NOT_FOUND, "cannot read %s", file);
    return wg_fail(err, WG_NOT_FOUND, "%s has only %zu line%s", wg_source_short_path(file), count,
                   wg_plural(count));
}

enum wg_status wg_command_list(struct wg_console *console, const struct wg_order *order)
{
    const char *colon = strrchr(order->text, ':'), *file = wg_text_string(&console->file);
    char *end;
    uint32_t line = (uint32_t)strtoul(colon ? colon + 1 : order->text, &end, 10);
    uint32_t last = *end == ',' ? (uint32_t)strtoul(end + 1, &end, 10) : 0;
    const char *named =
        colon ? wg_arena_strndup(&console->arena, order->text, (size_t)(colon - order->text))
              : file;
    const char *slash = strrchr(file, '/');
    if (*end || (*order->text && !line) || (last && last < line))
        return wg_fail(order->err, WG_USAGE, "list takes LINE, FIRST,LAST or FILE:LINE");
    if (!*named)
        return wg_fail(order->err, WG_NOT_FOUND,
                       "no source is known yet; use list FILE:LINE, or start");
    if (line)
        list_around(console, slash && strcmp(slash + 1, named) == 0 ? file : named, line);
    wg_session_date_sources(console->session);
    const char *caveat = wg_source_caveat(console->file.data);
    if (wg_source_age(console->file.data) == WG_SOURCE_CHANGED)
        return wg_fail(order->err, WG_NOT_FOUND, "%s %s", console->file.data, caveat);
    if (caveat)
        wg_say("%s %s.", basename(console->file.data), caveat);
    console->next_line = last ? line : console->next_line;
    uint32_t first = console->next_line, count = last ? last - first + 1 : LISTED_LINES;
    while (console->next_line - first < count && show_line(console->file.data, console->next_line))
        console->next_line++;
    return console->next_line > first ? WG_OK : say_why_not_listed(console->file.data, order->err);
}

enum wg_status wg_command_disassemble(struct wg_console *console, const struct wg_order *order)
{
    return show_ptx(console, false, order->err);
}
