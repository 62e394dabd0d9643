#include "cli/reporting.h"
#include "launch/launch.h"

#include <stdlib.h>

enum {
    EXIT_ERROR_FOUND = 66
};

struct plan {
    struct wg_settings settings;
    unsigned error_status, timeout;
    bool is_on_gpu, stops_caching;
    WG_ARRAY(const char *) selections;
    bool requires_checked;
    struct wg_excuses excuses;
    wg_report_files files;
};

static enum wg_status refuse_cpu_options(const struct wg_arguments *arguments, struct wg_error *err)
{
    static const char *const names[] = {"--arch", "-j", "--seed"};
    for (size_t i = 0; i < WG_COUNT(names); i++)
        if (wg_argument(arguments, names[i], 0))
            return wg_fail(err, WG_USAGE, "%s is for a run on the CPU, and cannot go with --gpu",
                           names[i]);
    return WG_OK;
}

static enum wg_status make_plan(const struct wg_arguments *arguments, struct wg_error *err,
                                struct plan *plan)
{
    struct wg_settings *settings = &plan->settings;
    plan->is_on_gpu = wg_argument(arguments, "--gpu", 0);
    if (plan->is_on_gpu)
        WG_TRY(refuse_cpu_options(arguments, err));
    WG_TRY(wg_argument_settings(arguments, err, settings));
    WG_TRY(wg_argument_number(arguments, "--error-exitcode", 0, 255, err, &plan->error_status));
    WG_TRY(wg_argument_number(arguments, "--timeout", 1, INT32_MAX, err, &plan->timeout));
    plan->stops_caching = wg_argument(arguments, "--no-caching-allocators", 0);

    const char *value;
    for (size_t i = 0; (value = wg_argument(arguments, "-k", i)); i++)
        WG_PUSH(&plan->selections, value);
    settings->selects_kernels = plan->selections.count > 0;
    WG_PUSH(&plan->selections, NULL);

    plan->requires_checked = wg_argument(arguments, "--require-checked", 0);
    WG_TRY(wg_argument_excuses(arguments, err, &plan->excuses));
    return wg_report_files_plan(&plan->files, arguments, err);
}

/* mpirun and test runners end a job with SIGKILL, which must not pass for a run with no findings.
 */
static void save_draft(const struct wg_report *draft, const void *files)
{
    wg_report_files_draft(files, draft);
}

static int carry_out(const struct plan *plan, char *const *program, struct wg_error *err,
                     struct wg_report *report)
{
    struct wg_run_request request = {
        .arguments = program,
        .selections = plan->selections.items,
        .settings = plan->settings,
        .is_on_gpu = plan->is_on_gpu,
        .stops_caching = plan->stops_caching,
        .shows_progress = true,
        .timeout = plan->timeout,
        .excuses = &plan->excuses,
        .save = save_draft,
        .context = &plan->files,
    };
    enum wg_status status = wg_run_program(&request, err, report);
    if (status != WG_OK)
        return wg_exit_of_failed_start(status);
    if (!wg_report_files_write(&plan->files, report) || report->stops.count)
        return WG_EXIT_CANNOT_GO_ON;
    if (plan->requires_checked && !wg_require_checked(report))
        return plan->error_status ? (int)plan->error_status : EXIT_ERROR_FOUND;
    /* With --error-exitcode 0 findings do not fail the run, but the program still may. */
    bool fails = wg_report_count(report, WG_ERROR) && plan->error_status;
    return fails ? (int)plan->error_status : report->status;
}

static int run(const struct wg_arguments *arguments, struct wg_error *err)
{
    struct plan plan = {.error_status = EXIT_ERROR_FOUND};
    struct wg_report report = {0};
    int status = make_plan(arguments, err, &plan) == WG_OK
                     ? carry_out(&plan, arguments->operands, err, &report)
                     : WG_EXIT_CANNOT_GO_ON;
    wg_report_clear(&report);
    wg_report_files_clear(&plan.files);
    wg_excuses_clear(&plan.excuses);
    free(plan.selections.items);
    return status;
}

static const struct wg_option options[] = {
    {"--gpu", NULL, "run on the GPU, with the checks memory, leak, api and printf", false},
    {"--check", "LIST", "any of memory,leak,api,init,race,sync,printf; default, all, none", false},
    {"-k", "TEXT", "check only kernels whose name contains TEXT; the others still run", true},
    {"--arch", "GPU", "the GPU that the program sees (default: one that it was built for)", false},
    {"--no-caching-allocators", NULL, "give each array of CuPy, PyTorch, ... its own bounds",
     false},
    {"-j", "N", "threads (default: all cores)", false},
    {"--seed", "N", "run warps, branches and blocks in another legal order", false},
    {"--timeout", "SECONDS", "end the run after that time, and say where each warp is", false},
    WG_SOURCE_MAP_OPTION,
    {"-o", "FILE", "also write .html, .json, .sarif or .txt; %p and %q{VAR} expand", true},
    {"--suppress", "FILE", "leave out the findings that its rules name: `leak file=vendor/`", true},
    {"--baseline", "FILE", "an earlier .json: fail only on what is new or grew", false},
    {"--require-checked", NULL, "fail if no kernel ran, or any ran unchecked", false},
    {"--error-exitcode", "N", "the exit status after an error finding (default: 66)", false},
    {0},
};

const struct wg_command wg_run_command = {
    .name = "run",
    .operands = "[--] PROGRAM [ARG...]",
    .summary = "Run a CUDA program on the CPU or a GPU, and say where it is wrong.",
    .details =
        "Build with `nvcc -lineinfo -g` to get source lines. Findings go to standard error.\n\n"
        "  warpglass run ./app input.dat\n"
        "  warpglass run --gpu python train.py\n"
        "  warpglass run --check memory -k blur -o report.json ./app\n"
        "  warpglass run --suppress known.supp --require-checked -o report.html ctest\n\n"
        "Exit status: the program's own; 66 after an error finding; 125 if Warpglass could "
        "not go on;\n126 if the program cannot be executed; 127 if it was not found.\n",
    .options = options,
    .runs_program = true,
    .run = run,
};
