#include "program/compatibility.h"

static bool same_major(unsigned a, unsigned b)
{
    return a / 10 == b / 10;
}

/* Thor was a family of its own even as sm_101, before CUDA 13 renamed it. */
static bool same_family(unsigned a, unsigned b)
{
    return same_major(a, b) && (a == 101) == (b == 101);
}

static bool can_load(const struct wg_gpu *gpu, enum wg_image_kind kind, struct wg_arch arch)
{
    if (!arch.sm || arch.sm > gpu->sm)
        return false;
    if (arch.suffix)
        return arch.suffix == 'a' ? arch.sm == gpu->sm : same_family(arch.sm, gpu->sm);
    if (kind != WG_IMAGE_CUBIN || arch.sm == gpu->sm)
        return true;
    /* Binary compatibility is promised neither among Tegra's GPUs, nor between them and others. */
    return same_major(arch.sm, gpu->sm) && !wg_gpu_is_tegra(arch.sm) && !wg_gpu_is_tegra(gpu->sm);
}

unsigned wg_image_rank(const struct wg_gpu *gpu, enum wg_image_kind kind, struct wg_arch arch)
{
    static const unsigned by_kind[] = {
        [WG_IMAGE_CUBIN] = 2, [WG_IMAGE_PTX] = 1, [WG_IMAGE_LTO] = 0};
    if (!can_load(gpu, kind, arch))
        return 0;
    unsigned specificity = (unsigned)(arch.suffix != '\0') + (unsigned)(arch.suffix == 'a');
    return by_kind[kind] << 16 | arch.sm << 2 | specificity;
}

const struct wg_image *wg_best_image(const wg_images *images, const struct wg_gpu *gpu,
                                     unsigned kinds)
{
    const struct wg_image *best = NULL;
    unsigned best_rank = 0;
    for (size_t i = 0; i < images->count; i++) {
        const struct wg_image *image = &images->items[i];
        unsigned rank = gpu ? wg_image_rank(gpu, image->kind, image->arch) : 1;
        if (kinds >> image->kind & 1 && rank > best_rank) {
            best = image;
            best_rank = rank;
        }
    }
    return best;
}
