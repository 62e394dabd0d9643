#include "base/map.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

struct wg_map_entry {
    uint64_t hash;
    const void *key; /* NULL in a free entry */
    size_t size;
    void *value;
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

uint64_t wg_hash(uint64_t seed, const void *data, size_t size)
{
    const uint8_t *bytes = data;
    uint64_t hash = mix(seed, size), word;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = mix(hash, le64toh(word));
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | bytes[size - 1];
    return mix(mix(hash, word), 0);
}

/* The key's entry, or the free one where it belongs. The table is never full. */
static struct wg_map_entry *probe(const struct wg_map *map, uint64_t hash, const void *key,
                                  size_t size)
{
    for (size_t i = hash;; i++) {
        struct wg_map_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key ||
            (entry->hash == hash && entry->size == size && memcmp(entry->key, key, size) == 0))
            return entry;
    }
}

static void grow(struct wg_map *map)
{
    struct wg_map_entry *old = map->entries;
    size_t old_capacity = map->capacity;
    map->capacity = old_capacity ? 2 * old_capacity : 16;
    map->entries = wg_alloc(map->capacity, sizeof *old);
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].key)
            *probe(map, old[i].hash, old[i].key, old[i].size) = old[i];
    free(old);
}

void *wg_map_get(const struct wg_map *map, const void *key, size_t size)
{
    return map->count ? probe(map, wg_hash(0, key, size), key, size)->value : NULL;
}

void **wg_map_slot(struct wg_map *map, const void *key, size_t size)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    uint64_t hash = wg_hash(0, key, size);
    struct wg_map_entry *entry = probe(map, hash, key, size);
    if (!entry->key) {
        *entry = (struct wg_map_entry){hash, wg_arena_copy(&map->keys, key, size, 1), size, NULL};
        map->count++;
    }
    return &entry->value;
}

void wg_map_clear(struct wg_map *map)
{
    free(map->entries);
    wg_arena_clear(&map->keys);
    *map = (struct wg_map){0};
}
