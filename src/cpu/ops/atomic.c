/* atom and red. Lanes take their turns in order. */
#include "cpu/math/half.h"
#include "cpu/math/real.h"
#include "cpu/ops/floats.h"
#include "cpu/ops/locate.h"

enum operation {
    ADD,
    INC,
    DEC,
    MIN,
    MAX,
    AND,
    OR,
    XOR,
    EXCH,
    CAS
};

#define OPERATIONS "add inc dec min max and or xor exch cas"

static bool is_half(enum wg_ptx_type type)
{
    return type == WG_PTX_F16 || type == WG_PTX_F16X2 || type == WG_PTX_BF16 ||
           type == WG_PTX_BF16X2;
}

static uint64_t add(enum wg_ptx_type type, uint64_t a, uint64_t b, bool is_global)
{
    if (type == WG_PTX_F64)
        return wg_bits_of_double(wg_double_of(a) + wg_double_of(b));
    if (type != WG_PTX_F32)
        return is_half(type) ? wg_half_add(type, (uint32_t)a, (uint32_t)b) : a + b;
    /* The unit that does atomics on global memory knows no subnormals. */
    float x = wg_float_of((uint32_t)a), y = wg_float_of((uint32_t)b);
    return wg_bits_of_float(wg_canonical(is_global ? wg_flush(wg_flush(x) + wg_flush(y)) : x + y));
}

static bool is_less(enum wg_ptx_type type, uint64_t a, uint64_t b)
{
    if (type == WG_PTX_S32)
        return (int32_t)a < (int32_t)b;
    return type == WG_PTX_S64 ? (int64_t)a < (int64_t)b : a < b;
}

WG_INLINE uint64_t update(struct wg_access access, bool is_global, uint64_t old, uint64_t b,
                          uint64_t c)
{
    switch ((enum operation)access.variant) {
    case ADD:
        return add(access.type, old, b, is_global);
    case INC:
        return old >= b ? 0 : old + 1;
    case DEC:
        return old == 0 || old > b ? b : old - 1;
    case MIN:
        return is_less(access.type, b, old) ? b : old;
    case MAX:
        return is_less(access.type, old, b) ? b : old;
    case AND:
        return old & b;
    case OR:
        return old | b;
    case XOR:
        return old ^ b;
    case EXCH:
        return b;
    case CAS:
        break;
    }
    return old == b ? c : old;
}

/* Only one thread runs a block, so shared memory needs no locked instruction. */
#define ATOMIC(name, stored, held)                                                                \
    static const struct wg_op *name(struct wg_lanes *lanes, const struct wg_op *op)               \
    {                                                                                             \
        struct wg_places places;                                                                  \
        wg_find_places(wg_warp_of(lanes), op, WG_ATOMIC, &places);                                \
        const held *b = wg_register(lanes, op->in[1]);                                            \
        const held *c = op->access.variant == CAS ? wg_register(lanes, op->in[2]) : b;            \
        bool is_integer_sum =                                                                     \
            op->access.variant == ADD && wg_ptx_type_class(op->access.type) != WG_PTX_FLOAT;      \
        held result[WG_LANES] = {0};                                                              \
        WG_EACH_LANE(lane, places.lanes) {                                                        \
            typedef stored word;                                                                  \
            word *place = (word *)places.storage[lane], old;                                      \
            if (!places.is_global) {                                                              \
                old = *place;                                                                     \
                *place = (stored)update(op->access, false, old, (stored)b[lane], c[lane]);        \
            } else if (is_integer_sum) {                                                          \
                old = __atomic_fetch_add(place, (stored)b[lane], __ATOMIC_SEQ_CST);               \
            } else {                                                                              \
                old = __atomic_load_n(place, __ATOMIC_RELAXED);                                   \
                while (!__atomic_compare_exchange_n(                                              \
                    place, &old, (stored)update(op->access, true, old, (stored)b[lane], c[lane]), \
                    true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))                                    \
                    continue;                                                                     \
            }                                                                                     \
            result[lane] = old;                                                                   \
        }                                                                                         \
        if (op->out[0] != WG_NO_SLOT)                                                             \
            wg_commit(lanes, op->out[0], result, sizeof *result);                                 \
        if (op->out[0] != WG_NO_SLOT && places.lanes) {                                           \
            int first = __builtin_ctz(places.lanes);                                              \
            wg_note_poll(wg_warp_of(lanes), places.storage[first], result[first],                 \
                         places.is_global);                                                       \
        }                                                                                         \
        return wg_unless_halted(wg_warp_of(lanes), op);                                           \
    }

ATOMIC(atomic_16, uint16_t, uint32_t)
ATOMIC(atomic_32, uint32_t, uint32_t)
ATOMIC(atomic_64, uint64_t, uint64_t)

WG_SELECTOR(atom)
{
    static wg_handler *const by_size[] = {[2] = atomic_16, [4] = atomic_32, [8] = atomic_64};
    int operation = wg_ptx_choice(form, OPERATIONS);
    wg_describe_op_access(form, op);
    op->access.variant = (unsigned)operation;
    op->run = by_size[op->access.size];
    bool is_float = wg_ptx_type_class(form->type) == WG_PTX_FLOAT;
    return operation >= 0 && (operation == CAS) == (op->in[2] != WG_NO_SLOT) &&
           (!is_float || operation == ADD);
}
