#include "inspect/show.h"

#include "cli/ask.h"

static int show(const struct wg_arguments *arguments, struct wg_error *err)
{
    if (wg_argument(arguments, "--sass", 0)) {
        wg_error_set(err, "--sass is not supported yet; --source and --ptx are");
        return WG_EXIT_FAILED;
    }
    bool source = wg_argument(arguments, "--source", 0), ptx = wg_argument(arguments, "--ptx", 0);
    struct wg_question question = {.wants_source = source || !ptx, .wants_ptx = ptx || !source};
    return wg_ask(arguments, question, wg_show, err);
}

static const struct wg_option options[] = {
    {"--source", NULL, "the source lines that became code; needs a build with -lineinfo", false},
    {"--ptx", NULL, "the PTX; with --source, or with neither, the two are interleaved", false},
    {"--sass", NULL, "the machine code (not supported yet)", false},
    WG_ASK_OPTIONS,
    {0},
};

const struct wg_command wg_show_command = {
    .name = "show",
    .operands = "FILE...",
    .summary = "What did they compile to? Source and PTX together.",
    .details = "  warpglass show --source --ptx -k my_functor ./app\n"
               "  warpglass show --ptx --arch sm_80 kernels.o\n\n" WG_ASK_DETAILS,
    .options = options,
    .run = show,
};
