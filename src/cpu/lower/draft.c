#include "cpu/lower/draft.h"

#include "cpu/native/recipe.h"

#include <stdarg.h>
#include <stdio.h>

wg_slot wg_lower_refuse(struct wg_lowering *lowering, const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (!lowering->refusal)
        lowering->refusal = wg_arena_strdup(&lowering->kernel->arena, message);
    return WG_NO_SLOT;
}

wg_slot wg_lower_refuse_form(struct wg_lowering *lowering)
{
    return wg_lower_refuse(lowering, "the PTX instruction %s is not supported with these operands",
                           lowering->instruction->form->spelling);
}

wg_slot wg_lower_temporary(struct wg_lowering *lowering, enum wg_shape shape)
{
    WG_PUSH(&lowering->registers, shape);
    return (wg_slot)(lowering->registers.count - 1) * WG_BANK_COUNT;
}

struct wg_draft wg_draft_blank(const struct wg_lowering *lowering)
{
    struct wg_draft draft = {
        .op.instruction = lowering->instruction, .target = WG_PTX_NOWHERE, .join = WG_PTX_NOWHERE};
    memset(draft.op.out, 0xff, sizeof draft.op.out);
    memset(draft.op.in, 0xff, sizeof draft.op.in);
    return draft;
}

void wg_draft_add(struct wg_lowering *lowering, struct wg_draft draft)
{
    WG_PUSH(&lowering->drafts, draft);
}

static void choose_handler(struct wg_lowering *lowering, const struct wg_ptx_form *form,
                           wg_selector *select, struct wg_draft *draft)
{
    bool needs_type = *wg_ptx_opcode_row(form->opcode)->types != '\0';
    if (!select || (needs_type && !form->type) || !select(form, &draft->op))
        wg_lower_refuse(lowering, "the PTX instruction %s is not supported", form->spelling);
    draft->is_pure = wg_ptx_opcode_row(form->opcode)->effect == WG_PTX_PURE &&
                     !wg_ptx_has(form, "cc") && !wg_watch_needs(form, lowering->kernel->watches);
    draft->flow = wg_flow_of(form, &draft->op);
    draft->opcode = form->opcode;
    if (lowering->kernel->code && draft->is_pure && !lowering->refusal)
        draft->recipe = wg_recipe_for(form, &draft->op);
}

void wg_draft_select(struct wg_lowering *lowering, const struct wg_ptx_form *form,
                     struct wg_draft draft)
{
    choose_handler(lowering, form, lowering->isa.selectors[form->opcode], &draft);
    wg_draft_add(lowering, draft);
}

/* Gives the op its share of the slots, as the first op or a continuation; false if that is none. */
static bool take_share(struct wg_op *op, const struct wg_slots *slots, size_t share)
{
    size_t first_out = share * WG_OP_RESULTS, first_in = share * WG_OP_SOURCES;
    for (size_t i = 0; i < WG_OP_RESULTS; i++)
        op->out[i] = first_out + i < slots->out_count ? slots->out[first_out + i] : WG_NO_SLOT;
    for (size_t i = 0; i < WG_OP_SOURCES; i++)
        op->in[i] = first_in + i < slots->in_count ? slots->in[first_in + i] : WG_NO_SLOT;
    return first_out < slots->out_count || first_in < slots->in_count;
}

static void add_continuations(struct wg_lowering *lowering, const struct wg_slots *slots)
{
    struct wg_draft continuation = wg_draft_blank(lowering);
    continuation.op.run = wg_run_continuation;
    for (size_t share = 1; take_share(&continuation.op, slots, share); share++)
        wg_draft_add(lowering, continuation);
}

void wg_draft_add_long(struct wg_lowering *lowering, struct wg_draft draft,
                       const struct wg_slots *slots)
{
    take_share(&draft.op, slots, 0);
    wg_draft_add(lowering, draft);
    add_continuations(lowering, slots);
}

void wg_draft_select_long(struct wg_lowering *lowering, const struct wg_ptx_form *form,
                          wg_selector *select, struct wg_draft draft, const struct wg_slots *slots)
{
    take_share(&draft.op, slots, 0);
    choose_handler(lowering, form, select, &draft);
    wg_draft_add(lowering, draft);
    add_continuations(lowering, slots);
}

wg_slot wg_draft_compute(struct wg_lowering *lowering, const char *spelling, wg_slot result,
                         wg_slot a, wg_slot b)
{
    struct wg_ptx_form form = wg_ptx_form_decode(spelling);
    struct wg_draft draft = wg_draft_blank(lowering);
    draft.op.out[0] = result;
    draft.op.in[0] = a;
    draft.op.in[1] = b;
    wg_draft_select(lowering, &form, draft);
    return result;
}

void wg_draft_move(struct wg_lowering *lowering, enum wg_shape shape, wg_slot to, wg_slot from)
{
    static const struct wg_ptx_form moves[WG_SHAPE_COUNT] = {
        [WG_SHAPE_PREDICATE] = {.spelling = "mov.pred",
                                .opcode = WG_PTX_OP_MOV,
                                .type = WG_PTX_PRED},
        [WG_SHAPE_32] = {.spelling = "mov.b32", .opcode = WG_PTX_OP_MOV, .type = WG_PTX_B32},
        [WG_SHAPE_64] = {.spelling = "mov.b64", .opcode = WG_PTX_OP_MOV, .type = WG_PTX_B64},
    };
    struct wg_draft draft = wg_draft_blank(lowering);
    draft.op.out[0] = to;
    draft.op.in[0] = from;
    draft.is_move = true;
    wg_draft_select(lowering, &moves[shape], draft);
}

bool *wg_find_targets(const struct wg_lowering *lowering)
{
    bool *is_target = wg_alloc(lowering->drafts.count, sizeof *is_target);
    for (size_t i = 0; i < lowering->drafts.count; i++)
        if (lowering->drafts.items[i].target != WG_PTX_NOWHERE &&
            !lowering->drafts.items[i].falls_through)
            is_target[lowering->first_draft[lowering->drafts.items[i].target]] = true;
    return is_target;
}
