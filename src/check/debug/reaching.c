#include "check/debug/reaching.h"

#include "base/array.h"
#include "base/reader.h"
#include "ptx/flow.h"

#include <dwarf.h>
#include <stdlib.h>

#define NO_REGISTER UINT32_MAX

struct edge {
    uint32_t from;
    const struct edge *next;
};

/* A search backwards, for the start of one of the spans or, with none, for a write. */
struct search {
    const struct wg_symbols *symbols;
    const struct wg_die_span *spans;
    uint64_t written, start;
    uint64_t original; /* spans that begin as a copy of this register are passed over */
};

static struct wg_arena arena;
static struct wg_map edges_by_function, answers;

static void add_edge(const struct edge **into, uint32_t from)
{
    *into = wg_arena_copy(&arena, &(struct edge){from, *into}, 1, sizeof **into);
}

/* By the instruction that they lead to. */
static const struct edge *const *edges_of(const struct wg_ptx_body *body)
{
    void **slot = wg_map_slot(&edges_by_function, &body, sizeof(void *));
    if (*slot)
        return *slot;
    const struct edge **edges = *slot =
        wg_arena_alloc(&arena, body->instruction_count + 1, sizeof(void *));
    for (uint32_t i = 0; i < body->instruction_count; i++) {
        const struct wg_ptx_instruction *instruction = &body->instructions[i];
        size_t count;
        const struct wg_ptx_operand *targets = wg_ptx_jump_targets(instruction, &count);
        for (size_t n = 0; n < count; n++)
            add_edge(&edges[targets[n].index], i);
        if (wg_ptx_falls_through(instruction))
            add_edge(&edges[i + 1], i);
    }
    return edges;
}

static bool writes(const struct wg_ptx_instruction *instruction, uint64_t index)
{
    size_t count;
    const struct wg_ptx_operand *results = wg_ptx_results(instruction, &count);
    for (size_t i = 0; i < count; i++)
        if (results[i].kind == WG_PTX_REGISTER && results[i].index == index)
            return true;
    return false;
}

static size_t count_writes(const struct wg_ptx_body *body, uint32_t index, size_t first, size_t end)
{
    size_t count = 0;
    for (size_t i = first; i < end; i++)
        count += writes(&body->instructions[i], index);
    return count;
}

/* The one that holds all of the variable; else NO_REGISTER. */
static uint32_t register_of(const struct wg_symbols *symbols, const struct wg_die_span *span)
{
    struct wg_reader reader = {.bytes = span->expression};
    if (wg_read_u8(&reader) != DW_OP_regx)
        return NO_REGISTER;
    uint64_t number = wg_read_uleb128(&reader);
    return wg_reader_left(&reader) ? NO_REGISTER : wg_symbols_register(symbols, number);
}

/* The register that the span's own is a copy of, for as long as it lasts; else NO_REGISTER. */
static uint32_t original_of(const struct wg_symbols *symbols, const struct wg_die_span *span)
{
    const struct wg_ptx_body *body = symbols->ptx->body;
    uint32_t from = wg_symbols_label(symbols, span->from), to = wg_symbols_label(symbols, span->to);
    if (!from || from > to || to > body->instruction_count)
        return NO_REGISTER;
    const struct wg_ptx_instruction *move = &body->instructions[from - 1];
    uint32_t own = register_of(symbols, span);
    bool is_copy = move->form->opcode == WG_PTX_OP_MOV && !move->guard &&
                   move->operand_count == 2 && move->operands[0].kind == WG_PTX_REGISTER &&
                   move->operands[0].index == own && move->operands[1].kind == WG_PTX_REGISTER;
    /* A write ends a span. One that it outlasts is an assignment, whose span was joined to it. */
    return is_copy && !count_writes(body, own, from, to - 1) ? move->operands[1].index
                                                             : NO_REGISTER;
}

static const struct wg_die_span *span_starting(const struct search *search, uint32_t instruction)
{
    const struct wg_die_span *span = search->spans;
    while (span && wg_symbols_label(search->symbols, span->from) != instruction)
        span = span->next;
    bool is_passed = span && search->original != NO_REGISTER &&
                     original_of(search->symbols, span) == search->original;
    return is_passed ? NULL : span;
}

static bool are_alike(const struct wg_die_span *a, const struct wg_die_span *b)
{
    struct wg_bytes x = a->expression, y = b->expression;
    return x.size == y.size && (!x.size || memcmp(x.data, y.data, x.size) == 0);
}

/* False if a way leads to the function's start, or to a span unlike `found`. */
static bool run_search(const struct search *search, const struct wg_die_span **found)
{
    const struct wg_ptx_body *body = search->symbols->ptx->body;
    const struct edge *const *edges = edges_of(body);
    bool *is_seen = wg_alloc(body->instruction_count + 1, sizeof *is_seen), is_sure = true;
    WG_ARRAY(uint32_t) waiting = {0};
    WG_PUSH(&waiting, (uint32_t)search->start);
    while (is_sure && waiting.count) {
        uint32_t at = waiting.items[--waiting.count];
        const struct wg_die_span *span = span_starting(search, at);
        is_sure = span ? !*found || are_alike(span, *found) : at > 0;
        *found = span ? span : *found;
        for (const struct edge *edge = span ? NULL : edges[at]; edge; edge = edge->next) {
            if (!is_seen[edge->from] &&
                (search->spans || !writes(&body->instructions[edge->from], search->written)))
                WG_PUSH(&waiting, edge->from);
            is_seen[edge->from] = true;
        }
    }
    free(waiting.items);
    free(is_seen);
    return is_sure;
}

static bool mentions(const struct wg_ptx_operand *operands, size_t count, uint32_t index)
{
    for (const struct wg_ptx_operand *operand = operands; count--; operand++) {
        bool has_elements = operand->kind >= WG_PTX_VECTOR && operand->kind <= WG_PTX_IMAGE;
        if (has_elements ? mentions(operand->elements, operand->count, index)
                         : operand->kind == WG_PTX_REGISTER && operand->index == index)
            return true;
    }
    return false;
}

/* Whether a way from `start` reads the register before it writes it. */
static bool is_live(const struct wg_ptx_body *body, uint32_t index, uint64_t start)
{
    const struct edge *const *edges = edges_of(body);
    bool *is_needed = wg_alloc(body->instruction_count + 1, sizeof *is_needed);
    WG_ARRAY(uint32_t) waiting = {0};
    for (uint32_t i = 0; i < body->instruction_count; i++)
        if (mentions(body->instructions[i].operands, body->instructions[i].operand_count, index))
            WG_PUSH(&waiting, i);
    while (waiting.count) {
        uint32_t at = waiting.items[--waiting.count];
        if (is_needed[at] || writes(&body->instructions[at], index))
            continue;
        is_needed[at] = true;
        for (const struct edge *edge = edges[at]; edge; edge = edge->next)
            WG_PUSH(&waiting, edge->from);
    }
    bool is_needed_at_start = is_needed[start];
    free(waiting.items);
    free(is_needed);
    return is_needed_at_start;
}

/*
 * For `c ? a : b`, nvcc moves `a` to the result's register on one way only. If `a` was in the same
 * register on every way until then, and nothing writes that again, it is still there. An assignment
 * that is never read leaves no trace, so only a register that is yet to be read is sure.
 */
static bool search_past_copies(struct search search, const struct wg_die_span **found)
{
    const struct wg_ptx_body *body = search.symbols->ptx->body;
    for (const struct wg_die_span *span = search.spans; span; span = span->next) {
        uint32_t original = original_of(search.symbols, span);
        search.original = original;
        *found = NULL;
        if (original != NO_REGISTER &&
            count_writes(body, original, 0, body->instruction_count) == 1 &&
            is_live(body, original, search.start) && run_search(&search, found) && *found &&
            register_of(search.symbols, *found) == original)
            return true;
    }
    return false;
}

struct answer {
    bool is_sure;
    const struct wg_die_span *span;
};

static const struct answer *answer_to(struct search search)
{
    void **slot = wg_map_slot(&answers, &search, sizeof search);
    if (!*slot) {
        struct answer *answer = *slot = wg_arena_alloc(&arena, 1, sizeof *answer);
        answer->is_sure =
            run_search(&search, &answer->span) || search_past_copies(search, &answer->span);
    }
    return *slot;
}

const struct wg_die_span *wg_reaching_span(const struct wg_symbols *symbols,
                                           const struct wg_die_span *spans, uint32_t instruction)
{
    if (!spans || !spans->from)
        return spans;
    const struct answer *answer =
        answer_to((struct search){symbols, spans, .start = instruction, NO_REGISTER});
    return answer->is_sure ? answer->span : NULL;
}

bool wg_is_written_before(const struct wg_symbols *symbols, uint32_t index, uint32_t instruction)
{
    return answer_to((struct search){symbols, NULL, index, instruction, NO_REGISTER})->is_sure;
}
