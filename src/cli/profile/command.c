#include "cli/command.h"
#include "base/output.h"
#include "cli/profile/tables.h"
#include "inspect/page/heat.h"
#include "launch/launch.h"
#include "report/profile/json.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    EXIT_ERROR_FOUND = 66,
    /* These cost next to nothing, and say why a kernel stopped early or never started. */
    CPU_CHECKS = WG_CHECK_MEMORY | WG_CHECK_API,
};

struct job {
    struct wg_run_request request;
    WG_ARRAY(const char *) selections;
    WG_ARRAY(struct wg_text) paths;
    struct wg_timeline timeline;
    struct wg_profile profile;
    struct wg_report report;
};

static bool ends_with(const struct wg_text *path, const char *ending)
{
    const char *dot = strrchr(wg_text_string(path), '.');
    return dot && strcmp(dot, ending) == 0;
}

static enum wg_status plan_for_gpu(const struct wg_arguments *arguments, struct wg_error *err,
                                   struct job *job)
{
    static const char *const names[] = {"--arch", "-j"};
    for (size_t i = 0; i < WG_COUNT(names); i++)
        if (wg_argument(arguments, names[i], 0))
            return wg_fail(err, WG_USAGE, "%s is for a run on the CPU, and cannot go with --gpu",
                           names[i]);
    job->request.settings.manner = WG_TIMES_LAUNCHES;
    job->request.timeline = &job->timeline;
    return WG_OK;
}

static enum wg_status plan_for_cpu(const struct wg_arguments *arguments, struct wg_error *err,
                                   struct job *job)
{
    struct wg_settings *settings = &job->request.settings;
    const struct wg_gpu *gpu = NULL;
    WG_TRY(wg_argument_gpu(arguments, err, &gpu));
    settings->sm = gpu ? gpu->sm : 0;
    settings->checks = CPU_CHECKS;
    settings->manner = WG_COUNTS_INSTRUCTIONS;
    job->request.profile = &job->profile;
    return wg_argument_threads(arguments, err, &settings->threads);
}

static enum wg_status plan_files(const struct wg_arguments *arguments, struct wg_error *err,
                                 struct job *job)
{
    bool has_page = !job->request.is_on_gpu;
    const char *value;
    for (size_t i = 0; (value = wg_argument(arguments, "-o", i)); i++) {
        WG_PUSH(&job->paths, (struct wg_text){0});
        struct wg_text *path = &job->paths.items[i];
        WG_TRY(wg_output_expand(value, getpid(), err, path));
        if (!ends_with(path, ".json") && !ends_with(path, ".txt") &&
            !(has_page && ends_with(path, ".html")))
            return wg_fail(err, WG_USAGE, "-o %s: the name must end in %s.json or .txt", value,
                           has_page ? ".html, " : "");
        WG_TRY(wg_output_probe(path->data, err));
    }
    return WG_OK;
}

static enum wg_status plan(const struct wg_arguments *arguments, struct wg_error *err,
                           struct job *job)
{
    struct wg_run_request *request = &job->request;
    request->arguments = arguments->operands;
    request->shows_progress = true;
    request->is_on_gpu = wg_argument(arguments, "--gpu", 0);
    WG_TRY((request->is_on_gpu ? plan_for_gpu : plan_for_cpu)(arguments, err, job));
    const char *value;
    for (size_t i = 0; (value = wg_argument(arguments, "-k", i)); i++)
        WG_PUSH(&job->selections, value);
    request->settings.selects_kernels = job->selections.count > 0;
    WG_PUSH(&job->selections, NULL);
    request->selections = job->selections.items;
    WG_TRY(plan_files(arguments, err, job));
    return wg_argument_number(arguments, "--timeout", 1, INT32_MAX, err, &request->timeout);
}

static struct wg_answer tabulate(const struct job *job, bool is_whole)
{
    struct wg_answer answer = {0};
    if (job->request.is_on_gpu)
        wg_tabulate_times(&job->timeline, &job->report, &answer);
    else
        wg_tabulate_counts(&job->profile, &job->report, is_whole, &answer);
    return answer;
}

static enum wg_status format_file(const struct job *job, const struct wg_text *path,
                                  struct wg_error *err, struct wg_text *out)
{
    if (ends_with(path, ".html"))
        return wg_heat_page(&job->profile, &job->report, err, out);
    if (ends_with(path, ".txt")) {
        struct wg_answer answer = tabulate(job, true);
        wg_text_add(out, wg_text_string(&answer.plain));
        wg_answer_clear(&answer);
    } else if (job->request.is_on_gpu) {
        wg_timeline_json(&job->timeline, job->report.status, out);
    } else {
        wg_profile_json(&job->profile, &job->report, out);
    }
    return WG_OK;
}

static enum wg_status deliver(struct job *job, struct wg_error *err)
{
    if (job->request.is_on_gpu)
        wg_timeline_sort(&job->timeline);
    struct wg_answer answer = tabulate(job, false);
    const struct wg_text *shown =
        wg_output_wants_colour(STDERR_FILENO) ? &answer.coloured : &answer.plain;
    struct wg_error ignored;
    wg_output_send(STDERR_FILENO, wg_view_of(wg_text_string(shown)), &ignored);
    wg_answer_clear(&answer);

    enum wg_status status = WG_OK;
    for (size_t i = 0; i < job->paths.count && status == WG_OK; i++) {
        struct wg_text content = {0};
        status = format_file(job, &job->paths.items[i], err, &content);
        if (status == WG_OK)
            status = wg_output_write(job->paths.items[i].data, wg_view_of(wg_text_string(&content)),
                                     err);
        wg_text_clear(&content);
    }
    return status;
}

static int carry_out(const struct wg_arguments *arguments, struct wg_error *err, struct job *job)
{
    if (plan(arguments, err, job) != WG_OK)
        return WG_EXIT_CANNOT_GO_ON;
    enum wg_status status = wg_run_program(&job->request, err, &job->report);
    if (status != WG_OK)
        return wg_exit_of_failed_start(status);
    if (deliver(job, err) != WG_OK || job->report.stops.count)
        return WG_EXIT_CANNOT_GO_ON;
    bool has_error = !job->request.is_on_gpu && wg_report_count(&job->report, WG_ERROR);
    return has_error ? EXIT_ERROR_FOUND : job->report.status;
}

static int profile(const struct wg_arguments *arguments, struct wg_error *err)
{
    struct job job = {0};
    int status = carry_out(arguments, err, &job);
    for (size_t i = 0; i < job.paths.count; i++)
        wg_text_clear(&job.paths.items[i]);
    free(job.paths.items);
    free(job.selections.items);
    wg_timeline_clear(&job.timeline);
    wg_profile_clear(&job.profile);
    wg_report_clear(&job.report);
    return status;
}

static const struct wg_option options[] = {
    {"--gpu", NULL, "time each launch on the GPU, in place of counting on the CPU", false},
    {"-k", "TEXT", "only kernels whose name contains TEXT; the others still run", true},
    {"--arch", "GPU", "the GPU that the program sees (default: one that it was built for)", false},
    {"-j", "N", "threads (default: all cores)", false},
    {"--timeout", "SECONDS", "end the run after that time, and give the profile so far", false},
    WG_SOURCE_MAP_OPTION,
    {"-o", "FILE", "also write .html, .json or .txt; with --gpu, .json is a timeline", true},
    {0},
};

const struct wg_command wg_profile_command = {
    .name = "profile",
    .operands = "[--] PROGRAM [ARG...]",
    .summary = "Run a CUDA program, and say which lines cost most; with --gpu, which kernels.",
    .details =
        "On the CPU it counts each source line's instructions, sectors, bank conflicts and "
        "atomics. Build\nwith `nvcc -lineinfo`. With --gpu it times the kernels as they are, and "
        "needs no privileges.\nThe profile goes to standard error.\n\n"
        "  warpglass profile ./app\n"
        "  warpglass profile -k blur -o heat.html ./app\n"
        "  warpglass profile --gpu -o timeline.json python train.py\n\n"
        "Exit status: the program's own; 66 after an error finding on the CPU; 125 if Warpglass "
        "could not\ngo on; 126 if the program cannot be executed; 127 if it was not found.\n",
    .options = options,
    .runs_program = true,
    .run = profile,
};
