#include "inspect/list.h"

#include "cli/ask.h"

static int list(const struct wg_arguments *arguments, struct wg_error *err)
{
    return wg_ask(arguments, (struct wg_question){0}, wg_list, err);
}

const struct wg_command wg_list_command = {
    .name = "list",
    .operands = "FILE...",
    .summary = "Which kernels are in here? Name, source line, GPUs and resources.",
    .details =
        "  warpglass list ./app\n"
        "  warpglass list --arch h100 -k gemm --json libmine.so\n\n"
        "sm_90 is machine code and compute_90 is PTX. Sizes are in bytes, and a range spans\n"
        "the GPUs. Source lines need a build with -lineinfo.\n\n" WG_ASK_DETAILS,
    .options = (const struct wg_option[]){WG_ASK_OPTIONS, {0}},
    .run = list,
};
