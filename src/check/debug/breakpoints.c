#include "check/debug/breakpoints.h"

#include "check/debug/arithmetic.h"
#include "check/debug/evaluate.h"
#include "check/debug/sieve.h"
#include "check/debug/sites.h"

#include <stdio.h>
#include <stdlib.h>

struct wg_breakpoint {
    uint32_t id;
    struct wg_source_place place;
    const struct wg_expression *condition; /* NULL if it has none */
    const struct wg_sieve *latest_sieve;
    bool is_placed;
};

struct site {
    struct wg_breakpoint *breakpoint;
    struct wg_site_spot spot;
    uint32_t hidden;
    /* By instruction of its function, if it is a repeat: whether that is on the same line. */
    const bool *is_on_line;
    const struct wg_sieve *_Atomic sieve; /* made when a warp first comes here */
    struct site *next;
};

typedef WG_ARRAY(const struct wg_op *) op_list;

void wg_breakpoints_clear(struct wg_breakpoints *breakpoints)
{
    free(breakpoints->items.items);
    wg_map_clear(&breakpoints->sites);
    wg_map_clear(&breakpoints->placed_kernels);
    wg_arena_clear(&breakpoints->arena);
    *breakpoints = (struct wg_breakpoints){0};
}

void wg_breakpoints_add(struct wg_breakpoints *breakpoints, uint32_t id, const char *place,
                        const char *condition)
{
    struct wg_arena *arena = &breakpoints->arena;
    struct wg_breakpoint *breakpoint = wg_arena_alloc(arena, 1, sizeof *breakpoint);
    const char *colon = strrchr(place, ':'), *line = colon ? colon + 1 : place;
    breakpoint->id = id;
    if (line[strspn(line, "0123456789")])
        breakpoint->place.function = wg_arena_strdup(arena, place);
    else if (colon)
        breakpoint->place.file = wg_arena_strndup(arena, place, (size_t)(colon - place));
    breakpoint->place.line = (uint32_t)WG_MIN(strtoull(line, NULL, 10), UINT32_MAX);
    struct wg_error ignored;
    if (!*condition ||
        wg_expression_parse(condition, arena, &ignored, &breakpoint->condition) == WG_OK)
        WG_PUSH(&breakpoints->items, breakpoint);
}

/* A line with no code stands for the next that has some. */
static struct wg_source_place place_in(const struct wg_kernel *kernel, struct wg_source_place place)
{
    uint32_t nearest = 0;
    for (size_t i = 0; !place.function && i < kernel->module->ptx->function_count; i++) {
        const struct wg_function *function = kernel->functions[i];
        uint32_t line = function ? wg_sites_nearest_line(wg_symbols_of(function->ptx), &place) : 0;
        nearest = line && line - 1 < nearest - 1 ? line : nearest;
    }
    place.line = nearest;
    return place;
}

static const bool *mark_line(const struct wg_symbols *symbols, const struct wg_source_place *place,
                             struct wg_arena *arena)
{
    size_t count = symbols->ptx->body->instruction_count + 1;
    bool *is_on_line = wg_arena_alloc(arena, count, sizeof *is_on_line);
    for (size_t i = 0; i < count; i++)
        is_on_line[i] = wg_sites_match(symbols->positions[i], place);
    return is_on_line;
}

static const struct wg_ptx_position *add_sites(struct wg_breakpoints *breakpoints,
                                               struct wg_breakpoint *breakpoint,
                                               const struct wg_source_place *place,
                                               const struct wg_function *function, op_list *ops)
{
    const struct wg_symbols *symbols = wg_symbols_of(function->ptx);
    wg_site_spots spots = {0};
    wg_sites_find(symbols, place, &spots);
    const bool *is_on_line =
        spots.count > 1 && !place->function ? mark_line(symbols, place, &breakpoints->arena) : NULL;
    for (size_t i = 0; i < spots.count; i++) {
        const struct wg_site_spot *spot = &spots.items[i];
        const struct wg_op *op = &function->ops[function->debug_map->first_ops[spot->instruction]];
        struct site *site = wg_arena_alloc(&breakpoints->arena, 1, sizeof *site);
        *site = (struct site){breakpoint, *spot, .is_on_line = spot->is_repeat ? is_on_line : NULL};
        for (const struct wg_ptx_position *at = symbols->positions[spot->instruction];
             at != spot->position; at = at->inlined_at)
            site->hidden++;
        struct site **first = (struct site **)wg_map_slot(&breakpoints->sites, &op, sizeof(void *)),
                    **last = first;
        while (*last)
            last = &(*last)->next;
        *last = site;
        breakpoints->recent[(uintptr_t)op / sizeof *op % WG_COUNT(breakpoints->recent)] =
            (struct wg_recent_site){op, *first};
        WG_PUSH(ops, op);
    }
    const struct wg_ptx_position *first = spots.count ? spots.items->position : NULL;
    free(spots.items);
    return first;
}

struct wg_placement *
wg_breakpoints_place(struct wg_breakpoints *breakpoints, const struct wg_kernel *kernel,
                     void (*placed)(uint32_t id, const struct wg_ptx_position *at))
{
    void **slot = wg_map_slot(&breakpoints->placed_kernels, &kernel, sizeof(void *));
    if (*slot)
        return *slot;
    struct wg_placement *placement = *slot =
        wg_arena_alloc(&breakpoints->arena, 1, sizeof *placement);
    op_list ops = {0};
    for (size_t i = 0; i < breakpoints->items.count; i++) {
        struct wg_breakpoint *breakpoint = breakpoints->items.items[i];
        struct wg_source_place place = place_in(kernel, breakpoint->place);
        for (size_t f = 0;
             (place.function || place.line) && f < kernel->module->ptx->function_count; f++) {
            size_t before = ops.count;
            const struct wg_ptx_position *at =
                kernel->functions[f]
                    ? add_sites(breakpoints, breakpoint, &place, kernel->functions[f], &ops)
                    : NULL;
            if (ops.count == before)
                continue;
            placement->has_unconditional |= !breakpoint->condition;
            if (!breakpoint->is_placed)
                placed(breakpoint->id, at);
            breakpoint->is_placed = true;
        }
    }
    placement->op_count = ops.count;
    placement->ops = wg_arena_copy(&breakpoints->arena, ops.items, ops.count, sizeof(void *));
    free(ops.items);
    return placement;
}

/* Going round a loop begins a line anew. */
static bool goes_on_with_line(const struct site *site, const struct wg_warp *warp)
{
    const struct wg_function *function = warp->frame->function;
    const struct wg_op *previous = warp->progress.previous;
    bool is_earlier = (uintptr_t)previous - (uintptr_t)function->ops <
                      (uintptr_t)warp->progress.op - (uintptr_t)function->ops;
    return site->is_on_line && is_earlier &&
           site->is_on_line[wg_instruction_index(function, previous)];
}

static uint32_t possible_lanes(const struct site *site, struct wg_warp *warp)
{
    const struct wg_sieve *sieve = site->sieve;
    if (goes_on_with_line(site, warp))
        return 0;
    return sieve ? wg_sieve_lanes(sieve, warp) : warp->lanes.active;
}

static struct site *first_site(const struct wg_breakpoints *breakpoints, const struct wg_warp *warp)
{
    const struct wg_op *op = warp->progress.op;
    const struct wg_recent_site *recent =
        &breakpoints->recent[(uintptr_t)op / sizeof *op % WG_COUNT(breakpoints->recent)];
    return recent->op == op ? recent->first : wg_map_get(&breakpoints->sites, &op, sizeof(void *));
}

bool wg_breakpoints_may_stop(const struct wg_breakpoints *breakpoints, struct wg_warp *warp)
{
    const struct site *site = first_site(breakpoints, warp);
    const struct wg_sieve *only = site && !site->next ? site->sieve : NULL;
    if (only)
        wg_debug_arm_for_test(warp, wg_sieve_id(only));
    while (site && !possible_lanes(site, warp))
        site = site->next;
    return site;
}

/* A lane for which it cannot be evaluated stops too, and `err` then says why. */
static uint32_t test_condition(struct wg_breakpoints *breakpoints, struct site *site,
                               struct wg_warp *warp, uint32_t lanes, struct wg_error *err)
{
    const struct wg_expression *condition = site->breakpoint->condition;
    wg_view_frames frames = {0};
    struct wg_arena scratch = {0};
    wg_thread_frames((struct wg_thread){warp, (unsigned)__builtin_ctz(lanes)}, &frames);
    struct wg_view_frame view = frames.items[site->hidden];
    const struct wg_sieve **latest = &site->breakpoint->latest_sieve;
    if (!site->sieve)
        site->sieve = *latest = wg_sieve_compile(&view, condition, *latest, &breakpoints->arena);
    uint32_t holding = 0;
    WG_EACH_LANE(lane, lanes) {
        struct wg_value value;
        view.thread.lane = lane;
        if (wg_evaluate_number(&view, condition, &scratch, err, &value) != WG_OK) {
            holding = 1u << lane;
            break;
        }
        holding |= (uint32_t)wg_number_is_true(value) << lane;
    }
    wg_arena_clear(&scratch);
    free(frames.items);
    return holding;
}

bool wg_breakpoints_stop(struct wg_breakpoints *breakpoints, struct wg_warp *warp,
                         struct wg_stop *out)
{
    for (struct site *site = first_site(breakpoints, warp); site; site = site->next) {
        struct wg_error err;
        uint32_t lanes = possible_lanes(site, warp);
        *err.message = '\0';
        if (lanes && site->breakpoint->condition)
            lanes = test_condition(breakpoints, site, warp, lanes, &err);
        if (!lanes)
            continue;
        wg_stop_here(out, WG_STOP_BREAKPOINT, warp, lanes);
        out->id = site->breakpoint->id;
        out->hidden = site->hidden;
        if (*err.message)
            snprintf(out->note, sizeof out->note, "Its condition failed: %.900s.", err.message);
        return true;
    }
    return false;
}
