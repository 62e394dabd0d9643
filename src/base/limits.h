/* What an input may not exceed; docs/limits.md lists these. Each is far above any real file's. */
#pragma once

#include "base/error.h"

enum {
    WG_MOST_NESTING = 1000, /* of PTX blocks, inlined calls and DWARF entries */
    WG_LONGEST_SYMBOL = 1 << 20,
    WG_LONGEST_PATH = 16 << 10, /* four times Linux's own, since a byte may be written as \303 */
    /*
     * Entries of a file may share a name or a list, so a small file could stand for an enormous
     * one. Reading it may take this many times its bytes.
     */
    WG_MOST_SHARING = 64,
};

#define WG_MOST_IMAGE_SIZE (UINT64_C(1) << 30)  /* once it is unpacked */
#define WG_MOST_MEMBER_SIZE (UINT64_C(8) << 30) /* likewise, of a wheel */
#define WG_MOST_PADDING (UINT64_C(64) << 20)    /* zeros that a module's initialisers leave out */

/* Refuses a size or a length above `limit`. `what` starts the message: "a name has". */
enum wg_status wg_limit_bytes(const char *what, uint64_t bytes, uint64_t limit,
                              struct wg_error *err);

/* The names in the tables of one file. */
struct wg_name_tally {
    uint64_t file_size, total;
};

/* Refuses one that is too long, or that makes them so in all. */
enum wg_status wg_limit_name(struct wg_name_tally *tally, const char *name, struct wg_error *err);
