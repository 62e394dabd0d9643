/*
 * Allocation for our own bookkeeping, which never returns NULL: running out ends the process with
 * one line. A size that an input merely claims goes to plain malloc, and its failure is an error.
 */
#pragma once

#include "base/common.h"

#define WG_ALLOCATOR __attribute__((returns_nonnull, warn_unused_result))

/* Zeroed. All three are released with free. */
WG_ALLOCATOR void *wg_alloc(size_t count, size_t size);
WG_ALLOCATOR void *wg_alloc_aligned(size_t alignment, size_t size);
WG_ALLOCATOR char *wg_strdup(const char *text);

/* The new part is not zeroed. */
WG_ALLOCATOR void *wg_realloc(void *old, size_t count, size_t size);
