/* atom and red. Lanes take their turns in order. */
#include "cpu/ops/locate.h"
#include "cpu/update.h"

/* Floats are added differently in shared memory, where some lanes of a generic access may go. */
static bool is_in_shared(const struct wg_lanes *lanes, const struct wg_op *op, unsigned lane)
{
    return wg_is_in_window(wg_lane_address(lanes, op, (int)lane), WG_WINDOW_SHARED);
}

/* Only one thread runs a cluster, so shared memory needs no locked instruction. */
#define ATOMIC(name, stored, held)                                                                 \
    WG_INLINE stored name##_update(struct wg_access access, bool is_float, bool is_global,         \
                                   stored old, stored b, stored c)                                 \
    {                                                                                              \
        return (stored)(is_float ? wg_update_float(access, is_global, old, b)                      \
                                 : wg_update_integer(access, old, b, c));                          \
    }                                                                                              \
    static const struct wg_op *name(struct wg_lanes *lanes, const struct wg_op *op)                \
    {                                                                                              \
        struct wg_places places;                                                                   \
        wg_find_places(wg_warp_of(lanes), op, WG_ATOMIC, &places);                                 \
        struct wg_access access = op->access;                                                      \
        const held *b = wg_register(lanes, op->in[1]);                                             \
        const held *c = access.variant == WG_UPDATE_CAS ? wg_register(lanes, op->in[2]) : b;       \
        bool is_float = wg_ptx_type_class(access.type) == WG_PTX_FLOAT;                            \
        held result[WG_LANES] = {0};                                                               \
        WG_EACH_LANE(lane, places.lanes) {                                                         \
            typedef stored word;                                                                   \
            word *place = (word *)places.storage[lane], old, x = (word)b[lane], y = (word)c[lane]; \
            if (!places.is_global || (is_float && is_in_shared(lanes, op, lane))) {                \
                old = *place;                                                                      \
                *place = name##_update(access, is_float, false, old, x, y);                        \
            } else if (access.variant == WG_UPDATE_ADD && !is_float) {                             \
                old = __atomic_fetch_add(place, x, __ATOMIC_SEQ_CST);                              \
            } else {                                                                               \
                old = __atomic_load_n(place, __ATOMIC_RELAXED);                                    \
                while (!__atomic_compare_exchange_n(                                               \
                    place, &old, name##_update(access, is_float, true, old, x, y), true,           \
                    __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))                                           \
                    continue;                                                                      \
            }                                                                                      \
            result[lane] = old;                                                                    \
        }                                                                                          \
        if (op->out[0] != WG_NO_SLOT)                                                              \
            wg_commit(lanes, op->out[0], result, sizeof *result);                                  \
        if (op->out[0] != WG_NO_SLOT && places.lanes) {                                            \
            int first = __builtin_ctz(places.lanes);                                               \
            wg_note_poll(wg_warp_of(lanes), places.storage[first], result[first],                  \
                         places.is_global);                                                        \
        }                                                                                          \
        return wg_unless_halted(wg_warp_of(lanes), op);                                            \
    }

ATOMIC(atomic_16, uint16_t, uint32_t)
ATOMIC(atomic_32, uint32_t, uint32_t)
ATOMIC(atomic_64, uint64_t, uint64_t)

/* Lanes that all add to one counter take one turn between them. */
WG_INLINE void add_together(void *place, const uint32_t *addends, uint32_t lanes, uint32_t *olds)
{
    uint32_t sum = 0;
    WG_EACH_LANE(lane, lanes) {
        olds[lane] = sum;
        sum += addends[lane];
    }
    uint32_t first = __atomic_fetch_add((uint32_t *)place, sum, __ATOMIC_SEQ_CST);
    WG_ALL_LANES(lane)
        olds[lane] += first;
}

/* The commonest of all. */
static const struct wg_op *add_words(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_location at;
    if (!wg_locate(wg_warp_of(lanes), op, WG_ATOMIC, &at))
        return atomic_32(lanes, op);
    const uint32_t *addends = wg_register(lanes, op->in[1]), active = lanes->active;
    uint32_t olds[WG_LANES] = {0}, spread = 0;
    uint8_t *base = at.base;
    WG_ALL_LANES(lane)
        spread |= at.offsets[lane] ^ at.offsets[0];
    if (at.space != WG_PTX_GLOBAL) {
        WG_EACH_LANE(lane, active) {
            uint32_t *place = (uint32_t *)(base + at.offsets[lane]);
            olds[lane] = *place;
            *place += addends[lane];
        }
    } else if (!spread) {
        add_together(base + at.offsets[0], addends, active, olds);
    } else {
        WG_EACH_LANE(lane, active)
            olds[lane] = __atomic_fetch_add((uint32_t *)(base + at.offsets[lane]), addends[lane],
                                            __ATOMIC_SEQ_CST);
    }
    if (op->out[0] == WG_NO_SLOT)
        return op + 1;
    int first = wg_first_lane(lanes);
    wg_commit(lanes, op->out[0], olds, sizeof *olds);
    wg_note_poll(wg_warp_of(lanes), base + at.offsets[first], olds[first],
                 at.space == WG_PTX_GLOBAL);
    return op + 1;
}

/* Each element is atomic by itself. */
static const struct wg_op *atomic_vector(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_places places;
    wg_find_places(wg_warp_of(lanes), op, WG_ATOMIC, &places);
    uint32_t results[WG_MOST_ELEMENTS][WG_LANES] = {0};
    for (size_t i = 0; i < op->access.count; i++) {
        const uint32_t *values = wg_register(lanes, wg_op_source(op, 1 + i));
        WG_EACH_LANE(lane, places.lanes)
            results[i][lane] = (uint32_t)wg_update_element(
                op->access, true, places.storage[lane] + i * op->access.size, values[lane]);
    }
    for (size_t i = 0; op->out[0] != WG_NO_SLOT && i < op->access.count; i++)
        wg_commit(lanes, wg_op_result(op, i), results[i], sizeof **results);
    return wg_unless_halted(wg_warp_of(lanes), op);
}

static const struct wg_op *atomic_128(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_places places;
    wg_find_places(wg_warp_of(lanes), op, WG_ATOMIC, &places);
    bool compares = op->access.variant == WG_UPDATE_CAS;
    const wg_slot *new = op->in + (compares ? 3 : 1);
    uint64_t results[2][WG_LANES] = {0};
    WG_EACH_LANE(lane, places.lanes) {
        uint64_t old[] = {wg_lane_64(lanes, op->in[1], lane), wg_lane_64(lanes, op->in[2], lane)};
        uint64_t desired[] = {wg_lane_64(lanes, new[0], lane), wg_lane_64(lanes, new[1], lane)};
        while (!wg_swap_wide(places.storage[lane], old, desired) && !compares)
            continue;
        results[0][lane] = old[0];
        results[1][lane] = old[1];
        if (op->out[0] != WG_NO_SLOT)
            wg_note_poll(wg_warp_of(lanes), places.storage[lane], old[0] + 3 * old[1],
                         places.is_global);
    }
    for (size_t i = 0; op->out[0] != WG_NO_SLOT && i < WG_COUNT(results); i++)
        wg_commit(lanes, op->out[i], results[i], sizeof **results);
    return wg_unless_halted(wg_warp_of(lanes), op);
}

WG_SELECTOR(atom)
{
    static wg_handler *const by_size[] = {[2] = atomic_16, [4] = atomic_32, [8] = atomic_64};
    if (!wg_describe_op_access(form, op) || !wg_update_describe(form, &op->access))
        return false;
    bool compares = op->access.variant == WG_UPDATE_CAS;
    if (form->vector > 1) {
        op->run = atomic_vector;
        return wg_ptx_type_class(form->type) == WG_PTX_FLOAT && op->access.size <= sizeof(uint32_t);
    }
    op->run = form->type == WG_PTX_B128 ? atomic_128 : by_size[op->access.size];
    if (op->access.variant == WG_UPDATE_ADD &&
        (form->type == WG_PTX_U32 || form->type == WG_PTX_S32))
        op->run = add_words;
    return compares == (op->in[1 + op->access.count] != WG_NO_SLOT);
}
