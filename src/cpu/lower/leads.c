/* Finds the loads that can follow another: see cpu/lead.h. */
#include "cpu/lead.h"
#include "cpu/lower/uses.h"

#include <stdlib.h>

static bool can_take_part(const struct wg_draft *draft)
{
    struct wg_access access = draft->op.access;
    return wg_is_plain_access(draft) && draft->opcode == WG_PTX_OP_LD &&
           draft->op.in[0] != WG_NO_SLOT && access.size == sizeof(uint32_t) && access.count == 1 &&
           access.space != WG_PTX_LOCAL;
}

/* Between the two, no other access may take over the leader's entry. */
static bool can_follow(const struct wg_draft *draft, const struct wg_draft *leader)
{
    const struct wg_op *op = &draft->op;
    return op->in[0] == leader->op.in[0] && op->access.space == leader->op.access.space &&
           ((uint64_t)op->offset - (uint64_t)leader->op.offset) % sizeof(uint32_t) == 0 &&
           draft - leader < WG_MOST_ENTRIES;
}

static void take_part(struct wg_draft *draft, struct wg_draft **leaders)
{
    unsigned spare = 0;
    for (unsigned lead = 0; lead < WG_LEAD_COUNT; lead++) {
        if (leaders[lead] && can_follow(draft, leaders[lead])) {
            leaders[lead]->op.access.variant = WG_LEADS | lead;
            draft->op.access.variant = WG_FOLLOWS | lead;
            return;
        }
        if (leaders[spare] && (!leaders[lead] || leaders[lead] < leaders[spare]))
            spare = lead;
    }
    leaders[spare] = draft;
}

/* A selp that guards loads looks their objects up again. */
static bool ends_lead(const struct wg_draft *draft, const struct wg_uses *uses,
                      const struct wg_draft *leader)
{
    if (uses->guarded[0].load || uses->guarded[1].load)
        return true;
    for (size_t i = 0; i < WG_OP_RESULTS; i++)
        if (draft->op.out[i] == leader->op.in[0])
            return true;
    return !draft->is_pure && !draft->is_probe && !draft->falls_through &&
           !wg_is_plain_access(draft);
}

void wg_lower_leads(struct wg_lowering *lowering, const struct wg_uses *uses)
{
    bool *is_target = wg_find_targets(lowering);
    struct wg_draft *leaders[WG_LEAD_COUNT] = {0};
    for (size_t i = 0; i < lowering->drafts.count; i++) {
        struct wg_draft *draft = &lowering->drafts.items[i];
        bool is_guarded = lowering->kernel->watches & WG_WATCHES_RACES && !uses[i].sure_elements;
        if (is_target[i])
            memset(leaders, 0, sizeof leaders);
        if (draft->is_removed)
            continue;
        if (can_take_part(draft) && !is_guarded)
            take_part(draft, leaders);
        for (size_t lead = 0; lead < WG_LEAD_COUNT; lead++)
            if (leaders[lead] && ends_lead(draft, &uses[i], leaders[lead]))
                leaders[lead] = NULL;
    }
    free(is_target);
}
