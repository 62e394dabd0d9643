/* A hash map from bytes to pointers. It copies its keys. Zero is the empty map. */
#pragma once

#include "base/arena.h"

struct wg_map {
    struct wg_map_entry *entries;
    size_t count, capacity;
    struct wg_arena keys;
};

/* NULL if the key is absent. */
void *wg_map_get(const struct wg_map *map, const void *key, size_t size);

/* The key's value, added as NULL if it is absent. The pointer holds until the next addition. */
void **wg_map_slot(struct wg_map *map, const void *key, size_t size);

/* Releases the table and the keys, not the values, and leaves the map empty. */
void wg_map_clear(struct wg_map *map);

/* The same on every run and machine. Pass an earlier hash, or 0, as `seed`. */
uint64_t wg_hash(uint64_t seed, const void *data, size_t size);
