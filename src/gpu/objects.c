#include "gpu/objects.h"

#include "base/clock.h"
#include "base/map.h"
#include "gpu/driver.h"
#include "gpu/process.h"
#include "gpu/unreachable.h"

#include <stdlib.h>

enum {
    MOST_HELD_COUNT = 4096,
    LARGE_PAGE = 2 << 20,
    MOST_COSTLY_COUNT = 128,
    PATIENCE_MS = 100,
};

#define MOST_HELD_BYTES (1ull << 30)

static struct {
    WG_ARRAY(struct wg_gpu_object *) by_address, held;
    uint64_t held_bytes, count, version;
    size_t costly_count; /* of those whose padding takes a page */
} objects;

static uint64_t end_of(const struct wg_gpu_object *object)
{
    return object->allocation.address + object->allocation.size;
}

/* Up to here no other memory can be. */
static uint64_t reach_of(const struct wg_gpu_object *object)
{
    return object->is_padded ? wg_align_up(end_of(object) + 1, WG_ALLOCATION_GRANULE)
                             : end_of(object);
}

static bool is_costly(const struct wg_gpu_object *object)
{
    return object->is_padded && object->allocation.size % LARGE_PAGE == 0;
}

bool wg_objects_can_pad(uint64_t size)
{
    return size % LARGE_PAGE || objects.costly_count < MOST_COSTLY_COUNT;
}

/* How many start at or before the address. */
static size_t count_up_to(uint64_t address)
{
    size_t low = 0, high = objects.by_address.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (objects.by_address.items[middle]->allocation.address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct wg_gpu_object *wg_object_find(uint64_t address)
{
    size_t count = count_up_to(address);
    struct wg_gpu_object *object = count ? objects.by_address.items[count - 1] : NULL;
    return object && address < reach_of(object) ? object : NULL;
}

static void remove_at(struct wg_gpu_object **items, size_t *count, size_t index)
{
    memmove(items + index, items + index + 1, (--*count - index) * sizeof(struct wg_gpu_object *));
}

void wg_object_forget(struct wg_gpu_object *object)
{
    remove_at(objects.by_address.items, &objects.by_address.count,
              count_up_to(object->allocation.address) - 1);
    for (size_t i = 0; object->is_held && i < objects.held.count; i++) {
        if (objects.held.items[i] == object) {
            remove_at(objects.held.items, &objects.held.count, i);
            objects.held_bytes -= object->allocation.size;
        }
    }
    if (object->freeing)
        wg_cu.event_destroy(object->freeing);
    objects.costly_count -= is_costly(object);
    free(object);
    objects.version++;
}

/* What is queued before the free may be waiting for the program, so this gives up after a while. */
static bool await_free(struct wg_gpu_object *object)
{
    uint64_t deadline = wg_monotonic_ms() + PATIENCE_MS;
    while (wg_cu.event_query(object->freeing) == WG_CUDA_NOT_READY)
        if (wg_monotonic_ms() > deadline)
            return false;
    wg_cu.event_destroy(object->freeing);
    object->freeing = NULL;
    wg_object_mark_freed(object, object->allocation.freed);
    return true;
}

/*
 * A pool hands out again what queued kernels still use, and the new bounds would not suit those.
 * False if there may still be such kernels.
 */
static bool forget_overlapping(const struct wg_gpu_object *new)
{
    bool are_over = true;
    for (size_t count; (count = count_up_to(reach_of(new) - 1));) {
        struct wg_gpu_object *old = objects.by_address.items[count - 1];
        if (reach_of(old) <= new->allocation.address)
            break;
        bool suits =
            old->allocation.address == new->allocation.address &&end_of(old) <= end_of(new);
        are_over = are_over && (!old->freeing || suits || await_free(old));
        wg_object_forget(old);
    }
    return are_over;
}

bool wg_object_add(struct wg_gpu_object model)
{
    model.allocation.storage = (uint8_t *)model.allocation.address;
    model.context = wg_driver_context();
    model.serial = ++objects.count;
    if (!forget_overlapping(&model))
        return false;
    struct wg_gpu_object *object = memcpy(wg_alloc(1, sizeof model), &model, sizeof model);
    objects.costly_count += is_costly(object);

    size_t index = count_up_to(object->allocation.address);
    WG_PUSH(&objects.by_address, object);
    struct wg_gpu_object **items = objects.by_address.items;
    memmove(items + index + 1, items + index,
            (objects.by_address.count - 1 - index) * sizeof(struct wg_gpu_object *));
    items[index] = object;
    wg_objects_doubt_host();
    objects.version++;
    return true;
}

void wg_objects_drop_events(void *context, bool do_exist)
{
    for (size_t i = 0; i < objects.by_address.count; i++) {
        struct wg_gpu_object *object = objects.by_address.items[i];
        if (object->context != context || !object->freeing)
            continue;
        if (do_exist)
            wg_cu.event_destroy(object->freeing);
        object->freeing = NULL;
    }
}

void wg_object_mark_freed(struct wg_gpu_object *object, const struct wg_trace *trace)
{
    object->allocation.storage = NULL;
    object->allocation.freed = trace;
    objects.version++;
}

void wg_objects_forget_if(bool (*test)(const struct wg_gpu_object *, const void *),
                          const void *context)
{
    for (size_t i = objects.by_address.count; i-- > 0;)
        if (test(objects.by_address.items[i], context))
            wg_object_forget(objects.by_address.items[i]);
}

/* Holding back */

static uint64_t most_held_bytes(void)
{
    static uint64_t most;
    size_t total;
    if (!most && !wg_cu.device_memory(&total, 0))
        most = WG_MIN(total / 16, MOST_HELD_BYTES);
    return most;
}

bool wg_objects_can_hold(uint64_t size)
{
    return wg_process.checks & WG_CHECK_MEMORY && size <= most_held_bytes();
}

void wg_object_hold(struct wg_gpu_object *object)
{
    object->is_held = true;
    objects.held_bytes += object->allocation.size;
    WG_PUSH(&objects.held, object);
}

/* False if what is held is within those limits. A free waits for the device, so it has no lock. */
static bool release_oldest(size_t most_count, uint64_t most_bytes)
{
    wg_lock_briefly();
    bool is_over = objects.held.count > most_count || objects.held_bytes > most_bytes;
    struct wg_gpu_object oldest = is_over ? *objects.held.items[0] : (struct wg_gpu_object){0};
    if (is_over)
        wg_object_forget(objects.held.items[0]);
    wg_unlock_briefly();
    if (is_over && !wg_cu.context_push(oldest.context)) {
        bool is_pinned = oldest.allocation.kind == WG_MEMORY_PINNED;
        (is_pinned ? wg_cu.free_host : wg_cu.free)(oldest.allocation.address);
        wg_cu.context_pop(&oldest.context);
    }
    return is_over;
}

void wg_objects_trim_held(void)
{
    while (release_oldest(MOST_HELD_COUNT, most_held_bytes()))
        continue;
}

bool wg_objects_release_held(void)
{
    bool had_any = false;
    while (release_oldest(0, 0))
        had_any = true;
    return had_any;
}

uint64_t wg_objects_held_bytes(void *context)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < objects.held.count; i++) {
        const struct wg_gpu_object *object = objects.held.items[i];
        if (object->context == context && object->allocation.kind == WG_MEMORY_DEVICE)
            bytes += object->allocation.size;
    }
    return bytes;
}

static int compare_serials(const void *left, const void *right)
{
    const struct wg_gpu_object *a = *(struct wg_gpu_object *const *)left,
                               *b = *(struct wg_gpu_object *const *)right;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

const struct wg_allocation **wg_objects_list(void *context, size_t *count)
{
    const struct wg_allocation **live =
        wg_alloc(objects.by_address.count + 1, sizeof(struct wg_allocation *));
    *count = 0;
    for (size_t i = 0; i < objects.by_address.count; i++) {
        const struct wg_gpu_object *object = objects.by_address.items[i];
        if (!object->allocation.freed && (!context || object->context == context))
            live[(*count)++] = &object->allocation;
    }
    qsort(live, *count, sizeof(struct wg_allocation *), compare_serials);
    return live;
}

/* The table */

bool wg_objects_meet(uint64_t word, bool reaches_host)
{
    struct wg_gpu_object *object = wg_object_find(word);
    if (object && object->freeing)
        await_free(object);
    else if (!object && !reaches_host)
        objects.version += wg_unreachable_meet(word);
    return object;
}

void wg_objects_doubt_host(void)
{
    objects.version += wg_unreachable_forget();
}

uint64_t wg_objects_version(void)
{
    return objects.version;
}

/* Covers what lies between two objects. */
static void add_gap(struct wg_stretch gap, const struct wg_stretch *unreachable, size_t count,
                    wg_entries *out)
{
    for (const struct wg_stretch *range = unreachable; range < unreachable + count; range++) {
        uint64_t start = WG_MAX(range->start, gap.start), end = WG_MIN(range->end, gap.end);
        if (start >= end)
            continue;
        if (gap.start < start)
            WG_PUSH(out, (struct wg_entry){gap.start, start, .flags = 0});
        WG_PUSH(out, (struct wg_entry){start, end, .flags = WG_ENTRY_DEAD});
        gap.start = end;
    }
    if (gap.start < gap.end)
        WG_PUSH(out, (struct wg_entry){gap.start, gap.end, .flags = 0});
}

void wg_objects_tabulate(bool reaches_host, wg_entries *out)
{
    struct wg_stretch unreachable[WG_MOST_UNREACHABLE];
    size_t count = wg_unreachable_list(reaches_host, unreachable);
    uint64_t covered = 0;
    bool is_after_unpadded = false;
    for (size_t i = 0; i < objects.by_address.count; i++) {
        const struct wg_gpu_object *object = objects.by_address.items[i];
        const struct wg_allocation *allocation = &object->allocation;
        uint32_t start =
            is_after_unpadded && covered == allocation->address ? WG_ENTRY_ABUTS : WG_ENTRY_APART;
        /* The program may register the parts of one array one by one. */
        start = allocation->kind == WG_MEMORY_REGISTERED ? 0 : start;
        add_gap((struct wg_stretch){covered, allocation->address}, unreachable, count, out);
        WG_PUSH(out,
                (struct wg_entry){
                    .start = allocation->address,
                    .end = end_of(object),
                    .flags = WG_ENTRY_OBJECT | (allocation->storage ? 0 : WG_ENTRY_DEAD) | start,
                    .maker = (uint32_t)wg_hash((uintptr_t)allocation->allocated, "", 0),
                });
        covered = reach_of(object);
        is_after_unpadded = !object->is_padded;
    }
    add_gap((struct wg_stretch){covered, UINT64_MAX}, unreachable, count, out);
}
