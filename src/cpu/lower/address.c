/* Where variables lie, and the addresses of accesses in each state space. */
#include "cpu/access.h"
#include "cpu/call.h"
#include "cpu/lower/draft.h"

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
        return wg_bank_constant(lowering->banks, shape, address);
    struct wg_preset base = {.shape = shape, .special = &wg_special_shared_base};
    return wg_lower_plus(lowering, shape, wg_bank_preset(lowering->banks, base), address);
}

wg_slot wg_lower_variable(struct wg_lowering *lowering, const struct wg_ptx_variable *variable,
                          int64_t offset, enum wg_shape shape)
{
    const struct wg_module *module = lowering->kernel->module;
    const struct wg_extent *extent = wg_lower_extent(lowering, variable);
    const struct wg_locals *locals = &lowering->function->locals;
    if (extent)
        return wg_lower_ask_engine(
            lowering, wg_run_frame_address,
            (int64_t)(wg_local_address_of(locals, extent->offset) + (uint64_t)offset), shape);
    if (variable->space == WG_PTX_SHARED)
        return shared_address(lowering, variable, offset, shape);
    if (variable->is_in_body)
        return wg_lower_refuse(lowering, "a .%s variable inside a function is not supported: %s",
                               wg_ptx_space_text(variable->space), variable->name);
    if (shape != WG_SHAPE_64)
        return wg_lower_refuse(lowering, "32-bit pointers to %s are not supported", variable->name);

    const struct wg_ptx_function *function = lowering->function->ptx;
    if (wg_ptx_is_parameter(function, variable))
        return wg_bank_constant(lowering->banks, shape,
                                wg_window_base(WG_WINDOW_PARAM) +
                                    wg_ptx_parameter_offset(function, variable->index) +
                                    (uint64_t)offset);
    bool is_in_module = variable == wg_ptx_find_variable(module->ptx, wg_view_of(variable->name));
    if (!is_in_module || !module->variables[variable->index])
        return wg_lower_refuse(lowering,
                               "the variable %s is not defined at the top of this PTX module",
                               variable->name);
    return wg_bank_constant(lowering->banks, shape,
                            module->variables[variable->index]->address + (uint64_t)offset);
}

uint64_t wg_lower_offset_from(const struct wg_lowering *lowering, const struct wg_ptx_operand *base,
                              uint64_t offset)
{
    bool is_depot = lowering->depot.starts.count && wg_ptx_is_depot_base(&lowering->depot, base);
    return is_depot ? wg_local_address_of(&lowering->function->locals, offset) : offset;
}

/*
 * A device function's parameters are in its frame. A kernel's have generic addresses, and they are
 * what cvta.param and .param::entry mean in any function.
 */
static enum wg_ptx_space true_space(const struct wg_lowering *lowering, enum wg_ptx_space space)
{
    const struct wg_ptx_form *form = lowering->instruction->form;
    if (space != WG_PTX_PARAM)
        return space;
    bool is_of_kernel = lowering->function->ptx->is_kernel || form->opcode == WG_PTX_OP_CVTA ||
                        wg_ptx_has(form, "param::entry");
    return is_of_kernel ? WG_PTX_GENERIC : WG_PTX_LOCAL;
}

/* What makes an address of that space a generic one when it is added. */
static uint64_t space_base(const struct wg_lowering *lowering, enum wg_ptx_space space)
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
        is_register ? wg_register_shape(lowering, operand) == WG_SHAPE_32 : space == WG_PTX_SHARED;
    if (op->access.is_narrow && space != WG_PTX_SHARED && space != WG_PTX_LOCAL)
        wg_lower_refuse(lowering,
                        "32-bit pointers are not supported, except to shared and local memory");
    /* The gaps between shared variables take more bits than that. */
    if (is_register && wg_ptx_type_bits(lowering->body->register_types[operand->index]) < 32)
        wg_lower_refuse(lowering, "16-bit pointers are not supported");

    struct wg_ptx_operand base = *operand;
    base.offset = 0;
    op->in[0] = wg_lower_source(lowering, &base, op->access.is_narrow ? WG_PTX_U32 : WG_PTX_U64);
    op->offset = (int64_t)wg_lower_offset_from(lowering, operand, (uint64_t)operand->offset);
}

wg_slot wg_lower_generic_address(struct wg_lowering *lowering, const struct wg_ptx_operand *operand,
                                 enum wg_ptx_space space)
{
    struct wg_op op = {0};
    wg_lower_address(lowering, operand, space, &op);
    uint64_t base = space_base(lowering, op.access.space);
    /* As on a GPU, only 32 bits of a shared address count, so a generic one does as well. */
    if (!op.access.is_narrow && op.access.space == WG_PTX_SHARED)
        op.in[0] = wg_lower_reshape(lowering, op.in[0], WG_SHAPE_64, WG_SHAPE_32);
    else if (!op.access.is_narrow)
        return wg_lower_plus(lowering, WG_SHAPE_64, op.in[0], base + (uint64_t)op.offset);
    wg_slot narrow = wg_lower_plus(lowering, WG_SHAPE_32, op.in[0], (uint64_t)op.offset);
    return wg_lower_plus(lowering, WG_SHAPE_64,
                         wg_lower_reshape(lowering, narrow, WG_SHAPE_32, WG_SHAPE_64), base);
}

wg_lowerer wg_lower_cvta;

void wg_lower_cvta(struct wg_lowering *lowering)
{
    const struct wg_ptx_form *form = lowering->instruction->form;
    const struct wg_ptx_operand *operands = lowering->instruction->operands;
    if (lowering->instruction->operand_count != 2) {
        wg_lower_refuse_form(lowering);
        return;
    }
    if (form->type != WG_PTX_U64)
        wg_lower_refuse(lowering, "32-bit generic pointers are not supported");
    wg_slot from = wg_lower_source(lowering, &operands[1], WG_PTX_U64);
    wg_slot to = wg_lower_result(lowering, &operands[0], WG_PTX_U64);
    uint64_t base = space_base(lowering, form->space);
    if (base == 0)
        wg_draft_move(lowering, WG_SHAPE_64, to, from);
    else
        wg_draft_compute(
            lowering, "add.u64", to, from,
            wg_bank_constant(lowering->banks, WG_SHAPE_64, wg_ptx_has(form, "to") ? -base : base));
}
