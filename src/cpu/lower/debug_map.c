/* Notes for a debugger where a function's registers, variables and instructions went. */
#include "cpu/debugging.h"
#include "cpu/lower/omissions.h"
#include "cpu/pace.h"
#include "cpu/warp.h"

#include <stdlib.h>

static const wg_slot *map_registers(const struct wg_lowering *lowering)
{
    size_t count = lowering->body->register_count;
    bool *is_written = wg_alloc(lowering->function->register_size + 1, sizeof *is_written);
    for (size_t i = 0; i < lowering->drafts.count; i++) {
        const struct wg_op *op = &lowering->drafts.items[i].op;
        for (size_t n = 0; n < WG_COUNT(op->out); n++)
            if (wg_is_register(op->out[n]))
                is_written[op->out[n]] = true;
    }
    wg_slot *slots = wg_arena_alloc(&lowering->kernel->arena, count, sizeof *slots);
    for (size_t i = 0; i < count; i++) {
        wg_slot slot = lowering->slots[i];
        slots[i] = !wg_is_register(slot) || is_written[slot] ? slot : WG_NO_SLOT;
    }
    free(is_written);
    return slots;
}

/* No finding comes of these while they run, and they can go on at no op in the middle of a
 * straight. */
static bool can_end_straight(const struct wg_draft *draft)
{
    return draft->opcode == WG_PTX_OP_BRA || draft->opcode == WG_PTX_OP_RET ||
           draft->opcode == WG_PTX_OP_BAR || draft->opcode == WG_PTX_OP_BARRIER ||
           draft->op.run == wg_run_turning_point;
}

static void find_straights(const struct wg_lowering *lowering, struct wg_debug_note *notes)
{
    uint32_t count = (uint32_t)lowering->drafts.count;
    bool *begins_loop = wg_alloc(count + 1, sizeof *begins_loop);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t target = lowering->drafts.items[i].target;
        if (target != WG_PTX_NOWHERE && lowering->first_draft[target] <= i)
            begins_loop[lowering->first_draft[target]] = true;
        notes[i + 1].start_count = notes[i].start_count + (notes[i].flags != 0);
        notes[i + 1].last_start = notes[i].flags ? i : notes[i].last_start;
    }
    for (uint32_t i = count; lowering->kernel->is_optimised && i-- > 0;) {
        const struct wg_draft *draft = &lowering->drafts.items[i];
        /* A check that is in front of arithmetic may have a finding. */
        bool is_unwatched = lowering->function->ops[i].run != wg_watch_selection;
        if ((draft->is_pure && is_unwatched) || wg_is_plain_access(draft) || draft->falls_through ||
            draft->op.run == wg_run_join)
            notes[i].reach = begins_loop[i + 1] ? 1 : notes[i + 1].reach % WG_FURTHEST_HORIZON + 1;
        else
            notes[i].reach = can_end_straight(draft);
    }
    free(begins_loop);
}

static void note_kinds(const struct wg_lowering *lowering, struct wg_debug_note *notes)
{
    bool *is_target = wg_find_targets(lowering);
    for (size_t i = 0; i < lowering->drafts.count; i++) {
        const struct wg_draft *draft = &lowering->drafts.items[i];
        /* A check may have put its handler in front. */
        notes[i].recipe = lowering->function->ops[i].run == draft->op.run ? draft->recipe : NULL;
        notes[i].is_target = is_target[i];
    }
    free(is_target);
}

/* An instruction begins once the lanes that meet there have met. No draft was removed. */
void wg_lower_debug_map(struct wg_lowering *lowering)
{
    struct wg_arena *arena = &lowering->kernel->arena;
    const struct wg_draft *drafts = lowering->drafts.items;
    size_t count = lowering->body->instruction_count + 1;
    uint32_t *first_ops = wg_arena_alloc(arena, count, sizeof *first_ops);
    struct wg_debug_note *notes = wg_arena_alloc(arena, lowering->drafts.count + 1, sizeof *notes);
    for (size_t i = 0; i < count; i++) {
        uint32_t at = lowering->first_draft[i];
        while (drafts[at].op.run == wg_run_join || drafts[at].op.run == wg_run_turning_point)
            at++;
        first_ops[i] = at;
        notes[at].flags = WG_STARTS_INSTRUCTION;
    }
    note_kinds(lowering, notes);
    find_straights(lowering, notes);
    struct wg_debug_map map = {
        .registers = map_registers(lowering),
        .variables = wg_arena_copy(arena, lowering->variables, lowering->body->variable_count,
                                   sizeof *lowering->variables),
        .omitters = wg_find_omissions(lowering, notes),
        .first_ops = first_ops,
        .notes = notes,
        .straights = wg_arena_alloc(arena, lowering->drafts.count, sizeof *map.straights),
        .ops = (struct wg_op *)lowering->function->ops,
        .op_count = (uint32_t)lowering->drafts.count,
    };
    lowering->function->debug_map = wg_arena_copy(arena, &map, 1, sizeof map);
    wg_debug_map_update(lowering->function);
}
