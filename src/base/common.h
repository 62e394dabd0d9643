/* Small helpers that every component uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WG_COUNT(array) (sizeof(array) / sizeof *(array))
#define WG_MIN(a, b) ((a) < (b) ? (a) : (b))
#define WG_MAX(a, b) ((a) > (b) ? (a) : (b))
#define WG_COMPARE(a, b) (((a) > (b)) - ((a) < (b))) /* as qsort wants it */
#define WG_PRINTF(string, first) __attribute__((format(printf, string, first)))
#define WG_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define WG_RARELY(condition) __builtin_expect(!!(condition), 0)

/* The exit status of a run, or a process, that Warpglass could not go on with. */
enum {
    WG_EXIT_CANNOT_GO_ON = 125
};

/* Bytes that someone else owns. */
struct wg_bytes {
    const uint8_t *data;
    size_t size;
};

/* `alignment` is a power of two. */
static inline uint64_t wg_align_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

/* The ending of a counted noun: "%zu byte%s". */
static inline const char *wg_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
