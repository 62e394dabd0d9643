/* wmma.load and wmma.store. Each lane reads or writes the elements of its own fragment. */
#include "cpu/access.h"
#include "cpu/matrix/address.h"
#include "cpu/matrix/aligned.h"
#include "cpu/matrix/layout.h"
#include "device/module.h"
#include "program/gpu.h"

/* The op's sources. */
enum {
    ADDRESS,
    STRIDE,
    FRAGMENT,
};

enum {
    WIDEST_ACCESS = 16, /* of a lane on hardware, and the row that it names to ldmatrix */
};

/* A line is a row of the matrix, or a column, as it lies in memory. */
struct place {
    uint8_t line, byte;
};

/* A fragment is moved in pieces: as many elements of one register as are neighbours in memory. */
struct transfer {
    int64_t offset;
    unsigned stride_bits; /* of what the stride counts */
    unsigned line_count, line_size, line_alignment;
    unsigned registers, distinct_registers, register_size, piece_size;
    struct place of_lane[WG_LANES], of_piece[WG_MOST_FRAGMENT_ELEMENTS];
};

struct fragment {
    uint8_t registers[WG_MOST_FRAGMENT_REGISTERS][WG_LANES * sizeof(uint64_t)];
};

/* Where the lanes find the matrix. They ought to agree, but hardware does not check that. */
struct source {
    uint64_t addresses[WG_LANES], pitches[WG_LANES];
    uint8_t *storage; /* unless they do agree, and all of it may be accessed, NULL */
    bool is_misaligned;
};

static struct wg_request request_for(const struct wg_op *op, enum wg_access_mode mode,
                                     uint32_t size)
{
    const struct transfer *transfer = op->detail;
    return (struct wg_request){
        .space = op->access.space, .mode = mode, .alignment = transfer->piece_size, .size = size};
}

WG_INLINE uint64_t offset_of(struct place place, uint64_t pitch)
{
    return place.line * pitch + place.byte;
}

/* A shared address wraps, so there a negative stride goes backwards. */
WG_INLINE uint64_t address_of(const struct wg_op *op, const struct source *source, int lane,
                              struct place place)
{
    return (source->addresses[lane] + offset_of(place, source->pitches[lane])) &
           wg_matrix_address_mask(op);
}

/* Returns whether there are any. Each lane answers for one line. */
static bool report_misaligned_lines(struct wg_warp *warp, const struct wg_op *op,
                                    enum wg_access_mode mode, const struct source *source)
{
    const struct transfer *transfer = op->detail;
    struct wg_request request = request_for(op, mode, transfer->line_alignment);
    request.alignment = transfer->line_alignment;
    uint64_t starts[WG_LANES];
    uint32_t misaligned = 0;
    WG_ALL_LANES(lane) {
        struct place start = {.line = (uint8_t)(lane % transfer->line_count)};
        starts[lane] = address_of(op, source, lane, start);
        misaligned |= (uint32_t)(starts[lane] % request.alignment != 0) << lane;
    }
    uint8_t *unused[WG_LANES];
    wg_translate(warp, op, &request, starts, misaligned, unused);
    return misaligned != 0;
}

static void find_source(struct wg_warp *warp, const struct wg_op *op, enum wg_access_mode mode,
                        struct source *out)
{
    const struct transfer *transfer = op->detail;
    const uint32_t *strides = wg_register(&warp->lanes, op->in[STRIDE]);
    wg_matrix_addresses(&warp->lanes, op, transfer->offset, out->addresses);
    uint64_t differences = 0, low_bits = 0;
    WG_ALL_LANES(lane) {
        out->pitches[lane] = (uint64_t)strides[lane] * transfer->stride_bits / 8;
        differences |= (out->addresses[lane] ^ out->addresses[0]) | (strides[lane] ^ strides[0]);
        low_bits |= (out->addresses[lane] | out->pitches[lane]) & (transfer->line_alignment - 1);
    }
    out->is_misaligned = low_bits && report_misaligned_lines(warp, op, mode, out);
    uint64_t size = (transfer->line_count - 1) * out->pitches[0] + transfer->line_size;
    struct wg_request whole = request_for(op, mode, (uint32_t)size);
    bool is_plain = !warp->block->watch && !differences && !low_bits && size <= UINT32_MAX &&
                    !wg_span_near(warp, whole.space, out->addresses[0]).lane_size;
    out->storage = is_plain ? wg_peek(warp, &whole, 0, out->addresses[0]) : NULL;
}

/* A lane that is turned down gets NULL. */
static void find_pieces(struct wg_warp *warp, const struct wg_op *op, enum wg_access_mode mode,
                        const struct source *source, struct place piece, uint8_t *out[WG_LANES])
{
    const struct transfer *transfer = op->detail;
    struct wg_request request = request_for(op, mode, transfer->piece_size);
    uint64_t addresses[WG_LANES];
    WG_ALL_LANES(lane) {
        struct place first = transfer->of_lane[lane];
        addresses[lane] = address_of(
            op, source, lane, (struct place){first.line + piece.line, first.byte + piece.byte});
    }
    wg_translate(warp, op, &request, addresses, WG_FULL_MASK, out);
}

WG_INLINE void copy_pieces(uint8_t *held, size_t register_size, uint8_t *const storage[WG_LANES],
                           size_t offset, size_t size, enum wg_access_mode mode)
{
    WG_ALL_LANES(lane) {
        uint8_t *mine = held + (size_t)lane * register_size;
        if (!storage[lane] && mode == WG_READ)
            memset(mine, 0, size);
        else if (mode == WG_READ)
            memcpy(mine, storage[lane] + offset, size);
        else if (storage[lane])
            memcpy(storage[lane] + offset, mine, size);
    }
}

WG_INLINE void move_fragment(struct wg_warp *warp, const struct wg_op *op, enum wg_access_mode mode,
                             struct fragment *fragment)
{
    const struct transfer *transfer = op->detail;
    const struct place *piece = transfer->of_piece;
    size_t size = transfer->piece_size, register_size = transfer->register_size;
    struct source source;
    uint8_t *storage[WG_LANES];
    find_source(warp, op, mode, &source);
    if (source.is_misaligned) {
        *fragment = (struct fragment){0};
        return;
    }
    if (source.storage)
        WG_ALL_LANES(lane)
            storage[lane] = source.storage + offset_of(transfer->of_lane[lane], *source.pitches);

    for (size_t i = 0; i < transfer->distinct_registers; i++) {
        for (size_t byte = 0; byte < register_size && !warp->is_halted; byte += size, piece++) {
            uint8_t *held = fragment->registers[i] + byte;
            size_t offset = source.storage ? offset_of(*piece, *source.pitches) : 0;
            if (!source.storage)
                find_pieces(warp, op, mode, &source, *piece, storage);
            /* With the size a constant, each copy is one instruction. */
            if (size == sizeof(uint32_t))
                copy_pieces(held, register_size, storage, offset, sizeof(uint32_t), mode);
            else if (size == sizeof(uint16_t))
                copy_pieces(held, register_size, storage, offset, sizeof(uint16_t), mode);
            else
                copy_pieces(held, register_size, storage, offset, size, mode);
        }
    }
}

static const struct wg_op *load_fragment(struct wg_lanes *lanes, const struct wg_op *op)
{
    const struct transfer *transfer = op->detail;
    struct fragment fragment;
    move_fragment(wg_warp_of(lanes), op, WG_READ, &fragment);
    for (size_t i = 0; i < transfer->registers; i++)
        memcpy(lanes->banks[WG_BANK_FRAME] + wg_op_result(op, i),
               fragment.registers[i % transfer->distinct_registers],
               (size_t)WG_LANES * transfer->register_size);
    return wg_unless_halted(wg_warp_of(lanes), op);
}

static const struct wg_op *store_fragment(struct wg_lanes *lanes, const struct wg_op *op)
{
    const struct transfer *transfer = op->detail;
    struct fragment fragment;
    for (size_t i = 0; i < transfer->registers; i++)
        memcpy(fragment.registers[i], wg_register(lanes, wg_op_source(op, FRAGMENT + i)),
               (size_t)WG_LANES * transfer->register_size);
    move_fragment(wg_warp_of(lanes), op, WG_WRITE, &fragment);
    return wg_unless_halted(wg_warp_of(lanes), op);
}

static struct place place_of(const struct wg_layout *layout, bool is_column_major,
                             unsigned position)
{
    unsigned row = position / layout->columns, column = position % layout->columns;
    return (struct place){(uint8_t)(is_column_major ? column : row),
                          (uint8_t)((is_column_major ? row : column) * layout->bits / 8)};
}

static struct transfer plan_transfer(const struct wg_layout *layout, bool is_column_major)
{
    bool is_whole = layout->per_register == 1 ||
                    place_of(layout, is_column_major, layout->of_element[1]).line == 0;
    unsigned per_piece = is_whole ? layout->per_register : 1;
    struct transfer transfer = {
        .line_count = is_column_major ? layout->columns : layout->rows,
        .line_size = (is_column_major ? layout->rows : layout->columns) * layout->bits / 8,
        .registers = layout->registers,
        .distinct_registers = layout->distinct_registers,
        .register_size = layout->per_register * layout->bits / 8,
        .piece_size = per_piece * layout->bits / 8,
    };
    WG_ALL_LANES(lane)
        transfer.of_lane[lane] = place_of(layout, is_column_major, layout->of_lane[lane]);
    for (size_t i = 0; i < WG_MOST_FRAGMENT_ELEMENTS / per_piece; i++)
        transfer.of_piece[i] = place_of(layout, is_column_major, layout->of_element[i * per_piece]);
    return transfer;
}

/* From sm_75 on, ptxas takes narrow factors from shared memory with ldmatrix if it can. */
static bool is_made_of_ldmatrix(const struct wg_ptx_form *form, enum wg_matrix matrix)
{
    unsigned bits = wg_ptx_type_bits(form->type);
    bool runs_along_k = wg_ptx_has(form, "col") == (matrix == WG_MATRIX_B);
    return form->space == WG_PTX_SHARED && matrix < WG_MATRIX_C &&
           (bits == 16 || (bits < 16 && runs_along_k));
}

/*
 * The size of the accesses that ptxas makes. With less, hardware faults or rounds the stride down.
 * PTX asks for a whole fragment's size, but its own default strides break that, as do most programs
 * that pad their tiles.
 */
static unsigned line_alignment_of(const struct transfer *transfer, const struct wg_ptx_form *form,
                                  enum wg_matrix matrix, unsigned sm)
{
    if (sm >= 75 && is_made_of_ldmatrix(form, matrix))
        return WIDEST_ACCESS;
    /* Whole registers, which movmatrix then transposes if need be. */
    if (sm >= 75 && wg_ptx_type_bits(form->type) == 16)
        return sizeof(uint32_t);
    unsigned size = transfer->piece_size;
    for (const struct place *next = &transfer->of_piece[1];
         size < WIDEST_ACCESS && next->line == 0 && next->byte == size; next++)
        size += transfer->piece_size;
    return size;
}

/* The fragment and the address, in the order that the data move from right to left; a stride. */
void wg_lower_wmma_access(struct wg_lowering *lowering)
{
    const struct wg_ptx_instruction *instruction = lowering->instruction;
    const struct wg_ptx_form *form = instruction->form;
    bool loads = form->opcode == WG_PTX_OP_WMMA_LOAD, has_stride = instruction->operand_count == 3;
    int matrix = wg_ptx_choice(form, "a b c d");
    unsigned sm = lowering->kernel->module->gpu->sm;
    struct wg_matrix_form shape;
    if (matrix < 0 || (!has_stride && instruction->operand_count != 2) ||
        !wg_matrix_form_of_access(form, sm, matrix, &shape)) {
        wg_lower_refuse_form(lowering);
        return;
    }
    struct wg_layout layout = wg_layout_of(&shape, matrix);
    struct transfer transfer = plan_transfer(&layout, shape.is_column_major[matrix]);
    transfer.stride_bits = wg_ptx_type_bits(form->type);
    transfer.line_alignment = line_alignment_of(&transfer, form, matrix, sm);

    struct wg_draft draft = wg_draft_blank(lowering);
    wg_lower_address(lowering, &instruction->operands[loads], form->space, &draft.op);
    transfer.offset = draft.op.offset;
    draft.op.run = loads ? load_fragment : store_fragment;
    draft.op.detail = wg_arena_copy(&lowering->kernel->arena, &transfer, 1, sizeof transfer);

    const struct wg_ptx_operand no_gaps = {.kind = WG_PTX_INTEGER,
                                           .value = transfer.line_size * 8 / transfer.stride_bits};
    struct wg_slots slots = {.in = {[ADDRESS] = draft.op.in[0]}, .in_count = STRIDE};
    wg_lower_sources(lowering, has_stride ? &instruction->operands[2] : &no_gaps, 1, WG_PTX_U32,
                     &slots);
    const struct wg_ptx_operand *fragment = &instruction->operands[!loads];
    (loads ? wg_lower_results : wg_lower_sources)(
        lowering, fragment, layout.registers, wg_layout_operand_type(&layout, fragment), &slots);
    wg_draft_add_aligned(lowering, draft, &slots);
}
