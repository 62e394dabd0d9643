#include "gpu/rewrite/bounds.h"

#include <inttypes.h>
#include <stdlib.h>

#define EVERYWHERE "0x4000000000000000"

typedef WG_ARRAY(struct wg_bounds) bounds_list;

static struct wg_bounds new_bounds(struct wg_writer *writer)
{
    struct wg_bounds bounds;
    bounds.root = wg_new_register(writer, WG_PTX_B64);
    bounds.start = wg_new_register(writer, WG_PTX_B64);
    bounds.end = wg_new_register(writer, WG_PTX_B64);
    return bounds;
}

void wg_bounds_prepare(struct wg_writer *writer)
{
    const struct wg_plan *plan = writer->plan;
    size_t count = writer->body->register_count;
    writer->shadows = wg_arena_alloc(&writer->arena, count, sizeof *writer->shadows);
    for (size_t i = 0; i < count; i++)
        if (plan->is_shadowed[i])
            writer->shadows[i] = new_bounds(writer);
    for (size_t i = 0; i < plan->pointers.count; i++)
        plan->pointers.items[i].bounds = new_bounds(writer);
}

/* Variables */

static bool is_dynamic(struct wg_ptx_root root)
{
    return root.variable->space == WG_PTX_SHARED && !root.size;
}

static const char *variable_name(struct wg_writer *writer, const struct wg_ptx_variable *variable)
{
    return wg_name_of(writer,
                      &(struct wg_ptx_operand){.kind = WG_PTX_VARIABLE, .variable = variable});
}

const char *wg_variable_start(struct wg_writer *writer, struct wg_ptx_root root)
{
    const char *start =
        wg_compute(writer, WG_PTX_B64, "mov.u64", "%s", variable_name(writer, root.variable));
    if (root.offset)
        wg_write(writer, "add.u64 %s, %s, %" PRIu64, start, start, root.offset);
    return start;
}

const char *wg_variable_size(struct wg_writer *writer, struct wg_ptx_root root)
{
    return is_dynamic(root) ? wg_compute(writer, WG_PTX_B32, "mov.u32", "%%dynamic_smem_size")
                            : wg_arena_printf(&writer->arena, "%" PRIu64, root.size);
}

static const char *add_size(struct wg_writer *writer, const char *to, struct wg_ptx_root root)
{
    const char *size = wg_variable_size(writer, root);
    return is_dynamic(root) ? wg_compute(writer, WG_PTX_B64, "mad.wide.u32", "%s, 1, %s", size, to)
                            : wg_compute(writer, WG_PTX_B64, "add.u64", "%s, %s", to, size);
}

const char *wg_variable_root(struct wg_writer *writer, struct wg_ptx_root root)
{
    uint64_t token = 1ull << 63 | (uint64_t)root.line << WG_ROOT_SIZE_BITS;
    return add_size(writer, wg_arena_printf(&writer->arena, "%#" PRIx64, token), root);
}

static struct wg_bounds variable_bounds(struct wg_writer *writer, struct wg_ptx_root root)
{
    struct wg_bounds bounds = {.start = wg_variable_start(writer, root)};
    wg_write(writer, "cvta.%s.u64 %s, %s", wg_ptx_space_text(root.variable->space), bounds.start,
             bounds.start);
    bounds.end = add_size(writer, bounds.start, root);
    bounds.root = wg_variable_root(writer, root);
    return bounds;
}

static struct wg_ptx_root as_trusted(const struct wg_writer *writer, struct wg_ptx_root root)
{
    bool may_roam = root.kind == WG_ROOT_VARIABLE && root.variable->space == WG_PTX_SHARED &&
                    writer->plan->sees_shared_layout;
    return may_roam ? (struct wg_ptx_root){.kind = WG_ROOT_NARROW} : root;
}

struct wg_provenance wg_provenance_of(const struct wg_writer *writer,
                                      const struct wg_ptx_instruction *user,
                                      const struct wg_ptx_operand *pointer)
{
    struct wg_ptx_root root = wg_ptx_root_of(writer->plan->roots, user, pointer);
    return (struct wg_provenance){as_trusted(writer, root),
                                  root.kind == WG_ROOT_VARIES ? pointer->index : 0};
}

struct wg_bounds wg_bounds_from(struct wg_writer *writer, struct wg_provenance provenance)
{
    switch (provenance.root.kind) {
    case WG_ROOT_VARIABLE:
        return variable_bounds(writer, provenance.root);
    case WG_ROOT_PARAMETER:
        return wg_plan_pointer(writer->plan, provenance.root)->bounds;
    case WG_ROOT_VARIES:
        return writer->shadows[provenance.shadowed];
    default:
        return (struct wg_bounds){"0", "0", EVERYWHERE};
    }
}

/* Look-ups */

/* All the memos are read before any is tested, so that the reads overlap. */
static void look_up(struct wg_writer *writer, const bounds_list *list, unsigned shift)
{
    if (!list->count)
        return;
    const char *memos = wg_compute(writer, WG_PTX_B64, "ld.const.u64", "[" WG_LINK_NAME "+%zu]",
                                   offsetof(struct wg_link, memos));
    const char *mask = wg_compute(writer, WG_PTX_B32, "ld.const.u32", "[" WG_LINK_NAME "+%zu]",
                                  offsetof(struct wg_link, memo_mask));
    const struct wg_bounds *end = list->items + list->count;
    for (const struct wg_bounds *bounds = list->items; bounds < end; bounds++) {
        const char *at = wg_compute(writer, WG_PTX_B64, "shr.u64", "%s, %u", bounds->root, shift);
        const char *hash = wg_compute(writer, WG_PTX_B32, "cvt.u32.u64", "%s", at);
        wg_write(writer, "mul.lo.u32 %s, %s, %u", hash, hash, WG_MEMO_MULTIPLIER);
        wg_write(writer, "shr.u32 %s, %s, 16", hash, hash);
        wg_write(writer, "and.b32 %s, %s, %s", hash, hash, mask);
        wg_write(writer, "mad.wide.u32 %s, %s, 1, %s", at, hash, memos);
        wg_write(writer, "ld.global.v2.u64 {%s, %s}, [%s]", bounds->start, bounds->end, at);
    }
    const char *hit = wg_compute(writer, WG_PTX_PRED, "mov.pred", "1");
    for (const struct wg_bounds *bounds = list->items; bounds < end; bounds++) {
        wg_write(writer, "setp.le.and.u64 %s, %s, %s, %s", hit, bounds->start, bounds->root, hit);
        wg_write(writer, "setp.le.and.u64 %s, %s, %s, %s", hit, bounds->root, bounds->end, hit);
    }
    const char *found = wg_enter_cold(writer, hit);
    for (const struct wg_bounds *bounds = list->items; bounds < end; bounds++)
        wg_text_printf(writer->out,
                       "{ .param .align 16 .b8 wg$bounds[16];\n"
                       "call (wg$bounds), wg$look_up, (%s);\n"
                       "ld.param.v2.b64 {%s, %s}, [wg$bounds]; }\n",
                       bounds->root, bounds->start, bounds->end);
    wg_leave_cold(writer, found);
    wg_place_label(writer, found);
}

void wg_bounds_enter_block(struct wg_writer *writer, uint32_t block)
{
    const struct wg_plan *plan = writer->plan;
    bounds_list sought = {0};
    for (size_t i = 0; i < plan->pointers.count; i++) {
        const struct wg_given_pointer *pointer = &plan->pointers.items[i];
        if (pointer->block != block)
            continue;
        if (plan->has_twin) {
            wg_write(writer, "ld.param.b64 %s, [wg$root%zu]", pointer->bounds.root, i);
            wg_write(writer, "ld.param.b64 %s, [wg$start%zu]", pointer->bounds.start, i);
            wg_write(writer, "ld.param.b64 %s, [wg$end%zu]", pointer->bounds.end, i);
        } else {
            wg_write(writer, "ld.param.b64 %s, [%s+%" PRIu64 "]", pointer->bounds.root,
                     variable_name(writer, pointer->root.variable), pointer->root.offset);
            WG_PUSH(&sought, pointer->bounds);
        }
    }
    look_up(writer, &sought, WG_FINE_SHIFT);
    free(sought.items);
}

/* Shadows */

static bool is_shadowed(const struct wg_writer *writer, const struct wg_ptx_operand *result)
{
    return result->kind == WG_PTX_REGISTER && writer->plan->is_shadowed[result->index];
}

static bool is_own_root(struct wg_ptx_derivation derivation)
{
    return !derivation.sources[0] && derivation.root.kind == WG_ROOT_VARIES;
}

void wg_bounds_mark_needs(const struct wg_writer *writer,
                          const struct wg_ptx_instruction *instruction, uint32_t *marks,
                          uint32_t mark)
{
    size_t count;
    const struct wg_ptx_operand *results = wg_ptx_results(instruction, &count);
    for (size_t i = 0; i < count; i++) {
        if (!is_shadowed(writer, &results[i]))
            continue;
        struct wg_ptx_derivation derivation = wg_ptx_derive(writer->plan->roots, instruction, i);
        if (is_own_root(derivation))
            marks[results[i].index] = mark;
        if (derivation.sources[1] && instruction->operands[3].kind == WG_PTX_REGISTER)
            marks[instruction->operands[3].index] = mark;
        if (instruction->guard && instruction->guard->kind == WG_PTX_REGISTER)
            marks[instruction->guard->index] = mark;
    }
}

/* A null pointer may be used nowhere. */
static struct wg_bounds source_bounds(struct wg_writer *writer,
                                      const struct wg_ptx_instruction *instruction,
                                      const struct wg_ptx_operand *source)
{
    if (source->kind == WG_PTX_INTEGER && source->value == 0)
        return (struct wg_bounds){"0", "0", "0"};
    return wg_bounds_from(writer, wg_provenance_of(writer, instruction, source));
}

static struct wg_bounds derived_bounds(struct wg_writer *writer,
                                       const struct wg_ptx_instruction *instruction,
                                       struct wg_ptx_derivation derivation)
{
    if (!derivation.sources[0])
        return wg_bounds_from(writer,
                              (struct wg_provenance){as_trusted(writer, derivation.root), 0});
    struct wg_bounds first = source_bounds(writer, instruction, derivation.sources[0]);
    if (!derivation.sources[1])
        return first;
    struct wg_bounds second = source_bounds(writer, instruction, derivation.sources[1]);
    const struct wg_ptx_operand *choice = &instruction->operands[3];
    const char *which = wg_arena_printf(&writer->arena, "%s%s", choice->is_negated ? "!" : "",
                                        wg_name_of(writer, choice));
    struct wg_bounds chosen = new_bounds(writer);
    wg_write(writer, "selp.b64 %s, %s, %s, %s", chosen.root, first.root, second.root, which);
    wg_write(writer, "selp.b64 %s, %s, %s, %s", chosen.start, first.start, second.start, which);
    wg_write(writer, "selp.b64 %s, %s, %s, %s", chosen.end, first.end, second.end, which);
    return chosen;
}

static void copy_bounds(struct wg_writer *writer, const struct wg_ptx_operand *guard,
                        struct wg_bounds to, struct wg_bounds from)
{
    if (to.root == from.root)
        return;
    const char *prefix =
        guard ? wg_arena_printf(&writer->arena, "@%s%s ", guard->is_negated ? "!" : "",
                                wg_name_of(writer, guard))
              : "";
    wg_write(writer, "%smov.b64 %s, %s", prefix, to.root, from.root);
    wg_write(writer, "%smov.b64 %s, %s", prefix, to.start, from.start);
    wg_write(writer, "%smov.b64 %s, %s", prefix, to.end, from.end);
}

static void list_own_roots(struct wg_writer *writer, const struct wg_ptx_instruction *instruction,
                           bounds_list *out)
{
    size_t count;
    const struct wg_ptx_operand *results = wg_ptx_results(instruction, &count);
    for (size_t i = 0; i < count; i++) {
        if (!is_shadowed(writer, &results[i]) ||
            !is_own_root(wg_ptx_derive(writer->plan->roots, instruction, i)))
            continue;
        struct wg_bounds bounds = new_bounds(writer);
        wg_write(writer, "mov.b64 %s, %s", bounds.root, wg_name_of(writer, &results[i]));
        WG_PUSH(out, bounds);
    }
}

void wg_bounds_follow(struct wg_writer *writer, const struct wg_ptx_instruction *first,
                      const struct wg_ptx_instruction *end)
{
    bounds_list found = {0};
    for (const struct wg_ptx_instruction *at = first; at < end; at++)
        list_own_roots(writer, at, &found);
    look_up(writer, &found, WG_COARSE_SHIFT);

    size_t used = 0;
    for (const struct wg_ptx_instruction *at = first; at < end; at++) {
        size_t count;
        const struct wg_ptx_operand *results = wg_ptx_results(at, &count);
        for (size_t i = 0; i < count; i++) {
            if (!is_shadowed(writer, &results[i]))
                continue;
            struct wg_ptx_derivation derivation = wg_ptx_derive(writer->plan->roots, at, i);
            bool is_found = is_own_root(derivation) && used < found.count;
            copy_bounds(writer, at->guard, writer->shadows[results[i].index],
                        is_found ? found.items[used++] : derived_bounds(writer, at, derivation));
        }
    }
    free(found.items);
}
