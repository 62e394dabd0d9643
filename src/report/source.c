#include "report/source.h"

#include "base/file.h"

#include <ctype.h>
#include <limits.h>
#include <unistd.h>

static bool find_line(struct wg_bytes file, uint32_t number, struct wg_view *out)
{
    const char *text = (const char *)file.data;
    for (size_t start = 0, line = 1; start < file.size; line++) {
        const char *newline = memchr(text + start, '\n', file.size - start);
        size_t end = newline ? (size_t)(newline - text) : file.size;
        if (line == number) {
            *out = (struct wg_view){text + start, end - start};
            return true;
        }
        start = end + 1;
    }
    return false;
}

bool wg_frame_source(const struct wg_frame *frame, struct wg_text *out)
{
    struct wg_error ignored;
    struct wg_bytes file;
    if (!frame->file || wg_file_map(frame->file, &ignored, &file) != WG_OK)
        return false;
    struct wg_view line;
    bool found = find_line(wg_file_text(file), frame->line, &line);
    if (found) {
        while (line.length && isspace((unsigned char)line.data[line.length - 1]))
            line.length--;
        wg_text_append(out, line.data, line.length);
    }
    wg_file_unmap(file);
    return found;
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
