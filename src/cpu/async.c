/*
 * Asynchronous copies, stores and reductions, which we do at once. They go a lane at a time, and
 * their addresses are all lowered to generic ones.
 */
#include "cpu/access.h"
#include "cpu/lower/draft.h"
#include "cpu/mbarrier.h"
#include "cpu/update.h"

wg_lowerer wg_lower_cp_async, wg_lower_bulk, wg_lower_async_store, wg_lower_bulk_store,
    wg_lower_try_cancel;

/* The sources of the ops here. */
enum {
    TO,
    FROM,
    SIZE,
    MBARRIER,
    BLOCKS,               /* of a multicast */
    READ_SIZE = MBARRIER, /* these two are cp.async's */
    IGNORES = BLOCKS,
    STORE_MBARRIER = FROM, /* and these st.async's and red.async's */
    STORE_VALUES,
};

enum {
    BULK_ALIGNMENT = 16
};

/* One lane's part of an op. */
struct job {
    struct wg_lanes *lanes;
    const struct wg_op *op;
    unsigned lane;
    uint32_t alignment;
};

static uint8_t *storage_at(const struct job *job, uint64_t address, enum wg_access_mode mode,
                           uint32_t size)
{
    struct wg_request request = {
        .space = WG_PTX_GENERIC, .mode = mode, .alignment = job->alignment, .size = size};
    return size ? wg_translate_lane(wg_warp_of(job->lanes), job->op, &request, job->lane, address)
                : NULL;
}

static uint8_t *storage_of(const struct job *job, int source, enum wg_access_mode mode,
                           uint32_t size)
{
    return storage_at(job, wg_lane_64(job->lanes, job->op->in[source], job->lane), mode, size);
}

static void signal_bytes(struct job job, uint64_t address, uint32_t size)
{
    job.alignment = sizeof(struct wg_mbarrier);
    void *barrier = storage_at(&job, address, WG_ATOMIC, sizeof(struct wg_mbarrier));
    if (barrier)
        wg_mbarrier_apply(barrier, (struct wg_mbarrier_change){
                                       .bytes = -(int32_t)(size & WG_MBARRIER_COUNT_MASK)});
}

/* What is not read, or cannot be, is filled with zeros. */
static void copy(uint8_t *to, uint32_t size, const uint8_t *from, uint32_t read_size)
{
    if (to && from)
        memmove(to, from, read_size);
    if (to)
        memset(to + (from ? read_size : 0), 0, size - (from ? read_size : 0));
}

static const struct wg_op *copy_async(struct wg_lanes *lanes, const struct wg_op *op)
{
    uint32_t ignoring = op->in[IGNORES] == WG_NO_SLOT ? 0 : wg_predicate(lanes, op->in[IGNORES]);
    WG_EACH_LANE(lane, lanes->active) {
        uint32_t size = wg_lane_or(lanes, op->in[SIZE], lane, 0);
        uint32_t read_size =
            ignoring >> lane & 1 ? 0 : wg_lane_or(lanes, op->in[READ_SIZE], lane, size);
        struct job job = {lanes, op, lane, WG_MAX(size, 1)};
        read_size = WG_MIN(read_size, size);
        const uint8_t *from = storage_of(&job, FROM, WG_READ, read_size);
        copy(storage_of(&job, TO, WG_WRITE, size), size, from, read_size);
    }
    return wg_unless_halted(wg_warp_of(lanes), op);
}

static void reduce(struct wg_access access, uint8_t *to, const uint8_t *from, uint32_t size)
{
    for (uint32_t at = 0; to && from && size - at >= access.size; at += access.size) {
        uint64_t value = 0;
        memcpy(&value, from + at, access.size);
        /* Unlike an atomic, this keeps the subnormals of an f32. */
        bool is_global = access.space == WG_PTX_GLOBAL && access.type != WG_PTX_F32;
        wg_update_element(access, is_global, to + at, value);
    }
}

/* An op whose access has a size reduces. */
static const struct wg_op *copy_bulk(struct wg_lanes *lanes, const struct wg_op *op)
{
    WG_EACH_LANE(lane, lanes->active) {
        struct job job = {lanes, op, lane, BULK_ALIGNMENT};
        uint32_t size = wg_lane_or(lanes, op->in[SIZE], lane, 0);
        const uint8_t *from =
            op->in[FROM] == WG_NO_SLOT ? NULL : storage_of(&job, FROM, WG_READ, size);
        for (uint32_t blocks = wg_lane_or(lanes, op->in[BLOCKS], lane, 1) & UINT16_MAX; blocks;
             blocks &= blocks - 1) {
            uint64_t to = wg_lane_64(lanes, op->in[TO], lane);
            uint64_t barrier =
                op->in[MBARRIER] == WG_NO_SLOT ? 0 : wg_lane_64(lanes, op->in[MBARRIER], lane);
            if (op->in[BLOCKS] != WG_NO_SLOT) {
                to = wg_shared_in_block(to, (uint32_t)__builtin_ctz(blocks));
                barrier = wg_shared_in_block(barrier, (uint32_t)__builtin_ctz(blocks));
            }
            if (op->access.size)
                reduce(op->access, storage_at(&job, to, WG_ATOMIC, size), from, size);
            else
                copy(storage_at(&job, to, WG_WRITE, size), size, from, size);
            if (op->in[MBARRIER] != WG_NO_SLOT)
                signal_bytes(job, barrier, size);
        }
    }
    return wg_unless_halted(wg_warp_of(lanes), op);
}

static const struct wg_op *store_async(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_access access = op->access;
    uint32_t size = (uint32_t)access.size * access.count;
    WG_EACH_LANE(lane, lanes->active) {
        struct job job = {lanes, op, lane, size};
        uint8_t *to =
            storage_of(&job, TO, access.variant == WG_UPDATE_EXCH ? WG_WRITE : WG_ATOMIC, size);
        for (size_t i = 0; to && i < access.count; i++) {
            wg_slot slot = wg_op_source(op, STORE_VALUES + i);
            wg_update_element(access, access.space == WG_PTX_GLOBAL, to + i * access.size,
                              access.size == sizeof(uint64_t) ? wg_lane_64(lanes, slot, lane)
                                                              : wg_lane_or(lanes, slot, lane, 0));
        }
        if (op->in[STORE_MBARRIER] != WG_NO_SLOT)
            signal_bytes(job, wg_lane_64(lanes, op->in[STORE_MBARRIER], lane), size);
    }
    return wg_unless_halted(wg_warp_of(lanes), op);
}

/* False, and refused, unless the instruction has so many operands beside a cache policy. */
static bool has_operands(struct wg_lowering *lowering, size_t least, size_t most)
{
    const struct wg_ptx_instruction *instruction = lowering->instruction;
    size_t count = instruction->operand_count - wg_ptx_has(instruction->form, "L2::cache_hint");
    if (count < least || count > most)
        wg_lower_refuse_form(lowering);
    return count >= least && count <= most;
}

static wg_slot address_operand(struct wg_lowering *lowering, size_t index, enum wg_ptx_space space)
{
    return wg_lower_generic_address(lowering, &lowering->instruction->operands[index], space);
}

/* Of an instruction that starts with a destination, a source and a size. */
static struct wg_draft draft_copy(struct wg_lowering *lowering, wg_handler *handler)
{
    const struct wg_ptx_form *form = lowering->instruction->form;
    bool is_from_global = form->space == WG_PTX_SHARED && wg_ptx_has(form, "global");
    struct wg_draft draft = wg_draft_blank(lowering);
    draft.op.run = handler;
    draft.op.access.space = form->space;
    draft.op.in[TO] = address_operand(lowering, TO, form->space);
    draft.op.in[FROM] =
        address_operand(lowering, FROM, is_from_global ? WG_PTX_GLOBAL : WG_PTX_SHARED);
    draft.op.in[SIZE] =
        wg_lower_source(lowering, &lowering->instruction->operands[SIZE], WG_PTX_U32);
    if (form->space == WG_PTX_GENERIC)
        wg_lower_refuse_form(lowering);
    return draft;
}

void wg_lower_cp_async(struct wg_lowering *lowering)
{
    const struct wg_ptx_instruction *instruction = lowering->instruction;
    if (!has_operands(lowering, 3, 4))
        return;
    struct wg_draft draft = draft_copy(lowering, copy_async);
    if (instruction->operand_count - wg_ptx_has(instruction->form, "L2::cache_hint") == 4) {
        const struct wg_ptx_operand *last = &instruction->operands[3];
        bool is_predicate = last->kind == WG_PTX_REGISTER &&
                            lowering->registers.items[last->index] == WG_SHAPE_PREDICATE;
        draft.op.in[is_predicate ? IGNORES : READ_SIZE] =
            wg_lower_source(lowering, last, is_predicate ? WG_PTX_PRED : WG_PTX_U32);
    }
    wg_draft_add(lowering, draft);
}

static bool signals(const struct wg_ptx_form *form)
{
    return wg_ptx_has(form, "mbarrier::complete_tx::bytes");
}

void wg_lower_bulk(struct wg_lowering *lowering)
{
    const struct wg_ptx_form *form = lowering->instruction->form;
    size_t count = signals(form) ? 4 + wg_ptx_has(form, "multicast::cluster") : 3;
    if (!has_operands(lowering, count, count))
        return;
    struct wg_draft draft = draft_copy(lowering, copy_bulk);
    if (count > MBARRIER)
        draft.op.in[MBARRIER] = address_operand(lowering, MBARRIER, WG_PTX_SHARED);
    if (count > BLOCKS)
        draft.op.in[BLOCKS] =
            wg_lower_source(lowering, &lowering->instruction->operands[BLOCKS], WG_PTX_U16);
    if (form->opcode == WG_PTX_OP_BULK_REDUCE && !wg_update_describe(form, &draft.op.access))
        wg_lower_refuse_form(lowering);
    wg_draft_add(lowering, draft);
}

/* A store is an exchange whose result nobody wants. */
void wg_lower_async_store(struct wg_lowering *lowering)
{
    const struct wg_ptx_form *form = lowering->instruction->form;
    if (!has_operands(lowering, 2 + signals(form), 2 + signals(form)))
        return;
    struct wg_draft draft = wg_draft_blank(lowering);
    struct wg_access *access = &draft.op.access;
    draft.op.run = store_async;
    bool is_update = wg_update_describe(form, access);
    if (form->opcode == WG_PTX_OP_ST_ASYNC)
        *access = (struct wg_access){.size = access->size, .variant = WG_UPDATE_EXCH};
    if (access->size < sizeof(uint16_t) || (form->opcode == WG_PTX_OP_RED_ASYNC && !is_update))
        wg_lower_refuse_form(lowering);

    struct wg_slots slots = {.in_count = STORE_VALUES};
    slots.in[TO] = address_operand(lowering, 0, form->space);
    slots.in[STORE_MBARRIER] =
        signals(form) ? address_operand(lowering, 2, form->space) : WG_NO_SLOT;
    wg_lower_sources(lowering, &lowering->instruction->operands[1], form->vector, form->type,
                     &slots);
    access->space = form->space;
    access->count = (unsigned)(slots.in_count - STORE_VALUES);
    wg_draft_add_long(lowering, draft, &slots);
}

/* A bulk copy with no source brings zeros. */
static struct wg_draft draft_zeros(struct wg_lowering *lowering, wg_slot size)
{
    struct wg_draft draft = wg_draft_blank(lowering);
    draft.op.run = copy_bulk;
    draft.op.in[TO] = address_operand(lowering, 0, lowering->instruction->form->space);
    draft.op.in[SIZE] = size;
    return draft;
}

static const struct wg_op *store_bulk(struct wg_lanes *lanes, const struct wg_op *op)
{
    WG_EACH_LANE(lane, lanes->active) {
        struct job job = {lanes, op, lane, sizeof(uint64_t)};
        uint32_t size = wg_lane_or(lanes, op->in[SIZE], lane, 0);
        copy(storage_of(&job, TO, WG_WRITE, size), size, NULL, 0);
    }
    return wg_unless_halted(wg_warp_of(lanes), op);
}

void wg_lower_bulk_store(struct wg_lowering *lowering)
{
    if (!has_operands(lowering, 3, 3))
        return;
    struct wg_draft draft = draft_zeros(
        lowering, wg_lower_source(lowering, &lowering->instruction->operands[1], WG_PTX_U32));
    draft.op.run = store_bulk;
    wg_draft_add(lowering, draft);
}

/* A request to take over another cluster's work may always fail. Our answer for that is zero. */
void wg_lower_try_cancel(struct wg_lowering *lowering)
{
    const struct wg_ptx_form *form = lowering->instruction->form;
    if (!has_operands(lowering, 2, 2))
        return;
    struct wg_draft draft =
        draft_zeros(lowering, wg_bank_constant(lowering->banks, WG_SHAPE_32, BULK_ALIGNMENT));
    draft.op.in[MBARRIER] = address_operand(lowering, 1, form->space);
    if (wg_ptx_has(form, "multicast::cluster::all"))
        draft.op.in[BLOCKS] = wg_bank_preset(
            lowering->banks,
            (struct wg_preset){.shape = WG_SHAPE_32, .special = &wg_special_cluster_mask});
    wg_draft_add(lowering, draft);
}
