#include "gpu/rewrite/access.h"

#include <stdlib.h>

enum {
    LANES = 32,
    TILE_ROWS = 8,
    TILE_ROW_SIZE = 16,
};

static const struct wg_ptx_operand *nth_address(const struct wg_ptx_instruction *instruction,
                                                size_t nth)
{
    for (size_t i = 0; i < instruction->operand_count; i++)
        if (instruction->operands[i].is_address && nth-- == 0)
            return &instruction->operands[i];
    return NULL;
}

static struct wg_access whole(const struct wg_ptx_operand *address, enum wg_ptx_space space,
                              enum wg_access_mode mode, uint32_t size)
{
    return (struct wg_access){.address = address,
                              .offset = address->offset,
                              .space = space,
                              .mode = mode,
                              .size = size,
                              .alignment = size};
}

static size_t copy_accesses(const struct wg_ptx_body *body,
                            const struct wg_ptx_instruction *instruction, struct wg_access *out)
{
    const struct wg_ptx_operand *operands = instruction->operands;
    size_t count = instruction->operand_count - wg_ptx_has(instruction->form, "L2::cache_hint");
    if (count < 3 || !nth_address(instruction, 1) || operands[2].kind != WG_PTX_INTEGER)
        return 0;
    out[0] = whole(&operands[0], WG_PTX_SHARED, WG_WRITE, (uint32_t)operands[2].value);
    out[1] = whole(&operands[1], WG_PTX_GLOBAL, WG_READ, out->size);
    if (count == 3)
        return 2;
    if (operands[3].kind == WG_PTX_INTEGER)
        out[1].size = (uint32_t)WG_MIN(operands[3].value, out->size);
    else if (body->register_types[operands[3].index] == WG_PTX_PRED)
        out[1].is_ignored = &operands[3];
    else
        out[1].true_size = &operands[3];
    return out[1].size ? 2 : 1;
}

static uint32_t dimension(const struct wg_ptx_form *form, char letter)
{
    const char *shape = strstr(form->spelling, ".m");
    return shape ? (uint32_t)strtoul(strchr(shape, letter) + 1, NULL, 10) : 0;
}

/* The first element of the matrix, and its last. */
static size_t matrix_accesses(const struct wg_ptx_instruction *instruction, struct wg_access *out)
{
    static const char *const shapes[] = {"mk", "kn", "mn", "mn"};
    const struct wg_ptx_form *form = instruction->form;
    int matrix = wg_ptx_choice(form, "a b c d");
    bool is_by_column = wg_ptx_has(form, "col");
    uint32_t size = wg_ptx_type_bits(form->type) / 8;
    uint32_t lines = matrix < 0 ? 0 : dimension(form, shapes[matrix][is_by_column]);
    if (!size || !lines)
        return 0;
    uint32_t width = dimension(form, shapes[matrix][!is_by_column]);

    out[0] = whole(nth_address(instruction, 0), form->space,
                   form->opcode == WG_PTX_OP_WMMA_LOAD ? WG_READ : WG_WRITE, size);
    out[0].lanes = LANES;
    out[1] = out[0];
    out[1].offset += (width - 1) * size;
    const struct wg_ptx_operand *stride =
        instruction->operand_count > 2 ? &instruction->operands[2] : NULL;
    if (stride && stride->kind == WG_PTX_REGISTER) {
        out[1].stride = stride;
        out[1].stride_scale = (lines - 1) * size;
    } else {
        out[1].offset += (int64_t)(stride ? stride->value : width) * (lines - 1) * size;
    }
    return 2;
}

static size_t tile_accesses(const struct wg_ptx_instruction *instruction, struct wg_access *out)
{
    const struct wg_ptx_form *form = instruction->form;
    *out = whole(nth_address(instruction, 0), form->space,
                 form->opcode == WG_PTX_OP_LDMATRIX ? WG_READ : WG_WRITE, TILE_ROW_SIZE);
    out->lanes = TILE_ROWS << WG_MAX(wg_ptx_choice(form, "x1 x2 x4"), 0);
    return 1;
}

size_t wg_accesses_of(const struct wg_ptx_body *body, const struct wg_ptx_instruction *instruction,
                      struct wg_access out[WG_MOST_ACCESSES])
{
    const struct wg_ptx_form *form = instruction->form;
    const struct wg_ptx_operand *address = nth_address(instruction, 0);
    if (!address || form->space == WG_PTX_PARAM || wg_ptx_has(form, "shared::cluster"))
        return 0;
    uint32_t size = form->vector * wg_ptx_type_bits(form->type) / 8;
    switch (form->opcode) {
    case WG_PTX_OP_LD:
    case WG_PTX_OP_LDU:
        *out = whole(address, form->space, WG_READ, size);
        /* Compilers widen the reads of local arrays, over their ends too. */
        out->size = form->space == WG_PTX_LOCAL ? 1 : size;
        return size > 0;
    case WG_PTX_OP_ST:
        *out = whole(address, form->space, WG_WRITE, size);
        return size > 0;
    case WG_PTX_OP_ATOM:
    case WG_PTX_OP_RED:
        *out = whole(address, form->space, WG_ATOMIC, size);
        return size > 0;
    case WG_PTX_OP_CP_ASYNC:
        return copy_accesses(body, instruction, out);
    case WG_PTX_OP_WMMA_LOAD:
    case WG_PTX_OP_WMMA_STORE:
        return instruction->guard ? 0 : matrix_accesses(instruction, out);
    case WG_PTX_OP_LDMATRIX:
    case WG_PTX_OP_STMATRIX:
        return instruction->guard ? 0 : tile_accesses(instruction, out);
    default:
        return 0;
    }
}

bool wg_access_escapes(const struct wg_ptx_instruction *instruction)
{
    const struct wg_ptx_form *form = instruction->form;
    if (wg_starts_with(form->spelling, "wgmma.mma"))
        return true;
    return nth_address(instruction, 0) && form->space != WG_PTX_PARAM &&
           wg_ptx_opcode_row(form->opcode)->effect != WG_PTX_PURE &&
           !wg_starts_with(form->spelling, "mbarrier") && form->opcode != WG_PTX_OP_CP_ARRIVE &&
           form->opcode != WG_PTX_OP_TXQ && form->opcode != WG_PTX_OP_SUQ;
}
