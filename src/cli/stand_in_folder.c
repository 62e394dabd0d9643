#include "cli/stand_in_folder.h"

#include "base/arena.h"
#include "cli/command.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define FOLDER "libexec/warpglass"

enum wg_status wg_stand_in_folder_print(struct wg_error *err)
{
    char executable[PATH_MAX], folder[PATH_MAX];
    if (!realpath("/proc/self/exe", executable))
        return wg_fail(err, WG_SYSTEM, "cannot find our own executable: %s", strerror(errno));
    const char *home = dirname(executable);

    /* The way to the prefix in a build, in an installation, and in a wheel. */
    static const char *const prefixes[] = {".", "..", "../.."};
    struct wg_arena arena = {0};
    bool is_found = false;
    for (size_t i = 0; !is_found && i < WG_COUNT(prefixes); i++)
        is_found = realpath(wg_arena_printf(&arena, "%s/%s/" FOLDER, home, prefixes[i]), folder);
    enum wg_status status;
    if (!is_found)
        status = wg_fail(err, WG_NOT_FOUND, "cannot find " FOLDER " near %s", home);
    else if (strchr(folder, ':'))
        status = wg_fail(err, WG_UNSUPPORTED,
                         "PATH cannot hold %s, as it has a colon; put a link to it there instead",
                         folder);
    else
        status = wg_print(wg_arena_printf(&arena, "%s\n", folder), err);
    wg_arena_clear(&arena);
    return status;
}
