/* Finds the registers that the init check could ever mark: see cpu/watch/marks.h. */
#include "cpu/lower/draft.h"

static bool reads_any(const struct wg_op *op, const bool *registers)
{
    for (size_t i = 0; i < WG_OP_SOURCES; i++)
        if (wg_is_register(op->in[i]) && registers[op->in[i] / WG_BANK_COUNT])
            return true;
    return false;
}

/* True if it has found more. */
static bool spread(const struct wg_lowering *lowering, bool *is_doubtful)
{
    bool has_grown = false;
    uint32_t detour_end = 0;
    for (uint32_t at = 0; at < lowering->drafts.count; at++) {
        const struct wg_draft *draft = &lowering->drafts.items[at];
        bool reads_doubtful = reads_any(&draft->op, is_doubtful);
        if (reads_doubtful && draft->join != WG_PTX_NOWHERE)
            detour_end = WG_MAX(detour_end, lowering->first_draft[draft->join]);
        if (draft->is_removed || (draft->is_pure && !reads_doubtful && at >= detour_end &&
                                  !wg_is_continuation(draft + 1)))
            continue;
        for (size_t i = 0; i < WG_OP_RESULTS; i++) {
            if (!wg_is_register(draft->op.out[i]))
                continue;
            has_grown |= !is_doubtful[draft->op.out[i] / WG_BANK_COUNT];
            is_doubtful[draft->op.out[i] / WG_BANK_COUNT] = true;
        }
    }
    return has_grown;
}

bool *wg_find_doubtful_registers(const struct wg_lowering *lowering)
{
    bool *is_doubtful = wg_alloc(lowering->registers.count, sizeof *is_doubtful);
    const int most_sweeps = 8; /* a doubt may take one to go round a loop by one register */
    for (int sweep = 1;
         lowering->kernel->watches & WG_WATCHES_GAPS && spread(lowering, is_doubtful); sweep++)
        if (sweep == most_sweeps)
            memset(is_doubtful, true, lowering->registers.count);
    return is_doubtful;
}
