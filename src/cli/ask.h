/* What the commands that read files share: their options, and asking a question of each file. */
#pragma once

#include "cli/command.h"
#include "inspect/answer.h"

/* clang-format off */
#define WG_ASK_OPTIONS                                                                       \
    {"-k", "TEXT", "only kernels whose short, full or mangled name contains TEXT", true},    \
    {"--arch", "GPU", "what this GPU would load: sm_86, 8.6, h100, \"RTX 4090\"", false},    \
    {"--json", NULL, "JSON on standard output", false},                                      \
    {"-o", "FILE", "also write the result, as .json or .txt; %p and %q{VAR} expand", true},  \
    {"-j", "N", "threads (default: all cores)", false}
/* clang-format on */

#define WG_ASK_DETAILS                                                                  \
    "FILE is an executable, .so, .o, .a, .fatbin, .cubin or .ptx. A whole short name\n" \
    "selects just its kernel.\n\n"                                                      \
    "Exit status: 0; 1 if -k matches nothing; 2 if the job could not be done.\n"

typedef enum wg_status wg_answerer(const struct wg_question *question, struct wg_error *err,
                                   struct wg_answer *answer);

/* Completes `question` for each file, and writes the answers. Gives the exit status. */
int wg_ask(const struct wg_arguments *arguments, struct wg_question question, wg_answerer *answerer,
           struct wg_error *err);
