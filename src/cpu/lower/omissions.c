/*
 * Finds the results that a debugged kernel's native code need not store, since the debugger can
 * work them out again. It shows a register only at places to which every way has led past its op.
 * If the op's sources are written only where a lane can come without running the op, none has
 * changed since: else there would be a way from the start, past that write, to the place.
 */
#include "cpu/lower/omissions.h"

#include <stdlib.h>

enum {
    MOST_COST = 16 /* in ops, of working one result out */
};

struct usage {
    uint32_t write_count;
    uint32_t settled_at;            /* each writer can be reached with only drafts before this */
    uint32_t first_read, last_read; /* drafts; the former plus 1 */
    uint32_t cost;                  /* 0 if it is stored */
};

static struct usage *usage_of(struct usage *usages, wg_slot slot)
{
    return wg_is_register(slot) ? &usages[slot / WG_BANK_COUNT] : NULL;
}

/* By instruction: whether a lane can come there with no jump backwards. */
static bool *find_reached_forwards(const struct wg_ptx_body *body)
{
    bool *is_reached = wg_alloc(body->instruction_count + 1, sizeof *is_reached);
    is_reached[0] = true;
    for (size_t i = 0; i < body->instruction_count; i++) {
        size_t count;
        const struct wg_ptx_operand *targets = wg_ptx_jump_targets(&body->instructions[i], &count);
        for (size_t t = 0; t < count; t++)
            is_reached[targets[t].index] |= is_reached[i] && targets[t].index > i;
        is_reached[i + 1] |= is_reached[i] && wg_ptx_falls_through(&body->instructions[i]);
    }
    return is_reached;
}

static void survey(struct usage *usages, const struct wg_op *op, uint32_t at, bool is_reached)
{
    for (size_t i = 0; i < WG_OP_RESULTS; i++) {
        struct usage *result = usage_of(usages, op->out[i]);
        if (!result)
            continue;
        result->write_count++;
        result->settled_at = WG_MAX(result->settled_at, is_reached ? at + 1 : UINT32_MAX);
    }
    for (size_t i = 0; i < WG_OP_SOURCES; i++) {
        struct usage *source = usage_of(usages, op->in[i]);
        if (!source)
            continue;
        source->first_read = source->first_read ? source->first_read : at + 1;
        source->last_read = at;
    }
}

static struct usage *find_usages(const struct wg_lowering *lowering)
{
    const struct wg_function *function = lowering->function;
    struct usage *usages = wg_alloc(function->register_size / WG_BANK_COUNT, sizeof *usages);
    bool *is_reached = find_reached_forwards(lowering->body);
    for (uint32_t at = 0; at < lowering->drafts.count; at++) {
        const struct wg_op *op = &function->ops[at];
        survey(usages, op, at, is_reached[wg_instruction_index(function, op)]);
    }
    free(is_reached);
    return usages;
}

/* To the debugger, a guarded instruction has written its result whether it ran or not. */
static bool stays_in_stretch(const struct usage *result, const struct wg_op *op, uint32_t at,
                             uint32_t stretch_end)
{
    return result->write_count == 1 && !op->instruction->guard &&
           (!result->first_read ||
            (result->first_read > at + 1 && result->last_read < stretch_end));
}

/* 0 if the op's result must be stored. */
static uint32_t cost_of(struct usage *usages, const struct wg_op *op, uint32_t at)
{
    uint32_t cost = 1;
    for (size_t i = 0; i < WG_OP_SOURCES; i++) {
        const struct usage *source = usage_of(usages, op->in[i]);
        if (source && source->settled_at > at)
            return 0;
        cost += source ? source->cost : 0;
    }
    return cost <= MOST_COST ? cost : 0;
}

static uint32_t end_of_stretch(const struct wg_debug_note *notes, uint32_t first)
{
    uint32_t end = first + 1;
    while (notes[first].recipe && notes[end].recipe && !notes[end].is_target)
        end++;
    return end;
}

const uint32_t *wg_find_omissions(const struct wg_lowering *lowering, struct wg_debug_note *notes)
{
    const struct wg_function *function = lowering->function;
    uint32_t *omitters = wg_arena_alloc(&lowering->kernel->arena,
                                        function->register_size / WG_BANK_COUNT, sizeof *omitters);
    struct usage *usages = find_usages(lowering);
    for (uint32_t at = 0, end = 0; at < lowering->drafts.count; at++) {
        const struct wg_op *op = &function->ops[at];
        struct usage *result = notes[at].recipe ? usage_of(usages, op->out[0]) : NULL;
        end = at < end ? end : end_of_stretch(notes, at);
        notes[at].result_lasts = UINT32_MAX;
        if (result && stays_in_stretch(result, op, at, end))
            result->cost = cost_of(usages, op, at);
        if (result && result->cost) {
            notes[at].result_lasts = result->first_read ? result->last_read - at : 0;
            omitters[op->out[0] / WG_BANK_COUNT] = at + 1;
        }
    }
    free(usages);
    return omitters;
}
