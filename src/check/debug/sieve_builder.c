#include "check/debug/sieve_builder.h"

#include "check/debug/arithmetic.h"

typedef struct wg_sieve_number number;

static const number none;

static const struct operation {
    int mark;
    enum wg_sieve_action of_integers, of_reals;
    bool compares, swaps;
} operations[] = {
    {'+', WG_SIEVE_ADD, .of_reals = WG_SIEVE_REAL_ADD},
    {'-', WG_SIEVE_SUBTRACT, .of_reals = WG_SIEVE_REAL_SUBTRACT},
    {'*', WG_SIEVE_MULTIPLY, .of_reals = WG_SIEVE_REAL_MULTIPLY},
    {'/', WG_SIEVE_DIVIDE, .of_reals = WG_SIEVE_REAL_DIVIDE},
    {'%', WG_SIEVE_REMAINDER, .of_reals = WG_SIEVE_DOUBT},
    {'&', WG_SIEVE_AND, .of_reals = WG_SIEVE_DOUBT},
    {'|', WG_SIEVE_OR, .of_reals = WG_SIEVE_DOUBT},
    {'^', WG_SIEVE_XOR, .of_reals = WG_SIEVE_DOUBT},
    {WG_MARK('<', '<'), WG_SIEVE_SHIFT_LEFT, .of_reals = WG_SIEVE_DOUBT},
    {WG_MARK('>', '>'), WG_SIEVE_SHIFT_RIGHT, .of_reals = WG_SIEVE_DOUBT},
    {WG_MARK('=', '='), WG_SIEVE_EQUAL, WG_SIEVE_REAL_EQUAL, .compares = true},
    {WG_MARK('!', '='), WG_SIEVE_UNEQUAL, WG_SIEVE_REAL_UNEQUAL, .compares = true},
    {'<', WG_SIEVE_LESS, WG_SIEVE_REAL_LESS, .compares = true},
    {'>', WG_SIEVE_LESS, WG_SIEVE_REAL_LESS, .compares = true, .swaps = true},
    {WG_MARK('<', '='), WG_SIEVE_AT_MOST, WG_SIEVE_REAL_AT_MOST, .compares = true},
    {WG_MARK('>', '='), WG_SIEVE_AT_MOST, WG_SIEVE_REAL_AT_MOST, .compares = true, .swaps = true},
};

number wg_sieve_constant(struct wg_sieve_builder *builder, struct wg_value value)
{
    uint64_t *row = wg_arena_alloc(builder->arena, WG_LANES * sizeof *row + WG_CACHE_LINE, 1);
    row += -(uintptr_t)row % WG_CACHE_LINE / sizeof *row;
    WG_ALL_LANES(lane)
        row[lane] = value.bits;
    return (number){value.type, {.constant = row, .is_uniform = true}};
}

static number integer(struct wg_sieve_builder *builder, const struct wg_type *type, int64_t value)
{
    struct wg_value wide = wg_value_number(wg_type_builtin("long"), (uint64_t)value);
    return wg_sieve_constant(builder, wg_number_convert(wide, type));
}

static struct wg_value value_of(number constant)
{
    return wg_value_number(constant.type, *constant.row.constant);
}

void wg_sieve_release(struct wg_sieve_builder *builder, number used)
{
    if (used.type && !used.row.constant)
        builder->used_rows &= ~(1u << used.row.index);
}

static bool is_uniform(const struct wg_sieve_step *step)
{
    if (step->action == WG_SIEVE_PARAMETER || step->action == WG_SIEVE_ADDRESS)
        return true;
    return step->action >= WG_SIEVE_BLOCK_INDEX && step->action <= WG_SIEVE_GRID_EXTENT;
}

number wg_sieve_emit(struct wg_sieve_builder *builder, struct wg_sieve_step step,
                     const struct wg_type *type, number a, number b)
{
    builder->is_overfull |= builder->used_rows == UINT32_MAX;
    step.out = builder->is_overfull ? 0 : (unsigned)__builtin_ctz(~builder->used_rows);
    step.a = a.row;
    step.b = b.row;
    step.type = type;
    step.is_scalar = step.action >= WG_SIEVE_MAKE_GENERIC && step.action < WG_SIEVE_IF &&
                     a.row.is_uniform && (!b.type || b.row.is_uniform);
    step.width.mask = UINT64_MAX >> (64 - 8 * type->size);
    step.width.sign = type->kind == WG_TYPE_SIGNED ? step.width.mask / 2 + 1 : 0;
    WG_PUSH(&builder->steps, step);
    builder->used_rows |= 1u << step.out;
    wg_sieve_release(builder, a);
    wg_sieve_release(builder, b);
    return (number){type, {.index = step.out, .is_uniform = step.is_scalar || is_uniform(&step)}};
}

static number compute(struct wg_sieve_builder *builder, enum wg_sieve_action action,
                      const struct wg_type *type, number a, number b)
{
    return wg_sieve_emit(builder, (struct wg_sieve_step){.action = action}, type, a, b);
}

static number rounded(struct wg_sieve_builder *builder, number real)
{
    return real.type->size < sizeof(double)
               ? compute(builder, WG_SIEVE_ROUND, real.type, real, none)
               : real;
}

static number truth_of(struct wg_sieve_builder *builder, number a)
{
    return compute(builder, wg_type_is_real(a.type) ? WG_SIEVE_REAL_UNEQUAL : WG_SIEVE_UNEQUAL,
                   wg_type_builtin("bool"), a, integer(builder, a.type, 0));
}

number wg_sieve_read(struct wg_sieve_builder *builder, struct wg_sieve_step step,
                     const struct wg_type *type, number address)
{
    step.size = step.size ? step.size : (uint32_t)type->size;
    number bytes = wg_sieve_emit(builder, step, type, address, none);
    if (type->kind == WG_TYPE_BOOL)
        return truth_of(builder, bytes);
    bool is_narrow_real = wg_type_is_real(type) && type->size < sizeof(double);
    return is_narrow_real ? compute(builder, WG_SIEVE_DECODE, type, bytes, none) : bytes;
}

/* Whether every number of one type has the same bits in the other. */
static bool keeps_bits(const struct wg_type *from, const struct wg_type *to)
{
    if (wg_type_is_real(from) || wg_type_is_real(to))
        return wg_type_is_real(from) && wg_type_is_real(to) && from->size <= to->size;
    if (from->kind == WG_TYPE_BOOL || to->kind == WG_TYPE_BOOL)
        return from->kind == WG_TYPE_BOOL;
    if (from->kind == to->kind)
        return from->size <= to->size;
    return to->size == sizeof(uint64_t) ||
           (from->kind == WG_TYPE_UNSIGNED && from->size < to->size);
}

number wg_sieve_convert(struct wg_sieve_builder *builder, number a, const struct wg_type *type)
{
    if (a.row.constant)
        return wg_sieve_constant(builder, wg_number_convert(value_of(a), type));
    if (keeps_bits(a.type, type))
        return (number){type, a.row};
    if (type->kind == WG_TYPE_BOOL)
        return truth_of(builder, a);
    if (!wg_type_is_real(type))
        return compute(builder, wg_type_is_real(a.type) ? WG_SIEVE_REAL_TO_INTEGER : WG_SIEVE_WRAP,
                       type, a, none);
    if (wg_type_is_real(a.type))
        return rounded(builder, (number){type, a.row});
    bool is_signed = a.type->kind == WG_TYPE_SIGNED;
    return rounded(builder,
                   compute(builder, is_signed ? WG_SIEVE_SIGNED_TO_REAL : WG_SIEVE_UNSIGNED_TO_REAL,
                           type, a, none));
}

bool wg_sieve_unary(struct wg_sieve_builder *builder, int mark, number *a)
{
    *a = wg_sieve_convert(builder, *a, wg_number_promoted(a->type));
    if (mark == '!')
        return wg_sieve_binary(builder, WG_MARK('=', '='), a, integer(builder, a->type, 0));
    return mark == '+' ||
           wg_sieve_binary(builder, mark == '-' ? '*' : '^', a, integer(builder, a->type, -1));
}

static bool move_pointer(struct wg_sieve_builder *builder, int mark, number pointer, number other,
                         number *out)
{
    const struct wg_type *wide = wg_type_builtin("long");
    uint64_t size = pointer.type->target->size;
    bool is_difference = other.type->kind == WG_TYPE_POINTER;
    if (!size || size > INT64_MAX || wg_type_is_real(other.type) || (is_difference && mark == '+'))
        return false;
    number scale = integer(builder, wide, (int64_t)size);
    if (is_difference) {
        *out = compute(builder, WG_SIEVE_SUBTRACT, wide, pointer, other);
        return wg_sieve_binary(builder, '/', out, scale);
    }
    if (!wg_sieve_binary(builder, '*', &other, scale))
        return false;
    *out = compute(builder, mark == '+' ? WG_SIEVE_ADD : WG_SIEVE_SUBTRACT, pointer.type, pointer,
                   other);
    return true;
}

static bool fold(struct wg_sieve_builder *builder, int mark, number *a, number b)
{
    struct wg_error ignored;
    struct wg_value result;
    if (wg_number_binary(mark, value_of(*a), value_of(b), &ignored, &result) != WG_OK)
        return false;
    *a = wg_sieve_constant(builder, result);
    return true;
}

static const struct operation *find_operation(int mark)
{
    for (size_t i = 0; i < WG_COUNT(operations); i++)
        if (operations[i].mark == mark)
            return &operations[i];
    return NULL;
}

bool wg_sieve_binary(struct wg_sieve_builder *builder, int mark, number *a, number b)
{
    const struct operation *operation = find_operation(mark);
    if (!operation)
        return false;
    if (a->type->kind == WG_TYPE_POINTER && (mark == '+' || mark == '-'))
        return move_pointer(builder, mark, *a, b, a);
    if (b.type->kind == WG_TYPE_POINTER && mark == '+')
        return move_pointer(builder, mark, b, *a, a);
    if (a->row.constant && b.row.constant)
        return fold(builder, mark, a, b);

    bool is_shift = mark == WG_MARK('<', '<') || mark == WG_MARK('>', '>');
    bool keeps_type = is_shift && !wg_type_is_real(b.type);
    const struct wg_type *type =
        keeps_type ? wg_number_promoted(a->type) : wg_number_common_type(a->type, b.type);
    enum wg_sieve_action action =
        wg_type_is_real(type) ? operation->of_reals : operation->of_integers;
    if (action == WG_SIEVE_DOUBT)
        return false;
    number left = wg_sieve_convert(builder, *a, type);
    number right = keeps_type ? b : wg_sieve_convert(builder, b, type);
    *a = compute(builder, action, type, operation->swaps ? right : left,
                 operation->swaps ? left : right);
    if (operation->compares)
        a->type = wg_type_builtin("bool");
    else if (wg_type_is_real(type))
        *a = rounded(builder, *a);
    return true;
}

size_t wg_sieve_branch(struct wg_sieve_builder *builder, enum wg_sieve_action action, number truth)
{
    builder->is_overfull |= ++builder->depth > WG_SIEVE_DEPTH;
    WG_PUSH(&builder->steps, (struct wg_sieve_step){action, .a = truth.row});
    return builder->steps.count - 1;
}

number wg_sieve_join(struct wg_sieve_builder *builder, number a, number b)
{
    builder->depth--;
    return compute(builder, WG_SIEVE_JOIN, a.type, a, b);
}
