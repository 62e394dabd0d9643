/* Cooper, Harvey and Kennedy's iteration, over blocks in reverse postorder. */
#include "ptx/dominance.h"

#include "base/array.h"

#include <stdlib.h>

struct node {
    WG_ARRAY(uint32_t) successors, predecessors;
    size_t searched; /* how many of its successors */
    bool is_reached, has_dominator;
    uint32_t loop; /* the header of the latest that it was found in, plus 1 */
};

typedef WG_ARRAY(uint32_t) block_list;

static struct wg_ptx_blocks cut(const struct wg_ptx_body *body, struct wg_arena *arena)
{
    uint32_t count = (uint32_t)body->instruction_count;
    bool *starts = wg_ptx_find_block_starts(body);
    struct wg_ptx_blocks blocks = {.count = 1};
    blocks.of_instruction = wg_arena_alloc(arena, count + 1, sizeof(uint32_t));
    for (uint32_t i = 1; i <= count; i++) {
        blocks.count += starts[i];
        blocks.of_instruction[i] = blocks.count - 1;
    }
    blocks.items = wg_arena_alloc(arena, blocks.count, sizeof *blocks.items);
    for (uint32_t i = 0; i <= count; i++) {
        struct wg_ptx_block *block = &blocks.items[blocks.of_instruction[i]];
        block->first = starts[i] ? i : block->first;
        block->end = WG_MIN(i + 1, count);
    }
    free(starts);
    return blocks;
}

static void connect(const struct wg_ptx_body *body, const struct wg_ptx_blocks *blocks,
                    struct node *nodes)
{
    for (uint32_t from = 0; from + 1 < blocks->count; from++) {
        const struct wg_ptx_instruction *last = &body->instructions[blocks->items[from].end - 1];
        size_t count;
        const struct wg_ptx_operand *targets = wg_ptx_jump_targets(last, &count);
        for (size_t i = 0; i < count + wg_ptx_falls_through(last); i++) {
            uint32_t to = i < count ? blocks->of_instruction[targets[i].index] : from + 1;
            WG_PUSH(&nodes[from].successors, to);
            WG_PUSH(&nodes[to].predecessors, from);
        }
    }
}

static block_list postorder(struct node *nodes)
{
    block_list stack = {0}, order = {0};
    nodes->is_reached = true;
    WG_PUSH(&stack, 0);
    while (stack.count > 0) {
        uint32_t top = stack.items[stack.count - 1];
        if (nodes[top].searched == nodes[top].successors.count) {
            stack.count--;
            WG_PUSH(&order, top);
            continue;
        }
        uint32_t next = nodes[top].successors.items[nodes[top].searched++];
        if (!nodes[next].is_reached)
            WG_PUSH(&stack, next);
        nodes[next].is_reached = true;
    }
    free(stack.items);
    return order;
}

uint32_t wg_ptx_common_dominator(const struct wg_ptx_blocks *blocks, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (blocks->items[a].rank > blocks->items[b].rank || b == 0)
            a = blocks->items[a].dominator;
        else
            b = blocks->items[b].dominator;
    }
    return a;
}

static bool update_dominator(struct wg_ptx_blocks *blocks, struct node *nodes, uint32_t block)
{
    uint32_t dominator = WG_PTX_NOWHERE;
    /* Last first: of many early exits, each is then a few steps up from the one before. */
    for (size_t i = nodes[block].predecessors.count; i-- > 0;) {
        uint32_t from = nodes[block].predecessors.items[i];
        if (nodes[from].has_dominator)
            dominator = dominator == WG_PTX_NOWHERE
                            ? from
                            : wg_ptx_common_dominator(blocks, dominator, from);
    }
    bool has_changed = !nodes[block].has_dominator || blocks->items[block].dominator != dominator;
    nodes[block].has_dominator = true;
    blocks->items[block].dominator = dominator;
    return has_changed;
}

/* A loop is what reaches a jump back to its header without going through that. */
static void mark_loop(struct wg_ptx_blocks *blocks, struct node *nodes, uint32_t header)
{
    block_list pending = {0};
    for (size_t i = 0; i < nodes[header].predecessors.count; i++) {
        uint32_t from = nodes[header].predecessors.items[i];
        if (nodes[from].is_reached && blocks->items[from].rank >= blocks->items[header].rank &&
            wg_ptx_common_dominator(blocks, from, header) == header)
            WG_PUSH(&pending, from);
    }
    while (pending.count > 0) {
        uint32_t block = pending.items[--pending.count];
        if (nodes[block].loop == header + 1)
            continue;
        nodes[block].loop = header + 1;
        blocks->items[block].is_in_loop = true;
        for (size_t i = 0; block != header && i < nodes[block].predecessors.count; i++)
            WG_PUSH(&pending, nodes[block].predecessors.items[i]);
    }
    free(pending.items);
}

struct wg_ptx_blocks wg_ptx_find_blocks(const struct wg_ptx_body *body, struct wg_arena *arena)
{
    struct wg_ptx_blocks blocks = cut(body, arena);
    struct node *nodes = wg_alloc(blocks.count, sizeof *nodes);
    connect(body, &blocks, nodes);
    block_list order = postorder(nodes);
    for (uint32_t i = 0; i < blocks.count; i++)
        blocks.items[i].rank = UINT32_MAX;
    for (size_t i = 0; i < order.count; i++)
        blocks.items[order.items[i]].rank = (uint32_t)(order.count - 1 - i);

    nodes->has_dominator = true;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = order.count - 1; i-- > 0;)
            has_changed |= update_dominator(&blocks, nodes, order.items[i]);
    }
    for (size_t i = 0; i < order.count; i++)
        mark_loop(&blocks, nodes, order.items[i]);

    for (uint32_t i = 0; i < blocks.count; i++) {
        free(nodes[i].successors.items);
        free(nodes[i].predecessors.items);
    }
    free(nodes);
    free(order.items);
    return blocks;
}
