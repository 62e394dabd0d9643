#include "launch/bottom_row.h"

#include "base/output.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define DOWN_OR_SCROLL "\033D"
#define UP "\033M"
#define SCROLL_ALL_ROWS "\033[r"
#define SCROLL_ROWS_UP_TO "\033[1;%ur"
#define GO_TO_ROW "\033[%u;1H"
#define ERASE_ROW "\033[2K"
#define ERASE_BELOW "\r\033[J"
#define PLAIN "\033[0m"
#define FAINT "\033[0;2m"

enum {
    FEWEST_ROWS = 4
};

bool wg_bottom_row_is_possible(void)
{
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && terminal && *terminal && strcmp(terminal, "dumb") != 0;
}

/* In one write, so that nothing of the program's comes between its parts. */
static void send_and_clear(struct wg_text *text)
{
    struct wg_error ignored;
    wg_output_send(STDERR_FILENO, (struct wg_view){text->data, text->length}, &ignored);
    wg_text_clear(text);
}

/* Several runs may share a terminal. One of them at a time has the row. */
static bool lock_terminal(short type)
{
    return fcntl(STDERR_FILENO, F_SETLK, &(struct flock){.l_type = type}) == 0;
}

/* Whether that changed anything. */
static bool mask_suspension(int how)
{
    sigset_t only, before;
    sigemptyset(&only);
    sigaddset(&only, SIGTSTP);
    sigprocmask(how, &only, &before);
    return sigismember(&before, SIGTSTP) != (how == SIG_BLOCK);
}

static bool is_about_to_be_suspended(const struct wg_bottom_row *row)
{
    sigset_t pending;
    return row->blocks_suspension && sigpending(&pending) == 0 && sigismember(&pending, SIGTSTP);
}

/* Not from the background, nor while a pager or a line editor manages the screen. */
static bool may_draw(void)
{
    struct termios modes;
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return (foreground <= 0 || foreground == getpgrp()) && tcgetattr(STDERR_FILENO, &modes) == 0 &&
           modes.c_lflag & ICANON;
}

static struct winsize measure_window(void)
{
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    return window;
}

static bool has_size(const struct wg_bottom_row *row, struct winsize window)
{
    return row->rows == window.ws_row && row->columns == window.ws_col;
}

/* A character has no more columns than bytes. */
static int fitting_length(const struct wg_text *text, size_t columns)
{
    size_t length = WG_MIN(text->length, columns);
    while (length && (text->data[length] & 0xc0) == 0x80)
        length--;
    return (int)length;
}

void wg_bottom_row_show(struct wg_bottom_row *row, const char *text)
{
    struct winsize window = measure_window();
    if (!has_size(row, window) || is_about_to_be_suspended(row) || !may_draw())
        wg_bottom_row_hide(row);
    if (window.ws_row < FEWEST_ROWS || !window.ws_col || !may_draw() || !lock_terminal(F_WRLCK))
        return;

    struct wg_text out = {0}, printable = {0};
    if (!row->rows) {
        /* The shell must not get the terminal back with a row missing. */
        *row = (struct wg_bottom_row){window.ws_row, window.ws_col, mask_suspension(SIG_BLOCK)};
        wg_text_add(&out, DOWN_OR_SCROLL UP);
    }
    wg_text_add_printable(&printable, wg_view_of(text));
    wg_text_printf(
        &out, SAVE_CURSOR SCROLL_ROWS_UP_TO GO_TO_ROW FAINT ERASE_ROW "%.*s" PLAIN RESTORE_CURSOR,
        row->rows - 1u, row->rows, fitting_length(&printable, row->columns - 1u),
        wg_text_string(&printable));
    wg_text_clear(&printable);
    send_and_clear(&out);
}

void wg_bottom_row_hide(struct wg_bottom_row *row)
{
    if (!row->rows)
        return;
    struct wg_text out = {0};
    wg_text_add(&out, SAVE_CURSOR SCROLL_ALL_ROWS);
    /* In a window of another size, our text may have moved to anywhere below the cursor. */
    if (has_size(row, measure_window()))
        wg_text_printf(&out, GO_TO_ROW PLAIN ERASE_ROW RESTORE_CURSOR, row->rows);
    else
        wg_text_add(&out, RESTORE_CURSOR DOWN_OR_SCROLL UP SAVE_CURSOR DOWN_OR_SCROLL PLAIN
                              ERASE_BELOW RESTORE_CURSOR);
    send_and_clear(&out);
    lock_terminal(F_UNLCK);
    if (row->blocks_suspension)
        mask_suspension(SIG_UNBLOCK);
    *row = (struct wg_bottom_row){0};
}
