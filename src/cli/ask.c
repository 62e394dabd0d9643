#include "cli/ask.h"

#include "report/source_age.h"

#include <stdlib.h>

struct job {
    const struct wg_arguments *arguments;
    struct wg_inquiry inquiry;
    struct wg_delivery delivery;
    struct wg_answer answer;
    size_t answered, failed; /* files */
    struct wg_hint hint;     /* for a -k that selects nothing */
};

static bool is_selected(const struct job *job, const struct wg_program *program,
                        const struct wg_kernel *kernel)
{
    size_t count = 0;
    for (const char *text; (text = wg_argument(job->arguments, "-k", count)); count++)
        if (wg_kernel_matches(program, kernel, text))
            return true;
    return count == 0;
}

static struct wg_hint hint_at_kernel(const wg_kernels *kernels, const char *typed)
{
    struct wg_guess guess = {.typed = wg_view_of(typed)};
    for (size_t i = 0; i < kernels->count; i++)
        wg_guess_consider(&guess, kernels->items[i]->short_name);
    return wg_guess_hint(&guess, "");
}

static enum wg_status ask_of_file(struct job *job, struct wg_question question,
                                  struct wg_error *err)
{
    struct wg_program *program;
    WG_TRY(wg_program_open(question.path, question.threads, err, &program));
    wg_source_note_program(program, question.path);
    question.program = program;
    question.kernels.items = NULL;
    const wg_kernels *kernels = wg_program_kernels(program);
    for (size_t i = 0; i < kernels->count; i++)
        if (is_selected(job, program, kernels->items[i]))
            WG_PUSH(&question.kernels, kernels->items[i]);
    if (!question.kernels.count && !job->hint.text[0])
        job->hint = hint_at_kernel(kernels, wg_argument(job->arguments, "-k", 0));

    enum wg_status status =
        question.kernels.count ? job->inquiry.answer(&question, err, &job->answer) : WG_OK;
    job->answered += question.kernels.count && status == WG_OK;
    free(question.kernels.items);
    wg_program_close(program);
    return status;
}

int wg_ask_found_no_kernel(const struct wg_arguments *arguments, struct wg_error *err)
{
    wg_error_set(err, "no kernel's name contains '%s'%s", wg_argument(arguments, "-k", 0),
                 wg_argument(arguments, "-k", 1) ? " or the rest" : "");
    return WG_EXIT_NO_MATCH;
}

static int run_job(struct job *job, struct wg_question question, struct wg_error *err)
{
    const struct wg_arguments *arguments = job->arguments;
    if (arguments->operand_count <= job->inquiry.first_file) {
        const char *name = arguments->command->name;
        wg_error_set(err, "%s needs a file; see `warpglass %s --help`", name, name);
        return WG_EXIT_FAILED;
    }
    if (wg_argument_gpu(arguments, err, &question.gpu) != WG_OK ||
        wg_argument_threads(arguments, err, &question.threads) != WG_OK ||
        wg_delivery_plan(&job->delivery, arguments, err, &job->answer) != WG_OK)
        return WG_EXIT_FAILED;

    size_t file_count = arguments->operand_count - job->inquiry.first_file;
    question.is_one_of_many = file_count > 1;
    for (size_t i = job->inquiry.first_file; i < arguments->operand_count; i++) {
        struct wg_error cause;
        question.path = arguments->operands[i];
        if (ask_of_file(job, question, &cause) != WG_OK) {
            wg_complain(cause.message);
            job->failed++;
        }
    }
    question.path = NULL;
    if (job->failed == file_count ||
        (job->inquiry.conclude && job->inquiry.conclude(&question, err, &job->answer) != WG_OK) ||
        wg_delivery_send(&job->delivery, &job->answer, err) != WG_OK || job->failed)
        return WG_EXIT_FAILED;

    if (job->answered)
        return job->answer.is_negative ? WG_EXIT_NO_MATCH : WG_EXIT_DONE;
    struct wg_error cause;
    int status = wg_ask_found_no_kernel(arguments, &cause);
    wg_error_set(err, "%s%s", cause.message, job->hint.text);
    return status;
}

int wg_inquire(const struct wg_arguments *arguments, struct wg_question question,
               struct wg_inquiry inquiry, struct wg_error *err)
{
    struct job job = {
        .arguments = arguments,
        .inquiry = inquiry,
        .delivery = {.own_format = inquiry.own_format, .context = question.context},
    };
    int status = run_job(&job, question, err);
    wg_delivery_clear(&job.delivery);
    wg_answer_clear(&job.answer);
    return status;
}
