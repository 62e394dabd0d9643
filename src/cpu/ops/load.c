/* ld and ldu. A lane whose access is turned down gets zero. */
#include "cpu/ops/runs.h"

#include <stdatomic.h>

enum {
    EXTENDS_SIGN = 1 /* a variant, beside those of cpu/lead.h */
};

/* A lane's vector, or the one element that is not. */
union loaded {
    uint8_t u8[WG_MOST_ACCESS];
    uint64_t u64[4];
    wg_sixteen_bytes wide;
};

/* In one piece: look-back scans read a flag and its value together, while they are written. */
WG_INLINE void read_at_once(union loaded *out, const uint8_t *storage, uint32_t size)
{
    if (size == sizeof(wg_sixteen_bytes))
        out->wide = *(const volatile wg_sixteen_bytes *)storage;
    else if (size == sizeof(uint64_t))
        out->u64[0] = *(const volatile uint64_t *)storage;
    else if (size == sizeof(uint32_t))
        out->u64[0] = *(const volatile uint32_t *)storage;
    else if (size == sizeof(uint16_t))
        out->u64[0] = *(const volatile uint16_t *)storage;
    else if (size == sizeof(uint8_t))
        out->u64[0] = *(const volatile uint8_t *)storage;
    else
        memcpy(out, storage, size);
}

WG_INLINE uint32_t extend(const uint8_t *element, uint32_t size, bool is_signed)
{
    if (size == sizeof(uint8_t))
        return is_signed ? (uint32_t)(int8_t)*element : *element;
    if (size == sizeof(uint16_t))
        return is_signed ? (uint32_t) * (const int16_t *)element : *(const uint16_t *)element;
    return *(const uint32_t *)element;
}

WG_INLINE void commit_element(struct wg_lanes *lanes, wg_slot slot, const uint8_t *first,
                              size_t stride, uint32_t size, bool is_signed)
{
    if (size == sizeof(uint64_t)) {
        uint64_t result[WG_LANES];
        WG_ALL_LANES(lane)
            result[lane] = *(const uint64_t *)(first + (size_t)lane * stride);
        wg_commit(lanes, slot, result, sizeof *result);
    } else {
        uint32_t result[WG_LANES];
        WG_ALL_LANES(lane)
            result[lane] = extend(first + (size_t)lane * stride, size, is_signed);
        wg_commit(lanes, slot, result, sizeof *result);
    }
}

static void commit_elements(struct wg_lanes *lanes, const struct wg_op *op, const uint8_t *first,
                            size_t stride)
{
    bool is_signed = op->access.variant == EXTENDS_SIGN;
    for (size_t i = 0; i < op->access.count; i++)
        if (wg_op_result(op, i) != WG_NO_SLOT)
            commit_element(lanes, wg_op_result(op, i), first + i * op->access.size, stride,
                           op->access.size, is_signed);
}

/* Does any load, a lane at a time. */
static const struct wg_op *load_any(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_warp *warp = wg_warp_of(lanes);
    struct wg_places places;
    union loaded values[WG_LANES] = {0};
    wg_find_places(warp, op, WG_READ, &places);

    uint32_t size = op->access.size;
    bool has_all_elements =
        op->out[0] != WG_NO_SLOT && wg_op_result(op, op->access.count - 1) != WG_NO_SLOT;
    WG_EACH_LANE(lane, places.lanes) {
        if (places.is_whole || has_all_elements) {
            read_at_once(&values[lane], places.storage[lane], wg_access_size(op));
            continue;
        }
        for (size_t i = 0; i < op->access.count; i++)
            if (wg_op_result(op, i) != WG_NO_SLOT)
                memcpy(values[lane].u8 + i * size, places.storage[lane] + i * size, size);
    }
    if (op->access.is_strong && places.lanes) {
        int first = __builtin_ctz(places.lanes);
        atomic_thread_fence(memory_order_acquire);
        wg_note_poll(warp, places.storage[first], values[first].u64[0], places.is_global);
    }
    commit_elements(lanes, op, values->u8, sizeof *values);
    return wg_unless_halted(warp, op);
}

static const struct wg_op *load_from_frame(struct wg_lanes *lanes, const struct wg_op *op)
{
    const struct wg_frame *frame = wg_warp_of(lanes)->frame;
    commit_elements(lanes, op, frame->locals + op->offset, frame->function->lane_size);
    return op + 1;
}

/* False, with nothing done, unless it is of words in runs. */
static bool load_partial_runs(struct wg_lanes *lanes, const struct wg_op *op)
{
    const struct wg_recent *object = wg_last_object(lanes, op);
    struct wg_runs runs;
    enum wg_pattern pattern = wg_find_partial_runs(lanes, op, object, &runs);
    if (pattern != WG_SCATTERED)
        wg_load_words(lanes, op, object, runs, pattern);
    return pattern != WG_SCATTERED;
}

/* A plain scalar load, as most are: in runs if it can be, else gathered, else a lane at a time. */
#define LOAD(name, stored, held)                                                               \
    WG_INLINE void name##_at(struct wg_lanes *lanes, const struct wg_op *op,                   \
                             const struct wg_location *at)                                     \
    {                                                                                          \
        held result[WG_LANES];                                                                 \
        WG_ALL_LANES(lane)                                                                     \
            result[lane] = *(const stored *)(at->base + at->offsets[lane]);                    \
        wg_commit(lanes, op->out[0], result, sizeof *result);                                  \
    }                                                                                          \
    WG_FOR_SCATTERED_LANES(name, stored, WG_READ, load_partial_runs, load_any)                 \
    WG_INLINE const struct wg_op *name(struct wg_lanes *lanes, const struct wg_op *op,         \
                                       bool is_narrow)                                         \
    {                                                                                          \
        const struct wg_recent *object = wg_last_object(lanes, op);                            \
        struct wg_runs runs;                                                                   \
        enum wg_pattern pattern =                                                              \
            wg_find_runs(lanes, op, object, is_narrow, sizeof(stored), &runs);                 \
        if (pattern == WG_SCATTERED)                                                           \
            return name##_scattered(lanes, op);                                                \
        const size_t count = WG_VECTOR_SIZE / sizeof(held);                                    \
        WG_DECLARE_VECTORS(stored, held);                                                      \
        held_vector *result = (held_vector *)(lanes->banks[WG_BANK_FRAME] + op->out[0]);       \
        const uint8_t *starts[] = {object->storage + runs.offsets[0],                          \
                                   object->storage + runs.offsets[1]};                         \
        held_vector values[WG_LANES * sizeof(held) / WG_VECTOR_SIZE];                          \
        if (pattern == WG_NEIGHBOURS) {                                                        \
            wg_prefetch_stream(object, starts[0], sizeof(stored));                             \
            WG_ALL_VECTORS(i, sizeof(held))                                                    \
                values[i] = __builtin_convertvector(                                           \
                    ((const stored_vector *)starts[i * count / WG_RUN])[i % (WG_RUN / count)], \
                    held_vector);                                                              \
        } else {                                                                               \
            WG_ALL_VECTORS(i, sizeof(held))                                                    \
                values[i] = (held_vector){0} + *(const stored *)starts[i * count / WG_RUN];    \
        }                                                                                      \
        WG_ALL_VECTORS(i, sizeof(held))                                                        \
            result[i] = values[i];                                                             \
        return wg_go_on(lanes, op + 1);                                                        \
    }                                                                                          \
    WG_FOR_BOTH_ADDRESS_WIDTHS(name)

LOAD(load_u8, uint8_t, uint32_t)
LOAD(load_u16, uint16_t, uint32_t)
LOAD(load_32, uint32_t, uint32_t)
LOAD(load_64, uint64_t, uint64_t)

WG_INLINE const struct wg_op *load_found(struct wg_lanes *lanes, const struct wg_op *op,
                                         const struct wg_recent *object, struct wg_runs runs,
                                         enum wg_pattern pattern)
{
    return pattern == WG_SCATTERED ? load_32_scattered(lanes, op)
                                   : wg_load_all_words(lanes, op, object, runs, pattern);
}

WG_INLINE const struct wg_op *lead(struct wg_lanes *lanes, const struct wg_op *op, bool is_narrow)
{
    const struct wg_recent *object = wg_last_object(lanes, op);
    struct wg_runs runs = {{0}};
    enum wg_pattern pattern = wg_lead_runs(lanes, op, object, is_narrow, &runs);
    if (pattern == WG_NEIGHBOURS)
        wg_prefetch_stream(object, object->storage + runs.offsets[0], sizeof(uint32_t));
    return load_found(lanes, op, object, runs, pattern);
}

WG_FOR_BOTH_ADDRESS_WIDTHS(lead)

static const struct wg_op *follow(struct wg_lanes *lanes, const struct wg_op *op)
{
    const struct wg_lead *leader = wg_lead_of(lanes, op);
    struct wg_runs runs = {{0}};
    enum wg_pattern pattern = wg_follow_runs(leader, op, &runs);
    return load_found(lanes, op, leader->object, runs, pattern);
}

wg_handler *WG_PER_ISA(wg_choose_lead)(const struct wg_op *op)
{
    if (op->access.variant & WG_LEADS)
        return op->access.is_narrow ? lead_narrow : lead_wide;
    return op->access.variant & WG_FOLLOWS ? follow : op->run;
}

WG_SELECTOR(ld)
{
    static wg_handler *const plain[][2] = {
        [1] = {load_u8_wide, load_u8_narrow},
        [2] = {load_u16_wide, load_u16_narrow},
        [4] = {load_32_wide, load_32_narrow},
        [8] = {load_64_wide, load_64_narrow},
    };
    if (!wg_describe_op_access(form, op))
        return false;
    bool extends_sign =
        op->access.size < sizeof(uint32_t) && wg_ptx_type_class(form->type) == WG_PTX_SIGNED;
    op->access.variant = extends_sign ? EXTENDS_SIGN : 0;
    if (op->in[0] == WG_NO_SLOT)
        op->run = load_from_frame;
    else if (op->access.count > 1 || op->access.is_strong || extends_sign)
        op->run = load_any;
    else
        op->run = plain[op->access.size][op->access.is_narrow];
    return true;
}
