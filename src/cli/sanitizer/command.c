/* The commands that stand in for compute-sanitizer and cuda-memcheck. */
#include "cli/command.h"

#include "base/output.h"
#include "cli/sanitizer/account.h"
#include "launch/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    EXIT_BAD_TARGET = 1 /* or a bad filter */
};

#define DETAILS(name)                                                                              \
    "  --tool NAME                  memcheck (the default), racecheck, initcheck or synccheck\n"   \
    "  --leak-check full            also report memory that is never freed\n"                      \
    "  --error-exitcode N           the exit status after an error (default: the program's)\n"     \
    "  --log-file FILE              in place of standard output; %p and %q{VAR} expand\n"          \
    "  --kernel-name KEY=TEXT,...   check only these; KEY is kne, kns or regex\n"                  \
    "  --kernel-name-exclude KEY=TEXT,...\n"                                                       \
    "  -s, --launch-skip N          leave the first N of those launches unchecked\n"               \
    "  -c, --launch-count N         then check only N\n"                                           \
    "  --print-limit N              print at most N reports (default: 100; 0 is all)\n"            \
    "  --target-processes WHICH     all (the default) or application-only\n"                       \
    "  --report-api-errors no       leave out failed calls\n"                                      \
    "  --destroy-on-device-error kernel   go on after a bad access\n\n"                            \
    "NVIDIA's other options are honoured, accepted where they make no difference, or refused by\n" \
    "name. A link named compute-sanitizer or cuda-memcheck to warpglass does the same.\n\n"        \
    "  warpglass " name " --leak-check full --error-exitcode 1 ./app\n\n"                          \
    "Exit status: the program's own, or that of --error-exitcode; 255 for bad usage or a "         \
    "program\n"                                                                                    \
    "that never used CUDA; 1 if it cannot be executed; 125 if Warpglass could not go on.\n"

static const char details[] = DETAILS("compute-sanitizer");

static struct wg_settings settings_for(const struct wg_sanitizer_options *options)
{
    static const unsigned checks[] = {
        [WG_MEMCHECK] = WG_CHECK_MEMORY | WG_CHECK_API,
        [WG_RACECHECK] = WG_CHECK_RACE,
        [WG_INITCHECK] = WG_CHECK_INIT,
        [WG_SYNCCHECK] = WG_CHECK_SYNC,
    };
    bool counts_launches = options->filter.skip || options->filter.count;
    bool checks_leaks = options->tool == WG_MEMCHECK && options->checks_leaks;
    return (struct wg_settings){
        .checks = checks[options->tool] | (checks_leaks ? WG_CHECK_LEAK : 0),
        .selects_kernels = counts_launches || options->filter.rules.count,
        .manner = WG_GREETS_AT_START | (counts_launches ? WG_ASKS_EACH_LAUNCH : 0) |
                  (options->spares_context ? 0 : WG_FAILS_AT_MISTAKE) |
                  (options->spares_children ? WG_SPARES_CHILDREN : 0),
    };
}

static void prepare_environment(const struct wg_sanitizer_options *options, struct wg_arena *arena)
{
    /* NVTX does nothing if its tool cannot be loaded. */
    if (!options->reads_nvtx)
        setenv("NVTX_INJECTION64_PATH", "/dev/null", true);
    if (!options->preloads)
        return;
    const char *old = getenv("LD_PRELOAD");
    char *list = wg_arena_printf(arena, "%s:%s", options->preloads, old ? old : "");
    for (char *comma = list; (comma = strchr(comma, ','));)
        *comma = ':';
    setenv("LD_PRELOAD", list, true);
}

/* NVIDIA's tool takes a variable that is not set as empty. */
static void drop_unset_variables(const char *pattern, struct wg_arena *arena, struct wg_text *out)
{
    while (*pattern) {
        const char *end = wg_starts_with(pattern, "%q{") ? strchr(pattern, '}') : NULL;
        const char *name = pattern + (end ? strlen("%q{") : 0);
        if (end && !getenv(wg_arena_printf(arena, "%.*s", (int)(end - name), name))) {
            pattern = end + 1;
            continue;
        }
        size_t length = wg_starts_with(pattern, "%%") ? 2 : 1;
        wg_text_append(out, pattern, length);
        pattern += length;
    }
}

static enum wg_status open_log(struct wg_sanitizer_account *account, struct wg_error *err)
{
    struct wg_text pattern = {0}, path = {0};
    drop_unset_variables(account->options.log_file, &account->out.arena, &pattern);
    enum wg_status status = wg_output_expand(wg_text_string(&pattern), getpid(), err, &path);
    if (status == WG_OK) {
        account->descriptor =
            open(wg_text_string(&path), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
        if (account->descriptor < 0)
            status = wg_fail(err, WG_SYSTEM, "cannot write %s: %s", wg_text_string(&path),
                             strerror(errno));
    }
    wg_text_clear(&pattern);
    wg_text_clear(&path);
    return status;
}

static int check_program(struct wg_sanitizer_account *account, const char *banner,
                         struct wg_error *err)
{
    const struct wg_sanitizer_options *options = &account->options;
    if (options->log_file && open_log(account, err) != WG_OK)
        return WG_SANITIZER_FAILED;
    prepare_environment(options, &account->out.arena);
    if (!options->is_quiet)
        wg_transcript_say(&account->out, "%s", banner);
    wg_sanitizer_flush(account);

    struct wg_front front = wg_sanitizer_front(account);
    struct wg_run_request request = {.arguments = options->program,
                                     .selections = (const char *const[]){NULL},
                                     .settings = settings_for(options),
                                     .shows_progress = !options->is_quiet,
                                     .front = &front};
    struct wg_report report;
    enum wg_status status = wg_run_program(&request, err, &report);
    wg_report_clear(&report);
    if (status != WG_NOT_FOUND && status != WG_MALFORMED)
        return status == WG_OK ? account->status : WG_EXIT_CANNOT_GO_ON;
    wg_transcript_say(&account->out,
                      "Target application doesn't exist or is not a valid executable");
    wg_sanitizer_flush(account);
    return EXIT_BAD_TARGET;
}

static int serve(struct wg_sanitizer_account *account, const char *banner, struct wg_error *err)
{
    static const char version[] = "warpglass " WG_VERSION ", standing in for Compute Sanitizer\n"
                                  "Version 2025.3.1.0\n";
    const struct wg_sanitizer_options *options = &account->options;
    if (options->wants_version || options->wants_help || !*options->program)
        return wg_print(options->wants_version ? version : details, err) == WG_OK
                   ? WG_EXIT_DONE
                   : WG_SANITIZER_FAILED;
    return check_program(account, banner, err);
}

static int stand_in(const struct wg_arguments *arguments, struct wg_error *err)
{
    bool is_old = arguments->command == &wg_cuda_memcheck_command;
    struct wg_sanitizer_account account = {.out.options = &account.options,
                                           .descriptor = STDOUT_FILENO};
    struct wg_error complaint;
    enum wg_status status =
        wg_sanitizer_options_read(arguments->operands, &complaint, &account.options);
    int exit_status = status == WG_MALFORMED ? EXIT_BAD_TARGET : WG_SANITIZER_FAILED;
    if (status == WG_OK)
        exit_status = serve(&account, is_old ? "CUDA-MEMCHECK" : "COMPUTE-SANITIZER", err);
    else if (status == WG_UNSUPPORTED)
        *err = complaint;
    else
        fprintf(stderr, "%s\n", complaint.message);
    wg_launch_filter_clear(&account.options.filter);
    wg_arena_clear(&account.out.arena);
    return exit_status;
}

const struct wg_command wg_compute_sanitizer_command = {
    .name = "compute-sanitizer",
    .operands = "PROGRAM [ARG...]",
    .summary = "NVIDIA's compute-sanitizer, on the CPU: its options, text and exit statuses.",
    .details = details,
    .options = (const struct wg_option[]){{0}},
    .runs_program = true,
    .run = stand_in,
};

const struct wg_command wg_cuda_memcheck_command = {
    .name = "cuda-memcheck",
    .operands = "PROGRAM [ARG...]",
    .summary = "The same, under its older name.",
    .details = DETAILS("cuda-memcheck"),
    .options = (const struct wg_option[]){{0}},
    .runs_program = true,
    .run = stand_in,
};
