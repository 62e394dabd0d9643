#include "program/build_unit.h"

#include "binary/container.h"
#include "binary/toolkit.h"
#include "program/compatibility.h"

#include <ctype.h>
#include <stdlib.h>

static enum wg_status blame_member(const struct wg_build_unit *unit, enum wg_status status,
                                   struct wg_error *err)
{
    if (status != WG_OK && unit->container->member)
        wg_error_prefix(err, "%s", unit->container->member);
    return status;
}

enum wg_status wg_build_unit_open(const struct wg_container *container, struct wg_error *err,
                                  struct wg_build_unit *out)
{
    *out = (struct wg_build_unit){.container = container};
    struct wg_bytes bytes = container->bytes;
    WG_TRY(blame_member(out, wg_container_images(bytes, err, &out->images), err));
    /* Outside a fatbin, only the text tells the version. */
    if (wg_is_ptx(bytes)) {
        unsigned version =
            wg_ptx_text_version((struct wg_view){(const char *)bytes.data, bytes.size});
        out->images.items[0].label.major = (uint16_t)(version / 10);
        out->images.items[0].label.minor = version % 10;
    }
    return WG_OK;
}

void wg_build_unit_clear(struct wg_build_unit *unit)
{
    free(unit->images.items);
    free(unit->kernels.items);
    wg_arena_clear(&unit->arena);
}

const struct wg_image *wg_build_unit_best_image(const struct wg_build_unit *unit,
                                                const struct wg_gpu *gpu)
{
    unsigned kinds = 1u << WG_IMAGE_CUBIN | 1u << WG_IMAGE_PTX;
    /* Only the linker compiles LTO-IR. */
    if (unit->container->role == WG_CONTAINER_RELOCATABLE)
        kinds |= 1u << WG_IMAGE_LTO;
    return wg_best_image(&unit->images, gpu, kinds);
}

uint64_t wg_build_unit_native_gpus(const struct wg_build_unit *unit)
{
    uint64_t set = 0;
    for (size_t i = 0; i < wg_gpu_count; i++) {
        const struct wg_image *image = wg_build_unit_best_image(unit, &wg_gpus[i]);
        set |= (uint64_t)(image && image->kind == WG_IMAGE_CUBIN) << i;
    }
    return set;
}

bool wg_build_unit_is_specific(const struct wg_build_unit *unit)
{
    for (size_t i = 0; i < unit->images.count; i++)
        if (!unit->images.items[i].arch.suffix)
            return false;
    return true;
}

/* Merely including CUB adds the first, and linking with -rdc may add the device runtime's. */
static bool is_incidental(struct wg_view symbol)
{
    static const char *const marks[] = {"11EmptyKernelI", "_Z16memcpy_3d_deviceI",
                                        "_Z16memset_3d_deviceI"};
    for (size_t i = 0; i < WG_COUNT(marks); i++)
        if (memmem(symbol.data, symbol.length, marks[i], strlen(marks[i])))
            return true;
    return false;
}

static void add_kernel(struct wg_build_unit *unit, struct wg_kernel_filter filter,
                       struct wg_view symbol)
{
    if (filter.selected ? wg_map_get(filter.selected, symbol.data, symbol.length) != NULL
                        : filter.takes_incidental || !is_incidental(symbol))
        WG_PUSH(&unit->kernels, wg_arena_strndup(&unit->arena, symbol.data, symbol.length));
}

static enum wg_status read_cubin(struct wg_build_unit *unit, struct wg_kernel_filter filter,
                                 struct wg_bytes bytes, struct wg_error *err)
{
    struct wg_cubin *cubin;
    WG_TRY(wg_cubin_open(bytes, err, &cubin));

    unit->toolkit = wg_cubin_toolkit(cubin, bytes);
    for (size_t i = 0; i < cubin->symbol_count; i++)
        if (cubin->symbols[i].is_kernel)
            add_kernel(unit, filter, wg_view_of(cubin->symbols[i].name));
    wg_cubin_close(cubin);
    return WG_OK;
}

/* The PTX may be newer than our parser, and its kernels' names are all that we need. */
static void read_ptx(struct wg_build_unit *unit, struct wg_kernel_filter filter,
                     struct wg_view text)
{
    static const char directive[] = ".entry";
    const char *at = text.data, *end = at + text.length;
    while (at < end && (at = memmem(at, (size_t)(end - at), directive, strlen(directive)))) {
        const char *gap = at += strlen(directive);
        while (at < end && isspace((unsigned char)*at))
            at++;
        const char *name = at;
        while (at < end && (isalnum((unsigned char)*at) || *at == '_' || *at == '$'))
            at++;
        if (name > gap && at > name)
            add_kernel(unit, filter, (struct wg_view){name, (size_t)(at - name)});
    }
}

const struct wg_image *wg_build_unit_cheapest_image(const struct wg_build_unit *unit)
{
    const wg_images *images = &unit->images;
    const struct wg_image *best = NULL;
    for (size_t i = 0; i < images->count; i++) {
        const struct wg_image *image = &images->items[i];
        if (image->kind != WG_IMAGE_LTO &&
            (!best || image->kind < best->kind ||
             (image->kind == best->kind && image->size < best->size)))
            best = image;
    }
    return best;
}

enum wg_status wg_build_unit_read(struct wg_build_unit *unit, struct wg_kernel_filter filter,
                                  struct wg_error *err)
{
    const struct wg_image *image = wg_build_unit_cheapest_image(unit);
    struct wg_unpacked unpacked = {0};
    enum wg_status status = wg_image_unpack(image, err, &unpacked);
    if (status == WG_OK && image->kind == WG_IMAGE_CUBIN)
        status = read_cubin(unit, filter, unpacked.bytes, err);
    else if (status == WG_OK)
        read_ptx(unit, filter, wg_unpacked_text(&unpacked));
    free(unpacked.owned);
    unit->is_read = true;
    return blame_member(unit, wg_image_blame(image, status, err), err);
}
