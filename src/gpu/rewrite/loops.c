#include "gpu/rewrite/loops.h"

#include "gpu/rewrite/groups.h"
#include "gpu/rewrite/regions.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_INSTRUCTIONS = 2048,
    MOST_GROUPS = 32,
};

/* How a value goes from turn to turn. */
enum course {
    UNSEEN,
    FIXED,
    STEADY, /* by the same step each time, but for wrapping */
    WILD,
};

/* A register that is steady: what it holds at the start of a turn, and at the end. */
struct counter {
    struct wg_value *before, *after;
    const char *step;
};

/* The loop goes on while `count` is short of `limit`, or with `ends_past`, not past it. */
struct exit {
    struct wg_value *test, *count, *limit;
    int64_t step;
    bool is_inverted, ends_past, is_exact;
};

struct loop {
    struct wg_values *values;
    struct wg_writer *writer;
    const struct wg_ptx_instruction *first, *jump;
    bool has_barrier, needs_whole_warp;
    WG_ARRAY(struct wg_member) members;
    WG_ARRAY(struct counter) counters;
    struct exit exit; /* its test is NULL if the turns cannot be counted */
    wg_groups groups;
};

static enum course course_of(struct loop *loop, struct wg_value *value);

static struct wg_value *at_end_of_turn(struct loop *loop, const struct wg_value *value)
{
    return value->operand->kind == WG_PTX_REGISTER
               ? loop->values->by_register[value->operand->index]
               : NULL;
}

/* Whether it can be seen to be the same in each turn without looking at counters. */
static bool is_fixed(struct loop *loop, struct wg_value *value)
{
    if (!value)
        return true;
    if (value->maker)
        return course_of(loop, value) == FIXED;
    const struct wg_value *later = at_end_of_turn(loop, value);
    return !later || later == value;
}

static bool is_sum_with(struct loop *loop, const struct wg_value *sum, const struct wg_value *term)
{
    while (sum && sum != term && sum->maker && sum->is_early) {
        enum wg_ptx_opcode opcode = sum->maker->form->opcode;
        if (opcode != WG_PTX_OP_MOV && opcode != WG_PTX_OP_ADD && opcode != WG_PTX_OP_SUB)
            return false;
        if (is_fixed(loop, sum->inputs[1]))
            sum = sum->inputs[0];
        else if (opcode == WG_PTX_OP_ADD && is_fixed(loop, sum->inputs[0]))
            sum = sum->inputs[1];
        else
            return false;
    }
    return sum == term;
}

static enum course course_of_result(struct loop *loop, struct wg_value *value)
{
    enum course in[WG_MOST_INPUTS], most = FIXED;
    for (size_t i = 0; i < WG_COUNT(in); i++) {
        in[i] = course_of(loop, value->inputs[i]);
        most = WG_MAX(most, in[i]);
    }
    const struct wg_ptx_form *form = value->maker->form;
    if (most != STEADY || wg_ptx_type_bits(form->type) < 32 ||
        wg_ptx_type_bits(form->source_type) < 32 || wg_ptx_choice(form, "hi sat") >= 0)
        return most == FIXED ? FIXED : WILD;
    switch (form->opcode) {
    case WG_PTX_OP_MOV:
    case WG_PTX_OP_CVT:
    case WG_PTX_OP_CVTA:
    case WG_PTX_OP_ADD:
    case WG_PTX_OP_SUB:
    case WG_PTX_OP_NEG:
        return STEADY;
    case WG_PTX_OP_MUL:
    case WG_PTX_OP_MAD:
        return in[0] == FIXED || in[1] == FIXED ? STEADY : WILD;
    case WG_PTX_OP_SHL:
        return in[1] == FIXED ? STEADY : WILD;
    default:
        return WILD;
    }
}

static enum course course_of(struct loop *loop, struct wg_value *value)
{
    if (!value || value->course)
        return value ? value->course : FIXED;
    /* What turns out to need itself is not fixed, which is all that is asked meanwhile. */
    value->course = WILD;
    if (value->maker) {
        value->course = value->is_early ? course_of_result(loop, value) : WILD;
    } else if (is_fixed(loop, value)) {
        value->course = FIXED;
    } else if (is_sum_with(loop, at_end_of_turn(loop, value), value)) {
        value->course = STEADY;
        WG_PUSH(&loop->counters, (struct counter){value, at_end_of_turn(loop, value), NULL});
    }
    return value->course;
}

/* Surveying */

static bool is_block_barrier(const struct wg_ptx_instruction *instruction)
{
    const struct wg_ptx_form *form = instruction->form;
    return form->opcode == WG_PTX_OP_BAR && wg_ptx_has(form, "sync") && !instruction->guard &&
           instruction->operand_count == 1 && instruction->operands->kind == WG_PTX_INTEGER &&
           instruction->operands->value == 0;
}

static bool is_threads_own(const struct wg_ptx_instruction *instruction)
{
    enum wg_ptx_opcode opcode = instruction->form->opcode;
    return wg_region_can_hold(instruction) || opcode == WG_PTX_OP_CP_COMMIT ||
           opcode == WG_PTX_OP_CP_WAIT || opcode == WG_PTX_OP_CP_WAIT_ALL;
}

/*
 * Lanes that work together must take the same copy. They can vote on it if the whole warp is sure
 * to come, as it is to a barrier. A barrier does not mind from which copy each warp arrives.
 */
static bool can_be_copied(struct loop *loop)
{
    bool cooperates = false;
    for (const struct wg_ptx_instruction *at = loop->first; at < loop->jump; at++) {
        enum wg_ptx_opcode opcode = at->form->opcode;
        if (opcode == WG_PTX_UNKNOWN || opcode == WG_PTX_OP_CALL)
            return false;
        loop->has_barrier |= is_block_barrier(at);
        loop->needs_whole_warp |= wg_needs_whole_warp(at);
        cooperates |= !is_threads_own(at);
    }
    return loop->has_barrier || !cooperates;
}

static void list_members(struct loop *loop)
{
    const struct wg_writer *writer = loop->writer;
    wg_values_forget(loop->values);
    for (const struct wg_ptx_instruction *at = loop->first; at < loop->jump; at++) {
        struct wg_access accesses[WG_MOST_ACCESSES];
        size_t count = wg_plan_accesses(writer->plans, writer->plan, at, accesses);
        for (size_t i = 0; i < count; i++) {
            struct wg_member member = wg_member_of(loop->values, at, &accesses[i]);
            /* It is tested as if every thread made it, in every turn. */
            member.guard = member.condition = NULL;
            member.access.is_ignored = NULL;
            WG_PUSH(&loop->members, member);
        }
        wg_values_step(loop->values, at);
    }
}

static void find_exit(struct loop *loop)
{
    struct exit exit = {.test = wg_value_of(loop->values, loop->jump, loop->jump->guard),
                        .is_inverted = loop->jump->guard->is_negated};
    const struct wg_ptx_instruction *compare = exit.test->maker;
    if (!compare || !exit.test->is_early || compare->form->opcode != WG_PTX_OP_SETP ||
        compare->operand_count != 3 || wg_ptx_type_bits(compare->form->type) < 32)
        return;
    size_t side = course_of(loop, exit.test->inputs[0]) != STEADY;
    exit.count = exit.test->inputs[side];
    exit.limit = exit.test->inputs[!side];
    if (!exit.limit)
        exit.limit = wg_value_of(loop->values, compare, &compare->operands[1 + !side]);
    if (course_of(loop, exit.count) != STEADY || course_of(loop, exit.limit) != FIXED ||
        exit.count->base->maker)
        return;
    const struct wg_value *later = at_end_of_turn(loop, exit.count->base);
    exit.step = later->base == exit.count->base ? later->offset : 0;
    exit.is_exact = wg_ptx_choice(compare->form, "eq ne") >= 0;
    exit.ends_past =
        !exit.is_exact && (wg_ptx_choice(compare->form, "le ge ls hs") >= 0) != exit.is_inverted;
    if (exit.step)
        loop->exit = exit;
}

static bool keeps_its_bounds(struct loop *loop, const struct wg_provenance *provenance)
{
    const struct wg_value *later = loop->values->by_register[provenance->shadowed];
    return provenance->root.kind != WG_ROOT_VARIES ||
           (later->has_provenance && later->provenance.root.kind == WG_ROOT_VARIES &&
            later->provenance.shadowed == provenance->shadowed);
}

static bool can_be_tested(struct loop *loop, const struct wg_member *member)
{
    enum course course = course_of(loop, member->address);
    return wg_member_is_early(member) && keeps_its_bounds(loop, &member->address->provenance) &&
           (course == FIXED || (course == STEADY && loop->exit.test)) &&
           course_of(loop, member->stride) == FIXED;
}

static const bool *choose_members(struct loop *loop)
{
    bool *is_tested =
        wg_arena_alloc(&loop->writer->arena, (size_t)(loop->jump - loop->first), sizeof(bool));
    const struct wg_member *members = loop->members.items;
    for (size_t i = 0; i < loop->members.count; i++)
        is_tested[members[i].instruction - loop->first] = true;
    for (size_t i = 0; i < loop->members.count; i++)
        is_tested[members[i].instruction - loop->first] &= can_be_tested(loop, &members[i]);
    for (size_t i = 0; i < loop->members.count; i++)
        if (is_tested[members[i].instruction - loop->first])
            wg_groups_add(&loop->groups, &members[i]);
    return is_tested;
}

/* Writing */

static unsigned bits_of(const struct loop *loop, const struct wg_value *value)
{
    return wg_ptx_type_bits(loop->writer->body->register_types[value->operand->index]);
}

/* Such as "add.s32", for integers of that many bits. */
static const char *sized(struct loop *loop, const char *opcode, unsigned bits)
{
    return wg_arena_printf(&loop->writer->arena, "%s%u", opcode, bits);
}

static enum wg_ptx_type word_of(unsigned bits)
{
    return bits == 64 ? WG_PTX_B64 : WG_PTX_B32;
}

/* From now on, values are computed as in that turn. `turn` is 32 bits; NULL is the first. */
static void suppose_turn(struct loop *loop, const char *turn)
{
    struct wg_writer *writer = loop->writer;
    loop->values->supposition++;
    const char *wide = turn ? wg_compute(writer, WG_PTX_B64, "cvt.u64.u32", "%s", turn) : NULL;
    for (size_t i = 0; turn && i < loop->counters.count; i++) {
        const struct counter *counter = &loop->counters.items[i];
        unsigned bits = bits_of(loop, counter->before);
        counter->before->supposition = loop->values->supposition;
        counter->before->name = wg_compute(writer, word_of(bits), sized(loop, "mad.lo.s", bits),
                                           "%s, %s, %s", bits == 64 ? wide : turn, counter->step,
                                           wg_name_of(writer, counter->before->operand));
    }
}

static void compute_steps(struct loop *loop)
{
    for (size_t i = 0; i < loop->counters.count; i++) {
        struct counter *counter = &loop->counters.items[i];
        unsigned bits = bits_of(loop, counter->before);
        if (counter->after->base == counter->before)
            counter->step =
                wg_arena_printf(&loop->writer->arena, "%" PRId64, counter->after->offset);
        else
            counter->step = wg_compute(loop->writer, word_of(bits), sized(loop, "sub.s", bits),
                                       "%s, %s", wg_value_compute(loop->values, counter->after),
                                       wg_name_of(loop->writer, counter->before->operand));
    }
}

/* A guess at the number of the last turn, which the caller confirms. */
static const char *guess_last_turn(struct loop *loop)
{
    struct wg_writer *writer = loop->writer;
    const struct exit *exit = &loop->exit;
    unsigned bits = bits_of(loop, exit->count);
    int64_t step = llabs(exit->step);
    const char *count = wg_value_compute(loop->values, exit->count);
    const char *limit = wg_value_compute(loop->values, exit->limit);
    const char *turn = wg_compute(writer, word_of(bits), sized(loop, "sub.s", bits), "%s, %s",
                                  exit->step > 0 ? limit : count, exit->step > 0 ? count : limit);
    if (bits == 64)
        turn = wg_compute(writer, WG_PTX_B32, "cvt.u32.u64", "%s", turn);
    if (!exit->is_exact)
        wg_write(writer, "add.s32 %s, %s, %" PRId64, turn, turn, step - 1 + exit->ends_past);
    wg_write(writer, "div.u32 %s, %s, %" PRId64, turn, turn, step);
    wg_write(writer, "@%s%s mov.u32 %s, 0", exit->is_inverted ? "" : "!",
             wg_value_compute(loop->values, exit->test), turn);
    return turn;
}

/* An index that wraps may come back into bounds. It then has not gone as far as its steps. */
static void test_straightness(struct loop *loop, const struct wg_span spans[3], const char *last,
                              const char *ok)
{
    struct wg_writer *writer = loop->writer;
    const char *names[3];
    for (size_t i = 0; i < WG_COUNT(names); i++)
        names[i] = spans[i].base.is_wide
                       ? spans[i].base.name
                       : wg_compute(writer, WG_PTX_B64, "cvt.s64.s32", "%s", spans[i].base.name);
    const char *step = wg_compute(writer, WG_PTX_B64, "sub.s64", "%s, %s", names[1], names[0]);
    const char *turns = wg_compute(writer, WG_PTX_B64, "cvt.u64.u32", "%s", last);
    wg_write(writer, "setp.eq.and.b64 %s, %s, %s, %s", ok, names[2],
             wg_compute(writer, WG_PTX_B64, "mad.lo.s64", "%s, %s, %s", step, turns, names[0]), ok);
    wg_write(writer, "setp.eq.and.b64 %s, %s, 0, %s", ok,
             wg_compute(writer, WG_PTX_B64, "and.b64", "%s, %u", step, spans->alignment - 1), ok);
}

static const char *write_test(struct loop *loop)
{
    struct wg_writer *writer = loop->writer;
    const char *ok = wg_compute(writer, WG_PTX_PRED, "mov.pred", "1"), *last = NULL;
    suppose_turn(loop, NULL);
    if (loop->exit.test) {
        compute_steps(loop);
        last = guess_last_turn(loop);
        suppose_turn(loop, last);
        wg_write(writer, "and.pred %s, %s, %s%s", ok, ok, loop->exit.is_inverted ? "" : "!",
                 wg_value_compute(loop->values, loop->exit.test));
    }
    for (size_t i = 0; i < loop->groups.count; i++) {
        const struct wg_group *group = &loop->groups.items[i];
        bool moves = course_of(loop, group->lead.address) == STEADY;
        const char *turns[] = {NULL, "1", last};
        struct wg_span spans[WG_COUNT(turns)];
        for (size_t n = 0; n < (moves ? WG_COUNT(turns) : 1); n++) {
            suppose_turn(loop, turns[n]);
            spans[n] = wg_group_span(loop->values, group);
        }
        wg_test_span(writer, &spans[0], ok);
        if (moves) {
            spans[2].alignment = 1;
            wg_test_span(writer, &spans[2], ok);
            test_straightness(loop, spans, last, ok);
        }
    }
    if (loop->has_barrier || loop->needs_whole_warp)
        wg_make_unanimous(writer, ok);
    return ok;
}

static bool jumps_to_own_start(const struct wg_ptx_body *body, const struct wg_ptx_block *block)
{
    if (block->first == block->end || block->end - block->first > MOST_INSTRUCTIONS)
        return false;
    const struct wg_ptx_instruction *last = &body->instructions[block->end - 1];
    return last->form->opcode == WG_PTX_OP_BRA && last->guard &&
           wg_ptx_jump_back(last, block->end - 1) == block->first;
}

struct wg_loop_test wg_test_loop(struct wg_values *values, const struct wg_ptx_block *block,
                                 bool stays_rolled)
{
    struct wg_writer *writer = values->writer;
    struct wg_loop_test test = {0};
    if (!block->is_in_loop || !jumps_to_own_start(writer->body, block))
        return test;
    struct loop loop = {.values = values,
                        .writer = writer,
                        .first = &writer->body->instructions[block->first],
                        .jump = &writer->body->instructions[block->end - 1]};
    if (!can_be_copied(&loop))
        return test;

    list_members(&loop);
    find_exit(&loop);
    test.is_tested = choose_members(&loop);
    /* That is how compilers do the few turns that unrolling leaves over. */
    bool is_remainder = stays_rolled && loop.exit.is_exact && llabs(loop.exit.step) == 1;
    if (loop.groups.count && loop.groups.count <= MOST_GROUPS && !is_remainder)
        test.passes = write_test(&loop);
    free(loop.members.items);
    free(loop.counters.items);
    free(loop.groups.items);
    return test;
}
