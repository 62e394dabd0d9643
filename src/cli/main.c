#include "base/output.h"
#include "base/progress.h"
#include "base/source_path.h"
#include "base/spelling.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/stand_in_folder.h"

static const struct wg_command *const commands[] = {
    &wg_list_command,
    &wg_show_command,
    &wg_grep_command,
    &wg_lint_command,
    &wg_diff_command,
    &wg_explain_command,
    &wg_extract_command,
    &wg_run_command,
    &wg_debug_command,
    &wg_profile_command,
    &wg_report_command,
    &wg_cuobjdump_command,
    &wg_compute_sanitizer_command,
    &wg_cuda_memcheck_command,
};

enum {
    COMMAND_COUNT = sizeof commands / sizeof(struct wg_command *)
};

static void add_overview(struct wg_text *text)
{
    wg_text_add(text, "Warpglass shows what CUDA kernels compiled to and what they do when they "
                      "run, with or without a GPU.\n\n"
                      "usage: warpglass COMMAND [OPTION...] FILE...\n"
                      "start: nvcc -lineinfo -g app.cu -o app && warpglass run ./app\n\n");
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        wg_text_printf(text, "  %-17s %s\n", commands[i]->name, commands[i]->summary);
    wg_text_add(text, "\n`warpglass COMMAND --help` gives a command's options and examples; "
                      "--version, the version.\n"
                      "`warpglass --stand-ins` gives the folder that, first on PATH, answers for "
                      "NVIDIA's tools.\n");
}

static void add_help(struct wg_text *text, const struct wg_command *command)
{
    enum {
        OPTION_WIDTH = 22
    };
    wg_text_printf(text, "usage: warpglass %s [OPTION...] %s\n\n%s\n\n", command->name,
                   command->operands, command->summary);
    for (const struct wg_option *option = command->options; option->name; option++)
        wg_text_printf(text, "  %s %-*s %s\n", option->name,
                       OPTION_WIDTH - (int)strlen(option->name), option->value ? option->value : "",
                       option->help);
    wg_text_printf(text, "\n%s", command->details);
}

/* Prints the help of `command`, or the overview if it is NULL. */
static int print_help(const struct wg_command *command, struct wg_error *err)
{
    struct wg_text text = {0};
    if (command)
        add_help(&text, command);
    else
        add_overview(&text);
    enum wg_status status = wg_print(wg_text_string(&text), err);
    wg_text_clear(&text);
    return status == WG_OK ? WG_EXIT_DONE : WG_EXIT_FAILED;
}

static enum wg_status note_moved_sources(const struct wg_arguments *arguments, struct wg_error *err)
{
    const char *move;
    for (size_t i = 0; (move = wg_argument(arguments, "--source-map", i)); i++)
        WG_TRY(wg_source_path_add_move(move, err));
    return WG_OK;
}

static int run_command(const struct wg_command *command, char **words, struct wg_error *err)
{
    struct wg_arguments arguments;
    struct wg_error cause;
    int failure = command->runs_program ? WG_EXIT_CANNOT_GO_ON : WG_EXIT_FAILED, status = failure;
    if (!command->runs_program)
        wg_progress_allow();
    if (wg_arguments_parse(command, words, &cause, &arguments) != WG_OK)
        wg_error_set(err, "%s; see `warpglass %s --help`", cause.message, command->name);
    else if (wg_argument(&arguments, "--help", 0))
        status = print_help(command, err);
    else if (note_moved_sources(&arguments, &cause) != WG_OK)
        wg_error_set(err, "--source-map: %s", cause.message);
    else
        status = command->run(&arguments, err);
    wg_arguments_clear(&arguments);
    bool has_lost_text = !err->message[0] && wg_output_confirm(err) != WG_OK;
    return has_lost_text && status == WG_EXIT_DONE ? failure : status;
}

static struct wg_hint hint_at_command(const char *word)
{
    struct wg_guess guess = {.typed = wg_view_of(word)};
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        wg_guess_consider(&guess, commands[i]->name);
    wg_guess_consider(&guess, "--help");
    wg_guess_consider(&guess, "--version");
    wg_guess_consider(&guess, "--stand-ins");
    return wg_guess_hint(&guess, "");
}

static int dispatch(char **words, struct wg_error *err)
{
    if (!words[0]) {
        wg_error_set(err, "a command is needed; see `warpglass --help`");
        return WG_EXIT_FAILED;
    }
    struct wg_view first = wg_view_of(words[0]);
    if (wg_view_is(first, "--version"))
        return wg_print("warpglass " WG_VERSION "\n", err) == WG_OK ? WG_EXIT_DONE : WG_EXIT_FAILED;
    if (wg_view_is(first, "--stand-ins"))
        return wg_stand_in_folder_print(err) == WG_OK ? WG_EXIT_DONE : WG_EXIT_FAILED;

    bool asks_help =
        wg_view_is(first, "help") || wg_view_is(first, "--help") || wg_view_is(first, "-h");
    const char *name = words[asks_help];
    if (!name)
        return print_help(NULL, err);
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(commands[i]->name, name) == 0)
            return asks_help ? print_help(commands[i], err)
                             : run_command(commands[i], words + 1, err);
    if (!wg_explain_misplaced_word(words + asks_help, err))
        wg_error_set(err, "unknown command %s%s; see `warpglass --help`", name,
                     hint_at_command(name).text);
    return WG_EXIT_FAILED;
}

/* The command that a link of this name stands for, or NULL. */
static const struct wg_command *find_stand_in(const char *name)
{
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (!commands[i]->options->name && strcmp(commands[i]->name, name) == 0)
            return commands[i];
    return NULL;
}

int main(int count, char **words)
{
    struct wg_error err = {0};
    wg_output_outlive_failures();
    const struct wg_command *stand_in = count > 0 ? find_stand_in(basename(words[0])) : NULL;
    int status =
        stand_in ? run_command(stand_in, words + 1, &err) : dispatch(words + (count > 0), &err);
    if (err.message[0])
        wg_complain(err.message);
    return status;
}
