/*
 * Native code does a stretch of ops for one slice of the warp after another, each as many lanes as
 * a vector has words. So a slice of a register is one vector, or two if it has 64 bits; that of a
 * predicate has -1 or 0 in each word. This keeps them in the processor's vector registers, and
 * writes them to the frame only if something after the stretch may read them.
 */
#pragma once

#include "cpu/kernel.h"
#include "cpu/native/x86.h"

/* What general registers hold while a stretch runs. */
enum {
    WG_LANES_BASE = WG_RDI,
    WG_TABLE_BASE = WG_RCX,
    WG_ACTIVE_MASK = WG_RDX,
    WG_FIRST_BANK_BASE = WG_R8,
};

/* The rows of the table that the code begins with. */
enum wg_table_row {
    WG_ZEROS,
    WG_ALL_BITS,
    WG_SIGN_BITS,
    WG_MAGNITUDE_BITS,
    WG_LONG_SIGN_BITS,
    WG_INTEGER_ONES,
    WG_INTEGER_TWOS,
    WG_FLOAT_ONES,
    WG_FLOAT_LIMITS, /* these two are 2^31 */
    WG_DOUBLE_LIMITS,
    /* For vpermd. */
    WG_DOUBLE_LOW_HALF,
    WG_DOUBLE_HIGH_HALF,
    WG_SWAP_HALVES,
    WG_UNSHUFFLE, /* puts in order what vshufps has taken from two vectors */
    WG_LANE_BITS, /* two rows, for all lanes */
    WG_TABLE_ROWS = WG_LANE_BITS + 2,
};

void wg_slice_add_table(struct wg_x86 *x86);

static inline struct wg_x86_operand wg_table_row(enum wg_table_row row)
{
    return wg_x86_memory((enum wg_x86_general)WG_TABLE_BASE, (size_t)row * WG_CACHE_LINE);
}

/* One vector of a register's slice. */
struct wg_piece {
    wg_slot slot;
    enum wg_shape shape;
    unsigned half;
};

struct wg_slice {
    struct wg_x86 *x86;
    unsigned index;
    bool has_idle_lanes;
    uint32_t now,
        result_lasts; /* the op that is compiled, from 1; and the last to read its result */
    struct wg_held {
        struct wg_piece piece;
        uint32_t used_at, lasts; /* ops */
        bool is_dirty;
        bool is_raw;                 /* an f32 whose NaNs are not a GPU's yet */
    } held[WG_X86_VECTOR_COUNT - 2]; /* the other two are for writing these out */
};

/* Before the stretch's first op. */
void wg_slice_begin(const struct wg_slice *slice);

/* The registers that these give stay as they are for the rest of the op. */

/* Where the piece is. Only arithmetic on f32 may take it raw. */
struct wg_x86_operand wg_slice_read(struct wg_slice *slice, struct wg_piece piece, bool may_be_raw);
unsigned wg_slice_load(struct wg_slice *slice, struct wg_piece piece, bool may_be_raw);
unsigned wg_slice_scratch(struct wg_slice *slice);

/* The scratch register now holds the piece. */
void wg_slice_write(struct wg_slice *slice, struct wg_piece piece, unsigned reg, bool is_raw);

/* After the stretch's last op. */
void wg_slice_finish(struct wg_slice *slice);

static inline bool wg_is_same_in_all_lanes(struct wg_piece piece)
{
    enum wg_bank bank = piece.slot % WG_BANK_COUNT;
    return piece.shape != WG_SHAPE_PREDICATE && (bank == WG_BANK_CONSTANT || bank == WG_BANK_BLOCK);
}
