#include "ptx/ranges.h"

#include <stdlib.h>

enum {
    LIMIT = 1 << 30,
    MOST_THREADS = 1024,
    LANES = 32,
};

static const struct wg_ptx_range unknown;

static struct wg_ptx_range between(int64_t least, int64_t most, uint64_t step)
{
    if (least < -LIMIT || most > LIMIT)
        return unknown;
    return (struct wg_ptx_range){true, NULL, least, most, WG_MIN(step, LIMIT)};
}

static struct wg_ptx_range exactly(int64_t value)
{
    return between(value, value, value ? (uint64_t)value & -(uint64_t)value : LIMIT);
}

static bool is_number(struct wg_ptx_range range)
{
    return range.is_known && !range.variable;
}

static bool is_natural(struct wg_ptx_range range)
{
    return is_number(range) && range.least >= 0;
}

static struct wg_ptx_range sum(struct wg_ptx_range a, struct wg_ptx_range b)
{
    if (!a.is_known || !b.is_known || (a.variable && b.variable))
        return unknown;
    struct wg_ptx_range range = between(a.least + b.least, a.most + b.most, WG_MIN(a.step, b.step));
    range.variable = a.variable ? a.variable : b.variable;
    return range;
}

static struct wg_ptx_range product(struct wg_ptx_range a, struct wg_ptx_range b)
{
    return is_natural(a) && is_natural(b)
               ? between(a.least * b.least, a.most * b.most, a.step * b.step)
               : unknown;
}

static struct wg_ptx_range power_of_two(struct wg_ptx_range shift)
{
    return is_natural(shift) && shift.least == shift.most && shift.most < 30
               ? exactly(1 << shift.most)
               : unknown;
}

static struct wg_ptx_range quotient(struct wg_ptx_range a, struct wg_ptx_range b)
{
    return is_natural(a) && is_natural(b) && b.least > 0
               ? between(a.least / b.most, a.most / b.least, 1)
               : unknown;
}

static struct wg_ptx_range either(struct wg_ptx_range a, struct wg_ptx_range b)
{
    return is_number(a) && is_number(b)
               ? between(WG_MIN(a.least, b.least), WG_MAX(a.most, b.most), WG_MIN(a.step, b.step))
               : unknown;
}

/* `bits` has a bit for each bit that the value may have. */
static struct wg_ptx_range masked(struct wg_ptx_range bits, struct wg_ptx_range other)
{
    if (!is_natural(bits))
        return unknown;
    return between(0, is_natural(other) ? WG_MIN(bits.most, other.most) : bits.most, bits.step);
}

/* Of an or, or an exclusive one. */
static struct wg_ptx_range mixed(struct wg_ptx_range a, struct wg_ptx_range b)
{
    if (!is_natural(a) || !is_natural(b))
        return unknown;
    int64_t all = 0;
    uint64_t step = WG_MIN(a.step, b.step);
    while (all < WG_MAX(a.most, b.most))
        all = 2 * all + 1;
    return between(0, WG_MIN(all & -(int64_t)step, a.most + b.most), step);
}

struct wg_ptx_range wg_ptx_range_of(const struct wg_ptx_range *ranges,
                                    const struct wg_ptx_operand *operand)
{
    struct wg_ptx_range range = unknown;
    if (operand->kind == WG_PTX_REGISTER)
        range = ranges[operand->index];
    else if (operand->kind == WG_PTX_INTEGER)
        range = exactly((int64_t)operand->value);
    else if (operand->kind == WG_PTX_VARIABLE)
        range = (struct wg_ptx_range){true, operand->variable, 0, 0, operand->variable->alignment};
    return sum(range, exactly(operand->offset));
}

static struct wg_ptx_range special_range(const struct wg_ptx_function *function, const char *name)
{
    if (strcmp(name, "%laneid") == 0)
        return between(0, LANES - 1, 1);
    if (!wg_starts_with(name, "%tid."))
        return unknown;
    const uint32_t *extent =
        *function->required_threads ? function->required_threads : function->max_threads;
    uint64_t threads = (uint64_t)extent[0] * extent[1] * extent[2];
    return between(0, (threads && threads < MOST_THREADS ? (int64_t)threads : MOST_THREADS) - 1, 1);
}

static struct wg_ptx_range compute(const struct wg_ptx_form *form, const struct wg_ptx_range in[3])
{
    switch (form->opcode) {
    case WG_PTX_OP_MOV:
    case WG_PTX_OP_CVTA:
        return in[0];
    case WG_PTX_OP_CVT:
        return in[0].least >= 0 ? in[0] : unknown;
    case WG_PTX_OP_ADD:
        return sum(in[0], in[1]);
    case WG_PTX_OP_MUL:
        return product(in[0], in[1]);
    case WG_PTX_OP_MAD:
        return sum(product(in[0], in[1]), in[2]);
    case WG_PTX_OP_SHL:
        return product(in[0], power_of_two(in[1]));
    case WG_PTX_OP_SHR:
        return quotient(in[0], power_of_two(in[1]));
    case WG_PTX_OP_DIV:
        return quotient(in[0], in[1]);
    case WG_PTX_OP_REM:
        return (is_natural(in[0]) || wg_ptx_type_class(form->type) == WG_PTX_UNSIGNED) &&
                       is_natural(in[1]) && in[1].least > 0
                   ? between(0, in[1].most - 1, 1)
                   : unknown;
    case WG_PTX_OP_AND:
        return is_natural(in[1]) ? masked(in[1], in[0]) : masked(in[0], in[1]);
    case WG_PTX_OP_OR:
    case WG_PTX_OP_XOR:
        return mixed(in[0], in[1]);
    case WG_PTX_OP_SELP:
        return either(in[0], in[1]);
    default:
        return unknown;
    }
}

static bool is_whole_word(enum wg_ptx_type type)
{
    return type == WG_PTX_B32 || type == WG_PTX_U32 || type == WG_PTX_S32 || type == WG_PTX_B64 ||
           type == WG_PTX_U64 || type == WG_PTX_S64;
}

static struct wg_ptx_range result_range(const struct wg_ptx_function *function,
                                        const struct wg_ptx_range *ranges,
                                        const struct wg_ptx_instruction *instruction)
{
    const struct wg_ptx_form *form = instruction->form;
    if (form->opcode == WG_PTX_OP_LD && form->type == WG_PTX_U8)
        return between(0, UINT8_MAX, 1);
    if (!is_whole_word(form->type) || !is_whole_word(form->source_type) || wg_ptx_has(form, "hi"))
        return unknown;
    struct wg_ptx_range in[3] = {0};
    for (size_t i = 1; i < instruction->operand_count && i <= WG_COUNT(in); i++) {
        const struct wg_ptx_operand *operand = &instruction->operands[i];
        in[i - 1] = operand->kind == WG_PTX_SPECIAL ? special_range(function, operand->name)
                                                    : wg_ptx_range_of(ranges, operand);
    }
    return compute(form, in);
}

const struct wg_ptx_range *wg_ptx_find_ranges(const struct wg_ptx_function *function,
                                              struct wg_arena *arena)
{
    const struct wg_ptx_body *body = function->body;
    const struct wg_ptx_instruction *end = body->instructions + body->instruction_count;
    struct wg_ptx_range *ranges = wg_arena_alloc(arena, body->register_count, sizeof *ranges);
    uint32_t *writes = wg_alloc(body->register_count, sizeof *writes);
    for (const struct wg_ptx_instruction *at = body->instructions; at < end; at++) {
        size_t count;
        const struct wg_ptx_operand *results = wg_ptx_results(at, &count);
        for (size_t i = 0; i < count; i++)
            if (results[i].kind == WG_PTX_REGISTER)
                writes[results[i].index]++;
    }
    for (const struct wg_ptx_instruction *at = body->instructions; at < end; at++) {
        size_t count;
        const struct wg_ptx_operand *result = wg_ptx_results(at, &count);
        if (count == 1 && result->kind == WG_PTX_REGISTER && writes[result->index] == 1)
            ranges[result->index] = result_range(function, ranges, at);
    }
    free(writes);
    return ranges;
}
