#include "base/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *must_have(void *memory)
{
    if (!memory) {
        fputs("warpglass: out of memory\n", stderr);
        _Exit(WG_EXIT_CANNOT_GO_ON);
    }
    return memory;
}

void *wg_alloc(size_t count, size_t size)
{
    return must_have(calloc(WG_MAX(count, 1), WG_MAX(size, 1)));
}

void *wg_alloc_aligned(size_t alignment, size_t size)
{
    size = wg_align_up(WG_MAX(size, 1), alignment);
    return memset(must_have(aligned_alloc(alignment, size)), 0, size);
}

char *wg_strdup(const char *text)
{
    return must_have(strdup(text));
}

void *wg_realloc(void *old, size_t count, size_t size)
{
    return must_have(reallocarray(old, WG_MAX(count, 1), WG_MAX(size, 1)));
}
