/* An image is one compilation for one architecture: a cubin, PTX text or LTO-IR. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"
#include "binary/arch.h"

enum wg_image_kind {
    WG_IMAGE_CUBIN,
    WG_IMAGE_PTX,
    WG_IMAGE_LTO, /* which we can only name */
};

enum wg_compression {
    WG_UNCOMPRESSED,
    WG_LZ4,
    WG_ZSTD,
};

/* What a fatbin says of an image, beyond what it takes to load it. */
struct wg_image_label {
    uint16_t major, minor; /* the version of the code */
    bool is_for_linux, is_64_bit, has_debug_info;
    struct wg_view source, options; /* the file and the compiler's flags; either may be empty */
};

struct wg_image {
    enum wg_image_kind kind;
    struct wg_arch arch;
    enum wg_compression compression;
    struct wg_bytes stored;
    uint64_t size;               /* that it claims to have, once unpacked */
    struct wg_image_label label; /* zero outside a fatbin */
};

typedef WG_ARRAY(struct wg_image) wg_images;

/* An image's content. Zero is nothing. */
struct wg_unpacked {
    struct wg_bytes bytes;
    void *owned; /* NULL if the bytes are the stored ones; else to be freed */
};

enum wg_status wg_image_unpack(const struct wg_image *image, struct wg_error *err,
                               struct wg_unpacked *out);

/* The text of a PTX image, without its padding. */
struct wg_view wg_unpacked_text(const struct wg_unpacked *unpacked);

/* What nvcc's -gencode calls it: "sm_90", "compute_90" or "lto_90". */
struct wg_arch_name wg_image_name(enum wg_image_kind kind, struct wg_arch arch);

/* Passes `status` on. If it is a failure, the message comes to name the image. */
enum wg_status wg_image_blame(const struct wg_image *image, enum wg_status status,
                              struct wg_error *err);
