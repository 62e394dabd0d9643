/*
 * Packs PTX's thousands of registers into a frame that stays in cache, by a linear scan. A register
 * is taken to live from its first mention to its last and, unless its value never leaves one basic
 * block, through every loop that this touches. Writes spare idle lanes, so divergence changes
 * nothing.
 */
#include "cpu/lower/draft.h"

#include <stdlib.h>

#define NONE UINT32_MAX

struct range {
    uint32_t first, last; /* drafts */
};

struct life {
    struct range range;
    uint32_t block; /* the only one that its value is in, or NONE */
    bool is_mentioned;
    uint32_t next_starting, next_ending; /* registers, in the lists of one draft */
    wg_slot slot;
};

/* What is known of each draft. */
struct point {
    struct range loop; /* loops that overlap are one; outside any, just the draft itself */
    bool is_target;
    uint32_t starting, ending; /* the first register of each list */
};

struct allocator {
    struct wg_lowering *lowering;
    struct life *lives;
    struct point *points;
    WG_ARRAY(wg_slot) spare[WG_SHAPE_COUNT];
    uint32_t size;
};

static void find_loops(struct allocator *allocator)
{
    const struct wg_lowering *lowering = allocator->lowering;
    struct point *points = allocator->points;
    uint32_t count = (uint32_t)lowering->drafts.count;
    for (uint32_t i = 0; i < count; i++)
        points[i] = (struct point){.loop = {i, i}, .starting = NONE, .ending = NONE};
    for (uint32_t i = 0; i < count; i++) {
        if (lowering->drafts.items[i].target == WG_PTX_NOWHERE)
            continue;
        struct point *target = &points[lowering->first_draft[lowering->drafts.items[i].target]];
        target->is_target = true;
        target->loop.last = WG_MAX(target->loop.last, i);
    }
    for (uint32_t first = 0, last; first < count; first = last + 1) {
        last = first;
        for (uint32_t i = first; i <= last; i++)
            last = WG_MAX(last, points[i].loop.last);
        for (uint32_t i = first; i <= last; i++)
            points[i].loop = (struct range){first, last};
    }
}

static void mention(struct allocator *allocator, wg_slot slot, uint32_t at, uint32_t block,
                    bool writes)
{
    if (!wg_is_register(slot))
        return;
    struct life *life = &allocator->lives[slot / WG_BANK_COUNT];
    if (!life->is_mentioned)
        *life =
            (struct life){.range.first = at, .block = writes ? block : NONE, .is_mentioned = true};
    life->range.last = at;
    /* A continuation's source is read before the results of the op that it continues. */
    if (life->block != block || (!writes && life->range.first == at))
        life->block = NONE;
}

/* A branch need not end a block here: what follows it is reached from nowhere else. */
static void find_lives(struct allocator *allocator)
{
    const struct wg_lowering *lowering = allocator->lowering;
    for (uint32_t index = 0, at = 0, block = 0; index < lowering->drafts.count; index++) {
        const struct wg_draft *draft = &lowering->drafts.items[index];
        at = wg_is_continuation(draft) ? at : index;
        block += allocator->points[index].is_target;
        for (size_t i = 0; !draft->is_removed && i < WG_COUNT(draft->op.in); i++)
            mention(allocator, draft->op.in[i], at, block, false);
        for (size_t i = 0; !draft->is_removed && i < WG_COUNT(draft->op.out); i++)
            mention(allocator, draft->op.out[i], at, block, true);
    }
    for (uint32_t index = 0; index < lowering->registers.count; index++) {
        struct life *life = &allocator->lives[index];
        if (!life->is_mentioned)
            continue;
        if (life->block == NONE)
            life->range = (struct range){allocator->points[life->range.first].loop.first,
                                         allocator->points[life->range.last].loop.last};
        struct point *first = &allocator->points[life->range.first],
                     *last = &allocator->points[life->range.last];
        life->next_starting = first->starting;
        life->next_ending = last->ending;
        first->starting = last->ending = index;
    }
}

static wg_slot take_slot(struct allocator *allocator, enum wg_shape shape)
{
    if (allocator->spare[shape].count == 0) {
        /* Predicates share a cache line, so that the other registers stay aligned to one. */
        uint32_t size = wg_shape_size(shape), end = allocator->size + WG_MAX(size, WG_CACHE_LINE);
        for (; allocator->size < end; allocator->size += size)
            WG_PUSH(&allocator->spare[shape], allocator->size);
    }
    return allocator->spare[shape].items[--allocator->spare[shape].count];
}

/* An op's results get their slots before its sources give theirs up, or for a debugger keep them.
 */
static void assign_slots(struct allocator *allocator)
{
    const enum wg_shape *shapes = allocator->lowering->registers.items;
    struct life *lives = allocator->lives;
    for (size_t at = 0; at < allocator->lowering->drafts.count; at++) {
        for (uint32_t i = allocator->points[at].starting; i != NONE; i = lives[i].next_starting)
            lives[i].slot = take_slot(allocator, shapes[i]);
        if (allocator->lowering->kernel->hooks)
            continue;
        for (uint32_t i = allocator->points[at].ending; i != NONE; i = lives[i].next_ending)
            WG_PUSH(&allocator->spare[shapes[i]], lives[i].slot);
    }
}

static void rename_slots(const struct life *lives, wg_slot *slots, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (wg_is_register(slots[i]))
            slots[i] = lives[slots[i] / WG_BANK_COUNT].slot;
}

static const uint8_t *list_shapes(const struct allocator *allocator)
{
    struct wg_lowering *lowering = allocator->lowering;
    uint8_t *shapes = wg_arena_alloc(&lowering->kernel->arena, allocator->size / WG_CACHE_LINE, 1);
    for (size_t i = 0; i < lowering->registers.count; i++)
        if (allocator->lives[i].is_mentioned)
            shapes[allocator->lives[i].slot / WG_CACHE_LINE] =
                (uint8_t)lowering->registers.items[i];
    return shapes;
}

void wg_lower_allocate(struct wg_lowering *lowering)
{
    struct allocator allocator = {
        .lowering = lowering,
        .lives = wg_alloc(lowering->registers.count, sizeof *allocator.lives),
        .points = wg_alloc(lowering->drafts.count, sizeof *allocator.points),
    };
    find_loops(&allocator);
    find_lives(&allocator);
    assign_slots(&allocator);
    for (size_t i = 0; i < lowering->drafts.count; i++) {
        struct wg_op *op = &lowering->drafts.items[i].op;
        if (wg_is_register(op->out[0]))
            lowering->drafts.items[i].result_lasts =
                allocator.lives[op->out[0] / WG_BANK_COUNT].range.last;
        rename_slots(allocator.lives, op->in, WG_COUNT(op->in));
        rename_slots(allocator.lives, op->out, WG_COUNT(op->out));
    }
    for (size_t i = 0; i < lowering->registers.count; i++)
        if (allocator.lives[i].is_mentioned)
            lowering->slots[i] = allocator.lives[i].slot;
    lowering->function->register_size = allocator.size;
    lowering->function->shapes = list_shapes(&allocator);

    for (int shape = 0; shape < WG_SHAPE_COUNT; shape++)
        free(allocator.spare[shape].items);
    free(allocator.lives);
    free(allocator.points);
}
