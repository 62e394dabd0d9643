/*
 * Post-dominators, by Cooper, Harvey and Kennedy's iteration over the reversed graph of basic
 * blocks. An edge that only leaves the function early is weak, and counts only where nothing else
 * connects a block to the end.
 */
#include "ptx/flow.h"

#include "base/array.h"

#include <stdlib.h>

struct block {
    uint32_t first, last; /* instructions */
    WG_ARRAY(uint32_t) successors, predecessors;
    bool has_weak_exit;
    uint32_t round;  /* of the search that reached it, from 1; 0 until then */
    uint32_t order;  /* in which the searches left it: the end comes last */
    size_t searched; /* how many of its predecessors */
    uint32_t dominator;
};

struct graph {
    const struct wg_ptx_body *body;
    uint32_t *block_of; /* by instruction; one past the last is the end */
    struct block *blocks;
    uint32_t end;
    WG_ARRAY(uint32_t) by_order;
};

static enum wg_ptx_effect effect_of(const struct wg_ptx_instruction *instruction)
{
    return wg_ptx_opcode_row(instruction->form->opcode)->effect;
}

bool wg_ptx_falls_through(const struct wg_ptx_instruction *instruction)
{
    return instruction->guard || effect_of(instruction) < WG_PTX_JUMPS;
}

const struct wg_ptx_operand *wg_ptx_jump_targets(const struct wg_ptx_instruction *instruction,
                                                 size_t *count)
{
    *count = 0;
    if (effect_of(instruction) != WG_PTX_JUMPS || instruction->operand_count == 0)
        return NULL;
    const struct wg_ptx_operand *last = &instruction->operands[instruction->operand_count - 1];
    const struct wg_ptx_operand *labels = last->kind == WG_PTX_LIST ? last->elements : last;
    size_t listed = last->kind == WG_PTX_LIST ? last->count : 1;
    for (size_t i = 0; i < listed; i++)
        if (labels[i].kind != WG_PTX_LABEL)
            return NULL;
    *count = listed;
    return labels;
}

uint32_t wg_ptx_jump_back(const struct wg_ptx_instruction *instruction, size_t index)
{
    size_t count;
    const struct wg_ptx_operand *targets = wg_ptx_jump_targets(instruction, &count);
    uint32_t earliest = WG_PTX_NOWHERE;
    for (size_t i = 0; i < count; i++)
        if (targets[i].index <= index)
            earliest = WG_MIN(earliest, targets[i].index);
    return earliest;
}

bool *wg_ptx_find_block_starts(const struct wg_ptx_body *body)
{
    size_t count = body->instruction_count;
    bool *starts_block = wg_alloc(count + 1, sizeof *starts_block);
    for (size_t i = 0; i < count; i++) {
        const struct wg_ptx_instruction *instruction = &body->instructions[i];
        size_t target_count;
        const struct wg_ptx_operand *targets = wg_ptx_jump_targets(instruction, &target_count);
        for (size_t t = 0; t < target_count; t++)
            starts_block[targets[t].index] = true;
        starts_block[i + 1] |= effect_of(instruction) >= WG_PTX_JUMPS;
    }
    starts_block[count] = true;
    return starts_block;
}

static void find_blocks(struct graph *graph)
{
    size_t count = graph->body->instruction_count;
    bool *starts_block = wg_ptx_find_block_starts(graph->body);
    graph->block_of = wg_alloc(count + 1, sizeof *graph->block_of);
    for (size_t i = 1; i <= count; i++)
        graph->block_of[i] = graph->end += starts_block[i];
    graph->blocks = wg_alloc(graph->end + 1, sizeof *graph->blocks);
    for (uint32_t i = 0; i <= count; i++) {
        struct block *block = &graph->blocks[graph->block_of[i]];
        block->first = starts_block[i] ? i : block->first;
        block->last = i;
        block->dominator = WG_PTX_NOWHERE;
    }
    free(starts_block);
}

static void add_edge(struct graph *graph, uint32_t from, uint32_t to)
{
    WG_PUSH(&graph->blocks[from].successors, to);
    WG_PUSH(&graph->blocks[to].predecessors, from);
}

/* Whether a thread that comes here does nothing more. */
static bool only_leaves(const struct wg_ptx_body *body, uint32_t index)
{
    for (int hops = 0; hops < 4 && index < body->instruction_count; hops++) {
        const struct wg_ptx_instruction *instruction = &body->instructions[index];
        size_t count;
        const struct wg_ptx_operand *targets = wg_ptx_jump_targets(instruction, &count);
        if (instruction->guard || count != 1)
            return !instruction->guard && effect_of(instruction) == WG_PTX_ENDS;
        index = targets->index;
    }
    return index == body->instruction_count;
}

static void add_edges(struct graph *graph, uint32_t from)
{
    struct block *block = &graph->blocks[from];
    const struct wg_ptx_instruction *last = &graph->body->instructions[block->last];
    size_t count;
    const struct wg_ptx_operand *targets = wg_ptx_jump_targets(last, &count);
    bool falls_through = wg_ptx_falls_through(last);
    bool has_choice = last->guard || count > 1;

    for (size_t i = 0; i < count + falls_through; i++) {
        uint32_t to = i < count ? targets[i].index : block->last + 1;
        if (has_choice && only_leaves(graph->body, to))
            block->has_weak_exit = true;
        else
            add_edge(graph, from, graph->block_of[to]);
    }
    if (effect_of(last) == WG_PTX_ENDS && last->guard)
        block->has_weak_exit = true;
    else if (effect_of(last) == WG_PTX_ENDS && last->form->opcode != WG_PTX_OP_TRAP)
        add_edge(graph, from, graph->end);
}

/* Depth first, against the edges. */
static void search(struct graph *graph, uint32_t root, uint32_t round)
{
    WG_ARRAY(uint32_t) stack = {0};
    graph->blocks[root].round = round;
    WG_PUSH(&stack, root);
    while (stack.count > 0) {
        uint32_t top = stack.items[stack.count - 1];
        struct block *block = &graph->blocks[top];
        if (block->searched < block->predecessors.count) {
            uint32_t next = block->predecessors.items[block->searched++];
            if (!graph->blocks[next].round) {
                graph->blocks[next].round = round;
                WG_PUSH(&stack, next);
            }
        } else if (stack.count--, top != graph->end) {
            block->order = (uint32_t)graph->by_order.count;
            WG_PUSH(&graph->by_order, top);
        }
    }
    free(stack.items);
}

static void connect_to_end(struct graph *graph)
{
    uint32_t round = 1;
    search(graph, graph->end, round);
    /* Loops that end only by returning come first; then traps and endless loops. */
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = graph->end; i-- > 0;) {
            if (!graph->blocks[i].round && (graph->blocks[i].has_weak_exit || pass == 1)) {
                add_edge(graph, i, graph->end);
                search(graph, i, ++round);
            }
        }
    }
    graph->blocks[graph->end].order = graph->end;
    graph->blocks[graph->end].dominator = graph->end;
}

static uint32_t common_dominator(const struct block *blocks, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (blocks[a].order < blocks[b].order)
            a = blocks[a].dominator;
        else
            b = blocks[b].dominator;
    }
    return a;
}

static bool update_dominator(struct block *blocks, struct block *block)
{
    uint32_t dominator = WG_PTX_NOWHERE;
    for (size_t i = 0; i < block->successors.count; i++) {
        uint32_t next = block->successors.items[i];
        /* What a later round reached is a dead end, seen from here. */
        if (blocks[next].dominator != WG_PTX_NOWHERE && blocks[next].round <= block->round)
            dominator =
                dominator == WG_PTX_NOWHERE ? next : common_dominator(blocks, dominator, next);
    }
    bool has_changed = dominator != block->dominator;
    block->dominator = dominator;
    return has_changed;
}

uint32_t *wg_ptx_find_joins(const struct wg_ptx_body *body)
{
    struct graph graph = {.body = body};
    find_blocks(&graph);
    for (uint32_t i = 0; i < graph.end; i++)
        add_edges(&graph, i);
    connect_to_end(&graph);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = graph.by_order.count; i-- > 0;)
            has_changed |= update_dominator(graph.blocks, &graph.blocks[graph.by_order.items[i]]);
    }

    uint32_t *joins = wg_alloc(body->instruction_count, sizeof *joins);
    memset(joins, 0xff, body->instruction_count * sizeof *joins);
    for (uint32_t i = 0; i <= graph.end; i++) {
        const struct block *block = &graph.blocks[i];
        if (block->successors.count > 1 && block->dominator < graph.end)
            joins[block->last] = graph.blocks[block->dominator].first;
        free(block->successors.items);
        free(block->predecessors.items);
    }
    free(graph.blocks);
    free(graph.block_of);
    free(graph.by_order.items);
    return joins;
}
