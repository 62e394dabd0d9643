#include "inspect/dump.h"

#include "base/output.h"
#include "binary/container.h"
#include "binary/cubin.h"
#include "binary/fatbin.h"
#include "binary/gpu_code.h"
#include "inspect/dump_code.h"

#include <stdlib.h>
#include <unistd.h>

#define CODE_PREFIX ".text."

enum {
    ENOUGH_TO_WRITE = 64 << 10,
    FIRST_ABI_WITH_TARGET = 8,
};

static enum wg_status flush(struct wg_dump *dump, struct wg_error *err)
{
    struct wg_view text = {dump->pending.data, dump->pending.length};
    dump->pending.length = 0;
    enum wg_status status = wg_output_send(dump->descriptor, text, err);
    if (status != WG_OK)
        wg_error_prefix(err, "cannot write the listing");
    return status;
}

static void add_line(struct wg_text *out, const char *start, struct wg_view text)
{
    wg_text_add(out, start);
    wg_text_add_printable(out, text);
    wg_text_add(out, "\n");
}

/* NULL if the section is not code. */
static const char *function_of(const struct wg_section *section)
{
    return wg_starts_with(section->name, CODE_PREFIX) ? section->name + strlen(CODE_PREFIX) : NULL;
}

static bool wants_function(struct wg_dump *dump, const char *name)
{
    bool is_wanted = !dump->functions.count;
    for (size_t i = 0; i < dump->functions.count; i++)
        if (wg_view_is(dump->functions.items[i].name, name))
            is_wanted = dump->functions.items[i].is_found = true;
    return is_wanted;
}

static void add_header_flags(struct wg_text *out, const struct wg_cubin *cubin)
{
    uint32_t flags = cubin->elf.abi_version < FIRST_ABI_WITH_TARGET ? cubin->elf.flags : 0;
    bool is_specific = cubin->arch.suffix == 'a';
    const struct {
        bool is_set;
        const char *name;
    } names[] = {
        {flags & 0x100, "TEXMODE_UNIFIED"},
        {flags & 0x200, "TEXMODE_INDEPENDENT"},
        {flags & 0x400, "64BIT_ADDRESS"},
        {is_specific, "ACCELERATORS"},
        {flags & 0x800 && !is_specific, "SW_1729687"},
        {flags & 0x1000, "SW_1729687_v2"},
    };
    wg_text_add(out, "\t.headerflags\t@\"");
    for (size_t i = 0; i < WG_COUNT(names); i++)
        if (names[i].is_set)
            wg_text_printf(out, "EF_CUDA_%s ", names[i].name);
    wg_text_printf(out, "EF_CUDA_SM%u EF_CUDA_VIRTUAL_SM(EF_CUDA_SM%u)\"\n", cubin->arch.sm,
                   cubin->virtual_sm);
}

static enum wg_status dump_function(struct wg_dump *dump, const struct wg_cubin *cubin,
                                    const struct wg_section *section, struct wg_dump_code *code,
                                    struct wg_error *err)
{
    add_line(&dump->pending, "\t\tFunction : ", wg_view_of(function_of(section)));
    add_header_flags(&dump->pending, cubin);
    struct wg_sass_walk walk = {.sm = cubin->arch.sm, .code = section->bytes};
    while (wg_dump_code_next(code, &walk, &dump->pending))
        if (dump->pending.length >= ENOUGH_TO_WRITE)
            WG_TRY(flush(dump, err));
    wg_text_add(&dump->pending, "\t\t..........\n\n\n");
    return WG_OK;
}

static void note_if_undecoded(struct wg_dump *dump, unsigned sm)
{
    for (size_t i = 0; i < dump->undecoded.count; i++)
        if (dump->undecoded.items[i] == sm)
            return;
    if (!wg_sass_decoder(sm))
        WG_PUSH(&dump->undecoded, sm);
}

static bool wants_section(struct wg_dump *dump, const struct wg_section *section)
{
    return function_of(section) && wants_function(dump, function_of(section));
}

static enum wg_status dump_functions(struct wg_dump *dump, const struct wg_cubin *cubin,
                                     struct wg_error *err)
{
    const struct wg_section *sections = cubin->elf.sections;
    size_t count = cubin->elf.section_count, first = 0;
    while (first < count && !wants_section(dump, &sections[first]))
        first++;
    if (first == count)
        return WG_OK;
    note_if_undecoded(dump, cubin->arch.sm);

    struct wg_dump_code code = {0};
    for (size_t i = 0; i < count; i++) {
        struct wg_sass_walk walk = {.sm = cubin->arch.sm, .code = sections[i].bytes};
        if (function_of(&sections[i]))
            wg_dump_code_measure(&code, walk, wants_section(dump, &sections[i]));
    }
    enum wg_status status = WG_OK;
    for (size_t i = first; i < count && status == WG_OK; i++)
        if (wants_section(dump, &sections[i]))
            status = dump_function(dump, cubin, &sections[i], &code, err);
    wg_text_clear(&code.texts);
    return status;
}

static enum wg_status dump_cubin(struct wg_dump *dump, const struct wg_cubin *cubin,
                                 struct wg_error *err)
{
    struct wg_arch_name name =
        wg_arch_name((struct wg_arch){cubin->arch.sm, cubin->arch.suffix == 'a' ? 'a' : '\0'});
    wg_text_printf(&dump->pending, "\n\tcode for %s\n", name.text);
    if (cubin->elf.abi_version >= FIRST_ABI_WITH_TARGET)
        wg_text_printf(&dump->pending, "\t.target\t%s\n\n", name.text);
    return dump_functions(dump, cubin, err);
}

static enum wg_status dump_image(struct wg_dump *dump, const struct wg_image *image,
                                 struct wg_error *err)
{
    struct wg_unpacked unpacked;
    struct wg_cubin *cubin = NULL;
    enum wg_status status = wg_image_unpack(image, err, &unpacked);
    if (status == WG_OK)
        status = wg_cubin_open(unpacked.bytes, err, &cubin);
    status = status == WG_OK ? dump_cubin(dump, cubin, err) : wg_image_blame(image, status, err);
    wg_cubin_close(cubin);
    free(unpacked.owned);
    return status;
}

static void add_label(struct wg_text *out, const struct wg_image *image)
{
    static const struct {
        const char *title, *options;
    } kinds[] = {
        [WG_IMAGE_CUBIN] = {"Fatbin elf code:\n================", NULL},
        [WG_IMAGE_PTX] = {"Fatbin ptx code:\n================", "ptxasOptions = "},
        [WG_IMAGE_LTO] = {"Fatbin nvvm code:\n=================", "nvvmOptions = "},
    };
    const struct wg_image_label *label = &image->label;
    wg_text_printf(
        out, "\n%s\narch = %s\ncode version = [%u,%u]\nhost = %s\ncompile_size = %s\n%s%s",
        kinds[image->kind].title, wg_arch_name(image->arch).text, label->major, label->minor,
        label->is_for_linux ? "linux" : "<unknown>", label->is_64_bit ? "64bit" : "32bit",
        label->has_debug_info ? "has debug info\n" : "",
        image->compression != WG_UNCOMPRESSED ? "compressed\n" : "");
    if (label->source.length)
        add_line(out, "identifier = ", label->source);
    if (label->options.data)
        add_line(out, kinds[image->kind].options, label->options);
}

static enum wg_status dump_container(struct wg_dump *dump, struct wg_bytes container,
                                     struct wg_error *err)
{
    wg_images images = {0};
    bool is_fatbin = wg_is_fatbin(container);
    enum wg_status status = wg_container_images(container, err, &images);
    for (size_t i = 0; i < images.count && status == WG_OK; i++) {
        const struct wg_image *image = &images.items[i];
        if (is_fatbin && dump->sm && image->arch.sm != dump->sm)
            continue;
        if (is_fatbin)
            add_label(&dump->pending, image);
        if (image->kind == WG_IMAGE_CUBIN)
            status = dump_image(dump, image, err);
        else if (!is_fatbin)
            status = wg_fail(err, WG_NOT_FOUND, "this is PTX, not machine code");
    }
    free(images.items);
    return status;
}

/* Of one host object's containers, only those of the first role that it has, unless asked. */
static enum wg_status dump_object(struct wg_dump *dump, const struct wg_container *containers,
                                  size_t count, struct wg_error *err)
{
    enum wg_container_role first = WG_CONTAINER_STRAY;
    for (size_t i = 0; i < count; i++)
        first = WG_MIN(first, containers[i].role);
    for (size_t i = 0; i < count; i++)
        if (dump->wants_all || containers[i].role == first)
            WG_TRY(dump_container(dump, containers[i].bytes, err));
    return WG_OK;
}

static void add_member(struct wg_text *out, const char *archive, const char *member)
{
    char *folder = *archive == '/' ? NULL : getcwd(NULL, 0);
    struct wg_text name = {0};
    wg_text_printf(&name, "%s%s%s:%s:", folder ? folder : "", folder ? "/" : "", archive, member);
    add_line(out, "\nmember ", wg_view_of(wg_text_string(&name)));
    wg_text_clear(&name);
    free(folder);
}

static enum wg_status dump_objects(struct wg_dump *dump, const struct wg_gpu_code *code,
                                   const char *path, struct wg_error *err)
{
    const struct wg_container *containers = code->containers.items;
    for (size_t start = 0, end = 0; start < code->containers.count; start = end) {
        const char *member = containers[start].member;
        while (end < code->containers.count && containers[end].member == member)
            end++;
        if (member)
            add_member(&dump->pending, path, member);
        WG_TRY(dump_object(dump, containers + start, end - start, err));
    }
    return flush(dump, err);
}

enum wg_status wg_dump_file(struct wg_dump *dump, const char *path, struct wg_error *err)
{
    struct wg_gpu_code code = {0};
    enum wg_status status = wg_gpu_code_open(path, err, &code);
    if (status == WG_OK)
        status = dump_objects(dump, &code, path, err);
    wg_gpu_code_clear(&code);
    if (status != WG_OK) {
        flush(dump, &(struct wg_error){0});
        wg_error_prefix(err, "%s", path);
    }
    return status;
}

void wg_dump_clear(struct wg_dump *dump)
{
    free(dump->functions.items);
    free(dump->undecoded.items);
    wg_text_clear(&dump->pending);
}
