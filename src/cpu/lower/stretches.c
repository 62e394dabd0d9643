/* Finds the stretches of ops that become native code. */
#include "cpu/lower/draft.h"
#include "cpu/native/code.h"

#include <stdlib.h>

enum {
    MOST_OPS = UINT8_MAX,
};

struct stretch {
    struct wg_op *first;
    struct wg_draft *first_draft;
    size_t count;
    struct wg_code_step steps[MOST_OPS];
};

static void end_stretch(struct wg_lowering *lowering, struct stretch *stretch)
{
    /* Code for single ops crowds the cache, and pays only where a debugger keeps so many. */
    if (stretch->count >= (lowering->kernel->hooks ? 1 : 2))
        wg_code_add(lowering->kernel->code, stretch->first, stretch->steps, stretch->count);
    /* With a debugger no draft is removed, so the ops are the drafts. */
    for (size_t i = 0; lowering->kernel->hooks && i < stretch->count; i++)
        stretch->first_draft[i].native_count = (uint8_t)(stretch->count - i);
    stretch->count = 0;
}

void wg_lower_stretches(struct wg_lowering *lowering, const uint32_t *op_of, struct wg_op *ops)
{
    bool is_debugged = lowering->kernel->hooks, *is_target = wg_find_targets(lowering);
    struct stretch stretch;
    stretch.count = 0;
    for (size_t i = 0; i < lowering->drafts.count; i++) {
        struct wg_draft *draft = &lowering->drafts.items[i];
        struct wg_op *op = &ops[op_of[i]];
        if (is_target[i] || stretch.count == MOST_OPS)
            end_stretch(lowering, &stretch);
        if (draft->is_removed)
            continue;
        /* A check may have put its handler in front. */
        if (!draft->recipe || op->run != draft->op.run) {
            end_stretch(lowering, &stretch);
            continue;
        }
        if (!stretch.count) {
            stretch.first = op;
            stretch.first_draft = draft;
        }
        stretch.steps[stretch.count++] = (struct wg_code_step){
            draft->recipe, is_debugged ? UINT32_MAX : op_of[draft->result_lasts] - op_of[i]};
    }
    free(is_target);
}
