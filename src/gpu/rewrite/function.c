#include "gpu/rewrite/function.h"

#include "device/print_sites.h"
#include "gpu/rewrite/calls.h"
#include "gpu/rewrite/loops.h"
#include "gpu/rewrite/regions.h"
#include "ptx/print.h"

#include <stdlib.h>

struct job {
    struct wg_writer *writer;
    struct wg_regions *regions;
    struct wg_values loop_values;
    const struct wg_ptx_pragma *pragmas, *pragmas_end; /* of the block that is being written */
};

static void write_pragmas(const struct job *job)
{
    for (const struct wg_ptx_pragma *pragma = job->pragmas; pragma < job->pragmas_end; pragma++)
        wg_text_printf(job->writer->out, "%.*s\n", WG_VIEW_ARGS(pragma->text));
}

/* `is_tested` counts from the first, and may be NULL. */
static void write_instructions(const struct job *job, uint32_t first, uint32_t end,
                               const bool *is_tested)
{
    for (uint32_t i = first; i < end; i++) {
        const struct wg_ptx_instruction *instruction = &job->writer->body->instructions[i];
        if (wg_region_can_hold(instruction) && !wg_reads_allocation(job->writer, instruction)) {
            wg_regions_add(job->regions, instruction, is_tested && is_tested[i - first]);
        } else {
            wg_regions_flush(job->regions);
            wg_write_single(job->writer, instruction);
        }
    }
    wg_regions_flush(job->regions);
}

static void write_loop(const struct job *job, const struct wg_ptx_block *block, const char *label,
                       const bool *is_tested)
{
    struct wg_writer *writer = job->writer;
    wg_place_label(writer, label);
    write_pragmas(job);
    write_instructions(job, block->first, block->end - 1, is_tested);
    struct wg_ptx_instruction jump = writer->body->instructions[block->end - 1];
    jump.operands = &(struct wg_ptx_operand){.kind = WG_PTX_SPECIAL, .name = label};
    wg_ptx_print_instruction(&jump, writer->out);
}

/* The copy that tests each turn goes into the cold text, after what that copy puts there. */
static void write_loop_twice(const struct job *job, const struct wg_ptx_block *block,
                             struct wg_loop_test test)
{
    struct wg_writer *writer = job->writer;
    const char *careful = wg_new_label(writer);
    wg_write(writer, "@!%s bra %s", test.passes, careful);
    write_loop(job, block, wg_new_label(writer), test.is_tested);

    struct wg_text hot = writer->hot;
    writer->hot = (struct wg_text){0};
    write_loop(job, block, careful, NULL);
    wg_write(writer, "bra $L%u", block->end);
    wg_text_add(&writer->cold, wg_text_string(&writer->hot));
    wg_text_clear(&writer->hot);
    writer->hot = hot;
}

static void write_block(struct job *job, uint32_t index)
{
    struct wg_writer *writer = job->writer;
    const struct wg_ptx_body *body = writer->body;
    const struct wg_ptx_block *block = &writer->plan->blocks.items[index];
    job->pragmas = job->pragmas_end;
    while (job->pragmas_end < body->pragmas + body->pragma_count &&
           job->pragmas_end->before < block->end)
        job->pragmas_end++;

    /* The first block may be a loop's, and what is found before it must not be found again. */
    if (index == 0)
        wg_bounds_enter_block(writer, index);
    wg_text_printf(writer->out, "$L%u:\n", block->first);
    struct wg_loop_test test =
        wg_test_loop(&job->loop_values, block, job->pragmas < job->pragmas_end);
    if (test.passes) {
        write_loop_twice(job, block, test);
        return;
    }
    write_pragmas(job);
    if (index > 0)
        wg_bounds_enter_block(writer, index);
    write_instructions(job, block->first, block->end, NULL);
}

static void declare(const struct wg_writer *writer, struct wg_text *out)
{
    for (size_t i = 0; i < writer->body->variable_count; i++) {
        wg_ptx_print_declaration(writer->body->variables[i], out);
        wg_text_add(out, ";\n");
    }
    for (enum wg_ptx_type type = 1; type < WG_PTX_TYPE_COUNT; type++) {
        size_t count = 0;
        for (size_t i = 0; i < writer->registers.count; i++) {
            if (writer->registers.items[i] != type)
                continue;
            if (count++ == 0)
                wg_text_printf(out, ".reg .%s %%r%zu", wg_ptx_type_text(type), i);
            else
                wg_text_printf(out, ",%c%%r%zu", count % 16 ? ' ' : '\n', i);
        }
        wg_text_add(out, count ? ";\n" : "");
    }
}

static bool never_returns(const struct wg_plan *plan)
{
    static const char directive[] = ".noreturn";
    const struct wg_ptx_function *function = plan->function;
    return !plan->has_twin &&
           memmem(function->text.data, (size_t)(function->body_text.data - function->text.data),
                  directive, strlen(directive));
}

void wg_write_body(const struct wg_plans *plans, const struct wg_plan *plan, struct wg_text *out)
{
    const struct wg_ptx_body *body = plan->function->body;
    struct wg_writer writer = {.plans = plans, .plan = plan, .body = body, .callers = "0"};
    writer.out = &writer.hot;
    for (size_t i = 0; i < body->register_count; i++)
        WG_PUSH(&writer.registers, body->register_types[i]);
    if (plan->has_twin)
        writer.callers = wg_compute(&writer, WG_PTX_B64, "ld.param.b64", "[wg$callers]");
    wg_bounds_prepare(&writer);

    struct job job = {&writer, wg_regions_create(&writer), .pragmas_end = body->pragmas};
    wg_values_start(&job.loop_values, &writer);
    for (uint32_t i = 0; i < plan->blocks.count; i++)
        write_block(&job, i);
    wg_regions_destroy(job.regions);
    wg_write(&writer, never_returns(plan) ? "trap" : "ret");

    wg_text_add(out, "{\n");
    declare(&writer, out);
    wg_text_printf(out, "%s%s}\n", wg_text_string(&writer.hot), wg_text_string(&writer.cold));
    wg_text_clear(&writer.hot);
    wg_text_clear(&writer.cold);
    wg_print_sites_destroy(writer.print_sites);
    free(writer.registers.items);
    free(writer.argument_stores.items);
    wg_arena_clear(&writer.arena);
}
