#include "device/storage.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    ALIGNMENT = 256,
    LEAST_MAPPED = 1 << 20, /* from here on, pages are not paid for until they are touched */
    LEAST_HEAP_BLOCK = 16,
};

static uint8_t *map(uint64_t address, uint64_t size, int protection)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0);
    void *storage = mmap((void *)address, WG_MAX(size, 1), protection, flags, -1, 0);
    if (storage == MAP_FAILED)
        return NULL;
    if (size >= LEAST_MAPPED && protection != PROT_NONE)
        madvise(storage, size, MADV_HUGEPAGE);
    return storage;
}

uint8_t *wg_storage_create(uint64_t size)
{
    if (size >= LEAST_MAPPED)
        return map(0, size, PROT_READ | PROT_WRITE);
    size = wg_align_up(WG_MAX(size, 1), ALIGNMENT);
    uint8_t *storage = aligned_alloc(ALIGNMENT, size);
    return storage ? memset(storage, 0, size) : NULL;
}

void wg_storage_keep_from_forks(uint8_t *storage, uint64_t size)
{
    if (storage && size >= LEAST_MAPPED)
        madvise(storage, size, MADV_WIPEONFORK);
}

void wg_storage_destroy(uint8_t *storage, uint64_t size)
{
    if (size >= LEAST_MAPPED)
        munmap(storage, size);
    else
        free(storage);
}

uint8_t *wg_storage_map(uint64_t address, uint64_t size)
{
    return map(address, size, PROT_READ | PROT_WRITE);
}

void wg_storage_unmap(uint64_t address, uint64_t size)
{
    map(address, size, PROT_NONE);
}

static unsigned size_class(uint64_t size)
{
    return 64 - (unsigned)__builtin_clzll(WG_MAX(size, LEAST_HEAP_BLOCK) - 1);
}

uint8_t *wg_heap_take(struct wg_heap *heap, uint64_t size)
{
    unsigned class = size_class(size);
    if (heap->spare[class].count == 0)
        return calloc(1, 1ull << class);
    return memset(heap->spare[class].items[--heap->spare[class].count], 0, size);
}

void wg_heap_give_back(struct wg_heap *heap, uint8_t *storage, uint64_t size)
{
    WG_PUSH(&heap->spare[size_class(size)], storage);
}

void wg_heap_clear(struct wg_heap *heap)
{
    for (size_t class = 0; class < WG_COUNT(heap->spare); class ++) {
        for (size_t i = 0; i < heap->spare[class].count; i++)
            free(heap->spare[class].items[i]);
        free(heap->spare[class].items);
    }
    *heap = (struct wg_heap){0};
}
