#include "inspect/figures.h"

static const struct {
    const char *key, *name;
} names[WG_FIGURE_COUNT] = {
    [WG_FIGURE_REGISTERS] = {"registers", "registers"},
    [WG_FIGURE_SHARED] = {"shared", "shared"},
    [WG_FIGURE_STACK] = {"stack", "stack"},
    [WG_FIGURE_SPILL_STORES] = {"spill_stores", "spill stores"},
    [WG_FIGURE_SPILL_LOADS] = {"spill_loads", "spill loads"},
    [WG_FIGURE_SIZE] = {"size", "size"},
};

uint64_t wg_figure_of(const struct wg_kernel_image *image, enum wg_figure figure)
{
    const uint64_t values[WG_FIGURE_COUNT] = {
        [WG_FIGURE_REGISTERS] = image->resources.registers,
        [WG_FIGURE_SHARED] = image->resources.shared,
        [WG_FIGURE_STACK] = image->resources.stack,
        [WG_FIGURE_SPILL_STORES] = image->spill_stores,
        [WG_FIGURE_SPILL_LOADS] = image->spill_loads,
        [WG_FIGURE_SIZE] = image->resources.code_size,
    };
    return values[figure];
}

const char *wg_figure_name(enum wg_figure figure)
{
    return names[figure].name;
}

void wg_json_set_image(json_t *object, enum wg_image_kind kind, struct wg_arch arch)
{
    static const char *const kinds[] = {
        [WG_IMAGE_CUBIN] = "sass", [WG_IMAGE_PTX] = "ptx", [WG_IMAGE_LTO] = "lto"};
    wg_json_set_text(object, "kind", kinds[kind]);
    wg_json_set_text(object, "arch", wg_arch_name(arch).text);
}

void wg_figures_write(const struct wg_kernel_image *image, json_t *object)
{
    wg_json_set_image(object, image->kind, image->arch);
    if (image->kind != WG_IMAGE_CUBIN)
        return;
    for (enum wg_figure figure = 0; figure < WG_FIGURE_COUNT; figure++)
        wg_json_set_number(object, names[figure].key, wg_figure_of(image, figure));
    if (image->resources.max_threads)
        wg_json_set_number(object, "max_threads", image->resources.max_threads);
}

static bool read_number(const json_t *object, const char *key, uint32_t *out)
{
    const json_t *value = json_object_get(object, key);
    json_int_t number = json_integer_value(value);
    *out = (uint32_t)number;
    return json_is_integer(value) && number == *out;
}

enum wg_status wg_figures_read(const json_t *object, struct wg_error *err,
                               struct wg_kernel_image *out)
{
    const char *kind = json_string_value(json_object_get(object, "kind"));
    const char *arch = json_string_value(json_object_get(object, "arch"));
    *out = (struct wg_kernel_image){.kind = WG_IMAGE_PTX};
    if (arch)
        out->arch = wg_arch_parse(arch, strlen(arch));
    if (!kind || !out->arch.sm || (strcmp(kind, "sass") != 0 && strcmp(kind, "ptx") != 0))
        return wg_fail(err, WG_MALFORMED, "an image lacks its kind or its arch");
    if (strcmp(kind, "ptx") == 0)
        return WG_OK;

    uint32_t values[WG_FIGURE_COUNT];
    for (enum wg_figure figure = 0; figure < WG_FIGURE_COUNT; figure++)
        if (!read_number(object, names[figure].key, &values[figure]))
            return wg_fail(err, WG_MALFORMED, "an image has no count in \"%s\"", names[figure].key);
    out->kind = WG_IMAGE_CUBIN;
    out->resources.registers = values[WG_FIGURE_REGISTERS];
    out->resources.shared = values[WG_FIGURE_SHARED];
    out->resources.stack = values[WG_FIGURE_STACK];
    out->resources.code_size = values[WG_FIGURE_SIZE];
    out->spill_stores = values[WG_FIGURE_SPILL_STORES];
    out->spill_loads = values[WG_FIGURE_SPILL_LOADS];
    read_number(object, "max_threads", &out->resources.max_threads);
    return WG_OK;
}
