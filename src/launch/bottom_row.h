/*
 * The last row of the terminal on standard error. The program writes to that terminal at any time,
 * and maybe half a line, so the row is taken out of the region that scrolls, as apt does.
 */
#pragma once

#include "base/common.h"

/* Zero is a row that we do not hold. */
struct wg_bottom_row {
    unsigned short rows, columns; /* of the terminal when we took it */
    bool blocks_suspension;
};

/* Whether standard error is a terminal that can do this. */
bool wg_bottom_row_is_possible(void);

/*
 * Call it often while the row is held, since Ctrl-Z waits for the next call. It hides the row
 * instead if the terminal is not ours to draw on just now. The text may be a user's.
 */
void wg_bottom_row_show(struct wg_bottom_row *row, const char *text);
void wg_bottom_row_hide(struct wg_bottom_row *row);
