#include "cpu/pace.h"

#include "cpu/block.h"
#include "ptx/flow.h"

#include <stdlib.h>

/* A set of uses has a bit for each wg_access_mode in shared memory, and again in global memory. */
enum {
    IN_SHARED = 0x0f,
    IN_GLOBAL = 0xf0,
    /* After so many, warps have drifted apart on a GPU too. */
    MOST_TURNS = 16,
};

static uint8_t uses_of(const struct wg_ptx_form *form)
{
    static const uint8_t of_space[] = {[WG_PTX_GENERIC] = 0x11,
                                       [WG_PTX_SHARED] = 0x01,
                                       [WG_PTX_GLOBAL] = 0x10,
                                       [WG_PTX_PARAM] = 0};
    unsigned spaces = form->space < WG_COUNT(of_space) ? of_space[form->space] : 0;
    switch (form->opcode) {
    case WG_PTX_OP_LD:
        return wg_ptx_has(form, "nc") ? 0 : (uint8_t)(spaces << WG_READ);
    case WG_PTX_OP_ST:
        return (uint8_t)(spaces << WG_WRITE);
    case WG_PTX_OP_ATOM:
    case WG_PTX_OP_RED:
        return (uint8_t)(spaces << WG_ATOMIC);
    default:
        return 0;
    }
}

/* All the bits of the spaces that the set has any use of. */
static uint8_t spaces_of(uint8_t uses)
{
    return (uses & IN_SHARED ? IN_SHARED : 0) | (uses & IN_GLOBAL ? IN_GLOBAL : 0);
}

static bool is_barrier(const struct wg_ptx_instruction *instruction)
{
    switch (instruction->form->opcode) {
    case WG_PTX_OP_BAR:
    case WG_PTX_OP_BARRIER:
    case WG_PTX_OP_BAR_RED:
    case WG_PTX_OP_BARRIER_RED:
    case WG_PTX_OP_CLUSTER_WAIT:
        return !instruction->guard && !wg_ptx_has(instruction->form, "arrive");
    default:
        return false;
    }
}

/* Carries the uses that may have been the last to each instruction; true if a loop got more. */
static bool spread(const struct wg_ptx_body *body, const uint8_t *uses, uint8_t *before)
{
    bool has_grown = false;
    for (size_t i = 0; i < body->instruction_count; i++) {
        const struct wg_ptx_instruction *instruction = &body->instructions[i];
        uint8_t after = is_barrier(instruction) ? 0 : (before[i] & ~spaces_of(uses[i])) | uses[i];
        if (wg_ptx_falls_through(instruction))
            before[i + 1] |= after;
        size_t count;
        const struct wg_ptx_operand *targets = wg_ptx_jump_targets(instruction, &count);
        for (size_t t = 0; t < count; t++) {
            has_grown |= targets[t].index <= i && (after & ~before[targets[t].index]);
            before[targets[t].index] |= after;
        }
    }
    return has_grown;
}

uint8_t *wg_find_turning_points(const struct wg_ptx_body *body)
{
    uint8_t *uses = wg_alloc(body->instruction_count + 1, 1);
    uint8_t *before = wg_alloc(body->instruction_count + 1, 1);
    for (size_t i = 0; i < body->instruction_count; i++)
        uses[i] = uses_of(body->instructions[i].form);
    while (spread(body, uses, before))
        continue;
    for (size_t i = 0; i < body->instruction_count; i++)
        uses[i] &= spaces_of(before[i] & ~uses[i]);
    free(before);
    return uses;
}

const struct wg_op *wg_run_turning_point(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_warp *warp = wg_warp_of(lanes);
    struct wg_pace *pace = &warp->pace;
    /* When a GPU is full, its warps wait too unevenly for global memory to stay in step. */
    if (!(op->mode & IN_SHARED) && warp->block->context.fills_gpu)
        return wg_go_on(lanes, op + 1);
    if (pace->last_turn == op->mode || pace->turn_count == MOST_TURNS)
        return wg_go_on(lanes, op + 1);
    *pace = (struct wg_pace){(uint8_t)op->mode, (uint8_t)(pace->turn_count + 1)};
    return wg_warp_pause(warp, op + 1);
}
