#include "base/output.h"
#include "cli/command.h"

#include <stdio.h>
#include <unistd.h>

enum wg_status wg_print(const char *text, struct wg_error *err)
{
    enum wg_status status = wg_output_send(STDOUT_FILENO, wg_view_of(text), err);
    if (status != WG_OK)
        wg_error_prefix(err, "cannot write to standard output");
    return status;
}

void wg_complain(const char *message)
{
    struct wg_text line = {0};
    wg_text_add_printable(&line, wg_view_of(message));
    fprintf(stderr, "warpglass: %s\n", wg_text_string(&line));
    wg_text_clear(&line);
}
