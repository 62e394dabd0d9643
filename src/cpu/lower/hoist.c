/*
 * Much of a kernel computes only from its parameters, %ctaid or %tid. Such an op leaves the code
 * for a prologue, which runs once for a launch or a block, or once for the warps that have one
 * place in all blocks. Its result is then one more register of a bank.
 */
#include "cpu/lower/draft.h"
#include "cpu/native/recipe.h"

#include <stdlib.h>

enum {
    /* A prologue also computes what is never reached, and a thread's bank is every warp's own. */
    MOST_BANK_SIZE = 16 << 10,
    MOST_TRIES = 1024,
};

struct fate {
    uint32_t writes;
    uint32_t first_read, last_read; /* drafts; the former plus 1 */
    bool is_stored;                 /* the sync check goes by the op that made such a value */
};

struct branch {
    uint32_t from, to; /* drafts */
};

struct hoister {
    struct wg_lowering *lowering;
    struct fate *fates;
    WG_ARRAY(struct branch) branches;
    unsigned try_count;
};

/* Their handlers need nothing of a warp but the registers. */
static bool is_arithmetic(enum wg_ptx_opcode opcode)
{
    static const bool table[WG_PTX_OPCODE_COUNT] = {
#define IS(id) [WG_PTX_OP_##id] = true
        IS(ADD), IS(SUB),  IS(MUL),   IS(MUL24), IS(MAD),  IS(FMA),  IS(DIV),  IS(REM),
        IS(NEG), IS(ABS),  IS(MIN),   IS(MAX),   IS(AND),  IS(OR),   IS(XOR),  IS(NOT),
        IS(SHL), IS(SHR),  IS(SHF),   IS(BFE),   IS(BFI),  IS(PRMT), IS(POPC), IS(CLZ),
        IS(RCP), IS(SQRT), IS(RSQRT), IS(SETP),  IS(SELP), IS(CVT),  IS(MOV),
#undef IS
    };
    return table[opcode];
}

static struct fate *fate_of(struct fate *fates, wg_slot slot)
{
    return wg_is_register(slot) ? &fates[slot / WG_BANK_COUNT] : NULL;
}

static void survey(struct hoister *hoister, uint32_t at)
{
    const struct wg_draft *draft = &hoister->lowering->drafts.items[at];
    for (size_t i = 0; i < WG_OP_RESULTS; i++)
        if (wg_is_register(draft->op.out[i]))
            fate_of(hoister->fates, draft->op.out[i])->writes++;
    for (size_t i = 0; i < WG_OP_SOURCES; i++) {
        struct fate *fate = fate_of(hoister->fates, draft->op.in[i]);
        if (!fate)
            continue;
        fate->first_read = fate->first_read ? fate->first_read : at + 1;
        fate->last_read = at;
        fate->is_stored |= draft->opcode == WG_PTX_OP_ST && i == 1;
    }
    if (draft->target != WG_PTX_NOWHERE)
        WG_PUSH(&hoister->branches,
                (struct branch){at, hoister->lowering->first_draft[draft->target]});
}

/* The first draft after the one `at` that a lane could come to without it. */
static uint32_t first_bypass(const struct hoister *hoister, uint32_t at)
{
    const struct branch *branches = hoister->branches.items;
    uint32_t first = UINT32_MAX;
    for (size_t i = 0; i < hoister->branches.count && branches[i].from < at; i++)
        first = branches[i].to > at ? WG_MIN(first, branches[i].to) : first;
    for (size_t i = hoister->branches.count; i-- > 0 && branches[i].from >= first;)
        first = branches[i].to > at ? WG_MIN(first, branches[i].to) : first;
    return first;
}

static void rename_sources(const struct wg_lowering *lowering, struct wg_op *op)
{
    for (size_t i = 0; i < WG_OP_SOURCES; i++)
        if (wg_is_register(op->in[i]) && lowering->slots[op->in[i] / WG_BANK_COUNT] != WG_NO_SLOT)
            op->in[i] = lowering->slots[op->in[i] / WG_BANK_COUNT];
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

/* A debugger still stops at the instruction. */
static void leave_place(struct wg_lowering *lowering, struct wg_draft *draft)
{
    lowering->instruction = draft->op.instruction;
    draft->op = wg_draft_blank(lowering).op;
    draft->op.run = wg_run_nothing;
    draft->flow = WG_FLOW_COMPUTES;
    draft->recipe = &wg_empty_recipe;
}

static void try_to_hoist(struct hoister *hoister, uint32_t at)
{
    struct wg_lowering *lowering = hoister->lowering;
    struct wg_draft *draft = &lowering->drafts.items[at];
    wg_slot result = draft->op.out[0];
    struct fate *fate = fate_of(hoister->fates, result);
    enum wg_special_scope scope;
    if (!draft->is_pure || !is_arithmetic(draft->opcode) || !fate || fate->writes != 1 ||
        fate->is_stored || draft->op.out[1] != WG_NO_SLOT ||
        !find_scope(lowering->banks, &draft->op, &scope) ||
        lowering->kernel->bank_sizes[wg_bank_of(scope)] >= MOST_BANK_SIZE)
        return;
    /* A lane that reads it unwritten is the init check's business. */
    if (hoister->try_count++ >= MOST_TRIES ||
        (fate->first_read &&
         (fate->first_read <= at + 1 || fate->last_read >= first_bypass(hoister, at))))
        return;
    size_t number = result / WG_BANK_COUNT;
    lowering->slots[number] = draft->is_move
                                  ? draft->op.in[0]
                                  : wg_bank_computed(lowering->banks, scope,
                                                     lowering->registers.items[number], draft->op);
    if (lowering->kernel->hooks)
        leave_place(lowering, draft);
    else
        draft->is_removed = true;
}

void wg_lower_hoist(struct wg_lowering *lowering)
{
    struct hoister hoister = {.lowering = lowering,
                              .fates = wg_alloc(lowering->registers.count, sizeof *hoister.fates)};
    struct wg_draft *drafts = lowering->drafts.items;
    for (uint32_t at = 0; at < lowering->drafts.count; at++)
        if (!drafts[at].is_removed)
            survey(&hoister, at);
    for (uint32_t at = 0; at < lowering->drafts.count; at++) {
        rename_sources(lowering, &drafts[at].op);
        if (!drafts[at].is_removed)
            try_to_hoist(&hoister, at);
    }
    free(hoister.branches.items);
    free(hoister.fates);
}
