#include "cpu/watch/detour.h"

#include "cpu/pace.h"
#include "cpu/watch/watch.h"

enum {
    MOST_INSTRUCTIONS = 1024,
    MOST_DEPTH = 3, /* of calls */
};

/* With -G, the toolkit's code for narrow floats reaches its locals by generic addresses. */
static bool is_of_narrow_floats(const struct wg_ptx_instruction *instruction)
{
    const char *file = instruction->position ? instruction->position->file : NULL;
    const char *name = file ? strrchr(file, '/') : NULL;
    return name && (wg_starts_with(name, "/cuda_fp") || wg_starts_with(name, "/cuda_bf16"));
}

static bool is_quiet_access(const struct wg_ptx_instruction *access)
{
    const struct wg_ptx_form *form = access->form;
    if (form->opcode == WG_PTX_OP_ST)
        return form->space == WG_PTX_LOCAL || form->space == WG_PTX_PARAM ||
               (form->space == WG_PTX_GENERIC && is_of_narrow_floats(access));
    return form->opcode == WG_PTX_OP_LD && wg_ptx_choice(form, "volatile relaxed acquire") < 0;
}

static bool is_quiet_call(const struct wg_ptx_instruction *call, int depth)
{
    const struct wg_ptx_body *body = NULL;
    for (size_t i = 0; i < call->operand_count; i++)
        if (call->operands[i].kind == WG_PTX_FUNCTION)
            body = call->operands[i].function->body;
    if (!body || body->instruction_count > MOST_INSTRUCTIONS || depth == MOST_DEPTH)
        return false;
    for (size_t i = 0; i < body->instruction_count; i++) {
        const struct wg_ptx_form *form = body->instructions[i].form;
        bool is_quiet = form->opcode == WG_PTX_OP_CALL
                            ? is_quiet_call(&body->instructions[i], depth + 1)
                            : form->opcode == WG_PTX_OP_BRA || form->opcode == WG_PTX_OP_RET ||
                                  wg_ptx_opcode_row(form->opcode)->effect == WG_PTX_PURE ||
                                  is_quiet_access(&body->instructions[i]);
        if (!is_quiet)
            return false;
    }
    return true;
}

/* With -G its functions have no lines, and reach their own local arrays by generic addresses. */
static bool is_in_libdevice(const struct wg_warp *warp,
                            const struct wg_ptx_instruction *instruction)
{
    return warp->block->context.kernel->module->ptx->is_debug &&
           !(instruction->position && instruction->position->line);
}

static bool only_computes(const struct wg_warp *warp, const struct wg_op *op,
                          const struct wg_op *branch)
{
    const struct wg_site *site = wg_site_of(warp, op);
    const struct wg_ptx_form *form = op->instruction->form;
    if (site->run == wg_run_continuation || site->run == wg_run_join ||
        site->run == wg_run_turning_point)
        return true;
    if (site->flow == WG_FLOW_ACCESSES)
        return is_quiet_access(op->instruction) || is_in_libdevice(warp, op->instruction);
    if (site->flow != WG_FLOW_STEERS)
        return wg_flow_is_pure(site->flow);
    if (form->opcode == WG_PTX_OP_CALL)
        return !op->instruction->guard && is_quiet_call(op->instruction, 0);
    return form->opcode != WG_PTX_OP_BRX && op->target > branch &&
           op->target <= branch + branch->join_distance;
}

static bool is_detour(const struct wg_warp *warp, const struct wg_op *branch)
{
    const struct wg_function *function = warp->frame->function;
    if (branch->join_distance <= 0 ||
        wg_instruction_index(function, branch + branch->join_distance) >
            wg_instruction_index(function, branch) + MOST_INSTRUCTIONS)
        return false;
    for (const struct wg_op *op = branch; op < branch + branch->join_distance; op++)
        if (!only_computes(warp, op, branch))
            return false;
    return true;
}

uint32_t wg_detour_begin(struct wg_warp *warp, const struct wg_op *branch, struct wg_doubt doubt)
{
    struct wg_detour *detour = &warp->watch->marks.detour;
    uint32_t lanes = doubt.lanes & ~detour->lanes;
    if (!lanes || !is_detour(warp, branch))
        return lanes;
    if (!detour->lanes)
        *detour = (struct wg_detour){warp->frame, branch, 0, doubt.read};
    /* A warp keeps one. The results of another stay marked only if they are made from the value. */
    if (detour->frame == warp->frame && detour->branch == branch)
        detour->lanes |= lanes;
    return 0;
}

void wg_detour_pass(struct wg_warp *warp, const struct wg_op *op)
{
    struct wg_marks *marks = &warp->watch->marks;
    struct wg_detour *detour = &marks->detour;
    uint32_t lanes = detour->lanes & warp->lanes.active;
    if (!lanes || detour->frame != warp->frame ||
        op != detour->branch + detour->branch->join_distance)
        return;
    detour->lanes &= ~lanes;
    warp->has_marks = marks->count || detour->lanes;
    for (const struct wg_op *inner = detour->branch; inner < op; inner++)
        for (size_t i = 0; i < WG_OP_RESULTS; i++) {
            struct wg_doubt old = wg_marks_get(warp, inner->out[i]);
            wg_marks_set(warp, inner->out[i],
                         (struct wg_doubt){old.lanes | lanes, old.computed | lanes,
                                           old.masked & ~lanes, detour->read});
        }
}
