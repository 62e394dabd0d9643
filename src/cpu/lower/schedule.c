/*
 * Sorts arithmetic that can be native code into long stretches. Among loads and other arithmetic,
 * which keep their order, each such op goes as late as it can: so the addresses of several loads
 * are worked out together before them, and what is made of their values after them.
 */
#include "cpu/lower/draft.h"
#include "cpu/lower/uses.h"

#include <stdlib.h>

enum {
    MOST_HANDLED = 8, /* in a region: their results are all alive at once */
    MOST_DRAFTS = 256,
};

/* Depths count back from the end of a region. Native ops have even ones, and others odd. */
struct depths {
    uint32_t read, written;
};

struct scheduler {
    struct wg_draft *drafts;
    struct wg_uses *uses;
    struct depths *of_registers;
    uint32_t floor; /* of this region's depths: those of earlier regions then bind nothing */
};

static bool can_move(const struct wg_draft *draft)
{
    bool is_plain_load = draft->opcode == WG_PTX_OP_LD && !draft->op.access.is_strong;
    return (draft->is_removed || draft->is_pure || draft->is_probe || is_plain_load) &&
           !wg_is_continuation(draft + 1);
}

static uint32_t least_depth(const struct scheduler *scheduler, const struct wg_op *op)
{
    uint32_t depth = scheduler->floor;
    for (size_t i = 0; i < WG_OP_SOURCES; i++)
        if (wg_is_register(op->in[i]))
            depth = WG_MAX(depth, scheduler->of_registers[op->in[i] / WG_BANK_COUNT].written);
    for (size_t i = 0; i < WG_OP_RESULTS; i++) {
        if (!wg_is_register(op->out[i]))
            continue;
        struct depths later = scheduler->of_registers[op->out[i] / WG_BANK_COUNT];
        depth = WG_MAX(depth, WG_MAX(later.read, later.written));
    }
    return depth;
}

static void note_depth(const struct scheduler *scheduler, const struct wg_op *op, uint32_t depth)
{
    for (size_t i = 0; i < WG_OP_SOURCES; i++) {
        if (!wg_is_register(op->in[i]))
            continue;
        uint32_t *read = &scheduler->of_registers[op->in[i] / WG_BANK_COUNT].read;
        *read = WG_MAX(*read, depth);
    }
    for (size_t i = 0; i < WG_OP_RESULTS; i++)
        if (wg_is_register(op->out[i]))
            scheduler->of_registers[op->out[i] / WG_BANK_COUNT].written = depth;
}

static void sort_region(struct scheduler *scheduler, size_t first, size_t count)
{
    struct wg_draft *drafts = scheduler->drafts + first;
    struct wg_uses *uses = scheduler->uses + first;
    uint32_t depths[MOST_DRAFTS], of_handled = 0, deepest = scheduler->floor;
    for (size_t i = count; i-- > 0;) {
        depths[i] = scheduler->floor;
        if (drafts[i].is_removed)
            continue;
        uint32_t least = least_depth(scheduler, &drafts[i].op);
        depths[i] =
            drafts[i].recipe ? least + least % 2 : (of_handled = WG_MAX(least, of_handled) | 1);
        note_depth(scheduler, &drafts[i].op, depths[i]);
        deepest = WG_MAX(deepest, depths[i]);
    }
    struct wg_draft *old_drafts =
        memcpy(wg_alloc(count, sizeof *drafts), drafts, count * sizeof *drafts);
    struct wg_uses *old_uses = memcpy(wg_alloc(count, sizeof *uses), uses, count * sizeof *uses);
    for (uint32_t depth = deepest + 1; depth-- > scheduler->floor;)
        for (size_t i = 0; i < count; i++)
            if (depths[i] == depth) {
                *drafts++ = old_drafts[i];
                *uses++ = old_uses[i];
            }
    scheduler->floor = deepest + deepest % 2;
    free(old_drafts);
    free(old_uses);
}

/*
 * A load from a doubtful address may have a finding, which takes marks off the registers that have
 * them by then. A guarded load and its selp know each other by their places.
 */
static bool *find_fixed(const struct wg_lowering *lowering, const struct wg_uses *uses)
{
    size_t count = lowering->drafts.count;
    bool *is_fixed = wg_alloc(count, sizeof *is_fixed);
    bool *is_doubtful = wg_find_doubtful_registers(lowering);
    for (size_t i = 0; i < count; i++) {
        const struct wg_draft *draft = &lowering->drafts.items[i];
        wg_slot address = draft->flow == WG_FLOW_ACCESSES ? draft->op.in[0] : WG_NO_SLOT;
        is_fixed[i] |= i + 1 == count || !can_move(draft) ||
                       (wg_is_register(address) && is_doubtful[address / WG_BANK_COUNT]);
        for (size_t k = 0; k < WG_COUNT(uses->guarded); k++)
            if (uses[i].guarded[k].load)
                is_fixed[i] = is_fixed[uses[i].guarded[k].load - 1] = true;
    }
    free(is_doubtful);
    return is_fixed;
}

void wg_lower_schedule(struct wg_lowering *lowering, struct wg_uses *uses)
{
    struct scheduler scheduler = {lowering->drafts.items, uses,
                                  wg_alloc(lowering->registers.count, sizeof(struct depths)), 0};
    bool *is_fixed = find_fixed(lowering, uses), *is_target = wg_find_targets(lowering);
    for (size_t first = 0, end; first < lowering->drafts.count; first = WG_MAX(end, first + 1)) {
        size_t handled_count = 0;
        for (end = first; !is_fixed[end] && end - first < MOST_DRAFTS; end++) {
            const struct wg_draft *draft = &scheduler.drafts[end];
            bool is_handled = !draft->is_removed && !draft->recipe && !draft->is_probe;
            if ((end > first && is_target[end]) || (is_handled && handled_count == MOST_HANDLED))
                break;
            handled_count += is_handled;
        }
        if (handled_count > 0 && end - first > handled_count)
            sort_region(&scheduler, first, end - first);
    }
    free(is_target);
    free(is_fixed);
    free(scheduler.of_registers);
}
