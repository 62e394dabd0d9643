/* The types of a debugger's values. Typedefs and qualifiers are looked through. Not thread-safe. */
#pragma once

#include "ptx/dwarf.h"

enum wg_type_kind {
    WG_TYPE_VOID,
    WG_TYPE_BOOL,
    WG_TYPE_SIGNED,
    WG_TYPE_UNSIGNED,
    WG_TYPE_FLOAT,  /* of 2, 4 or 8 bytes */
    WG_TYPE_BFLOAT, /* the upper half of a float */
    WG_TYPE_POINTER,
    WG_TYPE_REFERENCE,
    WG_TYPE_ARRAY,
    WG_TYPE_STRUCT,
};

struct wg_member {
    const char *name; /* NULL for a base class or an anonymous union, whose members show through */
    const struct wg_type *type;
    uint64_t offset;
    uint8_t bit_size, bit_shift;
};

struct wg_enumerator {
    const char *name;
    int64_t value;
    const struct wg_enumerator *next;
};

struct wg_type {
    enum wg_type_kind kind;
    bool is_raw;      /* only its size is known, so it is shown in hexadecimal */
    bool is_unnamed;  /* a struct or union, whose name is only its keyword */
    const char *name; /* NULL if it is made from `target` */
    uint64_t size;
    const struct wg_type *target;
    uint64_t count; /* of elements or members; an array of unknown length has none */
    const struct wg_member *members;
    const struct wg_enumerator *enumerators;
};

/* Types live until wg_types_clear, and their entries must too. NULL stands for void. */
const struct wg_type *wg_type_of_die(const struct wg_die *die);
void wg_types_clear(void);

/* As C spells it, with one space between words: "unsigned long", "float4". NULL if it is none. */
const struct wg_type *wg_type_builtin(const char *name);

const struct wg_type *wg_type_number(enum wg_type_kind kind, uint64_t size);
const struct wg_type *wg_type_of_ptx(enum wg_ptx_type type);
const struct wg_type *wg_type_pointer(const struct wg_type *target);
const struct wg_type *wg_type_array(const struct wg_type *element, uint64_t count);

void wg_type_spell(const struct wg_type *type, struct wg_text *out);

/* The same, but with the members or enumerators of the type that it is made from. */
void wg_type_define(const struct wg_type *type, struct wg_text *out);

static inline bool wg_type_is_real(const struct wg_type *type)
{
    return type->kind == WG_TYPE_FLOAT || type->kind == WG_TYPE_BFLOAT;
}

static inline bool wg_type_is_scalar(const struct wg_type *type)
{
    return type->kind != WG_TYPE_VOID && type->kind <= WG_TYPE_REFERENCE;
}

static inline bool wg_type_is_arithmetic(const struct wg_type *type)
{
    return type->kind != WG_TYPE_VOID && type->kind < WG_TYPE_POINTER;
}
