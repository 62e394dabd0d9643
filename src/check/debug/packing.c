/*
 * member:  NAME OFFSET BIT_SIZE BIT_SHIFT type
 * type:    NAME KIND IS_RAW SIZE COUNT, then its target, its members or its enumerators
 *
 * A name is LENGTH:TEXT. An enumerator is NAME VALUE, and an empty name ends them.
 */
#include "check/debug/packing.h"

#include "base/array.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_DEPTH = 100, /* of types within types */
    MOST_PACKED = 1 << 20,
};

static void pack_name(const char *name, struct wg_text *out)
{
    wg_text_printf(out, " %zu:%s", name ? strlen(name) : 0, name ? name : "");
}

static void pack_member(const struct wg_member *member, unsigned depth, struct wg_text *out);

static void pack_type(const struct wg_type *type, bool is_opaque, unsigned depth,
                      struct wg_text *out)
{
    struct wg_type unknown = {WG_TYPE_STRUCT, .name = "?", .size = type->size};
    if (++depth >= MOST_DEPTH || out->length > MOST_PACKED)
        type = &unknown;
    enum wg_type_kind kind = type->kind == WG_TYPE_REFERENCE ? WG_TYPE_POINTER : type->kind;
    uint64_t count = is_opaque && kind == WG_TYPE_STRUCT ? 0 : type->count;
    pack_name(type->name, out);
    wg_text_printf(out, " %d %d %" PRIu64 " %" PRIu64, kind, type->is_raw, type->size, count);
    if (kind == WG_TYPE_POINTER || kind == WG_TYPE_ARRAY) {
        pack_type(type->target, is_opaque || kind == WG_TYPE_POINTER, depth, out);
    } else if (kind == WG_TYPE_STRUCT) {
        for (uint64_t i = 0; i < count; i++)
            pack_member(&type->members[i], depth, out);
    } else {
        for (const struct wg_enumerator *each = type->enumerators; each; each = each->next) {
            pack_name(each->name, out);
            wg_text_printf(out, " %" PRIu64, (uint64_t)each->value);
        }
        pack_name(NULL, out);
    }
}

static void pack_member(const struct wg_member *member, unsigned depth, struct wg_text *out)
{
    pack_name(member->name, out);
    wg_text_printf(out, " %" PRIu64 " %u %u", member->offset, member->bit_size, member->bit_shift);
    pack_type(member->type, false, depth, out);
}

void wg_member_pack(const struct wg_member *member, struct wg_text *out)
{
    pack_member(member, 0, out);
}

struct unpacker {
    const char *at;
    struct wg_arena *arena;
    unsigned depth;
    bool has_failed;
};

static uint64_t take_number(struct unpacker *from, uint64_t most)
{
    char *end;
    uint64_t number = strtoull(from->at, &end, 10);
    from->has_failed |= end == from->at || number > most;
    from->at = end;
    return from->has_failed ? 0 : number;
}

static const char *take_name(struct unpacker *from)
{
    uint64_t length = take_number(from, MOST_PACKED);
    from->has_failed |= *from->at != ':' || strnlen(from->at, length + 1) <= length;
    if (from->has_failed)
        return NULL;
    const char *name = from->at + 1;
    from->at = name + length;
    return length ? wg_arena_strndup(from->arena, name, length) : NULL;
}

static struct wg_member take_member(struct unpacker *from);

static void take_members(struct unpacker *from, struct wg_type *type)
{
    WG_ARRAY(struct wg_member) members = {0};
    while (members.count < type->count && !from->has_failed) {
        struct wg_member member = take_member(from);
        from->has_failed |=
            member.offset > type->size || member.type->size > type->size - member.offset;
        WG_PUSH(&members, member);
    }
    if (members.count)
        type->members =
            wg_arena_copy(from->arena, members.items, members.count, sizeof *members.items);
    free(members.items);
}

static void take_enumerators(struct unpacker *from, struct wg_type *type)
{
    const struct wg_enumerator **end = &type->enumerators;
    for (const char *name; (name = take_name(from));) {
        struct wg_enumerator *enumerator = wg_arena_alloc(from->arena, 1, sizeof *enumerator);
        *enumerator = (struct wg_enumerator){name, .value = (int64_t)take_number(from, UINT64_MAX)};
        *end = enumerator;
        end = &enumerator->next;
    }
}

static bool is_consistent(const struct wg_type *type)
{
    uint64_t size;
    if (type->kind == WG_TYPE_ARRAY)
        return !__builtin_mul_overflow(type->target->size, type->count, &size) &&
               size == type->size;
    if (type->kind == WG_TYPE_POINTER)
        return type->size == sizeof(uint64_t);
    return type->name &&
           (!wg_type_is_scalar(type) || wg_type_number(type->kind, type->size)->kind == type->kind);
}

static const struct wg_type *take_type(struct unpacker *from)
{
    struct wg_type *type = wg_arena_alloc(from->arena, 1, sizeof *type);
    from->has_failed |= ++from->depth > MOST_DEPTH;
    type->name = take_name(from);
    type->kind = (enum wg_type_kind)take_number(from, WG_TYPE_STRUCT);
    type->is_raw = take_number(from, 1);
    type->size = take_number(from, UINT64_MAX);
    type->count = take_number(from, UINT64_MAX);
    if (type->kind == WG_TYPE_POINTER || type->kind == WG_TYPE_ARRAY)
        type->target = take_type(from);
    else if (type->kind == WG_TYPE_STRUCT)
        take_members(from, type);
    else
        take_enumerators(from, type);
    from->depth--;
    from->has_failed = from->has_failed || !is_consistent(type);
    return type;
}

static struct wg_member take_member(struct unpacker *from)
{
    struct wg_member member = {.name = take_name(from)};
    member.offset = take_number(from, UINT64_MAX);
    member.bit_size = (uint8_t)take_number(from, 64);
    member.bit_shift = (uint8_t)take_number(from, 63);
    member.type = take_type(from);
    from->has_failed |= member.bit_size && !wg_type_is_scalar(member.type);
    return member;
}

bool wg_member_unpack(const char *text, struct wg_arena *arena, struct wg_member *out)
{
    struct unpacker from = {text, .arena = arena};
    *out = take_member(&from);
    return !from.has_failed;
}
