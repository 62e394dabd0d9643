#include "check/debug/location.h"

#include "base/reader.h"
#include "check/debug/reaching.h"
#include "cpu/call.h"
#include "ptx/sections.h"

#include <dwarf.h>

enum {
    MOST_PIECED_SIZE = 4096,
    /* NVIDIA's numbers for state spaces, in DW_AT_address_class. */
    CLASS_LOCAL = 6,
    CLASS_SHARED = 8,
};

/* Compilers of PTX use a stack of one. */
struct place {
    enum {
        NOWHERE,
        IN_VARIABLE, /* at the offset `number` */
        AT_ADDRESS,
        IS_NUMBER,
    } kind;
    const struct wg_ptx_variable *variable;
    const uint8_t *in_register; /* with IS_NUMBER, if that is where it came from */
    size_t register_size;
    uint64_t number;
    struct wg_home home; /* of the number, or of what is at the address */
};

struct wg_value wg_locate_variable(const struct wg_view_frame *view,
                                   const struct wg_ptx_variable *variable, uint64_t offset,
                                   const struct wg_type *type)
{
    struct wg_value value = {type, .address = wg_view_address(view, variable, offset),
                             .home = {WG_HOME_VARIABLE, .variable = variable, .offset = offset}};
    const struct wg_extent *extent = wg_view_extent(view, variable);
    if (!extent) {
        value.kind = value.address ? WG_VALUE_MEMORY : WG_VALUE_ABSENT;
    } else if (offset <= extent->size && type->size <= extent->size - offset) {
        value.kind = WG_VALUE_BYTES;
        value.bytes = wg_frame_bytes(view->frame, view->thread.lane, *extent) + offset;
    }
    return value;
}

static struct place place_of_variable(const struct wg_view_frame *view, const char *name,
                                      bool is_prefix, uint64_t offset)
{
    const struct wg_ptx_function *ptx = view->symbols->ptx;
    struct place place = {IN_VARIABLE, .number = offset};
    if (!name)
        return (struct place){.kind = NOWHERE};
    for (size_t i = 0; !place.variable && i < ptx->parameter_count + ptx->body->variable_count;
         i++) {
        const struct wg_ptx_variable *variable =
            i < ptx->parameter_count ? &ptx->parameters[i]
                                     : ptx->body->variables[i - ptx->parameter_count];
        if (is_prefix ? wg_starts_with(variable->name, name) : strcmp(variable->name, name) == 0)
            place.variable = variable;
    }
    if (!place.variable)
        place.variable = wg_ptx_resolve(ptx->unit, wg_view_of(name)).variable;
    return place.variable ? place : (struct place){.kind = NOWHERE};
}

static struct place place_of_register(const struct wg_view_frame *view, uint64_t number)
{
    uint32_t index = wg_symbols_register(view->symbols, number);
    struct place place = {.kind = IS_NUMBER};
    if (index != UINT32_MAX && wg_is_written_before(view->symbols, index, view->instruction))
        place.in_register = wg_view_register(view, index);
    if (!place.in_register)
        return (struct place){.kind = NOWHERE};
    unsigned bits = wg_ptx_type_bits(view->symbols->ptx->body->register_types[index]);
    memcpy(&place.number, place.in_register, (bits + 7) / 8);
    place.register_size = bits / 8;
    place.home = (struct wg_home){WG_HOME_REGISTER, .register_index = index};
    return place;
}

static struct wg_value value_at(const struct wg_view_frame *view, const struct wg_die *variable,
                                struct place place, const struct wg_type *type,
                                struct wg_arena *arena)
{
    if (place.kind == IN_VARIABLE)
        return wg_locate_variable(view, place.variable, place.number, type);
    if (place.kind == AT_ADDRESS) {
        if (variable->address_class == CLASS_LOCAL)
            place.home.window = wg_window_base(WG_WINDOW_LOCAL);
        if (variable->address_class == CLASS_SHARED)
            place.home.window = wg_window_base(WG_WINDOW_SHARED);
        return (struct wg_value){type, WG_VALUE_MEMORY,
                                 .address = wg_generic_address(place.number, place.home.window),
                                 .home = place.home};
    }
    if (place.kind == NOWHERE || type->size > sizeof place.number)
        return (struct wg_value){.type = type};
    bool is_in_place = place.register_size && type->size <= place.register_size;
    return (struct wg_value){
        type, WG_VALUE_BYTES,
        .bytes = is_in_place ? place.in_register
                             : wg_arena_copy(arena, &place.number, 1, sizeof place.number),
        .home = place.home};
}

static struct place constant(uint64_t number)
{
    return (struct place){IS_NUMBER, .number = number, .home.kind = WG_HOME_CONSTANT};
}

static struct place advance(struct place place, uint64_t offset)
{
    place.number += offset;
    place.home.offset += offset;
    place.register_size = 0;
    if (place.kind == IS_NUMBER)
        place.home.kind = WG_HOME_UNKNOWN;
    return place;
}

static struct place follow(const struct wg_view_frame *view, const struct wg_die *variable,
                           struct place place, struct wg_arena *arena)
{
    struct wg_error ignored;
    struct wg_value pointer =
        value_at(view, variable, place, wg_type_pointer(wg_type_builtin("void")), arena);
    if (wg_value_dereference(view, arena, &ignored, &pointer) != WG_OK)
        return (struct place){.kind = NOWHERE};
    return (struct place){AT_ADDRESS, .number = pointer.address, .home = pointer.home};
}

static struct place apply(const struct wg_view_frame *view, const struct wg_die *variable,
                          struct place place, uint8_t operation, struct wg_reader *reader,
                          struct wg_arena *arena)
{
    uint64_t operand;
    switch (operation) {
    case DW_OP_addr:
        operand = wg_read_u64(reader);
        return place_of_variable(view, wg_dwarf_address_name(view->symbols->dwarf, operand), false,
                                 operand % (1ull << WG_PTX_NAME_SHIFT));
    case DW_OP_fbreg:
        return place_of_variable(view, "__local_depot", true, (uint64_t)wg_read_sleb128(reader));
    case DW_OP_regx:
        return place_of_register(view, wg_read_uleb128(reader));
    case DW_OP_bregx:
        place = place_of_register(view, wg_read_uleb128(reader));
        return advance(follow(view, variable, place, arena), (uint64_t)wg_read_sleb128(reader));
    case DW_OP_constu:
        return constant(wg_read_uleb128(reader));
    case DW_OP_consts:
        return constant((uint64_t)wg_read_sleb128(reader));
    case DW_OP_plus_uconst:
        return advance(place, wg_read_uleb128(reader));
    case DW_OP_deref:
        return follow(view, variable, place, arena);
    case DW_OP_stack_value:
        if (place.kind != IS_NUMBER)
            place.home.kind = WG_HOME_UNKNOWN;
        place.kind = place.kind == AT_ADDRESS || place.kind == IS_NUMBER ? IS_NUMBER : NOWHERE;
        return place;
    default:
        reader->failed |= operation < DW_OP_lit0 || operation > DW_OP_lit31;
        return constant((uint64_t)operation - DW_OP_lit0);
    }
}

static bool copy_piece(const struct wg_view_frame *view, struct wg_value piece, uint8_t *to)
{
    const uint8_t *from = piece.kind == WG_VALUE_MEMORY
                              ? wg_view_memory(view, piece.address, piece.type->size)
                              : piece.bytes;
    return from && memcpy(to, from, piece.type->size);
}

struct wg_value wg_locate_die(const struct wg_view_frame *view, const struct wg_die *variable,
                              struct wg_arena *arena)
{
    const struct wg_type *type = wg_type_of_die(variable->type);
    const struct wg_die_span *span =
        wg_reaching_span(view->symbols, variable->locations, view->instruction);
    struct place place = variable->has_constant ? constant((uint64_t)variable->constant)
                                                : (struct place){.kind = NOWHERE};
    struct wg_reader reader = {.bytes = span ? span->expression : (struct wg_bytes){0}};
    uint8_t *pieces = NULL;
    uint64_t filled = 0;
    while (wg_reader_left(&reader)) {
        uint8_t operation = wg_read_u8(&reader);
        if (operation != DW_OP_piece) {
            place = apply(view, variable, place, operation, &reader, arena);
            continue;
        }
        uint64_t size = wg_read_uleb128(&reader);
        if (type->size > MOST_PIECED_SIZE || size > type->size - filled)
            return (struct wg_value){.type = type};
        pieces = pieces ? pieces : wg_arena_alloc(arena, type->size, 1);
        const struct wg_type *bytes = wg_type_array(wg_type_builtin("char"), size);
        reader.failed |=
            !copy_piece(view, value_at(view, variable, place, bytes, arena), pieces + filled);
        filled += size;
        place = (struct place){.kind = NOWHERE};
    }
    if (reader.failed || (pieces && filled < type->size))
        return (struct wg_value){.type = type};
    return pieces ? (struct wg_value){type, WG_VALUE_BYTES, .bytes = pieces}
                  : value_at(view, variable, place, type, arena);
}
