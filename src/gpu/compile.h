/* From a module's PTX to a checked image that the driver loads. This needs no lock. */
#pragma once

#include "device/module.h"
#include "gpu/rewrite/rewrite.h"

/*
 * A byte for whether it may recurse; pairs of strings, a kernel's name and why it is not wholly
 * checked; an empty string; and then the code, which is PTX or a cubin.
 */
struct wg_checked_image {
    struct wg_text bytes;
};

/* `terms` is by the index of the module's function. A message says why its kernels go unchecked. */
enum wg_status wg_compile_checked(const struct wg_module *module,
                                  const struct wg_kernel_terms *terms, int device,
                                  struct wg_error *err, struct wg_checked_image *out);

const void *wg_checked_code(const struct wg_checked_image *image);
bool wg_checked_recurses(const struct wg_checked_image *image);

/* NULL if the kernel is wholly checked. */
const char *wg_checked_gap(const struct wg_checked_image *image, const char *kernel);
