/* A kernel, and the images that hold it. */
#pragma once

#include "base/arena.h"
#include "binary/gpu_code.h"
#include "binary/image.h"
#include "binary/resources.h"
#include "program/gpu.h"

struct wg_kernel_image {
    enum wg_image_kind kind;
    struct wg_arch arch;
    struct wg_resources resources;        /* in a cubin */
    uint64_t fingerprint;                 /* differs between namesakes; 0 if it says nothing */
    uint32_t spill_stores, spill_loads;   /* in bytes, with those of the functions that it calls */
    const struct wg_container *container; /* the first that has it */
    const struct wg_image *source;        /* in that container */
};

struct wg_kernel_images {
    const struct wg_kernel_image *items;
    size_t count;
};

struct wg_kernel {
    const char *symbol;     /* mangled */
    const char *name;       /* demangled */
    const char *short_name; /* unique in its file */
    const char *file;       /* of its source, or its user's functor; NULL without line tables */
    uint32_t line;
    WG_ARRAY(struct wg_kernel_image) images; /* one of each kind and architecture */
    WG_ARRAY(const struct wg_container *) containers;
    struct wg_kernel *namesake; /* another unit's different kernel with the same symbol */
};

typedef WG_ARRAY(struct wg_kernel *) wg_kernels;

/* A source file as the compiler of a cubin found it. */
struct wg_source_file {
    const char *path;
    uint64_t size;
};

typedef WG_ARRAY(struct wg_source_file) wg_source_files;

/*
 * Adds the kernels of a container, as yet without their demangled names, even if it then fails.
 * WG_NOT_FOUND: it has only LTO-IR, whose kernels we cannot see.
 */
enum wg_status wg_kernels_read(const struct wg_container *container, struct wg_arena *arena,
                               struct wg_error *err, wg_kernels *out, wg_source_files *sources);

/* In its short, full or mangled name. */
bool wg_kernel_name_contains(const struct wg_kernel *kernel, const char *text);

/* NULL if the kernel has no image of that kind and architecture. */
const struct wg_kernel_image *wg_kernel_find_image(const struct wg_kernel *kernel,
                                                   const struct wg_kernel_image *like);

/* All of the kernel's images if `gpu` is NULL; else the one that it would load, or none. */
struct wg_kernel_images wg_kernel_images_for(const struct wg_kernel *kernel,
                                             const struct wg_gpu *gpu);

/* A GPU that loads an unpacked image of this architecture, even if we know no such model. */
struct wg_gpu wg_gpu_loading(struct wg_arch arch);

/* Releases what is not in the arena. */
void wg_kernel_clear(struct wg_kernel *kernel);
