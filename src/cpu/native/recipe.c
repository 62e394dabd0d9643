#include "cpu/native/recipe.h"

#include "cpu/math/modifiers.h"
#include "cpu/math/types.h"
#include "cpu/native/slice.h"

/* One op, while it is compiled for one slice. */
struct job {
    struct wg_slice *slice;
    const struct wg_op *op;
    const struct wg_recipe *recipe;
};

struct wg_recipe {
    enum wg_ptx_opcode opcode;
    uint64_t types, source_types; /* none of the latter: the same as its first type */
    uint32_t needs, allows;       /* modifiers */
    unsigned source_count;
    enum wg_shape shape; /* of its first source */
    void (*cook)(struct job job);
    enum wg_x86_vector instruction;
    enum wg_table_row row;
};

/* Ingredients */

static struct wg_piece source(struct job job, size_t index, enum wg_shape shape, unsigned half)
{
    return (struct wg_piece){job.op->in[index], shape, half};
}

static struct wg_x86_operand operand(struct job job, size_t index, unsigned half)
{
    return wg_slice_read(job.slice, source(job, index, job.recipe->shape, half), false);
}

static unsigned loaded(struct job job, size_t index, unsigned half)
{
    return wg_slice_load(job.slice, source(job, index, job.recipe->shape, half), false);
}

static struct wg_x86_operand raw_operand(struct job job, size_t index)
{
    return wg_slice_read(job.slice, source(job, index, WG_SHAPE_32, 0), true);
}

static unsigned raw_loaded(struct job job, size_t index)
{
    return wg_slice_load(job.slice, source(job, index, WG_SHAPE_32, 0), true);
}

static unsigned half_count(enum wg_shape shape)
{
    return shape == WG_SHAPE_64 ? 2 : 1;
}

/* Into a new register. */
static unsigned compute(struct job job, enum wg_x86_vector instruction, unsigned first,
                        struct wg_x86_operand second)
{
    unsigned result = wg_slice_scratch(job.slice);
    wg_x86_vector(job.slice->x86, instruction, result, first, second);
    return result;
}

/* In place, and so only of a new register. */
static unsigned update(struct job job, enum wg_x86_vector instruction, unsigned reg,
                       struct wg_x86_operand second)
{
    wg_x86_vector(job.slice->x86, instruction, reg, reg, second);
    return reg;
}

static unsigned convert(struct job job, enum wg_x86_vector instruction, unsigned reg)
{
    wg_x86_vector(job.slice->x86, instruction, reg, WG_X86_UNUSED, wg_x86_register(reg));
    return reg;
}

static unsigned copy_of(struct job job, struct wg_x86_operand value)
{
    return compute(job, WG_VMOVUPS, WG_X86_UNUSED, value);
}

static unsigned compare(struct job job, enum wg_x86_vector instruction, unsigned first,
                        struct wg_x86_operand second, uint8_t predicate)
{
    unsigned result = wg_slice_scratch(job.slice);
    wg_x86_compare(job.slice->x86, instruction, result, first, second, predicate);
    return result;
}

static unsigned permute(struct job job, enum wg_table_row order, struct wg_x86_operand words)
{
    return update(job, WG_VPERMD, copy_of(job, wg_table_row(order)), words);
}

/* Half of the lanes of a source of 32 bits, or of a predicate, each in both words of 64 bits. */
static unsigned doubled(struct job job, size_t index, enum wg_shape shape, unsigned half)
{
    struct wg_piece piece = source(job, index, shape, 0);
    if (wg_is_same_in_all_lanes(piece))
        return wg_slice_load(job.slice, piece, false);
    return permute(job, WG_DOUBLE_LOW_HALF + half, wg_slice_read(job.slice, piece, false));
}

static unsigned low_words(struct job job, unsigned low, struct wg_x86_operand high)
{
    const uint8_t even_words = 0x88;
    unsigned shuffled = compute(job, WG_VSHUFPS, low, high);
    wg_x86_add(job.slice->x86, &even_words, 1);
    return permute(job, WG_UNSHUFFLE, wg_x86_register(shuffled));
}

static unsigned choose(struct job job, unsigned mask, unsigned ones, struct wg_x86_operand zeros)
{
    unsigned difference = compute(job, WG_VPXOR, ones, zeros);
    return update(job, WG_VPXOR, update(job, WG_VPAND, difference, wg_x86_register(mask)), zeros);
}

static void serve(struct job job, enum wg_shape shape, unsigned half, unsigned reg)
{
    wg_slice_write(job.slice, (struct wg_piece){job.op->out[0], shape, half}, reg, false);
}

static void serve_raw(struct job job, unsigned reg)
{
    wg_slice_write(job.slice, (struct wg_piece){job.op->out[0], WG_SHAPE_32, 0}, reg, true);
}

/* Bits and integers */

static void move(struct job job)
{
    for (unsigned half = 0; half < half_count(job.recipe->shape); half++)
        serve(job, job.recipe->shape, half, copy_of(job, operand(job, 0, half)));
}

static void binary(struct job job)
{
    for (unsigned half = 0; half < half_count(job.recipe->shape); half++) {
        unsigned a = loaded(job, 0, half);
        serve(job, job.recipe->shape, half,
              compute(job, job.recipe->instruction, a, operand(job, 1, half)));
    }
}

static void from_row(struct job job)
{
    for (unsigned half = 0; half < half_count(job.recipe->shape); half++) {
        unsigned row = copy_of(job, wg_table_row(job.recipe->row));
        serve(job, job.recipe->shape, half,
              update(job, job.recipe->instruction, row, operand(job, 0, half)));
    }
}

static void multiply_add(struct job job)
{
    unsigned a = loaded(job, 0, 0), product = compute(job, WG_VPMULLD, a, operand(job, 1, 0));
    serve(job, WG_SHAPE_32, 0, update(job, WG_VPADDD, product, operand(job, 2, 0)));
}

/* With one source it multiplies by 1, and with three it adds the last. */
static void wide_product(struct job job)
{
    for (unsigned half = 0; half < 2; half++) {
        unsigned a = doubled(job, 0, WG_SHAPE_32, half), count = job.recipe->source_count;
        struct wg_x86_operand b = count > 1 ? wg_x86_register(doubled(job, 1, WG_SHAPE_32, half))
                                            : wg_table_row(WG_INTEGER_ONES);
        unsigned product = compute(job, job.recipe->instruction, a, b);
        if (count > 2)
            update(job, WG_VPADDQ, product,
                   wg_slice_read(job.slice, source(job, 2, WG_SHAPE_64, half), false));
        serve(job, WG_SHAPE_64, half, product);
    }
}

static void narrow(struct job job)
{
    unsigned low = loaded(job, 0, 0);
    serve(job, WG_SHAPE_32, 0, low_words(job, low, operand(job, 0, 1)));
}

static void long_shift(struct job job)
{
    for (unsigned half = 0; half < 2; half++) {
        unsigned twice = doubled(job, 1, WG_SHAPE_32, half), value = loaded(job, 0, half);
        unsigned count = compute(job, WG_VPMULUDQ, twice, wg_table_row(WG_INTEGER_ONES));
        wg_x86_vector(job.slice->x86, job.recipe->instruction, count, value,
                      wg_x86_register(count));
        serve(job, WG_SHAPE_64, half, count);
    }
}

static void selection(struct job job)
{
    enum wg_shape shape = job.recipe->shape;
    for (unsigned half = 0; half < half_count(shape); half++) {
        unsigned mask =
            shape == WG_SHAPE_64
                ? doubled(job, 2, WG_SHAPE_PREDICATE, half)
                : wg_slice_load(job.slice, source(job, 2, WG_SHAPE_PREDICATE, 0), false);
        unsigned a = loaded(job, 0, half);
        serve(job, shape, half, choose(job, mask, a, operand(job, 1, half)));
    }
}

/* Division, by way of doubles as in cpu/ops/integer.c */

/* Vector instructions convert only signed integers: unsigned ones come less 2^31. */
static unsigned as_doubles(struct job job, unsigned words, unsigned half, bool is_unsigned)
{
    unsigned doubles =
        half ? convert(job, WG_VCVTDQ2PD, permute(job, WG_SWAP_HALVES, wg_x86_register(words)))
             : compute(job, WG_VCVTDQ2PD, WG_X86_UNUSED, wg_x86_register(words));
    return is_unsigned ? update(job, WG_VADDPD, doubles, wg_table_row(WG_DOUBLE_LIMITS)) : doubles;
}

static unsigned quotient_of(struct job job, unsigned a, unsigned b, bool is_unsigned)
{
    unsigned halves[2];
    for (unsigned half = 0; half < 2; half++) {
        unsigned divisor = as_doubles(job, b, half, is_unsigned);
        halves[half] = as_doubles(job, a, half, is_unsigned);
        convert(job, WG_VCVTTPD2DQ, update(job, WG_VDIVPD, halves[half], wg_x86_register(divisor)));
    }
    unsigned high = permute(job, WG_SWAP_HALVES, wg_x86_register(halves[1]));
    return update(job, WG_VPOR, high, wg_x86_register(halves[0]));
}

static unsigned unsigned_quotient_of(struct job job, unsigned a, unsigned b)
{
    const struct wg_x86_operand signs = wg_table_row(WG_SIGN_BITS);
    unsigned dividend = compute(job, WG_VPXOR, a, signs);
    unsigned divisor = compute(job, WG_VPMAXUD, b, wg_table_row(WG_INTEGER_TWOS));
    unsigned quotient = quotient_of(job, dividend, update(job, WG_VPXOR, divisor, signs), true);
    unsigned by_one = compare(job, WG_VPCMPEQD, b, wg_table_row(WG_INTEGER_ONES), 0);
    return choose(job, by_one, a, wg_x86_register(quotient));
}

static void division(struct job job)
{
    unsigned a = loaded(job, 0, 0), b = loaded(job, 1, 0);
    unsigned result =
        job.recipe->types == U32 ? unsigned_quotient_of(job, a, b) : quotient_of(job, a, b, false);
    if (job.recipe->opcode == WG_PTX_OP_REM) {
        update(job, WG_VPMULLD, result, wg_x86_register(b));
        wg_x86_vector(job.slice->x86, WG_VPSUBD, result, a, wg_x86_register(result));
    }
    unsigned by_zero = compare(job, WG_VPCMPEQD, b, wg_table_row(WG_ZEROS), 0);
    serve(job, WG_SHAPE_32, 0, update(job, WG_VPOR, result, wg_x86_register(by_zero)));
}

/* Comparisons */

static unsigned ordered_as_signed(struct job job, size_t index, unsigned half)
{
    unsigned value = loaded(job, index, half);
    enum wg_table_row row = job.recipe->row;
    return row == WG_ZEROS ? value : compute(job, WG_VPXOR, value, wg_table_row(row));
}

static unsigned compare_half(struct job job, unsigned outcome, unsigned half)
{
    bool is_long = job.recipe->shape == WG_SHAPE_64;
    if (outcome == WG_EQ) {
        unsigned a = loaded(job, 0, half);
        return compare(job, is_long ? WG_VPCMPEQQ : WG_VPCMPEQD, a, operand(job, 1, half), 0);
    }
    unsigned greater = ordered_as_signed(job, outcome == WG_LT, half);
    unsigned lesser = ordered_as_signed(job, outcome != WG_LT, half);
    return compare(job, is_long ? WG_VPCMPGTQ : WG_VPCMPGTD, greater, wg_x86_register(lesser), 0);
}

static void integer_setp(struct job job)
{
    unsigned outcomes = job.op->mode & WG_ORDERED;
    bool is_opposite = outcomes & (outcomes - 1);
    unsigned outcome = is_opposite ? outcomes ^ WG_ORDERED : outcomes;
    unsigned result = compare_half(job, outcome, 0);
    if (job.recipe->shape == WG_SHAPE_64)
        result = low_words(job, result, wg_x86_register(compare_half(job, outcome, 1)));
    if (is_opposite)
        update(job, WG_VPXOR, result, wg_table_row(WG_ALL_BITS));
    serve(job, WG_SHAPE_PREDICATE, 0, result);
}

/* Of vcmpps, by the outcomes for which it holds. */
static uint8_t predicate_for(unsigned outcomes)
{
    static const uint8_t predicates[] = {0x0b, 0x11, 0x00, 0x12, 0x1e, 0x0c, 0x1d, 0x07,
                                         0x03, 0x19, 0x08, 0x1a, 0x16, 0x04, 0x15, 0x0f};
    return predicates[outcomes & WG_VARIANT];
}

static void float_setp(struct job job)
{
    unsigned a = raw_loaded(job, 0);
    serve(job, WG_SHAPE_PREDICATE, 0,
          compare(job, WG_VCMPPS, a, raw_operand(job, 1), predicate_for(job.op->mode)));
}

/* f32 */

static void float_binary(struct job job)
{
    unsigned a = raw_loaded(job, 0);
    serve_raw(job, compute(job, job.recipe->instruction, a, raw_operand(job, 1)));
}

static void float_from_row(struct job job)
{
    unsigned row = copy_of(job, wg_table_row(job.recipe->row));
    serve_raw(job, update(job, job.recipe->instruction, row, raw_operand(job, 0)));
}

static void fused(struct job job)
{
    unsigned sum = copy_of(job, raw_operand(job, 2)), a = raw_loaded(job, 0);
    wg_x86_vector(job.slice->x86, WG_VFMADD231PS, sum, a, raw_operand(job, 1));
    serve_raw(job, sum);
}

static void square_root(struct job job)
{
    unsigned root = compute(job, WG_VSQRTPS, WG_X86_UNUSED, raw_operand(job, 0));
    if (job.recipe->opcode == WG_PTX_OP_RSQRT)
        root = update(job, WG_VDIVPS, copy_of(job, wg_table_row(WG_FLOAT_ONES)),
                      wg_x86_register(root));
    serve_raw(job, root);
}

static void to_float(struct job job)
{
    serve(job, WG_SHAPE_32, 0, compute(job, WG_VCVTDQ2PS, WG_X86_UNUSED, operand(job, 0, 0)));
}

/* The processor gives INT32_MIN for what is too large, and for a NaN. */
static void to_integer(struct job job)
{
    unsigned a = raw_loaded(job, 0);
    unsigned whole = compute(job, WG_VCVTTPS2DQ, WG_X86_UNUSED, wg_x86_register(a));
    unsigned is_large =
        compare(job, WG_VCMPPS, a, wg_table_row(WG_FLOAT_LIMITS), predicate_for(WG_GE));
    unsigned is_number = compare(job, WG_VCMPPS, a, wg_x86_register(a), predicate_for(WG_ORDERED));
    update(job, WG_VPXOR, whole, wg_x86_register(is_large));
    serve(job, WG_SHAPE_32, 0, update(job, WG_VPAND, whole, wg_x86_register(is_number)));
}

enum {
    WORDS = U32 | S32,
    LONGS = U64 | S64,
    RZI = WG_INTEGRAL | WG_TO_ZERO,
};

/* clang-format off */
#define RECIPE2(opcode, types, source_types, needs, allows, count, shape, ...) \
    {WG_PTX_OP_##opcode, types, source_types, needs, allows, count, WG_SHAPE_##shape, .cook = __VA_ARGS__}
#define RECIPE(opcode, types, ...) RECIPE2(opcode, types, 0, __VA_ARGS__)

#define BITWISE(opcode, count, ...)                             \
    RECIPE(opcode, PRED,  0, 0, count, PREDICATE, __VA_ARGS__), \
    RECIPE(opcode, ANY32, 0, 0, count, 32,        __VA_ARGS__), \
    RECIPE(opcode, ANY64, 0, 0, count, 64,        __VA_ARGS__)

static const struct wg_recipe recipes[] = {
    BITWISE(MOV, 1, move),
    BITWISE(NOT, 1, from_row, WG_VPXOR, WG_ALL_BITS),
    BITWISE(AND, 2, binary,   WG_VPAND),
    BITWISE(OR,  2, binary,   WG_VPOR),
    BITWISE(XOR, 2, binary,   WG_VPXOR),

    /*     opcode types        needs       allows   sources shape */
    RECIPE(MOV,   F32,         0,          0,          1, 32, move),
    RECIPE(MOV,   F64,         0,          0,          1, 64, move),
    RECIPE(SELP,  ANY32 | F32, 0,          0,          3, 32, selection),
    RECIPE(SELP,  ANY64 | F64, 0,          0,          3, 64, selection),
    RECIPE(SHL,   B32,         0,          0,          2, 32, binary,         WG_VPSLLVD),
    RECIPE(SHR,   B32 | U32,   0,          0,          2, 32, binary,         WG_VPSRLVD),
    RECIPE(SHR,   S32,         0,          0,          2, 32, binary,         WG_VPSRAVD),
    RECIPE(SHL,   B64,         0,          0,          2, 64, long_shift,     WG_VPSLLVQ),
    RECIPE(SHR,   B64 | U64,   0,          0,          2, 64, long_shift,     WG_VPSRLVQ),

    RECIPE(ADD,   WORDS,       0,          0,          2, 32, binary,         WG_VPADDD),
    RECIPE(ADD,   LONGS,       0,          0,          2, 64, binary,         WG_VPADDQ),
    RECIPE(SUB,   WORDS,       0,          0,          2, 32, binary,         WG_VPSUBD),
    RECIPE(SUB,   LONGS,       0,          0,          2, 64, binary,         WG_VPSUBQ),
    RECIPE(NEG,   S32,         0,          0,          1, 32, from_row,       WG_VPSUBD, WG_ZEROS),
    RECIPE(NEG,   S64,         0,          0,          1, 64, from_row,       WG_VPSUBQ, WG_ZEROS),
    RECIPE(MIN,   S32,         0,          0,          2, 32, binary,         WG_VPMINSD),
    RECIPE(MIN,   U32,         0,          0,          2, 32, binary,         WG_VPMINUD),
    RECIPE(MAX,   S32,         0,          0,          2, 32, binary,         WG_VPMAXSD),
    RECIPE(MAX,   U32,         0,          0,          2, 32, binary,         WG_VPMAXUD),
    RECIPE(MUL,   WORDS,       WG_LO,      0,          2, 32, binary,         WG_VPMULLD),
    RECIPE(MUL,   S32,         WG_WIDE,    0,          2, 32, wide_product,   WG_VPMULDQ),
    RECIPE(MUL,   U32,         WG_WIDE,    0,          2, 32, wide_product,   WG_VPMULUDQ),
    RECIPE(MAD,   WORDS,       WG_LO,      0,          3, 32, multiply_add),
    RECIPE(MAD,   S32,         WG_WIDE,    0,          3, 32, wide_product,   WG_VPMULDQ),
    RECIPE(MAD,   U32,         WG_WIDE,    0,          3, 32, wide_product,   WG_VPMULUDQ),
    RECIPE(DIV,   S32,         0,          0,          2, 32, division),
    RECIPE(DIV,   U32,         0,          0,          2, 32, division),
    RECIPE(REM,   S32,         0,          0,          2, 32, division),
    RECIPE(REM,   U32,         0,          0,          2, 32, division),

    RECIPE(SETP,  S32,         0,          WG_ORDERED, 2, 32, integer_setp,   .row = WG_ZEROS),
    RECIPE(SETP,  U32 | B32,   0,          WG_ORDERED, 2, 32, integer_setp,   .row = WG_SIGN_BITS),
    RECIPE(SETP,  S64,         0,          WG_ORDERED, 2, 64, integer_setp,   .row = WG_ZEROS),
    RECIPE(SETP,  U64 | B64,   0,          WG_ORDERED, 2, 64, integer_setp,   .row = WG_LONG_SIGN_BITS),
    RECIPE(SETP,  F32,         0,          WG_VARIANT, 2, 32, float_setp),

    RECIPE(ADD,   F32,         0,          WG_ROUNDED, 2, 32, float_binary,   WG_VADDPS),
    RECIPE(SUB,   F32,         0,          WG_ROUNDED, 2, 32, float_binary,   WG_VSUBPS),
    RECIPE(MUL,   F32,         0,          WG_ROUNDED, 2, 32, float_binary,   WG_VMULPS),
    RECIPE(DIV,   F32,         WG_ROUNDED, 0,          2, 32, float_binary,   WG_VDIVPS),
    RECIPE(DIV,   F32,         WG_FULL,    0,          2, 32, float_binary,   WG_VDIVPS),
    RECIPE(FMA,   F32,         WG_ROUNDED, 0,          3, 32, fused),
    RECIPE(NEG,   F32,         0,          0,          1, 32, float_from_row, WG_VPXOR, WG_SIGN_BITS),
    RECIPE(ABS,   F32,         0,          0,          1, 32, float_from_row, WG_VPAND, WG_MAGNITUDE_BITS),
    RECIPE(RCP,   F32,         WG_ROUNDED, 0,          1, 32, float_from_row, WG_VDIVPS, WG_FLOAT_ONES),
    RECIPE(RCP,   F32,         WG_APPROX,  0,          1, 32, float_from_row, WG_VDIVPS, WG_FLOAT_ONES),
    RECIPE(SQRT,  F32,         WG_ROUNDED, 0,          1, 32, square_root),
    RECIPE(SQRT,  F32,         WG_APPROX,  0,          1, 32, square_root),
    RECIPE(RSQRT, F32,         WG_APPROX,  0,          1, 32, square_root),

    /*      opcode types  sources needs     allows sources shape */
    RECIPE2(CVT,   WORDS, WORDS,  0,          0,      1, 32, move),
    RECIPE2(CVT,   LONGS, LONGS,  0,          0,      1, 64, move),
    RECIPE2(CVT,   WORDS, LONGS,  0,          0,      1, 64, narrow),
    RECIPE2(CVT,   LONGS, S32,    0,          0,      1, 32, wide_product, WG_VPMULDQ),
    RECIPE2(CVT,   LONGS, U32,    0,          0,      1, 32, wide_product, WG_VPMULUDQ),
    RECIPE2(CVT,   F32,   S32,    WG_ROUNDED, 0,      1, 32, to_float),
    RECIPE2(CVT,   S32,   F32,    RZI,        0,      1, 32, to_integer),
};
/* clang-format on */

const struct wg_recipe wg_empty_recipe = {.cook = NULL};

static bool fits(const struct wg_recipe *recipe, const struct wg_ptx_form *form,
                 const struct wg_op *op)
{
    uint32_t modifiers;
    return recipe->opcode == form->opcode && recipe->types >> form->type & 1 &&
           (recipe->source_types ? recipe->source_types >> form->source_type & 1
                                 : form->source_type == form->type) &&
           op->in[recipe->source_count - 1] != WG_NO_SLOT &&
           op->in[recipe->source_count] == WG_NO_SLOT && wg_modifiers_of(form, &modifiers) &&
           (modifiers & ~recipe->allows) == recipe->needs;
}

const struct wg_recipe *wg_recipe_for(const struct wg_ptx_form *form, const struct wg_op *op)
{
    if (op->out[0] == WG_NO_SLOT || op->out[1] != WG_NO_SLOT)
        return NULL;
    for (const struct wg_recipe *recipe = recipes; recipe < recipes + WG_COUNT(recipes); recipe++)
        if (fits(recipe, form, op))
            return recipe;
    return NULL;
}

void wg_recipe_follow(const struct wg_recipe *recipe, const struct wg_op *op,
                      struct wg_slice *slice)
{
    if (recipe->cook)
        recipe->cook((struct job){slice, op, recipe});
}
