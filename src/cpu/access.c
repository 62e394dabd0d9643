#include "cpu/access.h"

#include "cpu/halt.h"
#include "cpu/watch/hooks.h"
#include "ptx/dependence.h"

enum {
    /* A loop that runs until it finds a value would never end on the zeros that we give it. */
    MOST_BAD_READS = 1 << 16,
    /* Hardware maps memory in pages of this size, so it lets a near miss pass. */
    HARDWARE_PAGE = 2 << 20,
};

struct verdict {
    struct wg_span span;
    uint8_t *storage; /* of the address; NULL if there is a fault */
    enum wg_access_fault fault;
    bool is_in_pool; /* the fault is against the pool's pieces */
};

/* A compiler may widen a read of an object's last bytes, as far as its alignment allows. */
static bool is_widened_read(const struct wg_span *span, const struct wg_request *request,
                            uint64_t offset)
{
    if (!span->frame || request->mode != WG_READ || offset >= span->object.size)
        return false;
    uint64_t start = (uint64_t)(span->storage - span->frame->locals) + offset;
    return start + request->size <= span->frame->function->local_size;
}

static bool find_piece(const struct wg_warp *warp, const struct wg_span *span, uint64_t address,
                       struct wg_piece *out)
{
    struct wg_pieces *pieces = wg_pieces_in(warp, span);
    return pieces && wg_pieces_find(pieces, warp->block->context.launch->host_order, address, out);
}

static void judge_in_pool(const struct wg_warp *warp, uint64_t address, uint64_t size,
                          struct verdict *verdict)
{
    struct wg_piece piece;
    if (!find_piece(warp, &verdict->span, address, &piece) ||
        wg_piece_serves(&piece, address, size))
        return;
    verdict->storage = NULL;
    verdict->is_in_pool = true;
    verdict->fault =
        piece.freed && address - piece.address < piece.size ? WG_FAULT_FREED : WG_FAULT_OUTSIDE;
    verdict->span.object.address = piece.address;
    verdict->span.object.size = piece.size;
}

static struct verdict judge(const struct wg_warp *warp, const struct wg_request *request,
                            unsigned lane, uint64_t address)
{
    struct verdict verdict = {.span = wg_span_near(warp, request->space, address)};
    const struct wg_span *span = &verdict.span;
    if (span->is_ragged)
        verdict.span.object.size = warp->stack->tops[lane];
    uint64_t offset = address + request->first - span->object.address;
    bool is_inside = span->exists && request->size <= span->object.size &&
                     offset <= span->object.size - request->size;

    if (span->exists && !span->storage)
        verdict.fault = span->is_remote ? span->absence : WG_FAULT_FREED;
    else if (!is_inside && !is_widened_read(span, request, offset))
        verdict.fault = WG_FAULT_OUTSIDE;
    else if (address % request->alignment)
        verdict.fault = WG_FAULT_MISALIGNED;
    else if (span->is_read_only && request->mode != WG_READ)
        verdict.fault = WG_FAULT_READ_ONLY;
    else if (span->object.space == WG_PTX_LOCAL && request->mode == WG_ATOMIC)
        verdict.fault = WG_FAULT_WRONG_SPACE;
    else
        verdict.storage = span->storage + lane * span->lane_size + offset - request->first;
    if (verdict.storage)
        judge_in_pool(warp, address + request->first, request->size, &verdict);
    return verdict;
}

uint8_t *wg_peek(const struct wg_warp *warp, const struct wg_request *request, unsigned lane,
                 uint64_t address)
{
    return judge(warp, request, lane, address).storage;
}

/* With no memory check, a bad access fails the kernel if it would on hardware. */
static void act_as_hardware(struct wg_warp *warp, const struct verdict *verdict, uint64_t address)
{
    const struct wg_object *object = &verdict->span.object;
    bool fills_its_pages = object->allocation && object->allocation->kind == WG_MEMORY_MAPPED;
    bool is_near_miss =
        verdict->fault == WG_FAULT_OUTSIDE && verdict->span.exists && !fills_its_pages &&
        address - object->address + HARDWARE_PAGE < object->size + 2 * HARDWARE_PAGE;
    if (verdict->span.is_remote && verdict->fault != WG_FAULT_MISALIGNED)
        wg_halt(warp, WG_TRAPPED);
    else if (!is_near_miss)
        wg_halt(warp,
                verdict->fault == WG_FAULT_MISALIGNED ? WG_MISALIGNED_ADDRESS : WG_ILLEGAL_ADDRESS);
}

static void note_bad_read(struct wg_warp *warp, const struct wg_ptx_instruction *read,
                          uint32_t lanes)
{
    struct wg_bad_reads *reads = &warp->bad_reads;
    reads->lanes |= lanes;
    reads->latest[reads->count % WG_REMEMBERED_READS] = read;
    if (++reads->count == MOST_BAD_READS)
        wg_halt(warp, WG_ILLEGAL_ADDRESS);
}

static bool depends_on(struct wg_warp *warp, const struct wg_ptx_instruction *user,
                       const struct wg_ptx_instruction *read)
{
    static bool answers[] = {false, true};
    const struct wg_ptx_body *body = warp->frame->function->ptx->body;
    const void *key[] = {user, read};
    void **known = wg_map_slot(&warp->block->dependences, key, sizeof key);
    if (!*known)
        *known = &answers[user != read && wg_ptx_address_depends_on(body, user, read)];
    return *(const bool *)*known;
}

static bool follows_bad_read(struct wg_warp *warp, const struct wg_op *op,
                             const struct verdict *verdict, uint32_t lanes)
{
    const struct wg_bad_reads *reads = &warp->bad_reads;
    if (lanes & ~reads->lanes)
        return false;
    /* Through a call, or through memory in a -G build, the zero is out of sight; it points nowhere.
     */
    bool follows = !verdict->span.exists && warp->block->context.kernel->module->ptx->is_debug;
    const struct wg_ptx_body *body = warp->frame->function->ptx->body;
    for (size_t i = 0; !follows && i < WG_MIN(reads->count, WG_REMEMBERED_READS); i++) {
        const struct wg_ptx_instruction *read = reads->latest[i];
        bool is_in_body = (uintptr_t)read - (uintptr_t)body->instructions <
                          body->instruction_count * sizeof *read;
        follows = is_in_body ? depends_on(warp, op->instruction, read) : !verdict->span.exists;
    }
    return follows;
}

static void announce(struct wg_warp *warp, const struct wg_op *op, const struct wg_request *request,
                     const struct verdict *verdict, uint64_t address, uint32_t lanes)
{
    const struct wg_grid_context *context = &warp->block->context;
    struct wg_bad_access event = {
        .origin = wg_origin_of(warp, op, lanes),
        .mode = request->mode,
        .fault = verdict->fault,
        .space = verdict->span.object.space,
        .address = address + request->first,
        .size = request->size,
        .object = verdict->span.exists ? &verdict->span.object : NULL,
        .is_name = wg_memory_is_name(context->memory, address),
        .follows_bad_read = follows_bad_read(warp, op, verdict, lanes),
    };
    struct wg_piece piece;
    if (verdict->is_in_pool && find_piece(warp, &verdict->span, event.address, &piece))
        event.piece = &piece;
    WG_NOTIFY(context->launch->observers, bad_access, &event);
    if (context->launch->observers->fails_at_mistake)
        wg_halt(warp, WG_TRAPPED);
    if (request->mode != WG_WRITE)
        note_bad_read(warp, op->instruction, lanes);
}

static bool have_one_cause(const struct verdict *a, const struct verdict *b)
{
    return a->fault == b->fault && a->span.object.space == b->span.object.space &&
           a->span.object.address == b->span.object.address;
}

static void turn_down(struct wg_warp *warp, const struct wg_op *op,
                      const struct wg_request *request, const struct verdict verdicts[WG_LANES],
                      const uint64_t addresses[WG_LANES], uint32_t bad)
{
    for (uint32_t rest = bad; rest;) {
        int first = __builtin_ctz(rest);
        uint32_t alike = 0;
        WG_EACH_LANE(lane, rest)
            alike |= (uint32_t)have_one_cause(&verdicts[first], &verdicts[lane]) << lane;
        if (WG_IS_OBSERVED(warp->block->context.launch->observers, bad_access))
            announce(warp, op, request, &verdicts[first], addresses[first], alike);
        else
            WG_EACH_LANE(lane, alike)
                act_as_hardware(warp, &verdicts[lane], addresses[lane]);
        rest &= ~alike;
    }
}

uint32_t wg_keep_to_own_shared(struct wg_warp *warp, const struct wg_op *op,
                               const struct wg_request *request, const uint64_t addresses[WG_LANES],
                               uint32_t lanes)
{
    if (request->space == WG_PTX_SHARED && !warp->block->where.shared->is_distributed)
        return lanes;
    wg_debug_catch_up(warp, op);
    struct verdict verdicts[WG_LANES];
    uint32_t bad = 0;
    WG_EACH_LANE(lane, lanes) {
        struct wg_span span = wg_span_near(warp, request->space, addresses[lane]);
        if (!span.exists || (span.object.space == WG_PTX_SHARED && !span.is_remote))
            continue;
        verdicts[lane] = (struct verdict){.span = span, .fault = WG_FAULT_WRONG_SPACE};
        bad |= 1U << lane;
        if (warp->block->watch && request->mode != WG_READ)
            wg_states_excuse(warp, &span);
    }
    turn_down(warp, op, request, verdicts, addresses, bad);
    return lanes & ~bad;
}

uint32_t wg_translate(struct wg_warp *warp, const struct wg_op *op,
                      const struct wg_request *request, const uint64_t addresses[WG_LANES],
                      uint32_t lanes, uint8_t *storage[WG_LANES])
{
    wg_debug_catch_up(warp, op);
    struct verdict verdicts[WG_LANES];
    uint32_t bad = 0;
    WG_EACH_LANE(lane, lanes) {
        verdicts[lane] = judge(warp, request, lane, addresses[lane]);
        storage[lane] = verdicts[lane].storage;
        bad |= (uint32_t)!storage[lane] << lane;
        if (warp->block->watch && storage[lane])
            wg_watch_indirect(warp, op, request, lane, addresses[lane]);
        else if (warp->block->watch && request->mode != WG_READ)
            wg_states_excuse(warp, &verdicts[lane].span);
    }
    turn_down(warp, op, request, verdicts, addresses, bad);
    return lanes & ~bad;
}

uint8_t *wg_translate_lane(struct wg_warp *warp, const struct wg_op *op,
                           const struct wg_request *request, unsigned lane, uint64_t address)
{
    uint64_t addresses[WG_LANES];
    uint8_t *storage[WG_LANES];
    addresses[lane] = address;
    return wg_translate(warp, op, request, addresses, 1u << lane, storage) ? storage[lane] : NULL;
}
