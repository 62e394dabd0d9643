#include "inspect/show.h"

#include "cli/ask.h"

static int show(const struct wg_arguments *arguments, struct wg_error *err)
{
    bool source = wg_argument(arguments, "--source", 0), ptx = wg_argument(arguments, "--ptx", 0),
         sass = wg_argument(arguments, "--sass", 0);
    bool all = !source && !ptx && !sass;
    struct wg_question question = {
        .wants_source = source || all, .wants_ptx = ptx || all, .wants_sass = sass || all};
    return wg_ask(arguments, question, wg_show, err);
}

static const struct wg_option options[] = {
    {"--source", NULL, "the source lines that became code; needs a build with -lineinfo", false},
    {"--ptx", NULL, "the PTX", false},
    {"--sass", NULL, "the machine code; with none of these three, all are interleaved", false},
    WG_ASK_OPTIONS,
    {0},
};

const struct wg_command wg_show_command = {
    .name = "show",
    .operands = "FILE...",
    .summary = "What did they compile to? Source, PTX and SASS together.",
    .details = "  warpglass show -k my_functor ./app\n"
               "  warpglass show --source --sass -k blur ./app\n"
               "  warpglass show --ptx --arch sm_80 kernels.o\n\n" WG_ASK_DETAILS,
    .options = options,
    .run = show,
};
