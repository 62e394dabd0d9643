/* The passes that only make a function faster. */
#include "cpu/lower/draft.h"
#include "cpu/native/recipe.h"

/* Unoptimised code has one after nearly every statement. */
static void find_idle_jumps(struct wg_lowering *lowering)
{
    for (uint32_t i = 0; i < lowering->drafts.count; i++) {
        struct wg_draft *draft = &lowering->drafts.items[i];
        draft->falls_through = draft->target != WG_PTX_NOWHERE && draft->op.in[0] == WG_NO_SLOT &&
                               draft->op.in[1] == WG_NO_SLOT &&
                               lowering->first_draft[draft->target] == i + 1 &&
                               draft->op.instruction->form->opcode == WG_PTX_OP_BRA;
        draft->recipe = draft->falls_through ? &wg_empty_recipe : draft->recipe;
    }
}

void wg_lower_optimise(struct wg_lowering *lowering, struct wg_uses *uses)
{
    wg_lower_hoist(lowering);
    /* A debugger sees every instruction in its place. */
    if (!lowering->kernel->hooks && lowering->kernel->code)
        wg_lower_schedule(lowering, uses);
    find_idle_jumps(lowering);
    wg_lower_leads(lowering, uses);
}
