/* Finds the stretches of ops that become native code. */
#include "cpu/lower/draft.h"
#include "cpu/native/code.h"

#include <stdlib.h>

struct stretch {
    struct wg_op *first;
    size_t count;
    struct wg_code_step steps[WG_MOST_CODE_STEPS];
};

static void end_stretch(struct wg_lowering *lowering, struct stretch *stretch)
{
    /* Code for single ops only crowds the cache. */
    if (stretch->count >= 2)
        wg_code_add(lowering->kernel->code, stretch->first, stretch->steps, stretch->count);
    stretch->count = 0;
}

void wg_lower_stretches(struct wg_lowering *lowering, const uint32_t *op_of, struct wg_op *ops)
{
    bool *is_target = wg_find_targets(lowering);
    struct stretch stretch;
    stretch.count = 0;
    for (size_t i = 0; i < lowering->drafts.count; i++) {
        const struct wg_draft *draft = &lowering->drafts.items[i];
        struct wg_op *op = &ops[op_of[i]];
        if (is_target[i] || stretch.count == WG_MOST_CODE_STEPS)
            end_stretch(lowering, &stretch);
        if (draft->is_removed)
            continue;
        /* A check may have put its handler in front. */
        if (!draft->recipe || op->run != draft->op.run) {
            end_stretch(lowering, &stretch);
            continue;
        }
        stretch.first = stretch.count ? stretch.first : op;
        stretch.steps[stretch.count++] =
            (struct wg_code_step){draft->recipe, op_of[draft->result_lasts] - op_of[i]};
    }
    free(is_target);
}
