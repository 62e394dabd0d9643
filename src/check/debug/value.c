#include "check/debug/value.h"

#include <inttypes.h>
#include <math.h>

enum {
    MOST_BASES = 32 /* within each other */
};

static uint64_t extend(uint64_t bits, unsigned width, bool is_signed)
{
    if (width >= 64)
        return bits;
    uint64_t sign = 1ull << (width - 1);
    bits &= 2 * sign - 1;
    return is_signed ? (bits ^ sign) - sign : bits;
}

struct wg_value wg_value_integer(const struct wg_type *type, uint64_t integer)
{
    if (type->kind == WG_TYPE_BOOL)
        return wg_value_number(type, integer != 0);
    return wg_value_number(type,
                           extend(integer, 8 * (unsigned)type->size, type->kind == WG_TYPE_SIGNED));
}

struct wg_value wg_value_real(const struct wg_type *type, double real)
{
    if (type->kind == WG_TYPE_BOOL)
        return wg_value_number(type, real != 0);
    if (!wg_type_is_real(type))
        return wg_value_integer(type, wg_integer_of_real(real));
    real = type->size < sizeof real ? (float)real : real;
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return wg_value_number(type, bits);
}

double wg_value_as_real(struct wg_value number)
{
    if (!wg_type_is_real(number.type))
        return number.type->kind == WG_TYPE_SIGNED ? (double)(int64_t)number.bits
                                                   : (double)number.bits;
    double real;
    memcpy(&real, &number.bits, sizeof real);
    return real;
}

static double real_of_half(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 0x1f);
    double fraction = (double)(bits & 0x3ff), size;
    if (exponent == 0x1f)
        size = fraction ? NAN : INFINITY;
    else
        size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

struct wg_value wg_value_decode(const struct wg_type *type, const uint8_t *bytes)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, type->size);
    if (!wg_type_is_real(type))
        return wg_value_integer(type, bits);
    if (type->size == sizeof(double))
        return wg_value_number(type, bits);
    if (type->kind == WG_TYPE_FLOAT && type->size == 2)
        return wg_value_real(type, real_of_half(bits));
    uint32_t word = (uint32_t)(type->kind == WG_TYPE_BFLOAT ? bits << 16 : bits);
    float single;
    memcpy(&single, &word, sizeof single);
    return wg_value_real(type, single);
}

enum wg_status wg_value_load(const struct wg_view_frame *view, struct wg_error *err,
                             struct wg_value *value)
{
    const struct wg_type *type = value->type;
    if (value->kind == WG_VALUE_ABSENT)
        return wg_fail(err, WG_NOT_FOUND, "the value has been optimized out");
    if (value->kind == WG_VALUE_NUMBER)
        return WG_OK;
    if (type->kind == WG_TYPE_ARRAY && (value->address || value->kind == WG_VALUE_MEMORY)) {
        *value = wg_value_number(wg_type_pointer(type->target), value->address);
        return WG_OK;
    }
    if (!wg_type_is_scalar(type))
        return wg_fail(err, WG_USAGE, "a %s is not a number", type->name ? type->name : "array");
    const uint8_t *bytes =
        value->bytes ? value->bytes : wg_view_memory(view, value->address, type->size);
    if (!bytes)
        return wg_fail(err, WG_NOT_FOUND, "cannot access memory at 0x%" PRIx64, value->address);
    *value = wg_value_decode(type, bytes);
    return WG_OK;
}

enum wg_status wg_value_dereference(const struct wg_view_frame *view, struct wg_arena *arena,
                                    struct wg_error *err, struct wg_value *value)
{
    struct wg_home home = {WG_HOME_POINTED,
                           .pointer = wg_arena_copy(arena, value, 1, sizeof *value)};
    WG_TRY(wg_value_load(view, err, value));
    *value = (struct wg_value){value->type->target, WG_VALUE_MEMORY, .address = value->bits,
                               .home = home};
    return WG_OK;
}

enum wg_status wg_value_follow(const struct wg_view_frame *view, struct wg_error *err,
                               struct wg_value *value)
{
    if (value->type->kind != WG_TYPE_REFERENCE || value->kind == WG_VALUE_ABSENT)
        return WG_OK;
    WG_TRY(wg_value_load(view, err, value));
    *value = (struct wg_value){value->type->target, WG_VALUE_MEMORY, .address = value->bits};
    return WG_OK;
}

struct wg_value wg_value_part(struct wg_value whole, const struct wg_type *type, uint64_t offset)
{
    whole.type = type;
    whole.home.offset += offset;
    if (whole.bytes)
        whole.bytes += offset;
    if (whole.address || whole.kind == WG_VALUE_MEMORY)
        whole.address += offset;
    return whole;
}

enum wg_status wg_value_member(const struct wg_view_frame *view, struct wg_value whole,
                               const struct wg_member *member, struct wg_error *err,
                               struct wg_value *out)
{
    *out = wg_value_part(whole, member->type, member->offset);
    if (!member->bit_size || out->kind == WG_VALUE_ABSENT)
        return WG_OK;
    struct wg_home home = out->home;
    uint64_t address = out->address;
    home.bit_field = member;
    out->type = wg_type_number(WG_TYPE_UNSIGNED, member->type->size);
    WG_TRY(wg_value_load(view, err, out));
    *out = wg_value_number(member->type, extend(out->bits >> member->bit_shift, member->bit_size,
                                                member->type->kind == WG_TYPE_SIGNED));
    out->address = address;
    out->home = home;
    return WG_OK;
}

/* Makes `whole` the base that has the member. */
static const struct wg_member *find_member(struct wg_value *whole, const char *name, unsigned depth)
{
    const struct wg_type *type = whole->type;
    uint64_t count = type->kind == WG_TYPE_STRUCT && depth < MOST_BASES ? type->count : 0;
    for (uint64_t i = 0; i < count; i++)
        if (type->members[i].name && strcmp(type->members[i].name, name) == 0)
            return &type->members[i];
    for (uint64_t i = 0; i < count; i++) {
        const struct wg_member *base = &type->members[i];
        struct wg_value part = wg_value_part(*whole, base->type, base->offset);
        const struct wg_member *member = base->name ? NULL : find_member(&part, name, depth + 1);
        if (member) {
            *whole = part;
            return member;
        }
    }
    return NULL;
}

const struct wg_member *wg_value_seek_member(struct wg_value *whole, const char *name)
{
    return find_member(whole, name, 0);
}

enum wg_status wg_value_find_member(const struct wg_view_frame *view, struct wg_value whole,
                                    const char *name, struct wg_error *err, struct wg_value *out)
{
    const struct wg_member *member = wg_value_seek_member(&whole, name);
    if (!member)
        return wg_fail(err, WG_NOT_FOUND, "there is no member named %s", name);
    return wg_value_member(view, whole, member, err, out);
}
