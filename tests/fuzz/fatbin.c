/* Whatever may hold GPU code: fatbins, links, host objects and archives. */
#include "fuzz.h"

#include "binary/archive.h"
#include "binary/link.h"
#include "program/loadable.h"
#include "program/program.h"

static bool lies_within(struct wg_bytes part, struct wg_bytes whole)
{
    size_t offset = (uintptr_t)part.data - (uintptr_t)whole.data;
    return !part.size || (offset <= whole.size && part.size <= whole.size - offset);
}

static void unpack_images(struct wg_bytes container)
{
    struct wg_error err = {""};
    wg_images images = {0};
    is_accepted(wg_container_images(container, &err, &images), &err);
    for (size_t i = 0; i < images.count; i++) {
        const struct wg_image *image = &images.items[i];
        struct wg_view source = image->label.source, options = image->label.options;
        REQUIRE(lies_within(image->stored, container));
        touch_bytes((struct wg_bytes){(const uint8_t *)source.data, source.length});
        touch_bytes((struct wg_bytes){(const uint8_t *)options.data, options.length});
        struct wg_unpacked unpacked;
        if (!is_accepted(wg_image_unpack(image, &err, &unpacked), &err))
            continue;
        REQUIRE(unpacked.bytes.size == image->size);
        free(unpacked.owned);
    }
    free(images.items);
}

static void load(struct wg_bytes container)
{
    struct wg_error err = {""};
    struct wg_loadable *loadable;
    const struct wg_gpu *gpu = wg_container_default_gpu(container);
    if (is_accepted(wg_loadable_open(container, gpu, &err, &loadable), &err))
        wg_loadable_close(loadable);
}

/* A link gives back the container that went into it. */
static void link_and_read(struct wg_bytes container)
{
    wg_link_units units = {0};
    wg_link_read(container, &units);
    if (!units.count) {
        struct wg_link_unit unit = {container, wg_view_of("unit")};
        struct wg_bytes link = wg_link_create(container, &unit, 1);
        wg_link_read(link, &units);
        REQUIRE(units.count == 1 && units.items->container.size == container.size);
        REQUIRE(memcmp(units.items->container.data, container.data, container.size) == 0);
        load(link);
        free((void *)link.data);
    }
    free(units.items);
}

void fuzz_fatbin(struct wg_bytes input)
{
    struct wg_archive archive;
    if (wg_archive_open(input, &archive) && archive.is_thin)
        return; /* it would have us open whichever files it names */

    struct wg_error err = {""};
    struct wg_gpu_code code = {0};
    is_accepted(wg_gpu_code_read(input, &err, &code), &err);
    for (size_t i = 0; i < code.containers.count; i++) {
        struct wg_bytes container = code.containers.items[i].bytes;
        REQUIRE(lies_within(container, input));
        unpack_images(container);
        load(container);
        link_and_read(container);
    }
    wg_gpu_code_clear(&code);

    struct wg_program *program;
    if (is_accepted(wg_program_read(input, &err, &program), &err))
        wg_program_close(program);
}
