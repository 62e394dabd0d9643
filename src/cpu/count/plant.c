#include "cpu/count/plant.h"

#include "cpu/count/probe.h"
#include "device/tally.h"

enum {
    STRETCH_WIDTH = WG_READS - WG_INSTRUCTIONS,
    ATOMIC_WIDTH = WG_OTHER_ACCESSES - WG_ATOMIC_REQUESTS,
    MOST_PATTERNS = 128, /* on a sheet; further probes share them */
    TILE_ROWS = 8,       /* of ldmatrix, each with a lane to give its address */
    TILE_ROW_SIZE = 16,
};

/* The sources of a cp.async, as cpu/async.c lowers it. */
enum {
    COPY_TO,
    COPY_FROM,
    COPY_SIZE,
    COPY_READ_SIZE,
    COPY_IGNORES,
};

/* Whether the lanes that run the instruction are sure to be those that run the next. */
static bool keeps_lanes(const struct wg_ptx_instruction *instruction)
{
    enum wg_ptx_opcode opcode = instruction->form->opcode;
    return opcode == WG_PTX_OP_LD || opcode == WG_PTX_OP_ST ||
           (opcode != WG_PTX_UNKNOWN && wg_ptx_opcode_row(opcode)->effect == WG_PTX_PURE);
}

struct wg_planter wg_planter_for(const struct wg_ptx_body *body, const bool *is_join)
{
    bool *starts = wg_alloc(body->instruction_count + 1, sizeof *starts);
    for (size_t i = 0; i < body->instruction_count; i++) {
        starts[i] |= i == 0 || is_join[i] || !keeps_lanes(&body->instructions[i - 1]);
        size_t count;
        const struct wg_ptx_operand *targets = wg_ptx_jump_targets(&body->instructions[i], &count);
        for (size_t t = 0; t < count; t++)
            starts[targets[t].index] = true;
    }
    return (struct wg_planter){.body = body, .starts_stretch = starts};
}

static uint32_t take_words(struct wg_tally *tally, uint32_t width)
{
    tally->word_count += width;
    return tally->word_count - width;
}

static void add_entry(struct wg_lowering *lowering, uint32_t word, enum wg_counter first,
                      uint32_t width)
{
    WG_PUSH(&lowering->kernel->tally->entries,
            (struct wg_tally_entry){lowering->instruction->line, word, width, first});
}

void wg_plant_before(struct wg_lowering *lowering, struct wg_planter *planter, uint32_t index)
{
    if (planter->starts_stretch[index]) {
        struct wg_draft draft = wg_draft_blank(lowering);
        draft.op.run = wg_run_stretch_probe;
        draft.op.mode = planter->stretch_word = take_words(lowering->kernel->tally, STRETCH_WIDTH);
        wg_draft_add(lowering, draft);
    }
    add_entry(lowering, planter->stretch_word, WG_INSTRUCTIONS, STRETCH_WIDTH);
}

static struct wg_draft draft_probe(struct wg_lowering *lowering, struct wg_probe probe,
                                   wg_slot address, enum wg_counter first)
{
    struct wg_tally *tally = lowering->kernel->tally;
    bool is_atomic = first == WG_ATOMIC_REQUESTS;
    uint32_t width = is_atomic ? ATOMIC_WIDTH : WG_TRAFFIC_COUNT;
    probe.word = take_words(tally, width);
    add_entry(lowering, probe.word, first, width);
    if (!is_atomic && probe.space != WG_PTX_LOCAL) {
        uint32_t taken = (uint32_t)(tally->scratch_size / sizeof(struct wg_access_pattern));
        probe.pattern = taken < MOST_PATTERNS ? taken : tally->entries.count % MOST_PATTERNS;
        tally->scratch_size += taken < MOST_PATTERNS ? sizeof(struct wg_access_pattern) : 0;
    }

    struct wg_draft draft = wg_draft_blank(lowering);
    draft.op.run = is_atomic ? wg_run_atomic_probe : wg_run_access_probe;
    draft.op.in[WG_PROBE_ADDRESS] = address;
    draft.is_probe = true;
    draft.op.detail = wg_arena_copy(&lowering->kernel->arena, &probe, 1, sizeof probe);
    return draft;
}

/* A load may overwrite its own address, so its probe goes first. */
static void insert(struct wg_lowering *lowering, size_t at, struct wg_draft draft)
{
    wg_draft_add(lowering, draft);
    struct wg_draft *place = &lowering->drafts.items[at];
    memmove(place + 1, place, (lowering->drafts.count - 1 - at) * sizeof *place);
    *place = draft;
}

/* The probe has its lanes and its size. */
static void probe_access(struct wg_lowering *lowering, size_t at, enum wg_counter first,
                         struct wg_probe probe)
{
    struct wg_op op = lowering->drafts.items[at].op;
    probe.offset = op.offset;
    probe.space = op.in[0] == WG_NO_SLOT ? WG_PTX_LOCAL : op.access.space;
    probe.is_narrow = op.access.is_narrow;
    if (probe.size && op.instruction->form->space != WG_PTX_PARAM && probe.space != WG_PTX_CONST)
        insert(lowering, at, draft_probe(lowering, probe, op.in[0], first));
}

static void probe_plain_access(struct wg_lowering *lowering, const struct wg_planter *planter,
                               uint32_t index, enum wg_counter first)
{
    for (size_t at = lowering->first_draft[index]; at < lowering->drafts.count; at++) {
        const struct wg_draft *draft = &lowering->drafts.items[at];
        if (draft->opcode == lowering->instruction->form->opcode) {
            uint32_t size = (uint32_t)draft->op.access.size * draft->op.access.count;
            struct wg_probe probe = {
                .lanes = WG_FULL_MASK,
                .size = size,
                .neighbours = wg_neighbours_of(planter->body, planter->starts_stretch, index, size),
            };
            probe_access(lowering, at, first, probe);
            return;
        }
    }
}

/* Where the op of an instruction with a lowering of its own is: after those that prepare for it. */
static size_t last_op(const struct wg_lowering *lowering)
{
    size_t at = lowering->drafts.count - 1;
    while (wg_is_continuation(&lowering->drafts.items[at]))
        at--;
    return at;
}

static void probe_tiles(struct wg_lowering *lowering, enum wg_counter first)
{
    size_t at = last_op(lowering);
    uint32_t rows = TILE_ROWS * lowering->drafts.items[at].op.access.count;
    probe_access(
        lowering, at, first,
        (struct wg_probe){.lanes = WG_FULL_MASK >> (WG_LANES - rows), .size = TILE_ROW_SIZE});
}

static void probe_copy(struct wg_lowering *lowering)
{
    const struct wg_ptx_operand *size = &lowering->instruction->operands[COPY_SIZE];
    if (size->kind != WG_PTX_INTEGER || (size->value != 4 && size->value != 8 && size->value != 16))
        return;
    size_t at = last_op(lowering);
    struct wg_op copy = lowering->drafts.items[at].op;
    struct wg_probe probe = {
        .lanes = WG_FULL_MASK, .size = (uint32_t)size->value, .space = WG_PTX_SHARED};
    insert(lowering, at, draft_probe(lowering, probe, copy.in[COPY_TO], WG_WRITES));
    probe.space = WG_PTX_GLOBAL;
    struct wg_draft read = draft_probe(lowering, probe, copy.in[COPY_FROM], WG_READS);
    read.op.in[WG_PROBE_READ_SIZE] = copy.in[COPY_READ_SIZE];
    read.op.in[WG_PROBE_IGNORES] = copy.in[COPY_IGNORES];
    insert(lowering, at, read);
}

void wg_plant_after(struct wg_lowering *lowering, const struct wg_planter *planter, uint32_t index)
{
    if (lowering->refusal)
        return;
    switch (lowering->instruction->form->opcode) {
    case WG_PTX_OP_LD:
    case WG_PTX_OP_LDU:
        probe_plain_access(lowering, planter, index, WG_READS);
        break;
    case WG_PTX_OP_ST:
        probe_plain_access(lowering, planter, index, WG_WRITES);
        break;
    case WG_PTX_OP_ATOM:
    case WG_PTX_OP_RED:
        probe_plain_access(lowering, planter, index, WG_ATOMIC_REQUESTS);
        break;
    case WG_PTX_OP_LDMATRIX:
        probe_tiles(lowering, WG_READS);
        break;
    case WG_PTX_OP_STMATRIX:
        probe_tiles(lowering, WG_WRITES);
        break;
    case WG_PTX_OP_CP_ASYNC:
        probe_copy(lowering);
        break;
    case WG_PTX_OP_WMMA_LOAD:
    case WG_PTX_OP_WMMA_STORE:
    case WG_PTX_OP_TEX:
    case WG_PTX_OP_TLD4:
    case WG_PTX_OP_SULD:
    case WG_PTX_OP_SUST:
    case WG_PTX_OP_SURED:
    case WG_PTX_OP_BULK:
    case WG_PTX_OP_BULK_REDUCE:
    case WG_PTX_OP_ST_BULK:
    case WG_PTX_OP_ST_ASYNC:
    case WG_PTX_OP_RED_ASYNC:
        add_entry(lowering, planter->stretch_word + WG_INSTRUCTIONS, WG_OTHER_ACCESSES, 1);
        break;
    default:
        break;
    }
}
