#include "inspect/extract.h"

#include "binary/container.h"
#include "program/compatibility.h"
#include "program/parallel.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    LONGEST_PART = 64 /* of a name, so that the whole is short enough for any file system */
};

struct item {
    const struct wg_container *container;
    struct wg_image image;
    const char *name;
    size_t size;
    enum wg_status status;
    char *failure;
};

struct job {
    struct wg_extraction *extraction;
    const char *path;
    const struct wg_gpu_code *code;
    wg_kernels *selected; /* for each container; NULL if all kernels are */
    WG_ARRAY(struct item) items;
    struct wg_folder folder;
    struct wg_answer *answer;
};

/* Adds a path's last part up to its first dot, in characters that no shell takes amiss. */
static void add_name_part(struct wg_view path, struct wg_text *out)
{
    const char *end = path.data + path.length, *slash = memrchr(path.data, '/', path.length);
    const char *start = slash ? slash + 1 : path.data;
    while (start < end && (*start == '.' || *start == '-'))
        start++;
    for (const char *at = start; at < end && *at != '.' && at < start + LONGEST_PART; at++)
        wg_text_append(out, isalnum((unsigned char)*at) || *at == '-' ? at : "_", 1);
    if (start == end)
        wg_text_add(out, "_");
}

/* Such as "libmine.3.solve": the file, the container if it has several, and the member or source.
 */
static void name_container(const struct job *job, size_t index, const wg_images *images,
                           struct wg_text *out)
{
    const struct wg_container *container = &job->code->containers.items[index];
    add_name_part(wg_view_of(job->path), out);
    struct wg_text unit = {0};
    if (container->member)
        add_name_part(wg_view_of(container->member), &unit);
    else if (images->count && images->items[0].label.source.length)
        add_name_part(images->items[0].label.source, &unit);
    bool says_more = unit.length && strcmp(unit.data, out->data) != 0;
    if (job->code->containers.count > 1)
        wg_text_printf(out, ".%zu", index + 1);
    if (says_more)
        wg_text_printf(out, ".%s", unit.data);
    wg_text_clear(&unit);
}

static const char *take_name(struct job *job, const char *start, const struct wg_image *image)
{
    struct wg_arch_name arch = wg_image_name(image->kind, image->arch);
    const char *ending = image->kind == WG_IMAGE_PTX ? "ptx" : "cubin";
    char *name = wg_arena_printf(&job->answer->arena, "%s.%s.%s", start, arch.text, ending);
    void **slot = wg_map_slot(&job->extraction->names, name, strlen(name));
    if (!*slot)
        *slot = wg_arena_alloc(&job->answer->arena, 1, sizeof(size_t));
    size_t uses = ++*(size_t *)*slot;
    /* No other name has a number in this place. */
    return uses == 1 ? name
                     : wg_arena_printf(&job->answer->arena, "%s.%s.%zu.%s", start, arch.text, uses,
                                       ending);
}

static unsigned wanted_kinds(const struct wg_extraction *extraction)
{
    return (unsigned)extraction->wants_sass << WG_IMAGE_CUBIN | (unsigned)extraction->wants_ptx
                                                                    << WG_IMAGE_PTX;
}

static bool has_any(const wg_kernels *kernels, const struct wg_image *image)
{
    struct wg_kernel_image like = {.kind = image->kind, .arch = image->arch};
    for (size_t i = 0; i < kernels->count; i++)
        if (wg_kernel_find_image(kernels->items[i], &like))
            return true;
    return false;
}

/* Every image takes its name, wanted or not, so that the options change no name. */
static void plan_images(struct job *job, size_t index, const wg_images *images)
{
    const struct wg_extraction *extraction = job->extraction;
    unsigned kinds = wanted_kinds(extraction);
    const struct wg_image *loaded =
        extraction->gpu ? wg_best_image(images, extraction->gpu, kinds) : NULL;
    struct wg_text start = {0};
    name_container(job, index, images, &start);
    for (size_t i = 0; i < images->count; i++) {
        const struct wg_image *image = &images->items[i];
        if (image->kind == WG_IMAGE_LTO) {
            wg_answer_note(job->answer, "%s: its LTO-IR cannot be read, and is left out",
                           job->path);
            continue;
        }
        const char *name = take_name(job, start.data, image);
        if ((extraction->gpu ? image == loaded : kinds >> image->kind & 1) &&
            (!job->selected || has_any(&job->selected[index], image)))
            WG_PUSH(&job->items, (struct item){.container = &job->code->containers.items[index],
                                               .image = *image,
                                               .name = name});
    }
    wg_text_clear(&start);
}

static enum wg_status plan(struct job *job, struct wg_error *err)
{
    wg_images images = {0};
    enum wg_status status = WG_OK;
    for (size_t i = 0; i < job->code->containers.count && status == WG_OK; i++) {
        struct wg_bytes container = job->code->containers.items[i].bytes;
        images.count = 0;
        status = wg_container_images(container, err, &images);
        plan_images(job, i, &images);
        wg_gpu_code_release(job->code, container);
    }
    free(images.items);
    return status;
}

static void save_item(void *context, size_t index)
{
    const struct job *job = context;
    struct item *item = &job->items.items[index];
    struct wg_error err;
    struct wg_unpacked unpacked;
    item->status =
        wg_image_blame(&item->image, wg_image_unpack(&item->image, &err, &unpacked), &err);
    if (item->status == WG_OK) {
        bool is_ptx = item->image.kind == WG_IMAGE_PTX;
        item->size = is_ptx ? wg_unpacked_text(&unpacked).length : unpacked.bytes.size;
        item->status = wg_folder_save(&job->folder, item->name,
                                      (struct wg_bytes){unpacked.bytes.data, item->size}, &err,
                                      &(enum wg_saved){0});
    }
    if (item->status != WG_OK)
        item->failure = wg_strdup(err.message);
    free(unpacked.owned);
    wg_gpu_code_release(job->code, item->image.stored);
}

static void add_to_answer(const struct job *job, const struct item *item)
{
    struct wg_answer *answer = job->answer;
    const char *folder = job->folder.path;
    const char *path = wg_arena_printf(&answer->arena, "%s%s%s", folder,
                                       folder[strlen(folder) - 1] == '/' ? "" : "/", item->name);
    wg_answer_add(answer, WG_PLAIN, path);
    wg_answer_end_line(answer);
    if (!answer->json)
        return;
    json_t *file = wg_json_add_object(json_object_get(answer->json, "files"));
    wg_json_set_text(file, "path", path);
    wg_json_set_text(file, "kind", item->image.kind == WG_IMAGE_PTX ? "ptx" : "sass");
    wg_json_set_text(file, "arch", wg_arch_name(item->image.arch).text);
    wg_json_set_number(file, "size", item->size);
    wg_json_set_text(file, "object", job->path);
    wg_json_set_text(file, "member", item->container->member);
    wg_json_set_number(file, "container",
                       (size_t)(item->container - job->code->containers.items) + 1);
}

/* One image that cannot be saved does not stop the others. */
static enum wg_status save_items(struct job *job, struct wg_error *err)
{
    struct wg_extraction *extraction = job->extraction;
    WG_TRY(wg_folder_open(extraction->folder, extraction->may_replace, err, &job->folder));
    wg_parallel_for(job->items.count, extraction->threads, save_item, job);
    wg_folder_close(&job->folder);

    const struct item *first_failed = NULL;
    size_t failures = 0;
    for (size_t i = 0; i < job->items.count; i++) {
        const struct item *item = &job->items.items[i];
        if (item->status == WG_OK)
            add_to_answer(job, item);
        else if (!failures++)
            first_failed = item;
    }
    extraction->count += job->items.count - failures;
    if (!first_failed)
        return WG_OK;
    return wg_fail(err, first_failed->status, "%zu of %zu images not saved: %s%s", failures,
                   job->items.count, first_failed->failure,
                   first_failed->status == WG_USAGE ? "; --force replaces it" : "");
}

static enum wg_status run_job(struct job *job, struct wg_error *err)
{
    enum wg_status status = plan(job, err);
    if (status == WG_OK && job->items.count)
        status = save_items(job, err);
    for (size_t i = 0; i < job->items.count; i++)
        free(job->items.items[i].failure);
    free(job->items.items);
    return status;
}

static bool is_selected(const struct wg_extraction *extraction, const struct wg_program *program,
                        const struct wg_kernel *kernel)
{
    for (size_t i = 0; i < extraction->texts.count; i++)
        if (wg_kernel_matches(program, kernel, extraction->texts.items[i]))
            return true;
    return false;
}

static enum wg_status extract_selected(struct job *job, struct wg_error *err)
{
    struct wg_program *program;
    WG_TRY(wg_program_open(job->path, job->extraction->threads, err, &program));
    job->code = wg_program_code(program);
    job->selected = wg_alloc(job->code->containers.count, sizeof *job->selected);
    const wg_kernels *kernels = wg_program_kernels(program);
    for (size_t i = 0; i < kernels->count; i++) {
        struct wg_kernel *kernel = kernels->items[i];
        if (!is_selected(job->extraction, program, kernel))
            continue;
        for (size_t j = 0; j < kernel->containers.count; j++)
            WG_PUSH(&job->selected[kernel->containers.items[j] - job->code->containers.items],
                    kernel);
    }
    enum wg_status status = run_job(job, err);
    if (status != WG_OK)
        wg_error_prefix(err, "%s", job->path);
    for (size_t i = 0; i < job->code->containers.count; i++)
        free(job->selected[i].items);
    free(job->selected);
    wg_program_close(program);
    return status;
}

enum wg_status wg_extract(struct wg_extraction *extraction, const char *path, struct wg_error *err,
                          struct wg_answer *answer)
{
    struct job job = {.extraction = extraction, .path = path, .answer = answer};
    if (extraction->texts.count)
        return extract_selected(&job, err);
    struct wg_gpu_code code = {0};
    job.code = &code;
    enum wg_status status = wg_gpu_code_open(path, err, &code);
    if (status == WG_OK)
        status = run_job(&job, err);
    if (status != WG_OK)
        wg_error_prefix(err, "%s", path);
    wg_gpu_code_clear(&code);
    return status;
}

void wg_extraction_clear(struct wg_extraction *extraction)
{
    free(extraction->texts.items);
    wg_map_clear(&extraction->names);
}
