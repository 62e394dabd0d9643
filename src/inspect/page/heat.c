#include "inspect/page/heat.h"

#include "inspect/page/page.h"
#include "report/profile/advice.h"
#include "report/profile/figures.h"
#include "report/profile/remarks.h"

#include <stdlib.h>

struct heat {
    const struct wg_profile *profile;
    const struct wg_profiled_module *module; /* whose kernels are being shown */
    struct wg_page page;
    json_t *remarks;
    struct wg_arena arena;
};

static json_t *string_of(const char *text)
{
    return wg_page_string(wg_view_of(text));
}

static json_t *figures_of(const uint64_t counts[WG_COUNTER_COUNT])
{
    json_t *figures = json_pack("[I]", (json_int_t)wg_profile_weight(counts));
    for (enum wg_profile_column column = 0; column < WG_PROFILE_COLUMN_COUNT; column++)
        json_array_append_new(figures, json_integer((json_int_t)wg_column_value(column, counts)));
    return figures;
}

/* A kernel */

/* Advice may be about several kernels, and here says what this one does. */
static void add_line_advice(struct heat *heat, const struct wg_profile_line *line, json_t *array)
{
    for (size_t i = 0; i < heat->profile->advice.count; i++) {
        const struct wg_advice *advice = &heat->profile->advice.items[i];
        struct wg_advice here = {.waste = advice->waste, .excess = line->excesses[advice->waste]};
        if (advice->line->file == line->file && advice->line->line == line->line &&
            here.excess.requests)
            json_array_append_new(array,
                                  json_pack("[Io]", (json_int_t)i,
                                            string_of(wg_advice_message(&here, &heat->arena))));
    }
}

static void add_lines(struct heat *heat, const struct wg_profiled_kernel *kernel,
                      struct wg_page_sources *sources, json_t *array)
{
    for (size_t i = 0; i < kernel->lines.count; i++) {
        const struct wg_profile_line *line = kernel->lines.items[i];
        if (!line->file)
            continue;
        /* The line may be of a function in another unit, whose PTX is not shown. */
        long file = wg_page_sources_add_line(sources, line->file, line->line);
        json_t *object = wg_json_add_object(array);
        wg_json_set_number(object, "file", (uint64_t)file);
        wg_json_set_number(object, "line", line->line);
        wg_json_set(object, "figures", figures_of(line->counts));
        add_line_advice(heat, line, wg_json_add_array(object, "advice"));
    }
}

static void add_never_ran(const struct wg_profile *profile, struct wg_page_sources *sources,
                          json_t *array)
{
    for (size_t i = 0; i < profile->code_lines.count; i++) {
        const struct wg_code_line *line = profile->code_lines.items[i];
        long file = line->has_run ? -1 : wg_page_sources_find(sources, line->file);
        if (file >= 0)
            json_array_append_new(array,
                                  json_pack("[II]", (json_int_t)file, (json_int_t)line->line));
    }
}

static const struct wg_listed_function *find_function(const struct wg_shown_kernel *shown,
                                                      const char *symbol)
{
    for (size_t i = 0; i < shown->function_count; i++)
        if (strcmp(shown->functions[i].symbol, symbol) == 0)
            return shown->functions[i].ptx;
    return NULL;
}

static void add_instructions(const struct wg_profiled_kernel *kernel,
                             const struct wg_shown_kernel *shown, json_t *array)
{
    const struct wg_listed_function *function = NULL;
    for (size_t i = 0; i < kernel->instructions.count; i++) {
        const struct wg_profile_instruction *instruction = &kernel->instructions.items[i];
        if (!i || instruction->function != instruction[-1].function)
            function = find_function(shown, instruction->function);
        long row = function ? wg_page_ptx_row(shown, function->first_line + instruction->line) : -1;
        if (row >= 0)
            json_array_append_new(
                array, json_pack("[Io]", (json_int_t)row, figures_of(instruction->counts)));
    }
}

static void lay_over(void *context, const struct wg_shown_kernel *shown,
                     struct wg_page_sources *sources, json_t *entry, json_t *block)
{
    struct heat *heat = context;
    size_t rank = 0;
    struct wg_profiled_kernel *const *kernels = heat->profile->kernels.items;
    while (kernels[rank]->module != heat->module ||
           strcmp(kernels[rank]->symbol, shown->kernel->symbol) != 0)
        rank++;
    const struct wg_profiled_kernel *kernel = kernels[rank];
    wg_json_set_text(entry, "short_name", kernel->name);
    wg_json_set_number(entry, "rank", rank);
    wg_json_set_number(entry, "launches", kernel->launches);
    wg_json_set(entry, "figures", figures_of(kernel->counts));

    json_t *object = wg_json_set_object(block, "heat");
    add_lines(heat, kernel, sources, wg_json_add_array(object, "lines"));
    add_never_ran(heat->profile, sources, wg_json_add_array(object, "never_ran"));
    add_instructions(kernel, shown, wg_json_add_array(object, "ptx"));
}

/* A module */

static void remark_on_absence(struct heat *heat, const char *what, const char *reason)
{
    json_array_append_new(heat->remarks, string_of(wg_arena_printf(
                                             &heat->arena, "not shown: %s (%s)", what, reason)));
}

static enum wg_status show_kernels(struct heat *heat, struct wg_question *question,
                                   struct wg_error *err)
{
    for (size_t i = 0; i < heat->profile->kernels.count; i++) {
        const struct wg_profiled_kernel *profiled = heat->profile->kernels.items[i];
        if (profiled->module != heat->module)
            continue;
        const struct wg_kernel *kernel =
            wg_program_find_kernel(question->program, profiled->symbol);
        if (kernel)
            WG_PUSH(&question->kernels, kernel);
        else
            remark_on_absence(heat, profiled->name, "its code was not found");
    }
    struct wg_answer answer = {.skips_text = true};
    enum wg_status status =
        question->kernels.count ? wg_show(question, wg_page_add_kernel, err, &answer) : WG_OK;
    wg_answer_clear(&answer);
    free(question->kernels.items);
    return status;
}

/* From the bytes that ran, since a file may have changed, and code may never have been in one. */
static void show_module(struct heat *heat, const struct wg_profiled_module *module)
{
    struct wg_question question = {.path = *module->object ? module->object : "loaded code",
                                   .gpu = wg_gpu_find(module->sm),
                                   .wants_source = true,
                                   .wants_ptx = true,
                                   .wants_sass = true,
                                   .context = &heat->page};
    heat->module = module;
    struct wg_program *program;
    struct wg_error err;
    enum wg_status status = wg_program_read(module->container, &err, &program);
    if (status == WG_OK) {
        question.program = program;
        status = show_kernels(heat, &question, &err);
        wg_program_close(program);
    }
    if (status != WG_OK)
        remark_on_absence(heat, question.path, err.message);
}

/* The whole profile */

static void add_advice(struct heat *heat, const struct wg_advice *advice, json_t *object)
{
    size_t rank = 0;
    while (heat->profile->kernels.items[rank] != advice->kernel)
        rank++;
    wg_json_set_number(object, "rank", rank);
    wg_json_set_text(object, "message", wg_advice_message(advice, &heat->arena));
    wg_json_set_text(object, "extent", wg_advice_extent(advice, &heat->arena));
    wg_json_set_text(object, "help", wg_advice_help(advice));
    wg_json_set_text(object, "file", advice->line->file);
    wg_json_set_number(object, "line", advice->line->line);
}

static void add_remarks(struct heat *heat, const char *lead, wg_names remarks)
{
    for (size_t i = 0; i < remarks.count; i++)
        json_array_append_new(heat->remarks, string_of(wg_arena_printf(&heat->arena, "%s%s", lead,
                                                                       remarks.items[i])));
    free(remarks.items);
}

static void add_overview(struct heat *heat, const struct wg_report *report, json_t *overview)
{
    const struct wg_profile *profile = heat->profile;
    json_t *columns = wg_json_add_array(overview, "columns");
    for (enum wg_profile_column column = 0; column < WG_PROFILE_COLUMN_COUNT; column++)
        json_array_append_new(columns, json_pack("{ss ss}", "name", wg_column_heading(column),
                                                 "meaning", wg_column_meaning(column)));
    json_t *advice = wg_json_add_array(overview, "advice");
    for (size_t i = 0; i < profile->advice.count; i++)
        add_advice(heat, &profile->advice.items[i], wg_json_add_object(advice));
    heat->remarks = wg_json_add_array(overview, "remarks");
    add_remarks(heat, "", wg_remarks_summary(profile, report, &heat->arena));
    add_remarks(heat, "never ran: ", wg_remarks_never_ran(profile, SIZE_MAX, &heat->arena));
}

enum wg_status wg_heat_page(const struct wg_profile *profile, const struct wg_report *report,
                            struct wg_error *err, struct wg_text *out)
{
    struct heat heat = {profile, .page = {.overlay = lay_over, .overlay_context = &heat}};
    add_overview(&heat, report, wg_json_set_object(wg_page_index(&heat.page), "profile"));
    for (size_t i = 0; i < profile->modules.count; i++)
        show_module(&heat, profile->modules.items[i]);
    enum wg_status status = wg_page_write(&heat.page, err, out);
    wg_page_clear(&heat.page);
    wg_arena_clear(&heat.arena);
    return status;
}
