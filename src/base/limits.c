#include "base/limits.h"

#include <inttypes.h>
#include <string.h>

enum wg_status wg_limit_bytes(const char *what, uint64_t bytes, uint64_t limit,
                              struct wg_error *err)
{
    if (bytes <= limit)
        return WG_OK;
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB"};
    size_t unit = 0;
    for (; limit % 1024 == 0 && unit + 1 < WG_COUNT(units); unit++)
        limit /= 1024;
    return wg_fail(err, WG_UNSUPPORTED, "%s %" PRIu64 " bytes; the limit is %" PRIu64 " %s", what,
                   bytes, limit, units[unit]);
}

enum wg_status wg_limit_name(struct wg_name_tally *tally, const char *name, struct wg_error *err)
{
    size_t length = strlen(name);
    WG_TRY(wg_limit_bytes("a name has", length, WG_LONGEST_SYMBOL, err));
    tally->total += length;
    if (tally->total > WG_MOST_SHARING * tally->file_size)
        return wg_fail(err, WG_UNSUPPORTED,
                       "its names add up to more than the limit of %d times its size",
                       WG_MOST_SHARING);
    return WG_OK;
}
