/*
 * How arithmetic chooses a handler: each family of instructions has a table of rules, and the first
 * that fits a form is taken. Only those families include this, so its names are short.
 */
#pragma once

#include "cpu/math/scalar.h"
#include "cpu/math/types.h"
#include "cpu/ops/select.h"

struct wg_rule {
    enum wg_ptx_opcode opcode;
    uint64_t types, source_types; /* no source types: the same as its first type */
    uint32_t needs, allows;       /* modifiers */
    wg_handler *vector;
    wg_scalar_function *scalar; /* if there is no vector handler, or for what that hands on */
};

/* clang-format off */
#define RULE2(opcode, types, source_types, needs, allows, ...) \
    {WG_PTX_OP_##opcode, types, source_types, needs, allows, __VA_ARGS__}
#define RULE(opcode, types, needs, allows, ...) RULE2(opcode, types, 0, needs, allows, __VA_ARGS__)
/* clang-format on */

/* The op's detail becomes the rule, and its mode the form's modifiers with its types above them. */
bool WG_PER_ISA(wg_follow_rules)(const struct wg_rule *rules, size_t count,
                                 const struct wg_ptx_form *form, struct wg_op *op);
#define WG_FOLLOW(rules, form, op) WG_PER_ISA(wg_follow_rules)(rules, WG_COUNT(rules), form, op)

/* Runs the rule's scalar function on each active lane. */
wg_handler WG_PER_ISA(wg_run_scalar);

WG_INLINE enum wg_ptx_type wg_type_of(const struct wg_op *op)
{
    return op->mode >> WG_HANDLER_MODIFIER_BITS & wg_low_bits(WG_PTX_TYPE_FIELD);
}

WG_INLINE enum wg_ptx_type wg_source_type_of(const struct wg_op *op)
{
    return op->mode >> WG_HANDLER_MODIFIER_BITS >> WG_PTX_TYPE_FIELD;
}

WG_INLINE struct wg_scalar wg_scalar_of(const struct wg_op *op)
{
    return wg_scalar_start(wg_type_of(op), wg_source_type_of(op),
                           op->mode & wg_low_bits(WG_HANDLER_MODIFIER_BITS));
}

/* In half.c, for other selectors to try first. */
wg_selector WG_SELECT(plain_half);
