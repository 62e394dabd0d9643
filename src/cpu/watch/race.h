/*
 * The race check. Each word of shared and global memory has three stamps, in planes of their own:
 * that of its last write, and those of two reads. The two are kept as far apart as possible, so
 * whoever writes the word is unordered with one of them, if with any read.
 *
 *     | the id of a visit: 26 | flag | lane: 5 |
 *
 * On a write, the flag says that it met another with no order between them; since that was not
 * reported, or was already, their threads may read the word. On the first read, it says that the
 * two are as far apart as can be.
 *
 * A write is checked before it is done and stamped afterwards. So a thread that sees its stamp sees
 * its value too, and can tell that it stores an equal one.
 */
#pragma once

#include "cpu/watch/order.h"
#include "cpu/watch/part.h"

/* Each takes the op's site, and does the `size` bytes from `first` on of each lane's access. */
struct wg_reach {
    const struct wg_op *op;
    const struct wg_site *site;
    enum wg_access_mode mode;
    uint32_t first, size;
};

void wg_race_read(struct wg_warp *warp, const struct wg_part *part, struct wg_reach reach);
void wg_race_check_write(struct wg_warp *warp, const struct wg_part *part, struct wg_reach reach);
void wg_race_stamp_write(struct wg_warp *warp, const struct wg_part *part, struct wg_reach reach);

/* The lanes that need neither of those two: another block's atomic has stamped their words. */
uint32_t wg_race_idle_atomics(struct wg_warp *warp, const struct wg_part *part, struct wg_reach reach);

/* Sets the stamps of an object that its op has just found. */
void wg_race_find_stamps(const struct wg_warp *warp, enum wg_access_mode mode,
                         struct wg_recent *object);

/* The `lanes` all read the word at that offset, whose last write is too old to race. */
void wg_race_read_crowd(struct wg_warp *warp, const struct wg_recent *object, uint64_t offset,
                        uint32_t lanes);

/* Whether the word, counted from the start of its allocation, has a second reader's stamp. */
WG_INLINE bool wg_has_second_reader(uint64_t word)
{
    enum {
        CLOSELY_WATCHED_START = 128 << 10,
        STRETCH = 2 << 20,
        STRETCHES_PER_WATCHED = 16,
    };
    /* Only some have, so that the shadow stays under three times the memory. */
    uint64_t offset = word * sizeof(uint32_t);
    return offset < CLOSELY_WATCHED_START ||
           offset / STRETCH % STRETCHES_PER_WATCHED == STRETCHES_PER_WATCHED - 1;
}

struct wg_row {
    struct wg_memory *memory;
    const struct wg_allocation *allocation;
    uint64_t offset, size;
    enum wg_access_mode mode;
};

/* Checks a row of a copy or memset. With the id of a visit, stamps it too. */
void wg_race_transfer(struct wg_account *account, const struct wg_observers *observers,
                      const struct wg_site *site, uint32_t id, struct wg_row row);
