#include "program/program.h"

#include "base/map.h"
#include "binary/link.h"
#include "program/names.h"
#include "program/parallel.h"

#include <stdlib.h>

/* What was read from one container, apart from the others so that threads can share the work. */
struct reading {
    struct wg_arena arena;
    wg_kernels kernels;
    wg_source_files sources;
    enum wg_status status;
    const char *failure;
};

struct wg_program {
    struct wg_gpu_code code;
    struct reading *readings; /* one for each container */
    struct wg_arena arena;
    wg_kernels kernels;
    wg_source_files sources;
    struct wg_map by_symbol, by_short_name;
};

/* Units may each have a kernel of one symbol. Their cubins tell best whether it is the same. */
static bool is_same_kernel(const struct wg_kernel *known, const struct wg_kernel *sighted)
{
    bool has_cubin = false, ptx_differs = false;
    for (size_t i = 0; i < sighted->images.count; i++) {
        const struct wg_kernel_image *image = &sighted->images.items[i];
        const struct wg_kernel_image *twin = wg_kernel_find_image(known, image);
        if (!twin || !twin->fingerprint || !image->fingerprint)
            continue;
        bool differs = twin->fingerprint != image->fingerprint;
        if (differs && image->kind == WG_IMAGE_CUBIN)
            return false;
        has_cubin |= image->kind == WG_IMAGE_CUBIN;
        ptx_differs |= differs;
    }
    return has_cubin || !ptx_differs;
}

static void merge(struct wg_kernel *known, struct wg_kernel *sighted)
{
    for (size_t i = 0; i < sighted->images.count; i++)
        if (!wg_kernel_find_image(known, &sighted->images.items[i]))
            WG_PUSH(&known->images, sighted->images.items[i]);
    WG_PUSH(&known->containers, sighted->containers.items[0]);
    if (!known->file) {
        known->file = sighted->file;
        known->line = sighted->line;
    }
    wg_kernel_clear(sighted);
}

static void add_kernel(struct wg_program *program, struct wg_kernel *sighted)
{
    void **first = wg_map_slot(&program->by_symbol, sighted->symbol, strlen(sighted->symbol));
    for (struct wg_kernel *known = *first; known; known = known->namesake) {
        if (is_same_kernel(known, sighted)) {
            merge(known, sighted);
            return;
        }
    }
    sighted->namesake = *first;
    *first = sighted;
    WG_PUSH(&program->kernels, sighted);
}

static void read_container(void *context, size_t index)
{
    struct wg_program *program = context;
    const struct wg_container *container = &program->code.containers.items[index];
    struct reading *reading = &program->readings[index];
    struct wg_error err = {0};
    reading->status =
        wg_kernels_read(container, &reading->arena, &err, &reading->kernels, &reading->sources);
    wg_gpu_code_release(&program->code, container->bytes);
    if (reading->status == WG_OK)
        return;
    if (container->member)
        wg_error_prefix(&err, "%s", container->member);
    reading->failure = wg_arena_strdup(&reading->arena, err.message);
}

static int compare_kernels(const void *a, const void *b)
{
    const struct wg_kernel *const *first = a, *const *second = b;
    return strverscmp((*first)->short_name, (*second)->short_name);
}

static int compare_images(const void *a, const void *b)
{
    const struct wg_kernel_image *first = a, *second = b;
    if (first->kind != second->kind)
        return (int)first->kind - (int)second->kind;
    return strverscmp(wg_arch_name(first->arch).text, wg_arch_name(second->arch).text);
}

static void name_and_sort(struct wg_program *program)
{
    struct wg_kernel **kernels = program->kernels.items;
    size_t count = program->kernels.count;
    struct wg_naming *namings = wg_alloc(count, sizeof *namings);
    for (size_t i = 0; i < count; i++)
        namings[i] = (struct wg_naming){.symbol = kernels[i]->symbol, .file = kernels[i]->file};
    wg_names_shorten(&program->arena, namings, count);

    for (size_t i = 0; i < count; i++) {
        struct wg_kernel *kernel = kernels[i];
        kernel->name = wg_name_full(&program->arena, kernel->symbol);
        kernel->short_name = namings[i].short_name;
        *wg_map_slot(&program->by_short_name, kernel->short_name, strlen(kernel->short_name)) =
            kernel;
        qsort(kernel->images.items, kernel->images.count, sizeof *kernel->images.items,
              compare_images);
    }
    free(namings);
    qsort(kernels, count, sizeof(struct wg_kernel *), compare_kernels);
}

static enum wg_status read_kernels(struct wg_program *program, unsigned threads,
                                   struct wg_error *err)
{
    size_t count = program->code.containers.count;
    program->readings = wg_alloc(count, sizeof *program->readings);
    wg_parallel_for(count, threads, read_container, program);

    const struct reading *failed = NULL;
    bool has_lto = false;
    for (struct reading *reading = program->readings; reading < program->readings + count;
         reading++) {
        for (size_t i = 0; i < reading->kernels.count; i++)
            add_kernel(program, reading->kernels.items[i]);
        for (size_t i = 0; i < reading->sources.count; i++)
            WG_PUSH(&program->sources, reading->sources.items[i]);
        free(reading->kernels.items);
        free(reading->sources.items);
        if (reading->status == WG_NOT_FOUND)
            has_lto = true;
        else if (reading->status != WG_OK && !failed)
            failed = reading;
    }
    if (failed)
        return wg_fail(err, failed->status, "%s", failed->failure);
    if (!program->kernels.count && has_lto)
        return wg_fail(err, WG_UNSUPPORTED,
                       "its GPU code is LTO-IR, which we cannot read; build without -dlto");
    if (!program->kernels.count)
        return wg_fail(err, WG_NOT_FOUND, "no kernels in its GPU code");
    name_and_sort(program);
    return WG_OK;
}

static enum wg_status keep_if_sound(struct wg_program *program, enum wg_status status,
                                    struct wg_program **out)
{
    *out = status == WG_OK ? program : NULL;
    if (status != WG_OK)
        wg_program_close(program);
    return status;
}

enum wg_status wg_program_open(const char *path, unsigned threads, struct wg_error *err,
                               struct wg_program **out)
{
    struct wg_program *program = wg_alloc(1, sizeof *program);
    enum wg_status status = wg_gpu_code_open(path, err, &program->code);
    if (status == WG_OK)
        status = read_kernels(program, threads, err);
    if (status != WG_OK)
        wg_error_prefix(err, "%s", path);
    return keep_if_sound(program, status, out);
}

/* The PTX of a link is in the containers that went into it. */
static enum wg_status read_code(struct wg_bytes bytes, struct wg_error *err,
                                struct wg_gpu_code *out)
{
    wg_link_units units = {0};
    wg_link_read(bytes, &units);
    enum wg_status status = wg_gpu_code_read(bytes, err, out);
    for (size_t i = 0; i < units.count && status == WG_OK; i++)
        status = wg_gpu_code_read(units.items[i].container, err, out);
    free(units.items);
    return status;
}

enum wg_status wg_program_read(struct wg_bytes bytes, struct wg_error *err, struct wg_program **out)
{
    struct wg_program *program = wg_alloc(1, sizeof *program);
    enum wg_status status = read_code(bytes, err, &program->code);
    if (status == WG_OK)
        status = read_kernels(program, 1, err);
    return keep_if_sound(program, status, out);
}

void wg_program_close(struct wg_program *program)
{
    if (!program)
        return;
    for (size_t i = 0; i < program->kernels.count; i++)
        wg_kernel_clear(program->kernels.items[i]);
    free(program->kernels.items);
    free(program->sources.items);
    for (size_t i = 0; program->readings && i < program->code.containers.count; i++)
        wg_arena_clear(&program->readings[i].arena);
    free(program->readings);
    wg_map_clear(&program->by_symbol);
    wg_map_clear(&program->by_short_name);
    wg_arena_clear(&program->arena);
    wg_gpu_code_clear(&program->code);
    free(program);
}

const struct wg_gpu_code *wg_program_code(const struct wg_program *program)
{
    return &program->code;
}

const wg_kernels *wg_program_kernels(const struct wg_program *program)
{
    return &program->kernels;
}

const wg_source_files *wg_program_sources(const struct wg_program *program)
{
    return &program->sources;
}

const struct wg_kernel *wg_program_find_kernel(const struct wg_program *program, const char *symbol)
{
    return wg_map_get(&program->by_symbol, symbol, strlen(symbol));
}

const struct wg_kernel *wg_kernel_in_container(const struct wg_kernel *kernel,
                                               struct wg_bytes container)
{
    /* A link holds each container that went into it as it was. */
    for (const struct wg_kernel *other = kernel->namesake; other; other = other->namesake) {
        for (size_t i = 0; i < other->containers.count; i++) {
            struct wg_bytes bytes = other->containers.items[i]->bytes;
            if (memmem(container.data, container.size, bytes.data, bytes.size))
                return other;
        }
    }
    return kernel;
}

bool wg_kernel_matches(const struct wg_program *program, const struct wg_kernel *kernel,
                       const char *text)
{
    const struct wg_kernel *exact = wg_map_get(&program->by_short_name, text, strlen(text));
    if (exact)
        return exact == kernel;
    return wg_kernel_name_contains(kernel, text);
}
