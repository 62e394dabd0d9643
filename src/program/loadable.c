#include "program/loadable.h"

#include "binary/link.h"
#include "program/compatibility.h"
#include "program/linked.h"
#include "program/loadable_state.h"

#include <stdlib.h>

enum {
    PREFERRED_SM = 90 /* the GPU that our results were compared with */
};

static const struct wg_image *find_image(const wg_images *images, enum wg_image_kind kind,
                                         struct wg_arch arch)
{
    for (size_t i = 0; i < images->count; i++) {
        const struct wg_image *image = &images->items[i];
        if (image->kind == kind && wg_arch_equals(image->arch, arch))
            return image;
    }
    return NULL;
}

static enum wg_status load_cubin(struct wg_loadable *loadable, const struct wg_image *image,
                                 struct wg_error *err)
{
    loadable->cubin_arch = image->arch;
    WG_TRY(wg_image_unpack(image, err, &loadable->cubin_bytes));
    return wg_cubin_open(loadable->cubin_bytes.bytes, err, &loadable->cubin);
}

static enum wg_status load_ptx(struct wg_loadable *loadable, const struct wg_image *image,
                               struct wg_error *err)
{
    WG_TRY(wg_image_blame(image, wg_image_unpack(image, err, &loadable->ptx_bytes), err));
    loadable->ptx = wg_unpacked_text(&loadable->ptx_bytes);
    loadable->ptx_arch = image->arch;
    return WG_OK;
}

static enum wg_status fail_without_image(const wg_images *images, const struct wg_gpu *gpu,
                                         struct wg_error *err)
{
    struct wg_text held = {0};
    for (size_t i = 0; i < images->count; i++) {
        const struct wg_image *image = &images->items[i];
        if (find_image(images, image->kind, image->arch) == image)
            wg_text_printf(&held, "%s%s", held.length ? ", " : "",
                           wg_image_name(image->kind, image->arch).text);
    }
    wg_error_set(err,
                 "the code was built for %s, which the sm_%u GPU (%s) cannot run; "
                 "build with -gencode arch=compute_%u,code=[sm_%u,compute_%u]",
                 held.length ? held.data : "no GPU", gpu->sm, gpu->name, gpu->sm, gpu->sm, gpu->sm);
    wg_text_clear(&held);
    return WG_NOT_FOUND;
}

static enum wg_status fail_without_ptx(const struct wg_loadable *loadable, const struct wg_gpu *gpu,
                                       struct wg_error *err)
{
    if (loadable->cubin && loadable->cubin->is_linked)
        return wg_fail(err, WG_UNSUPPORTED,
                       "the code is device-linked machine code with no PTX; build all that was "
                       "linked with -lineinfo");
    if (loadable->cubin) {
        struct wg_arch_name ptx = wg_image_name(WG_IMAGE_PTX, loadable->ptx_arch);
        return wg_fail(err, WG_UNSUPPORTED,
                       "the code is %s machine code with no PTX; build with -lineinfo, or add "
                       "-gencode arch=%s,code=%s",
                       wg_arch_name(loadable->cubin_arch).text, ptx.text, ptx.text);
    }
    const struct wg_image *lto = wg_best_image(&loadable->images, gpu, 1u << WG_IMAGE_LTO);
    if (lto)
        return wg_fail(err, WG_UNSUPPORTED,
                       "the code is LTO-IR with no PTX; build without -dlto, or add -gencode "
                       "arch=compute_%u,code=compute_%u",
                       lto->arch.sm, lto->arch.sm);
    return fail_without_image(&loadable->images, gpu, err);
}

enum wg_status wg_loadable_read_cubin(struct wg_loadable *loadable, struct wg_bytes container,
                                      const struct wg_gpu *gpu, struct wg_error *err)
{
    WG_TRY(wg_container_images(container, err, &loadable->images));
    const struct wg_image *cubin = wg_best_image(&loadable->images, gpu, 1u << WG_IMAGE_CUBIN);
    return cubin ? wg_image_blame(cubin, load_cubin(loadable, cubin, err), err) : WG_OK;
}

enum wg_status wg_loadable_read(struct wg_loadable *loadable, struct wg_bytes container,
                                const struct wg_gpu *gpu, struct wg_error *err)
{
    const wg_images *images = &loadable->images;
    const struct wg_image *ptx;
    WG_TRY(wg_loadable_read_cubin(loadable, container, gpu, err));
    if (loadable->cubin) {
        /* PTX for another architecture saw another __CUDA_ARCH__, so it comes last. */
        loadable->ptx_arch.sm = loadable->cubin->virtual_sm;
        if (loadable->ptx_arch.sm == loadable->cubin_arch.sm)
            loadable->ptx_arch = loadable->cubin_arch;
        ptx = find_image(images, WG_IMAGE_PTX, loadable->ptx_arch);
        if (ptx)
            return load_ptx(loadable, ptx, err);
        if (wg_cubin_ptx(loadable->cubin, &loadable->embedded_ptx)) {
            loadable->ptx = wg_view_of(loadable->embedded_ptx.data);
            return WG_OK;
        }
    }
    ptx = wg_best_image(images, gpu, 1u << WG_IMAGE_PTX);
    return ptx ? load_ptx(loadable, ptx, err) : fail_without_ptx(loadable, gpu, err);
}

static enum wg_status load_without_ptx(struct wg_loadable *loadable, struct wg_bytes container,
                                       const struct wg_gpu *gpu, struct wg_error *err)
{
    WG_TRY(wg_loadable_read_cubin(loadable, container, gpu, err));
    if (loadable->cubin)
        return WG_OK;
    const struct wg_image *ptx = wg_best_image(&loadable->images, gpu, 1u << WG_IMAGE_PTX);
    if (!ptx)
        return fail_without_ptx(loadable, gpu, err);
    struct wg_arch_name held = wg_image_name(WG_IMAGE_PTX, ptx->arch);
    struct wg_arch wanted = ptx->arch.sm == gpu->sm ? ptx->arch : (struct wg_arch){.sm = gpu->sm};
    return wg_fail(err, WG_NOT_FOUND,
                   "the code is %s PTX with no machine code for the sm_%u GPU; "
                   "build with -gencode arch=%s,code=%s",
                   held.text, gpu->sm, held.text, wg_arch_name(wanted).text);
}

enum wg_status wg_loadable_keep(enum wg_status status, struct wg_loadable **loadable)
{
    if (status != WG_OK) {
        wg_loadable_close(*loadable);
        *loadable = NULL;
    }
    return status;
}

enum wg_status wg_loadable_open(struct wg_bytes container, const struct wg_gpu *gpu,
                                struct wg_error *err, struct wg_loadable **out)
{
    *out = wg_alloc(1, sizeof **out);
    return wg_loadable_keep(wg_loadable_read(*out, container, gpu, err), out);
}

enum wg_status wg_loadable_open_cubin(struct wg_bytes container, const struct wg_gpu *gpu,
                                      struct wg_error *err, struct wg_loadable **out)
{
    *out = wg_alloc(1, sizeof **out);
    return wg_loadable_keep(load_without_ptx(*out, container, gpu, err), out);
}

void wg_loadable_close(struct wg_loadable *loadable)
{
    if (!loadable)
        return;
    for (size_t i = 0; i < loadable->units.count; i++)
        wg_loadable_close(loadable->units.items[i]);
    free(loadable->units.items);
    wg_text_clear(&loadable->linked_ptx);
    wg_text_clear(&loadable->name);
    if (!loadable->ptx_section)
        wg_cubin_close(loadable->cubin);
    wg_text_clear(&loadable->embedded_ptx);
    free(loadable->cubin_bytes.owned);
    free(loadable->ptx_bytes.owned);
    free(loadable->images.items);
    free(loadable);
}

struct wg_view wg_loadable_ptx(const struct wg_loadable *loadable)
{
    return loadable->ptx;
}

struct wg_arch wg_loadable_ptx_arch(const struct wg_loadable *loadable)
{
    return loadable->ptx_arch;
}

const struct wg_cubin *wg_loadable_cubin(const struct wg_loadable *loadable)
{
    return loadable->cubin;
}

struct wg_arch wg_loadable_cubin_arch(const struct wg_loadable *loadable)
{
    return loadable->cubin_arch;
}

bool wg_loadable_ptx_is_embedded(const struct wg_loadable *loadable)
{
    return loadable->embedded_ptx.length > 0;
}

bool wg_loadable_resources(const struct wg_loadable *loadable, const char *kernel,
                           struct wg_resources *out)
{
    const struct wg_cubin_symbol *symbol =
        loadable->cubin ? wg_cubin_find_kernel(loadable->cubin, kernel) : NULL;
    if (symbol)
        *out = symbol->resources;
    return symbol != NULL;
}

/* The oldest GPU that can load the image; NULL if we know none. */
static const struct wg_gpu *first_gpu_for(const struct wg_image *image)
{
    for (size_t i = 0; i < wg_gpu_count; i++)
        if (wg_image_rank(&wg_gpus[i], image->kind, image->arch))
            return &wg_gpus[i];
    return NULL;
}

/* NULL if no GPU can load anything of it. */
static const struct wg_gpu *gpu_of_images(struct wg_bytes container)
{
    const struct wg_gpu *preferred = wg_gpu_find(PREFERRED_SM), *chosen = NULL;
    wg_images images = {0};
    struct wg_error ignored;
    wg_container_images(container, &ignored, &images);
    for (size_t i = 0; i < images.count && chosen != preferred; i++) {
        const struct wg_gpu *gpu = first_gpu_for(&images.items[i]);
        if (gpu && (!chosen || gpu == preferred || gpu->sm > chosen->sm))
            chosen = gpu;
    }
    free(images.items);
    return chosen;
}

static bool has_image_for(struct wg_bytes container, const struct wg_gpu *gpu)
{
    wg_images images = {0};
    struct wg_error ignored;
    wg_container_images(container, &ignored, &images);
    bool has = wg_best_image(&images, gpu, 1u << WG_IMAGE_CUBIN) ||
               wg_best_image(&images, gpu, 1u << WG_IMAGE_PTX);
    free(images.items);
    return has;
}

/* A link step that was not told the architecture makes an empty cubin for its default one. */
const struct wg_gpu *wg_container_default_gpu(struct wg_bytes container)
{
    const struct wg_gpu *chosen = gpu_of_images(container);
    wg_link_units units = {0};
    wg_link_read(container, &units);
    for (size_t i = 0; i < units.count; i++) {
        struct wg_bytes unit = units.items[i].container;
        const struct wg_gpu *own = gpu_of_images(unit);
        if (own && !(chosen && has_image_for(unit, chosen)) &&
            !wg_container_is_device_runtime(unit))
            chosen = own;
    }
    free(units.items);
    return chosen ? chosen : wg_gpu_find(PREFERRED_SM);
}
