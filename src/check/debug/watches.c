#include "check/debug/watches.h"

#include "check/debug/format.h"
#include "cpu/access.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_WATCHED = 1 << 20
};

struct wg_memory_watch {
    uint32_t id;
    uint64_t address, size;
    const struct wg_type *element;
    uint64_t launch, block; /* of shared memory; else the launch is 0 */
    uint8_t *old;           /* NULL until it is first seen */
    /* The store that is under way in it, if there is one. */
    struct wg_moment moment;
    uint32_t lanes;
    uint64_t addresses[WG_LANES];
    const struct wg_ptx_instruction *store;
    const struct wg_ptx_position *position; /* of the user's line that makes it, or calls for it */
};

void wg_watches_clear(struct wg_watch_list *watches)
{
    for (size_t i = 0; i < watches->items.count; i++)
        free(watches->items.items[i].old);
    free(watches->items.items);
    *watches = (struct wg_watch_list){0};
}

enum wg_status wg_watch_describe(const struct wg_view_frame *view, struct wg_value value,
                                 struct wg_error *err, struct wg_text *out)
{
    const struct wg_block *block = view->thread.warp->block;
    const struct wg_type *element = value.type;
    uint64_t size = value.type->size;
    if (value.kind != WG_VALUE_MEMORY || wg_is_in_window(value.address, WG_WINDOW_LOCAL) ||
        wg_is_in_window(value.address, WG_WINDOW_PARAM))
        return wg_fail(err, WG_UNSUPPORTED,
                       "only global and shared memory can be watched, as in `watch out[3]`");
    if (!size || size > MOST_WATCHED)
        return wg_fail(err, WG_UNSUPPORTED, "a watch covers from 1 to %d bytes", MOST_WATCHED);
    if (!wg_view_memory(view, value.address, size))
        return wg_fail(err, WG_NOT_FOUND, "cannot access memory at 0x%" PRIx64, value.address);
    while (element->kind == WG_TYPE_ARRAY)
        element = element->target;
    if (!wg_type_is_scalar(element) || element->kind >= WG_TYPE_POINTER)
        element = wg_type_number(WG_TYPE_UNSIGNED, element->size % 4 ? 1 : 4);
    bool is_shared = wg_is_in_window(value.address, WG_WINDOW_SHARED);
    wg_text_printf(out, "%" PRIu64 " %" PRIu64 " %d %" PRIu64 " %" PRIu64 " %" PRIu64,
                   value.address, size, element->kind, element->size,
                   is_shared ? block->context.launch->number : 0, block->where.block);
    return WG_OK;
}

void wg_watches_add(struct wg_watch_list *watches, uint32_t id, const char *description)
{
    uint64_t fields[6];
    for (size_t i = 0; i < WG_COUNT(fields); i++)
        fields[i] = strtoull(description, (char **)&description, 10);
    if (fields[1] > MOST_WATCHED || !fields[3] || fields[1] % fields[3])
        return;
    WG_PUSH(&watches->items,
            (struct wg_memory_watch){id, fields[0], fields[1],
                                     wg_type_number((enum wg_type_kind)fields[2], fields[3]),
                                     .launch = fields[4], .block = fields[5]});
}

static uint64_t register_bits(const struct wg_view_frame *view, uint32_t index)
{
    const uint8_t *bytes = wg_view_register(view, index);
    uint64_t bits = 0;
    if (bytes)
        memcpy(&bits, bytes,
               (wg_ptx_type_bits(view->symbols->ptx->body->register_types[index]) + 7) / 8);
    return bits;
}

/* The generic address that the frame's thread is about to store at, or 0. */
static uint64_t address_stored(const struct wg_view_frame *view,
                               const struct wg_ptx_instruction *store)
{
    const struct wg_ptx_operand *guard = store->guard;
    const struct wg_ptx_operand *target = &store->operands[store->form->opcode == WG_PTX_OP_ATOM];
    if (guard && (bool)register_bits(view, guard->index) == guard->is_negated)
        return 0;
    if (target->kind == WG_PTX_VARIABLE)
        return wg_view_address(view, target->variable, (uint64_t)target->offset);
    if (target->kind != WG_PTX_REGISTER || store->form->space == WG_PTX_LOCAL)
        return 0;
    uint64_t address = register_bits(view, target->index) + (uint64_t)target->offset;
    return store->form->space == WG_PTX_SHARED
               ? wg_window_base(WG_WINDOW_SHARED) + (uint32_t)address
               : address;
}

static uint64_t size_stored(const struct wg_ptx_instruction *store)
{
    return (uint64_t)wg_ptx_type_bits(store->form->type) / 8 * store->form->vector;
}

static const struct wg_ptx_position *users_position(struct wg_thread thread)
{
    static wg_view_frames frames;
    wg_thread_frames(thread, &frames);
    return wg_users_frame(&frames)->position;
}

static void note_store(struct wg_memory_watch *watch, struct wg_view_frame view)
{
    const struct wg_warp *warp = view.thread.warp;
    const struct wg_ptx_instruction *store = warp->progress.op->instruction;
    enum wg_ptx_opcode opcode = store->form->opcode;
    watch->lanes = 0;
    if ((opcode != WG_PTX_OP_ST && opcode != WG_PTX_OP_ATOM && opcode != WG_PTX_OP_RED) ||
        store->operand_count < 2)
        return;
    view.symbols = wg_symbols_of(view.frame->function->ptx);
    watch->moment = wg_moment_of(warp);
    watch->store = store;
    WG_EACH_LANE(lane, warp->lanes.active) {
        view.thread.lane = lane;
        uint64_t address = watch->addresses[lane] = address_stored(&view, store);
        if (address < watch->address + watch->size && watch->address < address + size_stored(store))
            watch->lanes |= 1u << lane;
    }
    if (watch->lanes)
        watch->position = users_position(view.thread);
}

static void add_element(const struct wg_memory_watch *watch, const struct wg_view_frame *view,
                        const uint8_t *bytes, struct wg_text *note)
{
    struct wg_error ignored;
    wg_value_format(view, (struct wg_value){watch->element, WG_VALUE_BYTES, .bytes = bytes}, 0,
                    &ignored, note);
}

static uint32_t first_writer(const struct wg_memory_watch *watch, uint32_t lanes)
{
    return watch->moment.warp * WG_LANES + (uint32_t)__builtin_ctz(lanes);
}

static void add_writer(const struct wg_memory_watch *watch, const struct wg_launch *launch,
                       uint32_t lanes, struct wg_text *note)
{
    uint32_t thread[3], block[3];
    wg_coordinates(launch->block, first_writer(watch, lanes), thread);
    wg_coordinates(launch->grid, watch->moment.block, block);
    wg_text_printf(note, "\nWritten by thread (%u,%u,%u) of block (%u,%u,%u)", thread[0], thread[1],
                   thread[2], block[0], block[1], block[2]);
    unsigned others = (unsigned)__builtin_popcount(lanes) - 1;
    if (others)
        wg_text_printf(note, " and %u other lane%s", others, wg_plural(others));
    if (!wg_symbols_is_library(watch->position))
        wg_text_printf(note, " at %s:%u", basename(watch->position->file), watch->position->line);
}

static void describe_change(const struct wg_memory_watch *watch, const struct wg_view_frame *view,
                            const uint8_t *now, struct wg_stop *out)
{
    const struct wg_warp *warp = view->thread.warp;
    uint64_t offset = 0, size = watch->element->size;
    while (now[offset] == watch->old[offset])
        offset++;
    uint32_t writers = 0;
    WG_EACH_LANE(lane, watch->lanes)
        writers |=
            (uint32_t)(watch->address + offset - watch->addresses[lane] < size_stored(watch->store))
            << lane;

    struct wg_text note = {0};
    offset -= offset % size;
    if (size < watch->size)
        wg_text_printf(&note, "Element %" PRIu64 " is the first that changed\n", offset / size);
    wg_text_add(&note, "Old value = ");
    add_element(watch, view, watch->old + offset, &note);
    wg_text_add(&note, "\nNew value = ");
    add_element(watch, view, now + offset, &note);
    wg_stop_here(out, WG_STOP_WATCH, warp, warp->lanes.active);
    if (writers) {
        add_writer(watch, warp->block->context.launch, writers, &note);
        out->block = watch->moment.block;
        out->thread = first_writer(watch, writers);
    } else {
        wg_text_add(&note, "\nWritten by the host, by a copy, or by a store of a whole warp");
    }
    out->id = watch->id;
    snprintf(out->note, sizeof out->note, "%s", note.data);
    wg_text_clear(&note);
}

bool wg_watches_stop(struct wg_watch_list *watches, struct wg_warp *warp, struct wg_stop *out)
{
    const struct wg_block *block = warp->block;
    struct wg_view_frame view = {
        {warp, (unsigned)wg_first_lane(&warp->lanes)}, warp->frame, .innermost = warp->frame};
    bool has_stopped = false;
    for (size_t i = 0; i < watches->items.count; i++) {
        struct wg_memory_watch *watch = &watches->items.items[i];
        if (watch->launch &&
            (watch->launch != block->context.launch->number || watch->block != block->where.block))
            continue;
        const uint8_t *now = wg_view_memory(&view, watch->address, watch->size);
        if (!now)
            continue;
        bool has_changed = watch->old && memcmp(watch->old, now, watch->size) != 0;
        if (has_changed && !has_stopped)
            describe_change(watch, &view, now, out);
        has_stopped |= has_changed;
        if (has_changed || !watch->old)
            watch->old =
                memcpy(watch->old ? watch->old : wg_alloc(watch->size, 1), now, watch->size);
        note_store(watch, view);
    }
    return has_stopped;
}
