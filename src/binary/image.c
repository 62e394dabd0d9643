#include "binary/image.h"

#include <inttypes.h>
#include <limits.h>
#include <lz4.h>
#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

static bool decompress(const struct wg_image *image, void *buffer)
{
    struct wg_bytes stored = image->stored;
    if (image->compression == WG_ZSTD)
        return ZSTD_decompress(buffer, image->size, stored.data, stored.size) == image->size;
    return LZ4_decompress_safe((const char *)stored.data, buffer, (int)stored.size,
                               (int)image->size) == (int)image->size;
}

enum wg_status wg_image_unpack(const struct wg_image *image, struct wg_error *err,
                               struct wg_unpacked *out)
{
    *out = (struct wg_unpacked){0};
    if (image->compression == WG_UNCOMPRESSED) {
        out->bytes = image->stored;
        return WG_OK;
    }
    if (image->size == 0 || image->size > INT_MAX || image->stored.size > INT_MAX)
        return wg_fail(err, WG_MALFORMED, "corrupt: it claims %" PRIu64 " bytes", image->size);
    void *buffer = malloc(image->size);
    if (!buffer)
        return wg_fail(err, WG_NO_MEMORY, "no memory for its %" PRIu64 " bytes", image->size);
    if (!decompress(image, buffer)) {
        free(buffer);
        return wg_fail(err, WG_MALFORMED, "corrupt %s data",
                       image->compression == WG_ZSTD ? "zstd" : "LZ4");
    }
    *out = (struct wg_unpacked){{buffer, image->size}, buffer};
    return WG_OK;
}

struct wg_view wg_unpacked_text(const struct wg_unpacked *unpacked)
{
    const char *text = unpacked->bytes.size ? (const char *)unpacked->bytes.data : "";
    return (struct wg_view){text, strnlen(text, unpacked->bytes.size)};
}

struct wg_arch_name wg_image_name(enum wg_image_kind kind, struct wg_arch arch)
{
    static const char *const prefixes[] = {
        [WG_IMAGE_CUBIN] = "sm", [WG_IMAGE_PTX] = "compute", [WG_IMAGE_LTO] = "lto"};
    struct wg_arch_name name;
    snprintf(name.text, sizeof name.text, "%s_%u%.1s", prefixes[kind], arch.sm, &arch.suffix);
    return name;
}

enum wg_status wg_image_blame(const struct wg_image *image, enum wg_status status,
                              struct wg_error *err)
{
    if (status != WG_OK)
        wg_error_prefix(err, "the %s %s", wg_arch_name(image->arch).text,
                        image->kind == WG_IMAGE_PTX ? "PTX" : "cubin");
    return status;
}
