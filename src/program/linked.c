#include "program/linked.h"

#include "binary/link.h"
#include "program/grid_groups.h"
#include "program/loadable_state.h"
#include "ptx/module.h"

#include <stdlib.h>

bool wg_container_is_device_runtime(struct wg_bytes container)
{
    struct wg_loadable *any = wg_alloc(1, sizeof *any);
    struct wg_error ignored;
    wg_loadable_read_cubin(any, container, NULL, &ignored);
    bool is_it = false;
    for (size_t i = 0; any->cubin && !any->cubin->is_linked && i < any->cubin->symbol_count; i++) {
        const struct wg_cubin_symbol *symbol = &any->cubin->symbols[i];
        is_it |= symbol->section && strcmp(symbol->name, "__cudaCDP2LaunchDeviceV2") == 0;
    }
    wg_loadable_close(any);
    return is_it;
}

/* As the unit of a .cu file with only host code does. */
static bool defines_nothing(const struct wg_cubin *cubin)
{
    for (size_t i = 0; i < cubin->symbol_count; i++)
        if (cubin->symbols[i].section && cubin->symbols[i].size)
            return false;
    return true;
}

static void name_unit(struct wg_loadable *unit, struct wg_view name, size_t number)
{
    for (size_t i = 0; i < unit->images.count && !name.length; i++)
        name = unit->images.items[i].label.source;
    if (name.length)
        wg_text_add_printable(&unit->name, name);
    else
        wg_text_printf(&unit->name, "unit %zu", number);
}

static enum wg_status add_unit(struct wg_loadable *link, const struct wg_link_unit *source,
                               size_t number, const struct wg_gpu *gpu, struct wg_error *err)
{
    if (wg_container_is_device_runtime(source->container))
        return WG_OK;
    struct wg_loadable *unit = wg_alloc(1, sizeof *unit);
    enum wg_status status = wg_loadable_read(unit, source->container, gpu, err);
    name_unit(unit, source->name, number);
    if (status == WG_OK) {
        WG_PUSH(&link->units, unit);
        return WG_OK;
    }
    bool is_idle = status == WG_UNSUPPORTED && unit->cubin && defines_nothing(unit->cubin);
    wg_error_prefix(err, "%s", unit->name.data);
    wg_loadable_close(unit);
    return is_idle ? WG_OK : status;
}

/* With -lineinfo or -G, a linker keeps a section of PTX for each unit. False if there is none. */
static bool take_units_from_cubin(struct wg_loadable *link)
{
    while (link->units.count)
        wg_loadable_close(link->units.items[--link->units.count]);
    for (size_t i = 0; link->cubin && i < link->cubin->elf.section_count; i++) {
        const struct wg_section *section = &link->cubin->elf.sections[i];
        if (!wg_starts_with(section->name, WG_PTX_SECTION) || !section->bytes.size)
            continue;
        struct wg_loadable *unit = wg_alloc(1, sizeof *unit);
        wg_cubin_add_ptx(section, &unit->embedded_ptx);
        unit->ptx = wg_view_of(unit->embedded_ptx.data);
        unit->ptx_arch.sm = link->cubin->virtual_sm;
        unit->ptx_section = section->name;
        unit->cubin = link->cubin;
        WG_PUSH(&link->units, unit);
        name_unit(unit, (struct wg_view){0}, link->units.count);
    }
    return link->units.count > 0;
}

static void add_grid_groups_if_used(struct wg_loadable *link)
{
    bool is_used = false;
    for (size_t i = 0; i < link->units.count; i++)
        is_used |= wg_grid_groups_are_used_by(link->units.items[i]->ptx);
    if (!is_used)
        return;
    struct wg_loadable *unit = wg_alloc(1, sizeof *unit);
    unit->ptx = wg_grid_groups_ptx();
    wg_text_add(&unit->name, "the device runtime");
    WG_PUSH(&link->units, unit);
}

static void join_texts(struct wg_loadable *link)
{
    for (size_t i = 0; i < link->units.count; i++) {
        const struct wg_loadable *unit = link->units.items[i];
        wg_text_append(&link->linked_ptx, unit->ptx.data, unit->ptx.length);
        wg_text_add(&link->linked_ptx, "\n");
        if (unit->ptx_arch.sm >= link->ptx_arch.sm)
            link->ptx_arch = unit->ptx_arch;
    }
    link->ptx = (struct wg_view){wg_text_string(&link->linked_ptx), link->linked_ptx.length};
}

static enum wg_status read_link(struct wg_loadable *link, struct wg_bytes container,
                                const wg_link_units *units, const struct wg_gpu *gpu,
                                struct wg_error *err)
{
    link->is_linked = true;
    WG_TRY(wg_loadable_read_cubin(link, container, gpu, err));
    for (size_t i = 0; i < units->count; i++)
        WG_TRY(add_unit(link, &units->items[i], i + 1, gpu, err));
    return WG_OK;
}

enum wg_status wg_loadable_link(struct wg_bytes container, const struct wg_gpu *gpu,
                                struct wg_error *err, struct wg_loadable **out)
{
    struct wg_loadable *link = *out = wg_alloc(1, sizeof *link);
    wg_link_units units = {0};
    wg_link_read(container, &units);
    enum wg_status status = units.count ? read_link(link, container, &units, gpu, err)
                                        : wg_loadable_read(link, container, gpu, err);
    free(units.items);
    /* The cubin also has the PTX that link-time optimisation made. */
    if (status == WG_UNSUPPORTED && take_units_from_cubin(link)) {
        link->is_linked = true;
        status = WG_OK;
    }
    if (status == WG_OK && link->is_linked) {
        add_grid_groups_if_used(link);
        join_texts(link);
    }
    return wg_loadable_keep(status, out);
}

static bool forbids_fusing(const void *options, size_t length)
{
    static const char *const flags[] = {"-fmad false", "-fmad=false", "-O0", "-O 0"};
    for (size_t i = 0; length && i < WG_COUNT(flags); i++)
        if (memmem(options, length, flags[i], strlen(flags[i])))
            return true;
    return false;
}

/* The flags for ptxas lie beside the PTX, and in a note of the cubin that it made. */
static bool is_unfused(const struct wg_loadable *unit)
{
    for (size_t i = 0; i < unit->images.count; i++) {
        struct wg_view options = unit->images.items[i].label.options;
        if (forbids_fusing(options.data, options.length))
            return true;
    }
    const struct wg_section *note =
        unit->cubin ? wg_elf_find(&unit->cubin->elf, ".note.nv.tkinfo") : NULL;
    return note && forbids_fusing(note->bytes.data, note->bytes.size);
}

enum wg_status wg_loadable_parse(const struct wg_loadable *loadable, struct wg_error *err,
                                 struct wg_ptx_module **out)
{
    if (!loadable->is_linked) {
        struct wg_ptx_unit only = {.text = loadable->ptx, .is_unfused = is_unfused(loadable)};
        return wg_ptx_link(&only, 1, err, out);
    }
    size_t count = loadable->units.count;
    struct wg_ptx_unit *units = wg_alloc(count, sizeof *units);
    const char *text = loadable->ptx.data;
    for (size_t i = 0; i < count; i++) {
        const struct wg_loadable *unit = loadable->units.items[i];
        units[i].name = unit->name.data;
        units[i].is_unfused = is_unfused(unit);
        units[i].is_for_linker = true;
        units[i].text = (struct wg_view){text, unit->ptx.length + 1};
        text += units[i].text.length;
    }
    enum wg_status status = wg_ptx_link(units, count, err, out);
    free(units);
    return status;
}

const struct wg_loadable *wg_loadable_unit(const struct wg_loadable *loadable, size_t index)
{
    return loadable->is_linked ? loadable->units.items[index] : loadable;
}

const char *wg_loadable_ptx_section(const struct wg_loadable *unit)
{
    return unit->ptx_section;
}
