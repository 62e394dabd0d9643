#include "fuzz.h"

#include "base/alloc.h"
#include "base/map.h"

#include <sys/mman.h>
#include <unistd.h>

static volatile uint64_t touched;

bool is_accepted(enum wg_status status, struct wg_error *err)
{
    REQUIRE(status == WG_OK || *err->message);
    *err->message = '\0';
    return status == WG_OK;
}

void touch_bytes(struct wg_bytes bytes)
{
    touched = wg_hash(0, bytes.data, bytes.size);
}

void touch_string(const char *string)
{
    touched = string ? strlen(string) : 0;
}

bool are_same_strings(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

char *string_of(struct wg_bytes bytes)
{
    size_t length = bytes.size ? strnlen((const char *)bytes.data, bytes.size) : 0;
    char *string = wg_alloc(length + 1, 1);
    return length ? memcpy(string, bytes.data, length) : string;
}

const char *file_of(const void *data, size_t size)
{
    static char path[32];
    static int file;
    if (!*path) {
        file = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    REQUIRE(ftruncate(file, 0) == 0);
    REQUIRE(!size || pwrite(file, data, size, 0) == (ssize_t)size);
    return path;
}
