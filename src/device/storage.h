/* Where the bytes of allocations live. Private to src/device; the caller locks. */
#pragma once

#include "base/array.h"

/* Zeroed, and aligned as cudaMalloc's; NULL if the host has no room. */
uint8_t *wg_storage_create(uint64_t size);
void wg_storage_destroy(uint8_t *storage, uint64_t size);

/* Lets a fork find it zero, if it is large, so that writing it afterwards needs no copies. */
void wg_storage_keep_from_forks(uint8_t *storage, uint64_t size);

/* Makes part of the reserved range real memory, for the host to share, and takes that back. */
uint8_t *wg_storage_map(uint64_t address, uint64_t size);
void wg_storage_unmap(uint64_t address, uint64_t size);

/*
 * The device heap's storage, in sizes that are powers of two. It is recycled and never given back
 * to the host, because one thread of a faulty kernel may use a block while another frees it.
 */
struct wg_heap {
    WG_ARRAY(uint8_t *) spare[64];
};

uint8_t *wg_heap_take(struct wg_heap *heap, uint64_t size);
void wg_heap_give_back(struct wg_heap *heap, uint8_t *storage, uint64_t size);
void wg_heap_clear(struct wg_heap *heap);
