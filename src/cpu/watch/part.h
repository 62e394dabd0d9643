/* The lanes of one access that lie in one piece of memory, and so share their shadows. */
#pragma once

#include "cpu/access.h"
#include "cpu/location.h"

/* Most accesses are regular within a group of so many lanes, whose shadows are then one vector. */
enum {
    WG_GROUP = 8,
    WG_GROUP_MASK = (1 << WG_GROUP) - 1,
    WG_GROUP_LEADERS = 0x01010101,
};

struct wg_part {
    /* Its base is at `start` in the piece. A frame is one piece, and so is shared memory. */
    struct wg_location at;
    uint64_t start;
    uint32_t lanes;
    /* Of those, the groups that take one word after the other, and that all take the same bytes. */
    uint32_t in_rows, in_crowds;
    uint32_t idle_atomics; /* see cpu/watch/race.h */
};

struct wg_parts {
    size_t count;
    bool is_located; /* the first one's location is that of all lanes, as wg_locate gave it */
    struct wg_part items[WG_LANES];
};

/* Leaves out the lanes that may not make the access, and the memory that has no shadow. */
void wg_parts_find(struct wg_warp *warp, const struct wg_op *op, enum wg_access_mode mode,
                   struct wg_parts *out);
bool wg_part_of_lane(const struct wg_warp *warp, const struct wg_request *request, unsigned lane,
                     uint64_t address, struct wg_part *out);

WG_INLINE uint8_t *wg_part_storage(const struct wg_part *part, unsigned lane)
{
    return part->at.base + part->at.offsets[lane];
}

/* With a lane's offset, what to hash its place by. Unlike an address, every run has the same. */
uint64_t wg_part_place(const struct wg_part *part);

WG_INLINE void wg_part_narrow(struct wg_part *part, uint32_t lanes)
{
    part->lanes &= lanes;
    part->in_rows = part->in_crowds = 0;
}

/* The lanes that stand for all when they are read: of a crowd, only so many. */
WG_INLINE uint32_t wg_part_others(const struct wg_part *part, uint32_t of_crowd)
{
    return part->lanes & ~part->in_rows & ~(part->in_crowds & ~(WG_GROUP_LEADERS * of_crowd));
}

/* The object that a lane's bytes are in, and their address. */
uint64_t wg_part_describe(const struct wg_warp *warp, const struct wg_part *part, unsigned lane,
                          struct wg_object *out);
