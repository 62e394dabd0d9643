/* The figures of a kernel's machine code, of which less is better, and their form in JSON. */
#pragma once

#include "program/kernel.h"
#include "report/json_tree.h"

enum wg_figure {
    WG_FIGURE_REGISTERS,
    WG_FIGURE_SHARED,
    WG_FIGURE_STACK,
    WG_FIGURE_SPILL_STORES,
    WG_FIGURE_SPILL_LOADS,
    WG_FIGURE_SIZE,
    WG_FIGURE_COUNT
};

uint64_t wg_figure_of(const struct wg_kernel_image *image, enum wg_figure figure);

/* For text, such as "spill stores". */
const char *wg_figure_name(enum wg_figure figure);

/* Sets "kind" and "arch". */
void wg_json_set_image(json_t *object, enum wg_image_kind kind, struct wg_arch arch);

/* Sets the image's kind and architecture in `object`, and a cubin's figures. */
void wg_figures_write(const struct wg_kernel_image *image, json_t *object);

/* The reverse. Fails with WG_MALFORMED. */
enum wg_status wg_figures_read(const json_t *object, struct wg_error *err,
                               struct wg_kernel_image *out);
