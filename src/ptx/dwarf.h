/*
 * The DWARF of a -G build, as its PTX carries it. There, addresses are labels and variables, and
 * registers are PTX's own. libdw reads only what an assembler has made of it, which is about SASS.
 */
#pragma once

#include "ptx/module.h"

enum wg_die_tag {
    WG_DIE_ARRAY = 0x01,
    WG_DIE_CLASS = 0x02,
    WG_DIE_ENUMERATION = 0x04,
    WG_DIE_PARAMETER = 0x05,
    WG_DIE_BLOCK = 0x0b,
    WG_DIE_MEMBER = 0x0d,
    WG_DIE_POINTER = 0x0f,
    WG_DIE_REFERENCE = 0x10,
    WG_DIE_STRUCTURE = 0x13,
    WG_DIE_TYPEDEF = 0x16,
    WG_DIE_UNION = 0x17,
    WG_DIE_INHERITANCE = 0x1c,
    WG_DIE_INLINED = 0x1d,
    WG_DIE_SUBRANGE = 0x21,
    WG_DIE_BASE_TYPE = 0x24,
    WG_DIE_CONST = 0x26,
    WG_DIE_ENUMERATOR = 0x28,
    WG_DIE_FUNCTION = 0x2e,
    WG_DIE_VARIABLE = 0x34,
    WG_DIE_VOLATILE = 0x35,
    WG_DIE_RESTRICT = 0x37,
    WG_DIE_RVALUE_REFERENCE = 0x42,
};

/* The code between two labels, or with none everywhere; and where a variable is meanwhile. */
struct wg_die_span {
    const char *from, *to;
    struct wg_bytes expression;
    const struct wg_die_span *next;
};

/* What an entry lacks is zero, unless it has it from the entry that it is an instance of. */
struct wg_die {
    enum wg_die_tag tag;
    const char *name, *symbol;
    const struct wg_die *type, *origin;
    struct wg_die *parent, *children, *next;
    const struct wg_die_span *code, *locations;
    uint64_t size, count, offset; /* of a type, of a subrange, of a member */
    int64_t constant;
    uint8_t encoding, address_class, bit_size, bit_offset;
    bool has_constant, is_declaration;
    const char *call_file;
    uint32_t call_line;
};

struct wg_dwarf;

/* A unit with no DWARF gives one with no entries. */
enum wg_status wg_dwarf_read(const struct wg_ptx_unit *unit, struct wg_error *err,
                             struct wg_dwarf **out);
void wg_dwarf_destroy(struct wg_dwarf *dwarf);

/* A function with code or a static variable, by its symbol; NULL if there is none. */
const struct wg_die *wg_dwarf_find_symbol(const struct wg_dwarf *dwarf, const char *symbol);

/* The types and enumerators that have a name. */
const struct wg_die *const *wg_dwarf_named_entries(const struct wg_dwarf *dwarf, size_t *count);

/* The label or variable that an address in an expression counts from. */
const char *wg_dwarf_address_name(const struct wg_dwarf *dwarf, uint64_t address);
