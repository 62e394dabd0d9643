#include "device/memory.h"

#include "base/arena.h"
#include "device/layout.h"
#include "device/names.h"
#include "device/pieces.h"
#include "device/shadow.h"
#include "device/storage.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

enum {
    DEFAULT_HEAP_LIMIT = 8 << 20,
    /* Each costs two of the 65,530 mappings that Linux allows a process. */
    MOST_MAPPED_NAMES = 16384,
};

struct wg_memory {
    struct wg_names names;
    pthread_rwlock_t lock;
    uint64_t capacity, used, heap_limit, heap_used, allocation_count;
    size_t mapped_names;
    bool tracks_gaps;
    struct wg_heap heap;
    struct wg_layout layout;
    /* What the device may use at the host's own addresses: a search tree, and every record. */
    void *host_ranges;
    WG_ARRAY(struct wg_record *) host_records;
    struct wg_arena arena;
};

static bool is_shared_with_host(enum wg_memory_kind kind)
{
    return kind == WG_MEMORY_MANAGED || kind == WG_MEMORY_PINNED ||
           kind == WG_MEMORY_MANAGED_VARIABLE;
}

/* The budget that the allocation counts against, or NULL. */
static uint64_t *account_of(struct wg_memory *memory, enum wg_memory_kind kind)
{
    if (kind == WG_MEMORY_HEAP)
        return &memory->heap_used;
    /* Managed memory may exceed the GPU's: the driver pages it in and out. */
    return wg_memory_is_seen_by_host(kind) ? NULL : &memory->used;
}

/* Ranges that overlap are equal. */
static int compare_ranges(const void *left, const void *right)
{
    const struct wg_allocation *a = left, *b = right;
    if (a->address < b->address)
        return b->address - a->address >= a->size ? -1 : 0;
    return a->address - b->address >= WG_MAX(b->size, 1);
}

enum wg_status wg_memory_create(uint64_t capacity, struct wg_error *err, struct wg_memory **out)
{
    struct wg_names names;
    WG_TRY(wg_names_reserve(&names, err));
    *out = wg_alloc(1, sizeof **out);
    **out = (struct wg_memory){.names = names,
                               .lock = PTHREAD_RWLOCK_INITIALIZER,
                               .capacity = capacity,
                               .heap_limit = DEFAULT_HEAP_LIMIT};
    return WG_OK;
}

void wg_memory_destroy(struct wg_memory *memory)
{
    size_t count;
    const struct wg_allocation **live = wg_memory_list(memory, &count);
    for (size_t i = 0; i < count; i++)
        wg_memory_free(memory, live[i], NULL);
    free(live);
    free(memory->host_records.items);
    wg_arena_clear(&memory->arena);
    wg_heap_clear(&memory->heap);
    wg_layout_release(&memory->layout);
    wg_names_release(&memory->names);
    free(memory);
}

static struct wg_record *add_host_range(struct wg_memory *memory, void *storage, uint64_t size)
{
    struct wg_allocation range = {.address = (uintptr_t)storage, .size = size, .storage = storage};
    if (!storage || tfind(&range, &memory->host_ranges, compare_ranges))
        return NULL;
    struct wg_record *record = wg_arena_alloc(&memory->arena, 1, sizeof *record);
    record->allocation = range;
    WG_PUSH(&memory->host_records, record);
    return tsearch(record, &memory->host_ranges, compare_ranges) ? record : NULL;
}

static struct wg_record *add_name(struct wg_memory *memory, const struct wg_allocation *request)
{
    bool numerous = wg_memory_is_recycled(request->kind) || request->variable;
    struct wg_record *record = wg_names_take(&memory->names, request->size, numerous);
    if (!record)
        return NULL;
    struct wg_allocation *allocation = &record->allocation;
    if (wg_memory_is_recycled(request->kind))
        allocation->storage = wg_heap_take(&memory->heap, request->size);
    else if (is_shared_with_host(request->kind))
        allocation->storage = wg_storage_map(allocation->address, request->size);
    else
        allocation->storage = wg_storage_create(request->size);

    if (!allocation->storage) {
        wg_names_give_back(&memory->names, record);
        return NULL;
    }
    memory->mapped_names += is_shared_with_host(request->kind);
    return record;
}

static struct wg_record *add_record(struct wg_memory *memory, const struct wg_allocation *request)
{
    if (request->kind == WG_MEMORY_REGISTERED)
        return add_host_range(memory, (uint8_t *)request->address, request->size);
    if (is_shared_with_host(request->kind) && memory->mapped_names >= MOST_MAPPED_NAMES)
        return add_host_range(memory, wg_storage_create(request->size), request->size);
    return add_name(memory, request);
}

static bool has_room(struct wg_memory *memory, const struct wg_allocation *request)
{
    const uint64_t *account = account_of(memory, request->kind);
    uint64_t limit = request->kind == WG_MEMORY_HEAP ? memory->heap_limit : memory->capacity;
    return !account || (request->size <= limit && *account <= limit - request->size);
}

/* `change` is the allocation's size, or its negative. */
static void charge(struct wg_memory *memory, const struct wg_allocation *allocation,
                   uint64_t change)
{
    uint64_t *account = account_of(memory, allocation->kind);
    if (account)
        *account += change;
    struct wg_usage *usage = allocation->usage;
    if (usage) {
        usage->current += change;
        usage->high = WG_MAX(usage->high, usage->current);
    }
}

/* We cannot see what the host writes, so only memory that it cannot reach has gaps. */
static bool starts_unwritten(const struct wg_memory *memory, const struct wg_allocation *request)
{
    return memory->tracks_gaps &&
           (request->kind == WG_MEMORY_DEVICE || request->kind == WG_MEMORY_HEAP);
}

const struct wg_allocation *wg_memory_allocate(struct wg_memory *memory,
                                               const struct wg_allocation *request)
{
    pthread_rwlock_wrlock(&memory->lock);
    struct wg_record *record = has_room(memory, request) ? add_record(memory, request) : NULL;
    if (record) {
        struct wg_allocation placed = *request;
        placed.address = record->allocation.address;
        placed.storage = record->allocation.storage;
        placed.freed = NULL;
        placed.shadow = (struct wg_shadow){.has_gaps = starts_unwritten(memory, request)};
        *record = (struct wg_record){.allocation = placed, .serial = ++memory->allocation_count};
        charge(memory, request, request->size);
    }
    pthread_rwlock_unlock(&memory->lock);
    return record ? &record->allocation : NULL;
}

const struct wg_allocation *wg_memory_name(struct wg_memory *memory,
                                           const struct wg_allocation *request)
{
    pthread_rwlock_wrlock(&memory->lock);
    struct wg_record *record = wg_names_take(&memory->names, request->size, false);
    if (record) {
        struct wg_allocation placed = *request;
        placed.address = record->allocation.address;
        placed.holds = 1;
        *record = (struct wg_record){.allocation = placed};
    }
    pthread_rwlock_unlock(&memory->lock);
    return record ? &record->allocation : NULL;
}

bool wg_memory_revive(struct wg_memory *memory, const struct wg_allocation *allocation)
{
    struct wg_record *record = (struct wg_record *)allocation;
    pthread_rwlock_wrlock(&memory->lock);
    if (!allocation->storage && has_room(memory, allocation) &&
        (record->allocation.storage = wg_storage_create(allocation->size))) {
        record->allocation.freed = NULL;
        record->allocation.shadow.has_gaps = starts_unwritten(memory, allocation);
        record->serial = ++memory->allocation_count;
        charge(memory, allocation, allocation->size);
    }
    bool is_live = allocation->storage != NULL;
    pthread_rwlock_unlock(&memory->lock);
    return is_live;
}

void wg_memory_hold(const struct wg_allocation *allocation)
{
    ((struct wg_record *)allocation)->allocation.holds++;
}

void wg_memory_let_go(struct wg_memory *memory, const struct wg_allocation *allocation)
{
    struct wg_record *record = (struct wg_record *)allocation;
    pthread_rwlock_wrlock(&memory->lock);
    if (--record->allocation.holds == 0 && !allocation->storage)
        wg_names_give_back(&memory->names, record);
    pthread_rwlock_unlock(&memory->lock);
}

void wg_memory_track_gaps(struct wg_memory *memory)
{
    memory->tracks_gaps = true;
}

uint8_t *wg_memory_take_shadow(struct wg_memory *memory, const struct wg_allocation *allocation,
                               uint64_t size)
{
    pthread_rwlock_wrlock(&memory->lock);
    uint8_t *storage = wg_memory_is_recycled(allocation->kind) ? wg_heap_take(&memory->heap, size)
                                                               : wg_storage_create(size);
    pthread_rwlock_unlock(&memory->lock);
    return storage;
}

static void release_shadow(struct wg_memory *memory, const struct wg_allocation *allocation,
                           void *storage, uint64_t size)
{
    if (storage && wg_memory_is_recycled(allocation->kind))
        wg_heap_give_back(&memory->heap, storage, size);
    else if (storage)
        wg_storage_destroy(storage, size);
}

void wg_memory_give_shadow(struct wg_memory *memory, const struct wg_allocation *allocation,
                           void *storage, uint64_t size)
{
    pthread_rwlock_wrlock(&memory->lock);
    release_shadow(memory, allocation, storage, size);
    pthread_rwlock_unlock(&memory->lock);
}

static void remove_record(struct wg_memory *memory, struct wg_record *record)
{
    struct wg_allocation *allocation = &record->allocation;
    release_shadow(memory, allocation, allocation->shadow.written, wg_word_count(allocation));
    release_shadow(memory, allocation, allocation->shadow.stamps, wg_stamps_size(allocation));
    allocation->shadow = (struct wg_shadow){0};
    wg_pieces_destroy(allocation->pieces);
    allocation->pieces = NULL;
    bool is_name = wg_names_hold(&memory->names, allocation->address);
    if (wg_memory_is_recycled(allocation->kind)) {
        wg_heap_give_back(&memory->heap, allocation->storage, allocation->size);
    } else if (is_name && is_shared_with_host(allocation->kind)) {
        wg_storage_unmap(allocation->address, allocation->size);
        memory->mapped_names--;
    } else if (allocation->kind != WG_MEMORY_REGISTERED) {
        wg_storage_destroy(allocation->storage, allocation->size);
    }
    allocation->storage = NULL;
    if (!is_name)
        tdelete(record, &memory->host_ranges, compare_ranges);
    else if (!allocation->holds)
        wg_names_give_back(&memory->names, record);
}

void wg_memory_write_off(struct wg_memory *memory, const struct wg_allocation *allocation)
{
    struct wg_record *record = (struct wg_record *)allocation;
    pthread_rwlock_wrlock(&memory->lock);
    if (allocation->storage && !record->is_written_off) {
        charge(memory, allocation, -allocation->size);
        record->is_written_off = true;
    }
    pthread_rwlock_unlock(&memory->lock);
}

bool wg_memory_free(struct wg_memory *memory, const struct wg_allocation *allocation,
                    const struct wg_trace *trace)
{
    struct wg_record *record = (struct wg_record *)allocation;
    pthread_rwlock_wrlock(&memory->lock);
    bool was_live = allocation->storage != NULL;
    if (was_live) {
        if (!record->is_written_off)
            charge(memory, allocation, -allocation->size);
        record->is_written_off = false;
        record->allocation.freed = trace;
        remove_record(memory, record);
    }
    pthread_rwlock_unlock(&memory->lock);
    return was_live;
}

bool wg_memory_free_block(struct wg_memory *memory, uint64_t address, const struct wg_trace *trace)
{
    const struct wg_allocation *block = wg_memory_find(memory, address);
    return block && block->kind == WG_MEMORY_HEAP && block->address == address &&
           wg_memory_free(memory, block, trace);
}

static const struct wg_allocation *find_host_range(struct wg_memory *memory, uint64_t address)
{
    pthread_rwlock_rdlock(&memory->lock);
    const struct wg_allocation **node =
        tfind(&(struct wg_allocation){.address = address, .size = 1}, &memory->host_ranges,
              compare_ranges);
    const struct wg_allocation *found = node ? *node : NULL;
    pthread_rwlock_unlock(&memory->lock);
    return found;
}

static const struct wg_allocation *find_mapped(struct wg_memory *memory, uint64_t address)
{
    pthread_rwlock_rdlock(&memory->lock);
    const struct wg_allocation *found = wg_layout_find(&memory->layout, address);
    pthread_rwlock_unlock(&memory->lock);
    return found;
}

const struct wg_allocation *wg_memory_find(struct wg_memory *memory, uint64_t address)
{
    if (!wg_names_hold(&memory->names, address))
        return wg_layout_holds(&memory->layout, address) ? find_mapped(memory, address)
                                                         : find_host_range(memory, address);
    const struct wg_record *record = wg_names_find(&memory->names, address);
    return record ? &record->allocation : NULL;
}

bool wg_memory_is_name(const struct wg_memory *memory, uint64_t address)
{
    return wg_names_hold(&memory->names, address) || wg_layout_holds(&memory->layout, address);
}

bool wg_memory_is_private(struct wg_memory *memory)
{
    pthread_rwlock_rdlock(&memory->lock);
    bool is_private = !memory->layout.expanse.storage;
    for (size_t i = 0; i < memory->host_records.count; i++) {
        const struct wg_allocation *allocation = &memory->host_records.items[i]->allocation;
        is_private &= allocation->kind != WG_MEMORY_REGISTERED || !allocation->storage;
    }
    pthread_rwlock_unlock(&memory->lock);
    return is_private;
}

const struct wg_expanse *wg_memory_expanse(struct wg_memory *memory)
{
    pthread_rwlock_wrlock(&memory->lock);
    bool is_reserved = wg_layout_reserve(&memory->layout);
    pthread_rwlock_unlock(&memory->lock);
    return is_reserved ? &memory->layout.expanse : NULL;
}

void wg_memory_lay_out(struct wg_memory *memory, const struct wg_allocation *runs, size_t count)
{
    pthread_rwlock_wrlock(&memory->lock);
    wg_layout_set(&memory->layout, runs, count);
    pthread_rwlock_unlock(&memory->lock);
}

bool wg_memory_charge(struct wg_memory *memory, uint64_t size)
{
    pthread_rwlock_wrlock(&memory->lock);
    bool fits = has_room(memory, &(struct wg_allocation){.kind = WG_MEMORY_DEVICE, .size = size});
    memory->used += fits ? size : 0;
    pthread_rwlock_unlock(&memory->lock);
    return fits;
}

void wg_memory_refund(struct wg_memory *memory, uint64_t size)
{
    pthread_rwlock_wrlock(&memory->lock);
    memory->used -= size;
    pthread_rwlock_unlock(&memory->lock);
}

uint64_t wg_allocation_serial(const struct wg_allocation *allocation)
{
    return ((const struct wg_record *)allocation)->serial;
}

static int compare_ages(const void *left, const void *right)
{
    const struct wg_record *const *a = left, *const *b = right;
    return ((*a)->serial > (*b)->serial) - ((*a)->serial < (*b)->serial);
}

const struct wg_allocation **wg_memory_list(struct wg_memory *memory, size_t *count)
{
    WG_ARRAY(const struct wg_allocation *) live = {0};
    pthread_rwlock_rdlock(&memory->lock);
    for (size_t z = 0; z < WG_ZONE_COUNT; z++) {
        const struct wg_zone *zone = &memory->names.zones[z];
        for (size_t i = 0; i < zone->used; i++)
            if (zone->records[i].allocation.storage)
                WG_PUSH(&live, &zone->records[i].allocation);
    }
    for (size_t i = 0; i < memory->host_records.count; i++)
        if (memory->host_records.items[i]->allocation.storage)
            WG_PUSH(&live, &memory->host_records.items[i]->allocation);
    if (live.count)
        qsort(live.items, live.count, sizeof(struct wg_allocation *), compare_ages);
    pthread_rwlock_unlock(&memory->lock);
    *count = live.count;
    return live.items;
}

uint64_t wg_memory_used(struct wg_memory *memory)
{
    pthread_rwlock_rdlock(&memory->lock);
    uint64_t used = memory->used;
    pthread_rwlock_unlock(&memory->lock);
    return used;
}

void wg_memory_set_heap_limit(struct wg_memory *memory, uint64_t limit)
{
    pthread_rwlock_wrlock(&memory->lock);
    memory->heap_limit = limit;
    pthread_rwlock_unlock(&memory->lock);
}
