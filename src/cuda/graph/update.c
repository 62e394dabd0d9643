/* Updating an executable graph from a graph of the same shape. */
#include "cuda/call.h"
#include "cuda/graph/executable.h"
#include "cuda/graph/objects.h"

#include <stdlib.h>

enum outcome {
    UPDATED,
    SHAPE_CHANGED = 2,
    TYPE_CHANGED,
    PARAMETERS_CHANGED = 5,
    ATTRIBUTES_CHANGED = 8,
};

typedef WG_ARRAY(struct pair {
    struct wg_node *ours;
    const struct wg_node *theirs;
}) pair_array;

static bool have_same_rows(const struct wg_transfer *a, const struct wg_transfer *b)
{
    if (a->height == 1 && a->depth == 1)
        return b->height == 1 && b->depth == 1;
    return a->width == b->width && a->height == b->height && a->depth == b->depth &&
           a->element_size == b->element_size;
}

static bool is_pooled(const struct wg_region *region)
{
    return region->allocation && region->allocation->usage;
}

/* A pool's memory belongs to no context, and a side cannot change its context. */
static bool have_same_sides(const struct wg_transfer *a, const struct wg_transfer *b)
{
    return a->kind == b->kind && is_pooled(&a->from) == is_pooled(&b->from) &&
           is_pooled(&a->to) == is_pooled(&b->to);
}

bool wg_work_can_become(const struct wg_work *old, const struct wg_work *new)
{
    const struct wg_transfer *a = &old->operation.transfer, *b = &new->operation.transfer;
    if (old->type == WG_NODE_COPY)
        return a->height == 1 && a->depth == 1 && have_same_rows(a, b) && have_same_sides(a, b);
    if (old->type == WG_NODE_MEMSET)
        return have_same_rows(a, b);
    return old->body_count == new->body_count &&
           (old->type != WG_NODE_CONDITIONAL || old->conditional.type == new->conditional.type);
}

static bool is_same_region(const struct wg_region *a, const struct wg_region *b)
{
    return a->address == b->address && a->row_pitch == b->row_pitch &&
           a->slice_pitch == b->slice_pitch;
}

/* A copy of several rows cannot change, but an update may leave it as it is. */
static bool is_same_copy(const struct wg_work *old, const struct wg_work *new)
{
    const struct wg_transfer *a = &old->operation.transfer, *b = &new->operation.transfer;
    return old->type == WG_NODE_COPY && have_same_rows(a, b) && have_same_sides(a, b) &&
           is_same_region(&a->from, &b->from) && is_same_region(&a->to, &b->to);
}

static int fail(struct wg_update_result *result, enum outcome outcome, const struct wg_node *node)
{
    *result = (struct wg_update_result){outcome, node ? node->handle : NULL, NULL};
    /* Programs try an update first, and instantiate anew if it fails. That is no mistake. */
    return wg_call_answer(WG_CUDA_UPDATE_FAILURE);
}

/* The next node before `index` that nothing depends on, or NULL. */
static struct wg_node *previous_exit(const struct wg_graph *graph, size_t *index)
{
    while (*index > 0)
        if (!graph->nodes.items[--*index]->after.count)
            return graph->nodes.items[*index];
    return NULL;
}

/* `partners` has those of the source's nodes. False if either node has another already. */
static bool match(struct pair pair, struct wg_node **partners, bool *is_taken, pair_array *pairs)
{
    if (partners[pair.theirs->index] || is_taken[pair.ours->index])
        return partners[pair.theirs->index] == pair.ours;
    partners[pair.theirs->index] = pair.ours;
    is_taken[pair.ours->index] = true;
    WG_PUSH(pairs, pair);
    return true;
}

/* As CUDA does it: the exits from the newest on, and from there the dependencies in order. */
static int pair_nodes(const struct wg_graph *graph, const struct wg_graph *source,
                      struct wg_node **partners, bool *is_taken, pair_array *pairs,
                      struct wg_update_result *result)
{
    size_t first = pairs->count;
    for (size_t i = graph->nodes.count, k = source->nodes.count;;) {
        struct pair exits = {previous_exit(graph, &i), previous_exit(source, &k)};
        if (!exits.ours && !exits.theirs)
            break;
        if (!exits.ours || !exits.theirs)
            return fail(result, SHAPE_CHANGED, exits.theirs);
        match(exits, partners, is_taken, pairs);
    }
    for (size_t i = first; i < pairs->count; i++) {
        struct pair pair = pairs->items[i];
        const wg_edge_array *ours = &pair.ours->before, *theirs = &pair.theirs->before;
        if (ours->count != theirs->count)
            return fail(result, SHAPE_CHANGED, pair.theirs);
        if (pair.ours->work.type != pair.theirs->work.type)
            return fail(result, TYPE_CHANGED, pair.theirs);
        if (!is_same_copy(&pair.ours->work, &pair.theirs->work) &&
            !wg_work_can_become(&pair.ours->work, &pair.theirs->work))
            return fail(result, PARAMETERS_CHANGED, pair.theirs);
        for (size_t k = 0; k < ours->count; k++) {
            const struct wg_edge *a = &ours->items[k], *b = &theirs->items[k];
            if (memcmp(&a->data, &b->data, sizeof a->data) == 0 &&
                match((struct pair){a->from, b->from}, partners, is_taken, pairs))
                continue;
            int code = fail(result, SHAPE_CHANGED, pair.theirs);
            result->from_node = b->from->handle;
            return code;
        }
    }
    return pairs->count - first == graph->nodes.count ? WG_CUDA_SUCCESS
                                                      : fail(result, SHAPE_CHANGED, NULL);
}

static int pair_graphs(const struct wg_graph *graph, const struct wg_graph *source,
                       pair_array *pairs, struct wg_update_result *result)
{
    size_t count = graph->nodes.count;
    if (count != source->nodes.count)
        return fail(result, SHAPE_CHANGED, NULL);
    struct wg_node **partners = wg_alloc(count + 1, sizeof(struct wg_node *));
    bool *is_taken = wg_alloc(count + 1, sizeof *is_taken);
    int code = pair_nodes(graph, source, partners, is_taken, pairs, result);
    free(partners);
    free(is_taken);
    return code;
}

static bool differ_in(struct pair pair, enum wg_launch_attribute_id id)
{
    return pair.ours->work.type == WG_NODE_KERNEL &&
           pair.ours->work.kernel.hints.values[id] != pair.theirs->work.kernel.hints.values[id];
}

static void take_work(struct pair pair)
{
    const struct wg_work *theirs = &pair.theirs->work;
    if (theirs->type == WG_NODE_CONDITIONAL)
        pair.ours->work.conditional.condition = theirs->conditional.condition;
    if (theirs->body_count)
        return;
    struct wg_work copy = wg_work_copy(theirs, false);
    wg_node_replace_work(pair.ours, &copy);
}

int wg_graph_update(struct wg_graph *graph, const struct wg_graph *source, bool keeps_priorities,
                    struct wg_update_result *result)
{
    pair_array pairs = {0};
    *result = (struct wg_update_result){.result = UPDATED};
    int code = pair_graphs(graph, source, &pairs, result);
    for (size_t i = 0; !code && i < pairs.count; i++) {
        const struct wg_work *ours = &pairs.items[i].ours->work;
        const struct wg_work *theirs = &pairs.items[i].theirs->work;
        if (differ_in(pairs.items[i], WG_LAUNCH_COOPERATIVE) ||
            (keeps_priorities && differ_in(pairs.items[i], WG_LAUNCH_PRIORITY)))
            code = fail(result, ATTRIBUTES_CHANGED, pairs.items[i].theirs);
        for (size_t k = 0; !code && k < ours->body_count; k++)
            code = pair_graphs(ours->bodies[k], theirs->bodies[k], &pairs, result);
    }
    for (size_t i = 0; !code && i < pairs.count; i++)
        take_work(pairs.items[i]);
    free(pairs.items);
    if (code)
        return code;
    struct wg_graph old = {.objects = graph->objects};
    memset(&graph->objects, 0, sizeof graph->objects);
    wg_objects_share(source, graph);
    wg_objects_let_go(&old);
    return WG_CUDA_SUCCESS;
}
