/* What the console's files share. Private to src/debug. */
#pragma once

#include "debug/session.h"

struct wg_console {
    struct wg_session *session;
    char frame[24];          /* the number of the one that is picked */
    struct wg_text stop;     /* the kernel, launch and thread that were last named */
    struct wg_text function; /* and the function */
    struct wg_text file;     /* that `list` goes on in, at `next_line` */
    uint32_t next_line;
    WG_ARRAY(const char *) history; /* of values */
    struct wg_arena arena;
    struct wg_talk answer;     /* to the latest request */
    bool has_warned_of_blocks; /* in this run */
    bool wants_quit;
};

/* One line of input, taken apart. */
struct wg_order {
    const char *name;          /* in full */
    const char *format, *text; /* after a slash, and the rest; each may be "" */
    struct wg_error *err;
};

typedef enum wg_status wg_console_command(struct wg_console *console, const struct wg_order *order);

/* console.c */

/* A line of standard output, in which text from the program cannot steer the terminal. */
void wg_say(const char *format, ...) WG_PRINTF(1, 2);

/* Leaves the rows in console->answer. */
enum wg_status wg_console_ask(struct wg_console *console, const char *const *words,
                              struct wg_error *err);

/* running.c */

wg_console_command wg_command_run, wg_command_start, wg_command_resume, wg_command_focus,
    wg_command_kill;

/* Waits while the program runs, and then says where it has stopped or how it has ended. */
void wg_console_follow(struct wg_console *console);

/* breaking.c */

wg_console_command wg_command_break, wg_command_watch, wg_command_change_points,
    wg_command_condition, wg_command_ignore, wg_command_list_points;

/* looking.c */

wg_console_command wg_command_print, wg_command_define_type, wg_command_examine, wg_command_lanes,
    wg_command_info;

/* After a step out of the function. */
void wg_console_show_result(struct wg_console *console, const char *function);

/* placing.c */

wg_console_command wg_command_backtrace, wg_command_frame, wg_command_list, wg_command_disassemble;

/* The picked frame's line, or its instruction; before it, after `lead`, the frame unless that is
 * NULL. */
void wg_console_show_place(struct wg_console *console, const char *lead, bool shows_instruction);

/* Picks the innermost frame that is in the user's own code. */
void wg_console_pick_own_frame(struct wg_console *console);

/* The picked frame's; "" if there is none. It lives as long as the console. */
const char *wg_console_function(struct wg_console *console);
