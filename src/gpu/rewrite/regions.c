#include "gpu/rewrite/regions.h"

#include "gpu/rewrite/groups.h"
#include "ptx/print.h"

#include <stdlib.h>

enum {
    MOST_GROUPS = 16 /* their addresses are all computed at once, and take registers */
};

struct wg_regions {
    struct wg_writer *writer;
    struct wg_values values;
    const struct wg_ptx_instruction *first, *end;
    const struct wg_ptx_instruction *copied_end; /* what follows needs no second copy */
    WG_ARRAY(struct wg_member) members;
    wg_groups groups;
    uint32_t
        *needed_in; /* by register: the run of the values, plus 1, whose shadows will read it */
};

struct wg_regions *wg_regions_create(struct wg_writer *writer)
{
    struct wg_regions *regions = wg_alloc(1, sizeof *regions);
    regions->writer = writer;
    regions->needed_in = wg_alloc(writer->body->register_count, sizeof *regions->needed_in);
    wg_values_start(&regions->values, writer);
    return regions;
}

void wg_regions_destroy(struct wg_regions *regions)
{
    free(regions->members.items);
    free(regions->groups.items);
    free(regions->needed_in);
    free(regions);
}

bool wg_needs_whole_warp(const struct wg_ptx_instruction *instruction)
{
    switch (instruction->form->opcode) {
    case WG_PTX_OP_MMA:
    case WG_PTX_OP_WMMA_MMA:
    case WG_PTX_OP_WMMA_LOAD:
    case WG_PTX_OP_WMMA_STORE:
    case WG_PTX_OP_LDMATRIX:
    case WG_PTX_OP_STMATRIX:
        return true;
    default:
        return false;
    }
}

bool wg_region_can_hold(const struct wg_ptx_instruction *instruction)
{
    switch (instruction->form->opcode) {
    case WG_PTX_OP_ST:
        return instruction->form->space != WG_PTX_PARAM;
    case WG_PTX_OP_LD:
    case WG_PTX_OP_LDU:
    case WG_PTX_OP_ATOM:
    case WG_PTX_OP_RED:
    case WG_PTX_OP_CP_ASYNC:
        return true;
    default:
        return wg_needs_whole_warp(instruction)
                   ? !instruction->guard
                   : wg_ptx_opcode_row(instruction->form->opcode)->effect == WG_PTX_PURE;
    }
}

/* Gathering */

static bool overwrites_need(const struct wg_regions *regions,
                            const struct wg_ptx_instruction *instruction)
{
    size_t count;
    const struct wg_ptx_operand *results = wg_ptx_results(instruction, &count);
    for (size_t i = 0; i < count; i++)
        if (results[i].kind == WG_PTX_REGISTER &&
            regions->needed_in[results[i].index] == regions->values.run + 1)
            return true;
    return false;
}

/* ptxas fuses a multiply with its add, and would round otherwise if the copies met between them. */
static bool adds_copied_product(struct wg_regions *regions,
                                const struct wg_ptx_instruction *instruction)
{
    const struct wg_ptx_form *form = instruction->form;
    if (!regions->members.count || wg_ptx_type_class(form->type) != WG_PTX_FLOAT ||
        (form->opcode != WG_PTX_OP_ADD && form->opcode != WG_PTX_OP_SUB))
        return false;
    for (size_t i = 1; i < instruction->operand_count; i++) {
        const struct wg_ptx_instruction *maker =
            wg_value_of(&regions->values, instruction, &instruction->operands[i])->maker;
        if (maker && maker < regions->copied_end && maker->form->opcode == WG_PTX_OP_MUL)
            return true;
    }
    return false;
}

void wg_regions_add(struct wg_regions *regions, const struct wg_ptx_instruction *instruction,
                    bool is_tested)
{
    struct wg_writer *writer = regions->writer;
    struct wg_access accesses[WG_MOST_ACCESSES];
    size_t count =
        is_tested ? 0 : wg_plan_accesses(writer->plans, writer->plan, instruction, accesses);
    bool starts_region = overwrites_need(regions, instruction);
    for (size_t i = 0; i < count; i++) {
        struct wg_member member = wg_member_of(&regions->values, instruction, &accesses[i]);
        starts_region |= !regions->members.count || regions->groups.count >= MOST_GROUPS ||
                         !wg_member_is_early(&member);
    }
    if (starts_region)
        wg_regions_flush(regions);

    if (!regions->first)
        regions->first = regions->copied_end = instruction;
    regions->end = instruction + 1;
    if (count || adds_copied_product(regions, instruction))
        regions->copied_end = regions->end;
    for (size_t i = 0; i < count; i++) {
        struct wg_member member = wg_member_of(&regions->values, instruction, &accesses[i]);
        wg_groups_add(&regions->groups, &member);
        WG_PUSH(&regions->members, member);
    }
    wg_bounds_mark_needs(writer, instruction, regions->needed_in, regions->values.run + 1);
    wg_values_step(&regions->values, instruction);
}

/* Writing */

static void test_group(struct wg_regions *regions, const struct wg_group *group, const char *ok)
{
    struct wg_writer *writer = regions->writer;
    struct wg_values *values = &regions->values;
    const struct wg_member *lead = &group->lead;
    struct wg_span span = wg_group_span(values, group);
    const char *idle =
        wg_test_idle(writer, &lead->access, wg_value_compute(values, lead->condition));
    if (!idle && !lead->guard) {
        wg_test_span(writer, &span, ok);
        return;
    }
    const char *passes = wg_compute(writer, WG_PTX_PRED, "mov.pred", "1");
    wg_test_span(writer, &span, passes);
    if (idle)
        wg_write(writer, "or.pred %s, %s, %s", passes, passes, idle);
    if (lead->guard)
        wg_write(writer, "or.pred %s, %s, %s%s", passes, passes,
                 lead->instruction->guard->is_negated ? "" : "!",
                 wg_value_compute(values, lead->guard));
    wg_write(writer, "and.pred %s, %s, %s", ok, ok, passes);
}

static const char *test_groups(struct wg_regions *regions)
{
    const char *ok = wg_compute(regions->writer, WG_PTX_PRED, "mov.pred", "1");
    for (size_t i = 0; i < regions->groups.count; i++)
        test_group(regions, &regions->groups.items[i], ok);
    const struct wg_ptx_instruction *at = regions->first;
    while (at < regions->copied_end && !wg_needs_whole_warp(at))
        at++;
    if (at < regions->copied_end)
        wg_make_unanimous(regions->writer, ok);
    return ok;
}

static void zero_results(struct wg_writer *writer, const struct wg_ptx_instruction *instruction,
                         const char *unless)
{
    size_t count;
    const struct wg_ptx_operand *results = wg_ptx_results(instruction, &count);
    for (size_t i = 0; i < count; i++) {
        if (results[i].kind != WG_PTX_REGISTER)
            continue;
        unsigned bits = wg_ptx_type_bits(writer->body->register_types[results[i].index]);
        const char *name = wg_name_of(writer, &results[i]);
        if (bits == 8)
            wg_write(writer, "@!%s cvt.u8.u32 %s, 0", unless, name);
        else
            wg_write(writer, "@!%s mov.b%u %s, %s", unless, bits, name, bits > 64 ? "{0, 0}" : "0");
    }
}

/* Gives the member after those of the instruction. */
static const struct wg_member *write_judged(struct wg_regions *regions,
                                            const struct wg_member *member)
{
    struct wg_writer *writer = regions->writer;
    const struct wg_ptx_instruction *instruction = member->instruction;
    const struct wg_ptx_operand *guard = instruction->guard;
    const char *done = wg_new_label(writer);
    if (guard)
        wg_write(writer, "@%s%s bra %s", guard->is_negated ? "" : "!", wg_name_of(writer, guard),
                 done);
    const char *ok = wg_compute(writer, WG_PTX_PRED, "mov.pred", "1");
    const struct wg_member *end = regions->members.items + regions->members.count;
    for (; member < end && member->instruction == instruction; member++)
        wg_judge_access(writer, instruction, &member->access, member->address->provenance, ok);
    if (wg_needs_whole_warp(instruction))
        wg_make_unanimous(writer, ok);

    struct wg_ptx_instruction judged = *instruction;
    judged.guard = &(struct wg_ptx_operand){.kind = WG_PTX_SPECIAL, .name = ok};
    wg_ptx_print_instruction(&judged, writer->out);
    zero_results(writer, instruction, ok);
    if (guard)
        wg_place_label(writer, done);
    return member;
}

static void write_plain(struct wg_writer *writer, const struct wg_ptx_instruction *first,
                        const struct wg_ptx_instruction *end)
{
    for (; first < end; first++)
        wg_ptx_print_instruction(first, writer->out);
}

static void write_twice(struct wg_regions *regions)
{
    struct wg_writer *writer = regions->writer;
    const char *joined = wg_enter_cold(writer, test_groups(regions));
    const struct wg_ptx_instruction *next = regions->first;
    const struct wg_member *end = regions->members.items + regions->members.count;
    for (const struct wg_member *member = regions->members.items; member < end;) {
        write_plain(writer, next, member->instruction);
        next = member->instruction + 1;
        member = write_judged(regions, member);
    }
    write_plain(writer, next, regions->copied_end);
    wg_leave_cold(writer, joined);
    write_plain(writer, regions->first, regions->copied_end);
    wg_place_label(writer, joined);
}

void wg_regions_flush(struct wg_regions *regions)
{
    if (regions->members.count)
        write_twice(regions);
    if (regions->first) {
        write_plain(regions->writer, regions->copied_end, regions->end);
        wg_bounds_follow(regions->writer, regions->first, regions->end);
    }
    regions->first = NULL;
    regions->members.count = regions->groups.count = 0;
    wg_values_forget(&regions->values);
}
