#include "check/debug/symbols.h"

#include "check/debug/naming.h"
#include "program/origin.h"

#include <stdio.h>
#include <unistd.h>

static struct wg_arena arena;
static struct wg_map of_functions, of_units, names, libraries;

static const struct wg_dwarf *dwarf_of(const struct wg_ptx_unit *unit)
{
    struct known {
        struct wg_dwarf *dwarf;
    } **slot = (struct known **)wg_map_slot(&of_units, &unit, sizeof(const struct wg_ptx_unit *));
    if (!*slot) {
        struct wg_error err;
        *slot = wg_arena_alloc(&arena, 1, sizeof **slot);
        if (wg_dwarf_read(unit, &err, &(*slot)->dwarf) != WG_OK)
            dprintf(STDERR_FILENO, "warpglass: going on without variables: %s\n", err.message);
    }
    return (*slot)->dwarf;
}

uint32_t wg_symbols_label(const struct wg_symbols *symbols, const char *name)
{
    return (uint32_t)(uintptr_t)wg_map_get(&symbols->labels, name, strlen(name)) - 1;
}

/* The number is its name, in ASCII with the first letter highest. */
uint32_t wg_symbols_register(const struct wg_symbols *symbols, uint64_t number)
{
    char name[sizeof number];
    size_t start = sizeof name;
    for (; number; number >>= 8)
        name[--start] = (char)number;
    return (uint32_t)(uintptr_t)wg_map_get(&symbols->registers, name + start, sizeof name - start) -
           1;
}

/* `within` is the call that the scope was inlined at, and names the function that it called. */
static void cover(struct wg_symbols *symbols, const struct wg_die *scope,
                  const struct wg_die_span *span, const struct wg_ptx_position *within)
{
    const struct wg_ptx_body *body = symbols->ptx->body;
    uint32_t end = WG_MIN(wg_symbols_label(symbols, span->to), body->instruction_count);
    const struct wg_ptx_position *given = NULL, *made = NULL;
    for (uint32_t i = wg_symbols_label(symbols, span->from); i < end; i++) {
        const struct wg_ptx_position *own = body->instructions[i].position;
        symbols->scopes[i] = scope;
        if (!within || !own || own->inlined_at)
            continue;
        if (own != given) {
            struct wg_ptx_position position = {own->file, own->line, own->column, within->function,
                                               within->inlined_at};
            made = wg_arena_copy(&arena, &position, 1, sizeof position);
            given = own;
        }
        symbols->positions[i] = made;
    }
}

static void cover_children(struct wg_symbols *symbols, const struct wg_die *scope,
                           const struct wg_ptx_position *within)
{
    for (const struct wg_die *child = scope->children; child; child = child->next) {
        if (child->tag != WG_DIE_BLOCK && child->tag != WG_DIE_INLINED)
            continue;
        struct wg_ptx_position call = {child->call_file, child->call_line, 0,
                                       within ? within->function : NULL,
                                       within ? within->inlined_at : NULL};
        struct wg_ptx_position callee = {.function = child->symbol ? child->symbol : child->name};
        if (child->tag == WG_DIE_INLINED)
            callee.inlined_at = wg_arena_copy(&arena, &call, 1, sizeof call);
        const struct wg_ptx_position *inner = callee.inlined_at ? &callee : within;
        for (const struct wg_die_span *span = child->code; span; span = span->next)
            cover(symbols, child, span, inner);
        cover_children(symbols, child, inner);
    }
}

static bool is_on_line_of(const struct wg_ptx_position *a, const struct wg_ptx_position *b)
{
    return a->file == b->file && a->line == b->line;
}

static size_t count_calls(const struct wg_ptx_position *position)
{
    size_t count = 0;
    while ((position = position->inlined_at))
        count++;
    return count;
}

/*
 * nvcc leads into inlined code with a branch that has the line of the innermost call, and that is
 * outside all the calls that begin there. So it belongs to the line of the outermost of those.
 */
static const struct wg_ptx_position *place_lead_in(const struct wg_ptx_position *own,
                                                   const struct wg_ptx_position *next)
{
    const struct wg_ptx_position *call = next->inlined_at;
    while (call && !is_on_line_of(call, own))
        call = call->inlined_at;
    if (!call)
        return own;
    for (size_t depth = count_calls(call), wanted = count_calls(own); depth > wanted; depth--)
        call = call->inlined_at;
    return call;
}

static void place_lead_ins(struct wg_symbols *symbols)
{
    const struct wg_ptx_body *body = symbols->ptx->body;
    const struct wg_ptx_position **positions = symbols->positions;
    for (size_t i = body->instruction_count; i-- > 0;) {
        const struct wg_ptx_instruction *branch = &body->instructions[i];
        if (branch->form->opcode == WG_PTX_OP_BRA && branch->operand_count &&
            branch->operands->index == i + 1 && positions[i] && positions[i + 1])
            positions[i] = place_lead_in(positions[i], positions[i + 1]);
    }
}

static void add_name(struct wg_map *map, struct wg_view name, size_t index)
{
    *wg_map_slot(map, name.data, name.length) = (void *)(index + 1);
}

static void describe(struct wg_symbols *symbols)
{
    const struct wg_ptx_body *body = symbols->ptx->body;
    size_t count = body->instruction_count;
    for (size_t i = 0; i < body->label_count; i++)
        add_name(&symbols->labels, body->labels[i].name, body->labels[i].before);
    for (size_t i = 0; i < body->register_count; i++)
        add_name(&symbols->registers, body->register_names[i], i);
    symbols->dwarf = dwarf_of(symbols->ptx->unit);
    symbols->die = symbols->dwarf ? wg_dwarf_find_symbol(symbols->dwarf, symbols->ptx->name) : NULL;
    symbols->scopes = wg_arena_alloc(&arena, count + 1, sizeof(const struct wg_die *));
    symbols->positions = wg_arena_alloc(&arena, count + 1, sizeof(const struct wg_ptx_position *));
    for (size_t i = 0; i <= count; i++) {
        symbols->scopes[i] = symbols->die;
        symbols->positions[i] = i < count ? body->instructions[i].position : NULL;
    }
    if (symbols->die) {
        cover_children(symbols, symbols->die, NULL);
        place_lead_ins(symbols);
    }
}

const struct wg_symbols *wg_symbols_of(const struct wg_ptx_function *function)
{
    void **slot = wg_map_slot(&of_functions, &function, sizeof(const struct wg_ptx_function *));
    if (!*slot) {
        struct wg_symbols *symbols = *slot = wg_arena_alloc(&arena, 1, sizeof *symbols);
        symbols->ptx = function;
        describe(symbols);
    }
    return *slot;
}

bool wg_symbols_is_prologue(const struct wg_symbols *symbols, uint32_t instruction)
{
    const struct wg_ptx_body *body = symbols->ptx->body;
    if (instruction + 1 >= body->instruction_count || !body->position)
        return false;
    for (uint32_t i = instruction + 1; i-- > 0;) {
        const struct wg_ptx_instruction *earlier = &body->instructions[i];
        if ((earlier->position && earlier->position != body->position) ||
            wg_ptx_opcode_row(earlier->form->opcode)->effect >= WG_PTX_JUMPS)
            return false;
    }
    return true;
}

const char *wg_symbols_name(const char *symbol)
{
    void **slot = wg_map_slot(&names, symbol, strlen(symbol));
    if (!*slot)
        *slot = wg_arena_strdup(&arena, wg_namer->brief(&arena, symbol));
    return *slot;
}

/* What follows the prefix, whatever blanks either has. NULL if the text begins otherwise. */
static const char *skip_prefix(const char *text, const char *prefix)
{
    while (*(prefix += strspn(prefix, " \t"))) {
        text += strspn(text, " ");
        if (*text++ != *prefix++)
            return NULL;
    }
    return text;
}

static bool spells(const char *whole, const char *name)
{
    int depth = 0;
    for (const char *at = whole; *at; at++) {
        bool starts_name = depth == 0 && (at == whole || at[-1] == ':' || at[-1] == ' ');
        const char *rest = starts_name ? skip_prefix(at, name) : NULL;
        if (rest) {
            for (int inner = 0; *rest && (inner || *rest == '<' || *rest == '('); rest++)
                inner += (*rest == '<' || *rest == '(') - (*rest == '>' || *rest == ')');
            if (!*rest || *rest == ' ')
                return true;
        }
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
    }
    return false;
}

bool wg_symbols_is_called(const char *symbol, const char *name)
{
    if (strcmp(symbol, name) == 0 || spells(wg_symbols_name(symbol), name))
        return true;
    struct wg_arena scratch = {0};
    bool is_called = strpbrk(name, ":<(") && spells(wg_namer->full(&scratch, symbol), name);
    wg_arena_clear(&scratch);
    return is_called;
}

bool wg_symbols_is_library(const struct wg_ptx_position *position)
{
    if (!position || !position->file)
        return true;
    void **slot = wg_map_slot(&libraries, &position->file, sizeof position->file);
    if (!*slot)
        *slot = wg_source_is_library(position->file) ? (void *)&libraries : &arena;
    return *slot == &libraries;
}
