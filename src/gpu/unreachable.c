#include "gpu/unreachable.h"

#include "gpu/driver.h"

#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    NULL_REACH = 1 << 16,
    NEAR_NULL = 1 << 24,
    POINTER_MEMORY_TYPE = 2,
};

#define MOST_PROGRAM_BYTES (1ull << 40)
#define ADDRESS_LIMIT (1ull << 57)

static struct {
    /* Of its ordinary memory, that launches have been given pointers to. */
    uint64_t pages[WG_MOST_HOST_PAGES];
    size_t page_count;
    uint64_t program_break;
} host;

/* From the executable to the end of what malloc has after it. */
static struct wg_stretch program_range(void)
{
    /* An executable at a fixed address has the driver's own mappings near it. */
    uint64_t start = getauxval(AT_PHDR), end = host.program_break;
    bool is_one_stretch = start < end && end - start < MOST_PROGRAM_BYTES && start > UINT32_MAX;
    return is_one_stretch ? (struct wg_stretch){start, end} : (struct wg_stretch){0};
}

static bool is_ordinary_host_memory(uint64_t page)
{
    /* The driver keeps the device's addresses from the host with mappings that have no pages. */
    unsigned char residence = 0;
    unsigned type;
    return mincore((void *)page, 1, &residence) == 0 && residence & 1 &&
           wg_cu.pointer_attribute(&type, POINTER_MEMORY_TYPE, page) == WG_CUDA_INVALID_VALUE;
}

bool wg_unreachable_meet(uint64_t word)
{
    struct wg_stretch program = program_range();
    if (word < NEAR_NULL || word >= 1ull << 47 || (word >= program.start && word < program.end))
        return false;
    uint64_t page = word & -(uint64_t)getpagesize();
    for (size_t i = 0; i < WG_MIN(host.page_count, WG_MOST_HOST_PAGES); i++)
        if (host.pages[i] == page)
            return false;
    if (!is_ordinary_host_memory(page))
        return false;
    host.pages[host.page_count++ % WG_MOST_HOST_PAGES] = page;
    return true;
}

bool wg_unreachable_forget(void)
{
    bool had_pages = host.page_count > 0;
    host.page_count = 0;
    return had_pages;
}

static int compare_ranges(const void *left, const void *right)
{
    const struct wg_stretch *a = left, *b = right;
    return WG_COMPARE(a->start, b->start);
}

size_t wg_unreachable_list(bool reaches_host, struct wg_stretch out[WG_MOST_UNREACHABLE])
{
    size_t count = 0;
    out[count++] = (struct wg_stretch){0, reaches_host ? NULL_REACH : NEAR_NULL};
    out[count++] = (struct wg_stretch){ADDRESS_LIMIT, UINT64_MAX};
    if (!reaches_host) {
        host.program_break = (uintptr_t)sbrk(0);
        out[count++] = program_range();
        for (size_t i = 0; i < WG_MIN(host.page_count, WG_MOST_HOST_PAGES); i++)
            out[count++] =
                (struct wg_stretch){host.pages[i], host.pages[i] + (uint64_t)getpagesize()};
    }
    qsort(out, count, sizeof *out, compare_ranges);
    return count;
}
