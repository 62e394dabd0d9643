#include "check/debug/thread.h"

#include "cpu/access.h"

static enum wg_thread_state state_of_path(const struct wg_warp *warp, const struct wg_path *path)
{
    if (path->state == WG_PATH_AT_COLLECTIVE)
        return WG_THREAD_AT_COLLECTIVE;
    if (path->state == WG_PATH_AT_BARRIER || path->state == WG_PATH_AT_CLUSTER)
        return WG_THREAD_AT_BARRIER;
    return warp->progress.steps ? WG_THREAD_READY : WG_THREAD_NEW;
}

struct wg_thread_spot wg_thread_spot(struct wg_thread thread)
{
    const struct wg_warp *warp = thread.warp;
    uint32_t bit = 1u << thread.lane;
    if (!(warp->live & bit))
        return (struct wg_thread_spot){.state = WG_THREAD_EXITED};
    for (const struct wg_path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->lanes & bit)
            return (struct wg_thread_spot){state_of_path(warp, path), path->frame, path->op};
    for (size_t i = 0; i < warp->joins.count; i++) {
        const struct wg_join *join = &warp->joins.items[i];
        if (join->arrived & bit)
            return (struct wg_thread_spot){WG_THREAD_AT_JOIN, join->frame, join->op};
    }
    if (warp->paused_at)
        return (struct wg_thread_spot){WG_THREAD_READY, warp->frame, warp->paused_at};
    return (struct wg_thread_spot){WG_THREAD_ACTIVE, warp->frame, warp->progress.op};
}

const char *wg_thread_state_text(enum wg_thread_state state)
{
    static const char *const texts[] = {
        [WG_THREAD_ACTIVE] = "active",
        [WG_THREAD_NEW] = "not started",
        [WG_THREAD_READY] = "ready",
        [WG_THREAD_AT_JOIN] = "waits for the other branch",
        [WG_THREAD_AT_COLLECTIVE] = "waits for its warp",
        [WG_THREAD_AT_BARRIER] = "at a barrier",
        [WG_THREAD_EXITED] = "exited",
    };
    return texts[state];
}

bool wg_thread_is_between_instructions(struct wg_thread thread)
{
    struct wg_thread_spot spot = wg_thread_spot(thread);
    if (spot.state != WG_THREAD_READY || thread.warp->progress.waiting >> thread.lane & 1)
        return false;
    const struct wg_function *function = spot.frame->function;
    return function->debug_map->notes[spot.op - function->ops].flags & WG_STARTS_INSTRUCTION;
}

bool wg_warp_is_in_prologue(const struct wg_warp *warp)
{
    const struct wg_function *function = warp->frame->function;
    return wg_symbols_is_prologue(wg_symbols_of(function->ptx),
                                  wg_instruction_index(function, warp->progress.op));
}

static const struct wg_die *scope_of_caller(const struct wg_die *scope)
{
    while (scope && scope->tag != WG_DIE_INLINED)
        scope = scope->parent;
    return scope ? scope->parent : NULL;
}

void wg_thread_frames(struct wg_thread thread, wg_view_frames *out)
{
    struct wg_thread_spot spot = wg_thread_spot(thread);
    const struct wg_op *op = spot.op;
    out->count = 0;
    for (struct wg_frame *frame = spot.frame; frame; op = frame->call, frame = frame->caller) {
        struct wg_view_frame view = {thread, frame, spot.frame, wg_symbols_of(frame->function->ptx),
                                     .instruction = wg_instruction_index(frame->function, op)};
        view.position = view.symbols->positions[view.instruction];
        view.scope = view.symbols->scopes[view.instruction];
        WG_PUSH(out, view);
        while (view.position && view.position->inlined_at) {
            view.position = view.position->inlined_at;
            view.scope = scope_of_caller(view.scope);
            WG_PUSH(out, view);
        }
    }
}

const struct wg_view_frame *wg_users_frame(const wg_view_frames *frames)
{
    const struct wg_view_frame *view = frames->items;
    while (view + 1 < frames->items + frames->count && wg_symbols_is_library(view->position))
        view++;
    return view;
}

const char *wg_view_frame_symbol(const struct wg_view_frame *view)
{
    if (!view->position || !view->position->inlined_at)
        return view->symbols->ptx->name;
    return view->position->function ? view->position->function : "(inlined)";
}

const uint8_t *wg_view_register(const struct wg_view_frame *view, uint32_t index)
{
    static const uint8_t truths[sizeof(uint64_t) + 1] = {1};
    wg_slot slot = view->frame->function->debug_map->registers[index];
    enum wg_ptx_type type = view->symbols->ptx->body->register_types[index];
    if (slot == WG_NO_SLOT || type == WG_PTX_B128)
        return NULL;
    wg_debug_restore(view->thread.warp, view->frame, slot, 1u << view->thread.lane);
    const uint8_t *lanes = slot % WG_BANK_COUNT == WG_BANK_FRAME
                               ? view->frame->registers + slot
                               : wg_register(&view->thread.warp->lanes, slot);
    unsigned lane = view->thread.lane;
    if (type == WG_PTX_PRED)
        return &truths[!(lanes[lane / 8] >> lane % 8 & 1)];
    return lanes + lane * (wg_ptx_type_bits(type) > 32 ? sizeof(uint64_t) : sizeof(uint32_t));
}

const uint8_t *wg_view_memory(const struct wg_view_frame *view, uint64_t address, uint64_t size)
{
    static const uint8_t blank[sizeof(uint64_t)];
    if (view->is_blank && size <= sizeof blank)
        return blank;
    if (size > UINT32_MAX)
        return NULL;
    /* Local addresses are looked up from the running frame. */
    struct wg_warp *warp = view->thread.warp;
    struct wg_frame *running = warp->frame;
    warp->frame = view->innermost;
    struct wg_request request = {WG_PTX_GENERIC, WG_READ, 1, 0, (uint32_t)size};
    const uint8_t *bytes = wg_peek(warp, &request, view->thread.lane, address);
    warp->frame = running;
    return bytes;
}

const struct wg_extent *wg_view_extent(const struct wg_view_frame *view,
                                       const struct wg_ptx_variable *variable)
{
    const struct wg_function *function = view->frame->function;
    if (wg_ptx_is_parameter(function->ptx, variable))
        return function->ptx->is_kernel ? NULL : &function->parameters[variable->index];
    bool is_in_frame = variable->space == WG_PTX_LOCAL || variable->space == WG_PTX_PARAM;
    return variable->is_in_body && is_in_frame ? &function->debug_map->variables[variable->index]
                                               : NULL;
}

uint64_t wg_view_address(const struct wg_view_frame *view, const struct wg_ptx_variable *variable,
                         uint64_t offset)
{
    const struct wg_block *block = view->thread.warp->block;
    const struct wg_function *function = view->frame->function;
    const struct wg_extent *extent = wg_view_extent(view, variable);
    if (extent && extent->offset + offset >= function->local_size)
        return 0;
    if (extent)
        return wg_window_base(WG_WINDOW_LOCAL) + view->frame->address +
               wg_local_address_of(&function->locals, extent->offset + offset);
    if (wg_ptx_is_parameter(function->ptx, variable))
        return wg_window_base(WG_WINDOW_PARAM) +
               wg_ptx_parameter_offset(function->ptx, variable->index) + offset;
    if (variable->space == WG_PTX_SHARED) {
        uint32_t address = wg_shared_address(block->where.shared, variable);
        return address
                   ? wg_window_base(WG_WINDOW_SHARED) + block->where.shared_base + address + offset
                   : 0;
    }
    const struct wg_allocation *allocation =
        variable->is_in_body ? NULL : block->context.kernel->module->variables[variable->index];
    return allocation ? allocation->address + offset : 0;
}
