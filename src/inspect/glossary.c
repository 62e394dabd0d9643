#include "inspect/glossary.h"

#include "program/names.h"

#include <stdlib.h>

static const char **slot_of(struct wg_glossary *glossary, struct wg_view symbol)
{
    return (const char **)wg_map_slot(&glossary->names, symbol.data, symbol.length);
}

void wg_glossary_add(struct wg_glossary *glossary, const struct wg_program *program,
                     struct wg_bytes container, const char *const *symbols, size_t count)
{
    WG_ARRAY(struct wg_naming) namings = {0};
    for (size_t i = 0; i < count; i++) {
        const char **name = slot_of(glossary, wg_view_of(symbols[i]));
        if (*name)
            continue;
        const struct wg_kernel *kernel = wg_program_find_kernel(program, symbols[i]);
        *name = kernel ? wg_kernel_in_container(kernel, container)->short_name : symbols[i];
        if (!kernel)
            WG_PUSH(&namings, (struct wg_naming){.symbol = symbols[i]});
    }
    wg_names_shorten(&glossary->arena, namings.items, namings.count);
    for (size_t i = 0; i < namings.count; i++)
        *slot_of(glossary, wg_view_of(namings.items[i].symbol)) = namings.items[i].short_name;
    free(namings.items);
}

const char *wg_glossary_name(struct wg_glossary *glossary, struct wg_view symbol)
{
    const char **name = slot_of(glossary, symbol);
    if (!*name)
        *name = wg_name_brief(&glossary->arena,
                              wg_arena_strndup(&glossary->arena, symbol.data, symbol.length));
    return *name;
}

void wg_glossary_clear(struct wg_glossary *glossary)
{
    wg_map_clear(&glossary->names);
    wg_arena_clear(&glossary->arena);
}
