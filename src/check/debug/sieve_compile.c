/* Follows check/debug/evaluate.c, but with homes in place of one thread's values. */
#include "check/debug/arithmetic.h"
#include "check/debug/evaluate.h"
#include "check/debug/sieve_builder.h"
#include "check/debug/variables.h"

#include <stdlib.h>

struct compiler {
    struct wg_sieve_builder builder;
    const struct wg_view_frame *view;
};

typedef const struct wg_expression *node;
typedef struct wg_sieve_number number;

/* Like a value, it is read only when something needs it. */
struct operand {
    enum {
        LOADED,
        IN_MEMORY, /* `number` is the address of the whole */
        AT_HOME,   /* `home` is that of the whole */
    } kind;
    const struct wg_type *type;
    number number;
    struct wg_home home;
    uint64_t offset; /* in the whole */
};

static const number none;

/* Each of these gives false for what it cannot compile, and for what can only fail. */
static bool compile(struct compiler *compiler, node expression, struct operand *out);

static struct operand loaded(number value)
{
    return (struct operand){LOADED, value.type, .number = value};
}

static number constant(struct compiler *compiler, const char *type, uint64_t integer)
{
    return wg_sieve_constant(&compiler->builder, wg_value_integer(wg_type_builtin(type), integer));
}

static bool find_address(struct compiler *compiler, struct operand operand, number *out)
{
    struct wg_home home = operand.home;
    struct wg_sieve_step step = {WG_SIEVE_ADDRESS, .offset = home.offset,
                                 .variable = home.variable};
    const struct wg_type *wide = wg_type_builtin("size_t");
    if (operand.kind == IN_MEMORY)
        *out = (number){wide, operand.number.row};
    else if (operand.kind == AT_HOME && home.kind == WG_HOME_VARIABLE)
        *out = wg_sieve_emit(&compiler->builder, step, wide, none, none);
    else
        return false;
    return !operand.offset || wg_sieve_binary(&compiler->builder, '+', out,
                                              constant(compiler, "size_t", operand.offset));
}

static bool point_to(struct compiler *compiler, struct operand operand,
                     const struct wg_type *target, number *out)
{
    if (!find_address(compiler, operand, out))
        return false;
    out->type = wg_type_pointer(target);
    return true;
}

static bool is_within(uint64_t offset, uint64_t size, uint64_t whole_size)
{
    return offset <= whole_size && size <= whole_size - offset;
}

static bool plan_register(const struct wg_view_frame *view, uint32_t index, uint64_t size,
                          struct wg_sieve_step *step)
{
    enum wg_ptx_type type = view->symbols->ptx->body->register_types[index];
    unsigned bits = wg_ptx_type_bits(type);
    /* What is wider than its register is filled up with zeros. */
    step->size = (uint32_t)WG_MIN(size, (bits + 7) / 8);
    bool is_inside = is_within(step->offset, step->size, (bits + 7) / 8);
    step->action = type == WG_PTX_PRED ? WG_SIEVE_PREDICATE : WG_SIEVE_REGISTER;
    step->slot = view->frame->function->debug_map->registers[index];
    step->is_omitted = wg_debug_is_omitted(view->frame->function, step->slot);
    step->stride = bits > 32 ? sizeof(uint64_t) : sizeof(uint32_t);
    return is_inside;
}

static bool plan_variable(const struct wg_view_frame *view, const struct wg_ptx_variable *variable,
                          uint64_t size, struct wg_sieve_step *step)
{
    const struct wg_function *function = view->frame->function;
    const struct wg_extent *extent = wg_view_extent(view, variable);
    bool is_inside = is_within(step->offset, size, extent ? extent->size : variable->size);
    if (extent) {
        step->action = WG_SIEVE_LOCAL;
        step->offset += extent->offset;
        step->stride = function->lane_size;
    } else if (wg_ptx_is_parameter(function->ptx, variable)) {
        step->action = WG_SIEVE_PARAMETER;
        step->offset += wg_ptx_parameter_offset(function->ptx, variable->index);
    } else {
        return false;
    }
    return is_inside;
}

/* The step that reads a scalar at its home, if that needs no address. */
static bool plan_read(const struct wg_view_frame *view, struct operand operand,
                      struct wg_sieve_step *step)
{
    static const enum wg_sieve_action builtins[] = {
        [WG_HOME_THREAD_INDEX] = WG_SIEVE_THREAD_INDEX,
        [WG_HOME_BLOCK_INDEX] = WG_SIEVE_BLOCK_INDEX,
        [WG_HOME_BLOCK_EXTENT] = WG_SIEVE_BLOCK_EXTENT,
        [WG_HOME_GRID_EXTENT] = WG_SIEVE_GRID_EXTENT,
        [WG_HOME_LANE] = WG_SIEVE_LANE,
    };
    struct wg_home home = operand.home;
    *step = (struct wg_sieve_step){builtins[home.kind], .offset = home.offset + operand.offset};
    if (home.kind == WG_HOME_REGISTER)
        return plan_register(view, home.register_index, operand.type->size, step);
    return home.kind != WG_HOME_VARIABLE ||
           plan_variable(view, home.variable, operand.type->size, step);
}

static bool load(struct compiler *compiler, struct operand operand, number *out)
{
    const struct wg_type *type = operand.type;
    if (operand.kind == LOADED) {
        *out = operand.number;
        return true;
    }
    if (type->kind == WG_TYPE_ARRAY)
        return point_to(compiler, operand, type->target, out);
    if (!wg_type_is_scalar(type))
        return false;
    struct wg_sieve_step step;
    number address = none;
    if (operand.kind != AT_HOME || !plan_read(compiler->view, operand, &step)) {
        step = (struct wg_sieve_step){WG_SIEVE_MEMORY, .offset = operand.offset};
        operand.offset = 0;
        if (!find_address(compiler, operand, &address))
            return false;
    }
    *out = wg_sieve_read(&compiler->builder, step, type, address);
    return true;
}

static bool compile_number(struct compiler *compiler, node expression, number *out)
{
    struct operand operand;
    return compile(compiler, expression, &operand) && load(compiler, operand, out);
}

static bool dereference(number pointer, struct operand *out)
{
    if (pointer.type->kind != WG_TYPE_POINTER || pointer.type->target->kind == WG_TYPE_VOID)
        return false;
    *out = (struct operand){IN_MEMORY, pointer.type->target, .number = pointer};
    return true;
}

static bool place(struct compiler *compiler, struct wg_value value, struct operand *out);

static bool place_pointed(struct compiler *compiler, struct wg_value value, struct operand *out)
{
    struct wg_home home = value.home;
    number address;
    if (!place(compiler, *home.pointer, out) || !load(compiler, *out, &address))
        return false;
    *out = (struct operand){IN_MEMORY, value.type, address, .offset = home.offset};
    if (!home.window)
        return true;
    if (!find_address(compiler, *out, &address))
        return false;
    out->number =
        wg_sieve_emit(&compiler->builder, (struct wg_sieve_step){.action = WG_SIEVE_MAKE_GENERIC},
                      address.type, address, constant(compiler, "size_t", home.window));
    out->offset = 0;
    return true;
}

/* Turns what one thread has by a name into what each has. */
static bool place(struct compiler *compiler, struct wg_value value, struct operand *out)
{
    struct wg_error ignored;
    const struct wg_ptx_variable *variable = value.home.variable;
    if (value.kind == WG_VALUE_ABSENT || value.home.kind == WG_HOME_UNKNOWN)
        return false;
    if (value.home.kind == WG_HOME_POINTED)
        return place_pointed(compiler, value, out);
    if (value.home.kind == WG_HOME_CONSTANT) {
        if (wg_value_load(compiler->view, &ignored, &value) != WG_OK)
            return false;
        *out = loaded(wg_sieve_constant(&compiler->builder, value));
        return true;
    }
    *out = (struct operand){AT_HOME, value.type, .home = value.home};
    /* Its length is another in the next launch. */
    if (variable && variable->space == WG_PTX_SHARED && !variable->size &&
        value.type->kind == WG_TYPE_ARRAY)
        out->type = wg_type_array(value.type->target, 0);
    return true;
}

static bool find_name(struct compiler *compiler, const char *name, struct wg_value *out)
{
    struct wg_error ignored;
    return wg_variables_find(compiler->view, name, compiler->builder.arena, &ignored, out) == WG_OK;
}

static bool compile_constant(struct compiler *compiler, node expression, struct operand *out)
{
    struct wg_error ignored;
    struct wg_value value;
    if (wg_evaluate_number(compiler->view, expression, compiler->builder.arena, &ignored, &value) !=
        WG_OK)
        return false;
    *out = loaded(wg_sieve_constant(&compiler->builder, value));
    return true;
}

static bool compile_size(struct compiler *compiler, node size, struct operand *out)
{
    node operand = size->operands[0];
    struct wg_value named;
    if (!operand ||
        (operand->kind == WG_EXPRESSION_NAME && !find_name(compiler, operand->name, &named)))
        return compile_constant(compiler, size, out);
    if (!compile(compiler, operand, out) || !out->type->size)
        return false;
    wg_sieve_release(&compiler->builder, out->number);
    *out = loaded(constant(compiler, "size_t", out->type->size));
    return true;
}

static bool load_bit_field(struct compiler *compiler, const struct wg_member *member,
                           struct operand *field)
{
    struct wg_sieve_builder *builder = &compiler->builder;
    number bits;
    field->type = wg_type_number(WG_TYPE_UNSIGNED, member->type->size);
    if (!load(compiler, *field, &bits))
        return false;
    bits.type = wg_type_builtin(member->type->kind == WG_TYPE_SIGNED ? "long" : "size_t");
    unsigned unused = 64 - member->bit_size;
    if (!wg_sieve_binary(builder, WG_MARK('<', '<'), &bits,
                         constant(compiler, "int", unused - member->bit_shift)) ||
        !wg_sieve_binary(builder, WG_MARK('>', '>'), &bits, constant(compiler, "int", unused)))
        return false;
    *field = loaded((number){member->type, bits.row});
    return true;
}

static bool compile_name(struct compiler *compiler, const char *name, struct operand *out)
{
    struct wg_value value;
    return find_name(compiler, name, &value) && place(compiler, value, out) &&
           (!value.home.bit_field || load_bit_field(compiler, value.home.bit_field, out));
}

static bool compile_member(struct compiler *compiler, node expression, struct operand *out)
{
    number pointer;
    if (!compile(compiler, expression->operands[0], out))
        return false;
    if (out->type->kind == WG_TYPE_POINTER &&
        !(load(compiler, *out, &pointer) && dereference(pointer, out)))
        return false;
    struct wg_value base = {out->type, .kind = WG_VALUE_MEMORY};
    const struct wg_member *member = wg_value_seek_member(&base, expression->name);
    if (!member)
        return false;
    out->type = member->type;
    out->offset += base.address + member->offset;
    return !member->bit_size || load_bit_field(compiler, member, out);
}

static bool compile_cast(struct compiler *compiler, node cast, struct operand *out)
{
    const struct wg_type *type = wg_variables_find_type(compiler->view, cast->name);
    number value;
    for (uint64_t stars = cast->bits; type && stars; stars--)
        type = wg_type_pointer(type);
    if (!type || !wg_type_is_scalar(type) || !compile_number(compiler, cast->operands[0], &value))
        return false;
    *out = loaded(wg_sieve_convert(&compiler->builder, value, type));
    return true;
}

static bool compile_unary(struct compiler *compiler, node unary, struct operand *out)
{
    number value;
    if (!compile(compiler, unary->operands[0], out))
        return false;
    if (unary->mark == '*')
        return load(compiler, *out, &value) && dereference(value, out);
    if (unary->mark == '&' ? !point_to(compiler, *out, out->type, &value)
                           : !load(compiler, *out, &value) ||
                                 !wg_sieve_unary(&compiler->builder, unary->mark, &value))
        return false;
    *out = loaded(value);
    return true;
}

static bool take_element(struct compiler *compiler, number index, struct operand *whole)
{
    const struct wg_type *type = whole->type;
    const uint64_t *fixed = wg_type_is_real(index.type) ? NULL : index.row.constant;
    if (type->kind == WG_TYPE_ARRAY && fixed && *fixed < type->count) {
        whole->type = type->target;
        whole->offset += *fixed * type->target->size;
        return true;
    }
    number pointer;
    return load(compiler, *whole, &pointer) &&
           wg_sieve_binary(&compiler->builder, '+', &pointer, index) && dereference(pointer, whole);
}

/* It gives a number even if the expression cannot be compiled, since the type is known anyway. */
static number compile_truth(struct compiler *compiler, node expression)
{
    struct wg_sieve_builder *builder = &compiler->builder, before = *builder;
    number value;
    if (compile_number(compiler, expression, &value)) {
        value = wg_sieve_convert(builder, value, wg_type_builtin("bool"));
        if (!builder->is_overfull)
            return value;
    }
    builder->steps.count = before.steps.count;
    before.steps = builder->steps;
    *builder = before;
    WG_PUSH(&builder->steps, (struct wg_sieve_step){.action = WG_SIEVE_DOUBT});
    return constant(compiler, "bool", false);
}

static number compile_logic(struct compiler *compiler, node binary)
{
    struct wg_sieve_builder *builder = &compiler->builder;
    number left = compile_truth(compiler, binary->operands[0]);
    size_t branch = wg_sieve_branch(
        builder, binary->mark == WG_MARK('&', '&') ? WG_SIEVE_IF : WG_SIEVE_UNLESS, left);
    number right = compile_truth(compiler, binary->operands[1]);
    builder->steps.items[branch].skipped = builder->steps.count - branch - 1;
    return wg_sieve_join(builder, left, right);
}

static bool compile_binary(struct compiler *compiler, node binary, struct operand *out)
{
    if (binary->mark == WG_MARK('&', '&') || binary->mark == WG_MARK('|', '|')) {
        *out = loaded(compile_logic(compiler, binary));
        return true;
    }
    number left, right;
    if (!compile(compiler, binary->operands[0], out) ||
        !compile_number(compiler, binary->operands[1], &right))
        return false;
    if (binary->mark == '[')
        return take_element(compiler, right, out);
    if (!load(compiler, *out, &left) ||
        !wg_sieve_binary(&compiler->builder, binary->mark, &left, right))
        return false;
    *out = loaded(left);
    return true;
}

static bool compile_alternative(struct compiler *compiler, node expression, number *out)
{
    struct operand operand;
    return compile(compiler, expression, &operand) && wg_type_is_scalar(operand.type) &&
           load(compiler, operand, out);
}

static bool compile_choice(struct compiler *compiler, node choice, struct operand *out)
{
    struct wg_sieve_builder *builder = &compiler->builder;
    number truth = compile_truth(compiler, choice->operands[0]), first, second;
    wg_sieve_branch(builder, WG_SIEVE_IF, truth);
    wg_sieve_release(builder, truth);
    if (!compile_alternative(compiler, choice->operands[1], &first))
        return false;
    WG_PUSH(&builder->steps, (struct wg_sieve_step){.action = WG_SIEVE_ELSE});
    if (!compile_alternative(compiler, choice->operands[2], &second))
        return false;
    const struct wg_type *type = wg_number_choice_type(first.type, second.type);
    if (type) {
        first = wg_sieve_convert(builder, first, type);
        second = wg_sieve_convert(builder, second, type);
    }
    *out = loaded(wg_sieve_join(builder, first, second));
    return first.type->target == second.type->target;
}

static bool compile_node(struct compiler *compiler, node expression, struct operand *out)
{
    switch (expression->kind) {
    case WG_EXPRESSION_INTEGER:
    case WG_EXPRESSION_REAL:
        return compile_constant(compiler, expression, out);
    case WG_EXPRESSION_NAME:
        return compile_name(compiler, expression->name, out);
    case WG_EXPRESSION_MEMBER:
        return compile_member(compiler, expression, out);
    case WG_EXPRESSION_CAST:
        return compile_cast(compiler, expression, out);
    case WG_EXPRESSION_SIZE:
        return compile_size(compiler, expression, out);
    case WG_EXPRESSION_UNARY:
        return compile_unary(compiler, expression, out);
    case WG_EXPRESSION_BINARY:
        return compile_binary(compiler, expression, out);
    case WG_EXPRESSION_CHOICE:
        break;
    }
    return compile_choice(compiler, expression, out);
}

static bool compile(struct compiler *compiler, node expression, struct operand *out)
{
    number address;
    if (!compile_node(compiler, expression, out))
        return false;
    if (out->type->kind != WG_TYPE_REFERENCE)
        return true;
    if (!load(compiler, *out, &address))
        return false;
    *out = (struct operand){IN_MEMORY, address.type->target, .number = address};
    return true;
}

static enum wg_sieve_span span_of(const struct wg_sieve_step *step,
                                  const struct wg_function *function)
{
    switch (step->action) {
    case WG_SIEVE_REGISTER:
    case WG_SIEVE_PREDICATE:
        return wg_debug_is_steady(function, step->slot) ? WG_BY_THREAD : WG_BY_MOMENT;
    case WG_SIEVE_THREAD_INDEX:
    case WG_SIEVE_LANE:
        return WG_BY_THREAD;
    case WG_SIEVE_LOCAL:
    case WG_SIEVE_MEMORY:
    case WG_SIEVE_ADDRESS:
        return WG_BY_MOMENT;
    default:
        return WG_BY_BLOCK;
    }
}

static bool is_same_row(struct wg_sieve_row a, struct wg_sieve_row b)
{
    return a.constant && b.constant ? *a.constant == *b.constant
                                    : a.constant == b.constant && a.index == b.index;
}

static bool is_same_step(const struct wg_sieve_step *a, const struct wg_sieve_step *b)
{
    return a->action == b->action && a->out == b->out && is_same_row(a->a, b->a) &&
           is_same_row(a->b, b->b) && a->offset == b->offset && a->slot == b->slot &&
           a->is_omitted == b->is_omitted && a->size == b->size && a->stride == b->stride &&
           a->skipped == b->skipped && a->varies == b->varies && a->type == b->type &&
           a->variable == b->variable;
}

static bool is_same_sieve(const struct wg_sieve *a, const struct wg_sieve *b)
{
    bool is_same = a->step_count == b->step_count && is_same_row(a->result, b->result);
    for (size_t i = 0; is_same && i < a->step_count; i++)
        is_same = is_same_step(&a->steps[i], &b->steps[i]);
    return is_same;
}

const struct wg_sieve *wg_sieve_compile(const struct wg_view_frame *view,
                                        const struct wg_expression *condition,
                                        const struct wg_sieve *sibling, struct wg_arena *arena)
{
    struct compiler compiler = {{.arena = arena}, view};
    struct wg_sieve sieve = {wg_sieve_choose_runner(),
                             .result = compile_truth(&compiler, condition).row};
    sieve.step_count = compiler.builder.steps.count;
    for (size_t i = 0; i < sieve.step_count; i++) {
        struct wg_sieve_step *step = &compiler.builder.steps.items[i];
        step->varies = span_of(step, view->frame->function);
    }
    sieve.steps =
        wg_arena_copy(arena, compiler.builder.steps.items, sieve.step_count, sizeof *sieve.steps);
    free(compiler.builder.steps.items);
    if (sibling && is_same_sieve(&sieve, sibling))
        return sibling;
    static _Atomic uint32_t sieve_count;
    sieve.id = ++sieve_count;
    return wg_arena_copy(arena, &sieve, 1, sizeof sieve);
}
