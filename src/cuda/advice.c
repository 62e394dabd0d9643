#include "cuda/advice.h"

#include "base/array.h"
#include "cuda/call.h"
#include "cuda/driver/calls.h"

#include <pthread.h>
#include <stdlib.h>

enum range_attribute {
    READ_MOSTLY = 1,
    PREFERRED,
    ACCESSED_BY,
    PREFETCHED,
    PREFERRED_TYPE,
    PREFERRED_ID,
    PREFETCHED_TYPE,
    PREFETCHED_ID,
};

struct page {
    bool is_read_mostly, is_accessed_by_device, is_accessed_by_host;
    struct wg_mem_location preferred, prefetched; /* zero if there is none */
};

struct entry {
    const struct wg_allocation *allocation;
    uint64_t serial;
    struct page *pages;
};

static struct {
    pthread_mutex_t lock;
    WG_ARRAY(struct entry) entries;
} known = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Drops the entries of freed allocations on its way. */
static struct page *pages_of(const struct wg_allocation *allocation)
{
    for (size_t i = known.entries.count; i-- > 0;) {
        struct entry *entry = &known.entries.items[i];
        if (!entry->allocation->storage ||
            entry->serial != wg_allocation_serial(entry->allocation)) {
            free(entry->pages);
            *entry = known.entries.items[--known.entries.count];
        } else if (entry->allocation == allocation) {
            return entry->pages;
        }
    }
    struct page *pages = wg_alloc(allocation->size / WG_ADVICE_PAGE + 2, sizeof *pages);
    WG_PUSH(&known.entries, (struct entry){allocation, wg_allocation_serial(allocation), pages});
    return pages;
}

static struct page *pages_in(struct wg_managed_range range, size_t *count)
{
    uint64_t first = range.address / WG_ADVICE_PAGE;
    *count = (range.address + range.size - 1) / WG_ADVICE_PAGE - first + 1;
    return pages_of(range.allocation) + (first - range.allocation->address / WG_ADVICE_PAGE);
}

static void note(struct page *page, enum wg_advice advice, struct wg_mem_location location)
{
    bool is_device = location.type == WG_LOCATION_DEVICE;
    switch (advice) {
    case WG_ADVICE_READ_MOSTLY:
    case WG_ADVICE_NOT_READ_MOSTLY:
        page->is_read_mostly = advice == WG_ADVICE_READ_MOSTLY;
        break;
    case WG_ADVICE_PREFERRED_LOCATION:
        /* An H200 does not tell back a preference for a NUMA node. */
        page->preferred =
            location.type <= WG_LOCATION_HOST ? location : (struct wg_mem_location){0};
        break;
    case WG_ADVICE_NO_PREFERRED_LOCATION:
        page->preferred = (struct wg_mem_location){0};
        break;
    case WG_ADVICE_ACCESSED_BY:
    case WG_ADVICE_NOT_ACCESSED_BY:
        *(is_device ? &page->is_accessed_by_device : &page->is_accessed_by_host) =
            advice == WG_ADVICE_ACCESSED_BY;
        break;
    case WG_ADVICE_PREFETCHED:
        page->prefetched = location;
        break;
    }
}

void wg_advice_note(struct wg_managed_range range, enum wg_advice advice,
                    struct wg_mem_location location)
{
    size_t count;
    pthread_mutex_lock(&known.lock);
    struct page *pages = pages_in(range, &count);
    for (size_t i = 0; i < count; i++)
        note(&pages[i], advice, location);
    pthread_mutex_unlock(&known.lock);
}

static struct wg_mem_location if_same(struct wg_mem_location a, struct wg_mem_location b)
{
    return a.type == b.type && a.id == b.id ? a : (struct wg_mem_location){0};
}

/* What holds for every page of the range. */
static struct page shared_by(struct wg_managed_range range)
{
    size_t count;
    pthread_mutex_lock(&known.lock);
    const struct page *pages = pages_in(range, &count);
    struct page all = *pages;
    for (const struct page *page = pages; page < pages + count; page++) {
        all.is_read_mostly &= page->is_read_mostly;
        all.is_accessed_by_device &= page->is_accessed_by_device;
        all.is_accessed_by_host &= page->is_accessed_by_host;
        all.preferred = if_same(all.preferred, page->preferred);
        all.prefetched = if_same(all.prefetched, page->prefetched);
    }
    pthread_mutex_unlock(&known.lock);
    return all;
}

static int id_of(struct wg_mem_location location)
{
    return location.type ? location.id : WG_NO_DEVICE;
}

static int device_of(struct wg_mem_location location)
{
    return location.type > WG_LOCATION_DEVICE ? WG_CPU_DEVICE : id_of(location);
}

static int tell(const struct page *page, int attribute, int *values, size_t size)
{
    WG_CUDA_TRY(wg_call_require_result(values));
    if (attribute < READ_MOSTLY || attribute > PREFETCHED_ID)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%d is no attribute of a range", attribute);
    if (!size || size % sizeof *values || (attribute != ACCESSED_BY && size != sizeof *values))
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the attribute does not have %zu bytes", size);
    bool has_host = page->is_accessed_by_host, has_device = page->is_accessed_by_device;
    const int firsts[] = {
        [READ_MOSTLY] = page->is_read_mostly,
        [PREFERRED] = device_of(page->preferred),
        [ACCESSED_BY] = has_device ? 0 : (has_host ? WG_CPU_DEVICE : WG_NO_DEVICE),
        [PREFETCHED] = device_of(page->prefetched),
        [PREFERRED_TYPE] = page->preferred.type,
        [PREFERRED_ID] = id_of(page->preferred),
        [PREFETCHED_TYPE] = page->prefetched.type,
        [PREFETCHED_ID] = id_of(page->prefetched),
    };
    values[0] = firsts[attribute];
    for (size_t i = 1; i < size / sizeof *values; i++)
        values[i] = i == 1 && has_device && has_host ? WG_CPU_DEVICE : WG_NO_DEVICE;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_range_get_attributes(int **values, const size_t *sizes, const int *attributes,
                                 size_t count, uint64_t address, size_t size)
{
    struct wg_managed_range range;
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_call_require_result(values));
    WG_CUDA_TRY(wg_call_require(sizes, "the list of sizes"));
    WG_CUDA_TRY(wg_call_require(attributes, "the list of attributes"));
    WG_CUDA_TRY(wg_managed_range_find(address, size, &range));
    struct page page = shared_by(range);
    for (size_t i = 0; i < count; i++)
        WG_CUDA_TRY(tell(&page, attributes[i], values[i], sizes[i]));
    return WG_CUDA_SUCCESS;
}

int wg_cuda_range_get_attribute(int *values, size_t values_size, int attribute, uint64_t address,
                                size_t size)
{
    return wg_cuda_range_get_attributes(&values, &values_size, &attribute, 1, address, size);
}
