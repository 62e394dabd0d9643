#include "inspect/grep/grep.h"

#include "base/output.h"
#include "base/progress.h"
#include "cli/ask.h"

#include <unistd.h>

static enum wg_status print_so_far(struct wg_answer *answer, struct wg_error *err)
{
    const struct wg_text *text =
        wg_output_wants_colour(STDOUT_FILENO) ? &answer->coloured : &answer->plain;
    wg_progress_pause(STDOUT_FILENO);
    enum wg_status status =
        wg_output_send(STDOUT_FILENO, (struct wg_view){text->data, text->length}, err);
    wg_progress_resume();
    if (status != WG_OK)
        wg_error_prefix(err, "cannot write the matches");
    wg_text_clear(&answer->plain);
    wg_text_clear(&answer->coloured);
    return status;
}

static int grep(const struct wg_arguments *arguments, struct wg_error *err)
{
    struct wg_pattern_options reading = {
        .ignores_case = wg_argument(arguments, "-i", 0),
        .is_literal = wg_argument(arguments, "-F", 0),
        .is_whole_word = wg_argument(arguments, "-w", 0),
    };
    struct wg_pattern *pattern;
    if (wg_pattern_create(arguments->operands[0], reading, err, &pattern) != WG_OK)
        return WG_EXIT_FAILED;

    bool is_only_text = !wg_argument(arguments, "--json", 0) && !wg_argument(arguments, "-o", 0);
    struct wg_grep context = {
        .pattern = pattern,
        .only_counts = wg_argument(arguments, "-c", 0),
        .drain = is_only_text ? print_so_far : NULL,
    };
    bool ptx = wg_argument(arguments, "--ptx", 0), sass = wg_argument(arguments, "--sass", 0);
    struct wg_question question = {
        .wants_ptx = ptx || !sass, .wants_sass = sass || !ptx, .context = &context};
    int status =
        wg_inquire(arguments, question, (struct wg_inquiry){wg_grep, .first_file = 1}, err);
    wg_pattern_destroy(pattern);
    return status;
}

static const struct wg_option options[] = {
    {"--sass", NULL, "search the machine code", false},
    {"--ptx", NULL, "search the PTX; with neither, both are searched", false},
    {"-c", NULL, "for each kernel, only the count and the source lines", false},
    {"-i", NULL, "ignore case", false},
    {"-w", NULL, "match whole words only: LD, but not LDG", false},
    {"-F", NULL, "PATTERN is plain text", false},
    WG_SOURCE_MAP_OPTION,
    WG_ASK_OPTIONS,
    {0},
};

const struct wg_command wg_grep_command = {
    .name = "grep",
    .operands = "PATTERN FILE...",
    .summary = "Which kernels use this instruction, and at which lines?",
    .details =
        "  warpglass grep -c HMMA --arch a100 libcublas.so\n"
        "  warpglass grep -w 'DADD|DMUL|DFMA' ./app\n"
        "  warpglass grep --ptx 'atom.*f64' -k histogram ./app\n\n"
        "PATTERN is a regular expression in Perl's syntax. It is tried on each instruction,\n"
        "as cuobjdump spells it. The status is also 1 if no instruction "
        "matches.\n\n" WG_ASK_DETAILS,
    .options = options,
    .run = grep,
};
