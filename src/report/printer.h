/* What the text of a report is gathered in, and the words and colours that it is made of. */
#pragma once

#include "base/text.h"

#define WG_PAINT_BOLD "1"
#define WG_PAINT_FAINT "2"
#define WG_PAINT_RED "1;31"
#define WG_PAINT_YELLOW "1;33"
#define WG_PAINT_CYAN "1;36"
#define WG_PAINT_BLUE "1;34"

/* Gathers text, and remembers which hints it gave. Zero is a printer without colour. */
struct wg_printer {
    struct wg_text text;
    bool has_colour;
    bool names_objects;       /* beside kernels, as there are several */
    size_t run_count;         /* of a merged report */
    const char *doubted_file; /* the last that the current entry has a caveat about */
    bool has_seen_python;
    bool lacked_host_lines, lacked_device_lines;
    bool hinted_host_lines, hinted_device_lines;
};

/* Words from a file or a program are quoted: their control codes are escaped. */
void wg_put(struct wg_printer *printer, const char *ours);
void wg_put_quoted(struct wg_printer *printer, const char *theirs);
void wg_put_painted(struct wg_printer *printer, const char *style, const char *words);

/* "" ends the style. */
void wg_put_style(struct wg_printer *printer, const char *style);

/* "2 more lines" */
void wg_put_count(struct wg_printer *printer, uint64_t count, const char *noun);
