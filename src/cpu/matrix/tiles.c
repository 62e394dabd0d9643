/*
 * ldmatrix, stmatrix and movmatrix. A tile is 8 by 8 elements of 16 bits. In a register, each four
 * lanes hold a row, so its bytes are those of the rows one after another.
 */
#include "cpu/access.h"
#include "cpu/matrix/address.h"
#include "cpu/matrix/aligned.h"

enum {
    SIDE = 8,
    ROW_SIZE = SIDE * sizeof(uint16_t),
};

struct tile {
    uint16_t rows[SIDE][SIDE];
};

static struct tile transposed(const struct tile *tile)
{
    struct tile result;
    for (size_t row = 0; row < SIDE; row++)
        for (size_t column = 0; column < SIDE; column++)
            result.rows[row][column] = tile->rows[column][row];
    return result;
}

/* Lane 8 * t + r has the address of row r of tile t. A row that is turned down is NULL. */
static void find_rows(struct wg_warp *warp, const struct wg_op *op, enum wg_access_mode mode,
                      uint8_t *rows[WG_LANES])
{
    struct wg_request request = {
        .space = op->access.space, .mode = mode, .alignment = ROW_SIZE, .size = ROW_SIZE};
    uint64_t addresses[WG_LANES];
    wg_matrix_addresses(&warp->lanes, op, op->offset, addresses);
    uint32_t lanes = WG_FULL_MASK >> (WG_LANES - SIDE * op->access.count);
    uint32_t in_reach = wg_keep_to_own_shared(warp, op, &request, addresses, lanes);
    WG_EACH_LANE(lane, lanes & ~in_reach)
        rows[lane] = NULL;
    wg_translate(warp, op, &request, addresses, in_reach, rows);
}

/* The access's variant is whether it transposes. */
static const struct wg_op *load_tiles(struct wg_lanes *lanes, const struct wg_op *op)
{
    uint8_t *rows[WG_LANES];
    find_rows(wg_warp_of(lanes), op, WG_READ, rows);
    for (size_t i = 0; i < op->access.count; i++) {
        struct tile tile = {0};
        for (size_t row = 0; row < SIDE; row++)
            if (rows[i * SIDE + row])
                memcpy(tile.rows[row], rows[i * SIDE + row], ROW_SIZE);
        if (op->access.variant)
            tile = transposed(&tile);
        memcpy(lanes->banks[WG_BANK_FRAME] + op->out[i], &tile, sizeof tile);
    }
    return wg_unless_halted(wg_warp_of(lanes), op);
}

static const struct wg_op *store_tiles(struct wg_lanes *lanes, const struct wg_op *op)
{
    uint8_t *rows[WG_LANES];
    find_rows(wg_warp_of(lanes), op, WG_WRITE, rows);
    for (size_t i = 0; i < op->access.count; i++) {
        const struct tile *held = wg_register(lanes, op->in[1 + i]);
        struct tile tile = op->access.variant ? transposed(held) : *held;
        /* Of a tile's rows that have one address, hardware keeps the first. */
        for (size_t row = SIDE; row-- > 0;)
            if (rows[i * SIDE + row])
                memcpy(rows[i * SIDE + row], tile.rows[row], ROW_SIZE);
    }
    return wg_unless_halted(wg_warp_of(lanes), op);
}

static const struct wg_op *transpose_tile(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct tile tile = transposed(wg_register(lanes, op->in[0]));
    memcpy(lanes->banks[WG_BANK_FRAME] + op->out[0], &tile, sizeof tile);
    return op + 1;
}

void wg_lower_tile_access(struct wg_lowering *lowering)
{
    const struct wg_ptx_instruction *instruction = lowering->instruction;
    const struct wg_ptx_form *form = instruction->form;
    bool loads = form->opcode == WG_PTX_OP_LDMATRIX;
    int doublings = wg_ptx_choice(form, "x1 x2 x4");
    if (doublings < 0 || instruction->operand_count != 2) {
        wg_lower_refuse_form(lowering);
        return;
    }
    struct wg_draft draft = wg_draft_blank(lowering);
    draft.op.run = loads ? load_tiles : store_tiles;
    draft.op.access.count = 1u << doublings;
    draft.op.access.variant = wg_ptx_has(form, "trans");
    wg_lower_address(lowering, &instruction->operands[loads], form->space, &draft.op);
    struct wg_slots slots = {.in = {draft.op.in[0]}, .in_count = 1};
    (loads ? wg_lower_results : wg_lower_sources)(lowering, &instruction->operands[!loads],
                                                  draft.op.access.count, WG_PTX_B32, &slots);
    wg_draft_add_aligned(lowering, draft, &slots);
}

void wg_lower_movmatrix(struct wg_lowering *lowering)
{
    const struct wg_ptx_instruction *instruction = lowering->instruction;
    if (!wg_ptx_has(instruction->form, "trans") || instruction->operand_count != 2) {
        wg_lower_refuse_form(lowering);
        return;
    }
    struct wg_draft draft = wg_draft_blank(lowering);
    struct wg_slots slots = {0};
    draft.op.run = transpose_tile;
    wg_lower_results(lowering, &instruction->operands[0], 1, WG_PTX_B32, &slots);
    wg_lower_sources(lowering, &instruction->operands[1], 1, WG_PTX_B32, &slots);
    wg_draft_add_aligned(lowering, draft, &slots);
}
