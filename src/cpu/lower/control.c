/* Lowers branches and calls. */
#include "cpu/library/library.h"
#include "cpu/lower/draft.h"
#include "device/print_sites.h"

void wg_lower_branch(struct wg_lowering *lowering, const struct wg_ptx_operand *guard,
                     bool is_inverted, uint32_t target, uint32_t join)
{
    static const struct wg_ptx_form branch = {.spelling = "bra", .opcode = WG_PTX_OP_BRA};
    struct wg_draft draft = wg_draft_blank(lowering);
    draft.target = target;
    draft.join = join;
    if (guard) {
        /* It branches if in[0] is true, or if in[1] is false. */
        struct wg_ptx_operand predicate = *guard;
        predicate.is_negated = false;
        draft.op.in[guard->is_negated != is_inverted] =
            wg_lower_source(lowering, &predicate, WG_PTX_PRED);
    }
    wg_draft_select(lowering, &branch, draft);
}

void wg_lower_jump(struct wg_lowering *lowering, uint32_t join)
{
    const struct wg_ptx_instruction *instruction = lowering->instruction;
    size_t count;
    const struct wg_ptx_operand *targets = wg_ptx_jump_targets(instruction, &count);
    if (instruction->form->opcode == WG_PTX_OP_BRA && instruction->operand_count == 1 &&
        count == 1) {
        wg_lower_branch(lowering, instruction->guard, false, targets->index, join);
        return;
    }
    if (instruction->form->opcode != WG_PTX_OP_BRX || instruction->operand_count != 2 ||
        count == 0) {
        wg_lower_refuse_form(lowering);
        return;
    }
    /* Its table is the plain branches that follow it. */
    struct wg_draft draft = wg_draft_blank(lowering);
    draft.join = join;
    draft.op.in[0] = wg_lower_source(lowering, instruction->operands, WG_PTX_U32);
    draft.op.offset = (int64_t)count;
    wg_draft_select(lowering, instruction->form, draft);
    for (size_t i = 0; i < count; i++)
        wg_lower_branch(lowering, NULL, false, targets[i].index, WG_PTX_NOWHERE);
}

static void add_arguments(struct wg_lowering *lowering, const struct wg_ptx_operand *list,
                          struct wg_extent *out)
{
    for (uint32_t i = 0; i < list->count; i++) {
        const struct wg_ptx_operand *argument = &list->elements[i];
        const struct wg_extent *extent = argument->kind == WG_PTX_VARIABLE
                                             ? wg_lower_extent(lowering, argument->variable)
                                             : NULL;
        if (extent)
            out[i] = *extent;
        else
            wg_lower_refuse_form(lowering);
    }
}

static void lower_library_call(struct wg_lowering *lowering, struct wg_call *call,
                               struct wg_draft draft)
{
    wg_handler *of_runtime = wg_library_bind_runtime(call);
    lowering->kernel->calls_runtime |= of_runtime != NULL;
    draft.op.run = of_runtime ? of_runtime : wg_library_find(call);
    if (!draft.op.run)
        wg_lower_refuse(
            lowering, "the device function %s is not supported: this PTX module does not define it",
            call->callee->name);
    if (strcmp(call->callee->name, "vprintf") == 0) {
        wg_print_sites_describe(&lowering->print_sites, lowering->body, lowering->instruction,
                                &lowering->kernel->arena, &call->print);
        lowering->kernel->prints = true;
    }
    wg_draft_add(lowering, draft);
}

void wg_lower_call(struct wg_lowering *lowering)
{
    const struct wg_ptx_instruction *instruction = lowering->instruction;
    struct wg_ptx_call parts = wg_ptx_call_of(instruction);
    const struct wg_ptx_operand *results = parts.results, *callee = parts.callee,
                                *arguments = parts.arguments;

    struct wg_arena *arena = &lowering->kernel->arena;
    struct wg_extent *extents =
        wg_arena_alloc(arena, results->count + arguments->count, sizeof *extents);
    add_arguments(lowering, results, extents);
    add_arguments(lowering, arguments, extents + results->count);
    struct wg_call *call = wg_arena_alloc(arena, 1, sizeof *call);
    *call = (struct wg_call){.arguments = extents,
                             .argument_count = results->count + arguments->count,
                             .result_count = results->count};

    struct wg_draft draft = wg_draft_blank(lowering);
    draft.op.detail = call;
    if (callee->kind == WG_PTX_FUNCTION)
        call->callee = callee->function;
    else if (callee->kind == WG_PTX_REGISTER)
        draft.op.in[0] = wg_lower_source(lowering, callee, WG_PTX_U64);
    else
        wg_lower_refuse_form(lowering);

    if (call->callee && !call->callee->is_defined) {
        lower_library_call(lowering, call, draft);
    } else {
        draft.join = (uint32_t)(instruction - lowering->body->instructions) + 1;
        wg_draft_select(lowering, instruction->form, draft);
    }
}
