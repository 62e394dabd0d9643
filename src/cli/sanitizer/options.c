#include "cli/sanitizer/options.h"

#include "base/spelling.h"
#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

enum form {
    FLAG,
    NUMBER,
    CHOICE,
    TEXT,
    INCLUSION,
    EXCLUSION,
    REFUSED,
};

struct option {
    const char *name;
    enum form form;
    size_t member;       /* where it goes; NOWHERE if it makes no difference here */
    const char *choices; /* between bars; one that starts with '!' is refused */
    const char *reason;  /* for a refusal */
};

#define NOWHERE SIZE_MAX
#define IGNORED .member = NOWHERE
#define AT(name) .member = offsetof(struct wg_sanitizer_options, name)

static const char no_records[] = "for a report to keep, use `warpglass run -o FILE.json`";
static const char no_check[] = "Warpglass has no such check";
static const char no_coredump[] = "there is no GPU to dump";

static const struct option options[] = {
    {"backtrace-short", CHOICE, IGNORED, "no|yes"},
    {"binary-patching", CHOICE, IGNORED, "no|yes"},
    {"check-api-memory-access", CHOICE, IGNORED, "no|yes"},
    {"check-bulk-copy", CHOICE, IGNORED, "no|yes"},
    {"check-cache-control", REFUSED, .reason = no_check},
    {"check-device-heap", CHOICE, IGNORED, "!no|yes", "the heap is checked with all other memory"},
    {"check-exit-code", CHOICE, AT(checks_exit_code), "no|yes"},
    {"check-optix", REFUSED, .reason = no_check},
    {"check-optix-leaks", REFUSED, .reason = no_check},
    {"check-warpgroup-mma", CHOICE, IGNORED, "no|yes"},
    {"coredump-behavior", CHOICE, IGNORED, "full|exit"},
    {"coredump-name", TEXT, IGNORED},
    {"demangle", CHOICE, AT(demangling), "full|simple|no"},
    {"destroy-on-device-error", CHOICE, AT(spares_context), "context|kernel"},
    {"detect-missing-module-unload", REFUSED, .reason = no_check},
    {"error-exitcode", NUMBER, AT(error_status)},
    {"filter", .form = INCLUSION},
    {"flush-to-disk", CHOICE, IGNORED, "no|yes"},
    {"force-blocking-launches", FLAG, IGNORED},
    {"force-synchronization-limit", NUMBER, IGNORED},
    {"generate-coredump", REFUSED, .reason = no_coredump},
    {"help", FLAG, AT(wants_help)},
    {"ignore-getprocaddress-notfound", FLAG, IGNORED},
    {"injection-path", TEXT, IGNORED},
    {"injection-path32", TEXT, IGNORED},
    {"kernel-name", .form = INCLUSION},
    {"kernel-name-exclude", .form = EXCLUSION},
    {"kernel-regex", .form = INCLUSION},
    {"kernel-regex-exclude", .form = EXCLUSION},
    {"kill", FLAG, IGNORED},
    {"language", CHOICE, AT(is_fortran), "c|fortran"},
    {"launch-count", NUMBER, AT(filter.count)},
    {"launch-skip", NUMBER, AT(filter.skip)},
    {"launch-timeout", NUMBER, IGNORED},
    {"leak-check", CHOICE, AT(checks_leaks), "no|full"},
    {"log-file", TEXT, AT(log_file)},
    {"max-connections", NUMBER, IGNORED},
    {"missing-barrier-init-is-fatal", CHOICE, IGNORED, "no|yes"},
    {"mode", CHOICE, IGNORED, "launch-and-attach|!launch|!attach", "Warpglass cannot attach"},
    {"num-callers-device", NUMBER, AT(device_frames)},
    {"num-callers-host", NUMBER, AT(host_frames)},
    {"num-cuda-barriers", NUMBER, IGNORED},
    {"nvtx", CHOICE, AT(reads_nvtx), "no|yes"},
    {"padding", NUMBER, IGNORED},
    {"port", NUMBER, IGNORED},
    {"prefix", TEXT, AT(prefix)},
    {"preload-library", TEXT, AT(preloads)},
    {"print-level", CHOICE, IGNORED, "info|warn|error|!fatal", "every report is an error"},
    {"print-limit", NUMBER, AT(print_limit)},
    {"print-session-details", FLAG, IGNORED},
    {"quiet", FLAG, AT(is_quiet)},
    {"racecheck-continue-on-deadlock", CHOICE, IGNORED, "no|yes"},
    {"racecheck-deadlock-timeout", NUMBER, IGNORED},
    {"racecheck-detect-level", CHOICE, IGNORED, "info|warn|error"},
    {"racecheck-memcpy-async", CHOICE, IGNORED, "!no|yes", "these copies are always checked"},
    {"racecheck-num-workers", NUMBER, IGNORED},
    {"racecheck-report", CHOICE, IGNORED, "analysis|hazard|all"},
    {"racecheck-trace-sync", CHOICE, IGNORED, "no|!yes", "Warpglass keeps no such trace"},
    {"read", REFUSED, .reason = no_records},
    {"report-api-errors", CHOICE, AT(api_errors), "no|explicit|all"},
    {"require-cuda-init", CHOICE, AT(requires_cuda), "no|yes"},
    {"save", REFUSED, .reason = no_records},
    {"save-session-details", FLAG, IGNORED},
    {"show-backtrace", CHOICE, AT(backtraces), "no|host|device|yes"},
    {"strip-paths", CHOICE, AT(strips_paths), "no|yes"},
    {"support-32bit", FLAG, IGNORED},
    {"suppressions", REFUSED, .reason = "`warpglass run --suppress` has a format of its own"},
    {"target-processes", CHOICE, AT(spares_children), "all|application-only"},
    {"target-processes-filter", REFUSED, .reason = "use --target-processes or --kernel-name"},
    {"tool", CHOICE, AT(tool), "memcheck|racecheck|initcheck|synccheck"},
    {"track-stream-ordered-races", CHOICE, IGNORED, "no|all|use-before-alloc|use-after-free"},
    {"track-unused-memory", REFUSED, .reason = no_check},
    {"unused-memory-threshold", NUMBER, IGNORED},
    {"version", FLAG, AT(wants_version)},
    {"xml", REFUSED, .reason = no_records},
};

static const char *const short_options[][2] = {
    {"-c", "launch-count"}, {"-h", "help"},    {"-q", "quiet"},
    {"-s", "launch-skip"},  {"-v", "version"},
};

static struct wg_hint hint_at_option(const char *word)
{
    struct wg_guess guess = {.typed = {word, strcspn(word, "=")}};
    for (size_t i = 0; i < WG_COUNT(options); i++)
        wg_guess_consider(&guess, options[i].name);
    return wg_guess_hint(&guess, "--");
}

/* As with NVIDIA's, the start of a name will do if no other has it. */
static enum wg_status find_option(struct wg_view name, const char *word, struct wg_error *err,
                                  const struct option **out)
{
    size_t count = 0;
    for (const struct option *option = options; option < options + WG_COUNT(options); option++) {
        if (!name.length || strncmp(option->name, name.data, name.length) != 0)
            continue;
        *out = option;
        if (!option->name[name.length])
            return WG_OK;
        count++;
    }
    if (count > 1)
        return wg_fail(err, WG_USAGE, "option '%s' is ambiguous", word);
    if (!count)
        return wg_fail(err, WG_USAGE, "unrecognised option '%s'%s", word,
                       hint_at_option(word).text);
    return WG_OK;
}

/* `attached` gets the value of --name=VALUE or -nVALUE, or NULL. */
static struct wg_view split_word(const char *word, const char **attached)
{
    if (word[1] == '-') {
        struct wg_view name = {word + 2, strcspn(word + 2, "=")};
        *attached = name.data[name.length] ? name.data + name.length + 1 : NULL;
        return name;
    }
    *attached = word[2] ? word + 2 : NULL;
    for (size_t i = 0; i < WG_COUNT(short_options); i++)
        if (wg_starts_with(word, short_options[i][0]))
            return wg_view_of(short_options[i][1]);
    return (struct wg_view){0};
}

static enum wg_status read_choice(const struct option *option, const char *value,
                                  struct wg_error *err, unsigned *out)
{
    const char *choice = option->choices;
    for (*out = 0;; ++*out, choice++) {
        bool is_refused = *choice == '!';
        struct wg_view name = {choice + is_refused, strcspn(choice + is_refused, "|")};
        if (wg_view_is(name, value) && is_refused)
            return wg_fail(err, WG_UNSUPPORTED, "--%s %s is not supported: %s", option->name, value,
                           option->reason);
        if (wg_view_is(name, value))
            return WG_OK;
        choice = name.data + name.length;
        if (!*choice)
            return wg_fail(err, WG_USAGE, "the argument for option '--%s' is invalid",
                           option->name);
    }
}

static enum wg_status read_number(const struct option *option, const char *value,
                                  struct wg_error *err, unsigned *out)
{
    char *end;
    unsigned long long number = strtoull(value, &end, 10);
    if (!isdigit((unsigned char)*value) || *end || number > UINT_MAX)
        return wg_fail(err, WG_USAGE, "the argument ('%s') for option '--%s' is invalid", value,
                       option->name);
    *out = (unsigned)number;
    return WG_OK;
}

static enum wg_status take_value(const struct option *option, const char *value,
                                 struct wg_error *err, struct wg_sanitizer_options *out)
{
    unsigned number = 1;
    if (option->form == INCLUSION || option->form == EXCLUSION)
        return wg_launch_filter_add(&out->filter, value, option->form == EXCLUSION, err);
    if (option->form == NUMBER)
        WG_TRY(read_number(option, value, err, &number));
    if (option->form == CHOICE)
        WG_TRY(read_choice(option, value, err, &number));
    if (option->member == NOWHERE)
        return WG_OK;
    if (option->form == TEXT)
        memcpy((char *)out + option->member, &value, sizeof value);
    else
        memcpy((char *)out + option->member, &number, sizeof number);
    return WG_OK;
}

/* Reads the option at **words, and leaves *words at the last word that it took. */
static enum wg_status read_option(char *const **words, struct wg_error *err,
                                  struct wg_sanitizer_options *out)
{
    const char *value;
    const struct option *option = NULL;
    WG_TRY(find_option(split_word(**words, &value), **words, err, &option));
    if (option->form == REFUSED)
        return wg_fail(err, WG_UNSUPPORTED, "--%s is not supported: %s", option->name,
                       option->reason);
    if (option->form == FLAG && value)
        return wg_fail(err, WG_USAGE, "option '--%s' does not take any arguments", option->name);
    /* Older versions had `--force-blocking-launches yes`. */
    const char *next = (*words)[1];
    if (option->form == FLAG && option->member == NOWHERE && next &&
        (strcmp(next, "yes") == 0 || strcmp(next, "no") == 0))
        ++*words;
    if (option->form != FLAG && !value && !(value = *++*words))
        return wg_fail(err, WG_USAGE, "the required argument for option '--%s' is missing",
                       option->name);
    return take_value(option, value, err, out);
}

enum wg_status wg_sanitizer_options_read(char *const *words, struct wg_error *err,
                                         struct wg_sanitizer_options *out)
{
    *out = (struct wg_sanitizer_options){
        .backtraces = WG_BACKTRACE_HOST | WG_BACKTRACE_DEVICE,
        .checks_exit_code = 1,
        .requires_cuda = 1,
        .reads_nvtx = 1,
        .strips_paths = 1,
        .api_errors = 1,
        .print_limit = 100,
        .prefix = "=========",
    };
    for (; *words && (*words)[0] == '-' && (*words)[1]; words++) {
        if (strcmp(*words, "--") == 0) {
            words++;
            break;
        }
        WG_TRY(read_option(&words, err, out));
    }
    out->program = words;
    return WG_OK;
}
