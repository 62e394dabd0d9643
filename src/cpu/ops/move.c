/* mov, with its packing and unpacking, and isspacep. */
#include "cpu/access.h"
#include "cpu/ops/select.h"

static const struct wg_op *move_predicate(struct wg_lanes *lanes, const struct wg_op *op)
{
    wg_commit_predicate(lanes, op->out[0], wg_predicate(lanes, op->in[0]));
    return wg_go_on(lanes, op + 1);
}

#define MOVE(name, type)                                                            \
    static const struct wg_op *name(struct wg_lanes *lanes, const struct wg_op *op) \
    {                                                                               \
        const type *source = wg_register(lanes, op->in[0]);                         \
        type result[WG_LANES];                                                      \
        WG_ALL_LANES(lane)                                                          \
            result[lane] = source[lane];                                            \
        wg_commit(lanes, op->out[0], result, sizeof *result);                       \
        return wg_go_on(lanes, op + 1);                                             \
    }

MOVE(move_32, uint32_t)
MOVE(move_64, uint64_t)

/* For these the mode is the bits of an element, and the first element is the lowest. */
#define PACKING(pack, unpack, type)                                                    \
    static const struct wg_op *pack(struct wg_lanes *lanes, const struct wg_op *op)    \
    {                                                                                  \
        type result[WG_LANES] = {0};                                                   \
        uint32_t mask = UINT32_MAX >> (32 - op->mode);                                 \
        for (unsigned i = 0; op->in[i] != WG_NO_SLOT; i++) {                           \
            const uint32_t *element = wg_register(lanes, op->in[i]);                   \
            WG_ALL_LANES(lane)                                                         \
                result[lane] |= (type)(element[lane] & mask) << i * op->mode;          \
        }                                                                              \
        wg_commit(lanes, op->out[0], result, sizeof *result);                          \
        return wg_go_on(lanes, op + 1);                                                \
    }                                                                                  \
    static const struct wg_op *unpack(struct wg_lanes *lanes, const struct wg_op *op)  \
    {                                                                                  \
        type whole[WG_LANES];                                                          \
        memcpy(whole, wg_register(lanes, op->in[0]), sizeof whole);                    \
        for (unsigned i = 0; i < WG_COUNT(op->out) && op->out[i] != WG_NO_SLOT; i++) { \
            uint32_t element[WG_LANES];                                                \
            WG_ALL_LANES(lane)                                                         \
                element[lane] = (uint32_t)(whole[lane] >> i * op->mode);               \
            wg_commit(lanes, op->out[i], element, sizeof *element);                    \
        }                                                                              \
        return wg_go_on(lanes, op + 1);                                                \
    }

PACKING(pack_32, unpack_32, uint32_t)
PACKING(pack_64, unpack_64, uint64_t)

static unsigned count_slots(const wg_slot *slots, size_t most)
{
    unsigned count = 0;
    while (count < most && slots[count] != WG_NO_SLOT)
        count++;
    return count;
}

WG_SELECTOR(mov)
{
    unsigned bits = wg_ptx_type_bits(form->type);
    unsigned sources = count_slots(op->in, WG_COUNT(op->in));
    unsigned elements = WG_MAX(sources, count_slots(op->out, WG_COUNT(op->out)));
    if (elements <= 1) {
        op->run = bits == 64 ? move_64 : move_32;
        op->run = form->type == WG_PTX_PRED ? move_predicate : op->run;
        return true;
    }
    op->mode = bits / elements;
    if (sources > 1)
        op->run = bits == 64 ? pack_64 : pack_32;
    else
        op->run = bits == 64 ? unpack_64 : unpack_32;
    return (elements == 2 || elements == 4) && op->mode >= 8;
}

static const struct wg_op *test_space(struct wg_lanes *lanes, const struct wg_op *op)
{
    const uint64_t *addresses = wg_register(lanes, op->in[0]);
    uint32_t result = 0;
    WG_EACH_LANE(lane, lanes->active) {
        uint64_t address = addresses[lane] + (uint64_t)op->offset;
        struct wg_span span = wg_span_near(wg_warp_of(lanes), WG_PTX_GENERIC, address);
        enum wg_ptx_space space = span.object.space;
        if (span.is_remote && !op->access.is_strong)
            continue;
        /* The window of parameters lies inside that of global memory; that of constants does not.
         */
        bool is_inside = op->access.variant == WG_PTX_GLOBAL && space == WG_PTX_PARAM;
        result |= (uint32_t)(space == op->access.variant || is_inside) << lane;
    }
    wg_commit_predicate(lanes, op->out[0], result);
    return wg_go_on(lanes, op + 1);
}

WG_SELECTOR(isspacep)
{
    op->run = test_space;
    op->access.variant = form->space;
    op->access.is_strong = wg_ptx_has(form, "shared::cluster"); /* it reaches other blocks */
    return form->space != WG_PTX_GENERIC && op->access.space == WG_PTX_GENERIC;
}
