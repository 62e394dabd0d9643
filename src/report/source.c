#include "report/source.h"

#include "base/file.h"

#include <ctype.h>
#include <limits.h>
#include <unistd.h>

static bool find_line(struct wg_view text, uint32_t number, struct wg_view *out)
{
    for (size_t start = 0, line = 1; start < text.length; line++) {
        const char *newline = memchr(text.data + start, '\n', text.length - start);
        size_t end = newline ? (size_t)(newline - text.data) : text.length;
        if (line == number) {
            *out = (struct wg_view){text.data + start, end - start};
            return true;
        }
        start = end + 1;
    }
    return false;
}

bool wg_frame_source_now(const struct wg_frame *frame, struct wg_text *out)
{
    struct wg_text text = {0};
    struct wg_view line;
    bool found = frame->file && wg_file_read_source(frame->file, &text) &&
                 find_line((struct wg_view){text.data, text.length}, frame->line, &line);
    if (found) {
        while (line.length && isspace((unsigned char)line.data[line.length - 1]))
            line.length--;
        wg_text_append(out, line.data, line.length);
    }
    wg_text_clear(&text);
    return found;
}

bool wg_frame_source(const struct wg_frame *frame, struct wg_text *out)
{
    return frame->file && wg_source_age(frame->file) != WG_SOURCE_CHANGED &&
           wg_frame_source_now(frame, out);
}

size_t wg_source_clip(const struct wg_text *line, size_t most)
{
    size_t shown = WG_MIN(line->length, most);
    while (shown && (line->data[shown] & 0xc0) == 0x80)
        shown--;
    return shown;
}

const char *wg_source_short_path(const char *path)
{
    char folder[PATH_MAX];
    if (!getcwd(folder, sizeof folder) || !wg_starts_with(path, folder))
        return path;
    const char *rest = path + strlen(folder);
    return *rest == '/' ? rest + strspn(rest, "/") : path;
}
