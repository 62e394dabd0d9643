#include "cli/command.h"

#include "base/spelling.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    MOST_THREADS = 1024
};

struct wg_given_option {
    const struct wg_option *option;
    const char *value;
};

static const struct wg_option help_options[] = {{.name = "--help"}, {.name = "-h"}, {0}};

/* Such as -json, which is not meant as -j with the value "son". */
static bool lacks_a_dash(const struct wg_option *options, const char *word)
{
    for (const struct wg_option *option = options; option->name; option++)
        if (strcmp(option->name + 1, word) == 0)
            return true;
    return false;
}

/* Whether the word is what other tools, or our other commands, call that option. */
static bool is_other_name(struct wg_view word, const char *option)
{
    static const char *const names[][2] = {
        {"--output", "-o"}, {"--log-file", "-o"},    {"--json", "-o"},      {"--html", "-o"},
        {"--sarif", "-o"},  {"--kernel", "-k"},      {"--function", "-k"},  {"--kernel-name", "-k"},
        {"--jobs", "-j"},   {"--threads", "-j"},     {"--tool", "--check"}, {"--gpu", "--arch"},
        {"--count", "-c"},  {"--ignore-case", "-i"},
    };
    for (size_t i = 0; i < WG_COUNT(names); i++)
        if (wg_view_is(word, names[i][0]) && strcmp(option, names[i][1]) == 0)
            return true;
    return false;
}

static struct wg_hint hint_at_option(const struct wg_option *options, const char *word)
{
    struct wg_guess guess = {.typed = {word, strcspn(word, "=")}};
    for (const struct wg_option *option = options; option->name; option++) {
        if (is_other_name(guess.typed, option->name))
            return wg_guess_hint(&(struct wg_guess){.name = option->name}, "");
        wg_guess_consider(&guess, option->name);
    }
    wg_guess_consider(&guess, help_options->name);
    return wg_guess_hint(&guess, "");
}

/* The option that `word` names. `attached` gets the value of --name=VALUE or -nVALUE, or NULL. */
static const struct wg_option *find_option(const struct wg_option *options, const char *word,
                                           const char **attached)
{
    for (const struct wg_option *option = options; option->name; option++) {
        if (!wg_starts_with(word, option->name))
            continue;
        const char *rest = word + strlen(option->name);
        bool is_short = option->name[1] != '-';
        if (*rest == '\0' || *rest == '=' || (is_short && option->value)) {
            *attached = *rest ? rest + (*rest == '=') : NULL;
            return option;
        }
    }
    return NULL;
}

/* Reads the option at **words, and leaves *words at the last word that it took. */
static enum wg_status parse_option(char ***words, struct wg_error *err, struct wg_arguments *out)
{
    const char *word = **words, *value = NULL;
    const struct wg_option *options = out->command->options;
    const struct wg_option *option = find_option(options, word, &value);
    if (!option && find_option(help_options, word, &value))
        option = help_options;
    if (!option || lacks_a_dash(options, word))
        return wg_fail(err, WG_USAGE, "unknown option %s%s", word,
                       hint_at_option(options, word).text);
    if (!option->value && value)
        return wg_fail(err, WG_USAGE, "%s takes no value", option->name);
    if (!value)
        value = option->value ? *++*words : "";
    if (!value)
        return wg_fail(err, WG_USAGE, "%s needs a value: %s", option->name, option->value);

    const char *earlier = wg_argument(out, option->name, 0);
    if (earlier && !option->repeats && strcmp(earlier, value) != 0)
        return wg_fail(err, WG_USAGE, "%s is given twice", option->name);
    WG_PUSH(&out->given, (struct wg_given_option){option, value});
    return WG_OK;
}

/* A command with an empty table has another tool's syntax, and reads the words itself. */
static void pass_on(char **words, struct wg_arguments *out)
{
    bool asks_help = !*words;
    for (const char *value; *words; words++) {
        bool may_be_programs = out->command->runs_program && out->operand_count;
        asks_help |= !may_be_programs && find_option(help_options, *words, &value);
        out->operands[out->operand_count++] = *words;
    }
    if (asks_help)
        WG_PUSH(&out->given, (struct wg_given_option){help_options, ""});
}

static const char *first_operand(const struct wg_command *command)
{
    if (wg_starts_with(command->operands, "OPCODE"))
        return "an opcode";
    if (wg_starts_with(command->operands, "PATTERN"))
        return "a pattern and a file";
    return command->runs_program ? "a program" : "a file";
}

enum wg_status wg_arguments_parse(const struct wg_command *command, char **words,
                                  struct wg_error *err, struct wg_arguments *out)
{
    size_t count = 0;
    while (words[count])
        count++;
    *out = (struct wg_arguments){.command = command};
    out->operands = wg_alloc(count + 1, sizeof *out->operands);

    if (!command->options->name) {
        pass_on(words, out);
        return WG_OK;
    }
    for (bool only_operands = false; *words; words++) {
        if (only_operands || (*words)[0] != '-' || (*words)[1] == '\0') {
            out->operands[out->operand_count++] = *words;
            only_operands |= command->runs_program;
        } else if (strcmp(*words, "--") == 0) {
            only_operands = true;
        } else {
            WG_TRY(parse_option(&words, err, out));
        }
    }
    if (!out->operand_count && !command->needs_no_operand && !wg_argument(out, "--help", 0))
        return wg_fail(err, WG_USAGE, "%s needs %s", command->name, first_operand(command));
    return WG_OK;
}

void wg_arguments_clear(struct wg_arguments *arguments)
{
    free(arguments->given.items);
    free(arguments->operands);
    *arguments = (struct wg_arguments){0};
}

const char *wg_argument(const struct wg_arguments *arguments, const char *option, size_t nth)
{
    for (size_t i = 0; i < arguments->given.count; i++) {
        const struct wg_given_option *given = &arguments->given.items[i];
        if (strcmp(given->option->name, option) == 0 && nth-- == 0)
            return given->value;
    }
    return NULL;
}

enum wg_status wg_argument_number(const struct wg_arguments *arguments, const char *option,
                                  unsigned least, unsigned most, struct wg_error *err,
                                  unsigned *out)
{
    const char *text = wg_argument(arguments, option, 0);
    if (!text)
        return WG_OK;
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || number < least || number > most)
        return wg_fail(err, WG_USAGE, "%s takes a number from %u to %u, not '%s'", option, least,
                       most, text);
    *out = (unsigned)number;
    return WG_OK;
}

enum wg_status wg_argument_threads(const struct wg_arguments *arguments, struct wg_error *err,
                                   unsigned *out)
{
    return wg_argument_number(arguments, "-j", 1, MOST_THREADS, err, out);
}

enum wg_status wg_argument_gpu(const struct wg_arguments *arguments, struct wg_error *err,
                               const struct wg_gpu **out)
{
    const char *text = wg_argument(arguments, "--arch", 0);
    return text ? wg_gpu_parse(text, err, out) : WG_OK;
}
