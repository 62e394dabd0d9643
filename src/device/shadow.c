#include "device/shadow.h"

#include "device/storage.h"

#include <pthread.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct wg_shadow *shadow_of(const struct wg_allocation *allocation)
{
    return &((struct wg_allocation *)allocation)->shadow;
}

/* With the lock. False if there is no room, and so nothing can be known of gaps. */
static bool make_map(struct wg_memory *memory, const struct wg_allocation *allocation)
{
    struct wg_shadow *shadow = shadow_of(allocation);
    if (!shadow->written)
        shadow->written = wg_memory_take_shadow(memory, allocation, wg_word_count(allocation));
    return shadow->written;
}

uint8_t *wg_shadow_written(struct wg_memory *memory, const struct wg_allocation *allocation)
{
    struct wg_shadow *shadow = shadow_of(allocation);
    if (shadow->has_gaps && !shadow->written) {
        pthread_mutex_lock(&lock);
        shadow->has_gaps = make_map(memory, allocation);
        pthread_mutex_unlock(&lock);
    }
    return shadow->has_gaps ? shadow->written : NULL;
}

/* Other threads may be writing the other bytes of a word. */
static void set_range(uint8_t *written, uint64_t offset, uint64_t size, bool is_written)
{
    while (size) {
        uint64_t done = offset % WG_WORD ? 0 : size / WG_WORD * WG_WORD;
        uint8_t *word = &written[offset / WG_WORD], bytes = wg_bytes_in_word(offset, size);
        if (done)
            memset(word, is_written ? WG_WHOLE_WORD : 0, done / WG_WORD);
        else if (is_written)
            __atomic_fetch_or(word, bytes, __ATOMIC_RELAXED);
        else
            __atomic_fetch_and(word, (uint8_t)~bytes, __ATOMIC_RELAXED);
        done = done ? done : (uint64_t)__builtin_popcount(bytes);
        offset += done;
        size -= done;
    }
}

void wg_shadow_write(struct wg_memory *memory, const struct wg_allocation *allocation,
                     uint64_t offset, uint64_t size)
{
    if (size == allocation->size)
        shadow_of(allocation)->has_gaps = false;
    uint8_t *written = wg_shadow_written(memory, allocation);
    if (written)
        set_range(written, offset, size, true);
}

static uint8_t *allow_gaps(struct wg_memory *memory, const struct wg_allocation *allocation)
{
    struct wg_shadow *shadow = shadow_of(allocation);
    if (allocation->kind != WG_MEMORY_DEVICE && allocation->kind != WG_MEMORY_HEAP)
        return NULL;
    if (!shadow->has_gaps) {
        pthread_mutex_lock(&lock);
        if (!shadow->has_gaps && make_map(memory, allocation)) {
            memset(shadow->written, WG_WHOLE_WORD, wg_word_count(allocation));
            shadow->has_gaps = true;
        }
        pthread_mutex_unlock(&lock);
    }
    return wg_shadow_written(memory, allocation);
}

void wg_shadow_unwrite(struct wg_memory *memory, const struct wg_allocation *allocation,
                       uint64_t offset, uint64_t size)
{
    uint8_t *written = allow_gaps(memory, allocation);
    if (written)
        set_range(written, offset, size, false);
}

void wg_shadow_copy(struct wg_memory *memory, const struct wg_allocation *to, uint64_t to_offset,
                    const struct wg_allocation *from, uint64_t from_offset, uint64_t size)
{
    const uint8_t *source = from ? wg_shadow_written(memory, from) : NULL;
    bool are_near = WG_MAX(to_offset, from_offset) - WG_MIN(to_offset, from_offset) < size;
    uint8_t *written = source && !(from == to && are_near) ? allow_gaps(memory, to) : NULL;
    if (!written) {
        wg_shadow_write(memory, to, to_offset, size);
        return;
    }
    uint64_t words = (to_offset | from_offset) % WG_WORD ? 0 : size / WG_WORD;
    memcpy(written + to_offset / WG_WORD, source + from_offset / WG_WORD, words);
    for (uint64_t i = words * WG_WORD; i < size; i++)
        set_range(written, to_offset + i, 1,
                  source[(from_offset + i) / WG_WORD] & wg_bytes_in_word(from_offset + i, 1));
}

uint32_t *wg_shadow_stamps(struct wg_memory *memory, const struct wg_allocation *allocation,
                           uint32_t generation)
{
    struct wg_shadow *shadow = shadow_of(allocation);
    if (WG_LIKELY(shadow->generation == generation))
        return shadow->stamps;
    /* Mapped memory may have two addresses, and its records come and go with each mapping. */
    if (allocation->kind == WG_MEMORY_MAPPED || allocation->kind == WG_MEMORY_ARGUMENTS)
        return NULL;
    pthread_mutex_lock(&lock);
    if (shadow->generation != generation) {
        uint64_t size = wg_stamps_size(allocation);
        wg_memory_give_shadow(memory, allocation, shadow->stamps, size);
        shadow->stamps = (uint32_t *)wg_memory_take_shadow(memory, allocation, size);
        /* A debugger's replay can do without the accesses of earlier launches. */
        if (!wg_memory_is_recycled(allocation->kind))
            wg_storage_keep_from_forks((uint8_t *)shadow->stamps, size);
        shadow->generation = generation;
    }
    pthread_mutex_unlock(&lock);
    return shadow->stamps;
}
