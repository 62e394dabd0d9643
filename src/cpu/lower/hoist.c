/*
 * Much of a kernel computes only from its parameters, %ctaid or %tid. Such an op leaves the code for
 * a prologue, which runs once for a launch or a block, or once for the warps that have one place in
 * all blocks. Its result is then one more register of a bank.
 */
#include "cpu/lower/draft.h"

#include <stdlib.h>

struct fate {
    uint32_t writes;
    bool is_stored; /* the sync check goes by the op that made such a value */
    wg_slot hoisted_to;
};

/* Their handlers need nothing of a warp but the registers. */
static bool is_arithmetic(enum wg_ptx_opcode opcode)
{
    static const bool table[WG_PTX_OPCODE_COUNT] = {
#define IS(id) [WG_PTX_OP_##id] = true
        IS(ADD), IS(SUB), IS(MUL), IS(MUL24), IS(MAD), IS(FMA),  IS(DIV),  IS(REM),   IS(NEG),  IS(ABS),
        IS(MIN), IS(MAX), IS(AND), IS(OR),    IS(XOR), IS(NOT),  IS(SHL),  IS(SHR),   IS(SHF),  IS(BFE),
        IS(BFI), IS(PRMT), IS(POPC), IS(CLZ), IS(RCP), IS(SQRT), IS(RSQRT), IS(SETP), IS(SELP), IS(CVT),
        IS(MOV),
#undef IS
    };
    return table[opcode];
}

static struct fate *fate_of(struct fate *fates, wg_slot slot)
{
    return wg_is_register(slot) ? &fates[slot / WG_BANK_COUNT] : NULL;
}

static void note_fates(const struct wg_draft *draft, struct fate *fates)
{
    for (size_t i = 0; i < WG_OP_RESULTS; i++)
        if (wg_is_register(draft->op.out[i]))
            fate_of(fates, draft->op.out[i])->writes++;
    if (draft->opcode == WG_PTX_OP_ST && wg_is_register(draft->op.in[1]))
        fate_of(fates, draft->op.in[1])->is_stored = true;
}

static void rename_sources(struct wg_op *op, struct fate *fates)
{
    for (size_t i = 0; i < WG_OP_SOURCES; i++) {
        const struct fate *fate = fate_of(fates, op->in[i]);
        op->in[i] = fate && fate->hoisted_to ? fate->hoisted_to : op->in[i];
    }
}

/* False if a source is a register, or if some differ by block and others by thread. */
static bool find_scope(const struct wg_banks *banks, const struct wg_op *op,
                       enum wg_special_scope *out)
{
    *out = WG_OF_LAUNCH;
    for (size_t i = 0; i < WG_OP_SOURCES; i++) {
        if (wg_is_register(op->in[i]))
            return false;
        enum wg_special_scope scope = wg_bank_scope(banks, op->in[i]);
        if (scope != WG_OF_LAUNCH && *out != WG_OF_LAUNCH && scope != *out)
            return false;
        *out = scope == WG_OF_LAUNCH ? *out : scope;
    }
    return true;
}

static void try_to_hoist(struct wg_lowering *lowering, struct wg_draft *draft, struct fate *fates)
{
    wg_slot result = draft->op.out[0];
    struct fate *fate = fate_of(fates, result);
    enum wg_special_scope scope;
    if (!draft->is_pure || !is_arithmetic(draft->opcode) || !fate || fate->writes != 1 ||
        fate->is_stored || draft->op.out[1] != WG_NO_SLOT ||
        !find_scope(lowering->banks, &draft->op, &scope))
        return;
    fate->hoisted_to = wg_bank_computed(lowering->banks, scope,
                                        lowering->registers.items[result / WG_BANK_COUNT], draft->op);
    draft->is_removed = true;
}

void wg_lower_hoist(struct wg_lowering *lowering)
{
    struct fate *fates = wg_alloc(lowering->registers.count, sizeof *fates);
    struct wg_draft *drafts = lowering->drafts.items, *end = drafts + lowering->drafts.count;
    for (const struct wg_draft *draft = drafts; draft < end; draft++)
        if (!draft->is_removed)
            note_fates(draft, fates);
    for (struct wg_draft *draft = drafts; draft < end; draft++) {
        rename_sources(&draft->op, fates);
        if (!draft->is_removed)
            try_to_hoist(lowering, draft, fates);
    }
    /* A use may stand before its definition, as in a loop that is entered in the middle. */
    for (struct wg_draft *draft = drafts; draft < end; draft++)
        rename_sources(&draft->op, fates);
    free(fates);
}
