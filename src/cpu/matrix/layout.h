/*
 * Which lane holds which elements of a matrix. PTX documents that for mma. For wmma it does not,
 * but programs rely on it, so this is what the hardware does.
 *
 * In every layout, each bit of the lane's number and of an element's index in its fragment stands
 * for one bit of the row or of the column, or for none where the element is held twice. So a
 * position is the sum of the lane's part and the element's.
 */
#pragma once

#include "cpu/lanes.h"
#include "cpu/matrix/form.h"
#include "ptx/body.h"

enum {
    WG_MOST_FRAGMENT_REGISTERS = 8,
    WG_MOST_FRAGMENT_ELEMENTS = 32,
    WG_MOST_MATRIX_ELEMENTS = WG_LANES * WG_MOST_FRAGMENT_ELEMENTS,
};

struct wg_layout {
    enum wg_ptx_type register_type;
    unsigned rows, columns, bits;
    unsigned registers; /* wmma repeats those of an f16 factor until there are eight */
    unsigned distinct_registers, per_register;
    /* Positions, as row * columns + column. */
    uint16_t of_lane[WG_LANES], of_element[WG_MOST_FRAGMENT_ELEMENTS];
};

struct wg_layout wg_layout_of(const struct wg_matrix_form *form, enum wg_matrix matrix);

/* Of the fragment's registers. ptxas takes an integer among them as bits, not as a number. */
enum wg_ptx_type wg_layout_operand_type(const struct wg_layout *layout,
                                        const struct wg_ptx_operand *fragment);

/* A whole matrix, by rows. Narrower elements are extended with zeros. */
union wg_elements {
    uint32_t narrow[WG_MOST_MATRIX_ELEMENTS];
    uint64_t wide[WG_MOST_MATRIX_ELEMENTS / 2];
};

/* From the op's sources, starting at `first`. */
void wg_layout_gather(const struct wg_layout *layout, const struct wg_lanes *lanes,
                      const struct wg_op *op, unsigned first, union wg_elements *out);

/* To the op's results. */
void wg_layout_scatter(const struct wg_layout *layout, const union wg_elements *matrix,
                       struct wg_lanes *lanes, const struct wg_op *op);
