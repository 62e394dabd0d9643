/*
 * PTX from a fatbin says where it came from in .loc directives. A cubin's own copy has those
 * blanked, so there we go from the PTX line to the machine code that it became, and from that to
 * the source.
 */
#include "program/source_map.h"

#include "binary/line_table.h"
#include "program/linked.h"
#include "ptx/body.h"

#include <stdlib.h>

struct ptx_line {
    const struct wg_line_row *source; /* NULL if it has no machine code */
    struct wg_view first_word;        /* such as its opcode; empty on a blank line */
};

struct wg_source_map {
    struct wg_arena arena;
    const struct wg_loadable *loadable;
    struct wg_ptx_module *module;
    WG_ARRAY(struct wg_ptx_function *) functions; /* those that are defined, as the text has them */
    const struct wg_cubin *cubin; /* the last whose tables were read; units may share it */
    struct wg_line_table ptx_lines, source_lines;
    WG_ARRAY(struct ptx_line) lines;         /* by number, set in a cubin's own PTX */
    WG_ARRAY(struct wg_source_frame) frames; /* of the stack being built */
};

/* Adds lines until the unit's text ends. */
static void split_lines(struct wg_source_map *map, const struct wg_ptx_unit *unit)
{
    while (map->lines.count < unit->first_line)
        WG_PUSH(&map->lines, (struct ptx_line){0});
    const char *end = unit->text.data + unit->text.length;
    for (const char *text = unit->text.data; text < end && *text; text += *text == '\n') {
        text += strspn(text, " \t\r");
        WG_PUSH(&map->lines, (struct ptx_line){.first_word = {text, strcspn(text, " \t\r\n")}});
        text += strcspn(text, "\n");
    }
}

/* In a linked cubin, a row's file is the section with its unit's PTX. */
static void join_sequence(struct wg_source_map *map, const struct wg_ptx_unit *unit,
                          const char *ptx_section, const struct wg_line_sequence *sequence,
                          uint32_t section)
{
    for (size_t i = 0; i < sequence->row_count; i++) {
        const struct wg_line_row *row = &sequence->rows[i];
        if (!row->line || (ptx_section && row->file && strcmp(row->file, ptx_section) != 0))
            continue;
        size_t line = (size_t)unit->first_line + row->line - 1;
        bool has_code = i + 1 == sequence->row_count || row[1].address != row->address;
        if (has_code && line < map->lines.count && !map->lines.items[line].source)
            map->lines.items[line].source =
                wg_line_table_find(&map->source_lines, section, row->address);
    }
}

static enum wg_status join_tables(struct wg_source_map *map, const struct wg_ptx_unit *unit,
                                  const struct wg_loadable *origin, struct wg_error *err)
{
    const struct wg_cubin *cubin = wg_loadable_cubin(origin);
    if (cubin != map->cubin) {
        map->cubin = cubin;
        WG_TRY(wg_line_table_read(cubin, WG_PTX_LINES, &map->arena, err, &map->ptx_lines));
        WG_TRY(wg_line_table_read(cubin, WG_SOURCE_LINES, &map->arena, err, &map->source_lines));
    }
    split_lines(map, unit);
    for (uint32_t section = 0; section < map->ptx_lines.section_count; section++)
        for (const struct wg_line_sequence *sequence = map->ptx_lines.by_section[section]; sequence;
             sequence = sequence->next)
            join_sequence(map, unit, wg_loadable_ptx_section(origin), sequence, section);
    return WG_OK;
}

static int compare_places(const void *a, const void *b)
{
    const struct wg_ptx_function *const *first = a, *const *second = b;
    return ((*first)->text.data > (*second)->text.data) -
           ((*first)->text.data < (*second)->text.data);
}

static void sort_functions(struct wg_source_map *map)
{
    for (size_t i = 0; i < map->module->function_count; i++)
        if (map->module->functions[i]->is_defined)
            WG_PUSH(&map->functions, map->module->functions[i]);
    if (map->functions.count)
        qsort(map->functions.items, map->functions.count, sizeof(struct wg_ptx_function *),
              compare_places);
}

enum wg_status wg_source_map_create(const struct wg_loadable *loadable, struct wg_error *err,
                                    struct wg_source_map **out)
{
    struct wg_source_map *map = wg_alloc(1, sizeof *map);
    map->loadable = loadable;
    enum wg_status status = wg_loadable_parse(loadable, err, &map->module);
    if (status == WG_OK)
        sort_functions(map);
    for (size_t i = 0; status == WG_OK && i < map->module->unit_count; i++) {
        const struct wg_loadable *unit = wg_loadable_unit(loadable, i);
        if (wg_loadable_ptx_is_embedded(unit))
            status = join_tables(map, &map->module->units[i], unit, err);
    }
    *out = status == WG_OK ? map : NULL;
    if (status != WG_OK)
        wg_source_map_destroy(map);
    return status;
}

void wg_source_map_destroy(struct wg_source_map *map)
{
    if (!map)
        return;
    if (map->module)
        wg_ptx_module_destroy(map->module);
    free(map->functions.items);
    free(map->lines.items);
    free(map->frames.items);
    wg_arena_clear(&map->arena);
    free(map);
}

struct wg_ptx_module *wg_source_map_module(const struct wg_source_map *map)
{
    return map->module;
}

/*
 * ptxas merges instructions, so many lines have no machine code of their own. These are the
 * neighbours that may stand in for one, best first.
 */
enum kinship {
    SAME_LOC,    /* no blank line lies between them */
    SAME_ACCESS, /* a load or store like it, into which it was likely widened */
    ANY,
    KINSHIP_COUNT
};

enum {
    FARTHEST_SAME_ACCESS = 48 /* lines */
};

static bool is_same_access(struct wg_view a, struct wg_view b)
{
    return a.length == b.length && a.length > strlen("ld.") && !memcmp(a.data, b.data, a.length) &&
           (wg_starts_with(a.data, "ld.") || wg_starts_with(a.data, "st."));
}

/* The first row of such a neighbour on the way from `start` to `last`; NULL if there is none. */
static const struct wg_line_row *walk(const struct wg_source_map *map, uint32_t start,
                                      uint32_t last, enum kinship kinship)
{
    const struct ptx_line *lines = map->lines.items;
    for (uint32_t at = start, steps = 0; at < map->lines.count; at += at < last ? 1 : -1, steps++) {
        if ((kinship == SAME_LOC && !lines[at].first_word.length) ||
            (kinship == SAME_ACCESS && steps > FARTHEST_SAME_ACCESS))
            break;
        if (lines[at].source && (kinship != SAME_ACCESS ||
                                 is_same_access(lines[at].first_word, lines[start].first_word)))
            return lines[at].source;
        if (at == last)
            break;
    }
    return NULL;
}

/* A wide access stands where its first part did; other work merges into what later uses it. */
static const struct wg_line_row *nearest_row(const struct wg_source_map *map,
                                             const struct wg_ptx_function *function, uint32_t line)
{
    const uint32_t ends[] = {function->last_line, function->first_line};
    const struct wg_line_row *row = NULL;
    for (enum kinship kinship = 0; kinship < KINSHIP_COUNT && !row; kinship++) {
        bool looks_back_first = kinship == SAME_ACCESS;
        row = walk(map, line, ends[looks_back_first], kinship);
        if (!row)
            row = walk(map, line, ends[!looks_back_first], kinship);
    }
    return row;
}

static void add_frames_from_cubin(struct wg_source_map *map, const struct wg_ptx_function *function,
                                  uint32_t line)
{
    for (const struct wg_line_row *row = nearest_row(map, function, line); row; row = row->caller) {
        WG_PUSH(&map->frames,
                (struct wg_source_frame){row->file, row->line, row->column, row->function});
        /* ptxas may have inlined this function in turn, but in the PTX it is called. */
        if (row->function && strcmp(row->function, function->name) == 0)
            break;
    }
}

/* That of the last instruction that starts at or before the line, or else the function's own. */
static const struct wg_ptx_position *position_at(const struct wg_ptx_body *body, uint32_t line)
{
    size_t low = 0, high = body->instruction_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (body->instructions[middle].line <= line)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? body->instructions[low - 1].position : body->position;
}

static void add_frames_from_ptx(struct wg_source_map *map, struct wg_ptx_function *function,
                                uint32_t line)
{
    struct wg_error ignored;
    if (wg_ptx_parse_body(map->module, function, &ignored) != WG_OK)
        return;
    for (const struct wg_ptx_position *at = position_at(function->body, line); at;
         at = at->inlined_at)
        WG_PUSH(&map->frames,
                (struct wg_source_frame){at->file, at->line, at->column, at->function});
}

static struct wg_ptx_function *function_at(const struct wg_source_map *map, uint32_t line)
{
    size_t low = 0, high = map->functions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (map->functions.items[middle]->last_line < line)
            low = middle + 1;
        else
            high = middle;
    }
    struct wg_ptx_function *next = low < map->functions.count ? map->functions.items[low] : NULL;
    return next && next->first_line <= line ? next : NULL;
}

const struct wg_ptx_function *wg_source_map_function(struct wg_source_map *map, uint32_t ptx_line)
{
    struct wg_ptx_function *function = function_at(map, ptx_line);
    struct wg_error ignored;
    return function && wg_ptx_parse_body(map->module, function, &ignored) == WG_OK ? function
                                                                                   : NULL;
}

struct wg_source_stack wg_source_map_find(struct wg_source_map *map, uint32_t ptx_line)
{
    struct wg_ptx_function *function = function_at(map, ptx_line);
    if (!function)
        return (struct wg_source_stack){0};
    map->frames.count = 0;
    size_t unit = (size_t)(function->unit - map->module->units);
    if (wg_loadable_ptx_is_embedded(wg_loadable_unit(map->loadable, unit)))
        add_frames_from_cubin(map, function, ptx_line);
    else
        add_frames_from_ptx(map, function, ptx_line);
    if (!map->frames.count)
        WG_PUSH(&map->frames, (struct wg_source_frame){0});
    size_t count = map->frames.count;
    map->frames.items[count - 1].function = function->name;
    return (struct wg_source_stack){
        wg_arena_copy(&map->arena, map->frames.items, count, sizeof *map->frames.items), count};
}
