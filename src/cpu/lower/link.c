/* Keeps the drafts that are left as ops, points branches at them, and settles their handlers. */
#include "cpu/lower/uses.h"

#include <stdlib.h>

static void link_op(const struct wg_lowering *lowering, const struct wg_draft *draft,
                    const uint32_t *op_of, struct wg_op *op)
{
    struct wg_kernel *kernel = lowering->kernel;
    const struct wg_op *ops = lowering->function->ops;
    *op = draft->op;
    bool accesses = draft->flow == WG_FLOW_ACCESSES || draft->flow == WG_FLOW_UPDATES;
    if (accesses && op->in[0] != WG_NO_SLOT)
        op->access.entry = 1 + kernel->access_count++ % WG_MOST_ENTRIES;
    if (draft->target != WG_PTX_NOWHERE) {
        op->target = &ops[op_of[lowering->first_draft[draft->target]]];
        kernel->may_repeat |= op->target <= op;
    }
    if (draft->join != WG_PTX_NOWHERE)
        op->join_distance = (int32_t)(&ops[op_of[lowering->first_draft[draft->join]]] - op);
    kernel->may_repeat |= draft->opcode == WG_PTX_OP_CALL;
    kernel->op_count++;
}

static void quicken_accesses(const struct wg_lowering *lowering, const uint32_t *op_of,
                             struct wg_op *ops)
{
    for (size_t i = 0; i < lowering->drafts.count; i++) {
        const struct wg_draft *draft = &lowering->drafts.items[i];
        struct wg_op *op = &ops[op_of[i]];
        if (draft->flow == WG_FLOW_ACCESSES)
            op->run = lowering->isa.quicken(op, op->run != draft->op.run);
    }
}

void wg_lower_link(struct wg_lowering *lowering, const struct wg_uses *uses)
{
    const struct wg_draft *drafts = lowering->drafts.items;
    uint32_t *op_of = wg_alloc(lowering->drafts.count, sizeof *op_of), count = 0;
    for (size_t i = 0; i < lowering->drafts.count; i++) {
        op_of[i] = count;
        count += !drafts[i].is_removed;
    }
    struct wg_op *ops = wg_arena_alloc(&lowering->kernel->arena, count, sizeof *ops);
    uint16_t *opcodes = wg_arena_alloc(&lowering->kernel->arena, count, sizeof *opcodes);
    lowering->function->ops = ops;
    lowering->function->opcodes = opcodes;
    for (size_t i = 0; i < lowering->drafts.count; i++) {
        if (drafts[i].is_removed)
            continue;
        link_op(lowering, &drafts[i], op_of, &ops[op_of[i]]);
        opcodes[op_of[i]] = (uint16_t)drafts[i].opcode;
    }
    if (lowering->kernel->watches)
        wg_lower_sites(lowering, uses, op_of, ops, count);
    if (lowering->kernel->is_optimised)
        quicken_accesses(lowering, op_of, ops);
    if (lowering->kernel->code && !lowering->kernel->hooks) /* see cpu/debug_code.c */
        wg_lower_stretches(lowering, op_of, ops);
    free(op_of);
}
