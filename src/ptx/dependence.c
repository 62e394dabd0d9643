#include "ptx/dependence.h"

#include <stdlib.h>

static bool is_list(const struct wg_ptx_operand *operand)
{
    return operand->kind == WG_PTX_VECTOR || operand->kind == WG_PTX_PAIR ||
           operand->kind == WG_PTX_IMAGE;
}

static bool is_marked(const bool *marks, const struct wg_ptx_operand *operand)
{
    bool any = operand->kind == WG_PTX_REGISTER && marks[operand->index];
    for (size_t i = 0; is_list(operand) && i < operand->count; i++)
        any |= is_marked(marks, &operand->elements[i]);
    return any;
}

/* Whether any was not marked before. */
static bool mark(bool *marks, const struct wg_ptx_operand *operand)
{
    bool is_new = operand->kind == WG_PTX_REGISTER && !marks[operand->index];
    if (is_new)
        marks[operand->index] = true;
    for (size_t i = 0; is_list(operand) && i < operand->count; i++)
        is_new |= mark(marks, &operand->elements[i]);
    return is_new;
}

static bool mark_results(bool *marks, const struct wg_ptx_instruction *instruction)
{
    return instruction->operand_count > 0 && !instruction->operands->is_address &&
           mark(marks, instruction->operands);
}

static bool reads_marked(const bool *marks, const struct wg_ptx_instruction *instruction)
{
    bool any = false;
    for (size_t i = 1; i < instruction->operand_count; i++)
        any |= is_marked(marks, &instruction->operands[i]);
    return any;
}

static void spread(const struct wg_ptx_body *body, bool *marks)
{
    for (bool has_spread = true; has_spread;) {
        has_spread = false;
        for (size_t i = 0; i < body->instruction_count; i++)
            has_spread |= reads_marked(marks, &body->instructions[i]) &&
                          mark_results(marks, &body->instructions[i]);
    }
}

bool wg_ptx_address_depends_on(const struct wg_ptx_body *body,
                               const struct wg_ptx_instruction *user,
                               const struct wg_ptx_instruction *source)
{
    bool *marks = wg_alloc(body->register_count, sizeof *marks);
    mark_results(marks, source);
    spread(body, marks);
    bool depends = false;
    for (size_t i = 0; i < user->operand_count; i++)
        depends |= user->operands[i].is_address && is_marked(marks, &user->operands[i]);
    free(marks);
    return depends;
}

const bool *wg_ptx_find_loaded(const struct wg_ptx_function *function, struct wg_arena *arena)
{
    const struct wg_ptx_body *body = function->body;
    bool *marks = wg_arena_alloc(arena, body->register_count, sizeof *marks);
    for (size_t i = 0; i < body->instruction_count; i++) {
        const struct wg_ptx_instruction *instruction = &body->instructions[i];
        enum wg_ptx_opcode opcode = instruction->form->opcode;
        if (opcode != WG_PTX_OP_LD && opcode != WG_PTX_OP_LDU && opcode != WG_PTX_OP_ATOM)
            continue;
        if (!function->is_kernel || instruction->form->space != WG_PTX_PARAM)
            mark_results(marks, instruction);
    }
    spread(body, marks);
    return marks;
}
