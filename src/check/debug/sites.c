#include "check/debug/sites.h"

#include "events/talk.h"
#include "ptx/flow.h"

#include <stdlib.h>

static bool is_in_file(const struct wg_ptx_position *position, const struct wg_source_place *place)
{
    if (!place->file || !position->file)
        return !wg_symbols_is_library(position);
    size_t length = strlen(position->file), wanted = strlen(place->file);
    bool is_tail_of_path = wanted <= length;
    /* Either may be the one with more folders. */
    const char *longer = is_tail_of_path ? position->file : place->file;
    const char *tail = longer + (is_tail_of_path ? length - wanted : wanted - length);
    return strcmp(tail, is_tail_of_path ? place->file : position->file) == 0 &&
           (tail == longer || tail[-1] == '/');
}

const struct wg_ptx_position *wg_sites_match(const struct wg_ptx_position *position,
                                             const struct wg_source_place *place)
{
    for (; position; position = position->inlined_at) {
        if (place->function ? position->inlined_at && position->function &&
                                  wg_symbols_is_called(position->function, place->function)
                            : position->line == place->line && is_in_file(position, place))
            break;
    }
    return position;
}

/* Of the function itself, or of one call that was inlined into it. */
struct reach {
    bool starts_before;
    uint32_t next_line;
};

uint32_t wg_sites_nearest_line(const struct wg_symbols *symbols,
                               const struct wg_source_place *place)
{
    const struct wg_ptx_body *body = symbols->ptx->body;
    struct wg_map reaches = {0};
    struct wg_arena arena = {0};
    uint32_t nearest = UINT32_MAX;
    for (size_t i = 0; i <= body->instruction_count; i++) {
        bool is_head = i == body->instruction_count;
        for (const struct wg_ptx_position *at = is_head ? body->position : symbols->positions[i];
             at; at = at->inlined_at) {
            if (!at->line || !is_in_file(at, place))
                continue;
            void **slot = wg_map_slot(&reaches, &at->inlined_at, sizeof(void *));
            struct reach *reach = *slot = *slot ? *slot : wg_arena_alloc(&arena, 1, sizeof *reach);
            reach->starts_before |= at->line <= place->line;
            if (!is_head && at->line >= place->line && at->line - 1 < reach->next_line - 1)
                reach->next_line = at->line;
            if (reach->starts_before && reach->next_line)
                nearest = WG_MIN(nearest, reach->next_line);
        }
    }
    wg_map_clear(&reaches);
    wg_arena_clear(&arena);
    return nearest == UINT32_MAX ? 0 : nearest;
}

uint32_t wg_sites_entry(const struct wg_symbols *symbols)
{
    uint32_t first = 0;
    while (symbols->die && wg_symbols_is_prologue(symbols, first))
        first++;
    return first;
}

static struct wg_site_spot entry_of(const struct wg_symbols *symbols)
{
    uint32_t first = wg_sites_entry(symbols);
    const struct wg_ptx_position *own = symbols->positions[first];
    while (own && own->inlined_at)
        own = own->inlined_at;
    return (struct wg_site_spot){first, own, false};
}

static bool means_entry(const struct wg_symbols *symbols, const struct wg_source_place *place)
{
    if (!place->function)
        return symbols->die && wg_sites_match(symbols->ptx->body->position, place);
    return (symbols->ptx->is_kernel && strcmp(place->function, WG_ANY_KERNEL) == 0) ||
           wg_symbols_is_called(symbols->ptx->name, place->function);
}

/* The head of a `for` or a `while` begins once, as in gdb, unless the whole loop is on its line. */
static bool loops_through_line(const struct wg_symbols *symbols,
                               const struct wg_source_place *place, size_t head, size_t branch)
{
    if (head > branch || !wg_sites_match(symbols->positions[head], place))
        return false;
    if (!wg_sites_match(symbols->positions[branch], place))
        return true;
    while (head < branch && wg_sites_match(symbols->positions[head], place))
        head++;
    return head == branch;
}

/* Where the line may begin anew. */
static bool *find_starts(const struct wg_symbols *symbols, const struct wg_source_place *place)
{
    const struct wg_ptx_body *body = symbols->ptx->body;
    bool *starts = wg_alloc(body->instruction_count + 1, sizeof *starts);
    for (size_t i = 0; !place->function && i < body->instruction_count; i++) {
        size_t count = 0;
        const struct wg_ptx_instruction *instruction = &body->instructions[i];
        bool jumps = wg_ptx_opcode_row(instruction->form->opcode)->effect == WG_PTX_JUMPS;
        const struct wg_ptx_operand *targets =
            jumps ? wg_ptx_jump_targets(instruction, &count) : NULL;
        for (size_t n = 0; n < count; n++)
            starts[targets[n].index] |=
                !symbols->die || loops_through_line(symbols, place, targets[n].index, i);
        starts[i + 1] |= jumps && !symbols->die;
    }
    return starts;
}

/*
 * With -G a line begins once in each inlined copy. An optimiser copies and scatters lines, so there
 * it may begin in each basic block.
 */
void wg_sites_find(const struct wg_symbols *symbols, const struct wg_source_place *place,
                   wg_site_spots *out)
{
    const struct wg_ptx_body *body = symbols->ptx->body;
    struct wg_site_spot entry = entry_of(symbols);
    out->count = 0;
    if (means_entry(symbols, place)) {
        WG_PUSH(out, entry);
        return;
    }
    bool *starts = find_starts(symbols, place);
    struct wg_map last_blocks = {0};
    const struct wg_ptx_position *last = NULL, *match = NULL;
    for (uintptr_t i = entry.instruction, block = 1; i < body->instruction_count; i++) {
        block += starts[i];
        if (symbols->positions[i] != last)
            match = wg_sites_match(last = symbols->positions[i], place);
        void **slot = match ? wg_map_slot(&last_blocks, &match->inlined_at, sizeof(void *)) : NULL;
        if (slot && (uintptr_t)*slot != block) {
            WG_PUSH(out, (struct wg_site_spot){(uint32_t)i, match, *slot != NULL});
            *slot = (void *)block;
        }
    }
    wg_map_clear(&last_blocks);
    free(starts);
}
