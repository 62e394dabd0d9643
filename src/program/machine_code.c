#include "program/machine_code.h"

#include "base/map.h"
#include "program/ptx_copy.h"

#include <stdlib.h>

struct wg_machine_code {
    struct wg_loadable *loadable;
    const struct wg_cubin *cubin;
    WG_ARRAY(struct wg_routine) routines;    /* by section and address */
    struct wg_map routines_by_symbol;        /* those that start a section */
    wg_relocations relocations;              /* of code and data, by section and offset */
    uint32_t variables_bank, addresses_bank; /* their sections, or 0 */
    struct wg_line_table source_lines, ptx_lines;
    struct wg_map agreements; /* of a copy of PTX in the cubin with some other PTX: each a bool */
    struct wg_arena arena;
};

struct position {
    uint32_t section;
    uint64_t offset;
};

typedef struct position position_of(const void *item);

static struct position routine_position(const void *item)
{
    const struct wg_routine *routine = item;
    return (struct position){routine->section, routine->start};
}

static struct position relocation_position(const void *item)
{
    const struct wg_relocation *relocation = item;
    return (struct position){relocation->section, relocation->offset};
}

static int compare_positions(struct position a, struct position b)
{
    if (a.section != b.section)
        return a.section < b.section ? -1 : 1;
    return WG_COMPARE(a.offset, b.offset);
}

static int compare_routines(const void *a, const void *b)
{
    return compare_positions(routine_position(a), routine_position(b));
}

static int compare_relocations(const void *a, const void *b)
{
    return compare_positions(relocation_position(a), relocation_position(b));
}

/* Of sorted items, the first that lies in `from`'s section, at or after it; NULL if none does. */
static const void *first_from(const void *items, size_t count, size_t size, position_of *position,
                              struct position from)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_positions(position((const char *)items + middle * size), from) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const void *found = low < count ? (const char *)items + low * size : NULL;
    return found && position(found).section == from.section ? found : NULL;
}

static const struct wg_routine *routine_from(const struct wg_machine_code *code, uint32_t section,
                                             uint64_t address)
{
    return first_from(code->routines.items, code->routines.count, sizeof *code->routines.items,
                      routine_position, (struct position){section, address});
}

/* Opening. */

/* A kernel's copy of a function is called "$kernel$function". */
static const char *function_name(const char *symbol)
{
    return *symbol == '$' ? strrchr(symbol, '$') + 1 : symbol;
}

static void collect_routines(struct wg_machine_code *code)
{
    const struct wg_cubin *cubin = code->cubin;
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        const struct wg_cubin_symbol *symbol = &cubin->symbols[i];
        size_t size = cubin->elf.sections[symbol->section].bytes.size;
        if (symbol->is_function && symbol->section && symbol->value < size)
            WG_PUSH(&code->routines,
                    (struct wg_routine){function_name(symbol->name), symbol->section, symbol->value,
                                        size, symbol->is_kernel ? symbol : NULL});
    }
    if (code->routines.count)
        qsort(code->routines.items, code->routines.count, sizeof *code->routines.items,
              compare_routines);
}

/* A kernel's symbol spans its copies of functions too, so each routine ends at the next. */
static void read_routines(struct wg_machine_code *code)
{
    collect_routines(code);
    for (size_t i = 0; i < code->routines.count; i++) {
        struct wg_routine *routine = &code->routines.items[i];
        const struct wg_routine *next = routine_from(code, routine->section, routine->start + 1);
        routine->end = next ? next->start : routine->end;
        if (routine->start)
            routine->kernel = routine_from(code, routine->section, 0)->kernel;
        else
            *wg_map_slot(&code->routines_by_symbol, routine->symbol, strlen(routine->symbol)) =
                routine;
    }
}

static enum wg_status read_relocations(struct wg_machine_code *code, struct wg_error *err)
{
    const struct wg_elf *elf = &code->cubin->elf;
    for (size_t i = 0; i < elf->section_count; i++) {
        const struct wg_section *changed = wg_relocated_section(code->cubin, &elf->sections[i]);
        if (changed && changed->flags & SHF_ALLOC &&
            !wg_relocations_read(code->cubin, &elf->sections[i], &code->relocations))
            return wg_fail(err, WG_MALFORMED, "corrupt cubin: a relocation names no symbol");
    }
    if (code->relocations.count)
        qsort(code->relocations.items, code->relocations.count, sizeof *code->relocations.items,
              compare_relocations);
    return WG_OK;
}

static uint32_t section_index(const struct wg_cubin *cubin, const char *name)
{
    const struct wg_section *section = wg_elf_find(&cubin->elf, name);
    return section ? (uint32_t)(section - cubin->elf.sections) : 0;
}

static enum wg_status read_code(struct wg_machine_code *code, struct wg_bytes container,
                                const struct wg_gpu *gpu, struct wg_error *err)
{
    WG_TRY(wg_loadable_open_cubin(container, gpu, err, &code->loadable));
    code->cubin = wg_loadable_cubin(code->loadable);
    code->variables_bank = section_index(code->cubin, ".nv.constant3");
    code->addresses_bank = section_index(code->cubin, ".nv.constant4");
    read_routines(code);
    WG_TRY(read_relocations(code, err));
    WG_TRY(
        wg_line_table_read(code->cubin, WG_SOURCE_LINES, &code->arena, err, &code->source_lines));
    return wg_line_table_read(code->cubin, WG_PTX_LINES, &code->arena, err, &code->ptx_lines);
}

enum wg_status wg_machine_code_open(struct wg_bytes container, const struct wg_gpu *gpu,
                                    struct wg_error *err, struct wg_machine_code **out)
{
    struct wg_machine_code *code = wg_alloc(1, sizeof *code);
    enum wg_status status = read_code(code, container, gpu, err);
    *out = status == WG_OK ? code : NULL;
    if (status != WG_OK)
        wg_machine_code_close(code);
    return status;
}

void wg_machine_code_close(struct wg_machine_code *code)
{
    if (!code)
        return;
    free(code->routines.items);
    free(code->relocations.items);
    wg_map_clear(&code->routines_by_symbol);
    wg_map_clear(&code->agreements);
    wg_arena_clear(&code->arena);
    wg_loadable_close(code->loadable);
    free(code);
}

const struct wg_loadable *wg_machine_code_loadable(const struct wg_machine_code *code)
{
    return code->loadable;
}

const struct wg_cubin *wg_machine_code_cubin(const struct wg_machine_code *code)
{
    return code->cubin;
}

struct wg_arch wg_machine_code_arch(const struct wg_machine_code *code)
{
    return wg_loadable_cubin_arch(code->loadable);
}

/* Routines. */

const struct wg_routine *wg_machine_code_routines(const struct wg_machine_code *code, size_t *count)
{
    *count = code->routines.count;
    return code->routines.items;
}

const struct wg_routine *wg_machine_code_find(const struct wg_machine_code *code,
                                              const struct wg_routine *kernel, const char *symbol)
{
    for (const struct wg_routine *copy = kernel; copy;
         copy = routine_from(code, copy->section, copy->end))
        if (strcmp(copy->symbol, symbol) == 0)
            return copy;
    return wg_map_get(&code->routines_by_symbol, symbol, strlen(symbol));
}

const struct wg_routine *wg_machine_code_routine_at(const struct wg_machine_code *code,
                                                    uint32_t section, uint64_t address)
{
    const struct wg_routine *routine = routine_from(code, section, address);
    return routine && routine->start == address ? routine : NULL;
}

const struct wg_relocation *wg_machine_code_relocation(const struct wg_machine_code *code,
                                                       uint32_t section, uint64_t start,
                                                       uint64_t end)
{
    const struct wg_relocation *found =
        first_from(code->relocations.items, code->relocations.count, sizeof *found,
                   relocation_position, (struct position){section, start});
    return found && found->offset < end ? found : NULL;
}

static void add_once(const struct wg_routine *routine, wg_routines *out)
{
    for (size_t i = 0; i < out->count; i++)
        if (out->items[i] == routine)
            return;
    WG_PUSH(out, routine);
}

/* The device functions whose addresses a stretch of code or data holds. */
static void add_mentioned(const struct wg_machine_code *code, uint32_t section, uint64_t start,
                          uint64_t end, wg_routines *out)
{
    for (const struct wg_relocation *at;
         (at = wg_machine_code_relocation(code, section, start, end)); start = at->offset + 1) {
        const struct wg_routine *callee =
            wg_machine_code_routine_at(code, at->symbol->section, at->symbol->value);
        if (callee && !callee->kernel)
            add_once(callee, out);
    }
}

static void add_callees(const struct wg_machine_code *code, const struct wg_routine *caller,
                        wg_routines *out)
{
    const struct wg_routine *next = routine_from(code, caller->section, caller->end);
    if (next)
        add_once(next, out);
    add_mentioned(code, caller->section, caller->start, caller->end, out);

    /* A table of function pointers, such as a vtable, leads to functions too. */
    uint64_t start = caller->start;
    for (const struct wg_relocation *at;
         (at = wg_machine_code_relocation(code, caller->section, start, caller->end));
         start = at->offset + 1)
        if (!at->symbol->is_function)
            add_mentioned(code, at->symbol->section, at->symbol->value,
                          at->symbol->value + at->symbol->size, out);
}

void wg_machine_code_reach(const struct wg_machine_code *code, const struct wg_routine *routine,
                           wg_routines *out)
{
    size_t next = out->count;
    add_once(routine, out);
    for (; next < out->count; next++)
        add_callees(code, out->items[next], out);
}

struct wg_sass_walk wg_machine_code_walk(const struct wg_machine_code *code,
                                         const struct wg_routine *routine)
{
    struct wg_bytes bytes = {code->cubin->elf.sections[routine->section].bytes.data, routine->end};
    return (struct wg_sass_walk){wg_machine_code_arch(code).sm, bytes, routine->start};
}

/* Constant banks. */

const struct wg_cubin_symbol *wg_machine_code_constant(const struct wg_machine_code *code,
                                                       uint64_t offset)
{
    for (size_t i = 0; i < code->cubin->symbol_count && code->variables_bank; i++) {
        const struct wg_cubin_symbol *symbol = &code->cubin->symbols[i];
        if (symbol->section == code->variables_bank && offset - symbol->value < symbol->size)
            return symbol;
    }
    return NULL;
}

const struct wg_cubin_symbol *wg_machine_code_address(const struct wg_machine_code *code,
                                                      uint64_t offset)
{
    const struct wg_relocation *relocation =
        wg_machine_code_relocation(code, code->addresses_bank, offset, offset + 1);
    return relocation && !relocation->addend ? relocation->symbol : NULL;
}

/* Lines. */

/* ptxas's own routines have no rows, and the last row before them runs on over them. */
static const struct wg_line_row *find_row(const struct wg_line_table *table,
                                          const struct wg_routine *routine, uint64_t address)
{
    const struct wg_line_row *row = wg_line_table_find(table, routine->section, address);
    return row && row->address >= routine->start && row->line ? row : NULL;
}

struct wg_source_stack wg_machine_code_source(const struct wg_machine_code *code,
                                              const struct wg_routine *routine, uint64_t address,
                                              struct wg_arena *arena)
{
    const struct wg_line_row *row = find_row(&code->source_lines, routine, address);
    if (!row || !row->file)
        return (struct wg_source_stack){0};
    size_t count = 0;
    for (const struct wg_line_row *at = row; at; at = at->caller)
        count++;
    struct wg_source_frame *frames = wg_arena_alloc(arena, count, sizeof *frames);
    for (size_t i = 0; row; row = row->caller)
        frames[i++] = (struct wg_source_frame){row->file, row->line, row->column,
                                               row->caller ? row->function : routine->symbol};
    return (struct wg_source_stack){frames, count};
}

const struct wg_line_file *wg_machine_code_files(const struct wg_machine_code *code)
{
    return code->source_lines.files;
}

static bool is_copy_of(struct wg_machine_code *code, const char *section, struct wg_view ptx)
{
    const void *key[] = {section, ptx.data};
    void **slot = wg_map_slot(&code->agreements, key, sizeof key);
    if (!*slot) {
        const struct wg_section *copy = wg_elf_find(&code->cubin->elf, section);
        bool agrees = copy && copy->bytes.size &&
                      wg_ptx_copy_agrees(
                          (struct wg_view){(const char *)copy->bytes.data, copy->bytes.size}, ptx);
        *slot = wg_arena_copy(&code->arena, &agrees, 1, sizeof agrees);
    }
    return *(bool *)*slot;
}

uint32_t wg_machine_code_ptx_line(struct wg_machine_code *code, const struct wg_routine *routine,
                                  uint64_t address, struct wg_view ptx)
{
    const struct wg_line_row *row = find_row(&code->ptx_lines, routine, address);
    /* With -rdc, a row's file is the section with its unit's PTX. */
    return row && is_copy_of(code, row->file ? row->file : WG_PTX_SECTION, ptx) ? row->line : 0;
}
