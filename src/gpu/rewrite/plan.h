/* What is decided about a module's functions before any is written. */
#pragma once

#include "gpu/rewrite/access.h"
#include "ptx/dominance.h"
#include "ptx/ranges.h"
#include "ptx/roots.h"

/* Registers, or constants, that hold a pointer's root and the generic addresses of its bounds. */
struct wg_bounds {
    const char *root, *start, *end;
};

/* A pointer among the parameters. Its bounds are found once, before all its uses and any loop. */
struct wg_given_pointer {
    struct wg_ptx_root root;
    uint32_t block;
    struct wg_bounds bounds; /* set when the function is written */
};

struct wg_plan {
    struct wg_ptx_function *function;
    enum {
        WG_UNPLANNED,
        WG_PLANNING,
        WG_PLANNED,
    } stage;
    const char *failure; /* why it stays as it is, or NULL */
    const char *gap;     /* what goes unchecked in it or in its callees, or NULL */
    /* A twin has more parameters: its callers' lines, and the bounds of its given pointers. */
    bool has_twin;
    bool sees_shared_layout; /* so it may go from one variable to the next on purpose */

    struct wg_ptx_roots *roots;
    struct wg_ptx_blocks blocks;
    const struct wg_ptx_range *ranges;
    const bool *is_loaded;
    bool *is_shadowed; /* by register: other registers follow it with its bounds */
    WG_ARRAY(struct wg_given_pointer) pointers;
};

struct wg_plans {
    struct wg_ptx_module *module;
    unsigned checks;       /* a set of enum wg_check */
    bool has_recursion;    /* or a call through a pointer, which may be one */
    struct wg_plan *items; /* by the index of the function */
    struct wg_arena arena;
};

/* Parses every body, and plans the functions that can be called without being named. */
void wg_plans_start(struct wg_plans *plans);
void wg_plans_clear(struct wg_plans *plans);

/* Plans a function and those that it calls, unless that was done. */
struct wg_plan *wg_plan_function(struct wg_plans *plans, const struct wg_ptx_function *function);

/* The accesses that need a check, which are those that cannot be shown to be right. */
size_t wg_plan_accesses(const struct wg_plans *plans, const struct wg_plan *plan,
                        const struct wg_ptx_instruction *instruction,
                        struct wg_access out[WG_MOST_ACCESSES]);

/* The plan of the function that an instruction calls, if that has a twin; else NULL. */
const struct wg_plan *wg_plan_of_twin(const struct wg_plans *plans,
                                      const struct wg_ptx_instruction *instruction);

/* Whether the instruction stores an argument of a call. */
bool wg_is_argument_store(const struct wg_ptx_instruction *instruction);

/* The scalar that a call passes at an offset in its `nth` argument; NULL if that is not clear. */
const struct wg_ptx_operand *wg_plan_argument(const struct wg_plan *plan,
                                              const struct wg_ptx_instruction *call, size_t nth,
                                              uint64_t offset);

/* Likewise, for a pointer that a twin is given. */
const struct wg_ptx_operand *wg_plan_pointer_argument(const struct wg_plan *plan,
                                                      const struct wg_ptx_instruction *call,
                                                      const struct wg_given_pointer *pointer);

/* NULL if the plan has none with that root. */
struct wg_given_pointer *wg_plan_pointer(const struct wg_plan *plan, struct wg_ptx_root root);
