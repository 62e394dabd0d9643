#include "cli/reporting.h"
#include "debug/console.h"
#include "debug/dap.h"
#include "launch/executable.h"

#include <stdlib.h>

enum {
    EXIT_COMMAND_FAILED = 1
};

static int converse(const struct wg_arguments *arguments, struct wg_session *session,
                    struct wg_error *err)
{
    struct wg_executable executable;
    enum wg_status status = wg_executable_find(arguments->operands[0], err, &executable);
    wg_text_clear(&executable.path);
    if (status != WG_OK)
        return wg_exit_of_failed_start(status);
    WG_ARRAY(const char *) commands = {0};
    const char *command;
    do {
        command = wg_argument(arguments, "-ex", commands.count);
        WG_PUSH(&commands, command);
    } while (command);
    bool has_succeeded =
        wg_console_run(session, commands.items, wg_argument(arguments, "--batch", 0));
    free(commands.items);
    return has_succeeded ? WG_EXIT_DONE : EXIT_COMMAND_FAILED;
}

static enum wg_status check_mode(const struct wg_arguments *arguments, struct wg_error *err)
{
    bool has_script = wg_argument(arguments, "--batch", 0) || wg_argument(arguments, "-ex", 0);
    if (!wg_argument(arguments, "--dap", 0))
        return arguments->operand_count
                   ? WG_OK
                   : wg_fail(err, WG_USAGE, "debug needs a PROGRAM; see `warpglass debug --help`");
    return has_script ? wg_fail(err, WG_USAGE, "--dap cannot go with --batch or -ex") : WG_OK;
}

static int run(const struct wg_arguments *arguments, struct wg_error *err)
{
    struct wg_session session = {
        .request = {.arguments = arguments->operands, .selections = WG_WORDS(NULL)}};
    if (check_mode(arguments, err) != WG_OK ||
        wg_argument_settings(arguments, err, &session.request.settings) != WG_OK)
        return WG_EXIT_CANNOT_GO_ON;
    int status = WG_EXIT_CANNOT_GO_ON;
    bool is_open = wg_session_open(&session, err) == WG_OK;
    if (is_open && !wg_argument(arguments, "--dap", 0))
        status = converse(arguments, &session, err);
    else if (is_open && wg_dap_serve(&session, err) == WG_OK)
        status = WG_EXIT_DONE;
    wg_session_close(&session);
    return status;
}

static const struct wg_option options[] = {
    {"-ex", "COMMAND", "run this command first", true},
    {"--batch", NULL, "leave after the commands of -ex", false},
    {"--dap", NULL, "serve an editor by the Debug Adapter Protocol, on the standard streams",
     false},
    {"--check", "LIST", "the checks whose findings stop a kernel, as for run", false},
    {"--arch", "GPU", "the GPU that the program sees (default: one that it was built for)", false},
    {"-j", "N", "threads (default: all cores)", false},
    {"--seed", "N", "run warps, branches and blocks in another legal order", false},
    WG_SOURCE_MAP_OPTION,
    {0},
};

const struct wg_command wg_debug_command = {
    .name = "debug",
    .operands = "[--] [PROGRAM [ARG...]]",
    .summary = "Stop in a kernel and look, with gdb's commands and no GPU.",
    .details =
        "Build with `nvcc -G` to see local variables; -lineinfo gives lines, parameters, shared "
        "and\n"
        "global variables. At the prompt, `help` lists the commands.\n\n"
        "  warpglass debug ./app input.dat\n"
        "  warpglass debug --batch -ex 'break app.cu:14 if i == 3' -ex run -ex 'print sum' "
        "./app\n\n"
        "Exit status: 0; 1 if a command of --batch failed; 125 if Warpglass could not go on;\n"
        "126 if the program cannot be executed; 127 if it was not found.\n",
    .options = options,
    .runs_program = true,
    .needs_no_operand = true,
    .run = run,
};
