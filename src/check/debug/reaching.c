#include "check/debug/reaching.h"

#include "base/array.h"
#include "ptx/flow.h"

#include <stdlib.h>

struct edge {
    uint32_t from;
    const struct edge *next;
};

/* A search backwards, for the start of one of the spans or, with none, for a write. */
struct search {
    const struct wg_symbols *symbols;
    const struct wg_die_span *spans;
    uint64_t written, start;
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
        enum wg_ptx_effect effect = wg_ptx_opcode_row(instruction->form->opcode)->effect;
        size_t count = 0;
        const struct wg_ptx_operand *targets =
            effect == WG_PTX_JUMPS ? wg_ptx_jump_targets(instruction, &count) : NULL;
        for (size_t n = 0; n < count; n++)
            add_edge(&edges[targets[n].index], i);
        if (effect < WG_PTX_JUMPS || instruction->guard)
            add_edge(&edges[i + 1], i);
    }
    return edges;
}

static const struct wg_die_span *span_starting(const struct search *search, uint32_t instruction)
{
    const struct wg_die_span *span = search->spans;
    while (span && wg_symbols_label(search->symbols, span->from) != instruction)
        span = span->next;
    return span;
}

static bool writes(const struct search *search, uint32_t instruction)
{
    size_t count;
    const struct wg_ptx_operand *results =
        wg_ptx_results(&search->symbols->ptx->body->instructions[instruction], &count);
    for (size_t i = 0; !search->spans && i < count; i++)
        if (results[i].kind == WG_PTX_REGISTER && results[i].index == search->written)
            return true;
    return false;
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
            if (!is_seen[edge->from] && !writes(search, edge->from))
                WG_PUSH(&waiting, edge->from);
            is_seen[edge->from] = true;
        }
    }
    free(waiting.items);
    free(is_seen);
    return is_sure;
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
        answer->is_sure = run_search(&search, &answer->span);
    }
    return *slot;
}

const struct wg_die_span *wg_reaching_span(const struct wg_symbols *symbols,
                                           const struct wg_die_span *spans, uint32_t instruction)
{
    if (!spans || !spans->from)
        return spans;
    const struct answer *answer = answer_to((struct search){symbols, spans, .start = instruction});
    return answer->is_sure ? answer->span : NULL;
}

bool wg_is_written_before(const struct wg_symbols *symbols, uint32_t index, uint32_t instruction)
{
    return answer_to((struct search){symbols, NULL, index, instruction})->is_sure;
}
