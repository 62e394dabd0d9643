#include "cli/ask.h"
#include "inspect/diff/write.h"
#include "report/source_age.h"

struct job {
    struct wg_build old, new;
    struct wg_comparison comparison;
    struct wg_delivery delivery;
    struct wg_answer answer;
};

static enum wg_status render_sarif(const struct wg_answer *answer, void *comparison,
                                   struct wg_error *err, struct wg_text *out)
{
    (void)answer;
    (void)err;
    wg_comparison_write_sarif(comparison, out);
    return WG_OK;
}

static enum wg_depth choose_depth(const struct job *job, const struct wg_arguments *arguments)
{
    if (job->comparison.is_gate || !job->old.program || !job->new.program)
        return WG_FIGURES_ONLY;
    if (wg_argument(arguments, "--brief", 0))
        return WG_COUNT_LINES;
    return job->answer.json ? WG_ALL_HUNKS : WG_LEADING_HUNKS;
}

static enum wg_status prepare(struct job *job, const struct wg_arguments *arguments,
                              struct wg_error *err)
{
    struct wg_comparison *comparison = &job->comparison;
    const char *baseline = wg_argument(arguments, "--baseline", 0), *text;
    if (arguments->operand_count != (baseline ? 1 : 2))
        return wg_fail(err, WG_USAGE,
                       "diff takes OLD NEW, or --baseline OLD NEW; see `warpglass diff --help`");
    comparison->is_gate = baseline;
    for (size_t i = 0; (text = wg_argument(arguments, "-k", i)); i++)
        WG_PUSH(&comparison->selectors, text);
    WG_TRY(wg_argument_gpu(arguments, err, &comparison->gpu));
    WG_TRY(wg_argument_threads(arguments, err, &comparison->threads));
    WG_TRY(wg_delivery_plan(&job->delivery, arguments, err, &job->answer));

    char **files = arguments->operands;
    WG_TRY(wg_build_open(baseline ? baseline : *files++, comparison->threads, err, &job->old));
    WG_TRY(wg_build_open(*files, comparison->threads, err, &job->new));
    if (job->new.program)
        wg_source_note_program(job->new.program, job->new.path);
    comparison->depth = choose_depth(job, arguments);
    return WG_OK;
}

/* What was not compared must not pass as the same. */
static enum wg_status check_coverage(const struct wg_comparison *comparison, struct wg_error *err)
{
    bool would_pass = comparison->is_gate || !wg_comparison_objects(comparison);
    if (comparison->depth == WG_FIGURES_ONLY && !comparison->compared_cubins && would_pass)
        return wg_fail(err, WG_NOT_FOUND,
                       "no figures to compare: no kernel has machine code for the same "
                       "architecture in %s and %s",
                       comparison->old->path, comparison->new->path);
    return WG_OK;
}

static int run_job(struct job *job, const struct wg_arguments *arguments, struct wg_error *err)
{
    struct wg_comparison *comparison = &job->comparison;
    if (prepare(job, arguments, err) != WG_OK || wg_compare(comparison, err) != WG_OK)
        return WG_EXIT_FAILED;
    if (!comparison->kernels.count)
        return wg_ask_found_no_kernel(arguments, err);
    if (check_coverage(comparison, err) != WG_OK)
        return WG_EXIT_FAILED;
    if (!job->answer.skips_text)
        wg_comparison_write_text(comparison, &job->answer);
    if (job->answer.json)
        wg_comparison_write_json(comparison, &job->answer);
    if (wg_delivery_send(&job->delivery, &job->answer, err) != WG_OK)
        return WG_EXIT_FAILED;
    return wg_comparison_objects(comparison) ? WG_EXIT_NO_MATCH : WG_EXIT_DONE;
}

static int diff(const struct wg_arguments *arguments, struct wg_error *err)
{
    struct job job = {
        .comparison = {.old = &job.old, .new = &job.new},
        .delivery = {.own_format = {".sarif", .render = render_sarif}, .context = &job.comparison},
    };
    int status = run_job(&job, arguments, err);
    wg_answer_clear(&job.answer);
    wg_delivery_clear(&job.delivery);
    wg_comparison_clear(&job.comparison);
    wg_build_clear(&job.old);
    wg_build_clear(&job.new);
    return status;
}

static const struct wg_option options[] = {
    {"--baseline", "OLD", "compare figures only, and fail only if a kernel grew", false},
    {"--brief", NULL, "count the lines that changed, but do not show them", false},
    WG_SOURCE_MAP_OPTION,
    WG_ASK_OPTIONS_WRITING(".json, .sarif or .txt"),
    {0},
};

const struct wg_command wg_diff_command = {
    .name = "diff",
    .operands = "OLD NEW",
    .summary = "What did my change do to the kernels?",
    .details =
        "  warpglass diff old/app new/app\n"
        "  warpglass diff --arch a100 -k gemm old.so new.so\n"
        "  warpglass list --json app > base.json; warpglass diff --baseline base.json app\n\n"
        "OLD and NEW are files with GPU code, or what `list --json` wrote of one. The text\n"
        "shows the instructions of one architecture; --arch picks another. A kernel grew if\n"
        "its registers, shared memory, stack, spills or size did.\n\n"
        "Exit status: 0 if the same; 1 if different, or with --baseline if a kernel grew, or\n"
        "if -k matches nothing; 2 if the job could not be done.\n",
    .options = options,
    .run = diff,
};
