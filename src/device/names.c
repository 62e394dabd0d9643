#include "device/names.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum {
    WIDEST_ZONE_SHIFT = 42,
    NARROWEST_ZONE_SHIFT = 26,
    FIRST_USUAL_ZONE = 1, /* the one before is kept for what fits no other */
    FIRST_NUMEROUS_ZONE = 4,
    QUARANTINE = 1 << 16, /* frees, before a name may be reused while others are left */
};

static void *reserve(uint64_t size, int protection)
{
    void *start = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

enum wg_status wg_names_reserve(struct wg_names *names, struct wg_error *err)
{
    /* How many slots each zone has, as a power of two. */
    static const unsigned slot_count_shifts[WG_ZONE_COUNT] = {4, 7, 7, 10, 13, 16, 19, 22};
    const unsigned least_slot_shift = 16;

    /* Under ulimit -v, or beside a sanitizer's shadow, we make do with less. */
    *names = (struct wg_names){.zone_shift = WIDEST_ZONE_SHIFT + 1};
    while (!names->base && --names->zone_shift >= NARROWEST_ZONE_SHIFT)
        names->base = (uintptr_t)reserve((uint64_t)WG_ZONE_COUNT << names->zone_shift, PROT_NONE);

    bool is_whole = names->base != 0;
    for (size_t i = 0; i < WG_ZONE_COUNT && is_whole; i++) {
        struct wg_zone *zone = &names->zones[i];
        zone->slot_shift = WG_MAX(names->zone_shift - slot_count_shifts[i], least_slot_shift);
        zone->capacity = (size_t)1 << (names->zone_shift - zone->slot_shift);
        zone->records = reserve(zone->capacity * sizeof *zone->records, PROT_READ | PROT_WRITE);
        is_whole = zone->records != NULL;
    }
    if (is_whole)
        return WG_OK;
    wg_error_set(err, "cannot reserve addresses for device memory: %s", strerror(errno));
    wg_names_release(names);
    return WG_SYSTEM;
}

void wg_names_release(struct wg_names *names)
{
    for (const struct wg_zone *zone = names->zones; zone < names->zones + WG_ZONE_COUNT; zone++)
        if (zone->records)
            munmap(zone->records, zone->capacity * sizeof *zone->records);
    if (names->base)
        munmap((void *)names->base, (uint64_t)WG_ZONE_COUNT << names->zone_shift);
}

static bool fits(const struct wg_zone *zone, uint64_t size)
{
    return size <= 1ull << (zone->slot_shift - 1);
}

static struct wg_record *take_fresh(const struct wg_names *names, struct wg_zone *zone)
{
    uint64_t start = names->base + ((uint64_t)(zone - names->zones) << names->zone_shift);
    struct wg_record *record = &zone->records[zone->used];
    record->allocation.address = start + ((4 * (uint64_t)zone->used + 1) << (zone->slot_shift - 2));
    zone->used++;
    return record;
}

static struct wg_record *take_freed(struct wg_zone *zone)
{
    struct wg_record *record = zone->oldest_freed;
    zone->oldest_freed = record->next_freed;
    return record;
}

struct wg_record *wg_names_take(struct wg_names *names, uint64_t size, bool numerous)
{
    struct wg_zone *end = names->zones + WG_ZONE_COUNT;
    struct wg_zone *zone = &names->zones[numerous ? FIRST_NUMEROUS_ZONE : FIRST_USUAL_ZONE];
    for (; zone < end && fits(zone, size); zone++) {
        /* Half of a zone is kept for what is too large for the next. */
        bool fits_next = zone + 1 < end && fits(zone + 1, size);
        if (zone->used < (fits_next ? zone->capacity / 2 : zone->capacity))
            return take_fresh(names, zone);
        if (zone->oldest_freed && names->free_count - zone->oldest_freed->serial >= QUARANTINE)
            return take_freed(zone);
    }
    for (zone = end; zone-- > names->zones;) {
        if (fits(zone, size) && zone->used < zone->capacity)
            return take_fresh(names, zone);
        if (fits(zone, size) && zone->oldest_freed)
            return take_freed(zone);
    }
    return NULL;
}

void wg_names_give_back(struct wg_names *names, struct wg_record *record)
{
    struct wg_zone *zone =
        &names->zones[(record->allocation.address - names->base) >> names->zone_shift];
    record->serial = ++names->free_count;
    record->next_freed = NULL;
    *(zone->oldest_freed ? &zone->newest_freed->next_freed : &zone->oldest_freed) = record;
    zone->newest_freed = record;
}
