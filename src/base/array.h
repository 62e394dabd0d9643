/* A growable array of any type. Zero is the empty array; free(array.items) releases it. */
#pragma once

#include "base/alloc.h"

#define WG_ARRAY(type)   \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* Appends the value, which must not read the array. Evaluates `array` more than once. */
#define WG_PUSH(array, ...)                                                                       \
    do {                                                                                          \
        (array)->items = wg_array_reserve((array)->items, &(array)->capacity, (array)->count + 1, \
                                          sizeof(__typeof__(*(array)->items)));                   \
        (array)->items[(array)->count] = (__VA_ARGS__);                                           \
        (array)->count++;                                                                         \
    } while (0)

/* Returns `items`, moved if need be, with room for `needed` of them. */
WG_ALLOCATOR static inline void *wg_array_reserve(void *items, size_t *capacity, size_t needed,
                                                  size_t item_size)
{
    if (items && needed <= *capacity)
        return items;
    *capacity = WG_MAX(needed, 2 * *capacity + 4);
    return wg_realloc(items, *capacity, item_size);
}
