#include "cpu/lower/uses.h"

#include "cpu/halt.h"
#include "cpu/pace.h"
#include "cpu/update.h"

#include <stdlib.h>

enum fate {
    IS_STORED = 1,  /* or added to memory */
    IS_OFFERED = 2, /* to an atomic that may turn it down */
};

enum {
    MOST_DEPTH = 4, /* of computations between a load and the selp that guards it */
    MOST_GUARDS = 4,
    MOST_DISTANCE = 256, /* in drafts */
    FIRST_ADDRESS = 3,   /* the source of a selp that holds that of its first guarded load */
};

struct reading {
    uint32_t draft, source;
    uint32_t next; /* of the same register, plus 1 */
};

struct analysis {
    struct wg_lowering *lowering;
    struct wg_draft *drafts;
    uint8_t *fates;          /* by register */
    uint32_t *first_reading; /* likewise, plus 1 */
    WG_ARRAY(struct reading) readings;
    bool *is_target; /* by draft */
};

static size_t register_of(wg_slot slot)
{
    return slot / WG_BANK_COUNT;
}

static size_t head_of(const struct analysis *analysis, size_t index)
{
    while (wg_is_continuation(&analysis->drafts[index]))
        index--;
    return index;
}

static void list_readings(struct analysis *analysis)
{
    const struct wg_lowering *lowering = analysis->lowering;
    for (uint32_t index = 0; index < lowering->drafts.count; index++) {
        const struct wg_draft *draft = &analysis->drafts[index];

        for (uint32_t i = 0; !draft->is_removed && i < WG_OP_SOURCES; i++) {
            if (!wg_is_register(draft->op.in[i]))
                continue;
            uint32_t *first = &analysis->first_reading[register_of(draft->op.in[i])];
            WG_PUSH(&analysis->readings, (struct reading){index, i, *first});
            *first = (uint32_t)analysis->readings.count;
        }
    }
}

/* An atomic that does no harm when it goes by a stale value. */
static bool is_conditional(const struct wg_draft *draft)
{
    enum wg_update update = draft->op.access.variant;
    return draft->flow == WG_FLOW_UPDATES && update >= WG_UPDATE_MIN && update != WG_UPDATE_XOR;
}

static uint8_t fate_of_source(const struct analysis *analysis, struct reading reading)
{
    const struct wg_draft *draft = &analysis->drafts[head_of(analysis, reading.draft)];
    if (draft->flow == WG_FLOW_UPDATES)
        return !reading.source ? 0 : is_conditional(draft) ? IS_OFFERED : IS_STORED;
    if (draft->flow == WG_FLOW_ACCESSES && draft->op.instruction->form->opcode == WG_PTX_OP_ST)
        return IS_STORED;
    uint8_t fate = 0;
    for (size_t i = 0; i < WG_OP_RESULTS; i++)
        if (wg_is_register(draft->op.out[i]))
            fate |= analysis->fates[register_of(draft->op.out[i])];
    return fate;
}

static void find_fates(struct analysis *analysis)
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = analysis->readings.count; i-- > 0;) {
            struct reading reading = analysis->readings.items[i];
            uint8_t *fate =
                &analysis
                     ->fates[register_of(analysis->drafts[reading.draft].op.in[reading.source])];
            uint8_t more = fate_of_source(analysis, reading) & ~*fate;
            has_grown |= more != 0;
            *fate |= more;
        }
    }
}

struct guards {
    struct reading items[MOST_GUARDS];
    size_t count;
};

/* Whether the register matters only where a selp picks it, or what is computed from it. */
static bool is_guarded(const struct analysis *analysis, wg_slot slot, int depth, struct guards *out)
{
    for (uint32_t at = analysis->first_reading[register_of(slot)];
         at && at <= analysis->readings.count;) {
        struct reading reading = analysis->readings.items[at - 1];
        const struct wg_draft *reader = &analysis->drafts[reading.draft];
        at = reading.next;
        if (reader->flow == WG_FLOW_SELECTS && reading.source < 2) {
            if (out->count < MOST_GUARDS)
                out->items[out->count++] = reading;
            continue;
        }
        if (!reader->is_pure || depth == MOST_DEPTH)
            return false;
        for (size_t i = 0; i < WG_OP_RESULTS; i++)
            if (wg_is_register(reader->op.out[i]) &&
                !is_guarded(analysis, reader->op.out[i], depth + 1, out))
                return false;
    }
    return true;
}

/* Whether the load could as well be at the selp. */
static bool can_wait(const struct analysis *analysis, uint32_t load, uint32_t selp)
{
    wg_slot address = analysis->drafts[load].op.in[0];
    if (selp <= load || selp - load > MOST_DISTANCE)
        return false;
    for (uint32_t i = load; i < selp; i++) {
        const struct wg_draft *draft = &analysis->drafts[i];
        bool is_quiet = draft->is_removed || draft->is_pure || wg_is_continuation(draft) ||
                        draft->op.run == wg_run_turning_point || wg_is_plain_access(draft);
        if (!is_quiet || analysis->is_target[i + 1])
            return false;
        for (size_t k = 0; !draft->is_removed && k < WG_OP_RESULTS; k++)
            if (draft->op.out[k] == address)
                return false;
    }
    return true;
}

static bool precedes_its_atomic(const struct analysis *analysis, uint32_t load)
{
    const struct wg_op *op = &analysis->drafts[load].op;
    size_t end = WG_MIN(analysis->lowering->drafts.count, load + MOST_DISTANCE);
    for (const struct wg_draft *at = analysis->drafts + load; at < analysis->drafts + end; at++)
        if (is_conditional(at) && at->op.in[0] == op->in[0] && at->op.offset == op->offset)
            return true;
    return false;
}

/* A constant that is stored straight after a fence, as when a lock is let go. */
static bool sets_flag(const struct analysis *analysis, uint32_t store)
{
    const struct wg_draft *before = &analysis->drafts[store];
    if (before->op.in[1] % WG_BANK_COUNT != WG_BANK_CONSTANT)
        return false;
    while (before > analysis->drafts) {
        before--;
        if (!before->is_pure && !before->is_removed)
            break;
    }
    /* Without optimisation, a fence is a call. */
    return before->opcode == WG_PTX_OP_MEMBAR || before->opcode == WG_PTX_OP_FENCE ||
           analysis->lowering->kernel->module->ptx->is_debug;
}

static void judge_load(struct analysis *analysis, uint32_t index, struct wg_uses *uses)
{
    const struct wg_op *op = &analysis->drafts[index].op;
    uint8_t fate = 0;
    for (uint8_t element = 0; element < op->access.count; element++) {
        wg_slot result =
            analysis->drafts[index + element / WG_OP_RESULTS].op.out[element % WG_OP_RESULTS];
        struct guards guards = {.count = 0};
        if (result == WG_NO_SLOT)
            continue;
        fate |= analysis->fates[register_of(result)];
        if (op->access.is_strong || !is_guarded(analysis, result, 0, &guards)) {
            uses[index].sure_elements |= (uint8_t)(1U << element);
            continue;
        }
        for (const struct reading *at = guards.items; at < guards.items + guards.count; at++) {
            if (!can_wait(analysis, index, at->draft))
                continue;
            uses[at->draft].guarded[at->source].load = index + 1;
            uses[at->draft].guarded[at->source].element = element;
            analysis->drafts[at->draft].op.in[FIRST_ADDRESS + at->source] = op->in[0];
        }
    }
    /* Without optimisation, values pass through the stack and out of sight. */
    uses[index].is_peek =
        fate != IS_STORED || precedes_its_atomic(analysis, index) ||
        (analysis->lowering->kernel->module->ptx->is_debug && !op->access.is_strong);
}

struct wg_uses *wg_find_uses(struct wg_lowering *lowering)
{
    size_t count = lowering->drafts.count;
    struct wg_uses *uses = wg_alloc(count, sizeof *uses);
    if (!(lowering->kernel->watches & WG_WATCHES_RACES))
        return uses;
    struct analysis analysis = {
        .lowering = lowering,
        .drafts = lowering->drafts.items,
        .fates = wg_alloc(lowering->registers.count, sizeof *analysis.fates),
        .first_reading = wg_alloc(lowering->registers.count, sizeof *analysis.first_reading),
        .is_target = wg_find_targets(lowering),
    };
    list_readings(&analysis);
    find_fates(&analysis);
    for (uint32_t i = 0; i < count; i++) {
        const struct wg_draft *draft = &analysis.drafts[i];
        if (draft->flow != WG_FLOW_ACCESSES || draft->op.in[0] == WG_NO_SLOT)
            continue;
        if (draft->op.instruction->form->opcode == WG_PTX_OP_ST)
            uses[i].is_peek = sets_flag(&analysis, i);
        else
            judge_load(&analysis, i, uses);
    }
    free(analysis.readings.items);
    free(analysis.is_target);
    free(analysis.first_reading);
    free(analysis.fates);
    return uses;
}

void wg_lower_sites(struct wg_lowering *lowering, const struct wg_uses *uses, const uint32_t *op_of,
                    struct wg_op *ops, size_t count)
{
    struct wg_kernel *kernel = lowering->kernel;
    struct wg_site *sites = wg_arena_alloc(&kernel->arena, count, sizeof *sites);
    for (size_t i = 0; i < lowering->drafts.count; i++) {
        const struct wg_draft *draft = &lowering->drafts.items[i];
        if (draft->is_removed)
            continue;
        struct wg_op *op = &ops[op_of[i]];
        struct wg_site *site = &sites[op_of[i]];
        *site = (struct wg_site){.run = op->run,
                                 .instruction = op->instruction,
                                 .flow = draft->flow,
                                 .sure_elements = uses[i].sure_elements,
                                 .is_peek = uses[i].is_peek};
        for (size_t k = 0; k < WG_COUNT(site->guarded); k++)
            if (uses[i].guarded[k].load)
                site->guarded[k] = (struct wg_guarded_load){
                    &ops[op_of[uses[i].guarded[k].load - 1]], uses[i].guarded[k].element};
        bool is_engines = wg_is_continuation(draft) || op->run == wg_run_join ||
                          op->run == wg_run_turning_point || op->run == wg_run_refusal;
        wg_handler *watcher =
            is_engines ? NULL : wg_watcher_of(op->instruction->form, op, kernel->watches, site);
        op->run = watcher ? watcher : op->run;
        kernel->publishes |= site->release == WG_SCOPE_DEVICE;
    }
    lowering->function->sites = sites;
}
