/*
 * Finds the storage of a whole warp's access. Nearly always its lanes are all in one object, which
 * a few vector instructions confirm; anything else is left to wg_translate, a lane at a time.
 */
#pragma once

#include "cpu/access.h"
#include "cpu/isa.h"
#include "cpu/ops/select.h"

/* Processors with AVX move these in one piece where they are aligned. */
typedef uint64_t wg_sixteen_bytes __attribute__((vector_size(16), aligned(1)));

enum {
    WG_MOST_ACCESS = 32, /* bytes a lane */
    WG_MOST_ELEMENTS = 8,
};

/* Its `op` says whether it is this op's. */
WG_INLINE const struct wg_recent *wg_last_object(struct wg_lanes *lanes, const struct wg_op *op)
{
    return wg_recent_of(wg_warp_of(lanes), op);
}

#define wg_locate WG_PER_ISA(wg_locate)
wg_locator wg_locate;

#define wg_quick_watcher WG_PER_ISA(wg_quick_watcher)
wg_watcher_chooser wg_quick_watcher;

/* Each lane's own storage, for accesses that go a lane at a time. */
struct wg_places {
    uint32_t lanes; /* that may make the access */
    bool is_global; /* for all that we know */
    bool is_whole;  /* false if elements that have no register may be out of bounds */
    uint8_t *storage[WG_LANES];
};

#define wg_find_places WG_PER_ISA(wg_find_places)
void wg_find_places(struct wg_warp *warp, const struct wg_op *op, enum wg_access_mode mode,
                    struct wg_places *out);

/* Fills in what the form says of the op's access; false if no GPU moves so much at once. */
WG_INLINE bool wg_describe_op_access(const struct wg_ptx_form *form, struct wg_op *op)
{
    unsigned size = wg_ptx_type_bits(form->type) / 8, halves = form->type == WG_PTX_B128 ? 2 : 1;
    op->access.type = form->type;
    op->access.size = size / halves;
    op->access.count = form->vector * halves;
    op->access.is_strong = wg_ptx_is_strong(form);
    return size * form->vector <= WG_MOST_ACCESS;
}
