#include "gpu/rewrite/groups.h"

struct wg_member wg_member_of(struct wg_values *values,
                              const struct wg_ptx_instruction *instruction,
                              const struct wg_access *access)
{
    struct wg_member member = {.instruction = instruction, .access = *access};
    member.address = wg_value_of(values, instruction, access->address);
    member.stride = wg_value_of(values, instruction, access->stride);
    member.guard = wg_value_of(values, instruction, instruction->guard);
    member.condition = wg_value_of(values, instruction,
                                   access->true_size ? access->true_size : access->is_ignored);
    return member;
}

static bool is_early(const struct wg_value *value)
{
    return !value || value->is_early;
}

bool wg_member_is_early(const struct wg_member *member)
{
    return member->address->has_provenance && is_early(member->address) &&
           is_early(member->stride) && is_early(member->guard) && is_early(member->condition);
}

static int64_t offset_of(const struct wg_member *member)
{
    return member->address->offset + member->access.offset;
}

static bool can_share_test(const struct wg_member *a, const struct wg_member *b)
{
    const struct wg_provenance *first = &a->address->provenance, *second = &b->address->provenance;
    return a->address->base == b->address->base && a->access.space == b->access.space &&
           wg_ptx_roots_are_equal(&first->root, &second->root) &&
           first->shadowed == second->shadowed && a->access.alignment == b->access.alignment &&
           (offset_of(a) - offset_of(b)) % a->access.alignment == 0 && a->guard == b->guard &&
           (!a->guard || a->instruction->guard->is_negated == b->instruction->guard->is_negated) &&
           a->stride == b->stride && a->access.stride_scale == b->access.stride_scale &&
           a->access.lanes == b->access.lanes && !a->access.is_ignored &&
           a->condition == b->condition;
}

void wg_groups_add(wg_groups *groups, const struct wg_member *member)
{
    int64_t first = offset_of(member), end = first + member->access.size;
    size_t index = 0;
    while (index < groups->count && !can_share_test(&groups->items[index].lead, member))
        index++;
    if (index == groups->count)
        WG_PUSH(groups, (struct wg_group){*member, first, end});
    struct wg_group *group = &groups->items[index];
    group->first = WG_MIN(group->first, first);
    group->end = WG_MAX(group->end, end);
}

struct wg_span wg_group_span(struct wg_values *values, const struct wg_group *group)
{
    const struct wg_member *lead = &group->lead;
    const char *base = wg_value_compute(values, lead->address->base);
    const char *stride = wg_value_compute(values, lead->stride);
    return (struct wg_span){
        .base = wg_address_of(values->writer, &lead->access, base, stride),
        .provenance = lead->address->provenance,
        .space = lead->access.space,
        .first = group->first,
        .end = group->end,
        .alignment = lead->access.alignment,
    };
}
