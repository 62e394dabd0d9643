#include "check/debug/watches.h"

#include "check/debug/format.h"
#include "check/debug/packing.h"
#include "cpu/access.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_WATCHED = 1 << 20,
    MOST_NOTED = 400, /* characters of a value; a stop's note has room for two */
};

struct wg_memory_watch {
    uint32_t id;
    uint64_t address, size;
    struct wg_member whole; /* what is at the address */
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
    wg_arena_clear(&watches->types);
    *watches = (struct wg_watch_list){0};
}

enum wg_status wg_watch_describe(const struct wg_view_frame *view, struct wg_value value,
                                 struct wg_error *err, struct wg_text *out)
{
    const struct wg_block *block = view->thread.warp->block;
    uint64_t size = value.type->size;
    const struct wg_member *field = value.address ? value.home.bit_field : NULL;
    if ((value.kind != WG_VALUE_MEMORY && !field) ||
        wg_is_in_window(value.address, WG_WINDOW_LOCAL) ||
        wg_is_in_window(value.address, WG_WINDOW_PARAM))
        return wg_fail(err, WG_UNSUPPORTED,
                       "only global and shared memory can be watched, as in `watch out[3]`");
    if (!size || size > MOST_WATCHED)
        return wg_fail(err, WG_UNSUPPORTED, "a watch covers from 1 to %d bytes", MOST_WATCHED);
    if (!wg_view_memory(view, value.address, size))
        return wg_fail(err, WG_NOT_FOUND, "cannot access memory at 0x%" PRIx64, value.address);
    bool is_shared = wg_is_in_window(value.address, WG_WINDOW_SHARED);
    wg_text_printf(out, "%" PRIu64 " %" PRIu64 " %" PRIu64, value.address,
                   is_shared ? block->context.launch->number : 0, block->where.block);
    struct wg_member whole = field ? *field : (struct wg_member){.type = value.type};
    whole.offset = 0;
    wg_member_pack(&whole, out);
    return WG_OK;
}

void wg_watches_add(struct wg_watch_list *watches, uint32_t id, const char *description)
{
    uint64_t fields[3];
    for (size_t i = 0; i < WG_COUNT(fields); i++)
        fields[i] = strtoull(description, (char **)&description, 10);
    struct wg_member whole;
    if (!wg_member_unpack(description, &watches->types, &whole) || whole.offset ||
        !whole.type->size || whole.type->size > MOST_WATCHED)
        return;
    WG_PUSH(&watches->items, (struct wg_memory_watch){id, fields[0], whole.type->size, whole,
                                                      .launch = fields[1], .block = fields[2]});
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

/* Part of a watch. Its offset counts from the bytes of the watch. */
struct change {
    const struct wg_view_frame *view;
    const uint8_t *old, *now;
    struct wg_member part;
};

static struct wg_value value_in(const struct change *change, const uint8_t *bytes)
{
    struct wg_error ignored;
    struct wg_value value = {change->part.type, WG_VALUE_BYTES, .bytes = bytes};
    wg_value_member(change->view, value, &change->part, &ignored, &value);
    return value;
}

static bool has_changed(const struct change *change)
{
    const struct wg_member *part = &change->part;
    if (part->bit_size)
        return value_in(change, change->old).bits != value_in(change, change->now).bits;
    return memcmp(change->old + part->offset, change->now + part->offset, part->type->size) != 0;
}

static uint64_t first_changed_byte(const struct change *change)
{
    uint64_t offset = change->part.offset;
    while (change->now[offset] == change->old[offset])
        offset++;
    return offset;
}

/* Gives the length of the longer value, before it was cut. */
static size_t add_values(const struct change *change, struct wg_text *note)
{
    struct wg_error ignored;
    struct wg_text old = {0}, now = {0};
    wg_value_format(change->view, value_in(change, change->old), 0, &ignored, &old);
    wg_value_format(change->view, value_in(change, change->now), 0, &ignored, &now);
    wg_text_printf(note, "Old value = %.*s\nNew value = %.*s", MOST_NOTED, wg_text_string(&old),
                   MOST_NOTED, wg_text_string(&now));
    size_t length = WG_MAX(old.length, now.length);
    wg_text_clear(&old);
    wg_text_clear(&now);
    return length;
}

static bool fits_in_note(const struct change *change)
{
    struct wg_text trial = {0};
    size_t length = add_values(change, &trial);
    wg_text_clear(&trial);
    return length <= MOST_NOTED;
}

/* Elements are counted through all dimensions. */
static void narrow_to_element(struct change *change, struct wg_text *path)
{
    struct wg_member *part = &change->part;
    uint64_t offset = first_changed_byte(change) - part->offset;
    while (part->type->kind == WG_TYPE_ARRAY)
        part->type = part->type->target;
    part->offset += offset - offset % part->type->size;
    wg_text_printf(path, "%s %" PRIu64, path->length ? ", element" : "Element",
                   offset / part->type->size);
}

/* False if only padding has changed. */
static bool narrow_to_member(struct change *change, struct wg_text *path)
{
    const struct wg_type *type = change->part.type;
    for (uint64_t i = 0; i < type->count; i++) {
        struct change inner = *change;
        inner.part = type->members[i];
        inner.part.offset += change->part.offset;
        if (!has_changed(&inner))
            continue;
        if (inner.part.name)
            wg_text_printf(path, "%s %s", path->length ? ", member" : "Member", inner.part.name);
        *change = inner;
        return true;
    }
    return false;
}

/* Of an array it shows one element, and of a long struct one member. */
static void add_change(struct change change, struct wg_text *note)
{
    for (;;) {
        enum wg_type_kind kind = change.part.type->kind;
        if (kind == WG_TYPE_ARRAY)
            narrow_to_element(&change, note);
        else if (kind != WG_TYPE_STRUCT || fits_in_note(&change) ||
                 !narrow_to_member(&change, note))
            break;
    }
    if (note->length)
        wg_text_add(note, " is the first that changed\n");
    add_values(&change, note);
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

static void describe_change(const struct wg_memory_watch *watch, const struct change *change,
                            struct wg_stop *out)
{
    const struct wg_warp *warp = change->view->thread.warp;
    uint64_t offset = first_changed_byte(change);
    uint32_t writers = 0;
    WG_EACH_LANE(lane, watch->lanes)
        writers |=
            (uint32_t)(watch->address + offset - watch->addresses[lane] < size_stored(watch->store))
            << lane;

    struct wg_text note = {0};
    add_change(*change, &note);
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
        bool differs = watch->old && memcmp(watch->old, now, watch->size) != 0;
        struct change change = {&view, watch->old, now, watch->whole};
        /* A bit field shares its bytes with others. */
        if (differs && !has_stopped && has_changed(&change)) {
            describe_change(watch, &change, out);
            has_stopped = true;
        }
        if (differs || !watch->old)
            watch->old =
                memcpy(watch->old ? watch->old : wg_alloc(watch->size, 1), now, watch->size);
        note_store(watch, view);
    }
    return has_stopped;
}
