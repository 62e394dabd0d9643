/* The names that a body declares, in nested blocks. Private to src/ptx. */
#pragma once

#include "base/array.h"
#include "ptx/body.h"

/* Zero, with `module` set, is outside the outermost block. */
struct wg_scope {
    struct wg_ptx_module *module;
    unsigned depth;
    WG_ARRAY(enum wg_ptx_type) register_types;
    WG_ARRAY(struct wg_view) register_names;

    struct wg_arena arena;
    struct wg_map symbols_by_name;
    size_t table_room; /* how many more registers may have a place in a table */
    struct wg_map
        sparse_indices; /* of the others: %r<1000000000> must cost no more than its uses */
    WG_ARRAY(struct wg_symbol *) symbols;
    WG_ARRAY(struct wg_label_use) label_uses;
};

void wg_scope_enter(struct wg_scope *scope);

/* Resolves the uses of the block's labels. The outermost fails if any use is left. */
enum wg_status wg_scope_leave(struct wg_scope *scope, struct wg_error *err);

void wg_scope_clear(struct wg_scope *scope);

void wg_scope_declare(struct wg_scope *scope, struct wg_view name, struct wg_ptx_operand meaning);

/*
 * With a count, the registers name0, name1 and so on. A vector is a register for each of its
 * `width` elements. A register of no type is one that we cannot hold.
 */
void wg_scope_declare_registers(struct wg_scope *scope, struct wg_view name, uint32_t count,
                                enum wg_ptx_type type, unsigned width);

/*
 * What a name in the module's text means; false if it is a register that we cannot hold. A name
 * that is not known may be a label yet to come, so every label holds its name until it is given to
 * wg_scope_use_label.
 */
bool wg_scope_resolve(struct wg_scope *scope, struct wg_view name, struct wg_ptx_operand *out);

enum {
    WG_PTX_NO_ELEMENT = UINT8_MAX
};

/* 0 to 3 for x, y, z and w, or r, g, b and a; else WG_PTX_NO_ELEMENT. */
unsigned wg_ptx_element_named(struct wg_view word);

/* The operand must stay where it is until the outermost block is left. */
void wg_scope_use_label(struct wg_scope *scope, struct wg_ptx_operand *label, uint32_t line);
