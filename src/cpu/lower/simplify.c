/*
 * PTX copies every parameter, special register and many an immediate into a register of its own.
 * Here their users read the bank instead, and what then has no use is removed.
 */
#include "cpu/lower/draft.h"

#include <stdlib.h>

struct usage {
    uint32_t writes, reads;
    wg_slot same_as; /* a slot of another bank, or 0 */
};

static struct usage *usage_of(struct usage *usages, wg_slot slot)
{
    return wg_is_register(slot) ? &usages[slot / WG_BANK_COUNT] : NULL;
}

static wg_slot resolve(struct usage *usages, wg_slot slot)
{
    const struct usage *usage = usage_of(usages, slot);
    return usage && usage->same_as ? usage->same_as : slot;
}

static void propagate_fixed_values(struct wg_lowering *lowering, struct usage *usages)
{
    struct wg_draft *drafts = lowering->drafts.items, *end = drafts + lowering->drafts.count;
    for (const struct wg_draft *draft = drafts; draft < end; draft++)
        for (size_t i = 0; i < WG_COUNT(draft->op.out); i++)
            if (wg_is_register(draft->op.out[i]))
                usage_of(usages, draft->op.out[i])->writes++;

    for (const struct wg_draft *draft = drafts; draft < end; draft++) {
        struct usage *result = draft->is_move ? usage_of(usages, draft->op.out[0]) : NULL;
        wg_slot source = resolve(usages, draft->op.in[0]);
        if (result && result->writes == 1 && !wg_is_register(source))
            result->same_as = source;
    }

    for (struct wg_draft *draft = drafts; draft < end; draft++) {
        for (size_t i = 0; i < WG_COUNT(draft->op.in); i++) {
            draft->op.in[i] = resolve(usages, draft->op.in[i]);
            if (wg_is_register(draft->op.in[i]))
                usage_of(usages, draft->op.in[i])->reads++;
        }
    }
}

static bool is_read(struct usage *usages, wg_slot slot)
{
    return wg_is_register(slot) && usage_of(usages, slot)->reads > 0;
}

/* These take an op's draft and those of its continuations. */

static bool any_result_is_read(const struct wg_draft *first, const struct wg_draft *end,
                               struct usage *usages)
{
    for (const struct wg_draft *draft = first; draft < end; draft++)
        for (size_t i = 0; i < WG_COUNT(draft->op.out); i++)
            if (is_read(usages, draft->op.out[i]))
                return true;
    return false;
}

static void drop_unread_results(struct wg_draft *first, const struct wg_draft *end,
                                struct usage *usages)
{
    for (struct wg_draft *draft = first; draft < end; draft++)
        for (size_t i = 0; i < WG_COUNT(draft->op.out); i++)
            if (!is_read(usages, draft->op.out[i]))
                draft->op.out[i] = WG_NO_SLOT;
}

static void remove_op(struct wg_draft *first, const struct wg_draft *end, struct usage *usages)
{
    for (struct wg_draft *draft = first; draft < end; draft++) {
        draft->is_removed = true;
        for (size_t i = 0; i < WG_COUNT(draft->op.in); i++)
            if (wg_is_register(draft->op.in[i]))
                usage_of(usages, draft->op.in[i])->reads--;
    }
}

static void trim_op(struct wg_draft *first, const struct wg_draft *end, struct usage *usages,
                    bool keeps_all)
{
    bool is_used = any_result_is_read(first, end, usages);
    enum wg_ptx_opcode opcode = first->op.instruction->form->opcode;
    /*
     * The compiler widens three loads into one of four elements. The fourth is then nobody's fault,
     * wherever it lies, and a load is told so by having no register for it. An atomic is told so
     * that nobody reads its result, for then it cannot be waiting for anything.
     */
    if (!first->is_pure && opcode == (is_used ? WG_PTX_OP_LD : WG_PTX_OP_ATOM))
        drop_unread_results(first, end, usages);
    if (first->is_pure && !is_used && !keeps_all)
        remove_op(first, end, usages);
}

static void remove_unused(struct wg_lowering *lowering, struct usage *usages)
{
    struct wg_draft *drafts = lowering->drafts.items;
    for (size_t index = lowering->drafts.count, end = index; index-- > 0;) {
        if (!wg_is_continuation(&drafts[index])) {
            trim_op(&drafts[index], &drafts[end], usages, lowering->kernel->hooks);
            end = index;
        }
    }
}

void wg_lower_simplify(struct wg_lowering *lowering)
{
    struct usage *usages = wg_alloc(lowering->registers.count, sizeof *usages);
    propagate_fixed_values(lowering, usages);
    remove_unused(lowering, usages);
    free(usages);
}
