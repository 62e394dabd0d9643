#include "inspect/show.h"

#include "cli/ask.h"
#include "inspect/page/page.h"

static enum wg_status answer_file(const struct wg_question *question, struct wg_error *err,
                                  struct wg_answer *answer)
{
    return wg_show(question, answer->wants_own_format ? wg_page_add_kernel : NULL, err, answer);
}

static enum wg_status render_page(const struct wg_answer *answer, void *page, struct wg_error *err,
                                  struct wg_text *out)
{
    (void)answer;
    return wg_page_write(page, err, out);
}

static int show(const struct wg_arguments *arguments, struct wg_error *err)
{
    bool source = wg_argument(arguments, "--source", 0), ptx = wg_argument(arguments, "--ptx", 0),
         sass = wg_argument(arguments, "--sass", 0);
    bool all = !source && !ptx && !sass;
    struct wg_page page = {0};
    struct wg_question question = {.wants_source = source || all,
                                   .wants_ptx = ptx || all,
                                   .wants_sass = sass || all,
                                   .context = &page};
    struct wg_inquiry inquiry = {answer_file,
                                 .own_format = {".html", render_page, .replaces_text = true}};
    int status = wg_inquire(arguments, question, inquiry, err);
    wg_page_clear(&page);
    return status;
}

static const struct wg_option options[] = {
    {"--source", NULL, "the source lines that became code; needs a build with -lineinfo", false},
    {"--ptx", NULL, "the PTX", false},
    {"--sass", NULL, "the machine code; with none of these three, all are interleaved", false},
    WG_SOURCE_MAP_OPTION,
    WG_ASK_OPTIONS_WRITING(".html, .json or .txt"),
    {0},
};

const struct wg_command wg_show_command = {
    .name = "show",
    .operands = "FILE...",
    .summary = "What did they compile to? Source, PTX and SASS together.",
    .details = "  warpglass show -k my_functor ./app\n"
               "  warpglass show --source --sass -k blur ./app\n"
               "  warpglass show -o page.html ./app\n"
               "  warpglass show --ptx --arch sm_80 kernels.o\n\n" WG_ASK_DETAILS,
    .options = options,
    .run = show,
};
