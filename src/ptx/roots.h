/*
 * Where pointers come from. PTX has only integers, so this guesses which operand of a sum is the
 * pointer, and follows that back to a variable, a parameter, or a value that it cannot see through.
 * In doubt it stops: a sum of two values that might both be the pointer is a root of its own.
 * The order of instructions is ignored.
 */
#pragma once

#include "ptx/depot.h"

struct wg_ptx_root {
    enum wg_ptx_root_kind {
        WG_ROOT_NONE,      /* nothing writes the register */
        WG_ROOT_VARIABLE,  /* `size` bytes from `offset`: the whole, or one object of a depot */
        WG_ROOT_PARAMETER, /* the 64 bits at `offset` */
        WG_ROOT_NARROW,    /* a number of less than 64 bits, which cannot be a generic address */
        WG_ROOT_VARIES,    /* it is known only at run time */
    } kind;
    const struct wg_ptx_variable *variable;
    uint64_t offset, size;
    uint32_t line; /* of an instruction that names the variable, or the depot */
};

/* How one instruction makes one result. With no sources, the result has `root` or is its own. */
struct wg_ptx_derivation {
    const struct wg_ptx_operand *sources[2]; /* two for a selp */
    struct wg_ptx_root root;
};

struct wg_ptx_roots;

struct wg_ptx_roots *wg_ptx_find_roots(const struct wg_ptx_body *body, struct wg_arena *arena);

/* Of a register, variable or constant that `user` has as an operand. */
struct wg_ptx_root wg_ptx_root_of(const struct wg_ptx_roots *roots,
                                  const struct wg_ptx_instruction *user,
                                  const struct wg_ptx_operand *operand);

/* For the `nth` of wg_ptx_results, which must be a register. */
struct wg_ptx_derivation wg_ptx_derive(const struct wg_ptx_roots *roots,
                                       const struct wg_ptx_instruction *instruction, size_t nth);

bool wg_ptx_roots_are_equal(const struct wg_ptx_root *a, const struct wg_ptx_root *b);
