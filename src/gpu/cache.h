/*
 * Checked modules on disk, since compiling one can take seconds. A file is written whole and then
 * renamed, and has a checksum, so runs may share the folder, and a damaged file is only a miss.
 */
#pragma once

#include "base/text.h"

struct wg_cache_key {
    uint64_t hashes[2];
};

/* A key that is this build's own. */
struct wg_cache_key wg_cache_key_start(void);
void wg_cache_key_add(struct wg_cache_key *key, const void *data, size_t size);

/* False if there is none. */
bool wg_cache_read(struct wg_cache_key key, struct wg_text *out);

/* A cache that cannot be written is no error. */
void wg_cache_write(struct wg_cache_key key, const struct wg_text *content);
