/*
 * The frame of a command. A command is a table of options and a function; main parses the command
 * line by that table, and writes the command's --help from it.
 */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "program/gpu.h"

enum wg_exit {
    WG_EXIT_DONE = 0,
    WG_EXIT_NO_MATCH = 1,
    WG_EXIT_FAILED = 2, /* a command that reads files could not do the job */
};

/* As in a shell, for a status of wg_run_program. */
static inline int wg_exit_of_failed_start(enum wg_status status)
{
    if (status == WG_NOT_FOUND)
        return 127;
    return status == WG_MALFORMED ? 126 : WG_EXIT_CANNOT_GO_ON;
}

struct wg_option {
    const char *name;  /* "-k" or "--arch" */
    const char *value; /* what it takes, as the help calls it; NULL if it takes nothing */
    const char *help;
    bool repeats; /* otherwise a second, different value is an error */
};

/* main acts on this one itself. */
/* clang-format off */
#define WG_SOURCE_MAP_OPTION \
    {"--source-map", "OLD=NEW", "sources that were under OLD at the build are under NEW", true}
/* clang-format on */

struct wg_arguments {
    const struct wg_command *command;
    WG_ARRAY(struct wg_given_option) given;
    char **operands; /* ends with NULL */
    size_t operand_count;
};

struct wg_command {
    const char *name;
    const char *operands; /* for the usage line: "FILE..." */
    const char *summary;  /* one line, for the list of commands */
    const char *details;  /* what --help adds after the options: examples, exit statuses */
    /* Ends with one that has no name. If that is the first, every word is an operand. */
    const struct wg_option *options;
    /* Options end at the first operand, and a usage error is WG_EXIT_CANNOT_GO_ON. */
    bool runs_program;
    bool needs_no_operand;
    /* Gives the exit status. If it leaves a message in `err`, main prints that. */
    int (*run)(const struct wg_arguments *arguments, struct wg_error *err);
};

extern const struct wg_command wg_list_command, wg_show_command, wg_grep_command, wg_lint_command,
    wg_diff_command, wg_explain_command, wg_extract_command, wg_run_command, wg_debug_command,
    wg_profile_command, wg_report_command, wg_cuobjdump_command;

extern const struct wg_command wg_compute_sanitizer_command, wg_cuda_memcheck_command;

/* Fills `out`, which wg_arguments_clear releases even after a failure. `words` ends with NULL. */
enum wg_status wg_arguments_parse(const struct wg_command *command, char **words,
                                  struct wg_error *err, struct wg_arguments *out);
void wg_arguments_clear(struct wg_arguments *arguments);

/* What an option was given the `nth` time, from 0: "" if it takes nothing, NULL if it was not. */
const char *wg_argument(const struct wg_arguments *arguments, const char *option, size_t nth);

/* These three leave `out` alone if the option was not given. */
enum wg_status wg_argument_number(const struct wg_arguments *arguments, const char *option,
                                  unsigned least, unsigned most, struct wg_error *err,
                                  unsigned *out);
enum wg_status wg_argument_threads(const struct wg_arguments *arguments, struct wg_error *err,
                                   unsigned *out);
enum wg_status wg_argument_gpu(const struct wg_arguments *arguments, struct wg_error *err,
                               const struct wg_gpu **out);

/* The first word is no command: says what to type instead, if that is plain. */
bool wg_explain_misplaced_word(char **words, struct wg_error *err);

/* Writes to standard output. From then on a closed pipe is an error, not a signal. */
enum wg_status wg_print(const char *text, struct wg_error *err);

/* Writes "warpglass: MESSAGE" to standard error, as one line. */
void wg_complain(const char *message);
