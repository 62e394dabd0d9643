#include "gpu/rewrite/rewrite.h"

#include "gpu/rewrite/calls.h"
#include "gpu/rewrite/function.h"
#include "gpu/rewrite/support.h"
#include "program/gpu.h"
#include "ptx/print.h"

#include <stdlib.h>

static struct wg_view between(const char *start, const char *end)
{
    return (struct wg_view){start, (size_t)(end - start)};
}

static bool has_directive(struct wg_view head, const char *directive)
{
    return memmem(head.data, head.length, directive, strlen(directive)) != NULL;
}

/* Checks take registers, and a launch that was legal must stay so. */
static void limit_registers(struct wg_view head, struct wg_kernel_terms terms, struct wg_text *out)
{
    if (has_directive(head, ".maxntid") || has_directive(head, ".reqntid") ||
        has_directive(head, ".maxnreg"))
        return;
    if (terms.most_registers)
        wg_text_printf(out, ".maxnreg %u\n", terms.most_registers);
    else
        wg_text_printf(out, ".maxntid %d, 1, 1\n", WG_GPU_THREADS_PER_BLOCK);
}

static void write_function(const struct wg_plans *plans, const struct wg_plan *plan,
                           struct wg_kernel_terms terms, struct wg_text *out)
{
    const struct wg_ptx_function *function = plan->function;
    struct wg_view head = between(function->text.data, function->body_text.data);
    if (plan->has_twin) {
        /* For the kernels that stay as they are. */
        wg_ptx_print_without_debug(function->text, out);
        wg_text_add(out, "\n");
        wg_write_twin_head(plan, out);
    } else {
        wg_ptx_print_without_debug(head, out);
    }
    wg_text_add(out, "\n");
    if (function->is_kernel)
        limit_registers(head, terms, out);
    wg_write_body(plans, plan, out);
}

static int compare_places(const void *left, const void *right)
{
    const struct wg_plan *a = *(const struct wg_plan *const *)left,
                         *b = *(const struct wg_plan *const *)right;
    return (a->function->text.data > b->function->text.data) -
           (a->function->text.data < b->function->text.data);
}

static void write_unit(const struct wg_plans *plans, const struct wg_ptx_unit *unit,
                       const struct wg_kernel_terms *terms, struct wg_text *out)
{
    const struct wg_ptx_module *module = plans->module;
    const struct wg_plan **planned = wg_alloc(module->function_count + 1, sizeof(struct wg_plan *));
    size_t count = 0;
    for (size_t i = 0; i < module->function_count; i++)
        if (plans->items[i].stage == WG_PLANNED && module->functions[i]->unit == unit)
            planned[count++] = &plans->items[i];
    qsort(planned, count, sizeof(struct wg_plan *), compare_places);

    const char *end = unit->text.data + unit->text.length;
    const char *copied = count ? planned[0]->function->text.data : end;
    wg_ptx_print_without_debug(between(unit->text.data, copied), out);
    wg_support_add(unit == module->units, wg_rewrite_follows_heap(module, plans->checks), out);
    for (size_t i = 0; i < count; i++) {
        if (planned[i]->has_twin) {
            wg_write_twin_head(planned[i], out);
            wg_text_add(out, ";\n");
        }
    }
    for (size_t i = 0; i < count; i++) {
        const struct wg_ptx_function *function = planned[i]->function;
        wg_ptx_print_without_debug(between(copied, function->text.data), out);
        write_function(plans, planned[i], terms[function->index], out);
        copied = function->text.data + function->text.length;
    }
    wg_ptx_print_without_debug(between(copied, end), out);
    free(planned);
}

static void plan_kernel(struct wg_plans *plans, const struct wg_ptx_function *kernel,
                        struct wg_rewritten *out)
{
    const struct wg_plan *plan = wg_plan_function(plans, kernel);
    const char *reason = plan->failure ? plan->failure : plan->gap;
    if (reason)
        WG_PUSH(&out->gaps, (struct wg_kernel_gap){wg_arena_strdup(&out->arena, kernel->name),
                                                   wg_arena_strdup(&out->arena, reason)});
}

enum wg_status wg_rewrite(struct wg_ptx_module *module, unsigned checks,
                          const struct wg_kernel_terms *terms, struct wg_error *err,
                          struct wg_rewritten *out)
{
    for (size_t i = 0; i < module->function_count; i++)
        if (module->functions[i]->last_line >> WG_SITE_LINE_BITS)
            return wg_fail(err, WG_UNSUPPORTED, "its PTX has too many lines");

    module->keeps_all = true;
    struct wg_plans plans = {.module = module, .checks = checks};
    wg_plans_start(&plans);
    for (size_t i = 0; i < module->function_count; i++) {
        const struct wg_ptx_function *function = module->functions[i];
        if (function->is_kernel && function->is_defined && terms[i].is_selected)
            plan_kernel(&plans, function, out);
    }
    for (size_t i = 0; i < module->unit_count; i++) {
        struct wg_text text = {0};
        write_unit(&plans, &module->units[i], terms, &text);
        WG_PUSH(&out->units, wg_arena_strdup(&out->arena, wg_text_string(&text)));
        wg_text_clear(&text);
    }
    out->may_recurse = plans.has_recursion;
    wg_plans_clear(&plans);
    return WG_OK;
}

void wg_rewritten_clear(struct wg_rewritten *rewritten)
{
    free(rewritten->units.items);
    free(rewritten->gaps.items);
    wg_arena_clear(&rewritten->arena);
    *rewritten = (struct wg_rewritten){0};
}
