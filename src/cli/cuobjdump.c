/* The stand-in for NVIDIA's cuobjdump, with its syntax, messages and exit statuses. */
#include "base/arena.h"
#include "base/file.h"
#include "base/spelling.h"
#include "binary/arch.h"
#include "cli/command.h"
#include "inspect/cuobjdump/dump.h"

#include <ctype.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    EXIT_FATAL = 1,
    EXIT_NO_DEVICE_CODE = 255,
    DEEPEST_OPTIONS_FILE = 16,
    LARGEST_REUSED_BUFFER = 32 << 20,
};

typedef WG_ARRAY(const char *) words;

struct request {
    struct wg_dump dump;
    words files;
    bool wants_version;
    unsigned depth; /* of options files */
    struct wg_arena arena;
};

/* It has one of a flag, a list and a reader; those with a flag take no value. */
struct option {
    const char *name, *long_name;
    bool *flag;
    wg_dump_names *list;
    enum wg_status (*read)(struct request *request, const char *value, struct wg_error *err);
};

static enum wg_status read_words(struct request *request, const char *const *next,
                                 struct wg_error *err);

static void remark(const char *level, const char *message)
{
    struct wg_text text = {0};
    wg_text_add_printable(&text, wg_view_of(message));
    fprintf(stderr, "cuobjdump %-8s: %s\n", level, wg_text_string(&text));
    wg_text_clear(&text);
}

static void split_at_commas(const char *text, wg_dump_names *out)
{
    while (*(text += strspn(text, ", "))) {
        struct wg_view name = {text, strcspn(text, ",")};
        WG_PUSH(out, name);
        text += name.length;
    }
}

/* NVIDIA's takes only sm_86, so the other names of a GPU get a hint. */
static enum wg_status refuse_arch(const char *value, struct wg_error *err)
{
    const struct wg_gpu *gpu;
    struct wg_arch_name name;
    struct wg_guess guess = {0};
    if (wg_gpu_parse(value, err, &gpu) == WG_OK) {
        name = wg_arch_name((struct wg_arch){.sm = gpu->sm});
        guess.name = name.text;
    }
    return wg_fail(err, WG_USAGE, "Value '%s' is not defined for option 'gpu-architecture'%s",
                   value, wg_guess_hint(&guess, "").text);
}

static enum wg_status read_arch(struct request *request, const char *value, struct wg_error *err)
{
    struct wg_arch arch = wg_arch_parse(value, strlen(value));
    if (!arch.sm || strcmp(value, wg_arch_name(arch).text) != 0)
        return refuse_arch(value, err);
    if (request->dump.sm && request->dump.sm != arch.sm)
        remark("warning", "incompatible redefinition for option 'gpu-architecture', the last "
                          "value of this option was used");
    request->dump.sm = arch.sm;
    return WG_OK;
}

static enum wg_status read_index(struct request *request, const char *value, struct wg_error *err)
{
    char *end;
    unsigned long index = strtoul(value, &end, 0);
    if (!isdigit((unsigned char)*value) || *end || index > UINT32_MAX)
        return wg_fail(err, WG_USAGE, "'%s': expected a number", value);
    request->dump.function_index = (unsigned)index;
    return WG_OK;
}

/* Words stand apart by white space, except between double quotes. */
static void split_into_words(struct wg_bytes text, struct wg_arena *arena, words *out)
{
    char *next = wg_arena_alloc(arena, text.size + 1, 1), *word = next;
    bool is_quoted = false;
    for (size_t i = 0; i <= text.size; i++) {
        if (i < text.size && text.data[i] == '"') {
            is_quoted = !is_quoted;
        } else if (i < text.size && (is_quoted || !isspace(text.data[i]))) {
            *next++ = (char)text.data[i];
        } else if (next > word) {
            WG_PUSH(out, word);
            word = ++next;
        }
    }
    WG_PUSH(out, NULL);
}

static enum wg_status read_options_file(struct request *request, const char *path,
                                        struct wg_error *err)
{
    if (request->depth == DEEPEST_OPTIONS_FILE)
        return wg_fail(err, WG_USAGE, "Too many options files within each other, at '%s'", path);
    struct wg_bytes text;
    enum wg_status status = wg_file_map(path, err, &text);
    if (status != WG_OK) {
        wg_error_prefix(err, "Could not open options file '%s'", path);
        return status;
    }
    words inner = {0};
    split_into_words(wg_file_text(text), &request->arena, &inner);
    wg_file_unmap(text);
    request->depth++;
    status = read_words(request, inner.items, err);
    request->depth--;
    free(inner.items);
    return status;
}

static enum wg_status read_options_files(struct request *request, const char *value,
                                         struct wg_error *err)
{
    wg_dump_names paths = {0};
    split_at_commas(value, &paths);
    enum wg_status status = WG_OK;
    for (size_t i = 0; i < paths.count && status == WG_OK; i++)
        status = read_options_file(
            request, wg_arena_strndup(&request->arena, paths.items[i].data, paths.items[i].length),
            err);
    free(paths.items);
    return status;
}

static enum wg_status find_option(struct request *request, struct wg_view name,
                                  struct wg_error *err, struct option *out)
{
    struct wg_dump *dump = &request->dump;
    const struct option options[] = {
        {"-all", "--all-fatbin", .flag = &dump->wants_all},
        {"-arch", "--gpu-architecture", .read = read_arch},
        {"-elf", "--dump-elf", .flag = &dump->prints_elf},
        {"-findex", "--function-index", .read = read_index},
        {"-fun", "--function", .list = &dump->functions},
        {"-lelf", "--list-elf", .flag = &dump->lists[WG_DUMP_CUBINS]},
        {"-lptx", "--list-ptx", .flag = &dump->lists[WG_DUMP_PTX]},
        {"-ltext", "--list-text", .flag = &dump->lists[WG_DUMP_TEXTS]},
        {"-optf", "--options-file", .read = read_options_files},
        {"-ptx", "--dump-ptx", .flag = &dump->prints_ptx},
        {"-res-usage", "--dump-resource-usage", .flag = &dump->prints_resources},
        {"-sass", "--dump-sass", .flag = &dump->prints_sass},
        {"-sort", "--sort-functions", .flag = &dump->sorts_functions},
        {"-symbols", "--dump-elf-symbols", .flag = &dump->prints_symbols},
        {"-V", "--version", .flag = &request->wants_version},
        {"-xelf", "--extract-elf", .list = &dump->extracts[WG_DUMP_CUBINS]},
        {"-xptx", "--extract-ptx", .list = &dump->extracts[WG_DUMP_PTX]},
        {"-xtext", "--extract-text", .list = &dump->extracts[WG_DUMP_TEXTS]},
    };
    struct wg_guess guess = {.typed = name};
    for (size_t i = 0; i < WG_COUNT(options); i++) {
        *out = options[i];
        if (wg_view_is(name, out->name) || wg_view_is(name, out->long_name))
            return WG_OK;
        wg_guess_consider(&guess, out->name);
        wg_guess_consider(&guess, out->long_name);
    }
    wg_guess_consider(&guess, "--help");
    return wg_fail(err, WG_USAGE, "Unknown option '%.*s'%s", (int)name.length - 1, name.data + 1,
                   wg_guess_hint(&guess, "").text);
}

/* Reads the option at **next, and leaves *next at the last word that it took. */
static enum wg_status read_option(struct request *request, const char *const **next,
                                  struct wg_error *err)
{
    struct wg_view name = {**next, strcspn(**next, "=")};
    const char *value = name.data[name.length] ? name.data + name.length + 1 : NULL;
    struct option option;
    WG_TRY(find_option(request, name, err, &option));
    if (option.flag && value)
        return wg_fail(err, WG_USAGE, "no argument expected after '%.*s'", WG_VIEW_ARGS(name));
    if (option.flag) {
        *option.flag = true;
        return WG_OK;
    }
    if (!value)
        value = *++*next;
    if (!value)
        return wg_fail(err, WG_USAGE, "argument expected after '%.*s'", WG_VIEW_ARGS(name));
    if (option.read)
        return option.read(request, value, err);
    split_at_commas(value, option.list);
    return WG_OK;
}

static enum wg_status read_words(struct request *request, const char *const *next,
                                 struct wg_error *err)
{
    for (; *next; next++) {
        if (**next == '-')
            WG_TRY(read_option(request, &next, err));
        else
            WG_PUSH(&request->files, *next);
    }
    return WG_OK;
}

/* Each image is unpacked into a new buffer. One that malloc kept costs no page faults. */
static void reuse_buffers(void)
{
    mallopt(M_MMAP_THRESHOLD, LARGEST_REUSED_BUFFER);
    mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_REUSED_BUFFER);
}

static enum wg_status serve(const struct request *request, struct wg_error *err)
{
    if (request->wants_version)
        return wg_print("cuobjdump: warpglass " WG_VERSION ", standing in for\n"
                        "Cuda compilation tools, release 13.0\n",
                        err);
    if (!request->files.count)
        return wg_fail(err, WG_USAGE, "No input file; see `warpglass cuobjdump --help`");
    reuse_buffers();
    for (size_t i = 0; i < request->files.count; i++)
        WG_TRY(wg_dump_file(&request->dump, request->files.items[i], err));
    return WG_OK;
}

static int cuobjdump(const struct wg_arguments *arguments, struct wg_error *err)
{
    struct request request = {.dump = {.descriptor = STDOUT_FILENO, .remark = remark}};
    enum wg_status status = read_words(&request, (const char *const *)arguments->operands, err);
    if (status == WG_OK)
        status = serve(&request, err);
    if (status != WG_OK)
        remark(status == WG_NOT_FOUND ? "info" : "fatal", err->message);
    err->message[0] = '\0'; /* it is said */
    wg_dump_clear(&request.dump);
    free(request.files.items);
    wg_arena_clear(&request.arena);
    if (status == WG_OK)
        return WG_EXIT_DONE;
    return status == WG_NOT_FOUND ? EXIT_NO_DEVICE_CODE : EXIT_FATAL;
}

const struct wg_command wg_cuobjdump_command = {
    .name = "cuobjdump",
    .operands = "FILE...",
    .summary = "NVIDIA's cuobjdump: its options, text and exit statuses.",
    .details =
        "  -ptx        --dump-ptx             print the PTX\n"
        "  -sass       --dump-sass            print the machine code\n"
        "  -res-usage  --dump-resource-usage  print each function's registers and memory\n"
        "  -symbols    --dump-elf-symbols     print each cubin's symbols\n"
        "  -elf        --dump-elf             print each cubin's sections\n"
        "  -lelf       --list-elf             list the cubins\n"
        "  -lptx       --list-ptx             list the PTX\n"
        "  -ltext      --list-text            list the functions\n"
        "  -xelf       --extract-elf PART,... save those whose names contain PART, or `all`\n"
        "  -xptx       --extract-ptx PART,...\n"
        "  -xtext      --extract-text PART,...\n"
        "  -arch       --gpu-architecture SM  only this architecture, such as sm_90\n"
        "  -fun        --function NAME,...    only these functions, by mangled name\n"
        "  -findex     --function-index N     only the function that is this symbol\n"
        "  -sort       --sort-functions       functions in the order of their names\n"
        "  -all        --all-fatbin           also relocatable fatbins, and those among the data\n"
        "  -optf       --options-file FILE    take more options from FILE\n"
        "  -V          --version\n\n"
        "  warpglass cuobjdump -res-usage ./app\n"
        "  warpglass cuobjdump -sass -arch sm_90 -fun _Z4gemmPf libmine.so\n\n"
        "A link named cuobjdump to warpglass does the same.\n\n"
        "Exit status: 0 done, 1 bad usage or a file that cannot be read, 255 no GPU code.\n",
    .options = (const struct wg_option[]){{0}},
    .run = cuobjdump,
};
