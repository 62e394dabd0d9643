/* Runs a sieve. As in the engine's handlers, plain loops over the lanes become vector code. */
#include "check/debug/arithmetic.h"
#include "check/debug/sieve_steps.h"
#include "cpu/access.h"
#include "cpu/isa.h"

#include <assert.h>

struct run {
    const struct wg_warp *warp;
    uint32_t live, failed;
    uint32_t *outer; /* the lanes that were live before each open IF */
    unsigned depth;
};

typedef const uint64_t *restrict row_in;
typedef uint64_t *restrict row_out;

/* These fill the row `out`: its first `count` lanes, or all. */
#define FILL(count, value) \
    _Pragma("GCC unroll 4") for (int lane = 0; lane < (count); lane++) out[lane] = (value)
#define FILL_ALL(value) FILL(WG_LANES, value)

WG_INLINE uint64_t wrap(struct wg_sieve_width width, uint64_t bits)
{
    return ((bits & width.mask) ^ width.sign) - width.sign;
}

WG_INLINE double real_of(uint64_t bits)
{
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

WG_INLINE uint64_t bits_of(double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

WG_INLINE float single_of(uint32_t bits)
{
    float single;
    memcpy(&single, &bits, sizeof single);
    return single;
}

/* Of a row of truths, which are 0 or 1. */
WG_INLINE uint32_t true_lanes(row_in truths, bool is_uniform)
{
    if (is_uniform)
        return -(uint32_t)*truths;
    uint64_t lanes = 0;
    _Pragma("GCC unroll 4") WG_ALL_LANES(lane) lanes |= -truths[lane] & wg_lane_bit(lane);
    return (uint32_t)lanes;
}

WG_INLINE const struct wg_launch *launch_of(const struct wg_warp *warp)
{
    return warp->block->context.launch;
}

WG_INLINE uint64_t read_bits(const uint8_t *bytes, uint32_t size)
{
    uint32_t word;
    uint64_t bits = 0;
    if (size == sizeof word) {
        memcpy(&word, bytes, sizeof word);
        return word;
    }
    if (size == sizeof bits) {
        memcpy(&bits, bytes, sizeof bits);
        return bits;
    }
    return size == 1 ? *bytes : bytes[0] | (uint64_t)bytes[1] << 8;
}

WG_INLINE void read_strided(const struct wg_sieve_step *step, const uint8_t *restrict bytes,
                            size_t stride, row_out out)
{
    struct wg_sieve_width width = step->width;
    size_t size = step->size;
    if (!stride) {
        uint64_t same = read_bits(bytes, size);
        FILL_ALL(wrap(width, same));
    } else if (size == stride && size == sizeof(uint32_t)) {
        FILL_ALL(wrap(width, read_bits(bytes + lane * sizeof(uint32_t), sizeof(uint32_t))));
    } else if (size == stride && size == sizeof(uint64_t)) {
        memcpy(out, bytes, WG_LANES * sizeof *out);
    } else {
        FILL_ALL(wrap(width, read_bits(bytes + lane * stride, size)));
    }
}

WG_INLINE void read_lanes(const struct wg_sieve_step *step, const void *base, row_out out)
{
    read_strided(step, (const uint8_t *)base + step->offset, step->stride, out);
}

WG_INLINE void read_predicate(const uint8_t *bytes, row_out out)
{
    uint32_t lanes = (uint32_t)read_bits(bytes, sizeof lanes);
    FILL_ALL((lanes & wg_lane_bit(lane)) != 0);
}

/* Floats divide such small numbers exactly, and unlike integers they do so in vectors. */
WG_INLINE int32_t small_quotient(int32_t dividend, int32_t divisor)
{
    return (int32_t)((float)dividend / (float)divisor);
}

WG_INLINE void read_thread_index(const struct wg_warp *warp, size_t offset, row_out out)
{
    size_t axis = offset / sizeof(uint32_t);
    const uint32_t *extents = launch_of(warp)->block;
    int32_t first = (int32_t)warp->index * WG_LANES, extent = (int32_t)extents[axis], below = 1;
    if (axis == 0 && first + WG_LANES <= extent) {
        FILL_ALL((uint32_t)(first + lane));
        return;
    }
    for (size_t i = 0; i < axis; i++)
        below *= (int32_t)extents[i];
    WG_ALL_LANES(lane) {
        int32_t along = small_quotient(first + lane, below);
        out[lane] = (uint32_t)(along - small_quotient(along, extent) * extent);
    }
}

static const uint8_t *peek(const struct wg_warp *warp, unsigned lane, uint64_t address,
                           uint32_t size)
{
    return wg_peek(warp, &(struct wg_request){WG_PTX_GENERIC, WG_READ, 1, 0, size}, lane, address);
}

/* Lane 0's bytes at the address; NULL unless one object has them all. */
static const uint8_t *peek_range(const struct wg_warp *warp, uint64_t address, uint64_t size,
                                 size_t *lane_size)
{
    struct wg_span span = wg_span_near(warp, WG_PTX_GENERIC, address);
    uint64_t offset = address - span.object.address;
    if (!span.exists || !span.storage || span.is_ragged || size > span.object.size ||
        offset > span.object.size - size)
        return NULL;
    *lane_size = span.lane_size;
    if (wg_pieces_in(warp, &span))
        return size <= UINT32_MAX ? peek(warp, 0, address, (uint32_t)size) : NULL;
    return span.storage + offset;
}

/* False unless the addresses are evenly spaced, and in one object. */
WG_INLINE bool read_evenly(const struct wg_warp *warp, const struct wg_sieve_step *step,
                           row_in addresses, row_out out)
{
    uint64_t first = addresses[0], strays = 0;
    uint32_t stride = (uint32_t)(addresses[1] - first);
    WG_ALL_LANES(lane)
        strays |= addresses[lane] - first - (uint64_t)stride * (uint32_t)lane;
    size_t lane_size;
    const uint8_t *bytes =
        strays ? NULL
               : peek_range(warp, first + step->offset,
                            addresses[WG_LANES - 1] - first + step->size, &lane_size);
    if (bytes)
        read_strided(step, bytes, stride + lane_size, out);
    return bytes;
}

WG_INLINE void read_memory(struct run *run, const struct wg_sieve_step *step, row_in addresses,
                           row_out out)
{
    if (read_evenly(run->warp, step, addresses, out))
        return;
    uint32_t live = run->live, size = step->size;
    uint64_t first = live ? addresses[__builtin_ctz(live)] : 0, least = first, most = first;
    /* A lane that is not live reads what the first live one does. */
    WG_ALL_LANES(lane) {
        out[lane] = first + ((addresses[lane] - first) & -(uint64_t) !!(live & wg_lane_bit(lane)));
        least = WG_MIN(least, out[lane]);
        most = WG_MAX(most, out[lane]);
    }
    size_t lane_size;
    const uint8_t *bytes = peek_range(run->warp, least + step->offset,
                                      WG_MIN(most - least, INT64_MAX) + size, &lane_size);
    if (bytes) {
        FILL_ALL(read_bits(bytes + lane * lane_size + (out[lane] - least), size));
    } else {
        WG_EACH_LANE(lane, live) {
            bytes = peek(run->warp, lane, addresses[lane] + step->offset, size);
            out[lane] = bytes ? read_bits(bytes, size) : 0;
            run->failed |= (uint32_t)!bytes << lane;
        }
    }
    struct wg_sieve_width width = step->width;
    FILL_ALL(wrap(width, out[lane]));
}

WG_INLINE void find_address(struct run *run, const struct wg_sieve_step *step, row_out out)
{
    struct wg_warp *warp = &run->warp->block->warps[run->warp->index];
    struct wg_view_frame view = {.thread.warp = warp, .frame = warp->frame};
    uint64_t address = wg_view_address(&view, step->variable, step->offset);
    run->failed |= address ? 0 : run->live;
    FILL_ALL(address);
}

WG_INLINE void divide(struct run *run, const struct wg_sieve_step *step, row_in a, row_in b,
                      int count, row_out out)
{
    struct wg_sieve_width width = step->width;
    FILL(count, !b[lane]);
    run->failed |= run->live & true_lanes(out, count == 1);
    /* Doubles divide 32-bit integers exactly. */
    if (width.mask <= UINT32_MAX) {
        FILL(count, (uint64_t)(int64_t)((double)(int64_t)a[lane] /
                                        (double)(int64_t)(b[lane] | out[lane])));
    } else {
        FILL(count, wg_integer_quotient(a[lane], b[lane] | out[lane], width.sign));
    }
    if (step->action == WG_SIEVE_REMAINDER) {
        FILL(count, a[lane] - out[lane] * b[lane]);
    }
    FILL(count, wrap(width, out[lane]));
}

WG_INLINE uint64_t shift_left(uint64_t bits, uint64_t places)
{
    return bits << (places & 63) & -(uint64_t)(places < 64);
}

WG_INLINE uint64_t shift_right(uint64_t bits, uint64_t places, bool is_signed)
{
    uint64_t signs = -(bits >> 63 & is_signed);
    return signs ^ ((signs ^ bits) >> (places & 63) & -(uint64_t)(places < 64));
}

WG_INLINE void decode(const struct wg_type *type, row_in a, int count, row_out out)
{
    if (type->size == sizeof(float)) {
        FILL(count, bits_of(single_of((uint32_t)a[lane])));
    } else {
        FILL(count, wg_value_decode(type, (const uint8_t *)&a[lane]).bits);
    }
}

WG_INLINE uint64_t integer_of(struct wg_sieve_width width, uint64_t real)
{
    return wrap(width, wg_integer_of_real(real_of(real)));
}

/* For the first `n` lanes. */
WG_INLINE void calculate(struct run *run, const struct wg_sieve_step *step, row_in a, row_in b,
                         int n, row_out out)
{
    struct wg_sieve_width width = step->width;
    /* clang-format off */
    switch (step->action) {
    case WG_SIEVE_MAKE_GENERIC: FILL(n, wg_generic_address(a[lane], b[lane])); break;
    case WG_SIEVE_WRAP:         FILL(n, wrap(width, a[lane])); break;
    case WG_SIEVE_ADD:          FILL(n, wrap(width, a[lane] + b[lane])); break;
    case WG_SIEVE_SUBTRACT:     FILL(n, wrap(width, a[lane] - b[lane])); break;
    case WG_SIEVE_MULTIPLY:     FILL(n, wrap(width, a[lane] * b[lane])); break;
    case WG_SIEVE_DIVIDE:
    case WG_SIEVE_REMAINDER:    divide(run, step, a, b, n, out); break;
    case WG_SIEVE_AND:          FILL(n, a[lane] & b[lane]); break;
    case WG_SIEVE_OR:           FILL(n, a[lane] | b[lane]); break;
    case WG_SIEVE_XOR:          FILL(n, wrap(width, a[lane] ^ b[lane])); break;
    case WG_SIEVE_SHIFT_LEFT:   FILL(n, wrap(width, shift_left(a[lane], b[lane]))); break;
    case WG_SIEVE_SHIFT_RIGHT:  FILL(n, shift_right(a[lane], b[lane], width.sign)); break;
    case WG_SIEVE_EQUAL:        FILL(n, a[lane] == b[lane]); break;
    case WG_SIEVE_UNEQUAL:      FILL(n, a[lane] != b[lane]); break;
    /* Adding the sign bit puts signed numbers in the order of unsigned ones. */
    case WG_SIEVE_LESS:         FILL(n, a[lane] + width.sign < b[lane] + width.sign); break;
    case WG_SIEVE_AT_MOST:      FILL(n, a[lane] + width.sign <= b[lane] + width.sign); break;

    case WG_SIEVE_REAL_ADD:      FILL(n, bits_of(real_of(a[lane]) + real_of(b[lane]))); break;
    case WG_SIEVE_REAL_SUBTRACT: FILL(n, bits_of(real_of(a[lane]) - real_of(b[lane]))); break;
    case WG_SIEVE_REAL_MULTIPLY: FILL(n, bits_of(real_of(a[lane]) * real_of(b[lane]))); break;
    case WG_SIEVE_REAL_DIVIDE:   FILL(n, bits_of(real_of(a[lane]) / real_of(b[lane]))); break;
    case WG_SIEVE_REAL_EQUAL:    FILL(n, real_of(a[lane]) == real_of(b[lane])); break;
    case WG_SIEVE_REAL_UNEQUAL:  FILL(n, real_of(a[lane]) != real_of(b[lane])); break;
    case WG_SIEVE_REAL_LESS:     FILL(n, real_of(a[lane]) < real_of(b[lane])); break;
    case WG_SIEVE_REAL_AT_MOST:  FILL(n, real_of(a[lane]) <= real_of(b[lane])); break;

    case WG_SIEVE_DECODE:           decode(step->type, a, n, out); break;
    case WG_SIEVE_ROUND:            FILL(n, bits_of((float)real_of(a[lane]))); break;
    case WG_SIEVE_SIGNED_TO_REAL:   FILL(n, bits_of((double)(int64_t)a[lane])); break;
    case WG_SIEVE_UNSIGNED_TO_REAL: FILL(n, bits_of((double)a[lane])); break;
    case WG_SIEVE_REAL_TO_INTEGER:  FILL(n, integer_of(width, a[lane])); break;
    default:                        break;
    }
    /* clang-format on */
}

/* Gives how many steps to skip. */
WG_INLINE size_t branch(struct run *run, const struct wg_sieve_step *step, row_in truths)
{
    uint32_t lanes = true_lanes(truths, step->a.is_uniform);
    run->outer[run->depth++] = run->live;
    run->live &= step->action == WG_SIEVE_IF ? lanes : ~lanes;
    return run->live ? 0 : step->skipped;
}

WG_INLINE uint32_t outer_lanes(const struct run *run)
{
    assert(run->depth);
    return run->outer[run->depth - 1];
}

WG_INLINE void join(struct run *run, row_in a, row_in b, row_out out)
{
    uint32_t live = run->live;
    if (live) {
        FILL_ALL(a[lane] ^ ((a[lane] ^ b[lane]) & -(uint64_t) !!(live & wg_lane_bit(lane))));
    } else {
        FILL_ALL(a[lane]);
    }
    run->live = outer_lanes(run);
    run->depth--;
}

WG_INLINE const void *register_of(const struct wg_warp *warp, const struct wg_sieve_step *step)
{
    if (WG_RARELY(step->is_omitted))
        wg_debug_restore(warp, warp->frame, step->slot, warp->lanes.active);
    return wg_register(&warp->lanes, step->slot);
}

/* Gives how many steps to skip. */
WG_INLINE size_t take_step(struct run *run, const struct wg_sieve_step *step, row_in a, row_in b,
                           row_out out)
{
    const struct wg_warp *warp = run->warp;
    if (step->is_scalar) {
        uint64_t same = 0;
        calculate(run, step, a, b, 1, &same);
        FILL_ALL(same);
        return 0;
    }
    /* clang-format off */
    switch (step->action) {
    case WG_SIEVE_REGISTER:     read_lanes(step, register_of(warp, step), out); break;
    case WG_SIEVE_LOCAL:        read_lanes(step, warp->frame->locals, out); break;
    case WG_SIEVE_PARAMETER:    read_lanes(step, launch_of(warp)->parameters.data, out); break;
    case WG_SIEVE_BLOCK_INDEX:  read_lanes(step, warp->block->where.block_at, out); break;
    case WG_SIEVE_BLOCK_EXTENT: read_lanes(step, launch_of(warp)->block, out); break;
    case WG_SIEVE_GRID_EXTENT:  read_lanes(step, launch_of(warp)->grid, out); break;
    case WG_SIEVE_THREAD_INDEX: read_thread_index(warp, step->offset, out); break;
    case WG_SIEVE_PREDICATE:    read_predicate(register_of(warp, step), out); break;
    case WG_SIEVE_MEMORY:       read_memory(run, step, a, out); break;
    case WG_SIEVE_LANE:         FILL_ALL((uint32_t)lane); break;
    case WG_SIEVE_ADDRESS:      find_address(run, step, out); break;

    case WG_SIEVE_IF:
    case WG_SIEVE_UNLESS: return branch(run, step, a);
    case WG_SIEVE_ELSE:   run->live ^= outer_lanes(run); break;
    case WG_SIEVE_JOIN:   join(run, a, b, out); break;
    case WG_SIEVE_DOUBT:  run->failed |= run->live; break;
    default:              calculate(run, step, a, b, WG_LANES, out); break;
    }
    /* clang-format on */
    return 0;
}

WG_INLINE const uint64_t *find_row(struct wg_sieve_row row, uint64_t rows[][WG_LANES])
{
    return row.constant ? row.constant : rows[row.index];
}

WG_INLINE struct wg_sieve_outcome run_steps(const struct wg_sieve *sieve,
                                            const struct wg_warp *warp)
{
    alignas(WG_CACHE_LINE) uint64_t rows[WG_SIEVE_ROWS][WG_LANES];
    uint32_t outer[WG_SIEVE_DEPTH];
    struct run run = {warp, warp->lanes.active, .outer = outer};
    const struct wg_sieve_step *end = sieve->steps + sieve->step_count;
    enum wg_sieve_span varies = WG_BY_BLOCK;
    for (const struct wg_sieve_step *step = sieve->steps; step < end; step++) {
        varies = WG_MAX(varies, step->varies);
        step += take_step(&run, step, find_row(step->a, rows), find_row(step->b, rows),
                          rows[step->out]);
    }
    uint32_t holding = true_lanes(find_row(sieve->result, rows), sieve->result.is_uniform);
    return (struct wg_sieve_outcome){(holding & run.live) | run.failed, varies};
}

static struct wg_sieve_outcome run_baseline(const struct wg_sieve *sieve,
                                            const struct wg_warp *warp)
{
    return run_steps(sieve, warp);
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static struct wg_sieve_outcome
run_avx2(const struct wg_sieve *sieve, const struct wg_warp *warp)
{
    return run_steps(sieve, warp);
}

__attribute__((target("avx512bw,avx512dq,avx512vl"))) static struct wg_sieve_outcome
run_avx512(const struct wg_sieve *sieve, const struct wg_warp *warp)
{
    return run_steps(sieve, warp);
}
#endif

wg_sieve_runner *wg_sieve_choose_runner(void)
{
#ifdef __x86_64__
    const char *name = wg_isa_choose().name;
    if (strcmp(name, "avx512") == 0)
        return run_avx512;
    if (strcmp(name, "avx2") == 0)
        return run_avx2;
#endif
    return run_baseline;
}

uint32_t wg_sieve_lanes(const struct wg_sieve *sieve, struct wg_warp *warp)
{
    const uint32_t id = sieve->id;
    if (wg_debug_has_failed(warp, id))
        return 0;
    struct wg_sieve_outcome outcome = sieve->run(sieve, warp);
    if (outcome.varies == WG_BY_MOMENT)
        return outcome.lanes;
    struct wg_debug_state *memory = &warp->progress;
    memory->failed_lanes = (memory->failed_test == id ? memory->failed_lanes : 0) |
                           (warp->lanes.active & ~outcome.lanes);
    memory->failed_test = id;
    if (outcome.varies == WG_BY_BLOCK && !outcome.lanes)
        warp->block->failed_test = id;
    return outcome.lanes;
}

uint32_t wg_sieve_id(const struct wg_sieve *sieve)
{
    return sieve->id;
}
