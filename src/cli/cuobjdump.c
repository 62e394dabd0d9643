/* The stand-in for NVIDIA's cuobjdump, with its options and exit statuses. */
#include "binary/arch.h"
#include "cli/command.h"
#include "inspect/dump.h"

#include <unistd.h>

enum {
    EXIT_FATAL = 1,
    EXIT_NO_DEVICE_CODE = 255,
};

static const char *either(const struct wg_arguments *arguments, const char *name, const char *alias)
{
    const char *value = wg_argument(arguments, name, 0);
    return value ? value : wg_argument(arguments, alias, 0);
}

static void read_functions(const struct wg_arguments *arguments, const char *option,
                           struct wg_dump *out)
{
    const char *names;
    for (size_t nth = 0; (names = wg_argument(arguments, option, nth)); nth++) {
        do {
            struct wg_view name = {names, strcspn(names, ",")};
            WG_PUSH(&out->functions, (struct wg_dump_function){.name = name});
            names += name.length;
        } while (*names++);
    }
}

static enum wg_status read_options(const struct wg_arguments *arguments, struct wg_error *err,
                                   struct wg_dump *out)
{
    if (!either(arguments, "-sass", "--dump-sass"))
        return wg_fail(err, WG_USAGE, "cuobjdump needs -sass; see `warpglass cuobjdump --help`");
    const char *name = either(arguments, "-arch", "--gpu-architecture");
    if (name) {
        struct wg_arch arch = wg_arch_parse(name, strlen(name));
        if (!arch.sm || strcmp(name, wg_arch_name(arch).text) != 0)
            return wg_fail(err, WG_USAGE, "-arch takes a name such as sm_90, not '%s'", name);
        out->sm = arch.sm;
    }
    out->wants_all = either(arguments, "-all", "--all-fatbin");
    read_functions(arguments, "-fun", out);
    read_functions(arguments, "--function", out);
    return WG_OK;
}

static void warn(const struct wg_dump *dump)
{
    struct wg_error warning;
    for (size_t i = 0; i < dump->undecoded.count; i++) {
        wg_error_set(&warning, "there is no table for sm_%u, so its instructions are all unknown",
                     dump->undecoded.items[i]);
        wg_complain(warning.message);
    }
    for (size_t i = 0; i < dump->functions.count; i++) {
        const struct wg_dump_function *function = &dump->functions.items[i];
        wg_error_set(&warning, "found no function '%.*s'", WG_VIEW_ARGS(function->name));
        if (!function->is_found)
            wg_complain(warning.message);
    }
}

static int cuobjdump(const struct wg_arguments *arguments, struct wg_error *err)
{
    struct wg_dump dump = {.descriptor = STDOUT_FILENO};
    enum wg_status status = read_options(arguments, err, &dump);
    for (size_t i = 0; i < arguments->operand_count && status == WG_OK; i++)
        status = wg_dump_file(&dump, arguments->operands[i], err);
    if (status == WG_OK)
        warn(&dump);
    wg_dump_clear(&dump);

    switch (status) {
    case WG_OK:
        return WG_EXIT_DONE;
    case WG_USAGE:
        return WG_EXIT_FAILED;
    case WG_NOT_FOUND:
        return EXIT_NO_DEVICE_CODE;
    default:
        return EXIT_FATAL;
    }
}

const struct wg_command wg_cuobjdump_command = {
    .name = "cuobjdump",
    .operands = "FILE...",
    .summary = "Machine code in the text of NVIDIA's `cuobjdump -sass`.",
    .details =
        "  warpglass cuobjdump -sass ./app\n"
        "  warpglass cuobjdump -sass -arch sm_90 -fun _Z4gemmPf libmine.so\n\n"
        "A link named cuobjdump to warpglass does the same. A word that is not in our tables\n"
        "is printed as `unknown` and its hex.\n\n"
        "Exit status: 0 done, 1 a file cannot be read, 2 bad usage, 255 no GPU code.\n",
    .options =
        (const struct wg_option[]){
            {.name = "-sass", .help = "print the machine code"},
            {.name = "-arch", .value = "sm_NN", .help = "only this architecture of a fatbin"},
            {"-fun", "NAME,...", "only these functions, by mangled name", .repeats = true},
            {.name = "-all", .help = "also relocatable fatbins, and those among the data"},
            {.name = "--dump-sass", .help = "the same as -sass"},
            {.name = "--gpu-architecture", .value = "SM", .help = "the same as -arch"},
            {"--function", "NAME,...", "the same as -fun", .repeats = true},
            {.name = "--all-fatbin", .help = "the same as -all"},
            {0},
        },
    .run = cuobjdump,
};
