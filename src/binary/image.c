#include "binary/image.h"

#include "base/limits.h"

#include <inttypes.h>
#include <limits.h>
#include <lz4.h>
#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

/* What the packed bytes tell of the size, before anything is allocated for it. */
static bool can_have_its_size(const struct wg_image *image)
{
    enum {
        BEST_LZ4_RATIO = 255
    };
    struct wg_bytes stored = image->stored;
    if (image->size == 0 || stored.size > INT_MAX)
        return false;
    if (image->compression == WG_LZ4)
        return image->size <= BEST_LZ4_RATIO * stored.size;
    unsigned long long size = ZSTD_getFrameContentSize(stored.data, stored.size);
    bool has_more_frames = ZSTD_findFrameCompressedSize(stored.data, stored.size) < stored.size;
    return size == image->size || size == ZSTD_CONTENTSIZE_UNKNOWN || has_more_frames;
}

static enum wg_status refuse_as_corrupt(const struct wg_image *image, struct wg_error *err)
{
    return wg_fail(err, WG_MALFORMED, "corrupt %s data",
                   image->compression == WG_ZSTD ? "zstd" : "LZ4");
}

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
    WG_TRY(wg_limit_bytes("it would unpack to", image->size, WG_MOST_IMAGE_SIZE, err));
    if (!can_have_its_size(image))
        return refuse_as_corrupt(image, err);
    void *buffer = malloc(image->size);
    if (!buffer)
        return wg_fail(err, WG_NO_MEMORY, "no memory for its %" PRIu64 " bytes", image->size);
    if (!decompress(image, buffer)) {
        free(buffer);
        return refuse_as_corrupt(image, err);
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
