#include "report/printer.h"

#include <inttypes.h>

void wg_put(struct wg_printer *printer, const char *ours)
{
    wg_text_add(&printer->text, ours);
}

void wg_put_quoted(struct wg_printer *printer, const char *theirs)
{
    wg_text_add_printable(&printer->text, wg_view_of(theirs));
}

void wg_put_style(struct wg_printer *printer, const char *style)
{
    if (printer->has_colour)
        wg_text_printf(&printer->text, "\033[%sm", style);
}

void wg_put_painted(struct wg_printer *printer, const char *style, const char *words)
{
    wg_put_style(printer, style);
    wg_put_quoted(printer, words);
    wg_put_style(printer, "");
}

void wg_put_count(struct wg_printer *printer, uint64_t count, const char *noun)
{
    wg_text_printf(&printer->text, "%" PRIu64 " %s%s", count, noun, wg_plural(count));
}
