#include "cpu/matrix/layout.h"

/* A layout is built by giving out the bits of an index, each to the next bit of row or column. */
struct builder {
    struct wg_layout *layout;
    unsigned steps[2], ends[2]; /* by axis, as positions */
    unsigned lane_count, element_count;
};

enum axis {
    ROW,
    COLUMN,
};

static void double_table(uint16_t *table, unsigned *count, unsigned step)
{
    for (unsigned i = 0; i < *count; i++)
        table[*count + i] = (uint16_t)(table[i] + step);
    *count *= 2;
}

static bool has_more(const struct builder *builder, enum axis axis)
{
    return builder->steps[axis] < builder->ends[axis];
}

/* Once the axis has no bits left, lanes that differ in this one hold the same. */
static unsigned take_step(struct builder *builder, enum axis axis)
{
    unsigned step = has_more(builder, axis) ? builder->steps[axis] : 0;
    builder->steps[axis] += step;
    return step;
}

static void spread_lanes(struct builder *builder, enum axis axis, unsigned factor)
{
    for (; factor > 1; factor /= 2)
        double_table(builder->layout->of_lane, &builder->lane_count, take_step(builder, axis));
}

/* By the factor, or by as much as is left of the axis. */
static void spread_elements(struct builder *builder, enum axis axis, unsigned factor)
{
    for (; factor > 1 && has_more(builder, axis); factor /= 2)
        double_table(builder->layout->of_element, &builder->element_count,
                     take_step(builder, axis));
}

/*
 * Four lanes share a line of the matrix, each with a run of neighbours in it, so a warp has eight
 * lines. The further elements are further such tiles.
 */
static void lay_out_by_fours(struct builder *builder, enum axis along, unsigned run,
                             bool goes_along_first)
{
    enum axis across = along == ROW ? COLUMN : ROW;
    spread_elements(builder, along, run);
    spread_lanes(builder, along, 4);
    spread_lanes(builder, across, 8);
    spread_elements(builder, across, goes_along_first ? 1 : 2);
    spread_elements(builder, along, WG_MOST_FRAGMENT_ELEMENTS);
    spread_elements(builder, across, WG_MOST_FRAGMENT_ELEMENTS);
}

/*
 * Lanes 0-3 and 16-19 have a tile of 8 by 8, and likewise the others. This lays out the first four,
 * in that tile's first four lines.
 */
static void lay_out_quad(struct builder *builder, const struct wg_matrix_form *form,
                         enum wg_matrix matrix)
{
    if (matrix < WG_MATRIX_C) {
        enum axis along = form->is_column_major[matrix] ? ROW : COLUMN;
        spread_elements(builder, along, 4);
        spread_lanes(builder, along == ROW ? COLUMN : ROW, 4);
        spread_elements(builder, matrix == WG_MATRIX_A ? COLUMN : ROW, 4);
    } else if (form->types[matrix] == WG_PTX_F16) {
        spread_lanes(builder, ROW, 4);
        spread_elements(builder, COLUMN, 8);
    } else {
        spread_lanes(builder, ROW, 2);
        spread_elements(builder, COLUMN, 2);
        spread_lanes(builder, COLUMN, 2);
        spread_elements(builder, ROW, 2);
        spread_elements(builder, COLUMN, 2);
    }
}

/* The quads' tiles go down D before they go across it. */
static void lay_out_by_quads(struct builder *builder, const struct wg_matrix_form *form,
                             enum wg_matrix matrix)
{
    lay_out_quad(builder, form, matrix);
    unsigned second_quad = take_step(builder, matrix == WG_MATRIX_B ? COLUMN : ROW);
    for (unsigned tiles = 2; tiles <= 4; tiles *= 2) {
        bool goes_down = form->is_batch ? matrix != WG_MATRIX_B : 8 * tiles <= form->m;
        bool is_shared = matrix == (goes_down ? WG_MATRIX_B : WG_MATRIX_A);
        double_table(builder->layout->of_lane, &builder->lane_count,
                     is_shared ? 0 : take_step(builder, goes_down ? ROW : COLUMN));
    }
    double_table(builder->layout->of_lane, &builder->lane_count, second_quad);
}

struct wg_layout wg_layout_of(const struct wg_matrix_form *form, enum wg_matrix matrix)
{
    enum wg_ptx_type type = form->types[matrix];
    unsigned batch = form->is_batch ? 4 : 1;
    struct wg_layout layout = {
        .register_type = type == WG_PTX_F64 || type == WG_PTX_F32 ? type : WG_PTX_B32,
        .rows = matrix == WG_MATRIX_B ? form->k : form->m * batch,
        .columns = matrix == WG_MATRIX_A   ? form->k >> form->is_sparse
                   : matrix == WG_MATRIX_B ? form->n * batch
                                           : form->n,
        .bits = wg_matrix_bits(type),
        .per_register = WG_MAX(32 / wg_matrix_bits(type), 1),
    };
    struct builder builder = {
        &layout, {layout.columns, 1}, {layout.rows * layout.columns, layout.columns}, 1, 1};
    if (form->is_by_quad)
        lay_out_by_quads(&builder, form, matrix);
    else if (matrix >= WG_MATRIX_C)
        lay_out_by_fours(&builder, form->is_transposed ? ROW : COLUMN, 2, false);
    else
        lay_out_by_fours(&builder, matrix == WG_MATRIX_A ? COLUMN : ROW, layout.per_register,
                         matrix == WG_MATRIX_B && !form->is_transposed);

    layout.distinct_registers = builder.element_count / layout.per_register;
    bool is_repeated = form->is_wmma && matrix < WG_MATRIX_C && type == WG_PTX_F16;
    layout.registers = is_repeated ? WG_MOST_FRAGMENT_REGISTERS : layout.distinct_registers;
    return layout;
}

enum wg_ptx_type wg_layout_operand_type(const struct wg_layout *layout,
                                        const struct wg_ptx_operand *fragment)
{
    for (size_t i = 0; fragment->kind == WG_PTX_VECTOR && i < fragment->count; i++)
        if (fragment->elements[i].kind == WG_PTX_INTEGER)
            return layout->bits == 64 ? WG_PTX_B64 : WG_PTX_B32;
    return layout->register_type;
}

void wg_layout_gather(const struct wg_layout *layout, const struct wg_lanes *lanes,
                      const struct wg_op *op, unsigned first, union wg_elements *out)
{
    const uint16_t *of_element = layout->of_element, *of_lane = layout->of_lane;
    for (unsigned i = 0; i < layout->distinct_registers; i++) {
        const void *source = wg_register(lanes, wg_op_source(op, first + i));
        if (layout->bits == 64) {
            WG_ALL_LANES(lane)
                out->wide[of_element[i] + of_lane[lane]] = ((const uint64_t *)source)[lane];
            continue;
        }
        uint32_t mask = UINT32_MAX >> (32 - layout->bits);
        for (unsigned shift = 0; shift < 32; shift += layout->bits) {
            uint32_t *first_lane = out->narrow + *of_element++;
            WG_ALL_LANES(lane)
                first_lane[of_lane[lane]] = ((const uint32_t *)source)[lane] >> shift & mask;
        }
    }
}

void wg_layout_scatter(const struct wg_layout *layout, const union wg_elements *matrix,
                       struct wg_lanes *lanes, const struct wg_op *op)
{
    const uint16_t *of_element = layout->of_element, *of_lane = layout->of_lane;
    for (unsigned i = 0; i < layout->distinct_registers; i++) {
        if (layout->bits == 64) {
            uint64_t result[WG_LANES];
            WG_ALL_LANES(lane)
                result[lane] = matrix->wide[of_element[i] + of_lane[lane]];
            wg_commit(lanes, wg_op_result(op, i), result, sizeof *result);
            continue;
        }
        uint32_t result[WG_LANES] = {0};
        for (unsigned shift = 0; shift < 32; shift += layout->bits) {
            const uint32_t *first_lane = matrix->narrow + *of_element++;
            WG_ALL_LANES(lane)
                result[lane] |= first_lane[of_lane[lane]] << shift;
        }
        for (unsigned copy = i; copy < layout->registers; copy += layout->distinct_registers)
            wg_commit(lanes, wg_op_result(op, copy), result, sizeof *result);
    }
}
