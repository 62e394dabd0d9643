#include "inspect/list/list.h"

#include "base/spelling.h"
#include "cli/ask.h"

#define ORDERS "name, registers, shared, stack, spills, size or occupancy"

static enum wg_status read_order(const char *key, struct wg_error *err, enum wg_list_order *out)
{
    static const char *const keys[WG_ORDER_COUNT] = {
        [WG_BY_NAME] = "name",           [WG_BY_REGISTERS] = "registers", [WG_BY_SHARED] = "shared",
        [WG_BY_STACK] = "stack",         [WG_BY_SPILLS] = "spills",       [WG_BY_SIZE] = "size",
        [WG_BY_OCCUPANCY] = "occupancy",
    };
    for (*out = WG_BY_NAME; *out < WG_ORDER_COUNT; ++*out)
        if (strcmp(key, keys[*out]) == 0)
            return WG_OK;
    return wg_fail(err, WG_USAGE, "--sort takes " ORDERS ", not '%s'%s", key,
                   wg_hint_among(wg_view_of(key), ORDERS, "").text);
}

static enum wg_status read_options(const struct wg_arguments *arguments, struct wg_error *err,
                                   struct wg_list *out)
{
    out->shows_totals = wg_argument(arguments, "--totals", 0);
    const char *order = wg_argument(arguments, "--sort", 0);
    if (order)
        WG_TRY(read_order(order, err, &out->order));
    WG_TRY(wg_argument_number(arguments, "--block", 1, WG_GPU_THREADS_PER_BLOCK, err,
                              &out->block_size));
    return wg_argument_number(arguments, "--dynamic-shared", 0, INT32_MAX, err,
                              &out->dynamic_shared);
}

static int list(const struct wg_arguments *arguments, struct wg_error *err)
{
    struct wg_list list = {0};
    if (read_options(arguments, err, &list) != WG_OK)
        return WG_EXIT_FAILED;
    struct wg_inquiry inquiry = {.answer = wg_list_gather, .conclude = wg_list_conclude};
    int status = wg_inquire(arguments, (struct wg_question){.context = &list}, inquiry, err);
    wg_list_clear(&list);
    return status;
}

static const struct wg_option options[] = {
    {"--sort", "KEY", "worst first, by " ORDERS, false},
    {"--totals", NULL, "add up the sizes of each kernel and of each architecture", false},
    {"--block", "N", "occupancy with N threads in a block (default: the best size)", false},
    {"--dynamic-shared", "BYTES", "occupancy with this much more shared memory in a block", false},
    WG_SOURCE_MAP_OPTION,
    WG_ASK_OPTIONS,
    {0},
};

const struct wg_command wg_list_command = {
    .name = "list",
    .operands = "FILE...",
    .summary = "Which kernels are in here? Name, source line, GPUs, resources and occupancy.",
    .details =
        "  warpglass list ./app\n"
        "  warpglass list --sort occupancy --block 256 --arch h100 *.o\n"
        "  warpglass list --sort size --totals libmine.so\n\n"
        "sm_90 is machine code and compute_90 is PTX. Sizes are in bytes, and a range spans\n"
        "the GPUs. OCCUPANCY is theoretical, with blocks of BLOCK threads, and LIMIT is what\n"
        "keeps it from 100%. Source lines need a build with -lineinfo.\n\n" WG_ASK_DETAILS,
    .options = options,
    .run = list,
};
