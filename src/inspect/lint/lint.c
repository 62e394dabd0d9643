#include "inspect/lint/lint.h"

#include "base/progress.h"
#include "binary/fatbin.h"
#include "inspect/lint/generations.h"
#include "inspect/lint_code/lint_code.h"
#include "report/json.h"
#include "report/source_age.h"
#include "report/text.h"

#include <stdlib.h>

enum {
    LARGE_CODE = 16 << 20 /* bytes */
};

/* One file while it is checked. */
struct file {
    const struct wg_input *input;
    struct wg_gpu_code code;
    struct wg_program *program; /* only if -k or the checks of code need it */
    struct wg_question question;
    struct wg_map selected; /* the question's kernels, by symbol */
    struct wg_coverage coverage;
};

static bool is_selected(const struct wg_lint *lint, const struct wg_program *program,
                        const struct wg_kernel *kernel)
{
    for (size_t i = 0; i < lint->selections.count; i++)
        if (wg_kernel_matches(program, kernel, lint->selections.items[i]))
            return true;
    return !lint->selections.count;
}

static enum wg_status select_kernels(const struct wg_lint *lint, struct file *file,
                                     struct wg_error *err)
{
    const struct wg_input *input = file->input;
    WG_TRY(input->is_in_wheel ? wg_program_read(input->bytes, err, &file->program)
                              : wg_program_open(input->name, lint->threads, err, &file->program));
    wg_source_note_program(file->program, input->is_in_wheel ? NULL : input->name);
    file->question = (struct wg_question){
        .path = input->name, .program = file->program, .threads = lint->threads};
    const wg_kernels *kernels = wg_program_kernels(file->program);
    for (size_t i = 0; i < kernels->count; i++) {
        struct wg_kernel *kernel = kernels->items[i];
        if (is_selected(lint, file->program, kernel)) {
            WG_PUSH(&file->question.kernels, kernel);
            *wg_map_slot(&file->selected, kernel->symbol, strlen(kernel->symbol)) = kernel;
        }
    }
    return WG_OK;
}

static enum wg_status lint_images(struct wg_lint *lint, struct file *file, struct wg_error *err)
{
    for (size_t i = 0; i < WG_MAX(lint->drivers.count, 1); i++) {
        const struct wg_release *driver = lint->drivers.count ? &lint->drivers.items[i] : NULL;
        if (!lint->gpus.count)
            WG_TRY(wg_generations_tell(file->input, &file->coverage, driver, err, &lint->answer,
                                       lint->files, &lint->report));
        for (size_t k = 0; k < lint->gpus.count; k++)
            WG_TRY(wg_lint_images(file->input, &file->coverage,
                                  (struct wg_target){lint->gpus.items[k], driver}, &lint->gpus, err,
                                  &lint->report));
    }
    return WG_OK;
}

static enum wg_status lint_kernels(struct wg_lint *lint, struct file *file, struct wg_error *err)
{
    if (!file->program)
        WG_TRY(select_kernels(lint, file, err));
    for (size_t i = 0; i < WG_MAX(lint->gpus.count, 1); i++) {
        struct wg_code_query query = {
            .path = file->question.path,
            .kernels = file->question.kernels.items,
            .kernel_count = file->question.kernels.count,
            .gpu = lint->gpus.count ? lint->gpus.items[i] : NULL,
            .threads = lint->threads,
        };
        WG_TRY(wg_lint_code(&query, err, &lint->report));
    }
    return WG_OK;
}

/* Of a package, people ask whether it runs, and findings about its code would bury the answer. */
static bool seems_packaged(const struct file *file)
{
    size_t size = 0;
    for (size_t i = 0; i < file->code.containers.count; i++)
        size += file->code.containers.items[i].bytes.size;
    return file->input->is_in_wheel || (file->input->is_found && size > LARGE_CODE);
}

static enum wg_status lint_file(struct wg_lint *lint, struct file *file, struct wg_error *err)
{
    const struct wg_input *input = file->input;
    WG_TRY(input->is_in_wheel ? wg_gpu_code_read(input->bytes, err, &file->code)
                              : wg_gpu_code_open(input->name, err, &file->code));
    if (lint->selections.count) {
        WG_TRY(select_kernels(lint, file, err));
        file->coverage.filter.selected = &file->selected;
    }
    if (file->program && !file->question.kernels.count) {
        lint->file_count++;
        return WG_OK;
    }
    WG_TRY(wg_coverage_read(&file->coverage, &file->code, err));
    if (!file->coverage.units.count && !file->coverage.has_lto)
        return wg_fail(err, WG_NOT_FOUND, "no kernels in its GPU code");
    if (!file->coverage.units.count)
        return wg_fail(err, WG_UNSUPPORTED,
                       "its GPU code is LTO-IR, which we cannot read; build without -dlto");

    if (lint->checks_images)
        WG_TRY(lint_images(lint, file, err));
    lint->file_count++;
    lint->match_count++;
    if (!lint->checks_code)
        return WG_OK;
    if (lint->selections.count || lint->checks_packaged_code || !seems_packaged(file))
        return lint_kernels(lint, file, err);
    wg_report_add_unchecked(&lint->report, input->name,
                            "the code of wheels and large files, which --check all adds");
    return WG_OK;
}

static bool shows_gpu_code(struct wg_bytes bytes)
{
    return wg_is_cubin(bytes) ||
           memmem(bytes.data, bytes.size, WG_FATBIN_SIGNATURE, WG_FATBIN_SIGNATURE_SIZE);
}

/* A file that was merely found fails the job only if it is broken and has GPU code. */
static enum wg_status excuse(struct wg_lint *lint, const struct file *file, enum wg_status status)
{
    const struct wg_input *input = file->input;
    bool is_for_windows = input->bytes.size > 2 && memcmp(input->bytes.data, "MZ", 2) == 0;
    if (status == WG_OK || (status == WG_NOT_FOUND && !is_for_windows))
        return WG_OK;
    bool has_code = file->code.containers.count || shows_gpu_code(input->bytes);
    bool is_broken = status != WG_UNSUPPORTED && status != WG_NOT_FOUND;
    if (has_code && is_broken)
        return status;
    if (has_code || is_broken)
        wg_report_add_unchecked(&lint->report, input->name,
                                is_broken ? "truncated or corrupt"
                                          : "GPU code in a form that we cannot read");
    return WG_OK;
}

static enum wg_status visit(void *context, const struct wg_input *input, struct wg_error *err)
{
    struct wg_lint *lint = context;
    struct file file = {.input = input};
    wg_progress_name(input->name);
    enum wg_status status = lint_file(lint, &file, err);
    if (input->is_found)
        status = excuse(lint, &file, status);
    wg_coverage_clear(&file.coverage);
    wg_map_clear(&file.selected);
    free(file.question.kernels.items);
    wg_program_close(file.program);
    wg_gpu_code_clear(&file.code);
    return status;
}

static void add_failure(void *context, const char *message)
{
    struct wg_report *report = &((struct wg_lint *)context)->report;
    wg_report_add_stop(report, (struct wg_stop){.message = wg_arena_strdup(&report->arena, message),
                                                .kernel = ""});
}

void wg_lint_add(struct wg_lint *lint, const char *operand)
{
    if (!lint->files) {
        lint->files = json_array();
        lint->inputs = (struct wg_inputs){.visit = visit, .fail = add_failure, .context = lint};
    }
    lint->report.scope++;
    wg_inputs_walk(&lint->inputs, operand);
}

/* "2 files, for sm_86, sm_90" */
static void describe_scope(const struct wg_lint *lint, struct wg_text *out)
{
    wg_text_printf(out, "%zu file%s", lint->match_count, wg_plural(lint->match_count));
    for (size_t i = 0; i < lint->gpus.count; i++)
        wg_text_printf(out, "%ssm_%u", i ? ", " : ", for ", lint->gpus.items[i]->sm);
}

static void print_report(const struct wg_lint *lint, bool has_colour, struct wg_text *out)
{
    struct wg_text scope = {0};
    describe_scope(lint, &scope);
    struct wg_printer printer = {
        .text = *out, .has_colour = has_colour, .names_objects = lint->match_count > 1};
    wg_print_lint(&printer, &lint->report, scope.data);
    *out = printer.text;
    wg_text_clear(&scope);
}

static void set_json(struct wg_lint *lint)
{
    json_object_clear(lint->answer.json);
    lint->answer.kernels = NULL;
    json_object_update_new(lint->answer.json, wg_report_json_tree(&lint->report));
}

void wg_lint_conclude(struct wg_lint *lint)
{
    struct wg_answer *answer = &lint->answer;
    if (lint->checks_images)
        WG_PUSH(&lint->report.lint_checks, "images");
    if (lint->checks_code)
        WG_PUSH(&lint->report.lint_checks, "code");
    if (!lint->gpus.count)
        lint->report.files = json_incref(lint->files);
    wg_excuses_apply(&lint->excuses, &lint->report);
    answer->is_negative =
        wg_report_count(&lint->report, WG_ERROR) || wg_report_count(&lint->report, WG_WARNING);
    if (answer->json)
        set_json(lint);
    if (!answer->skips_text) {
        print_report(lint, false, &answer->plain);
        print_report(lint, true, &answer->coloured);
    }
}

void wg_lint_clear(struct wg_lint *lint)
{
    free(lint->gpus.items);
    free(lint->drivers.items);
    free(lint->selections.items);
    wg_excuses_clear(&lint->excuses);
    json_decref(lint->files);
    wg_report_clear(&lint->report);
    wg_answer_clear(&lint->answer);
    wg_inputs_clear(&lint->inputs);
    *lint = (struct wg_lint){0};
}
