/* Which images a GPU can load, by the rules of the CUDA programming guide. */
#pragma once

#include "binary/image.h"
#include "program/gpu.h"

/* 0 if the GPU cannot load such an image. Otherwise it takes the one that ranks highest. */
unsigned wg_image_rank(const struct wg_gpu *gpu, enum wg_image_kind kind, struct wg_arch arch);

/*
 * Of the images whose kind is among `kinds`, a set of `1 << kind`, the one that the GPU takes; NULL
 * if it can load none. With no GPU, the first.
 */
const struct wg_image *wg_best_image(const wg_images *images, const struct wg_gpu *gpu,
                                     unsigned kinds);
