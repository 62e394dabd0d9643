#include "program/kernel.h"

#include "base/map.h"
#include "binary/container.h"
#include "binary/line_table.h"
#include "program/compatibility.h"
#include "program/names.h"
#include "program/spill.h"
#include "ptx/body.h"

#include <stdlib.h>

struct collector {
    const struct wg_container *container;
    const struct wg_image *image; /* that is being read; it lives in the arena */
    struct wg_arena *arena;
    struct wg_map by_symbol;
    struct wg_map other_functions; /* inlined ones that are known to be no user's functor */
    struct wg_map source_paths;
    wg_kernels *kernels;
    wg_source_files *sources;
};

bool wg_kernel_name_contains(const struct wg_kernel *kernel, const char *text)
{
    return strstr(kernel->short_name, text) || strstr(kernel->name, text) ||
           strstr(kernel->symbol, text);
}

const struct wg_kernel_image *wg_kernel_find_image(const struct wg_kernel *kernel,
                                                   const struct wg_kernel_image *like)
{
    for (size_t i = 0; i < kernel->images.count; i++) {
        const struct wg_kernel_image *image = &kernel->images.items[i];
        if (image->kind == like->kind && wg_arch_equals(image->arch, like->arch))
            return image;
    }
    return NULL;
}

struct wg_kernel_images wg_kernel_images_for(const struct wg_kernel *kernel,
                                             const struct wg_gpu *gpu)
{
    if (!gpu)
        return (struct wg_kernel_images){kernel->images.items, kernel->images.count};
    struct wg_kernel_images best = {0};
    unsigned best_rank = 0;
    for (size_t i = 0; i < kernel->images.count; i++) {
        const struct wg_kernel_image *image = &kernel->images.items[i];
        unsigned rank = wg_image_rank(gpu, image->kind, image->arch);
        if (rank > best_rank) {
            best = (struct wg_kernel_images){image, 1};
            best_rank = rank;
        }
    }
    return best;
}

struct wg_gpu wg_gpu_loading(struct wg_arch arch)
{
    const struct wg_gpu *known = wg_gpu_find(arch.sm);
    return known ? *known : (struct wg_gpu){.sm = arch.sm, .name = "an unknown model"};
}

void wg_kernel_clear(struct wg_kernel *kernel)
{
    free(kernel->images.items);
    free(kernel->containers.items);
}

static struct wg_kernel *add_sighting(struct collector *collector, const char *symbol,
                                      struct wg_kernel_image image)
{
    void **slot = wg_map_slot(&collector->by_symbol, symbol, strlen(symbol));
    struct wg_kernel *kernel = *slot;
    if (!kernel) {
        *slot = kernel = wg_arena_alloc(collector->arena, 1, sizeof *kernel);
        kernel->symbol = wg_arena_strdup(collector->arena, symbol);
        WG_PUSH(&kernel->containers, collector->container);
        WG_PUSH(collector->kernels, kernel);
    }
    image.container = collector->container;
    image.source = collector->image;
    if (!wg_kernel_find_image(kernel, &image))
        WG_PUSH(&kernel->images, image);
    return kernel;
}

static void set_source(struct collector *collector, struct wg_kernel *kernel, const char *file,
                       uint32_t line)
{
    if (!file || !line)
        return;
    kernel->file = wg_arena_strdup(collector->arena, file);
    kernel->line = line;
}

static bool is_users_functor(struct collector *collector, const char *function)
{
    if (!function)
        return false;
    void **is_other = wg_map_slot(&collector->other_functions, function, strlen(function));
    if (!*is_other && !wg_name_is_users_functor(function))
        *is_other = collector;
    return !*is_other;
}

/*
 * A kernel's source is its own first line. But a library's line tells the user nothing, so there
 * it is the first line of the user's functor, if one was inlined.
 */
static void set_source_from_rows(struct collector *collector, struct wg_kernel *kernel,
                                 const struct wg_line_table *lines, uint32_t section)
{
    const struct wg_line_sequence *sequence =
        section < lines->section_count ? lines->by_section[section] : NULL;
    while (sequence && sequence->rows[0].address != 0)
        sequence = sequence->next;
    if (!sequence)
        return;
    const struct wg_line_row *row = sequence->rows, *end = row + sequence->row_count;
    set_source(collector, kernel, row->file, row->line);
    if (!wg_name_is_library(kernel->symbol))
        return;
    while (row < end && !(row->line && is_users_functor(collector, row->function)))
        row++;
    if (row < end)
        set_source(collector, kernel, row->file, row->line);
}

static void set_source_from_body(struct collector *collector, struct wg_kernel *kernel,
                                 const struct wg_ptx_body *body)
{
    if (body->position)
        set_source(collector, kernel, body->position->file, body->position->line);
    if (!wg_name_is_library(kernel->symbol))
        return;
    for (size_t i = 0; i < body->instruction_count; i++) {
        const struct wg_ptx_position *at = body->instructions[i].position;
        while (at && !(at->line && is_users_functor(collector, at->function)))
            at = at->inlined_at;
        if (at) {
            set_source(collector, kernel, at->file, at->line);
            return;
        }
    }
}

/*
 * Static namesakes are told apart by their code. Copies of a template differ in addresses alone,
 * unless their units had different flags. In an -rdc build a symbol is one kernel, linked or not.
 */
static uint64_t fingerprint(const struct wg_cubin *cubin, const struct wg_cubin_symbol *symbol)
{
    if (cubin->elf.type == ET_REL)
        return 0;
    struct wg_bytes code = cubin->elf.sections[symbol->section].bytes;
    const struct wg_resources *resources = &symbol->resources;
    const uint64_t figures[] = {resources->registers, resources->shared, resources->stack};
    return wg_hash(wg_hash(0, figures, sizeof figures), code.data,
                   symbol->is_local ? code.size : 0);
}

/* Spills lie on the stack, so most cubins never need their code, which is opened on demand. */
static enum wg_status count_spills(struct wg_bytes bytes, const struct wg_cubin *cubin,
                                   const char *symbol, struct wg_spill_counter *counter,
                                   struct wg_error *err, struct wg_kernel_image *image)
{
    if (!image->resources.stack)
        return WG_OK;
    struct wg_gpu gpu = wg_gpu_loading(cubin->arch);
    if (!counter->code)
        WG_TRY(wg_machine_code_open(bytes, &gpu, err, &counter->code));
    const struct wg_routine *kernel = wg_machine_code_find(counter->code, NULL, symbol);
    struct wg_spill spill = kernel ? wg_kernel_spill(counter, kernel) : (struct wg_spill){0};
    image->spill_stores = spill.stores;
    image->spill_loads = spill.loads;
    return WG_OK;
}

static void add_sources(struct collector *collector, const struct wg_line_table *lines)
{
    for (const struct wg_line_file *file = lines->files; file; file = file->next) {
        void **path = wg_map_slot(&collector->source_paths, file->path, strlen(file->path));
        if (*path || !file->size)
            continue;
        *path = wg_arena_strdup(collector->arena, file->path);
        WG_PUSH(collector->sources, (struct wg_source_file){*path, file->size});
    }
}

static enum wg_status add_cubin_kernels(struct collector *collector, struct wg_bytes bytes,
                                        const struct wg_cubin *cubin, struct wg_error *err)
{
    struct wg_spill_counter spills = {0};
    struct wg_arena scratch = {0};
    struct wg_line_table lines;
    enum wg_status status = wg_line_table_read(cubin, WG_SOURCE_LINES, &scratch, err, &lines);
    if (status == WG_OK)
        add_sources(collector, &lines);
    for (size_t i = 0; i < cubin->symbol_count && status == WG_OK; i++) {
        const struct wg_cubin_symbol *symbol = &cubin->symbols[i];
        if (!symbol->is_kernel)
            continue;
        struct wg_kernel_image image = {WG_IMAGE_CUBIN, collector->image->arch, symbol->resources,
                                        .fingerprint = fingerprint(cubin, symbol)};
        status = count_spills(bytes, cubin, symbol->name, &spills, err, &image);
        struct wg_kernel *kernel = add_sighting(collector, symbol->name, image);
        if (!kernel->file)
            set_source_from_rows(collector, kernel, &lines, symbol->section);
    }
    wg_spill_counter_clear(&spills);
    wg_arena_clear(&scratch);
    return status;
}

static enum wg_status add_ptx_kernels(struct collector *collector, struct wg_ptx_module *module,
                                      struct wg_arch arch, struct wg_error *err)
{
    /* Bodies are slow to parse, and we want only their source lines. */
    bool has_lines = memmem(module->text.data, module->text.length, ".file", strlen(".file"));
    for (size_t i = 0; i < module->function_count; i++) {
        struct wg_ptx_function *function = module->functions[i];
        if (!function->is_kernel || !function->is_defined)
            continue;
        struct wg_view code = function->body_text;
        bool is_static = wg_starts_with(function->text.data, ".entry");
        struct wg_kernel_image image = {.kind = WG_IMAGE_PTX, .arch = arch};
        image.fingerprint = is_static ? wg_hash(0, code.data, code.length) : 0;
        struct wg_kernel *kernel = add_sighting(collector, function->name, image);
        if (kernel->file || !has_lines)
            continue;
        WG_TRY(wg_ptx_parse_body(module, function, err));
        set_source_from_body(collector, kernel, function->body);
    }
    return WG_OK;
}

static enum wg_status add_image(struct collector *collector, const struct wg_image *image,
                                struct wg_error *err)
{
    struct wg_unpacked unpacked;
    WG_TRY(wg_image_unpack(image, err, &unpacked));
    collector->image = wg_arena_copy(collector->arena, image, 1, sizeof *image);
    enum wg_status status;
    if (image->kind == WG_IMAGE_CUBIN) {
        struct wg_cubin *cubin;
        status = wg_cubin_open(unpacked.bytes, err, &cubin);
        if (status == WG_OK) {
            status = add_cubin_kernels(collector, unpacked.bytes, cubin, err);
            wg_cubin_close(cubin);
        }
    } else {
        struct wg_ptx_module *module;
        status = wg_ptx_parse(wg_unpacked_text(&unpacked), err, &module);
        if (status == WG_OK) {
            status = add_ptx_kernels(collector, module, image->arch, err);
            wg_ptx_module_destroy(module);
        }
    }
    free(unpacked.owned);
    return status;
}

static enum wg_status add_images(struct collector *collector, const wg_images *images,
                                 struct wg_error *err)
{
    size_t unreadable = 0;
    for (size_t i = 0; i < images->count; i++) {
        const struct wg_image *image = &images->items[i];
        if (image->kind == WG_IMAGE_LTO)
            unreadable++;
        else
            WG_TRY(wg_image_blame(image, add_image(collector, image, err), err));
    }
    return unreadable && unreadable == images->count ? WG_NOT_FOUND : WG_OK;
}

enum wg_status wg_kernels_read(const struct wg_container *container, struct wg_arena *arena,
                               struct wg_error *err, wg_kernels *out, wg_source_files *sources)
{
    struct collector collector = {
        .container = container, .arena = arena, .kernels = out, .sources = sources};
    wg_images images = {0};
    enum wg_status status = wg_container_images(container->bytes, err, &images);
    if (status == WG_OK)
        status = add_images(&collector, &images, err);
    free(images.items);
    wg_map_clear(&collector.by_symbol);
    wg_map_clear(&collector.source_paths);
    wg_map_clear(&collector.other_functions);
    return status;
}
