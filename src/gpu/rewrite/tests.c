#include "gpu/rewrite/tests.h"

#include "gpu/rewrite/support.h"

#include <inttypes.h>

struct wg_address wg_address_of(struct wg_writer *writer, const struct wg_access *access,
                                const char *base, const char *stride)
{
    const struct wg_ptx_operand *operand = access->address;
    struct wg_address address = {base, true};
    if (operand->kind == WG_PTX_REGISTER)
        address.is_wide = wg_ptx_type_bits(writer->body->register_types[operand->index]) == 64;
    else
        address.name = wg_compute(writer, WG_PTX_B64, "mov.u64", "%s", base);
    /* A variable's name stands for its generic address where the instruction has no space. */
    if (operand->kind == WG_PTX_VARIABLE && access->space == WG_PTX_GENERIC)
        wg_write(writer, "cvta.%s.u64 %s, %s", wg_ptx_space_text(operand->variable->space),
                 address.name, address.name);
    if (access->stride)
        address.name = wg_compute(writer, address.is_wide ? WG_PTX_B64 : WG_PTX_B32,
                                  address.is_wide ? "mad.wide.s32" : "mad.lo.s32", "%s, %u, %s",
                                  stride, access->stride_scale, address.name);
    return address;
}

static const char *low_half(struct wg_writer *writer, struct wg_address address)
{
    return address.is_wide ? wg_compute(writer, WG_PTX_B32, "cvt.u32.u64", "%s", address.name)
                           : address.name;
}

static const char *plus(struct wg_writer *writer, bool is_wide, const char *value, int64_t addend)
{
    if (!addend)
        return value;
    return wg_compute(writer, is_wide ? WG_PTX_B64 : WG_PTX_B32, is_wide ? "add.s64" : "add.s32",
                      "%s, %" PRId64, value, addend);
}

static bool is_in_window(enum wg_ptx_space space)
{
    return space != WG_PTX_GENERIC && space != WG_PTX_GLOBAL;
}

static const char *as_generic(struct wg_writer *writer, struct wg_address address,
                              enum wg_ptx_space space)
{
    const char *wide = address.is_wide
                           ? address.name
                           : wg_compute(writer, WG_PTX_B64, "cvt.u64.u32", "%s", address.name);
    if (!is_in_window(space))
        return wide;
    const char *opcode = wg_arena_printf(&writer->arena, "cvta.%s.u64", wg_ptx_space_text(space));
    return wg_compute(writer, WG_PTX_B64, opcode, "%s", wide);
}

/* Then 32 bits are enough, and no address needs converting. */
static bool is_in_own_window(struct wg_ptx_root root, enum wg_ptx_space space)
{
    return root.kind == WG_ROOT_VARIABLE && root.variable->space == space && is_in_window(space);
}

static bool has_bounds(struct wg_ptx_root root)
{
    return root.kind != WG_ROOT_NONE && root.kind != WG_ROOT_NARROW;
}

static const char *offset_from(struct wg_writer *writer, struct wg_address address,
                               const char *start)
{
    const char *low = low_half(writer, address);
    return wg_compute(writer, WG_PTX_B32, "sub.s32", "%s, %s", low,
                      low_half(writer, (struct wg_address){start, true}));
}

static void test_offset(struct wg_writer *writer, const struct wg_span *span, const char *offset,
                        const char *size, const char *ok)
{
    wg_write(writer, "setp.ge.and.s32 %s, %s, %" PRId64 ", %s", ok, offset, -span->first, ok);
    wg_write(writer, "setp.le.and.s32 %s, %s, %s, %s", ok, offset,
             plus(writer, false, size, -span->end), ok);
}

void wg_test_span(struct wg_writer *writer, const struct wg_span *span, const char *ok)
{
    struct wg_ptx_root root = span->provenance.root;
    if (is_in_own_window(root, span->space)) {
        const char *offset = offset_from(writer, span->base, wg_variable_start(writer, root));
        test_offset(writer, span, offset, wg_variable_size(writer, root), ok);
    } else if (has_bounds(root)) {
        struct wg_bounds bounds = wg_bounds_from(writer, span->provenance);
        const char *base = as_generic(writer, span->base, span->space);
        wg_write(writer, "setp.ge.and.s64 %s, %s, %s, %s", ok, base,
                 plus(writer, true, bounds.start, -span->first), ok);
        wg_write(writer, "setp.le.and.s64 %s, %s, %s, %s", ok, base,
                 plus(writer, true, bounds.end, -span->end), ok);
    } else if (span->space == WG_PTX_SHARED) {
        const char *offset = wg_compute(writer, WG_PTX_B32, "and.b32", "%s, %d",
                                        low_half(writer, span->base), WG_SHARED_MASK);
        const char *total = wg_compute(writer, WG_PTX_B32, "mov.u32", "%%total_smem_size");
        test_offset(writer, span, offset, plus(writer, false, total, WG_RESERVED_SHARED), ok);
    }
    if (span->alignment > 1) {
        const char *low =
            plus(writer, false, low_half(writer, span->base), span->first & (span->alignment - 1));
        wg_write(writer, "setp.eq.and.b32 %s, %s, 0, %s", ok,
                 wg_compute(writer, WG_PTX_B32, "and.b32", "%s, %u", low, span->alignment - 1), ok);
    }
}

const char *wg_test_idle(struct wg_writer *writer, const struct wg_access *access,
                         const char *condition)
{
    if (access->true_size)
        return wg_compute(writer, WG_PTX_PRED, "setp.eq.b32", "%s, 0", condition);
    if (access->is_ignored)
        return wg_compute(writer, WG_PTX_PRED,
                          access->is_ignored->is_negated ? "not.pred" : "mov.pred", "%s",
                          condition);
    if (!access->lanes || access->lanes == 32)
        return NULL;
    return wg_compute(writer, WG_PTX_PRED, "setp.ge.u32", "%s, %u",
                      wg_compute(writer, WG_PTX_B32, "mov.u32", "%%laneid"), access->lanes);
}

/* The first three arguments of wg$judge. */
static const char *place_of(struct wg_writer *writer, const struct wg_access *access,
                            struct wg_provenance provenance)
{
    struct wg_address base =
        wg_address_of(writer, access, wg_name_of(writer, access->address),
                      access->stride ? wg_name_of(writer, access->stride) : "");
    base.name = plus(writer, base.is_wide, base.name, access->offset);
    struct wg_bounds bounds = {.start = "0"};
    const char *address;
    if (is_in_own_window(provenance.root, access->space)) {
        bounds.root = wg_variable_root(writer, provenance.root);
        bounds.start = wg_variable_start(writer, provenance.root);
        address = wg_compute(writer, WG_PTX_B64, "mad.wide.s32", "%s, 1, %s",
                             offset_from(writer, base, bounds.start), bounds.start);
    } else {
        bounds.root = address = as_generic(writer, base, access->space);
        if (has_bounds(provenance.root))
            bounds = wg_bounds_from(writer, provenance);
    }
    return wg_arena_printf(&writer->arena, "%s, %s, %s", address, bounds.root, bounds.start);
}

void wg_judge_access(struct wg_writer *writer, const struct wg_ptx_instruction *instruction,
                     const struct wg_access *access, struct wg_provenance provenance,
                     const char *ok)
{
    const struct wg_ptx_operand *address = access->address;
    const struct wg_ptx_operand *operand =
        access->true_size ? access->true_size : access->is_ignored;
    const char *condition = operand ? wg_name_of(writer, operand) : "";
    const char *idle = wg_test_idle(writer, access, condition), *done = wg_new_label(writer);
    if (idle)
        wg_write(writer, "@%s bra %s", idle, done);

    bool is_loaded = address->kind == WG_PTX_REGISTER && writer->plan->is_loaded[address->index];
    uint32_t site = wg_site(instruction, access->mode, access->space) |
                    (uint32_t)__builtin_ctz(access->alignment) << WG_SITE_ALIGNMENT_SHIFT |
                    (uint32_t)is_loaded << WG_SITE_LOADED_SHIFT;
    const char *size = wg_arena_printf(
        &writer->arena, "%u", wg_size_word(instruction, access->true_size ? 0 : access->size));
    if (access->true_size)
        size = wg_compute(writer, WG_PTX_B32, "or.b32", "%s, %s", condition, size);
    const char *verdict = wg_new_register(writer, WG_PTX_B32);
    wg_write(writer, "call (%s), wg$judge, (%s, %u, %s, %s)", verdict,
             place_of(writer, access, provenance), site, size, writer->callers);
    wg_write(writer, "setp.ne.and.b32 %s, %s, 0, %s", ok, verdict, ok);
    if (idle)
        wg_place_label(writer, done);
}

void wg_make_unanimous(struct wg_writer *writer, const char *predicate)
{
    wg_write(writer, "vote.sync.all.pred %s, %s, 0xffffffff", predicate, predicate);
}
