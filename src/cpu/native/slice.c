#include "cpu/native/slice.h"

#include <assert.h>
#include <stddef.h>

enum {
    ROW_WORDS = WG_CACHE_LINE / sizeof(uint32_t),
    SPARE = WG_X86_VECTOR_COUNT - 2,
    OTHER_SPARE,
    LEAST_TO_TEST_FOR_NANS = 3, /* fewer vectors are mended as quickly */
};

void wg_slice_add_table(struct wg_x86 *x86)
{
    const uint32_t half = x86->vector_size / sizeof(uint32_t) / 2;
    uint32_t table[WG_TABLE_ROWS][ROW_WORDS] = {0};
    for (uint32_t i = 0; i < ROW_WORDS; i++) {
        table[WG_ALL_BITS][i] = UINT32_MAX;
        table[WG_SIGN_BITS][i] = 0x80000000;
        table[WG_MAGNITUDE_BITS][i] = INT32_MAX;
        table[WG_LONG_SIGN_BITS][i] = i % 2 ? 0x80000000 : 0;
        table[WG_INTEGER_ONES][i] = 1;
        table[WG_INTEGER_TWOS][i] = 2;
        table[WG_FLOAT_ONES][i] = 0x3f800000;
        table[WG_FLOAT_LIMITS][i] = 0x4f000000;
        table[WG_DOUBLE_LIMITS][i] = i % 2 ? 0x41e00000 : 0;
        table[WG_DOUBLE_LOW_HALF][i] = i / 2;
        table[WG_DOUBLE_HIGH_HALF][i] = half + i / 2;
        table[WG_SWAP_HALVES][i] = i ^ half;
        table[WG_UNSHUFFLE][i] = i % half / 2 * 4 + i / half * 2 + i % 2;
        table[WG_LANE_BITS][i] = 1U << i;
        table[WG_LANE_BITS + 1][i] = 1U << (ROW_WORDS + i);
    }
    wg_x86_add(x86, table, sizeof table);
}

static size_t slice_offset(const struct wg_slice *slice)
{
    return (size_t)slice->index * slice->x86->vector_size;
}

static struct wg_x86_operand home_of(const struct wg_slice *slice, struct wg_piece piece)
{
    size_t offset =
        slice_offset(slice) * piece.shape + (size_t)piece.half * slice->x86->vector_size;
    return wg_x86_memory(WG_FIRST_BANK_BASE + piece.slot % WG_BANK_COUNT,
                         piece.slot + (wg_is_same_in_all_lanes(piece) ? 0 : offset));
}

static bool has_mask_of_idle_lanes(const struct wg_slice *slice)
{
    return slice->has_idle_lanes && slice->x86->vector_size == 64;
}

void wg_slice_begin(const struct wg_slice *slice)
{
    size_t place = offsetof(struct wg_lanes, active) + slice->index * sizeof(uint16_t);
    if (has_mask_of_idle_lanes(slice))
        wg_x86_note_clear_bits(slice->x86,
                               wg_x86_memory((enum wg_x86_general)WG_LANES_BASE, place));
}

/* A NaN gets all bits but its sign. */
static void make_canonical(struct wg_slice *slice, unsigned reg)
{
    wg_x86_replace_nans(slice->x86, reg, wg_table_row(WG_MAGNITUDE_BITS), SPARE);
    slice->held[reg].is_raw = false;
}

static void write_predicate(const struct wg_slice *slice, unsigned reg, struct wg_x86_operand home)
{
    struct wg_x86 *x86 = slice->x86;
    const struct wg_x86_operand bits = wg_x86_register(WG_RAX);
    const unsigned count = x86->vector_size / sizeof(uint32_t), first = slice->index * count;
    wg_x86_take_signs(x86, reg);
    if (first)
        wg_x86_immediate(x86, WG_SHL_IMMEDIATE, 4, bits, first);
    wg_x86_scalar(x86, WG_XOR_IN, 4, WG_RAX, home);
    wg_x86_immediate(x86, WG_AND_IMMEDIATE, 4, bits, ((1U << count) - 1) << first);
    if (slice->has_idle_lanes)
        wg_x86_scalar(x86, WG_AND_IN, 4, WG_RAX, wg_x86_register(WG_ACTIVE_MASK));
    wg_x86_scalar(x86, WG_XOR_OUT, 4, WG_RAX, home);
}

static void write_active_lanes(const struct wg_slice *slice, unsigned reg, struct wg_piece piece)
{
    struct wg_x86 *x86 = slice->x86;
    struct wg_x86_operand home = home_of(slice, piece);
    if (has_mask_of_idle_lanes(slice) && piece.shape == WG_SHAPE_32) {
        wg_x86_load_noted_words(x86, reg, home);
        wg_x86_vector(x86, WG_VMOVUPS_OUT, reg, WG_X86_UNUSED, home);
        return;
    }
    struct wg_x86_operand keep = wg_x86_memory(
        (enum wg_x86_general)WG_LANES_BASE,
        offsetof(struct wg_lanes, keep) + slice_offset(slice) + piece.half * x86->vector_size / 2);
    if (piece.shape == WG_SHAPE_64) {
        wg_x86_vector(x86, WG_VPMOVSXDQ, OTHER_SPARE, WG_X86_UNUSED, keep);
        keep = wg_x86_register(OTHER_SPARE);
    }
    wg_x86_vector(x86, WG_VPXOR, SPARE, reg, home);
    wg_x86_vector(x86, WG_VPAND, SPARE, SPARE, keep);
    wg_x86_vector(x86, WG_VPXOR, SPARE, SPARE, home);
    wg_x86_vector(x86, WG_VMOVUPS_OUT, SPARE, WG_X86_UNUSED, home);
}

static bool is_needed(const struct wg_slice *slice, const struct wg_held *held)
{
    return held->lasts >= slice->now;
}

/* NaNs are rare, so one test mostly does for all that are held. */
static void make_all_canonical(struct wg_slice *slice)
{
    unsigned raw[WG_COUNT(slice->held)];
    size_t count = 0;
    for (unsigned reg = 0; reg < WG_COUNT(slice->held); reg++)
        if (slice->held[reg].is_raw && is_needed(slice, &slice->held[reg]))
            raw[count++] = reg;
    bool tests = count >= LEAST_TO_TEST_FOR_NANS;
    size_t if_none = tests ? wg_x86_jump_if_no_nans(slice->x86, raw, count, SPARE) : 0;
    for (size_t i = 0; i < count; i++)
        make_canonical(slice, raw[i]);
    if (tests)
        wg_x86_land(slice->x86, if_none);
}

static void vacate(struct wg_slice *slice, unsigned reg)
{
    struct wg_held *held = &slice->held[reg];
    if (held->is_dirty && is_needed(slice, held)) {
        struct wg_x86_operand home = home_of(slice, held->piece);
        if (held->is_raw)
            make_all_canonical(slice);
        if (held->piece.shape == WG_SHAPE_PREDICATE)
            write_predicate(slice, reg, home);
        else if (slice->has_idle_lanes)
            write_active_lanes(slice, reg, held->piece);
        else
            wg_x86_vector(slice->x86, WG_VMOVUPS_OUT, reg, WG_X86_UNUSED, home);
    }
    *held = (struct wg_held){0};
}

unsigned wg_slice_scratch(struct wg_slice *slice)
{
    unsigned chosen = 0;
    for (unsigned reg = 0; reg < WG_COUNT(slice->held); reg++) {
        const struct wg_held *held = &slice->held[reg];
        if (held->used_at < slice->now && !is_needed(slice, held)) {
            chosen = reg;
            break;
        }
        chosen = held->used_at < slice->held[chosen].used_at ? reg : chosen;
    }
    assert(slice->held[chosen].used_at < slice->now);
    vacate(slice, chosen);
    slice->held[chosen].used_at = slice->now;
    return chosen;
}

static struct wg_held *find(struct wg_slice *slice, struct wg_piece piece)
{
    for (struct wg_held *held = slice->held; held < slice->held + WG_COUNT(slice->held); held++)
        if (held->piece.slot == piece.slot && held->piece.half == piece.half &&
            is_needed(slice, held))
            return held;
    return NULL;
}

static unsigned fetch(struct wg_slice *slice, struct wg_piece piece)
{
    struct wg_x86 *x86 = slice->x86;
    unsigned reg = wg_slice_scratch(slice);
    if (piece.shape == WG_SHAPE_PREDICATE) {
        struct wg_x86_operand bits = wg_table_row(WG_LANE_BITS);
        bits.offset += (int32_t)slice_offset(slice);
        wg_x86_vector(x86, WG_VPBROADCASTD, reg, WG_X86_UNUSED, home_of(slice, piece));
        wg_x86_vector(x86, WG_VPAND, reg, reg, bits);
        wg_x86_compare(x86, WG_VPCMPEQD, reg, reg, bits, 0);
    } else {
        wg_x86_vector(x86, WG_VMOVUPS, reg, WG_X86_UNUSED, home_of(slice, piece));
    }
    slice->held[reg] = (struct wg_held){piece, slice->now, .lasts = UINT32_MAX};
    return reg;
}

struct wg_x86_operand wg_slice_read(struct wg_slice *slice, struct wg_piece piece, bool may_be_raw)
{
    struct wg_held *held = find(slice, piece);
    if (!held)
        return piece.shape == WG_SHAPE_PREDICATE ? wg_x86_register(fetch(slice, piece))
                                                 : home_of(slice, piece);
    unsigned reg = (unsigned)(held - slice->held);
    if (held->is_raw && !may_be_raw)
        make_canonical(slice, reg);
    held->used_at = slice->now;
    return wg_x86_register(reg);
}

unsigned wg_slice_load(struct wg_slice *slice, struct wg_piece piece, bool may_be_raw)
{
    struct wg_x86_operand place = wg_slice_read(slice, piece, may_be_raw);
    return place.is_memory ? fetch(slice, piece) : place.reg;
}

void wg_slice_write(struct wg_slice *slice, struct wg_piece piece, unsigned reg, bool is_raw)
{
    struct wg_held *old = find(slice, piece);
    if (old)
        old->lasts = 0;
    slice->held[reg] = (struct wg_held){piece, slice->now, slice->result_lasts, true, is_raw};
}

void wg_slice_finish(struct wg_slice *slice)
{
    slice->now++;
    for (unsigned reg = 0; reg < WG_COUNT(slice->held); reg++)
        vacate(slice, reg);
}
