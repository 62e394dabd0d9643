#include "base/output.h"
#include "cli/command.h"
#include "inspect/table.h"
#include "launch/launch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum column {
    TIME,
    SHARE,
    LAUNCHES,
    MEAN,
    GRID,
    BLOCK,
    REGISTERS,
    SHARED,
    KERNEL,
    COLUMN_COUNT
};

static const char *duration(struct wg_arena *arena, uint64_t nanoseconds)
{
    double microseconds = (double)nanoseconds / 1e3;
    if (microseconds < 1e3)
        return wg_arena_printf(arena, "%.1f us", microseconds);
    return microseconds < 1e6 ? wg_arena_printf(arena, "%.2f ms", microseconds / 1e3)
                              : wg_arena_printf(arena, "%.2f s", microseconds / 1e6);
}

static const char *extent(struct wg_arena *arena, const uint32_t size[3], const char *mark)
{
    if (size[2] > 1)
        return wg_arena_printf(arena, "%ux%ux%u%s", size[0], size[1], size[2], mark);
    return size[1] > 1 ? wg_arena_printf(arena, "%ux%u%s", size[0], size[1], mark)
                       : wg_arena_printf(arena, "%u%s", size[0], mark);
}

static void fill_row(struct wg_arena *arena, const struct wg_timed_kernel *kernel, uint64_t total,
                     const char **cells)
{
    const struct wg_launch_time *slowest = &kernel->slowest;
    cells[TIME] = duration(arena, kernel->total);
    cells[SHARE] =
        wg_arena_printf(arena, "%.1f%%", 100.0 * (double)kernel->total / (double)WG_MAX(total, 1));
    cells[LAUNCHES] = wg_arena_printf(arena, "%" PRIu64, kernel->launches);
    cells[MEAN] = duration(arena, kernel->total / kernel->launches);
    cells[GRID] = cells[BLOCK] = cells[REGISTERS] = cells[SHARED] = "";
    cells[KERNEL] = kernel->name;
    if (!*kernel->symbol)
        return;
    cells[GRID] = extent(arena, slowest->grid, kernel->shapes_differ ? "*" : "");
    cells[BLOCK] = extent(arena, slowest->block, "");
    cells[REGISTERS] = wg_arena_printf(arena, "%u", slowest->registers);
    cells[SHARED] = wg_arena_printf(arena, "%u", slowest->shared);
}

static void add_line(struct wg_answer *answer, enum wg_style style, const char *text)
{
    wg_answer_add(answer, style, text);
    wg_answer_end_line(answer);
}

static void tabulate(const struct wg_timeline *timeline, const struct wg_report *report,
                     struct wg_answer *answer)
{
    static const struct wg_column columns[COLUMN_COUNT] = {
        {"time", true, WG_BOLD},       {"share", true, WG_PLAIN},  {"launches", true, WG_PLAIN},
        {"mean", true, WG_PLAIN},      {"grid", true, WG_PLAIN},   {"block", true, WG_PLAIN},
        {"registers", true, WG_PLAIN}, {"shared", true, WG_PLAIN}, {"kernel", false, WG_BOLD},
    };
    struct wg_arena *arena = &answer->arena;
    size_t count = timeline->kernels.count;
    uint64_t total = 0;
    bool shapes_differ = false;
    for (size_t i = 0; i < count; i++) {
        total += timeline->kernels.items[i]->total;
        shapes_differ |= timeline->kernels.items[i]->shapes_differ;
    }
    const char **cells = wg_arena_alloc(arena, count * COLUMN_COUNT, sizeof(const char *));
    for (size_t i = 0; i < count; i++)
        fill_row(arena, timeline->kernels.items[i], total, cells + i * COLUMN_COUNT);
    if (count)
        wg_table_add(answer, columns, COLUMN_COUNT, cells, count);
    if (shapes_differ)
        add_line(answer, WG_FAINT, "* of its slowest launch; others had another grid or block");
    add_line(answer, WG_PLAIN,
             count ? wg_arena_printf(arena, "warpglass: %s on the GPU, in %" PRIu64 " launch%s",
                                     duration(arena, total), timeline->launch_count,
                                     timeline->launch_count == 1 ? "" : "es")
                   : "warpglass: no launch was timed");
    if (report->cut_short)
        add_line(answer, WG_PLAIN,
                 wg_arena_printf(
                     arena,
                     "warpglass: the run was cut short by %s, so its last launches are missing",
                     report->cut_short));
}

struct job {
    WG_ARRAY(const char *) selections;
    WG_ARRAY(struct wg_text) paths;
    struct wg_timeline timeline;
    struct wg_report report;
    struct wg_answer answer;
};

static bool ends_with(const struct wg_text *path, const char *ending)
{
    const char *dot = strrchr(wg_text_string(path), '.');
    return dot && strcmp(dot, ending) == 0;
}

static enum wg_status plan(const struct wg_arguments *arguments, struct wg_error *err,
                           struct job *job)
{
    if (!wg_argument(arguments, "--gpu", 0))
        return wg_fail(err, WG_USAGE, "a profile on the CPU is not supported; add --gpu");
    const char *value;
    for (size_t i = 0; (value = wg_argument(arguments, "-k", i)); i++)
        WG_PUSH(&job->selections, value);
    WG_PUSH(&job->selections, NULL);
    for (size_t i = 0; (value = wg_argument(arguments, "-o", i)); i++) {
        WG_PUSH(&job->paths, (struct wg_text){0});
        struct wg_text *path = &job->paths.items[i];
        WG_TRY(wg_output_expand(value, getpid(), err, path));
        if (!ends_with(path, ".json") && !ends_with(path, ".txt"))
            return wg_fail(err, WG_USAGE, "-o %s: the name must end in .json or .txt", value);
        WG_TRY(wg_output_probe(path->data, err));
    }
    return WG_OK;
}

static enum wg_status deliver(struct job *job, struct wg_error *err)
{
    wg_timeline_sort(&job->timeline);
    tabulate(&job->timeline, &job->report, &job->answer);
    const struct wg_text *shown =
        wg_output_wants_colour(STDERR_FILENO) ? &job->answer.coloured : &job->answer.plain;
    struct wg_error ignored;
    wg_output_send(STDERR_FILENO, wg_view_of(wg_text_string(shown)), &ignored);

    enum wg_status status = WG_OK;
    for (size_t i = 0; i < job->paths.count && status == WG_OK; i++) {
        struct wg_text json = {0};
        if (ends_with(&job->paths.items[i], ".json"))
            wg_timeline_json(&job->timeline, job->report.status, &json);
        status = wg_output_write(job->paths.items[i].data,
                                 wg_view_of(json.data ? json.data : job->answer.plain.data), err);
        wg_text_clear(&json);
    }
    return status;
}

static int carry_out(const struct wg_arguments *arguments, struct wg_error *err, struct job *job)
{
    struct wg_run_request request = {
        .arguments = arguments->operands,
        .settings.manner = WG_TIMES_LAUNCHES,
        .is_on_gpu = true,
        .timeline = &job->timeline,
    };
    if (plan(arguments, err, job) != WG_OK ||
        wg_argument_number(arguments, "--timeout", 1, INT32_MAX, err, &request.timeout) != WG_OK)
        return WG_EXIT_CANNOT_GO_ON;
    request.selections = job->selections.items;
    request.settings.selects_kernels = job->selections.count > 1;
    enum wg_status status = wg_run_program(&request, err, &job->report);
    if (status != WG_OK)
        return wg_exit_of_failed_start(status);
    return deliver(job, err) == WG_OK && !job->report.stops.count ? job->report.status
                                                                  : WG_EXIT_CANNOT_GO_ON;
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
    wg_report_clear(&job.report);
    wg_answer_clear(&job.answer);
    return status;
}

static const struct wg_option options[] = {
    {"--gpu", NULL, "time each launch on the GPU", false},
    {"-k", "TEXT", "time only kernels whose name contains TEXT, and graphs", true},
    {"--timeout", "SECONDS", "end the run after that time", false},
    {"-o", "FILE", "also write .txt, or .json with a timeline that Perfetto opens", true},
    {0},
};

const struct wg_command wg_profile_command = {
    .name = "profile",
    .operands = "[--] PROGRAM [ARG...]",
    .summary = "Run a CUDA program, and say which kernels take the time.",
    .details = "The kernels run as they are, and no privileges are needed. The table goes to "
               "standard error.\n\n"
               "  warpglass profile --gpu ./app\n"
               "  warpglass profile --gpu -o timeline.json python train.py\n\n"
               "Exit status: the program's own; 125 if Warpglass could not go on; 126 if the "
               "program\ncannot be executed; 127 if it was not found.\n",
    .options = options,
    .runs_program = true,
    .run = profile,
};
