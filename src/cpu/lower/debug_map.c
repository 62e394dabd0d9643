/* Notes for a debugger where a function's registers, variables and instructions went. */
#include "cpu/debugging.h"
#include "cpu/lower/draft.h"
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
        slots[i] = slot != WG_NO_SLOT && is_written[slot] ? slot : WG_NO_SLOT;
    }
    free(is_written);
    return slots;
}

/* An instruction begins once the lanes that meet there have met. No draft was removed. */
void wg_lower_debug_map(struct wg_lowering *lowering)
{
    struct wg_arena *arena = &lowering->kernel->arena;
    const struct wg_draft *drafts = lowering->drafts.items;
    size_t count = lowering->body->instruction_count + 1;
    uint32_t *first_ops = wg_arena_alloc(arena, count, sizeof *first_ops);
    uint8_t *flags = wg_arena_alloc(arena, lowering->drafts.count, sizeof *flags);
    for (size_t i = 0; i < count; i++) {
        uint32_t at = lowering->first_draft[i];
        while (drafts[at].op.run == wg_run_join || drafts[at].op.run == wg_run_turning_point)
            at++;
        first_ops[i] = at;
        flags[at] = WG_STARTS_INSTRUCTION;
    }
    struct wg_debug_map map = {
        .registers = map_registers(lowering),
        .variables = wg_arena_copy(arena, lowering->variables, lowering->body->variable_count,
                                   sizeof *lowering->variables),
        .first_ops = first_ops,
        .flags = flags,
        .stretch_lengths = lowering->stretch_lengths,
    };
    lowering->function->debug_map = wg_arena_copy(arena, &map, 1, sizeof map);
}
