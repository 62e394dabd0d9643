#include "base/source_path.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

/* Neither path ends in a slash, so the root is empty. */
struct move {
    struct wg_view old, new;
    const struct move *next;
};

static struct wg_arena move_arena;
static const struct move *moves;

void wg_source_path_unescape(struct wg_text *out, struct wg_view text)
{
    for (const char *at = text.data, *end = at + text.length; at < end;) {
        unsigned c = (uint8_t)*at++;
        if (c == '\\' && at < end && *at >= '0' && *at <= '7') {
            c = 0;
            for (int digits = 0; digits < 3 && at < end && *at >= '0' && *at <= '7'; digits++)
                c = 8 * c + (unsigned)(*at++ - '0');
        } else if (c == '\\' && at < end) {
            static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
            const char *letter = strchr(letters, *at);
            c = (uint8_t)(letter ? meanings[letter - letters] : *at);
            at++;
        }
        wg_text_append(out, &(uint8_t){(uint8_t)c}, 1);
    }
}

static struct wg_view keep_folder(const char *path, size_t length)
{
    while (length && path[length - 1] == '/')
        length--;
    return (struct wg_view){wg_arena_strndup(&move_arena, path, length), length};
}

enum wg_status wg_source_path_add_move(const char *move, struct wg_error *err)
{
    const char *sign = strchr(move, '=');
    if (!sign || sign == move || !sign[1])
        return wg_fail(err, WG_USAGE, "'%s' is not OLD=NEW, as in /build/src=./src", move);
    char new[PATH_MAX];
    if (!realpath(sign + 1, new))
        return wg_fail(err, WG_USAGE, "%s: %s", sign + 1, strerror(errno));
    struct move added = {keep_folder(move, (size_t)(sign - move)), keep_folder(new, strlen(new)),
                         moves};
    moves = wg_arena_copy(&move_arena, &added, 1, sizeof added);
    return WG_OK;
}

/* One variable a move, since a path may hold any separator. */
static const char *variable_of_move(size_t index)
{
    return wg_arena_printf(&move_arena, "WARPGLASS_SOURCE_MAP_%zu", index);
}

void wg_source_path_export_moves(void)
{
    size_t count = 0;
    for (const struct move *move = moves; move; move = move->next)
        count++;
    unsetenv(variable_of_move(count));
    for (const struct move *move = moves; move; move = move->next)
        setenv(variable_of_move(--count),
               wg_arena_printf(&move_arena, "%s/=%s%s", move->old.data, move->new.data,
                               move->new.length ? "" : "/"),
               true);
}

void wg_source_path_import_moves(void)
{
    struct wg_error ignored;
    const char *move;
    for (size_t i = 0; (move = getenv(variable_of_move(i))); i++)
        wg_source_path_add_move(move, &ignored);
}

static bool lies_under(const char *path, struct wg_view folder)
{
    return strncmp(path, folder.data, folder.length) == 0 &&
           (path[folder.length] == '/' || path[folder.length] == '\0');
}

const char *wg_source_path_now(struct wg_arena *arena, const char *path)
{
    const struct move *best = NULL;
    for (const struct move *move = moves; path && move; move = move->next)
        if (lies_under(path, move->old) && (!best || move->old.length > best->old.length))
            best = move;
    return best ? wg_arena_printf(arena, "%s%s", best->new.data, path + best->old.length) : path;
}
