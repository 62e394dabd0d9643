/* What the commands that read files share: their options, and asking a question of each file. */
#pragma once

#include "base/spelling.h"
#include "cli/delivery.h"

/* clang-format off */
#define WG_ASK_OPTIONS_WRITING(endings)                                                    \
    {"-k", "TEXT", "only kernels whose short, full or mangled name contains TEXT", true},  \
    {"--arch", "GPU", "what this GPU would load: sm_86, 8.6, h100, \"RTX 4090\"", false},  \
    {"--json", NULL, "JSON on standard output", false},                                    \
    {"-o", "FILE", "also write the result, as " endings "; %p and %q{VAR} expand", true},  \
    {"-j", "N", "threads (default: all cores)", false}
/* clang-format on */

#define WG_ASK_OPTIONS WG_ASK_OPTIONS_WRITING(".json or .txt")

#define WG_ASK_DETAILS                                                                  \
    "FILE is an executable, .so, .o, .a, .fatbin, .cubin or .ptx. A whole short name\n" \
    "selects just its kernel.\n\n"                                                      \
    "Exit status: 0; 1 if -k matches nothing; 2 if the job could not be done.\n"

typedef enum wg_status wg_answerer(const struct wg_question *question, struct wg_error *err,
                                   struct wg_answer *answer);

/* How a command answers. Only `answer` is required. */
struct wg_inquiry {
    wg_answerer *answer; /* for each file in which kernels were selected */
    /* After the last file, when all are closed: its question has no path, program or kernels. */
    wg_answerer *conclude;
    struct wg_format own_format; /* for -o; its context is the question's */
    size_t first_file;           /* among the operands; those before it are the command's own */
};

/* Completes `question` for each file, and writes the answer. Gives the exit status. */
int wg_inquire(const struct wg_arguments *arguments, struct wg_question question,
               struct wg_inquiry inquiry, struct wg_error *err);

/* Says that -k selected nothing, and gives the exit status. */
int wg_ask_found_no_kernel(const struct wg_arguments *arguments, struct wg_error *err);
