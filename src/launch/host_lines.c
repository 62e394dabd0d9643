#include "launch/host_lines.h"

#include "base/source_path.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>

typedef WG_ARRAY(Dwarf_Die) die_array;

struct unit {
    Dwarf_Die die;
    bool is_indexed;
    die_array functions; /* those that have code */
};

struct wg_host_object {
    Dwfl *session;
    Dwfl_Module *module; /* NULL if the file could not be read */
    WG_ARRAY(struct unit) units;
    struct wg_map stacks_by_address;
};

void wg_host_lines_clear(struct wg_host_lines *lines)
{
    for (size_t i = 0; i < lines->objects.count; i++) {
        struct wg_host_object *object = lines->objects.items[i];
        for (size_t j = 0; j < object->units.count; j++)
            free(object->units.items[j].functions.items);
        free(object->units.items);
        wg_map_clear(&object->stacks_by_address);
        dwfl_end(object->session);
    }
    free(lines->objects.items);
    wg_map_clear(&lines->objects_by_path);
    wg_arena_clear(&lines->arena);
    *lines = (struct wg_host_lines){0};
}

/* libdw's own search for separate debug files may go to the network, so there is none. */
static int find_no_debug_file(Dwfl_Module *module, void **context, const char *name,
                              Dwarf_Addr base, const char *path, const char *link, GElf_Word crc,
                              char **found)
{
    (void)module, (void)context, (void)name, (void)base, (void)path, (void)link, (void)crc;
    *found = NULL;
    return -1;
}

static void open_object(const char *path, struct wg_host_object *object)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_debug_file};
    object->session = dwfl_begin(&callbacks);
    if (!object->session)
        return;
    /* At base 0, libdw's addresses are the file's own. */
    object->module = dwfl_report_elf(object->session, path, path, -1, 0, true);
    dwfl_report_end(object->session, NULL, NULL);

    Dwarf_Addr bias;
    Dwarf *dwarf = object->module ? dwfl_module_getdwarf(object->module, &bias) : NULL;
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL; dwarf && !dwarf_get_units(dwarf, unit, &unit, 0, 0, &die, 0);)
        WG_PUSH(&object->units, (struct unit){.die = die});
}

static struct wg_host_object *find_object(struct wg_host_lines *lines, const char *path)
{
    void **slot = wg_map_slot(&lines->objects_by_path, path, strlen(path));
    if (!*slot) {
        struct wg_host_object *object = wg_arena_alloc(&lines->arena, 1, sizeof *object);
        open_object(path, object);
        WG_PUSH(&lines->objects, object);
        *slot = object;
    }
    return *slot;
}

/* dwarf_getscopes misses a function that is nested in one without code, as a lambda's can be. */
static void index_functions(Dwarf_Die *parent, die_array *out)
{
    Dwarf_Die die;
    for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        if (dwarf_tag(&die) == DW_TAG_subprogram &&
            (dwarf_hasattr(&die, DW_AT_low_pc) || dwarf_hasattr(&die, DW_AT_ranges)))
            WG_PUSH(out, die);
        index_functions(&die, out);
    }
}

/* By each unit's own ranges, because Clang writes no .debug_aranges. */
static struct unit *find_unit(struct wg_host_object *object, Dwarf_Addr address)
{
    for (size_t i = 0; i < object->units.count; i++) {
        struct unit *unit = &object->units.items[i];
        if (dwarf_haspc(&unit->die, address) <= 0)
            continue;
        if (!unit->is_indexed)
            index_functions(&unit->die, &unit->functions);
        unit->is_indexed = true;
        return unit;
    }
    return NULL;
}

/* Adds the inlined calls within `scope` that hold the address, innermost first. */
static void find_inlined(Dwarf_Die *scope, Dwarf_Addr address, die_array *out)
{
    Dwarf_Die die;
    for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
        if (dwarf_haspc(&die, address) <= 0)
            continue;
        find_inlined(&die, address, out);
        if (dwarf_tag(&die) == DW_TAG_inlined_subroutine)
            WG_PUSH(out, die);
        return;
    }
}

static Dwarf_Die *find_function(struct unit *unit, Dwarf_Addr address)
{
    for (size_t i = 0; i < unit->functions.count; i++)
        if (dwarf_haspc(&unit->functions.items[i], address) > 0)
            return &unit->functions.items[i];
    return NULL;
}

static const char *string_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static uint32_t number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) == 0 ? (uint32_t)value : 0;
}

/* A function with internal linkage has only a plain name, which spells out its template's
 * arguments. */
static const char *name_of(struct wg_arena *arena, Dwarf_Die *die)
{
    const char *name = string_of(die, DW_AT_linkage_name);
    if (name || !(name = string_of(die, DW_AT_name)) || wg_starts_with(name, "operator"))
        return name;
    return wg_arena_strndup(arena, name, strcspn(name, "<"));
}

static const char *full_path(struct wg_arena *arena, struct unit *unit, const char *file)
{
    const char *folder = string_of(&unit->die, DW_AT_comp_dir);
    if (file && *file != '/' && folder)
        file = wg_arena_printf(arena, "%s/%s", folder, file);
    return wg_source_path_now(arena, file);
}

static struct wg_source_frame line_at(struct wg_arena *arena, struct unit *unit, Dwarf_Addr address)
{
    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
    int line = 0, column = 0;
    if (!row || dwarf_lineno(row, &line) != 0 || dwarf_linecol(row, &column) != 0)
        return (struct wg_source_frame){0};
    const char *file = full_path(arena, unit, dwarf_linesrc(row, NULL, NULL));
    return (struct wg_source_frame){file, .line = (uint32_t)line, .column = (uint32_t)column};
}

static struct wg_source_frame call_site(struct wg_arena *arena, struct unit *unit, Dwarf_Die *call)
{
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(&unit->die, &files, NULL);
    const char *file = dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL);
    return (struct wg_source_frame){
        .file = full_path(arena, unit, file),
        .line = number_of(call, DW_AT_call_line),
        .column = number_of(call, DW_AT_call_column),
    };
}

/* Without the ".cold" or ".isra.0" of a compiler's copy, or a symbol's version. */
static const char *symbol_at(struct wg_arena *arena, Dwfl_Module *module, Dwarf_Addr address)
{
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    bool is_inside = name && offset < symbol.st_size;
    return is_inside ? wg_arena_strndup(arena, name, strcspn(name, ".@")) : NULL;
}

static struct wg_source_stack look_up(struct wg_arena *arena, struct wg_host_object *object,
                                      Dwarf_Addr address)
{
    struct unit *unit = find_unit(object, address);
    Dwarf_Die *function = unit ? find_function(unit, address) : NULL;
    die_array calls = {0};
    if (function)
        find_inlined(function, address, &calls);

    struct wg_source_frame *frames = wg_arena_alloc(arena, calls.count + 1, sizeof *frames);
    if (unit)
        frames[0] = line_at(arena, unit, address);
    for (size_t i = 0; i < calls.count; i++) {
        frames[i].function = name_of(arena, &calls.items[i]);
        frames[i + 1] = call_site(arena, unit, &calls.items[i]);
    }
    const char *symbol = object->module ? symbol_at(arena, object->module, address) : NULL;
    frames[calls.count].function = symbol || !function ? symbol : name_of(arena, function);
    free(calls.items);
    return (struct wg_source_stack){frames, calls.count + 1};
}

struct wg_source_stack wg_host_lines_find(struct wg_host_lines *lines, struct wg_place place)
{
    struct wg_host_object *object = find_object(lines, place.object);
    void **slot = wg_map_slot(&object->stacks_by_address, &place.position, sizeof place.position);
    if (!*slot) {
        struct wg_source_stack stack = look_up(&lines->arena, object, place.position);
        *slot = wg_arena_copy(&lines->arena, &stack, 1, sizeof stack);
    }
    return *(struct wg_source_stack *)*slot;
}
