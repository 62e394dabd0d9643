/* The parts of an instruction. */
#include "ptx/body.h"

static bool writes_first_operand(const struct wg_ptx_instruction *instruction)
{
    const struct wg_ptx_opcode_row *row = wg_ptx_opcode_row(instruction->form->opcode);
    bool is_only_read = *row->operands >= 'a' && *row->operands <= 'z';
    return instruction->operand_count > 0 && !instruction->operands->is_address && !is_only_read &&
           row->effect != WG_PTX_JUMPS;
}

const struct wg_ptx_operand *wg_ptx_results(const struct wg_ptx_instruction *instruction,
                                            size_t *count)
{
    const struct wg_ptx_operand *first = instruction->operands;
    if (instruction->form->opcode == WG_PTX_OP_CALL) {
        first = wg_ptx_call_of(instruction).results;
    } else if (!writes_first_operand(instruction)) {
        *count = 0;
        return NULL;
    }
    bool is_group =
        first->kind == WG_PTX_VECTOR || first->kind == WG_PTX_PAIR || first->kind == WG_PTX_LIST;
    *count = is_group ? first->count : 1;
    return is_group ? first->elements : first;
}

struct wg_ptx_call wg_ptx_call_of(const struct wg_ptx_instruction *instruction)
{
    static const struct wg_ptx_operand none = {.kind = WG_PTX_LIST};
    const struct wg_ptx_operand *next = instruction->operands,
                                *end = next + instruction->operand_count;
    struct wg_ptx_call call;
    call.results = next < end && next->kind == WG_PTX_LIST ? next++ : &none;
    call.callee = next < end ? next++ : &none;
    call.arguments = next < end && next->kind == WG_PTX_LIST ? next : &none;
    return call;
}

struct wg_ptx_function *wg_ptx_callee(const struct wg_ptx_instruction *instruction)
{
    if (instruction->form->opcode != WG_PTX_OP_CALL)
        return NULL;
    const struct wg_ptx_operand *callee = wg_ptx_call_of(instruction).callee;
    return callee->kind == WG_PTX_FUNCTION ? callee->function : NULL;
}
