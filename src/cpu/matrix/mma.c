/* mma, mma.sp and wmma.mma: from fragments to matrices, and back. */
#include "cpu/math/modifiers.h"
#include "cpu/matrix/aligned.h"
#include "cpu/matrix/product.h"
#include "device/module.h"
#include "program/gpu.h"

/* Each part of a sparse A has two bits of metadata, which say which of four places it is in. */
static unsigned part_bits(const struct wg_layout *a)
{
    return a->bits >= 16 ? 16 : 8;
}

/* How many of four lanes it takes to hold the metadata of their two rows. */
static unsigned metadata_lanes(const struct wg_layout *a)
{
    return a->columns * a->bits / part_bits(a) / 8;
}

/* A lane has eight parts of both its rows; or, if they are bytes, sixteen of one. */
static unsigned place_of_part(const struct wg_product *product, const uint32_t *metadata,
                              unsigned row, unsigned part)
{
    const struct wg_layout *a = &product->layouts[WG_MATRIX_A];
    unsigned per_row = part_bits(a) == 16 ? 8 : 16;
    unsigned field = (part / per_row * 2 + row / 8) * per_row + part % per_row;
    unsigned lane = row % 8 * 4 + product->selector * metadata_lanes(a) + field / 16;
    return part / 2 * 4 + (metadata[lane] >> field % 16 * 2 & 3);
}

static void read_metadata(const struct wg_product *product, const uint32_t *metadata, uint8_t *out)
{
    const struct wg_layout *a = &product->layouts[WG_MATRIX_A];
    unsigned size = part_bits(a);
    for (unsigned row = 0; row < a->rows; row++) {
        for (unsigned bit = 0; bit < a->columns * a->bits; bit += a->bits) {
            unsigned place = place_of_part(product, metadata, row, bit / size);
            *out++ = (uint8_t)((place * size + bit % size) / a->bits);
        }
    }
}

void wg_product_find_factors(const struct wg_product *product, const struct wg_operands *operands,
                             unsigned row, uint16_t starts[WG_MOST_TERMS])
{
    unsigned terms = product->layouts[WG_MATRIX_A].columns;
    unsigned width = product->layouts[WG_MATRIX_B].columns;
    unsigned first = product->form.is_batch ? row / 8 * 8 : 0;
    for (unsigned k = 0; k < terms; k++) {
        unsigned b_row = product->form.is_sparse ? operands->b_rows[row * terms + k] : k;
        starts[k] = (uint16_t)(first + b_row * width);
    }
}

static const struct wg_op *multiply(struct wg_lanes *lanes, const struct wg_op *op)
{
    const struct wg_product *product = op->detail;
    struct wg_operands operands;
    union wg_elements *const matrices[WG_MATRIX_D] = {&operands.a, &operands.b, &operands.c};
    unsigned next = 0;
    for (size_t i = 0; i < WG_MATRIX_D; i++) {
        wg_layout_gather(&product->layouts[i], lanes, op, next, matrices[i]);
        next += product->layouts[i].registers;
    }
    if (product->form.is_sparse)
        read_metadata(product, wg_register(lanes, wg_op_source(op, next)), operands.b_rows);
    product->multiply(product, &operands);
    wg_layout_scatter(&product->layouts[WG_MATRIX_D], &operands.c, lanes, op);
    return op + 1;
}

static wg_multiplier *multiplier_of(const struct wg_matrix_form *form, unsigned sm)
{
    if (form->types[WG_MATRIX_D] == WG_PTX_S32)
        return form->types[WG_MATRIX_A] == WG_PTX_B1 ? wg_multiply_bits : wg_multiply_integers;
    if (form->types[WG_MATRIX_D] == WG_PTX_F64)
        return wg_multiply_doubles;
    return form->is_batch && sm >= 80 ? wg_multiply_as_floats : wg_multiply_fused;
}

static uint32_t modifiers_of(const struct wg_ptx_form *form)
{
    static const uint32_t meanings[] = {0, WG_TO_ZERO, WG_DOWN, WG_UP, WG_SATFINITE, WG_XOR};
    return meanings[1 + wg_ptx_choice(form, "rz rm rp satfinite xor")];
}

static void lower_metadata(struct wg_lowering *lowering, const struct wg_ptx_operand operands[2],
                           struct wg_product *product, struct wg_slots *slots)
{
    wg_lower_sources(lowering, &operands[0], 1, WG_PTX_B32, slots);
    if (operands[1].kind == WG_PTX_INTEGER &&
        operands[1].value < 4 / metadata_lanes(&product->layouts[WG_MATRIX_A]))
        product->selector = (unsigned)operands[1].value;
    else
        wg_lower_refuse_form(lowering);
}

/* d, a, b, c; and if it is sparse, the metadata and their selector. */
void wg_lower_mma(struct wg_lowering *lowering)
{
    const struct wg_ptx_instruction *instruction = lowering->instruction;
    unsigned sm = lowering->kernel->module->gpu->sm;
    struct wg_product *product = wg_arena_alloc(&lowering->kernel->arena, 1, sizeof *product);
    if (!wg_matrix_form_of_product(instruction->form, sm, &product->form) ||
        instruction->operand_count != (product->form.is_sparse ? 6 : 4)) {
        wg_lower_refuse_form(lowering);
        return;
    }
    product->multiply = multiplier_of(&product->form, sm);
    product->summing = wg_summing_of(&product->form, sm);
    product->modifiers = modifiers_of(instruction->form);

    struct wg_slots slots = {0};
    for (enum wg_matrix matrix = 0; matrix < WG_MATRIX_COUNT; matrix++) {
        struct wg_layout *layout = &product->layouts[matrix];
        *layout = wg_layout_of(&product->form, matrix);
        const struct wg_ptx_operand *fragment =
            &instruction->operands[(matrix + 1) % WG_MATRIX_COUNT];
        (matrix == WG_MATRIX_D ? wg_lower_results : wg_lower_sources)(
            lowering, fragment, layout->registers, wg_layout_operand_type(layout, fragment),
            &slots);
    }
    if (product->form.is_sparse)
        lower_metadata(lowering, &instruction->operands[WG_MATRIX_COUNT], product, &slots);

    struct wg_draft draft = wg_draft_blank(lowering);
    draft.op.run = multiply;
    draft.op.detail = product;
    wg_draft_add_aligned(lowering, draft, &slots);
}
