/* Accesses that lie at constant distances from each other need only one test. */
#pragma once

#include "gpu/rewrite/tests.h"
#include "gpu/rewrite/values.h"

struct wg_member {
    const struct wg_ptx_instruction *instruction;
    struct wg_access access;
    struct wg_value *address, *stride, *guard, *condition; /* all but the first may be NULL */
};

struct wg_group {
    struct wg_member lead;
    int64_t first, end; /* from the base of their addresses */
};

typedef WG_ARRAY(struct wg_group) wg_groups;

/* For the instruction that the values are about to take in. */
struct wg_member wg_member_of(struct wg_values *values,
                              const struct wg_ptx_instruction *instruction,
                              const struct wg_access *access);

/* Whether it can be tested at the start of the values' run. */
bool wg_member_is_early(const struct wg_member *member);

void wg_groups_add(wg_groups *groups, const struct wg_member *member);

/* Computes the base, at the start of the run. */
struct wg_span wg_group_span(struct wg_values *values, const struct wg_group *group);
