#include "base/output.h"
#include "cli/reporting.h"
#include "report/json.h"
#include "report/merge.h"
#include "report/read.h"
#include "report/text.h"

#include <unistd.h>

enum {
    EXIT_OBJECTION = 1
};

struct job {
    const struct wg_arguments *arguments;
    struct wg_excuses excuses;
    wg_report_files files;
    struct wg_report report;
    bool lacks_file;
};

static bool is_operand(const struct wg_arguments *arguments, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(arguments->operands[i], name) == 0)
            return true;
    return false;
}

/* `report -o all.json *.json` would count everything twice the second time. */
static enum wg_status refuse_overlap(const struct wg_arguments *arguments, const char *path,
                                     const struct wg_report *part, struct wg_error *err)
{
    for (size_t i = 0; i < part->runs.count; i++) {
        const char *name = part->runs.items[i];
        if (strcmp(name, path) != 0 && is_operand(arguments, arguments->operand_count, name))
            return wg_fail(err, WG_USAGE, "%s: it was merged from %s, which would count twice",
                           path, name);
    }
    return WG_OK;
}

/* What cannot be read is a stop, so that no report of the rest passes for the whole. */
static void add_file(struct job *job, const char *path)
{
    struct wg_report part = {0};
    struct wg_error err;
    if (wg_report_read(path, &err, &part) == WG_OK &&
        refuse_overlap(job->arguments, path, &part, &err) == WG_OK) {
        wg_report_merge(&job->report, &part, path);
    } else {
        job->lacks_file = true;
        wg_complain(err.message);
        wg_report_add_stop(
            &job->report,
            (struct wg_stop){wg_arena_strdup(&job->report.arena, err.message), .kernel = ""});
    }
    wg_report_clear(&part);
}

static enum wg_status print(const struct job *job, struct wg_error *err)
{
    struct wg_printer printer = {.has_colour = wg_output_wants_colour(STDOUT_FILENO)};
    if (wg_argument(job->arguments, "--json", 0))
        wg_report_json(&job->report, &printer.text);
    else
        wg_print_report(&printer, &job->report);
    enum wg_status status = wg_print(wg_text_string(&printer.text), err);
    wg_text_clear(&printer.text);
    return status;
}

/* Each finding counts as it does for the command that found it. */
static bool has_objection(const struct wg_report *report)
{
    for (size_t i = 0; i < report->causes.count; i++) {
        const struct wg_cause *cause = report->causes.items[i];
        enum wg_kind kind = cause->findings.items[0]->kind;
        if (!wg_cause_is_excused(cause) &&
            wg_kind_severity(kind) <= (wg_kind_is_lint(kind) ? WG_WARNING : WG_ERROR))
            return true;
    }
    return !wg_report_is_complete(report);
}

/* False if there is nothing to report. */
static bool read_files(struct job *job, struct wg_error *err)
{
    const struct wg_arguments *arguments = job->arguments;
    if (arguments->operand_count == 1)
        return wg_report_read(arguments->operands[0], err, &job->report) == WG_OK;
    for (size_t i = 0; i < arguments->operand_count; i++)
        if (!is_operand(arguments, i, arguments->operands[i]))
            add_file(job, arguments->operands[i]);
    return job->report.runs.count > 0;
}

static int carry_out(struct job *job, struct wg_error *err)
{
    wg_excuses_apply(&job->excuses, &job->report);
    bool wrote_all = wg_report_files_write(&job->files, &job->report);
    if (print(job, err) != WG_OK || !wrote_all || job->lacks_file)
        return WG_EXIT_FAILED;
    if (wg_argument(job->arguments, "--require-checked", 0) && !wg_require_checked(&job->report))
        return EXIT_OBJECTION;
    return has_objection(&job->report) ? EXIT_OBJECTION : WG_EXIT_DONE;
}

static int run(const struct wg_arguments *arguments, struct wg_error *err)
{
    struct job job = {.arguments = arguments};
    bool is_ready = wg_argument_excuses(arguments, err, &job.excuses) == WG_OK &&
                    wg_report_files_plan(&job.files, arguments, err) == WG_OK &&
                    read_files(&job, err);
    int status = is_ready ? carry_out(&job, err) : WG_EXIT_FAILED;
    wg_report_clear(&job.report);
    wg_report_files_clear(&job.files);
    wg_excuses_clear(&job.excuses);
    return status;
}

static const struct wg_option options[] = {
    {"--suppress", "FILE", "leave out the findings that its rules name: `leak file=vendor/`", true},
    {"--baseline", "FILE", "an earlier .json: fail only on what is new or grew", false},
    {"--require-checked", NULL, "fail if no kernel ran, or any ran unchecked", false},
    {"--json", NULL, "JSON on standard output", false},
    WG_SOURCE_MAP_OPTION,
    {"-o", "FILE", "also write .html, .json, .sarif or .txt; %p and %q{VAR} expand", true},
    {0},
};

const struct wg_command wg_report_command = {
    .name = "report",
    .operands = "FILE.json...",
    .summary = "One report from many runs or MPI ranks.",
    .details = "  mpirun -n 4 warpglass run --error-exitcode 0 -o rank-%p.json ./app\n"
               "  warpglass report -o report.html rank-*.json\n"
               "  warpglass report --suppress known.supp --baseline main.json -o tests.sarif "
               "runs/*.json\n\n"
               "FILE is what -o wrote for `run`, `lint` or `report`. Findings fold by their "
               "fingerprints.\n\n"
               "Exit status: 0; 1 after an error finding, a warning of `lint` or a run that was "
               "cut short;\n"
               "2 if a file could not be read or written.\n",
    .options = options,
    .run = run,
};
