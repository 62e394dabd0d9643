/* Turns each kind of operand into a register of the shape that a handler expects. */
#include "cpu/clock.h"
#include "cpu/lower/draft.h"

static wg_slot compute(struct wg_lowering *lowering, const char *spelling, enum wg_shape shape,
                       wg_slot a, wg_slot b)
{
    return wg_draft_compute(lowering, spelling, wg_lower_temporary(lowering, shape), a, b);
}

wg_slot wg_lower_plus(struct wg_lowering *lowering, enum wg_shape shape, wg_slot slot,
                      uint64_t addend)
{
    if (addend == 0)
        return slot;
    if (shape == WG_SHAPE_PREDICATE)
        return wg_lower_refuse_form(lowering);
    return compute(lowering, shape == WG_SHAPE_64 ? "add.u64" : "add.u32", shape, slot,
                   wg_bank_constant(lowering->banks, shape, addend));
}

wg_slot wg_lower_reshape(struct wg_lowering *lowering, wg_slot slot, enum wg_shape from,
                         enum wg_shape to)
{
    if (from == to)
        return slot;
    if (from == WG_SHAPE_PREDICATE || to == WG_SHAPE_PREDICATE)
        return wg_lower_refuse_form(lowering);
    return compute(lowering, to == WG_SHAPE_32 ? "cvt.u32.u64" : "cvt.u64.u32", to, slot,
                   WG_NO_SLOT);
}

wg_slot wg_lower_ask_engine(struct wg_lowering *lowering, wg_handler *handler, int64_t offset,
                            enum wg_shape shape)
{
    struct wg_draft draft = wg_draft_blank(lowering);
    draft.op.run = handler;
    draft.op.offset = offset;
    draft.op.out[0] = wg_lower_temporary(lowering, WG_SHAPE_64);
    draft.is_pure = true;
    wg_draft_add(lowering, draft);
    return wg_lower_reshape(lowering, draft.op.out[0], WG_SHAPE_64, shape);
}

static wg_slot special_register(struct wg_lowering *lowering, const char *name, enum wg_shape shape)
{
    wg_handler *clock = wg_clock_find(name);
    if (clock)
        return wg_lower_ask_engine(lowering, clock, 0, shape);
    const struct wg_special *special = wg_special_find(name);
    if (!special)
        return wg_lower_refuse(lowering, "the special register %s is not supported", name);
    enum wg_shape own_shape = special->scope == WG_OF_LAUNCH ? shape : WG_SHAPE_32;
    wg_slot slot =
        wg_bank_preset(lowering->banks, (struct wg_preset){.shape = own_shape, .special = special});
    return wg_lower_reshape(lowering, slot, own_shape, shape);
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
    if (wg_register_shape(lowering, operand) < shape)
        return wg_lower_refuse_form(lowering);
    wg_slot slot = wg_lower_reshape(lowering, operand->index * WG_BANK_COUNT,
                                    wg_register_shape(lowering, operand), shape);
    if (shape == WG_SHAPE_PREDICATE)
        return operand->is_negated ? compute(lowering, "not.pred", shape, slot, WG_NO_SLOT) : slot;
    return wg_lower_plus(lowering, shape, slot, (uint64_t)operand->offset);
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
        return wg_lower_plus(lowering, shape, special_register(lowering, operand->name, shape),
                             (uint64_t)operand->offset);
    case WG_PTX_INTEGER:
    case WG_PTX_SINGLE:
    case WG_PTX_DOUBLE:
        if (!wg_ptx_constant_bits(operand, type, &bits))
            break;
        if (lowering->instruction->form->opcode == WG_PTX_OP_ADD)
            bits = wg_lower_offset_from(lowering, &lowering->instruction->operands[1], bits);
        return wg_bank_constant(lowering->banks, shape, bits);
    case WG_PTX_VARIABLE:
        if (shape == WG_SHAPE_PREDICATE)
            break;
        return wg_lower_variable(lowering, operand->variable, operand->offset, shape);
    case WG_PTX_FUNCTION:
        return wg_bank_constant(
            lowering->banks, shape,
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
    if (wg_register_shape(lowering, operand) == shape)
        return slot;
    if (wg_register_shape(lowering, operand) != WG_SHAPE_64 || shape != WG_SHAPE_32 ||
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
    if (operand->kind == WG_PTX_INTEGER && !writes) { /* ptxas does not extend its sign */
        out[0] = wg_lower_source(lowering, operand, WG_PTX_B64);
        out[1] = wg_bank_constant(lowering->banks, WG_SHAPE_64, 0);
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
    bool fits = count == wg_element_count(operand) || operand->kind == WG_PTX_SINK;
    if (!fits || operand->is_address ||
        *filled + count * width > (writes ? WG_COUNT(slots->out) : WG_COUNT(slots->in))) {
        wg_lower_refuse_form(lowering);
        return;
    }
    for (size_t i = 0; i < count; i++, *filled += width) {
        const struct wg_ptx_operand *element = wg_element(operand, i);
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
