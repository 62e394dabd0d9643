#include "check/debug/types.h"

#include "check/debug/naming.h"

#include <dwarf.h>
#include <inttypes.h>

enum {
    MOST_DEPTH = 200, /* of types within types */
    MOST_COMPONENTS = 4,
    MOST_NESTED = 4,      /* definitions that are shown within each other */
    MOST_WRAPPERS = 1000, /* parts of a type that are as large as the whole */
};

/* Of those that share a kind and size, the first is the usual one. */
static const struct wg_type builtins[] = {
    {WG_TYPE_VOID, .name = "void", .size = 1},
    {WG_TYPE_BOOL, .name = "bool", .size = 1},
    {WG_TYPE_SIGNED, .name = "char", .size = 1},
    {WG_TYPE_SIGNED, .name = "short", .size = 2},
    {WG_TYPE_SIGNED, .name = "int", .size = 4},
    {WG_TYPE_SIGNED, .name = "long", .size = 8},
    {WG_TYPE_UNSIGNED, .name = "unsigned char", .size = 1},
    {WG_TYPE_UNSIGNED, .name = "unsigned short", .size = 2},
    {WG_TYPE_UNSIGNED, .name = "unsigned int", .size = 4},
    {WG_TYPE_UNSIGNED, .name = "unsigned long", .size = 8},
    {WG_TYPE_FLOAT, .name = "__half", .size = 2},
    {WG_TYPE_FLOAT, .name = "float", .size = 4},
    {WG_TYPE_FLOAT, .name = "double", .size = 8},
    {WG_TYPE_BFLOAT, .name = "__nv_bfloat16", .size = 2},
    {WG_TYPE_UNSIGNED, .name = "b8", .size = 1, .is_raw = true},
    {WG_TYPE_UNSIGNED, .name = "b16", .size = 2, .is_raw = true},
    {WG_TYPE_UNSIGNED, .name = "b32", .size = 4, .is_raw = true},
    {WG_TYPE_UNSIGNED, .name = "b64", .size = 8, .is_raw = true},
    {WG_TYPE_FLOAT, .name = "half", .size = 2},
    {WG_TYPE_SIGNED, .name = "signed char", .size = 1},
    {WG_TYPE_SIGNED, .name = "long long", .size = 8},
    {WG_TYPE_SIGNED, .name = "int8_t", .size = 1},
    {WG_TYPE_SIGNED, .name = "int16_t", .size = 2},
    {WG_TYPE_SIGNED, .name = "int32_t", .size = 4},
    {WG_TYPE_SIGNED, .name = "int64_t", .size = 8},
    {WG_TYPE_UNSIGNED, .name = "unsigned", .size = 4},
    {WG_TYPE_UNSIGNED, .name = "unsigned long long", .size = 8},
    {WG_TYPE_UNSIGNED, .name = "size_t", .size = 8},
    {WG_TYPE_UNSIGNED, .name = "uint8_t", .size = 1},
    {WG_TYPE_UNSIGNED, .name = "uint16_t", .size = 2},
    {WG_TYPE_UNSIGNED, .name = "uint32_t", .size = 4},
    {WG_TYPE_UNSIGNED, .name = "uint64_t", .size = 8},
};

static struct wg_arena arena;
static struct wg_map of_dies, derived, vectors;

const struct wg_type *wg_type_number(enum wg_type_kind kind, uint64_t size)
{
    for (size_t i = 0; i < WG_COUNT(builtins); i++)
        if (builtins[i].kind == kind && builtins[i].size == size)
            return &builtins[i];
    return wg_type_array(wg_type_number(WG_TYPE_UNSIGNED, 1), size);
}

const struct wg_type *wg_type_of_ptx(enum wg_ptx_type type)
{
    uint64_t size = wg_ptx_type_bits(type) / 8;
    if (type == WG_PTX_PRED)
        return wg_type_number(WG_TYPE_BOOL, 1);
    if (type == WG_PTX_F16 || type == WG_PTX_F32 || type == WG_PTX_F64)
        return wg_type_number(WG_TYPE_FLOAT, size);
    bool is_signed = wg_ptx_type_class(type) == WG_PTX_SIGNED;
    return wg_type_number(is_signed ? WG_TYPE_SIGNED : WG_TYPE_UNSIGNED, size);
}

static const struct wg_type *derive(enum wg_type_kind kind, const struct wg_type *target,
                                    uint64_t count)
{
    uint64_t key[] = {kind, (uintptr_t)target, count};
    void **slot = wg_map_slot(&derived, key, sizeof key);
    struct wg_type type = {kind, .size = sizeof(uint64_t), .target = target, .count = count};
    if (kind == WG_TYPE_ARRAY && __builtin_mul_overflow(target->size, count, &type.size))
        type.size = UINT64_MAX;
    if (!*slot)
        *slot = wg_arena_copy(&arena, &type, 1, sizeof type);
    return *slot;
}

const struct wg_type *wg_type_pointer(const struct wg_type *target)
{
    return derive(WG_TYPE_POINTER, target, 0);
}

const struct wg_type *wg_type_array(const struct wg_type *element, uint64_t count)
{
    return derive(WG_TYPE_ARRAY, element, count);
}

static const struct wg_type *find_scalar(struct wg_view name)
{
    for (size_t i = 0; i < WG_COUNT(builtins); i++)
        if (wg_view_is(name, builtins[i].name))
            return &builtins[i];
    return NULL;
}

/* Such as float4 and uint3. */
static const struct wg_type *find_vector(const char *name)
{
    static const char *const components[MOST_COMPONENTS] = {"x", "y", "z", "w"};
    size_t length = strlen(name), is_unsigned = *name == 'u';
    if (length < 3 || name[length - 1] < '1' || name[length - 1] > '0' + MOST_COMPONENTS)
        return NULL;
    const struct wg_type *element =
        find_scalar((struct wg_view){name + is_unsigned, length - 1 - is_unsigned});
    if (!element || !wg_type_is_scalar(element))
        return NULL;
    void **slot = wg_map_slot(&vectors, name, length);
    if (*slot)
        return *slot;
    element = is_unsigned ? wg_type_number(WG_TYPE_UNSIGNED, element->size) : element;
    uint64_t count = (uint64_t)(name[length - 1] - '0');
    struct wg_member *members = wg_arena_alloc(&arena, count, sizeof *members);
    for (uint64_t i = 0; i < count; i++)
        members[i] = (struct wg_member){components[i], element, .offset = i * element->size};
    struct wg_type type = {WG_TYPE_STRUCT, .name = wg_arena_strdup(&arena, name),
                           .size = count * element->size, .count = count, .members = members};
    return *slot = wg_arena_copy(&arena, &type, 1, sizeof type);
}

const struct wg_type *wg_type_builtin(const char *name)
{
    const struct wg_type *scalar = find_scalar(wg_view_of(name));
    return scalar ? scalar : find_vector(name);
}

/* Types from DWARF */

static const struct wg_type *convert(const struct wg_die *die, unsigned depth);

static struct wg_type *keep(const struct wg_die *die, struct wg_type type)
{
    struct wg_type *kept = wg_arena_copy(&arena, &type, 1, sizeof type);
    *wg_map_slot(&of_dies, &die, sizeof(const struct wg_die *)) = kept;
    return kept;
}

static const struct wg_type *convert_base(const struct wg_die *die)
{
    enum wg_type_kind kind = WG_TYPE_UNSIGNED;
    if (die->encoding == DW_ATE_signed || die->encoding == DW_ATE_signed_char)
        kind = WG_TYPE_SIGNED;
    else if (die->encoding == DW_ATE_float)
        kind = WG_TYPE_FLOAT;
    else if (die->encoding == DW_ATE_boolean)
        kind = WG_TYPE_BOOL;
    struct wg_type type = *wg_type_number(kind, die->size);
    type.name = die->name ? die->name : type.name;
    return keep(die, type);
}

static const char *name_of(const struct wg_die *die, const char *otherwise)
{
    return die->name ? wg_name_in_source(&arena, die->name) : otherwise;
}

/* nvcc does not say what an enum is based on, so only a value that needs the top bit tells. */
static const struct wg_type *guess_underlying_type(const struct wg_die *enumeration)
{
    uint64_t size = enumeration->size;
    for (const struct wg_die *child = enumeration->children; child; child = child->next)
        if (size && size < sizeof(int64_t) && child->constant >= INT64_C(1) << (8 * size - 1))
            return wg_type_number(WG_TYPE_UNSIGNED, size);
    return wg_type_number(WG_TYPE_SIGNED, size);
}

static const struct wg_type *convert_enumeration(const struct wg_die *die, unsigned depth)
{
    struct wg_type type = *(die->type ? convert(die->type, depth) : guess_underlying_type(die));
    type.name = name_of(die, "enum");
    const struct wg_enumerator **end = &type.enumerators;
    for (const struct wg_die *child = die->children; child; child = child->next) {
        struct wg_enumerator *enumerator = wg_arena_alloc(&arena, 1, sizeof *enumerator);
        *enumerator = (struct wg_enumerator){name_of(child, "?"), .value = child->constant};
        *end = enumerator;
        end = &enumerator->next;
    }
    return keep(die, type);
}

static const struct wg_type *convert_dimensions(const struct wg_die *range,
                                                const struct wg_type *element, unsigned depth)
{
    if (!range || depth > MOST_DEPTH)
        return element;
    uint64_t count = range->count <= INT64_MAX ? range->count : 0;
    return wg_type_array(convert_dimensions(range->next, element, depth + 1), count);
}

static bool is_field(const struct wg_die *die)
{
    return (die->tag == WG_DIE_MEMBER && !die->is_declaration) || die->tag == WG_DIE_INHERITANCE;
}

static struct wg_member convert_field(const struct wg_die *die, unsigned depth)
{
    /* nvcc makes a base class a member, and numbers the bits of a field from the top. */
    bool is_base = !die->name || !*die->name || wg_starts_with(die->name, "__b_");
    struct wg_member member = {is_base ? NULL : die->name, convert(die->type, depth),
                               .offset = die->offset};
    uint64_t bits = 8 * member.type->size, above = (uint64_t)die->bit_offset + die->bit_size;
    if (die->bit_size && wg_type_is_scalar(member.type) && above <= bits) {
        member.bit_size = die->bit_size;
        member.bit_shift = (uint8_t)(bits - above);
    }
    return member;
}

/* Corrupt DWARF can put a struct within itself, by way of parts that have its size. */
static bool may_hold(const struct wg_type *part, const struct wg_type *whole, unsigned *steps)
{
    if (part->size != whole->size)
        return false;
    if (part == whole || ++*steps > MOST_WRAPPERS)
        return true;
    if (part->kind == WG_TYPE_ARRAY)
        return may_hold(part->target, whole, steps);
    for (uint64_t i = 0; part->kind == WG_TYPE_STRUCT && i < part->count; i++)
        if (may_hold(part->members[i].type, whole, steps))
            return true;
    return false;
}

/* nvcc makes up names such as __C10. */
static bool is_unnamed(const struct wg_die *die)
{
    if (!die->name || !wg_starts_with(die->name, "__C"))
        return !die->name;
    const char *number = die->name + strlen("__C");
    return *number && !number[strspn(number, "0123456789")];
}

static const struct wg_type *convert_struct(const struct wg_die *die, unsigned depth)
{
    const struct wg_type *small_float = die->name ? find_scalar(wg_view_of(die->name)) : NULL;
    if (small_float && small_float->size == die->size)
        return small_float;
    size_t count = 0;
    for (const struct wg_die *child = die->children; child; child = child->next)
        count += is_field(child);
    /* It is known before its members are, since they may point to it. */
    struct wg_member *members = wg_arena_alloc(&arena, count, sizeof *members);
    const char *keyword = die->tag == WG_DIE_UNION ? "union" : "struct";
    struct wg_type *type =
        keep(die, (struct wg_type){WG_TYPE_STRUCT, .is_unnamed = is_unnamed(die),
                                   .name = is_unnamed(die) ? keyword : name_of(die, keyword),
                                   .size = die->size, .members = members});
    for (const struct wg_die *child = die->children; child; child = child->next) {
        struct wg_member member =
            is_field(child) ? convert_field(child, depth) : (struct wg_member){0};
        if (member.type && member.offset <= type->size &&
            member.type->size <= type->size - member.offset &&
            !may_hold(member.type, type, &(unsigned){0}))
            members[type->count++] = member;
    }
    return type;
}

static const struct wg_type *convert(const struct wg_die *die, unsigned depth)
{
    const struct wg_type *known = wg_map_get(&of_dies, &die, sizeof(const struct wg_die *));
    if (known || !die || ++depth > MOST_DEPTH)
        return known ? known : builtins;
    switch (die->tag) {
    case WG_DIE_BASE_TYPE:
        return convert_base(die);
    case WG_DIE_ENUMERATION:
        return convert_enumeration(die, depth);
    case WG_DIE_POINTER:
        return wg_type_pointer(convert(die->type, depth));
    case WG_DIE_REFERENCE:
    case WG_DIE_RVALUE_REFERENCE:
        return derive(WG_TYPE_REFERENCE, convert(die->type, depth), 0);
    case WG_DIE_ARRAY:
        return convert_dimensions(die->children, convert(die->type, depth), depth);
    case WG_DIE_STRUCTURE:
    case WG_DIE_CLASS:
    case WG_DIE_UNION:
        return convert_struct(die, depth);
    case WG_DIE_TYPEDEF:
    case WG_DIE_CONST:
    case WG_DIE_VOLATILE:
    case WG_DIE_RESTRICT:
        return convert(die->type, depth);
    default:
        return builtins;
    }
}

const struct wg_type *wg_type_of_die(const struct wg_die *die)
{
    return convert(die, 0);
}

void wg_types_clear(void)
{
    wg_map_clear(&of_dies);
    wg_map_clear(&derived);
    wg_map_clear(&vectors);
    wg_arena_clear(&arena);
}

void wg_type_spell(const struct wg_type *type, struct wg_text *out)
{
    if (type->name) {
        wg_text_add(out, type->name);
        return;
    }
    const struct wg_type *inner = type->target;
    while (type->kind == WG_TYPE_ARRAY && !inner->name && inner->kind == WG_TYPE_ARRAY)
        inner = inner->target;
    wg_type_spell(inner, out);
    wg_text_add(out, inner->kind == WG_TYPE_POINTER ? "" : " ");
    if (type->kind != WG_TYPE_ARRAY)
        wg_text_add(out, type->kind == WG_TYPE_POINTER ? "*" : "&");
    for (; type->kind == WG_TYPE_ARRAY && type != inner; type = type->target)
        wg_text_printf(out, "[%.0" PRIu64 "]", type->count);
}

static void define_members(const struct wg_type *type, int depth, struct wg_text *out);

static void define_member(const struct wg_member *member, int depth, struct wg_text *out)
{
    struct wg_text type = {0};
    wg_type_spell(member->type, &type);
    if (member->type->is_unnamed && depth < MOST_NESTED)
        define_members(member->type, depth, &type);
    const char *bracket = member->type->kind == WG_TYPE_ARRAY ? strchr(type.data, '[') : NULL;
    int length = (int)(bracket ? (size_t)(bracket - type.data) : type.length);
    bool needs_space = length && !strchr(" *&", type.data[length - 1]);
    if (member->name)
        wg_text_printf(out, "%.*s%s%s%s", length, type.data, needs_space ? " " : "", member->name,
                       type.data + length);
    else
        wg_text_printf(out, member->type->is_unnamed ? "%s" : "<%s>", type.data);
    if (member->bit_size)
        wg_text_printf(out, " : %u", member->bit_size);
    wg_text_add(out, ";\n");
    wg_text_clear(&type);
}

static void define_members(const struct wg_type *type, int depth, struct wg_text *out)
{
    wg_text_add(out, " {\n");
    for (uint64_t i = 0; i < type->count; i++) {
        wg_text_printf(out, "%*s", 4 * (depth + 1), "");
        define_member(&type->members[i], depth + 1, out);
    }
    wg_text_printf(out, "%*s}", 4 * depth, "");
}

void wg_type_define(const struct wg_type *type, struct wg_text *out)
{
    const struct wg_type *core = type;
    while (!core->name)
        core = core->target;
    wg_text_add(out, core->name);
    if (core->kind == WG_TYPE_STRUCT)
        define_members(core, 0, out);
    for (const struct wg_enumerator *each = core->enumerators; each; each = each->next)
        wg_text_printf(out, "%s%s = %" PRId64 "%s", each == core->enumerators ? " {" : ", ",
                       each->name, each->value, each->next ? "" : "}");
    struct wg_text spelling = {0};
    wg_type_spell(type, &spelling);
    wg_text_add(out, wg_text_string(&spelling) + strlen(core->name));
    wg_text_clear(&spelling);
}
