/* st, and the fences. Of lanes that write the same place, the highest wins. */
#include "cpu/ops/runs.h"

#include <stdatomic.h>

/* In one piece, as a load reads it. */
WG_INLINE void write_at_once(uint8_t *storage, const uint64_t words[4], uint32_t size)
{
    if (size == sizeof(wg_sixteen_bytes))
        *(volatile wg_sixteen_bytes *)storage = (wg_sixteen_bytes){words[0], words[1]};
    else if (size == sizeof(uint64_t))
        memcpy(storage, words, sizeof(uint64_t));
    else if (size == sizeof(uint32_t))
        memcpy(storage, words, sizeof(uint32_t));
    else if (size == sizeof(uint16_t))
        memcpy(storage, words, sizeof(uint16_t));
    else
        memcpy(storage, words, size);
}

/* Does any store, a lane at a time. */
static const struct wg_op *store_any(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_places places;
    wg_find_places(wg_warp_of(lanes), op, WG_WRITE, &places);
    atomic_thread_fence(memory_order_release);
    WG_EACH_LANE(lane, places.lanes) {
        uint64_t words[4] = {0};
        wg_stored_bytes(lanes, op, lane, words);
        write_at_once(places.storage[lane], words, wg_access_size(op));
    }
    return wg_unless_halted(wg_warp_of(lanes), op);
}

/* False, with nothing done, unless it is of words in runs. */
static bool store_partial_runs(struct wg_lanes *lanes, const struct wg_op *op)
{
    const struct wg_recent *object = wg_last_object(lanes, op);
    struct wg_runs runs;
    if (wg_find_partial_runs(lanes, op, object, &runs) != WG_NEIGHBOURS)
        return false;
    wg_store_words(lanes, wg_register(lanes, op->in[1]), object->storage, runs);
    return true;
}

/* A plain scalar store: in runs if it can be, else scattered, else a lane at a time. */
#define STORE(name, stored, held)                                                               \
    WG_INLINE void name##_at(struct wg_lanes *lanes, const struct wg_op *op,                    \
                             const struct wg_location *at)                                      \
    {                                                                                           \
        const held *values = wg_register(lanes, op->in[1]);                                     \
        uint8_t *base = at->base;                                                               \
        if (lanes->active == WG_FULL_MASK)                                                      \
            WG_ALL_LANES(lane)                                                                  \
                *(stored *)(base + at->offsets[lane]) = (stored)values[lane];                   \
        else                                                                                    \
            WG_EACH_LANE(lane, lanes->active)                                                   \
                *(stored *)(base + at->offsets[lane]) = (stored)values[lane];                   \
    }                                                                                           \
    WG_FOR_SCATTERED_LANES(name, stored, WG_WRITE, store_partial_runs, store_any)               \
    WG_INLINE const struct wg_op *name(struct wg_lanes *lanes, const struct wg_op *op,          \
                                       bool is_narrow)                                          \
    {                                                                                           \
        const struct wg_recent *object = wg_last_object(lanes, op);                             \
        struct wg_runs runs;                                                                    \
        if (wg_find_runs(lanes, op, object, is_narrow, sizeof(stored), &runs) != WG_NEIGHBOURS) \
            return name##_scattered(lanes, op);                                                 \
        const size_t count = WG_VECTOR_SIZE / sizeof(held);                                     \
        WG_DECLARE_VECTORS(stored, held);                                                       \
        const held_vector *values = wg_register(lanes, op->in[1]);                              \
        uint8_t *starts[] = {object->storage + runs.offsets[0],                                 \
                             object->storage + runs.offsets[1]};                                \
        wg_prefetch_stream(object, starts[0], sizeof(stored));                                  \
        WG_ALL_VECTORS(i, sizeof(held))                                                         \
            ((stored_vector *)starts[i * count / WG_RUN])[i % (WG_RUN / count)] =               \
                __builtin_convertvector(values[i], stored_vector);                              \
        return wg_go_on(lanes, op + 1);                                                         \
    }                                                                                           \
    WG_FOR_BOTH_ADDRESS_WIDTHS(name)                                                            \
    static const struct wg_op *name##_to_frame(struct wg_lanes *lanes, const struct wg_op *op)  \
    {                                                                                           \
        const struct wg_frame *frame = wg_warp_of(lanes)->frame;                                \
        const held *values = wg_register(lanes, op->in[1]);                                     \
        uint8_t *first = frame->locals + op->offset;                                            \
        size_t stride = frame->function->lane_size;                                             \
        WG_EACH_LANE(lane, lanes->active)                                                       \
            memcpy(first + lane * stride, &values[lane], sizeof(stored));                       \
        return op + 1;                                                                          \
    }

STORE(store_8, uint8_t, uint32_t)
STORE(store_16, uint16_t, uint32_t)
STORE(store_32, uint32_t, uint32_t)
STORE(store_64, uint64_t, uint64_t)

WG_SELECTOR(st)
{
    static wg_handler *const plain[][3] = {
        [1] = {store_8_wide, store_8_narrow, store_8_to_frame},
        [2] = {store_16_wide, store_16_narrow, store_16_to_frame},
        [4] = {store_32_wide, store_32_narrow, store_32_to_frame},
        [8] = {store_64_wide, store_64_narrow, store_64_to_frame},
    };
    if (!wg_describe_op_access(form, op))
        return false;
    if (op->access.count > 1 || op->access.is_strong)
        op->run = store_any;
    else
        op->run = plain[op->access.size][op->in[0] == WG_NO_SLOT ? 2 : op->access.is_narrow];
    return true;
}

/* One thread runs a cluster, so within it everything is in order already. */
static const struct wg_op *fence(struct wg_lanes *lanes, const struct wg_op *op)
{
    bool is_global = op->mode;
    if (is_global)
        atomic_thread_fence(memory_order_seq_cst);
    /* With a fence in a loop, even a plain load can wait for another thread. */
    wg_warp_of(lanes)->polling.is_global |= is_global;
    wg_note_listening(wg_warp_of(lanes));
    return op + 1;
}

WG_SELECTOR(fence)
{
    op->run = fence;
    op->mode = wg_ptx_choice(form, "cta cluster") < 0;
    return true;
}
