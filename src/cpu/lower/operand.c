/* Turns each kind of operand into a register of the shape that a handler expects. */
#include "cpu/access.h"
#include "cpu/call.h"
#include "cpu/clock.h"
#include "cpu/lower/draft.h"

static wg_slot constant(struct wg_lowering *lowering, enum wg_shape shape, uint64_t value)
{
    return wg_bank_constant(lowering->banks, shape, value);
}

static wg_slot compute(struct wg_lowering *lowering, const char *spelling, enum wg_shape shape,
                       wg_slot a, wg_slot b)
{
    return wg_draft_compute(lowering, spelling, wg_lower_temporary(lowering, shape), a, b);
}

static wg_slot plus(struct wg_lowering *lowering, enum wg_shape shape, wg_slot slot,
                    uint64_t addend)
{
    if (addend == 0)
        return slot;
    return compute(lowering, shape == WG_SHAPE_64 ? "add.u64" : "add.u32", shape, slot,
                   constant(lowering, shape, addend));
}

static wg_slot reshape(struct wg_lowering *lowering, wg_slot slot, enum wg_shape from,
                       enum wg_shape to)
{
    if (from == to)
        return slot;
    if (from == WG_SHAPE_PREDICATE || to == WG_SHAPE_PREDICATE)
        return wg_lower_refuse_form(lowering);
    return compute(lowering, to == WG_SHAPE_32 ? "cvt.u32.u64" : "cvt.u64.u32", to, slot,
                   WG_NO_SLOT);
}

/* A 64-bit value that a handler of the engine's own works out as the kernel runs. */
static wg_slot ask_engine(struct wg_lowering *lowering, wg_handler *handler, int64_t offset,
                          enum wg_shape shape)
{
    struct wg_draft draft = wg_draft_blank(lowering);
    draft.op.run = handler;
    draft.op.offset = offset;
    draft.op.out[0] = wg_lower_temporary(lowering, WG_SHAPE_64);
    draft.is_pure = true;
    wg_draft_add(lowering, draft);
    return reshape(lowering, draft.op.out[0], WG_SHAPE_64, shape);
}

static wg_slot special_register(struct wg_lowering *lowering, const char *name, enum wg_shape shape)
{
    wg_handler *clock = wg_clock_find(name);
    if (clock)
        return ask_engine(lowering, clock, 0, shape);
    const struct wg_special *special = wg_special_find(name);
    if (!special)
        return wg_lower_refuse(lowering, "the special register %s is not supported", name);
    enum wg_shape own_shape = special->scope == WG_OF_LAUNCH ? shape : WG_SHAPE_32;
    wg_slot slot =
        wg_bank_preset(lowering->banks, (struct wg_preset){.shape = own_shape, .special = special});
    return reshape(lowering, slot, own_shape, shape);
}

const struct wg_extent *wg_lower_extent(const struct wg_lowering *lowering,
                                        const struct wg_ptx_variable *variable)
{
    const struct wg_function *function = lowering->function;
    if (wg_ptx_is_parameter(function->ptx, variable))
        return function->ptx->is_kernel ? NULL : &function->parameters[variable->index];
    bool is_in_body = variable->index < lowering->body->variable_count &&
                      variable == lowering->body->variables[variable->index];
    bool is_in_frame = variable->space == WG_PTX_LOCAL || variable->space == WG_PTX_PARAM;
    return is_in_body && is_in_frame ? &lowering->variables[variable->index] : NULL;
}

static wg_slot shared_address(struct wg_lowering *lowering, const struct wg_ptx_variable *variable,
                              int64_t offset, enum wg_shape shape)
{
    const struct wg_shared_layout *layout = &lowering->kernel->shared;
    uint64_t address = wg_shared_address(layout, variable) + (uint64_t)offset;
    if (!layout->is_distributed)
        return constant(lowering, shape, address);
    struct wg_preset base = {.shape = shape, .special = &wg_special_shared_base};
    return plus(lowering, shape, wg_bank_preset(lowering->banks, base), address);
}

/* In the variable's own space. */
static wg_slot variable_address(struct wg_lowering *lowering,
                                const struct wg_ptx_variable *variable, int64_t offset,
                                enum wg_shape shape)
{
    const struct wg_module *module = lowering->kernel->module;
    const struct wg_extent *extent = wg_lower_extent(lowering, variable);
    const struct wg_locals *locals = &lowering->function->locals;
    if (extent)
        return ask_engine(lowering, wg_run_frame_address,
                          (int64_t)(wg_local_address_of(locals, extent->offset) + (uint64_t)offset),
                          shape);
    if (variable->space == WG_PTX_SHARED)
        return shared_address(lowering, variable, offset, shape);
    if (shape != WG_SHAPE_64)
        return wg_lower_refuse(lowering, "32-bit pointers to %s are not supported", variable->name);

    const struct wg_ptx_function *function = lowering->function->ptx;
    if (wg_ptx_is_parameter(function, variable))
        return constant(lowering, shape,
                        wg_window_base(WG_WINDOW_PARAM) +
                            wg_ptx_parameter_offset(function, variable->index) + (uint64_t)offset);
    bool is_in_module = variable == wg_ptx_find_variable(module->ptx, wg_view_of(variable->name));
    if (!is_in_module || !module->variables[variable->index])
        return wg_lower_refuse(lowering,
                               "the variable %s is not defined at the top of this PTX module",
                               variable->name);
    return constant(lowering, shape,
                    module->variables[variable->index]->address + (uint64_t)offset);
}

static enum wg_shape register_shape(const struct wg_lowering *lowering,
                                    const struct wg_ptx_operand *operand)
{
    return lowering->registers.items[operand->index];
}

static bool has_halves(const struct wg_lowering *lowering, const struct wg_ptx_operand *operand)
{
    return operand->kind == WG_PTX_REGISTER &&
           lowering->body->register_types[operand->index] == WG_PTX_B128;
}

static wg_slot source_register(struct wg_lowering *lowering, const struct wg_ptx_operand *operand,
                               enum wg_shape shape)
{
    /* A register may be wider than the instruction's type, but not narrower. */
    if (register_shape(lowering, operand) < shape)
        return wg_lower_refuse_form(lowering);
    wg_slot slot =
        reshape(lowering, operand->index * WG_BANK_COUNT, register_shape(lowering, operand), shape);
    if (shape == WG_SHAPE_PREDICATE)
        return operand->is_negated ? compute(lowering, "not.pred", shape, slot, WG_NO_SLOT) : slot;
    return plus(lowering, shape, slot, (uint64_t)operand->offset);
}

/* What is added to the depot's base must lead to an object's address, not to its storage. */
static uint64_t offset_from(const struct wg_lowering *lowering, const struct wg_ptx_operand *base,
                            uint64_t offset)
{
    bool is_depot = lowering->depot.starts.count && wg_ptx_is_depot_base(&lowering->depot, base);
    return is_depot ? wg_local_address_of(&lowering->function->locals, offset) : offset;
}

wg_slot wg_lower_source(struct wg_lowering *lowering, const struct wg_ptx_operand *operand,
                        enum wg_ptx_type type)
{
    enum wg_shape shape = wg_shape_of(type);
    uint64_t bits;
    switch (operand->kind) {
    case WG_PTX_REGISTER:
        return source_register(lowering, operand, shape);
    case WG_PTX_SPECIAL:
        return special_register(lowering, operand->name, shape);
    case WG_PTX_INTEGER:
    case WG_PTX_SINGLE:
    case WG_PTX_DOUBLE:
        if (!wg_ptx_constant_bits(operand, type, &bits))
            break;
        if (lowering->instruction->form->opcode == WG_PTX_OP_ADD)
            bits = offset_from(lowering, &lowering->instruction->operands[1], bits);
        return constant(lowering, shape, operand->is_negated ? !bits : bits);
    case WG_PTX_VARIABLE:
        if (shape == WG_SHAPE_PREDICATE)
            break;
        return variable_address(lowering, operand->variable, operand->offset, shape);
    case WG_PTX_FUNCTION:
        return constant(lowering, shape,
                        wg_module_function_address(lowering->kernel->module, operand->function));
    default:
        break;
    }
    return wg_lower_refuse_form(lowering);
}

wg_slot wg_lower_result(struct wg_lowering *lowering, const struct wg_ptx_operand *operand,
                        enum wg_ptx_type type)
{
    enum wg_shape shape = wg_shape_of(type);
    if (operand->kind == WG_PTX_SINK)
        return wg_lower_temporary(lowering, shape);
    if (operand->kind != WG_PTX_REGISTER || operand->is_address || has_halves(lowering, operand))
        return wg_lower_refuse_form(lowering);

    wg_slot slot = operand->index * WG_BANK_COUNT;
    if (register_shape(lowering, operand) == shape)
        return slot;
    if (register_shape(lowering, operand) != WG_SHAPE_64 || shape != WG_SHAPE_32 ||
        lowering->widening_count == WG_COUNT(lowering->widenings))
        return wg_lower_refuse_form(lowering);
    struct wg_widening *widening = &lowering->widenings[lowering->widening_count++];
    *widening = (struct wg_widening){slot, wg_lower_temporary(lowering, shape),
                                     wg_ptx_type_class(type) == WG_PTX_SIGNED};
    return widening->from;
}

static void lower_halves(struct wg_lowering *lowering, const struct wg_ptx_operand *operand,
                         bool writes, wg_slot out[2])
{
    if (has_halves(lowering, operand)) {
        out[0] = operand->index * WG_BANK_COUNT;
        out[1] = lowering->high_halves[operand->index];
        return;
    }
    for (size_t i = 0; i < 2; i++)
        out[i] = writes && operand->kind == WG_PTX_SINK ? wg_lower_temporary(lowering, WG_SHAPE_64)
                                                        : wg_lower_refuse_form(lowering);
}

static void append_elements(struct wg_lowering *lowering, const struct wg_ptx_operand *operand,
                            size_t count, enum wg_ptx_type type, bool writes,
                            struct wg_slots *slots)
{
    wg_slot *list = writes ? slots->out : slots->in;
    size_t *filled = writes ? &slots->out_count : &slots->in_count;
    size_t width = type == WG_PTX_B128 ? 2 : 1;
    if (count != wg_element_count(operand) || operand->is_address ||
        *filled + count * width > (writes ? WG_COUNT(slots->out) : WG_COUNT(slots->in))) {
        wg_lower_refuse_form(lowering);
        return;
    }
    const struct wg_ptx_operand *element =
        operand->kind == WG_PTX_VECTOR ? operand->elements : operand;
    for (size_t i = 0; i < count; i++, element++, *filled += width) {
        if (width == 2)
            lower_halves(lowering, element, writes, &list[*filled]);
        else
            list[*filled] = (writes ? wg_lower_result : wg_lower_source)(lowering, element, type);
    }
}

void wg_lower_sources(struct wg_lowering *lowering, const struct wg_ptx_operand *operand,
                      size_t count, enum wg_ptx_type type, struct wg_slots *slots)
{
    append_elements(lowering, operand, count, type, false, slots);
}

void wg_lower_results(struct wg_lowering *lowering, const struct wg_ptx_operand *operand,
                      size_t count, enum wg_ptx_type type, struct wg_slots *slots)
{
    append_elements(lowering, operand, count, type, true, slots);
}

/* A device function's parameters are in its frame; a kernel's have generic addresses. */
static enum wg_ptx_space true_space(const struct wg_lowering *lowering, enum wg_ptx_space space)
{
    if (space != WG_PTX_PARAM)
        return space;
    return lowering->function->ptx->is_kernel ? WG_PTX_GENERIC : WG_PTX_LOCAL;
}

uint64_t wg_lower_space_base(const struct wg_lowering *lowering, enum wg_ptx_space space)
{
    space = true_space(lowering, space);
    if (space == WG_PTX_SHARED || space == WG_PTX_LOCAL)
        return wg_window_base(space == WG_PTX_SHARED ? WG_WINDOW_SHARED : WG_WINDOW_LOCAL);
    return 0;
}

void wg_lower_address(struct wg_lowering *lowering, const struct wg_ptx_operand *operand,
                      enum wg_ptx_space space, struct wg_op *op)
{
    bool is_register = operand->kind == WG_PTX_REGISTER;
    /* A variable's name tells its space, also to a generic access. */
    space =
        true_space(lowering, operand->kind == WG_PTX_VARIABLE ? operand->variable->space : space);
    op->access.space = space;
    op->access.is_narrow =
        is_register ? register_shape(lowering, operand) == WG_SHAPE_32 : space == WG_PTX_SHARED;
    if (op->access.is_narrow && space != WG_PTX_SHARED && space != WG_PTX_LOCAL)
        wg_lower_refuse(lowering,
                        "32-bit pointers are not supported, except to shared and local memory");

    struct wg_ptx_operand base = *operand;
    base.offset = 0;
    op->in[0] = wg_lower_source(lowering, &base, op->access.is_narrow ? WG_PTX_U32 : WG_PTX_U64);
    op->offset = (int64_t)offset_from(lowering, operand, (uint64_t)operand->offset);
}

wg_slot wg_lower_generic_address(struct wg_lowering *lowering, const struct wg_ptx_operand *operand,
                                 enum wg_ptx_space space)
{
    struct wg_op op = {0};
    wg_lower_address(lowering, operand, space, &op);
    uint64_t base = wg_lower_space_base(lowering, op.access.space);
    if (!op.access.is_narrow)
        return plus(lowering, WG_SHAPE_64, op.in[0], base + (uint64_t)op.offset);
    wg_slot narrow = plus(lowering, WG_SHAPE_32, op.in[0], (uint64_t)op.offset);
    return plus(lowering, WG_SHAPE_64, reshape(lowering, narrow, WG_SHAPE_32, WG_SHAPE_64), base);
}
