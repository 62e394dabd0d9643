/* Runs a sieve. As in the engine's handlers, plain loops over the lanes become vector code. */
#include "check/debug/arithmetic.h"
#include "check/debug/sieve_steps.h"
#include "cpu/access.h"
#include "cpu/isa.h"

struct run {
    const struct wg_warp *warp;
    uint32_t live, failed;
    uint32_t *outer; /* the lanes that were live before each open IF */
    unsigned depth;
};

typedef const uint64_t *restrict row_in;
typedef uint64_t *restrict row_out;

#define FOR_LANES(value) \
    WG_ALL_LANES(lane)   \
    out[lane] = (value)
#define FOR_LANES_WRAPPED(value) FOR_LANES((((value)&mask) ^ sign) - sign)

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

WG_INLINE uint32_t true_lanes(row_in row)
{
    uint32_t lanes = 0;
    WG_ALL_LANES(lane)
        lanes |= wg_lane_bit(lane) & -(uint32_t)(row[lane] != 0);
    return lanes;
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

WG_INLINE void read_lanes(const struct wg_sieve_step *step, const void *base, row_out out)
{
    const uint8_t *restrict bytes = (const uint8_t *)base + step->offset;
    uint64_t mask = step->mask, sign = step->sign;
    size_t size = step->size, stride = step->stride;
    if (!stride) {
        uint64_t same = read_bits(bytes, size);
        FOR_LANES_WRAPPED(same);
    } else if (size == stride && size == sizeof(uint32_t)) {
        FOR_LANES_WRAPPED(read_bits(bytes + lane * sizeof(uint32_t), sizeof(uint32_t)));
    } else if (size == stride && size == sizeof(uint64_t)) {
        memcpy(out, bytes, WG_LANES * sizeof *out);
    } else {
        FOR_LANES_WRAPPED(read_bits(bytes + lane * stride, size));
    }
}

WG_INLINE void read_predicate(const uint8_t *bytes, row_out out)
{
    uint32_t lanes = (uint32_t)read_bits(bytes, sizeof lanes);
    FOR_LANES((lanes & wg_lane_bit(lane)) != 0);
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
        FOR_LANES((uint32_t)(first + lane));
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

/* Lane 0's bytes from `least` to `size` past `most`; NULL unless one object has them all. */
static const uint8_t *peek_range(const struct wg_warp *warp, uint64_t least, uint64_t most,
                                 uint32_t size, size_t *lane_size)
{
    if (most - least > UINT32_MAX - size)
        return NULL;
    if (wg_is_in_window(least, WG_WINDOW_LOCAL)) {
        struct wg_span span = wg_span_near(warp, WG_PTX_GENERIC, least);
        *lane_size = span.lane_size;
        if (span.is_ragged || most + size > span.object.address + span.object.size)
            return NULL;
    }
    return peek(warp, 0, least, (uint32_t)(most - least) + size);
}

WG_INLINE void read_memory(struct run *run, const struct wg_sieve_step *step, row_in addresses,
                           row_out out)
{
    uint64_t mask = step->mask, sign = step->sign, least = UINT64_MAX, most = 0;
    uint32_t live = run->live, size = step->size;
    uint64_t first = live ? addresses[__builtin_ctz(live)] : 0;
    /* A lane that is not live reads what the first live one does. */
    WG_ALL_LANES(lane) {
        out[lane] = first + ((addresses[lane] - first) & -(uint64_t) !!(live & wg_lane_bit(lane)));
        least = WG_MIN(least, out[lane]);
        most = WG_MAX(most, out[lane]);
    }
    size_t lane_size = 0;
    const uint8_t *bytes =
        peek_range(run->warp, least + step->offset, most + step->offset, size, &lane_size);
    if (bytes && least == most && !lane_size) {
        uint64_t same = read_bits(bytes, size);
        FOR_LANES(same);
    } else if (bytes && size == sizeof(uint32_t) && !lane_size) {
        FOR_LANES(read_bits(bytes + (out[lane] - least), sizeof(uint32_t)));
    } else if (bytes) {
        FOR_LANES(read_bits(bytes + lane * lane_size + (out[lane] - least), size));
    } else {
        WG_EACH_LANE(lane, live) {
            bytes = peek(run->warp, lane, addresses[lane] + step->offset, size);
            out[lane] = bytes ? read_bits(bytes, size) : 0;
            run->failed |= (uint32_t)!bytes << lane;
        }
    }
    FOR_LANES_WRAPPED(out[lane]);
}

WG_INLINE void find_address(struct run *run, const struct wg_sieve_step *step, row_out out)
{
    struct wg_warp *warp = &run->warp->block->warps[run->warp->index];
    struct wg_view_frame view = {.thread.warp = warp, .frame = warp->frame};
    uint64_t address = wg_view_address(&view, step->variable, step->offset);
    run->failed |= address ? 0 : run->live;
    FOR_LANES(address);
}

WG_INLINE void divide(struct run *run, const struct wg_sieve_step *step, row_in a, row_in b,
                      row_out out)
{
    uint64_t mask = step->mask, sign = step->sign;
    run->failed |= run->live & ~true_lanes(b);
    /* Doubles divide 32-bit integers exactly. */
    if (mask <= UINT32_MAX) {
        FOR_LANES(
            (uint64_t)(int64_t)((double)(int64_t)a[lane] / (double)(int64_t)(b[lane] | !b[lane])));
    } else {
        FOR_LANES(wg_integer_quotient(a[lane], b[lane] | !b[lane], sign));
    }
    if (step->action == WG_SIEVE_REMAINDER) {
        FOR_LANES(a[lane] - out[lane] * b[lane]);
    }
    FOR_LANES_WRAPPED(out[lane]);
}

WG_INLINE uint64_t shifted_left(uint64_t bits, uint64_t count)
{
    return bits << (count & 63) & -(uint64_t)(count < 64);
}

WG_INLINE void shift_right(bool is_signed, row_in a, row_in b, row_out out)
{
    WG_ALL_LANES(lane) {
        uint64_t signs = -(a[lane] >> 63 & is_signed);
        out[lane] = signs ^ ((signs ^ a[lane]) >> (b[lane] & 63) & -(uint64_t)(b[lane] < 64));
    }
}

WG_INLINE void decode(const struct wg_type *type, row_in a, row_out out)
{
    if (type->size == sizeof(float)) {
        FOR_LANES(bits_of(single_of((uint32_t)a[lane])));
    } else {
        FOR_LANES(wg_value_decode(type, (const uint8_t *)&a[lane]).bits);
    }
}

WG_INLINE bool narrow(struct run *run, uint32_t lanes)
{
    run->outer[run->depth++] = run->live;
    run->live &= lanes;
    return run->live;
}

WG_INLINE void join(struct run *run, row_in a, row_in b, row_out out)
{
    uint32_t live = run->live;
    if (live) {
        FOR_LANES(a[lane] ^ ((a[lane] ^ b[lane]) & -(uint64_t) !!(live & wg_lane_bit(lane))));
    } else {
        FOR_LANES(a[lane]);
    }
    run->live = run->outer[--run->depth];
}

/* Gives how many steps to skip. */
WG_INLINE size_t take_step(struct run *run, const struct wg_sieve_step *step, row_in a, row_in b,
                           row_out out)
{
    const struct wg_warp *warp = run->warp;
    uint64_t mask = step->mask, sign = step->sign;
    /* clang-format off */
    switch (step->action) {
    case WG_SIEVE_REGISTER:     read_lanes(step, warp->frame->registers, out); break;
    case WG_SIEVE_LOCAL:        read_lanes(step, warp->frame->locals, out); break;
    case WG_SIEVE_PARAMETER:    read_lanes(step, launch_of(warp)->parameters.data, out); break;
    case WG_SIEVE_BLOCK_INDEX:  read_lanes(step, warp->block->where.block_at, out); break;
    case WG_SIEVE_BLOCK_EXTENT: read_lanes(step, launch_of(warp)->block, out); break;
    case WG_SIEVE_GRID_EXTENT:  read_lanes(step, launch_of(warp)->grid, out); break;
    case WG_SIEVE_THREAD_INDEX: read_thread_index(warp, step->offset, out); break;
    case WG_SIEVE_PREDICATE:    read_predicate(warp->frame->registers + step->offset, out); break;
    case WG_SIEVE_MEMORY:       read_memory(run, step, a, out); break;
    case WG_SIEVE_LANE:         FOR_LANES((uint32_t)lane); break;
    case WG_SIEVE_ADDRESS:      find_address(run, step, out); break;
    case WG_SIEVE_MAKE_GENERIC: FOR_LANES(wg_generic_address(a[lane], b[lane])); break;

    case WG_SIEVE_WRAP:        FOR_LANES_WRAPPED(a[lane]); break;
    case WG_SIEVE_ADD:         FOR_LANES_WRAPPED(a[lane] + b[lane]); break;
    case WG_SIEVE_SUBTRACT:    FOR_LANES_WRAPPED(a[lane] - b[lane]); break;
    case WG_SIEVE_MULTIPLY:    FOR_LANES_WRAPPED(a[lane] * b[lane]); break;
    case WG_SIEVE_DIVIDE:
    case WG_SIEVE_REMAINDER:   divide(run, step, a, b, out); break;
    case WG_SIEVE_AND:         FOR_LANES(a[lane] & b[lane]); break;
    case WG_SIEVE_OR:          FOR_LANES(a[lane] | b[lane]); break;
    case WG_SIEVE_XOR:         FOR_LANES_WRAPPED(a[lane] ^ b[lane]); break;
    case WG_SIEVE_SHIFT_LEFT:  FOR_LANES_WRAPPED(shifted_left(a[lane], b[lane])); break;
    case WG_SIEVE_SHIFT_RIGHT: shift_right(sign, a, b, out); break;
    case WG_SIEVE_EQUAL:       FOR_LANES(a[lane] == b[lane]); break;
    case WG_SIEVE_UNEQUAL:     FOR_LANES(a[lane] != b[lane]); break;
    /* Adding the sign bit puts signed numbers in the order of unsigned ones. */
    case WG_SIEVE_LESS:        FOR_LANES(a[lane] + sign < b[lane] + sign); break;
    case WG_SIEVE_AT_MOST:     FOR_LANES(a[lane] + sign <= b[lane] + sign); break;

    case WG_SIEVE_REAL_ADD:      FOR_LANES(bits_of(real_of(a[lane]) + real_of(b[lane]))); break;
    case WG_SIEVE_REAL_SUBTRACT: FOR_LANES(bits_of(real_of(a[lane]) - real_of(b[lane]))); break;
    case WG_SIEVE_REAL_MULTIPLY: FOR_LANES(bits_of(real_of(a[lane]) * real_of(b[lane]))); break;
    case WG_SIEVE_REAL_DIVIDE:   FOR_LANES(bits_of(real_of(a[lane]) / real_of(b[lane]))); break;
    case WG_SIEVE_REAL_EQUAL:    FOR_LANES(real_of(a[lane]) == real_of(b[lane])); break;
    case WG_SIEVE_REAL_UNEQUAL:  FOR_LANES(real_of(a[lane]) != real_of(b[lane])); break;
    case WG_SIEVE_REAL_LESS:     FOR_LANES(real_of(a[lane]) < real_of(b[lane])); break;
    case WG_SIEVE_REAL_AT_MOST:  FOR_LANES(real_of(a[lane]) <= real_of(b[lane])); break;

    case WG_SIEVE_DECODE:           decode(step->type, a, out); break;
    case WG_SIEVE_ROUND:            FOR_LANES(bits_of((float)real_of(a[lane]))); break;
    case WG_SIEVE_SIGNED_TO_REAL:   FOR_LANES(bits_of((double)(int64_t)a[lane])); break;
    case WG_SIEVE_UNSIGNED_TO_REAL: FOR_LANES(bits_of((double)a[lane])); break;
    case WG_SIEVE_REAL_TO_INTEGER:  FOR_LANES_WRAPPED(wg_integer_of_real(real_of(a[lane]))); break;

    case WG_SIEVE_IF:     return narrow(run, true_lanes(a)) ? 0 : step->skipped;
    case WG_SIEVE_UNLESS: return narrow(run, ~true_lanes(a)) ? 0 : step->skipped;
    case WG_SIEVE_ELSE:   run->live ^= run->outer[run->depth - 1]; break;
    case WG_SIEVE_JOIN:   join(run, a, b, out); break;
    case WG_SIEVE_DOUBT:  run->failed |= run->live; break;
    }
    /* clang-format on */
    return 0;
}

WG_INLINE const uint64_t *find_row(struct wg_sieve_row row, uint64_t rows[][WG_LANES])
{
    return row.constant ? row.constant : rows[row.index];
}

WG_INLINE uint32_t run_steps(const struct wg_sieve *sieve, const struct wg_warp *warp)
{
    alignas(WG_CACHE_LINE) uint64_t rows[WG_SIEVE_ROWS][WG_LANES];
    uint32_t outer[WG_SIEVE_DEPTH];
    struct run run = {warp, warp->lanes.active, .outer = outer};
    const struct wg_sieve_step *end = sieve->steps + sieve->step_count;
    for (const struct wg_sieve_step *step = sieve->steps; step < end; step++)
        step += take_step(&run, step, find_row(step->a, rows), find_row(step->b, rows),
                          rows[step->out]);
    return (true_lanes(find_row(sieve->result, rows)) & run.live) | run.failed;
}

static uint32_t run_baseline(const struct wg_sieve *sieve, const struct wg_warp *warp)
{
    return run_steps(sieve, warp);
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static uint32_t run_avx2(const struct wg_sieve *sieve,
                                                         const struct wg_warp *warp)
{
    return run_steps(sieve, warp);
}

__attribute__((target("avx512bw,avx512dq,avx512vl"))) static uint32_t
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

uint32_t wg_sieve_lanes(const struct wg_sieve *sieve, const struct wg_warp *warp)
{
    return sieve->run(sieve, warp);
}
