#include "cpu/access.h"
#include "cpu/count/plant.h"
#include "cpu/halt.h"
#include "cpu/lower/draft.h"
#include "cpu/lower/fuse.h"
#include "cpu/lower/uses.h"
#include "cpu/native/code.h"
#include "cpu/pace.h"
#include "device/print_sites.h"

#include <stdlib.h>

static struct wg_extent place(const struct wg_lowering *lowering, uint64_t *end,
                              const struct wg_ptx_variable *variable)
{
    uint64_t offset = wg_align_up(*end, variable->alignment);
    bool is_unsized = variable->space == WG_PTX_PARAM && !variable->size;
    uint64_t size = is_unsized ? lowering->largest_argument : variable->size;
    *end = offset + size;
    return (struct wg_extent){(uint32_t)offset, (uint32_t)size};
}

static void place_variables(struct wg_lowering *lowering, enum wg_ptx_space space, uint64_t *end)
{
    for (size_t i = 0; i < lowering->body->variable_count; i++)
        if (lowering->body->variables[i]->space == space)
            lowering->variables[i] = place(lowering, end, lowering->body->variables[i]);
}

static bool takes_parameter_address(const struct wg_ptx_body *body)
{
    for (size_t i = 0; i < body->instruction_count; i++) {
        const struct wg_ptx_instruction *instruction = &body->instructions[i];
        for (const struct wg_ptx_operand *operand = instruction->operands;
             operand < instruction->operands + instruction->operand_count; operand++)
            if (operand->kind == WG_PTX_VARIABLE && operand->variable->space == WG_PTX_PARAM &&
                !operand->is_address)
                return true;
    }
    return false;
}

static enum wg_status lay_out_frame(struct wg_lowering *lowering, struct wg_error *err)
{
    struct wg_function *function = lowering->function;
    const struct wg_ptx_function *ptx = function->ptx;
    uint64_t end = 0;
    place_variables(lowering, WG_PTX_LOCAL, &end);
    function->local_size = (uint32_t)end;
    if (!ptx->is_kernel) {
        struct wg_extent *parameters =
            wg_arena_alloc(&lowering->kernel->arena, ptx->parameter_count, sizeof *parameters);
        for (size_t i = 0; i < ptx->parameter_count; i++)
            parameters[i] = place(lowering, &end, &ptx->parameters[i]);
        function->parameters = parameters;
        if (takes_parameter_address(lowering->body))
            function->local_size = (uint32_t)end;
    }
    place_variables(lowering, WG_PTX_PARAM, &end);
    if (end > WG_MOST_LANE_SIZE)
        return wg_fail(err, WG_UNSUPPORTED, "%s has more local memory than any GPU gives a thread",
                       ptx->name);
    function->lane_size = (uint32_t)wg_align_up(end, 16);
    wg_ptx_find_depot(lowering->body, &lowering->depot);
    function->locals = wg_locals_lay_out(&lowering->kernel->arena, lowering->depot.starts.items,
                                         lowering->depot.starts.count, function->local_size);
    return WG_OK;
}

static bool is_plain_branch(const struct wg_ptx_instruction *instruction)
{
    return instruction->form->opcode == WG_PTX_OP_BRA;
}

/* Lanes meet again after a branch, a guarded instruction and a call. */
static bool *find_meeting_places(const struct wg_ptx_body *body, const uint32_t *joins)
{
    bool *is_join = wg_alloc(body->instruction_count + 1, sizeof *is_join);
    for (size_t i = 0; i < body->instruction_count; i++) {
        const struct wg_ptx_instruction *instruction = &body->instructions[i];
        if (joins[i] != WG_PTX_NOWHERE)
            is_join[joins[i]] = true;
        is_join[i + 1] |= (instruction->guard && !is_plain_branch(instruction)) ||
                          instruction->form->opcode == WG_PTX_OP_CALL;
    }
    return is_join;
}

static void add_op(struct wg_lowering *lowering, wg_handler *handler, const void *detail)
{
    struct wg_draft draft = wg_draft_blank(lowering);
    draft.op.run = handler;
    draft.op.detail = detail;
    wg_draft_add(lowering, draft);
}

static void add_turning_point(struct wg_lowering *lowering, uint32_t mode)
{
    struct wg_draft draft = wg_draft_blank(lowering);
    draft.op.run = wg_run_turning_point;
    draft.op.mode = mode;
    wg_draft_add(lowering, draft);
}

static void lower_unguarded(struct wg_lowering *lowering, uint32_t join)
{
    const struct wg_ptx_form *form = lowering->instruction->form;
    if (form->refusal)
        wg_lower_refuse(lowering, "%s", form->refusal);
    else if (form->opcode == WG_PTX_UNKNOWN)
        wg_lower_refuse(lowering, "the PTX instruction %s is not supported", form->spelling);
    else if (form->opcode == WG_PTX_OP_CALL)
        wg_lower_call(lowering);
    else if (wg_ptx_opcode_row(form->opcode)->effect == WG_PTX_JUMPS)
        wg_lower_jump(lowering, join);
    else
        wg_lowerer_of(form->opcode)(lowering);
    for (size_t i = 0; i < lowering->widening_count; i++) {
        const struct wg_widening *widening = &lowering->widenings[i];
        wg_draft_compute(lowering, widening->is_signed ? "cvt.s64.s32" : "cvt.u64.u32",
                         widening->to, widening->from, WG_NO_SLOT);
    }
}

/* A guard is a branch round the instruction, so that no handler needs to know of guards. */
static void lower_guarded(struct wg_lowering *lowering, uint32_t index, uint32_t join)
{
    const struct wg_ptx_instruction *instruction = lowering->instruction;
    size_t start = lowering->drafts.count;
    lowering->refusal = NULL;
    lowering->widening_count = 0;
    if (instruction->guard && !is_plain_branch(instruction))
        wg_lower_branch(lowering, instruction->guard, true, index + 1, index + 1);
    if (!lowering->refusal) {
        start = lowering->drafts.count;
        lower_unguarded(lowering, join);
    }
    if (lowering->refusal) {
        lowering->drafts.count = start;
        add_op(lowering, wg_run_refusal, lowering->refusal);
    }
}

static void declare_registers(struct wg_lowering *lowering)
{
    const struct wg_ptx_body *body = lowering->body;
    for (size_t i = 0; i < body->register_count; i++)
        wg_lower_temporary(lowering, wg_shape_of(body->register_types[i]));
    for (size_t i = 0; i < body->register_count; i++)
        if (body->register_types[i] == WG_PTX_B128)
            lowering->high_halves[i] = wg_lower_temporary(lowering, WG_SHAPE_64);
}

static void draft_body(struct wg_lowering *lowering)
{
    static const struct wg_ptx_form ret = {.spelling = "ret", .opcode = WG_PTX_OP_RET};
    const struct wg_ptx_body *body = lowering->body;
    uint32_t *joins = wg_ptx_find_joins(body);
    bool *is_join = find_meeting_places(body, joins);
    uint8_t *turning_points = wg_find_turning_points(body);
    struct wg_planter planter =
        lowering->kernel->tally ? wg_planter_for(body, is_join) : (struct wg_planter){0};
    struct wg_ptx_instruction last = {.form = &ret, .line = lowering->function->ptx->last_line};

    declare_registers(lowering);
    for (uint32_t i = 0; i <= body->instruction_count; i++) {
        bool is_written = i < body->instruction_count;
        lowering->instruction =
            is_written ? &body->instructions[i]
                       : wg_arena_copy(&lowering->kernel->arena, &last, 1, sizeof last);
        lowering->first_draft[i] = (uint32_t)lowering->drafts.count;
        if (is_join[i])
            add_op(lowering, wg_run_join, NULL);
        if (turning_points[i])
            add_turning_point(lowering, turning_points[i]);
        if (lowering->kernel->tally && is_written)
            wg_plant_before(lowering, &planter, i);
        lower_guarded(lowering, i, is_written ? joins[i] : WG_PTX_NOWHERE);
        if (lowering->kernel->tally && is_written)
            wg_plant_after(lowering, &planter, i);
    }
    free(planter.starts_stretch);
    free(turning_points);
    free(is_join);
    free(joins);
}

static enum wg_status lower_function(struct wg_lowering lowering, const struct wg_ptx_function *ptx,
                                     struct wg_error *err)
{
    lowering.function = wg_arena_alloc(&lowering.kernel->arena, 1, sizeof *lowering.function);
    lowering.function->ptx = ptx;
    lowering.kernel->functions[ptx->index] = lowering.function;
    lowering.body = ptx->body;
    lowering.variables = wg_alloc(ptx->body->variable_count, sizeof *lowering.variables);
    lowering.high_halves = wg_alloc(ptx->body->register_count, sizeof *lowering.high_halves);
    lowering.first_draft = wg_alloc(ptx->body->instruction_count + 1, sizeof *lowering.first_draft);

    enum wg_status status = lay_out_frame(&lowering, err);
    if (status == WG_OK) {
        draft_body(&lowering);
        wg_lower_simplify(&lowering);
        wg_lower_fuse(&lowering);
        struct wg_uses *uses = wg_find_uses(&lowering);
        size_t slots_size = lowering.registers.count * sizeof *lowering.slots;
        lowering.slots = memset(wg_alloc(slots_size, 1), 0xff, slots_size);
        if (lowering.kernel->is_optimised)
            wg_lower_optimise(&lowering, uses);
        wg_lower_allocate(&lowering);
        wg_lower_link(&lowering, uses);
        if (lowering.kernel->hooks)
            wg_lower_debug_map(&lowering);
        free(uses);
    }
    wg_print_sites_destroy(lowering.print_sites);
    free(lowering.variables);
    free(lowering.depot.starts.items);
    free(lowering.high_halves);
    free(lowering.slots);
    free(lowering.first_draft);
    free(lowering.registers.items);
    free(lowering.drafts.items);
    return status;
}

static uint64_t largest_argument(struct wg_ptx_function *const *functions, size_t count)
{
    uint64_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        const struct wg_ptx_body *body = functions[i]->body;
        for (size_t k = 0; k < body->variable_count; k++)
            if (body->variables[k]->space == WG_PTX_PARAM)
                largest = WG_MAX(largest, body->variables[k]->size);
    }
    return largest;
}

enum wg_status wg_lower(struct wg_kernel *kernel, struct wg_isa isa,
                        struct wg_ptx_function *const *functions, size_t count,
                        struct wg_error *err)
{
    struct wg_banks banks = {.kernel = kernel};
    if (kernel->is_optimised && isa.native_vector_size)
        kernel->code = wg_code_create(isa.native_vector_size, kernel->hooks);
    struct wg_lowering blank = {.kernel = kernel,
                                .isa = isa,
                                .banks = &banks,
                                .largest_argument = largest_argument(functions, count)};
    enum wg_status status = WG_OK;
    for (size_t i = 0; i < count && status == WG_OK; i++)
        status = lower_function(blank, functions[i], err);
    wg_banks_finish(&banks);
    if (kernel->code)
        wg_code_install(kernel->code);
    return status;
}
