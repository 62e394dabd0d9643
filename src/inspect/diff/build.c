#include "inspect/diff/build.h"

#include "base/file.h"
#include "inspect/figures.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

static const char *copy_text(struct wg_build *build, const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? wg_arena_strdup(&build->arena, text) : NULL;
}

static enum wg_status read_kernel(struct wg_build *build, const json_t *object,
                                  struct wg_error *err)
{
    struct wg_kernel *kernel = wg_arena_alloc(&build->arena, 1, sizeof *kernel);
    WG_PUSH(&build->kernels, kernel);
    kernel->symbol = copy_text(build, object, "symbol");
    kernel->name = copy_text(build, object, "name");
    kernel->short_name = copy_text(build, object, "short_name");
    kernel->file = copy_text(build, object, "file");
    kernel->line = (uint32_t)json_integer_value(json_object_get(object, "line"));
    const json_t *images = json_object_get(object, "images");
    if (!kernel->symbol || !kernel->name || !kernel->short_name || !json_is_array(images))
        return wg_fail(err, WG_MALFORMED, "a kernel lacks its names or its images");
    for (size_t i = 0; i < json_array_size(images); i++) {
        struct wg_kernel_image image;
        WG_TRY(wg_figures_read(json_array_get(images, i), err, &image));
        WG_PUSH(&kernel->images, image);
    }
    return WG_OK;
}

static enum wg_status read_kernels(struct wg_build *build, const json_t *root, struct wg_error *err)
{
    const json_t *kernels = json_object_get(root, "kernels");
    if (json_integer_value(json_object_get(root, "version")) != 1)
        return wg_fail(err, WG_UNSUPPORTED, "its version is not 1");
    if (!json_array_size(kernels))
        return wg_fail(err, WG_MALFORMED, "it has no kernels");
    for (size_t i = 0; i < json_array_size(kernels); i++)
        WG_TRY(read_kernel(build, json_array_get(kernels, i), err));
    return WG_OK;
}

static enum wg_status read_json(struct wg_build *build, FILE *file, struct wg_error *err)
{
    json_error_t cause;
    json_t *root = json_loadf(file, 0, &cause);
    enum wg_status status = root
                                ? read_kernels(build, root, err)
                                : wg_fail(err, WG_MALFORMED, "line %d: %s", cause.line, cause.text);
    json_decref(root);
    if (status != WG_OK)
        wg_error_prefix(err, "%s: not what `warpglass list --json` writes", build->path);
    return status;
}

/* It takes nothing but spaces and a byte order mark, since the file may be a pipe. */
static bool starts_as_json(FILE *file)
{
    int next = getc(file);
    while (isspace(next) || (next > 0 && strchr(WG_BYTE_ORDER_MARK, next)))
        next = getc(file);
    return ungetc(next, file) == '{';
}

enum wg_status wg_build_open(const char *path, unsigned threads, struct wg_error *err,
                             struct wg_build *out)
{
    *out = (struct wg_build){.path = path};
    FILE *file = fopen(path, "re");
    bool is_json = file && starts_as_json(file);
    enum wg_status status =
        is_json ? read_json(out, file, err) : wg_program_open(path, threads, err, &out->program);
    if (file)
        fclose(file);
    if (out->program)
        out->kernels = *wg_program_kernels(out->program);
    return status;
}

void wg_build_clear(struct wg_build *build)
{
    if (!build->program) {
        for (size_t i = 0; i < build->kernels.count; i++)
            wg_kernel_clear(build->kernels.items[i]);
        free(build->kernels.items);
    }
    wg_program_close(build->program);
    wg_arena_clear(&build->arena);
    *build = (struct wg_build){0};
}
