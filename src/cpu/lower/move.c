/* Lowers mov, which also packs, unpacks and copies vectors. */
#include "cpu/lower/draft.h"

/* Each half of 128 bits is moved by itself, or packed from or into two elements. */
static void move_halves(struct wg_lowering *lowering, const struct wg_ptx_operand *to,
                        const struct wg_ptx_operand *from)
{
    static const struct wg_ptx_form half = {
        .spelling = "mov.b64", .opcode = WG_PTX_OP_MOV, .type = WG_PTX_B64};
    static const enum wg_ptx_type element_types[] = {
        [1] = WG_PTX_B128, [2] = WG_PTX_B64, [4] = WG_PTX_B32};
    size_t results = wg_element_count(to), sources = wg_element_count(from);
    size_t most = WG_MAX(results, sources);
    if (most >= WG_COUNT(element_types) || !element_types[most]) {
        wg_lower_refuse_form(lowering);
        return;
    }
    struct wg_slots slots = {0};
    wg_lower_sources(lowering, from, sources, element_types[sources], &slots);
    wg_lower_results(lowering, to, results, element_types[results], &slots);
    size_t out_count = slots.out_count / 2, in_count = slots.in_count / 2;
    for (size_t i = 0; i < 2; i++) {
        struct wg_draft draft = wg_draft_blank(lowering);
        memcpy(draft.op.out, slots.out + i * out_count, out_count * sizeof(wg_slot));
        memcpy(draft.op.in, slots.in + i * in_count, in_count * sizeof(wg_slot));
        draft.is_move = most <= 2;
        wg_draft_select(lowering, &half, draft);
    }
}

/* With a vector on one side, it packs or unpacks. */
static void move_scalar(struct wg_lowering *lowering, const struct wg_ptx_operand *to,
                        const struct wg_ptx_operand *from)
{
    const struct wg_ptx_form *form = lowering->instruction->form;
    size_t results = wg_element_count(to), sources = wg_element_count(from);
    struct wg_slots slots = {0};
    wg_lower_sources(lowering, from, sources, sources > 1 ? WG_PTX_B32 : form->type, &slots);
    wg_lower_results(lowering, to, results, results > 1 ? WG_PTX_B32 : form->type, &slots);
    struct wg_draft draft = wg_draft_blank(lowering);
    draft.is_move = results == sources;
    wg_draft_select_long(lowering, form, lowering->isa.selectors[WG_PTX_OP_MOV], draft, &slots);
}

/* It goes by way of temporaries, since the two sides may share registers. */
static void move_vector(struct wg_lowering *lowering, const struct wg_ptx_operand *to,
                        const struct wg_ptx_operand *from)
{
    const struct wg_ptx_form *form = lowering->instruction->form;
    struct wg_ptx_operand axes[4];
    struct wg_ptx_operand special = {
        .kind = WG_PTX_VECTOR, .count = WG_COUNT(axes), .elements = axes};
    if (from->kind == WG_PTX_SPECIAL) {
        for (size_t i = 0; i < WG_COUNT(axes); i++)
            axes[i] = (struct wg_ptx_operand){
                .kind = WG_PTX_SPECIAL,
                .name = wg_arena_printf(&lowering->kernel->arena, "%s.%c", from->name, "xyzw"[i])};
        from = &special;
    }
    struct wg_slots slots = {0};
    wg_lower_sources(lowering, from, form->vector, form->type, &slots);
    wg_lower_results(lowering, to, form->vector, form->type, &slots);
    if (lowering->refusal)
        return;
    enum wg_shape shape = wg_shape_of(form->type);
    for (size_t i = 0; i < slots.in_count; i++) {
        wg_slot copy = wg_lower_temporary(lowering, shape);
        wg_draft_move(lowering, shape, copy, slots.in[i]);
        slots.in[i] = copy;
    }
    for (size_t i = 0; i < slots.in_count; i++)
        wg_draft_move(lowering, shape, slots.out[i], slots.in[i]);
}

static bool has_one_scalar(const struct wg_ptx_operand *operands)
{
    size_t results = wg_element_count(&operands[0]), sources = wg_element_count(&operands[1]);
    return WG_MIN(results, sources) == 1 && WG_MAX(results, sources) <= WG_OP_RESULTS;
}

void wg_lower_move(struct wg_lowering *lowering)
{
    const struct wg_ptx_form *form = lowering->instruction->form;
    const struct wg_ptx_operand *operands = lowering->instruction->operands;
    if (lowering->instruction->operand_count != 2 || !form->type ||
        (form->vector == 1 && !has_one_scalar(operands)))
        wg_lower_refuse_form(lowering);
    else if (form->vector > 1)
        move_vector(lowering, &operands[0], &operands[1]);
    else
        (form->type == WG_PTX_B128 ? move_halves : move_scalar)(lowering, &operands[0],
                                                                &operands[1]);
}
