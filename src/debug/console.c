#include "debug/console.h"

#include "base/output.h"
#include "base/spelling.h"
#include "debug/commands.h"
#include "debug/prompt.h"

#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static wg_console_command help, quit;

/* A name may be cut short. Of those that begin alike, the first is meant. */
static const struct command {
    const char *name, *alias, *operands, *summary;
    wg_console_command *run;
    bool repeats; /* on an empty line */
} commands[] = {
    {"run", "", "[ARG...]", "start the program, or start it again", wg_command_run, false},
    {"break", "", "PLACE [if EXPR]", "stop at FILE:LINE, LINE, a kernel or a function",
     wg_command_break, false},
    {"continue", "", "", "go on to the next breakpoint, watch or finding", wg_command_resume, true},
    {"next", "", "[N]", "run the thread to its next line", wg_command_resume, true},
    {"step", "", "[N]", "the same, but into calls", wg_command_resume, true},
    {"stepi", "si", "[N]", "run one PTX instruction", wg_command_resume, true},
    {"start", "", "[ARG...]", "run, and stop at the first kernel", wg_command_start, false},
    {"frame", "", "[N]", "pick a frame, or show it", wg_command_frame, false},
    {"finish", "", "", "run until the frame returns", wg_command_resume, true},
    {"reverse-continue", "rc", "", "go back to the last stop in this launch", wg_command_resume,
     true},
    {"reverse-step", "rs", "[N]", "go back to the thread's last line", wg_command_resume, true},
    {"reverse-next", "rn", "[N]", "the same, but over calls", wg_command_resume, true},
    {"reverse-stepi", "rsi", "[N]", "go back one PTX instruction", wg_command_resume, true},
    {"thread", "", "[X,Y,Z]", "move the focus to a thread of this block", wg_command_focus, false},
    {"backtrace", "bt", "", "show the thread's calls, inlined ones too", wg_command_backtrace,
     false},
    {"block", "", "[X,Y,Z [thread X,Y,Z]]", "move the focus to another block", wg_command_focus,
     false},
    {"up", "", "[N]", "pick the frame of the caller", wg_command_frame, true},
    {"print", "", "[/F] EXPR", "show a value, such as a.cells[3]@8; F is one of xduotcf",
     wg_command_print, false},
    {"list", "", "[[FILE:]LINE]", "show the source", wg_command_list, true},
    {"lanes", "", "[/F] EXPR", "show a value in each lane of the warp", wg_command_lanes, false},
    {"x", "", "[/NFS] ADDRESS", "show N items of memory; S is one of bhwg", wg_command_examine,
     false},
    {"info", "", "WHAT", "locals, args, globals, registers, warps or breakpoints", wg_command_info,
     false},
    {"watch", "", "EXPR", "stop when a value in global or shared memory changes", wg_command_watch,
     false},
    {"whatis", "", "EXPR", "show a value's type", wg_command_print, false},
    {"ptype", "", "EXPR|TYPE", "the same, with its members", wg_command_define_type, false},
    {"where", "", "", "the same as backtrace", wg_command_backtrace, false},
    {"delete", "", "[N...]", "remove breakpoints and watches; with no number, all",
     wg_command_change_points, false},
    {"disable", "", "[N...]", "switch them off", wg_command_change_points, false},
    {"enable", "", "[N...]", "switch them on", wg_command_change_points, false},
    {"down", "", "[N]", "pick the frame that was called", wg_command_frame, true},
    {"disassemble", "", "", "show the function's PTX", wg_command_disassemble, false},
    {"tbreak", "", "PLACE [if EXPR]", "break, but only once", wg_command_break, false},
    {"condition", "", "N [EXPR]", "change a breakpoint's condition", wg_command_condition, false},
    {"ignore", "", "N COUNT", "pass a breakpoint or watch so many times", wg_command_ignore, false},
    {"kill", "", "", "end the program", wg_command_kill, false},
    {"help", "", "[COMMAND]", "show this", help, false},
    {"quit", "exit", "", "end the program, and leave", quit, false},
};

static volatile sig_atomic_t was_interrupted;
static atomic_bool *is_hailed;

static void send_lines(int descriptor, struct wg_text *text)
{
    struct wg_text printable = {0};
    struct wg_error ignored;
    for (const char *at = wg_text_string(text), *end = at; *end || !printable.length;
         at = end + 1) {
        end = strchrnul(at, '\n');
        wg_text_add_printable(&printable, (struct wg_view){at, (size_t)(end - at)});
        wg_text_add(&printable, "\n");
    }
    wg_output_send(descriptor, wg_view_of(printable.data), &ignored);
    wg_text_clear(&printable);
    wg_text_clear(text);
}

void wg_say(const char *format, ...)
{
    struct wg_text text = {0};
    va_list given;
    va_start(given, format);
    wg_text_vprintf(&text, format, given);
    va_end(given);
    send_lines(STDOUT_FILENO, &text);
}

enum wg_status wg_console_ask(struct wg_console *console, const char *const *words,
                              struct wg_error *err)
{
    return wg_session_ask(console->session, words, err, &console->answer);
}

static enum wg_status find_command(const char *name, struct wg_error *err,
                                   const struct command **out)
{
    *out = NULL;
    for (const struct command *command = commands; *name && command < commands + WG_COUNT(commands);
         command++)
        if (strcmp(command->name, name) == 0 || strcmp(command->alias, name) == 0 ||
            (!*out && wg_starts_with(command->name, name)))
            *out = command;
    if (*out)
        return WG_OK;
    struct wg_guess guess = {.typed = wg_view_of(name)};
    for (size_t i = 0; i < WG_COUNT(commands); i++)
        wg_guess_consider(&guess, commands[i].name);
    return wg_fail(err, WG_USAGE, "there is no command '%.40s'%s; try help", name,
                   wg_guess_hint(&guess, "").text);
}

static void describe(const struct command *command)
{
    enum {
        WIDTH = 30
    };
    wg_say("%s %-*s %s%s%s%s", command->name, WIDTH - (int)strlen(command->name), command->operands,
           command->summary, *command->alias ? " (" : "", command->alias,
           *command->alias ? ")" : "");
}

static enum wg_status help(struct wg_console *console, const struct wg_order *order)
{
    (void)console;
    const struct command *command;
    if (*order->text) {
        WG_TRY(find_command(order->text, order->err, &command));
        describe(command);
        return WG_OK;
    }
    for (command = commands; command < commands + WG_COUNT(commands); command++)
        describe(command);
    wg_say(
        "\nNames may be cut short. An empty line repeats a step. Ctrl-C stops a running kernel.");
    return WG_OK;
}

static enum wg_status quit(struct wg_console *console, const struct wg_order *order)
{
    (void)order;
    console->wants_quit = true;
    return WG_OK;
}

static const char *take_word(const char **at, const char *characters, struct wg_arena *arena)
{
    size_t length = 0;
    while (isalnum((unsigned char)(*at)[length]) ||
           ((*at)[length] && strchr(characters, (*at)[length])))
        length++;
    const char *word = wg_arena_strndup(arena, *at, length);
    for (*at += length; isspace((unsigned char)**at);)
        ++*at;
    return word;
}

/* Sets `again` to what an empty line would then mean. */
static enum wg_status obey(struct wg_console *console, const char *line, struct wg_error *err,
                           const char **again)
{
    struct wg_arena *arena = &console->arena;
    const char *at = line + strspn(line, " \t\r");
    if (!*at || *at == '#')
        return WG_OK;
    const char *name = take_word(&at, "-", arena);
    if (strcmp(name, "cuda") == 0) /* as cuda-gdb has `cuda thread` */
        name = take_word(&at, "-", arena);
    const struct command *command;
    *again = "";
    WG_TRY(find_command(*name ? name : at, err, &command));
    struct wg_order order = {command->name, "", .err = err};
    if (*at == '/' && wg_starts_with(command->operands, "[/")) {
        at++;
        order.format = take_word(&at, "", arena);
    }
    size_t length = strlen(at);
    while (length && isspace((unsigned char)at[length - 1]))
        length--;
    order.text = wg_arena_strndup(arena, at, length);
    if (length && !*command->operands)
        return wg_fail(err, WG_USAGE, "%s takes nothing after it", command->name);
    *again = command->repeats ? command->name : "";
    return command->run(console, &order);
}

static bool attend(struct wg_console *console, const char *line, const char **again)
{
    struct wg_error err;
    enum wg_status status = obey(console, line, &err, again);
    if (status != WG_OK) {
        struct wg_text text = {0};
        wg_text_printf(&text, "error: %s", err.message);
        send_lines(STDERR_FILENO, &text);
    }
    if (console->session->state == WG_RUNNING)
        wg_console_follow(console);
    return status == WG_OK;
}

static void on_ctrl_c(int number)
{
    (void)number;
    was_interrupted = true;
    *is_hailed = true;
}

static void converse(struct wg_console *console)
{
    struct wg_text line = {0};
    const char *again = "";
    if (isatty(STDIN_FILENO))
        wg_say("Set a breakpoint with `break FILE:LINE`, and `run`. It also stops at any finding. "
               "`help` has more.");
    while (!console->wants_quit) {
        was_interrupted = false;
        if (wg_prompt_read("(warpglass) ", &line)) {
            attend(console, line.length ? line.data : again, &again);
        } else {
            wg_say("%s", was_interrupted ? "" : "quit");
            console->wants_quit = !was_interrupted;
        }
    }
    wg_text_clear(&line);
}

bool wg_console_run(struct wg_session *session, const char *const *orders, bool is_batch)
{
    struct wg_console console = {session, .frame = "0"};
    is_hailed = session->is_hailed;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_ctrl_c}, NULL);
    bool has_succeeded = true;
    for (const char *again; *orders && !console.wants_quit; orders++)
        has_succeeded &= attend(&console, *orders, &again);
    if (!is_batch && !console.wants_quit)
        converse(&console);
    signal(SIGINT, SIG_IGN);
    wg_text_clear(&console.stop);
    wg_text_clear(&console.function);
    wg_text_clear(&console.file);
    wg_talk_clear(&console.answer);
    wg_arena_clear(&console.arena);
    free(console.history.items);
    return has_succeeded || !is_batch;
}
