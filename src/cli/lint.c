#include "inspect/lint/lint.h"

#include "base/spelling.h"
#include "cli/ask.h"
#include "cli/reporting.h"
#include "report/sarif.h"

#define CHECKS "images, code, default, all"

static enum wg_status plan_checks(const char *list, struct wg_error *err, struct wg_lint *lint)
{
    for (const char *at = list ? list : "default";; at++) {
        struct wg_view name = {at, strcspn(at, ",")};
        bool is_images = wg_view_is(name, "images"), is_code = wg_view_is(name, "code");
        bool is_default = wg_view_is(name, "default");
        if (!is_images && !is_code && !is_default && !wg_view_is(name, "all"))
            return wg_fail(err, WG_USAGE, "unknown check '%.*s'%s; choose from " CHECKS,
                           WG_VIEW_ARGS(name), wg_hint_among(name, CHECKS, "").text);
        lint->checks_images |= !is_code;
        lint->checks_code |= !is_images;
        lint->checks_packaged_code |= !is_images && !is_default;
        at += name.length;
        if (!*at)
            return WG_OK;
    }
}

static enum wg_status add_gpu(const char *name, struct wg_error *err, struct wg_lint *lint)
{
    const struct wg_gpu *gpu;
    WG_TRY(wg_gpu_parse(name, err, &gpu));
    for (size_t i = 0; i < lint->gpus.count; i++)
        if (lint->gpus.items[i] == gpu)
            return WG_OK;
    WG_PUSH(&lint->gpus, gpu);
    return WG_OK;
}

static enum wg_status plan(const struct wg_arguments *arguments, struct wg_error *err,
                           struct wg_lint *lint)
{
    const char *value;
    for (size_t i = 0; (value = wg_argument(arguments, "--arch", i)); i++)
        WG_TRY(add_gpu(value, err, lint));
    for (size_t i = 0; (value = wg_argument(arguments, "--driver", i)); i++) {
        WG_PUSH(&lint->drivers, (struct wg_release){0});
        WG_TRY(wg_release_parse(value, err, &lint->drivers.items[i]));
    }
    for (size_t i = 0; (value = wg_argument(arguments, "-k", i)); i++)
        WG_PUSH(&lint->selections, value);
    WG_TRY(plan_checks(wg_argument(arguments, "--check", 0), err, lint));
    WG_TRY(wg_argument_threads(arguments, err, &lint->threads));
    return wg_argument_excuses(arguments, err, &lint->excuses);
}

static enum wg_status render_sarif(const struct wg_answer *answer, void *report,
                                   struct wg_error *err, struct wg_text *out)
{
    (void)answer, (void)err;
    wg_report_sarif(report, out);
    return WG_OK;
}

static int carry_out(const struct wg_arguments *arguments, const struct wg_delivery *delivery,
                     struct wg_error *err, struct wg_lint *lint)
{
    for (size_t i = 0; i < arguments->operand_count; i++)
        wg_lint_add(lint, arguments->operands[i]);
    const struct wg_report *report = &lint->report;
    for (size_t i = 0; i < report->stops.count; i++)
        wg_complain(report->stops.items[i].message);
    if (!lint->file_count) {
        if (!report->stops.count && report->unchecked.count)
            wg_error_set(err, "%s: %s", report->unchecked.items[0].name,
                         report->unchecked.items[0].reason);
        else if (!report->stops.count)
            wg_error_set(err, "%s: no GPU code in any file there%s", arguments->operands[0],
                         arguments->operands[1] ? ", or in the rest" : "");
        return WG_EXIT_FAILED;
    }

    wg_lint_conclude(lint);
    if (wg_delivery_send(delivery, &lint->answer, err) != WG_OK || report->stops.count)
        return WG_EXIT_FAILED;
    if (!lint->match_count)
        return wg_ask_found_no_kernel(arguments, err);
    return lint->answer.is_negative ? WG_EXIT_NO_MATCH : WG_EXIT_DONE;
}

static int run(const struct wg_arguments *arguments, struct wg_error *err)
{
    struct wg_lint lint = {0};
    struct wg_delivery delivery = {.own_format = {.ending = ".sarif", .render = render_sarif},
                                   .context = &lint.report};
    bool is_planned = plan(arguments, err, &lint) == WG_OK &&
                      wg_delivery_plan(&delivery, arguments, err, &lint.answer) == WG_OK;
    int status = is_planned ? carry_out(arguments, &delivery, err, &lint) : WG_EXIT_FAILED;
    wg_delivery_clear(&delivery);
    wg_lint_clear(&lint);
    return status;
}

static const struct wg_option options[] = {
    {"--arch", "GPU", "a GPU that it must run on: sm_86, 8.6, h100, \"RTX 4090\"", true},
    {"--driver", "VERSION", "that GPU's driver, as nvidia-smi shows it: 550.54, or CUDA's 12.4",
     true},
    {"--check", "LIST", "any of images,code; default; or all, with the code of wheels too", false},
    {"--suppress", "FILE", "leave out the findings that its rules name: `spill kernel=fft*`", true},
    {"--baseline", "FILE", "an earlier .json: fail only on what is new or grew", false},
    {"-k", "TEXT", "only kernels whose short, full or mangled name contains TEXT", true},
    {"--json", NULL, "JSON on standard output", false},
    WG_SOURCE_MAP_OPTION,
    {"-o", "FILE", "also write the result, as .json, .sarif or .txt; %p and %q{VAR} expand", true},
    {"-j", "N", "threads (default: all cores)", false},
    {0},
};

const struct wg_command wg_lint_command = {
    .name = "lint",
    .operands = "FILE...",
    .summary = "Did my code vanish or spill? Will it run on that GPU and driver?",
    .details =
        "  warpglass lint ./app\n"
        "  warpglass lint --arch \"RTX 5090\" --driver 570.86 package.whl\n"
        "  warpglass lint --baseline main.json -o lint.sarif build/\n\n"
        "FILE is an executable, .so, .o, .a, .fatbin, .cubin, .ptx, a folder or a Python wheel.\n"
        "With no --arch it also says which GPUs each file runs on. Source lines need -lineinfo.\n\n"
        "Exit status: 0; 1 after an error or a warning, or if -k matches nothing; 2 if the job\n"
        "could not be done.\n",
    .options = options,
    .run = run,
};
